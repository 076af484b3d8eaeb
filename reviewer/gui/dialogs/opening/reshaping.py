"""What a case is: splitting records, joining another file, and keeping only some."""

from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from reviewer.gui.widgets import questions
from reviewer.gui.widgets.controls import ComboBox, button, column, row
from reviewer.gui.widgets.labels import label_for, plain_label
from reviewer.model.display import one_line
from reviewer.model.read_options import ReadOptions, Source
from reviewer.pipeline.joining import keys_of
from reviewer.services import case_units
from reviewer.services.case_units import TESTS, WHOLE, CaseUnit, Condition
from reviewer.services.opening import Survey
from reviewer.services.user_data import recent


class JoinRow(QWidget):
    changed = Signal()

    def __init__(self, parent: QWidget, reading: ReadOptions, neighbour: QWidget) -> None:
        super().__init__(parent)
        self._neighbour = neighbour
        self.path, self.on = reading.join, reading.on
        self._own, self._other = ComboBox(self), ComboBox(self)
        self._own.setAccessibleName("Key in this file")
        self._other.setAccessibleName("Key in the joined file")
        self._name = plain_label(self, wraps=False)
        self._name.setMargin(2)
        remove = button(self, "Remove", lambda: self.set_file(None), role="link")
        remove.setAccessibleName("Remove the join")
        equals = plain_label(self, "is the same as its", wraps=False)
        self.setLayout(row(self._name, (self._own, 1), equals, (self._other, 1), remove))
        for key in (self._own, self._other):
            key.activated.connect(self._choose_keys)
        self.setVisible(bool(self.path))

    def set_file(self, path: Path | None) -> None:
        self.path, self.on = str(path) if path else None, None
        self.setVisible(path is not None)
        (self._own if path else self._neighbour).setFocus()  # on a button, Enter would press it
        self.changed.emit()

    def show_survey(self, survey: Survey) -> None:
        self.on = survey.reading.on
        self._name.setText(f"Joined to {one_line(Path(self.path or '').name, 40)} where")
        sides = (self._own, survey.own_keys), (self._other, survey.other_keys)
        for (box, paths), key in zip(sides, keys_of(self.on or ""), strict=True):
            titles = {path: case_units.title_of(path) for path in [*paths, key] if path}
            options = [(title, path) for path, title in titles.items()]
            box.set_options([("Choose a field", "")] * (not key) + options, key)

    def _choose_keys(self) -> None:
        own, other = self._own.value, self._other.value
        if own and other:
            self.on = own if own == other else f"{own}={other}"
            self.changed.emit()


class KeepRow(QWidget):
    changed = Signal()

    def __init__(self, parent: QWidget, neighbour: QWidget) -> None:
        super().__init__(parent)
        self._neighbour = neighbour
        self._fields: dict[str, tuple[str, list[str]]] = {}
        self._field = ComboBox(self)
        self._test = ComboBox(self, [(test, test) for test in TESTS])
        self._test.setAccessibleName("Test")
        self._value = ComboBox(self)
        self._value.setEditable(True)
        self._value.setCompleter(None)  # type: ignore[arg-type]
        self._value.setInsertPolicy(ComboBox.InsertPolicy.NoInsert)
        self._value.setAccessibleName("Value")
        self._has_value = False
        remove = button(self, "Remove", self._remove, role="link")
        remove.setAccessibleName("Remove the condition")
        label = label_for(self._field, "Keep only where")
        self.setLayout(row(label, (self._field, 1), self._test, (self._value, 1), remove))
        self._field.activated.connect(self._choose_field)
        self._test.activated.connect(self.changed)
        self._value.activated.connect(self._choose_value)
        if line := self._value.lineEdit():
            line.textEdited.connect(self._choose_value)
        self.hide()

    @property
    def expression(self) -> str | None:
        if self.isHidden() or not (self._has_value and self._field.value):
            return None
        return Condition(self._field.value, self._test.value, self._value.currentText()).expression

    def begin(self) -> None:
        self.show()
        self._field.setFocus()

    def set_condition(self, condition: Condition) -> None:
        self._field.set_options([(case_units.title_of(condition.path), condition.path)])
        self._test.choose(condition.test)
        self._value.setEditText(condition.value)
        self._has_value = True
        self.show()

    def show_survey(self, survey: Survey) -> None:
        fields, chosen = case_units.values_by_field(survey.unfiltered), self._field.value
        if self.expression and chosen not in fields:
            fields[chosen] = self._field.currentText(), []
        if fields != self._fields:
            self._fields = fields
            self._field.set_options([(title, path) for path, (title, _) in fields.items()], chosen)
            self._offer_values(self._value.currentText())

    def _offer_values(self, typed: str) -> None:
        self._value.clear()
        self._value.addItems(self._fields[self._field.value][1] if self._fields else [])
        self._value.setCurrentIndex(-1)
        self._value.setEditText(typed)

    def _choose_field(self) -> None:
        self._has_value = False
        self._offer_values("")
        self.changed.emit()

    def _choose_value(self) -> None:
        self._has_value = True
        self.changed.emit()

    def _remove(self) -> None:
        self._neighbour.setFocus()
        self.hide()
        self._choose_field()


class ReshapingPanel(QWidget):
    changed = Signal()

    def __init__(self, parent: QWidget, source: Source | None, reading: ReadOptions) -> None:
        super().__init__(parent)
        self._given: ReadOptions | None = reading  # until the file's units are known
        self._folder = source.path.parent if source and source.path else recent.folder()
        self._units: list[CaseUnit] = []
        self._unit = ComboBox(self)
        join = button(self, "&Join another file…", self._choose_file)
        keep = button(self, "&Keep only some")
        self.first_row = row(label_for(self._unit, "A &case is"), (self._unit, 1), join, keep)
        self._join, self._keep = JoinRow(self, reading, self._unit), KeepRow(self, self._unit)
        self.expression = QLineEdit(parent, placeholderText="type == 'answer' && score < `3`")
        self.setLayout(column(self.first_row, self._join, self._keep))
        keep.clicked.connect(self._keep.begin)
        self._unit.activated.connect(self.changed)
        self._join.changed.connect(self.changed)
        self._keep.changed.connect(self.changed)
        self.expression.textEdited.connect(self.changed)

    def applied_to(self, reading: ReadOptions) -> ReadOptions:
        reading = replace(reading, join=self._join.path, on=self._join.on)
        if self._given:
            return replace(reading, format=WHOLE) if self._given.format == WHOLE else reading
        unit = self._unit.value
        own = case_units.both(self._keep.expression, self.expression.text().strip())
        reading = replace(reading, each=unit.each, where=case_units.both(unit.where, own))
        return replace(reading, format=WHOLE) if unit.is_whole else reading

    def choose(self, unit: CaseUnit) -> None:
        self._unit.choose(unit)

    def show_survey(self, survey: Survey) -> None:
        unit = self._unit.value
        if self._given:
            unit, where = case_units.unit_of(self._given, survey.units)
            if condition := case_units.condition_in(where):
                self._keep.set_condition(condition)
            else:
                self.expression.setText(where)
            self._given = None
        # A file that is read whole no longer shows how else it could be cut.
        if survey.units != self._units and not (unit.is_whole and self._units):
            self._units = survey.units
            units = survey.units
            if not any(each[1:] == unit[1:] for each in units):
                units = [*units, unit]
            chosen = next(each for each in units if each[1:] == unit[1:])
            self._unit.set_options([(each.title, each) for each in units], chosen)
        self._join.show_survey(survey)
        self._keep.show_survey(survey)

    def problem_in(self, survey: Survey) -> str:
        """In the words of these controls, where the command line's would name its options."""
        if survey.failed == "join" and survey.other_keys and not survey.reading.on:
            return "Choose the field of each file that says which records belong together."
        if survey.failed == "where" and not self.expression.text().strip():
            return "No record fits, so there would be no cases."
        return survey.problem

    def _choose_file(self) -> None:
        title = "Join another file"
        questions.choose_file(self.window(), title, self._folder, "", self._join.set_file)
