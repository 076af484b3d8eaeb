"""A text has at least or at most so many words, characters, lines, paragraphs or matches."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from msgspec.structs import replace

from reviewer.evaluators import groups
from reviewer.evaluators.characters import Bounds
from reviewer.evaluators.diagnosis import Subject, describe
from reviewer.evaluators.rules.check import Check, FailedError
from reviewer.evaluators.rules.matching import all_matches, pattern_of
from reviewer.evaluators.rules.options import Option, OptionError, Type
from reviewer.evaluators.rules.patterns import Budget
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.result import Finding

_SINGULAR = {
    "words": "word",
    "characters": "character",
    "lines": "line",
    "paragraphs": "paragraph",
    "matches": "match",
}
_FULL_LINE = r"[^\S\r\n]*+\S[^\r\n]*+"
_UNITS = {
    "words": re.compile(r"\S+"),
    "lines": re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]+"),
    "paragraphs": re.compile(rf"\S[^\r\n]*+(?:(?:\r\n?+|\n){_FULL_LINE})*+"),
}
_LIMITS = {"min": "at least", "over": "over", "max": "at most", "under": "under"}
_LONG_TEXT = 1 << 20  # a list of its words would take too much memory


class Count(Check[int]):
    kind = "count"
    label = "Count"
    options = (
        Option("unit", Type.CHOICE, "Count", required=True, choices=tuple(_SINGULAR)),
        Option("min", Type.COUNT, "At least"),
        Option("max", Type.COUNT, "At most"),
        Option("over", Type.COUNT, "More than"),
        Option("under", Type.COUNT, "Fewer than"),
        Option("pattern", Type.PATTERN, "Pattern", "For matches only: a regular expression."),
        Option("ignore-case", Type.SWITCH, "Ignore letter case"),
    )
    outputs = ("count",)

    def __init__(self, values: JsonObject) -> None:
        super().__init__(values)
        self._unit: str = values["unit"]
        self._min: int | None = values.get("min")
        self._max: int | None = values.get("max")
        for key, rival in (("over", "min"), ("under", "max")):
            if key in values and rival in values:
                raise OptionError(key, f"give “{rival}” or “{key}”, not both.", rival, key)
        self._min = values["over"] + 1 if "over" in values else self._min
        self._max = values["under"] - 1 if "under" in values else self._max
        is_settled = values.keys().isdisjoint(("max-from", "under-from"))
        if self._max == -1 and is_settled:
            raise OptionError("under", "no count is under 0.")
        if self._min is None and self._max is None:
            raise OptionError("max", "give “min”, “max” or both.", "min", "max")
        if self._max is not None and (self._min or 0) > self._max and is_settled:
            key = "over" if "over" in values else "min"
            raise OptionError(key, f"{self._min:,} is more than the maximum, {self._max:,}.")
        if (self._unit == "matches") != ("pattern" in values):
            raise OptionError("pattern", "it goes with the unit “matches”, and with no other.")
        self._pattern = pattern_of(values) if "pattern" in values else None

    def demand(self) -> str:
        limits = [
            f"{words} {self.spelled(key, f'{self.values[key]:,}')}"
            for key, words in _LIMITS.items()
            if key in self.values
        ]
        pattern = self.spelled("pattern", f"“{self.values.get('pattern')}”")
        return f"must have {' and '.join(limits)} {self._unit}" + f" of {pattern}" * bool(
            self._pattern
        )

    def run(self, subject: Subject, input: JsonObject, budget: Budget) -> int:
        text = subject.text
        if self._unit == "characters":
            number = len(text)
        elif self._unit == "words" and len(text) < _LONG_TEXT:
            number = len(text.split())
        else:
            number = sum(1 for _ in self._units(text, budget))
        if self._max is not None and number > self._max:
            raise FailedError(self._too_many(subject, number, self._max), count=number)
        if self._min is not None and number < self._min:
            finding = too_few(
                subject, _SINGULAR[self._unit], number, self._min, self._max, self._stated()
            )
            raise FailedError(finding, count=number)
        return number

    def _stated(self) -> str:
        """Limits such as "under 120 words", which would otherwise read "at most 119 words"."""
        if self.values.keys().isdisjoint(("over", "under")):
            return ""
        given = [(words, self.values[key]) for key, words in _LIMITS.items() if key in self.values]
        limits = " and ".join(f"{words} {limit:,}" for words, limit in given)
        return f"{limits} {_SINGULAR[self._unit] if given[-1][1] == 1 else self._unit}"

    def details(self, match: int) -> JsonObject:
        return {"count": match}

    def _units(self, text: str, budget: Budget) -> Iterator[Any]:
        if self._pattern:
            return all_matches(self._pattern, text, budget)
        return _UNITS[self._unit].finditer(text)

    def _too_many(self, subject: Subject, number: int, most: int) -> Finding:
        text = subject.text
        bounds: Bounds = most, most + 1
        if self._unit != "characters":
            bounds = next(islice(self._units(text, Budget()), most, None)).span()
        finding = too_many(
            subject, _SINGULAR[self._unit], number, self._min, most, bounds, self._stated()
        )
        if not self._pattern:  # all that follows is too much
            return replace(finding, end=subject.offset + len(text))
        return finding if most else replace(finding, group=groups.found(_at(text, bounds)))


def too_few(
    subject: Subject, noun: str, number: int, least: int, most: int | None, stated: str = ""
) -> Finding:
    message = f"Expected {stated or limits_in_words(noun, least, most)}; found {number:,}."
    title, end = f"Too few {_plural(noun.partition(' ')[0])}", len(subject.text)
    finding = subject.finding("too-few", title, message, end, end)
    return replace(finding, group=_distance(number, least) if number else "none")


def too_many(
    subject: Subject,
    noun: str,
    number: int,
    least: int | None,
    most: int,
    excess: Bounds,
    stated: str = "",
) -> Finding:
    """`excess` is the place of the first one past the limit."""
    message = (
        f"Expected {stated or limits_in_words(noun, least, most)}; found {number:,}. The limit is "
        f"passed at {describe(_at(subject.text, excess))}, {subject.location(excess[0])}."
    )
    title = f"Too many {_plural(noun.partition(' ')[0])}"
    finding = subject.finding("too-many", title, message, *excess)
    return replace(finding, group=_distance(number, most))


def limits_in_words(noun: str, least: int | None, most: int | None) -> str:
    """As in "at least 2 uses of “cat”". The noun's first word takes the plural."""
    if least == most:
        limits = f"exactly {most:,}"
    else:
        sides = (("at least", least), ("at most", most))
        limits = " and ".join(f"{side} {limit:,}" for side, limit in sides if limit is not None)
    return f"{limits} {noun if (least if most is None else most) == 1 else _plural(noun)}"


def _plural(noun: str) -> str:
    first, space, rest = noun.partition(" ")
    return f"{first}{'es' if first.endswith('ch') else 's'}{space}{rest}"


def _at(text: str, bounds: Bounds) -> str:
    part = text[bounds[0] : bounds[1]]
    return part.rstrip("\r\n") or part


def _distance(number: int, limit: int) -> str:
    """A near miss is decided differently from a text that ignores the limit."""
    gap, side = abs(number - limit), "over" if number > limit else "under"
    if gap == 1:
        return f"one {side}"
    steps = (f"up to {share}% {side}" for share in (10, 50) if 100 * gap <= share * limit)
    return next(steps, f"more than 50% {side}")
