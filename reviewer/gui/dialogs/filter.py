"""Filters that combine."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from msgspec.structs import replace
from PySide6.QtWidgets import QComboBox, QFormLayout, QWidget

from reviewer.evaluators import Evaluator
from reviewer.gui.widgets.controls import ComboBox, row
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.labels import label_for
from reviewer.model.filters import OUTPUT_PREFIX
from reviewer.model.history import State, Verdict
from reviewer.model.jsonvalue import dumps_text, loads
from reviewer.model.markers import escape_unseen
from reviewer.model.query import CauseCount, Query, View
from reviewer.model.result import Outcome
from reviewer.model.run import Run


class FilterOptions(NamedTuple):
    causes: Sequence[CauseCount]
    runs: Sequence[Run]
    evaluators: Sequence[Evaluator]
    output_fields: Sequence[str]
    output_values: Callable[[str], list[str]]


class FilterDialog(Dialog):
    def __init__(self, parent: QWidget, query: Query, options: FilterOptions) -> None:
        super().__init__(parent, "Filter")
        self._query, self._options, self._form = query, options, QFormLayout()
        causes = [(f"{title}  ({cases:,})", code) for code, title, cases in options.causes]
        evaluators = {each.title: each.name for each in options.evaluators}
        self._choices = {
            "outcome": self._choice("&Outcome", _words(Outcome)),
            "cause": self._choice("&Cause", causes),
            "state": self._choice("&State", _words(State)),
            "verdict": self._choice("&Verdict", _words(Verdict)),
            "file": self._choice("&File", [(run.name, run.file) for run in options.runs]),
            "evaluator": self._choice("&Evaluator", evaluators.items()),
        }
        for name, choice in self._choices.items():
            choice.choose(query.value(name))
        self._field = ComboBox(self, [("None", None), *((f, f) for f in options.output_fields)])
        self._value = QComboBox(self, editable=True)
        self._value.setCompleter(None)  # type: ignore[arg-type]
        self._value.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self._value.setSizeAdjustPolicy(self._field.sizeAdjustPolicy())
        self._field.currentIndexChanged.connect(self._offer_values)
        equals = label_for(self._value, "&is")
        self._value.setAccessibleName("Value of the output field")
        self._form.addRow(
            label_for(self._field, "Ou&tput field"), row((self._field, 1), equals, (self._value, 1))
        )
        self._edited = next(reversed(_output_fields(query)), None)
        self._field.choose(self._edited)
        self._offer_values()
        self.arrange(self._form, buttons=self.ok_cancel("Apply"), size=(64, 10))

    def query(self) -> Query:
        old = self._query
        chosen = {name: choice.value for name, choice in self._choices.items()}
        if self._field.value is not None:
            chosen[OUTPUT_PREFIX + self._field.value] = _as_json(self._value.currentText())
        elif self._edited:
            chosen[OUTPUT_PREFIX + self._edited] = None
        query = old.where(**chosen)
        # Clear cases are seldom in the queue, and they are the ones with output fields.
        has_new_output = set(_output_fields(query)) - set(_output_fields(old))
        wants_clear = has_new_output or chosen["outcome"] == Outcome.CLEAR != old.value("outcome")
        is_in_queue = query.view in (View.QUEUE, View.OPEN)
        return replace(query, view=View.ALL) if wants_clear and is_in_queue else query

    def _choice(self, title: str, options: Iterable[tuple[str, Any]]) -> ComboBox:
        choice = ComboBox(self, [("Any", None), *options])
        self._form.addRow(label_for(choice, title), choice)
        return choice

    def _offer_values(self) -> None:
        field = self._field.value
        self._value.clear()
        self._value.setEnabled(field is not None)
        if field is not None:
            values = self._options.output_values(field)
            self._value.addItems([escape_unseen(value) for value in values])
            if value := self._query.value(OUTPUT_PREFIX + field):
                self._value.setEditText(escape_unseen(value))


def _output_fields(query: Query) -> list[str]:
    names = (each.name for each in query.filters)
    return [name.removeprefix(OUTPUT_PREFIX) for name in names if name.startswith(OUTPUT_PREFIX)]


def _words(values: Iterable[str]) -> list[tuple[str, str]]:
    return [(value.capitalize(), value) for value in values]


def _as_json(typed: str) -> str:
    """`true` and `3` are JSON's own. Anything that is not JSON is that text."""
    with suppress(ValueError):
        return dumps_text(loads(typed))
    return dumps_text(typed)
