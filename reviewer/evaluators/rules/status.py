"""A status must be exactly one of the values that the contract knows."""

from msgspec.structs import replace

from reviewer.evaluators import groups
from reviewer.evaluators.characters import trim_blanks
from reviewer.evaluators.diagnosis import Subject, quote
from reviewer.evaluators.rules.check import Check, FailedError
from reviewer.evaluators.rules.options import Option, Type
from reviewer.evaluators.rules.patterns import Budget
from reviewer.evaluators.status_channel import CASE_OR_PADDING, UNKNOWN, explain_no_text
from reviewer.model.jsonvalue import JsonObject, dumps_text, kind_of
from reviewer.model.result import Span
from reviewer.model.words import listed


class Status(Check[str]):
    kind = "status"
    label = "Status"
    options = (
        Option(
            "values",
            Type.TEXTS,
            "Values",
            "The statuses that the contract knows, one on each line.",
            required=True,
        ),
        Option("as-text", Type.SWITCH, "Take true, false and numbers as text"),
    )
    needs_text = False
    outputs = ("state",)

    def __init__(self, values: JsonObject) -> None:
        super().__init__(values)
        self._known = frozenset(values["values"])
        self._by_loose_form = {_loose(value): value for value in values["values"]}
        self._wanted = listed(map(quote, values["values"]), "or")

    def demand(self) -> str:
        return f"must be exactly {self.spelled('values', self._wanted)}"

    def run(self, subject: Subject, input: JsonObject, budget: Budget) -> str:
        status, value = subject.text, input.get(subject.field)
        is_text, is_scalar = isinstance(value, str), isinstance(value, int | float)
        if is_scalar and self.is_on("as-text"):
            status, is_text = dumps_text(value), True
        if is_text and status in self._known:
            return status
        fault, expected = UNKNOWN, f"Expected {self._wanted}"
        if not is_text:
            finding = explain_no_text(input, subject.field, expected)
            if is_scalar:
                written, what = (
                    dumps_text(value),
                    "boolean" if isinstance(value, bool) else "number",
                )
                message = f"Expected the text {self._wanted}; found the {what} {written}, not text."
                if written in self._known:
                    message += " Set “as-text” in the rule to accept it."
                finding = replace(finding, message=message, group=groups.found(written))
            elif subject.field in input:
                finding = replace(finding, group=kind_of(value))
            raise FailedError(finding, state="unresolved")
        if meant := self._by_loose_form.get(_loose(status)):
            fault, expected = CASE_OR_PADDING, f"Expected exactly {quote(meant)}"
        message = f"{expected}; found {quote(status) if status else 'empty text'}."
        finding = subject.finding(fault.code, fault.title, message, 0, len(status))
        raise FailedError(replace(finding, group=groups.found(status)), state="unresolved")

    def details(self, match: str) -> JsonObject:
        return {"state": match}

    def spans(self, subject: Subject, match: str) -> list[Span]:
        return [subject.span(0, len(match), "status")]


def _loose(status: str) -> str:
    start, end = trim_blanks(status, 0, len(status))
    return status[start:end].casefold()
