"""The evaluator of the current file, and the others that could be run on it."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from reviewer.evaluators import BUILT_IN, Evaluator
from reviewer.gui.session import Session
from reviewer.gui.widgets.controls import Choice
from reviewer.gui.widgets.labels import as_html
from reviewer.model.read_options import Plan
from reviewer.services import browse, imports

PER_RECORD = "Each record's own"
_FROM_EXPORT = "These cases came from an export. Open their own file to evaluate them again."
_OPENING_KEYS = Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_F4


class Picker(Choice):
    picked = Signal(object)  # an Evaluator, or None for the one that each record names

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self._run: int | None = None
        self.installed: list[Evaluator] = list(BUILT_IN.values())
        self.setMinimumContentsLength(16)
        self.activated.connect(self._pick)
        for signal in (session.current_changed, session.query_changed, session.refreshed):
            signal.connect(self._follow)
        session.switched.connect(self.show_file)
        self.show_file()

    def evaluators(self) -> list[Evaluator]:
        return [
            *self.installed,
            *(browse.stored_rules(self._session.ws) if self._session.is_open else ()),
        ]

    def show_file(self) -> None:
        run = self._session.file
        self._run = run.id if run else None
        plan = imports.file_details(self._session.ws, run).plan if run else None
        options: dict[str, tuple[str, Evaluator | None]] = {
            each.name: (each.title, each) for each in self.evaluators()
        }
        if plan and plan.opened_per_record:
            options = {PER_RECORD: (PER_RECORD, None), **options}
        name = self._name_in_use(plan)
        if name and name not in options:
            options[name] = f"{name} (not installed)", None
        self.offer(list(options.values()))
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
        return self._session.current.item.evaluator if self._session.current else None

    def _follow(self) -> None:
        run = self._session.file
        if (run.id if run else None) != self._run or (run and run.merged):
            self.show_file()

    def _pick(self, index: int) -> None:
        if index != self._in_use:
            self.picked.emit(self.value)
