"""Filters that combine."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from msgspec.structs import replace
from PySide6.QtWidgets import QComboBox, QFormLayout

from reviewer.gui.session import Session
from reviewer.gui.widgets.controls import Choice, row
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.labels import label_for
from reviewer.model.history import State, Verdict
from reviewer.model.jsonvalue import dumps_text, loads
from reviewer.model.markers import escape_unseen
from reviewer.model.query import OUTPUT_PREFIX, Query, View
from reviewer.model.result import Outcome
from reviewer.services import browse


class FilterDialog(Dialog):
    def __init__(self, session: Session) -> None:
        super().__init__(session.window, "Filter")
        self._session, self._form = session, QFormLayout()
        causes = [(f"{title}  ({cases:,})", code) for code, title, cases in session.whole.causes]
        evaluators = {each.title: each.name for each in browse.evaluators_in_use(session.ws)}
        self._choices = {
            "outcome": self._choice("&Outcome", _words(Outcome)),
            "cause": self._choice("&Cause", causes),
            "state": self._choice("&State", _words(State)),
            "verdict": self._choice("&Verdict", _words(Verdict)),
            "file": self._choice("&File", [(run.name, run.file) for run in session.runs]),
            "evaluator": self._choice("&Evaluator", evaluators.items()),
        }
        for name, choice in self._choices.items():
            choice.choose(session.query.value(name))
        self._field = Choice(
            self, [("None", None), *((f, f) for f in browse.output_fields(session.ws))]
        )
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
        self._edited = next(reversed(_output_fields(session.query)), None)
        self._field.choose(self._edited)
        self._offer_values()
        buttons = [self.cancel_button(), self.main_button("Apply")]
        self.arrange(self._form, buttons=buttons, size=(64, 10))

    def query(self) -> Query:
        old = self._session.query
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

    def _choice(self, title: str, options: Iterable[tuple[str, Any]]) -> Choice:
        choice = Choice(self, [("Any", None), *options])
        self._form.addRow(label_for(choice, title), choice)
        return choice

    def _offer_values(self) -> None:
        field = self._field.value
        self._value.clear()
        self._value.setEnabled(field is not None)
        if field is not None:
            values = browse.output_values(self._session.ws, field)
            self._value.addItems([escape_unseen(value) for value in values])
            if value := self._session.query.value(OUTPUT_PREFIX + field):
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
