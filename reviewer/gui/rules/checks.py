"""The list of a rule's checks, and a form built from the options that each kind declares."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import (
    QFormLayout,
    QFrame,
    QLineEdit,
    QListWidget,
    QMenu,
    QScrollArea,
    QWidget,
)

from reviewer.evaluators.rules.build import KINDS
from reviewer.evaluators.rules.options import Option, Type
from reviewer.gui.rules.controls import Control, FormComboBox, make_control
from reviewer.gui.widgets.controls import button, column, row
from reviewer.gui.widgets.labels import label_for, plain_label
from reviewer.model.jsonvalue import Json
from reviewer.services.rule_drafts import CheckDraft, RuleDraft

_LINES_SHOWN = 4


class ChecksPanel(QWidget):
    edited = Signal()

    def __init__(self, parent: QWidget, draft: RuleDraft, paths: Sequence[str]) -> None:
        super().__init__(parent)
        self._list = QListWidget(self)
        self._list.setFixedHeight(_LINES_SHOWN * self.fontMetrics().lineSpacing() + 12)
        self._list.currentRowChanged.connect(self._show_current)
        add = button(self, "Add ch&eck")
        menu = QMenu(add)
        for kind in KINDS.values():
            menu.addAction(kind.label).triggered.connect(partial(self._add, kind.kind))
        add.setMenu(menu)
        self._remove = button(self, "&Remove", self._remove_current)
        self._up = button(self, "Move &up", partial(self._move, -1))
        self._down = button(self, "Move down", partial(self._move, 1))

        scroll = QScrollArea(self, widgetResizable=True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._form = CheckForm(scroll, paths)
        self._form.edited.connect(self._relabel)
        self._form.edited.connect(self.edited)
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

    def _show_current(self, row: int) -> None:
        if row >= 0:
            self._form.show_check(self._draft.checks[row], self._draft.checks[:row])
            self._relabel()

    def _relabel(self) -> None:
        for index, check in enumerate(self._draft.checks):
            after = f", after {check.after.name}" if check.after else ""
            self._list.item(index).setText(f"{check.name}  ({KINDS[check.kind].label}{after})")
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


_FIELD = Option("field", Type.PATH, "&Field", "A key, column or path. Empty is the main text.")


class CheckForm(QWidget):
    edited = Signal()

    def __init__(self, parent: QWidget, paths: Sequence[str]) -> None:
        super().__init__(parent)
        self._check = CheckDraft({})
        self._earlier: Sequence[CheckDraft] = ()
        self._form = QFormLayout()
        self.setLayout(column(self._form, None, spacing=-1, margins=(0, 0, 6, 0)))
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._rows: dict[Control, list[QWidget]] = {}

        self._name = QLineEdit(self)
        self._name.textEdited.connect(partial(self._set, "name"))
        self._form.addRow(label_for(self._name, "C&heck name"), self._name)
        self._kind = FormComboBox(self)
        for kind in KINDS.values():
            self._kind.addItem(kind.label, kind.kind)
        self._kind.activated.connect(self._change_kind)
        self._form.addRow(label_for(self._kind, "&Kind"), self._kind)
        self._reads = FormComboBox(self)
        self._reads.activated.connect(self._change_source)
        self._form.addRow(label_for(self._reads, "Reads"), self._reads)
        self._field = self._add(_FIELD, paths)
        self._controls = {
            name: [self._add(each, paths) for each in kind.options if each.type is not Type.FILES]
            for name, kind in KINDS.items()
        }

    def show_check(self, check: CheckDraft, earlier: Sequence[CheckDraft]) -> None:
        self._check, self._earlier = check, earlier
        self._name.setText(check.name)
        self._kind.setCurrentIndex(self._kind.findData(check.kind))
        self._reads.clear()
        self._reads.addItems(["A field", *(f"The payload of “{each.name}”" for each in earlier)])
        self._reads.setCurrentIndex(earlier.index(check.after) + 1 if check.after else 0)
        self._show_rows()

    def focus_name(self) -> None:
        self._name.setFocus()
        self._name.selectAll()

    def _add(self, option: Option, paths: Sequence[str]) -> Control:
        control = make_control(self, option, paths)
        control.edited.connect(partial(self._set, option.key))
        if option.type is Type.SWITCH:
            self._form.addRow("", control)
        else:
            self._form.addRow(label_for(control, option.label), control)
        self._rows[control] = [control]
        if option.hint:
            hint = plain_label(self, option.hint, "dim")
            self._form.addRow("", hint)
            self._rows[control].append(hint)
        return control

    def _show_rows(self) -> None:
        shown = [*self._controls[self._check.kind], *([] if self._check.after else [self._field])]
        for control, rows in self._rows.items():
            for widget in rows:
                self._form.setRowVisible(widget, control in shown)
        for control in shown:
            control.show_value(self._check.values.get(control.option.key))

    def _set(self, key: str, value: Json) -> None:
        self._check.values[key] = value
        self._check.values.pop(f"{key}-files", None)  # the copies were of the earlier file
        self.edited.emit()

    def _change_kind(self) -> None:
        self._set("kind", self._kind.currentData())
        self._show_rows()

    def _change_source(self, index: int) -> None:
        self._check.after = self._earlier[index - 1] if index else None
        self._show_rows()
        self.edited.emit()
