"""A status must be exactly one of the values that the contract knows."""

from reviewer.evaluators.characters import trim_blanks
from reviewer.evaluators.diagnosis import Subject, quote
from reviewer.evaluators.rules.check import Check, FailedError
from reviewer.evaluators.rules.options import Option, Type
from reviewer.evaluators.rules.patterns import Budget
from reviewer.evaluators.status_channel import CASE_OR_PADDING, UNKNOWN, explain_no_text
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.result import Span
from reviewer.model.words import listed


class Status(Check[str]):
    kind = "status"
    label = "Status"
    options = (
        Option(
            "values",
            Type.TEXTS,
            "&Values",
            "The statuses that the contract knows, one on each line.",
            required=True,
        ),
    )
    needs_text = False
    outputs = ("state",)

    def __init__(self, values: JsonObject) -> None:
        super().__init__(values)
        self._known = frozenset(values["values"])
        self._by_loose_form = {_loose(value): value for value in values["values"]}
        self._wanted = listed(map(quote, values["values"]), "or")

    def demand(self) -> str:
        return f"must be exactly {self._wanted}"

    def run(self, subject: Subject, input: JsonObject, budget: Budget) -> str:
        status, is_text = subject.text, isinstance(input.get(subject.field), str)
        if is_text and status in self._known:
            return status
        fault, expected = UNKNOWN, f"Expected {self._wanted}"
        if not is_text:
            raise FailedError(explain_no_text(input, subject.field, expected), state="unresolved")
        if meant := self._by_loose_form.get(_loose(status)):
            fault, expected = CASE_OR_PADDING, f"Expected exactly {quote(meant)}"
        message = f"{expected}; found {quote(status) if status else 'empty text'}."
        finding = subject.finding(fault.code, fault.title, message, 0, len(status))
        raise FailedError(finding, state="unresolved")

    def details(self, match: str) -> JsonObject:
        return {"state": match}

    def spans(self, subject: Subject, match: str) -> list[Span]:
        return [subject.span(0, len(match), "status")]


def _loose(status: str) -> str:
    start, end = trim_blanks(status, 0, len(status))
    return status[start:end].casefold()
