"""The list of a rule's checks, each as a sentence, above the form of the chosen one."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QFrame, QListWidget, QScrollArea, QWidget

from reviewer.gui.rules.check_form import CheckForm
from reviewer.gui.widgets.controls import Menu, button, column, row
from reviewer.gui.widgets.labels import label_for, sentence
from reviewer.services.rule_drafts import Columns, RuleDraft
from reviewer.services.rule_sentences import MENU, Sentence

_LINES_SHOWN = 6


class ChecksPanel(QWidget):
    edited = Signal()

    def __init__(self, parent: QWidget, draft: RuleDraft, columns: Columns) -> None:
        super().__init__(parent)
        self._list = QListWidget(self)
        self._list.setWordWrap(True)
        self._list.setSpacing(1)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.setFixedHeight(_LINES_SHOWN * self.fontMetrics().lineSpacing() + 24)
        self._list.currentRowChanged.connect(self._show_current)
        add = button(self, "Add ch&eck")
        add.setMenu(self._make_menu(add))
        self._remove = button(self, "&Remove", self._remove_current)
        self._up = button(self, "Move &up", partial(self._move, -1))
        self._down = button(self, "Move down", partial(self._move, 1))

        scroll = QScrollArea(self, widgetResizable=True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._form = CheckForm(scroll, columns)
        self._form.edited.connect(self._relabel)
        self._form.edited.connect(self.edited)
        self._form.sentence_chosen.connect(self._reword)
        scroll.setWidget(self._form)

        heading = label_for(self._list, "&Checks", "heading")
        buttons = row(add, self._remove, self._up, self._down, None, spacing=-1)
        layout = column(heading, self._list, buttons, (scroll, 1), spacing=-1)
        layout.insertSpacing(3, 6)
        self.setLayout(layout)
        self.show_draft(draft)

    def show_draft(self, draft: RuleDraft, row: int | None = None) -> None:
        self._draft = draft
        row = self._list.currentRow() if row is None else row
        with QSignalBlocker(self._list):  # meanwhile, its rows are not the draft's
            self._list.clear()
            self._list.addItems([""] * len(draft.checks))
            self._list.setCurrentRow(max(0, min(row, len(draft.checks) - 1)))
        self._show_current(self._list.currentRow())

    def _make_menu(self, parent: QWidget) -> Menu:
        menu = part = Menu(parent)
        for group in MENU:
            if group is MENU[-1]:
                part = Menu("Advanced", menu)
                menu.addMenu(part)
            for each in group:
                title = each.title[0].upper() + each.title[1:]
                part.addAction(title).triggered.connect(partial(self._add, each))
            part.addSeparator()
        return menu

    def _show_current(self, row: int) -> None:
        if row >= 0:
            self._form.show_check(self._draft.checks[row], self._draft.checks[:row])
            self._relabel()

    def _relabel(self) -> None:
        for index, check in enumerate(self._draft.checks):
            self._list.item(index).setText(sentence(f"{index + 1}. {check}"))
        row = self._list.currentRow()
        self._remove.setEnabled(len(self._draft.checks) > 1)
        self._up.setEnabled(self._draft.can_swap(row - 1))
        self._down.setEnabled(self._draft.can_swap(row))

    def _add(self, chosen: Sentence) -> None:
        self._draft.add(chosen)
        self._changed(len(self._draft.checks) - 1)
        self._form.focus_blank()

    def _reword(self, chosen: Sentence) -> None:
        self._draft.reword(self._list.currentRow(), chosen)
        self._changed(self._list.currentRow())

    def _remove_current(self) -> None:
        self._draft.remove(self._list.currentRow())
        self._changed(self._list.currentRow())

    def _move(self, step: int) -> None:
        row = self._list.currentRow()
        self._draft.swap(min(row, row + step))
        self._changed(row + step)

    def _changed(self, row: int) -> None:
        self.show_draft(self._draft, row)
        self.edited.emit()
