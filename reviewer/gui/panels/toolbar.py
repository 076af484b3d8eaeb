"""The toolbar, with its evaluator picker and search box."""

from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from reviewer.evaluators import BUILT_IN, Evaluator
from reviewer.gui.actions import Actions
from reviewer.gui.browse_state import BrowseState
from reviewer.gui.commands import Command
from reviewer.gui.widgets.controls import ComboBox, button, row
from reviewer.gui.widgets.labels import as_html, label_for
from reviewer.model.read_options import Plan

_TYPING_MS = 60
_WIDTHS = 140, 118  # in characters, under which the toolbar is narrow and very narrow


class SearchBox(QLineEdit):
    left = Signal()  # the focus should return to the table

    def __init__(self, parent: QWidget, state: BrowseState) -> None:
        super().__init__(parent, clearButtonEnabled=True)
        self._state = state
        self.setAccessibleName("Search cases")
        self.setToolTip("Searches ids, inputs, notes and chosen fields, in any letter case")
        self.typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self.typing.timeout.connect(self._search)
        self.textEdited.connect(lambda: self.typing.start())
        state.query_changed.connect(self._show_query)
        state.switched.connect(self._show_query)

    def begin(self) -> None:
        self.setFocus()
        self.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Down):
            self._search()
            self.left.emit()
        else:
            super().keyPressEvent(event)

    def clear_search(self) -> None:
        self.clear()
        self._search()

    def _search(self) -> None:
        self.typing.stop()
        if self._state.is_open and self.text() != self._state.query.search:
            self._state.update_query(search=self.text())

    def _show_query(self) -> None:
        if self.text() != self._state.query.search and not self.typing.isActive():
            self.setText(self._state.query.search)


class PageSwitch(QWidget):
    chosen = Signal(bool)  # whether it is the summary

    def __init__(self, parent: QWidget, actions: Actions) -> None:
        super().__init__(parent)
        self._buttons = [
            button(self, title, partial(self._choose, is_summary), role="page")
            for is_summary, title in ((False, "Cases"), (True, "Summary"))
        ]
        for each in self._buttons:
            each.setCheckable(True)
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setLayout(row(*self._buttons, spacing=2))
        self.setToolTip(actions.with_key(Command.SUMMARY.words, Command.SUMMARY))
        actions[Command.SUMMARY].enabledChanged.connect(self.setEnabled)
        self.show_page(False)

    def show_page(self, is_summary: bool) -> None:
        for at, each in enumerate(self._buttons):
            each.setChecked(at == is_summary)

    def _choose(self, is_summary: bool) -> None:
        self.show_page(is_summary)
        self.chosen.emit(is_summary)


class Toolbar(QWidget):
    def __init__(self, parent: QWidget, state: BrowseState, actions: Actions) -> None:
        super().__init__(parent)
        self._actions = actions
        open = actions.button(self, Command.OPEN, "Open", "open")
        self.picker = EvaluatorPicker(self, state)
        explain = actions.button(self, Command.EXPLAIN, "", "info")
        explain.setProperty("role", "flat")
        run = actions.button(self, Command.RUN, "Run", "run")
        self.pages = PageSwitch(self, actions)
        self.search = SearchBox(self, state)
        self.search.setMaximumWidth(340)
        filter = actions.button(self, Command.FILTER, "Filter", "filter")
        export = actions.button(self, Command.EXPORT, "Export queue", "export")
        self.search.setMinimumWidth(90)
        # Each button's text in a wide window, a narrow one, and a very narrow one.
        self._texts = {
            open: (open.text(), open.text(), ""),
            run: (run.text(), "", ""),
            filter: (filter.text(), filter.text(), ""),
            export: (export.text(), " Export", ""),
        }
        self.setMinimumWidth(700)  # less than its full texts need
        label = self._label = label_for(self.picker, "Evaluator", "dim")
        label.setContentsMargins(10, 0, 0, 0)
        left = open, label, self.picker, explain, run, None, self.pages
        self.setLayout(row(*left, None, (self.search, 12), filter, export, margins=(12, 4, 12, 8)))
        actions[Command.SEARCH].enabledChanged.connect(self.search.setEnabled)
        actions[Command.PICK].enabledChanged.connect(self.picker.setEnabled)
        actions.keys_changed.connect(self._show_keys)
        self._show_keys()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.restyle()

    def restyle(self) -> None:
        """Words give way, so that the search box stays wide enough to type in."""
        characters = self.width() / self.fontMetrics().horizontalAdvance("0")
        narrowness = sum(characters < least for least in _WIDTHS)
        self._label.setVisible(not narrowness)
        for each, texts in self._texts.items():
            each.setText(texts[narrowness])

    def _show_keys(self) -> None:
        self.search.setPlaceholderText(self._actions.with_key("Search cases", Command.SEARCH))


PER_RECORD = "Each record's own"
_FROM_EXPORT = "These cases came from an export. Open their own file to evaluate them again."
_OPENING_KEYS = Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_F4


class EvaluatorPicker(ComboBox):
    picked = Signal(object)  # an Evaluator, or None for the one that each record names

    def __init__(self, parent: QWidget, state: BrowseState) -> None:
        super().__init__(parent)
        self._state = state
        self._run: int | None = None
        self.installed: list[Evaluator] = list(BUILT_IN.values())
        self.setMinimumContentsLength(16)
        self.activated.connect(self._pick)
        for signal in (state.current_changed, state.query_changed, state.refreshed):
            signal.connect(self._update_if_file_changed)
        state.switched.connect(self.show_file)
        self.show_file()

    def evaluators(self) -> list[Evaluator]:
        return [*self.installed, *self._state.stored_rules()]

    def show_file(self) -> None:
        run = self._state.file
        self._run = run.id if run else None
        plan = self._state.plan_of(run) if run else None
        options: dict[str, tuple[str, Evaluator | None]] = {
            each.name: (each.title, each) for each in self.evaluators()
        }
        if plan and plan.opened_per_record:
            options = {PER_RECORD: (PER_RECORD, None), **options}
        name = self._name_in_use(plan)
        if name and name not in options:
            options[name] = f"{name} (not installed)", None
        self.set_options(list(options.values()))
        for index, (_, evaluator) in enumerate(options.values()):
            tip = evaluator and as_html(f"{evaluator.rule}\n\n{evaluator.caveat}")
            self.setItemData(index, tip, Qt.ItemDataRole.ToolTipRole)
        self.setCurrentIndex(list(options).index(name) if name else 0)
        own_tip = self.currentData(Qt.ItemDataRole.ToolTipRole) or ""
        self.setToolTip(_FROM_EXPORT if run and run.merged else own_tip)
        self._in_use = self.currentIndex()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """A stray key or turn of the wheel must not evaluate a million cases."""
        if event.key() in _OPENING_KEYS:
            self.showPopup()
        else:
            event.ignore()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def _name_in_use(self, plan: Plan | None) -> str | None:
        if plan:
            return PER_RECORD if plan.per_record else str(plan.evaluator["name"])
        return self._state.current.item.evaluator if self._state.current else None

    def _update_if_file_changed(self) -> None:
        run = self._state.file
        if (run.id if run else None) != self._run or (run and run.merged):
            self.show_file()

    def _pick(self, index: int) -> None:
        if index != self._in_use:
            self.picked.emit(self.value)
