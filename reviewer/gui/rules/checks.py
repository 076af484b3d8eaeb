"""A rule's checks in order, and the form for the chosen one."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QListWidget,
    QMenu,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from reviewer.evaluators.rules.build import KINDS
from reviewer.gui.rules.draft import Draft
from reviewer.gui.rules.form import CheckForm
from reviewer.gui.widgets.labels import label_for

_LINES_SHOWN = 4


class ChecksPanel(QWidget):
    edited = Signal()

    def __init__(self, parent: QWidget, draft: Draft, paths: Sequence[str]) -> None:
        super().__init__(parent)
        self._list = QListWidget(self)
        self._list.setFixedHeight(_LINES_SHOWN * self.fontMetrics().lineSpacing() + 12)
        self._list.currentRowChanged.connect(self._show_current)
        buttons = QHBoxLayout()
        add = QPushButton("Add ch&eck", self)
        menu = QMenu(add)
        for kind in KINDS.values():
            menu.addAction(kind.label).triggered.connect(partial(self._add, kind.kind))
        add.setMenu(menu)
        buttons.addWidget(add)
        self._remove = self._button(buttons, "&Remove", self._remove_current)
        self._up = self._button(buttons, "Move &up", partial(self._move, -1))
        self._down = self._button(buttons, "Move down", partial(self._move, 1))
        buttons.addStretch()

        scroll = QScrollArea(self, widgetResizable=True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._form = CheckForm(scroll, paths)
        self._form.edited.connect(self._relabel)
        self._form.edited.connect(self.edited)
        scroll.setWidget(self._form)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(label_for(self._list, "&Checks", "heading"))
        layout.addWidget(self._list)
        layout.addLayout(buttons)
        layout.addSpacing(6)
        layout.addWidget(scroll, 1)
        self.show_draft(draft)

    def show_draft(self, draft: Draft, row: int | None = None) -> None:
        self._draft = draft
        row = self._list.currentRow() if row is None else row
        with QSignalBlocker(self._list):  # meanwhile, its rows are not the draft's
            self._list.clear()
            self._list.addItems([""] * len(draft.checks))
            self._list.setCurrentRow(max(0, min(row, len(draft.checks) - 1)))
        self._show_current(self._list.currentRow())

    def _button(self, row: QHBoxLayout, text: str, act: Callable[[], None]) -> QPushButton:
        button = QPushButton(text, self)
        button.clicked.connect(lambda: act())
        row.addWidget(button)
        return button

    def _show_current(self, row: int) -> None:
        if row >= 0:
            self._form.show_check(self._draft.checks[row], self._draft.checks[:row])
            self._relabel()

    def _relabel(self) -> None:
        for row, check in enumerate(self._draft.checks):
            after = f", after {check.after.name}" if check.after else ""
            self._list.item(row).setText(f"{check.name}  ({KINDS[check.kind].label}{after})")
        row = self._list.currentRow()
        self._remove.setEnabled(len(self._draft.checks) > 1)
        self._up.setEnabled(self._draft.can_swap(row - 1))
        self._down.setEnabled(self._draft.can_swap(row))

    def _add(self, kind: str) -> None:
        self._draft.add(kind)
        self._changed(len(self._draft.checks) - 1)
        self._form.focus_name()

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
