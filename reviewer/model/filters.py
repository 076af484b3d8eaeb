"""One condition on a case: its name, operator and value, and how text is compared by it."""

import operator
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from contextlib import suppress
from enum import StrEnum
from typing import Any, Self

from msgspec import Struct

from reviewer.model.errors import RefusedError

# What a person can name. Any other name that they type is a field, if a record has it.
CASE_NAMES = (
    *("file", "cause", "group", "check", "outcome"),
    *("state", "verdict", "reviewer", "origin"),
)
FURTHER_NAMES = (
    *("evaluator", "id", "finding", "finding-group", "other-faults"),
    *("passed", "ran", "not-run", "checked"),
)
AFTER_REPAIR = "after-repair"  # what the suggested repair would leave
SET_NAMES = ("audit", "share")  # each takes the number of one; cases are not counted by them
FILTER_NAMES = (*CASE_NAMES, *FURTHER_NAMES, AFTER_REPAIR, *SET_NAMES)
UNDER_A_CAUSE = ("group", "other-faults", AFTER_REPAIR)  # the window drops these with their cause
OUTPUT_PREFIX = "output."
FIELD_PREFIX = "record."

_NUMBER = re.compile(
    r"\s*[+-]?(?:([0-9]{1,300})|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)\s*"
)
_NO_PART_OF_A_NUMBER = re.compile(r"[^0-9.eE+-]")
_DIGITS = re.compile(r"[0-9]+")
_EXACT_IN_A_FLOAT = 1 << 53
_SORTED_CHARACTERS = 200
# An operator within quotes or brackets is part of a path, as in turns[?role=='user'].content.
_WRITTEN = [
    re.compile(rf"({name}+?)(!=|[=~<>])(.*)", re.DOTALL)
    for name in (r'(?:"[^"]*"|\[[^\]]*\]|[^"\[=~<>])', "[^=~<>]")
]


class Operator(StrEnum):
    EQUALS = "="
    DIFFERS = "!="
    CONTAINS = "~"  # in any letter case
    LESS = "<"
    GREATER = ">"


_ORDERINGS: dict[Operator, Callable[[Any, Any], bool]] = {
    Operator.LESS: operator.lt,
    Operator.GREATER: operator.gt,
}


class Filter(Struct, frozen=True):
    """SQL, the window's chips and the command line all read this.

    A case without a value has the empty text, which is neither less nor greater than any other.
    """

    name: str  # one of FILTER_NAMES, or OUTPUT_PREFIX or FIELD_PREFIX and a path
    operator: Operator
    value: str | int  # one file by its id; the value of an output as JSON text

    @classmethod
    def parse(cls, written: str) -> Self:
        """As typed. `services/filters.py` settles what the name means in a workspace."""
        parts = next(filter(None, (form.fullmatch(written) for form in _WRITTEN)), None)
        if parts is None or not parts[1].strip():
            raise RefusedError(
                f"Expected a filter such as NAME=VALUE, with =, !=, ~, < or >; found “{written}”."
            )
        name, sign, value = parts.groups()
        if sign in "<>" and value.startswith("="):
            raise RefusedError(f"“{written}”: a filter has no {sign}=. Use =, !=, ~, < or >.")
        if name.endswith(" "):  # as in “score > 3”
            name, value = name.rstrip(), value.removeprefix(" ")
        return cls(name, Operator(sign), value)

    def __str__(self) -> str:
        return f"{self.name}{self.operator}{self.value}"

    @property
    def field(self) -> str | None:
        return field_of(self.name)

    def holds(self, text: str) -> bool:
        return self.holds_each([text])[0]

    def holds_among(self, texts: Sequence[str]) -> bool:
        """For a name with several values: one of them fits, or for `!=` none is equal."""
        results = self.holds_each(texts or [""])
        return all(results) if self.operator is Operator.DIFFERS else any(results)

    def holds_each(self, texts: Sequence[str]) -> list[bool]:
        wanted = str(self.value)
        if self.operator is Operator.CONTAINS:
            wanted = wanted.casefold()
            if wanted not in "".join(texts).casefold():  # as for most of a long column
                return [False] * len(texts)
            return [wanted in text.casefold() for text in texts]
        bound = number_in(wanted)
        if compare := _ORDERINGS.get(self.operator):
            if bound is None:
                return [bool(text) and compare(text, wanted) for text in texts]
            return [
                bool(text) and compare(text, wanted) if number is None else compare(number, bound)
                for text, number in zip(texts, map(number_in, texts), strict=True)
            ]
        if wanted not in texts:
            return [self.operator is Operator.DIFFERS] * len(texts)
        equal = list(map(wanted.__eq__, texts))
        return equal if self.operator is Operator.EQUALS else list(map(operator.not_, equal))

    def holds_by_size(self, texts: Sequence[str]) -> list[bool] | None:
        """As `holds_each`, for the empty text and then rising numbers. None if that is no help."""
        bound = number_in(str(self.value))
        if bound is None or self.operator not in _ORDERINGS:
            return None
        is_less = self.operator is Operator.LESS
        turn = (bisect_left if is_less else bisect_right)(texts, bound, 1, key=float)
        return [False] + [is_less] * (turn - 1) + [not is_less] * (len(texts) - turn)


def field_of(name: str) -> str | None:
    """The path, if the name of a filter, sort or count is a field's."""
    return name.removeprefix(FIELD_PREFIX) if name.startswith(FIELD_PREFIX) else None


def number_in(text: str) -> float | None:
    found = _NUMBER.fullmatch(text)
    return found and (int if found[1] else float)(text.strip())


def number_text(number: float) -> str:
    """One spelling for equal JSON numbers, so that 1.0 is counted and filtered with 1."""
    if isinstance(number, int):
        return str(number)
    is_whole = number.is_integer() and abs(number) < _EXACT_IN_A_FLOAT
    return str(int(number)) if is_whole else repr(float(number))


def in_order_of_size(texts: Sequence[str]) -> list[str] | None:
    """The texts sorted, if each is a number that a float tells from its neighbours."""
    if texts and not _NO_PART_OF_A_NUMBER.search("".join(texts)):
        with suppress(ValueError):
            ordered = sorted(texts, key=float)
            if max(abs(float(ordered[0])), abs(float(ordered[-1]))) < _EXACT_IN_A_FLOAT:
                return ordered
    return None


def sort_key(text: str) -> tuple[int, float | str]:
    """Numbers by size, and then texts in any letter case, with “day 2” before “day 10”."""
    if (number := number_in(text)) is not None:
        return 0, number
    start = text[:_SORTED_CHARACTERS].casefold()
    return 1, _DIGITS.sub(lambda digits: digits[0].zfill(20), start)
