"""The keys of a rule file. Each is declared once, for validation and for the editor's form."""

import math
import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from enum import Enum, auto
from typing import NamedTuple

from reviewer.evaluators.characters import is_blank
from reviewer.evaluators.diagnosis import quote
from reviewer.model.errors import ReviewerError
from reviewer.model.jsonvalue import Json, JsonObject, kind_of
from reviewer.model.words import listed

# What a plug-in and its codes may be called, and what goes into a code as it is.
is_name = re.compile(r"\w[\w-]{0,59}").fullmatch
_has_control = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]").search
NAME_ADVICE = "up to 60 letters, digits, “-” and “_”"


class RuleError(ReviewerError):
    """A rule cannot be used or saved."""


class OptionError(Exception):
    """One key is wrong. Whoever catches it adds the file and the check."""

    def __init__(self, key: str, problem: str, *quoted_keys: str) -> None:
        super().__init__(f"key {quote(key)}: {problem}")
        self.key, self.problem = key, problem
        self.quoted_keys = quoted_keys  # in the problem, where the editor shows their labels


class RuleKeyError(RuleError):
    """An OptionError with its place. `check` counts from 1, and is 0 for the rule's own keys."""

    def __init__(self, message: str, error: OptionError, check: int) -> None:
        super().__init__(message)
        self.error, self.check = error, check

    def __reduce__(self) -> tuple[type[RuleError], tuple[str]]:
        return RuleError, (str(self),)  # another process needs only the message


class Type(Enum):
    NAME = auto()
    TEXT = auto()
    PATTERN = auto()
    PATH = auto()  # as for --map
    FILE = auto()
    TEXTS = auto()
    COUNT = auto()
    VALUE = auto()  # any JSON value
    SWITCH = auto()
    CHOICE = auto()  # the first choice is the default
    FILES = auto()  # file names with their text


class Option(NamedTuple):
    key: str
    type: Type
    label: str
    hint: str = ""
    required: bool = False
    choices: tuple[str, ...] = ()


def read_options(table: JsonObject, options: Sequence[Option]) -> JsonObject:
    """The checked values in their declared order, without those that are at their default."""
    keys = [option.key for option in options]
    for key in table:
        if key not in keys:
            raise OptionError(key, f"there is no such key. {suggestion(key, keys)}")
    values = {}
    for option in options:
        if option.key in table:
            value = table[option.key]
            check_value(option, value)
            if not is_default(option, value):
                values[option.key] = value
        elif option.required and f"{option.key}-from" not in table:
            raise OptionError(option.key, f"it is required. {option.hint}".strip())
    return values


def is_default(option: Option, value: Json) -> bool:
    if option.type is Type.SWITCH:
        return value is False
    return not option.required and (value,) == option.choices[:1]


def suggestion(wrong: str, valid: Iterable[str]) -> str:
    spellings = {each.lower(): each for each in valid}
    if nearest := get_close_matches(wrong.lower(), spellings, n=1):
        return f"Did you mean “{spellings[nearest[0]]}”?"
    return f"Use {listed((f'“{each}”' for each in spellings.values()), 'or')}."


def check_value(option: Option, value: Json) -> None:
    if problem := _problem(option, value):
        raise OptionError(option.key, problem)


def _problem(option: Option, value: Json) -> str | None:
    if option.type is Type.SWITCH:
        return None if isinstance(value, bool) else _expected("true or false", value)
    if option.type is Type.COUNT:
        if type(value) is int and value >= 0:
            return None
        found = f"the text {quote(value)}" if isinstance(value, str) else _kind(value)
        found = str(value) if isinstance(value, float) or type(value) is int else found
        return f"expected a whole number from 0 up; found {found}."
    if option.type is Type.VALUE:
        return (
            None if _is_json(value) else "expected a text, number, list or table; put it in quotes."
        )
    if option.type is Type.TEXTS:
        if not isinstance(value, list):
            return _expected('a list of texts, such as ["a", "b"]', value)
        return _not_all_text(value)
    if option.type is Type.FILES:
        if not isinstance(value, dict):
            return _expected("a table of file names and their text", value)
        return _not_all_text(list(value.values()))
    if not isinstance(value, str):
        return _expected("text in quotation marks", value)
    if not value:
        return "it is empty."
    if option.type is Type.NAME and (is_blank(value) or _has_control(value)):
        return f"expected a visible name on one line; found {quote(value)}."
    if option.type is Type.CHOICE and value not in option.choices:
        return f"{quote(value)} is not known. {suggestion(value, option.choices)}"
    return None


def _not_all_text(values: list[Json]) -> str | None:
    for number, value in enumerate(values, 1):
        if not isinstance(value, str):
            return _expected(f"text as entry {number}", value)
    return None if values else "it is empty."


def _is_json(value: Json) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_json, value.values() if isinstance(value, dict) else value))
    return math.isfinite(value) if isinstance(value, float) else not hasattr(value, "isoformat")


def _expected(what: str, value: Json) -> str:
    return f"expected {what}; found {_kind(value)}."


def _kind(value: Json) -> str:
    is_date = hasattr(value, "isoformat")  # TOML has them, and JSON does not
    return "a date or time" if is_date else kind_of(value)
