"""The options of one check. Its rows come from the options that each kind declares."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QVBoxLayout, QWidget

from reviewer.evaluators.rules.build import KINDS
from reviewer.evaluators.rules.options import Option, Type
from reviewer.gui.rules.controls import Choice, Control, make_control
from reviewer.gui.rules.draft import CheckDraft
from reviewer.gui.widgets.labels import label_for, plain_label
from reviewer.model.jsonvalue import Json

_FIELD = Option("field", Type.PATH, "&Field", "A key, column or path. Empty is the main text.")


class CheckForm(QWidget):
    edited = Signal()

    def __init__(self, parent: QWidget, paths: Sequence[str]) -> None:
        super().__init__(parent)
        self._check = CheckDraft({})
        self._earlier: Sequence[CheckDraft] = ()
        self._form = QFormLayout()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 6, 0)
        layout.addLayout(self._form)
        layout.addStretch(1)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._rows: dict[Control, list[QWidget]] = {}

        self._name = QLineEdit(self)
        self._name.textEdited.connect(partial(self._set, "name"))
        self._form.addRow(label_for(self._name, "C&heck name"), self._name)
        self._kind = Choice(self)
        for kind in KINDS.values():
            self._kind.addItem(kind.label, kind.kind)
        self._kind.activated.connect(self._change_kind)
        self._form.addRow(label_for(self._kind, "&Kind"), self._kind)
        self._reads = Choice(self)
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
            for row in rows:
                self._form.setRowVisible(row, control in shown)
        for control in shown:
            control.show_value(self._check.values.get(control.option.key))

    def _set(self, key: str, value: Json) -> None:
        self._check.values[key] = value
        if key == "schema":
            self._check.values.pop("schema-files", None)  # the copies were of the earlier one
        self.edited.emit()

    def _change_kind(self) -> None:
        self._set("kind", self._kind.currentData())
        self._show_rows()

    def _change_source(self, index: int) -> None:
        self._check.after = self._earlier[index - 1] if index else None
        self._show_rows()
        self.edited.emit()
