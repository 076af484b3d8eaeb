"""“Only when”, as a column, a comparison and a value."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from reviewer.evaluators.rules.options import Option, Type
from reviewer.gui.rules.controls import FormComboBox, SuggestingControl
from reviewer.gui.widgets.controls import column, row
from reviewer.gui.widgets.labels import plain_label
from reviewer.services.rule_conditions import OPERATORS, ColumnCondition, read_condition
from reviewer.services.rule_drafts import Columns


class ConditionRow(QWidget):
    edited = Signal(object)  # the JMESPath, or None for a check that always applies

    def __init__(self, parent: QWidget, columns: Columns) -> None:
        super().__init__(parent)
        self._columns = columns
        self._switch = QCheckBox("&Only when…", self)
        self._switch.clicked.connect(self._report)
        self._parts = QWidget(self)
        self._column = SuggestingControl(self._parts, Option("", Type.PATH, "Column"), [*columns])
        self._column.edited.connect(self._change_column)
        self._operator = FormComboBox(self._parts, [(each, each) for each in OPERATORS])
        self._operator.setAccessibleName("Comparison")
        self._operator.activated.connect(self._report)
        self._value = SuggestingControl(self._parts, Option("", Type.TEXT, "Column’s value"), [])
        self._value.edited.connect(self._report)
        self._parts.setLayout(row((self._column, 1), self._operator, (self._value, 1), spacing=-1))
        self._other = plain_label(self, "The condition under “More options” holds.", "dim")
        self.setLayout(column(self._switch, self._parts, self._other, spacing=4))

    def show_value(self, expression: str | None) -> None:
        condition = read_condition(expression) if expression else None
        shown = condition or ColumnCondition(next(iter(self._columns), ""), "is")
        self._switch.setChecked(bool(expression))
        self._column.show_value(shown.column)
        self._operator.choose(shown.operator)
        self._value.suggest(self._columns.get(shown.column, ()))
        self._value.show_value(shown.value)
        self._value.setVisible(shown.has_value)
        self._parts.setVisible(bool(condition))
        self._other.setVisible(bool(expression) and not condition)

    def _change_column(self, name: str) -> None:
        self._value.suggest(self._columns.get(name, ()))
        self._report()

    def _report(self) -> None:
        condition = ColumnCondition(self._column.text, self._operator.value, self._value.text)
        is_on = self._switch.isChecked()
        self._parts.setVisible(is_on)
        self._value.setVisible(condition.has_value)
        self._other.hide()
        self.edited.emit(condition.expression() if is_on else None)
