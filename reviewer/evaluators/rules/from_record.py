"""`NAME-from = PATH`: a check that takes some of its options from each record."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import Any

from reviewer.evaluators.base import Field
from reviewer.evaluators.diagnosis import Subject
from reviewer.evaluators.rules.check import Check, UncheckableError
from reviewer.evaluators.rules.options import Option, OptionError, Type, check_value
from reviewer.evaluators.rules.patterns import Budget
from reviewer.model.jsonvalue import Json, JsonObject, as_text, dumps, loads, loads_own
from reviewer.model.result import Finding, Span

# The types that a record can supply. The check is first made with these, to try its other keys.
_TRIAL_VALUES: dict[Type, Json] = {
    Type.TEXT: ",",
    Type.PATTERN: ".",
    Type.TEXTS: ["text"],
    Type.COUNT: 0,
    Type.FILE: {"tools": []},
}
_whole_number = re.compile(r"\s*([0-9]{1,18})(?:\.0*)?\s*").fullmatch

_Match = tuple[Check[Any], Any]  # the check as this record completes it, and its match


def from_options(kind: type[Check[Any]]) -> dict[str, Option]:
    """By its `-from` key, each option that a record can supply, unless the kind has that key."""
    own = {option.key for option in kind.options}
    named = {f"{option.key}-from": option for option in kind.options}
    return {
        key: each for key, each in named.items() if each.type in _TRIAL_VALUES and key not in own
    }


class FromRecord(Check[_Match]):
    def __init__(self, kind: type[Check[Any]], values: JsonObject) -> None:
        super().__init__(values)
        self._kind = kind
        self._sources = [(values[k], each) for k, each in from_options(kind).items() if k in values]
        self._completed = lru_cache(maxsize=256)(self._complete)
        trial = dict(values)
        for _, option in self._sources:
            trial |= _as_values(option, option.key, _TRIAL_VALUES[option.type])
        self._trial = kind(trial)
        self.outputs, self.needs_text = self._trial.outputs, self._trial.needs_text
        self.other_fields = self._trial.other_fields + tuple(
            Field(path, f"The “{option.key}” of “{self.name}”.", is_text=False, is_path=True)
            for path, option in self._sources
        )

    def demand(self) -> str:
        return self._trial.demand()

    def run(self, subject: Subject, input: JsonObject, budget: Budget) -> _Match:
        for path, option in self._sources:
            if input.get(path) in (None, ""):
                message = f"Expected the “{option.key}” in “{path}”; the record has none."
                title = f"No “{option.key}” given"
                raise UncheckableError(Finding(f"no-{option.key}", title, message, path))
        try:
            check = self.completed(input)
        except OptionError as error:
            paths = (path for path, option in self._sources if option.key == error.key)
            path = next(paths, self._sources[0][0])
            message = f"The value in “{path}” cannot be used: {error.problem}"
            title = f"Unusable “{error.key}”"
            raise UncheckableError(Finding(f"bad-{error.key}", title, message, path)) from None
        return check, check.run(subject, input, budget)

    def completed(self, input: JsonObject) -> Check[Any]:
        """The check with this record's options. Raises OptionError."""
        return self._completed(dumps([input[path] for path, _ in self._sources]))

    def details(self, match: _Match) -> JsonObject:
        return match[0].details(match[1])

    def spans(self, subject: Subject, match: _Match) -> list[Span]:
        return match[0].spans(subject, match[1])

    def payload(self, subject: Subject, match: _Match) -> Subject:
        return match[0].payload(subject, match[1])

    def _complete(self, given: bytes) -> Check[Any]:
        values = dict(self.values)
        for (path, option), value in zip(self._sources, loads_own(given), strict=True):
            del values[f"{option.key}-from"]
            values |= _as_values(option, path, value)
        return self._kind(values)


def _as_values(option: Option, name: str, value: Json) -> JsonObject:
    """A record's value as a rule file would give it. A table's cell is always text."""
    if option.type is Type.FILE:
        name = re.sub(r"[^\w.-]+", "_", name)
        return {option.key: name, f"{option.key}-files": {name: as_text(value)}}
    if option.type is Type.COUNT and (number := _whole_number(as_text(value))):
        value = int(number[1])
    elif option.type is Type.TEXTS and isinstance(value, str):
        text, value = value, [value]
        with suppress(ValueError):
            value = loads(text) if text.lstrip().startswith("[") else value
    check_value(option, value)
    return {option.key: value}
