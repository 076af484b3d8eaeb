"""A pattern occurs somewhere in a text. What it captures is the payload."""

from collections import deque

from msgspec.structs import replace

from reviewer.evaluators import groups
from reviewer.evaluators.characters import is_blank
from reviewer.evaluators.diagnosis import Subject, quote
from reviewer.evaluators.rules.check import Check, FailedError
from reviewer.evaluators.rules.matching import all_matches, pattern_of
from reviewer.evaluators.rules.options import Option, Type
from reviewer.evaluators.rules.patterns import Budget
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.result import Finding, Span

_SHOWN = 30


class Extract(Check[Subject]):
    kind = "extract"
    label = "Extract"
    options = (
        Option(
            "pattern",
            Type.PATTERN,
            "Pattern",
            "A regular expression, searched anywhere. Later checks can read its first (group).",
            required=True,
        ),
        Option("which", Type.CHOICE, "Which match", choices=("first", "last")),
        Option("ignore-case", Type.SWITCH, "Ignore letter case"),
    )
    json_types = (int, float)  # an answer key is often a number
    outputs = ("payload",)

    def __init__(self, values: JsonObject) -> None:
        super().__init__(values)
        self._pattern = pattern_of(values)
        self._which: str = values.get("which", "first")

    def demand(self) -> str:
        pattern = self.spelled("pattern", f"“{self.values['pattern']}”")
        return f"must have a match of {pattern}, and the {self._which} one is passed on"

    def run(self, subject: Subject, input: JsonObject, budget: Budget) -> Subject:
        if self._which == "last":
            last = deque(all_matches(self._pattern, subject.text, budget), maxlen=1)
            match = last[0] if last else None
        else:
            match = budget.run(self._pattern.search, subject.text)
        if match is None:
            raise FailedError(self._no_match(subject))
        # Of alternatives such as (a)|(b), only one group takes part.
        taken = (at for at, group in enumerate(match.groups(), 1) if group is not None)
        return subject.part(*match.span(next(taken, 0)))

    def details(self, match: Subject) -> JsonObject:
        return {"payload": match.text}

    def spans(self, subject: Subject, match: Subject) -> list[Span]:
        return [match.span(0, len(match.text), self.name)]

    def payload(self, subject: Subject, match: Subject) -> Subject:
        return match

    def _no_match(self, subject: Subject) -> Finding:
        text, pattern = subject.text, self.values["pattern"]
        # A title says more than the start of a long pattern does.
        is_titled = self.title and len(pattern) > 2 * _SHOWN
        message = f"Expected a match{'' if is_titled else f' of {quote(pattern)}'}; found "
        if is_blank(text):
            message, group = f"{message}empty text.", groups.EMPTY
        else:
            ending = quote("…" * (len(text) > _SHOWN) + text[-_SHOWN:])
            message, group = f"{message}none in the text, which ends {ending}.", "no match"
        finding = subject.finding("no-match", "Nothing to extract", message, len(text), len(text))
        return replace(finding, group=group)
