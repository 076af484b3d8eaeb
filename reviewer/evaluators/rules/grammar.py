"""A pattern must match the whole text. Its named groups are the output."""

from typing import TYPE_CHECKING, TypeAlias

from msgspec.structs import replace

from reviewer.evaluators import groups
from reviewer.evaluators.characters import next_blank
from reviewer.evaluators.diagnosis import Subject, quote
from reviewer.evaluators.rules.check import Check, FailedError
from reviewer.evaluators.rules.matching import pattern_of
from reviewer.evaluators.rules.options import Option, Type
from reviewer.evaluators.rules.patterns import Budget, longest_untimed
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.result import Finding, Span

if TYPE_CHECKING:
    from regex import Match

_Match: TypeAlias = "Match[str]"

_PAYLOAD_GROUP = "payload"
_SECONDS_TO_EXPLAIN = 0.2
_SECONDS_IF_QUICK = 0.001
_SHOWN_BEFORE = 24
_LONGEST_MARK = 40
_MISMATCH = ("mismatch", "Departs from the pattern")


class Grammar(Check[_Match]):
    kind = "grammar"
    label = "Grammar"
    options = (
        Option(
            "pattern",
            Type.PATTERN,
            "Pattern",
            "A regular expression for the whole text. Groups written (?P<name>…) are the output.",
            required=True,
        ),
        Option("ignore-case", Type.SWITCH, "Ignore letter case"),
    )

    def __init__(self, values: JsonObject) -> None:
        super().__init__(values)
        self._pattern = pattern_of(values)
        self._untimed = longest_untimed(self._pattern)
        numbers = self._pattern.groupindex
        self._groups = sorted(numbers, key=numbers.__getitem__)
        self._is_in_order = self._groups == list(numbers)
        self.outputs = tuple(f"groups.{name}" for name in self._groups)

    def demand(self) -> str:
        case = ", in any letter case" if self.is_on("ignore-case") else ""
        pattern = self.spelled("pattern", f"“{self.values['pattern']}”")
        return f"must match {pattern} as a whole{case}"

    def quick_passes(self, subjects: dict[int, Subject]) -> dict[int, _Match]:
        fullmatch, untimed = self._pattern.fullmatch, self._untimed
        try:  # by position (pos, endpos, concurrent, partial, timeout), since keywords are slow
            return {
                index: match
                for index, subject in subjects.items()
                for seconds in [None if len(subject.text) <= untimed else _SECONDS_IF_QUICK]
                if (match := fullmatch(subject.text, None, None, False, False, seconds))
            }
        except (TimeoutError, MemoryError):
            return {}

    def run(self, subject: Subject, input: JsonObject, budget: Budget) -> _Match:
        if match := self._match(budget, subject.text):
            return match
        try:
            finding = self._departure(subject, Budget(_SECONDS_TO_EXPLAIN))
        except TimeoutError:  # the case is still held; only the position is unknown
            message = "Expected text that matches the pattern; finding the place took too long."
            finding = subject.finding(*_MISMATCH, message)
        raise FailedError(replace(finding, group=_group(subject, finding)))

    def details(self, match: _Match) -> JsonObject:
        if self._is_in_order:
            return {"groups": match.groupdict()}
        return {"groups": {name: match[name] for name in self._groups}}

    def spans(self, subject: Subject, match: _Match) -> list[Span]:
        matched = [name for name in self._groups if match[name] is not None]
        return [subject.span(*match.span(name), name) for name in matched]

    def payload(self, subject: Subject, match: _Match) -> Subject:
        if _PAYLOAD_GROUP not in self._groups:
            return subject
        start, end = match.span(_PAYLOAD_GROUP)
        return subject.part(max(start, 0), max(end, 0))  # -1 where the group took no part

    def _match(
        self, budget: Budget, text: str, end: int | None = None, partial: bool = False
    ) -> "_Match | None":
        if len(text) <= self._untimed:
            return self._pattern.fullmatch(text, None, end, False, partial)
        return budget.run(self._pattern.fullmatch, text, end, partial)

    def _departure(self, subject: Subject, budget: Budget) -> Finding:
        """The end of the longest start of the text that could still have become a match."""
        text = subject.text
        reached, beyond, so_far = 0, len(text) + 1, None
        while beyond - reached > 1:
            middle = (reached + beyond + 1) // 2
            if partial := self._match(budget, text, middle, True):
                reached, so_far = middle, partial
            else:
                beyond = middle
        word_end = next_blank(text, reached, min(reached + _LONGEST_MARK, len(text)))
        end = min(max(word_end, reached + 1), len(text))
        if not text:
            message = "Expected a match; found empty text."
            return subject.finding("empty", "Empty text", message, 0, 0)
        if not reached:
            what = "the start of the pattern"
            return subject.expected("wrong-start", "Does not start like the pattern", what, 0, end)
        cut = "…" if reached > _SHOWN_BEFORE else ""
        before = quote(cut + text[max(reached - _SHOWN_BEFORE, 0) : reached])
        if so_far and not so_far.partial:
            what = f"the text to end after {before}"
            return subject.expected("extra-text", "Text after the match", what, reached, len(text))
        code, title = ("ends-early", "Ends too early") if reached == len(text) else _MISMATCH
        if so_far and so_far.lastgroup:
            code, title = f"{code}-after-{so_far.lastgroup}", f"{title} after “{so_far.lastgroup}”"
        message = f"The pattern matched as far as {before}; {subject.found(reached, end)}."
        return subject.finding(code, title, message, reached, end)


def _group(subject: Subject, finding: Finding) -> str:
    """The word or character at which the text departs."""
    if finding.start is None:
        return "place unknown"
    text, at = subject.text, finding.start - subject.offset
    if at == len(text):
        return groups.CUT_OFF if text else groups.EMPTY
    if not text[at].isalpha():
        return "a digit" if text[at].isdigit() else groups.found(text[at])
    start, end, first = at, at + 1, max(at - _SHOWN_BEFORE, 0)
    while start > first and text[start - 1].isalpha():
        start -= 1
    while end < at + _SHOWN_BEFORE and text[end : end + 1].isalpha():
        end += 1
    # In a pattern of plain letters, the odd character is what cases share, and not the word.
    is_odd = not text[at].isascii() and any(map(str.isascii, text[start:end]))
    return text[at] if is_odd else text[start:end]
