"""A status must be exactly one of the values that the contract knows."""

from reviewer.evaluators import blanks, status_channel
from reviewer.evaluators.rules.budget import Budget
from reviewer.evaluators.rules.check import Check, Finding, Mark, Subject, Verdict
from reviewer.evaluators.rules.options import Option, Type
from reviewer.evaluators.wording import quote
from reviewer.model.jsonvalue import JsonObject, kind_of
from reviewer.model.result import Cause
from reviewer.model.words import listed


class Status(Check):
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

    def run(self, subject: Subject, input: JsonObject, budget: Budget) -> Verdict:
        status = subject.text
        if isinstance(input.get(subject.field), str) and status in self._known:
            return Verdict({"state": status}, None, [Mark(0, len(status), "status")])
        return Verdict({"state": "unresolved"}, Finding.of(self._explain(subject, input)))

    def _explain(self, subject: Subject, input: JsonObject) -> Cause:
        status, expected = subject.text, f"Expected {self._wanted}"
        if subject.field not in input:
            return status_channel.ABSENT.cause(f"{expected}; the record has no status.")
        if not isinstance(value := input[subject.field], str):
            return status_channel.NOT_TEXT.cause(f"{expected}; found {kind_of(value)}.")
        fault = status_channel.UNKNOWN
        if meant := self._by_loose_form.get(_loose(status)):
            fault, expected = status_channel.CASE_OR_PADDING, f"Expected exactly {quote(meant)}"
        found = quote(status) if status else "empty text"
        return fault.cause(f"{expected}; found {found}.", 0, len(status))


def _loose(status: str) -> str:
    start, end = blanks.trim(status, 0, len(status))
    return status[start:end].casefold()
