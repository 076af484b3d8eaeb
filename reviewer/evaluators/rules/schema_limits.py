"""jsonschema, made to keep to a time limit and to little memory whatever the schema and value."""

import math
import re
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from functools import cache, partial
from heapq import nsmallest
from importlib import import_module
from itertools import islice
from time import monotonic, thread_time
from typing import TYPE_CHECKING, Any
from weakref import proxy

from jsonschema import ValidationError, validators
from jsonschema.exceptions import relevance

from reviewer.evaluators.rules.js_patterns import compile_schema_pattern
from reviewer.evaluators.rules.patterns import Budget
from reviewer.model.jsonvalue import Json

if TYPE_CHECKING:
    from regex import Pattern

_ERRORS_COMPARED = 100
_DEEPEST_REFERENCES = 100
_CHARACTERS_A_SECOND = 10_000  # extra time, so that length alone never stops a text
_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")


class _Validation:
    def __init__(self, patterns: dict[str, "Pattern[str]"], budget: Budget, length: int) -> None:
        self._patterns, self._budget = patterns, budget
        self.depth = 0
        seconds = budget.left + length / _CHARACTERS_A_SECOND
        self._deadline = thread_time() + seconds
        self._next_look = monotonic() + seconds

    def seconds_left(self) -> float:
        return self._deadline - thread_time()

    def check_time(self) -> None:
        # The CPU clock is costly to read, and cannot run ahead of the wall clock.
        if monotonic() > self._next_look:
            if (left := self.seconds_left()) <= 0:
                raise TimeoutError
            self._next_look = monotonic() + left

    def search(self, pattern: str, text: str) -> object:
        self.check_time()
        compiled = self._patterns.get(pattern) or compile_schema_pattern(pattern)
        return self._budget.run(compiled.search, text)


_validation: ContextVar[_Validation] = ContextVar("validation")


@contextmanager
def limits(patterns: dict[str, "Pattern[str]"], budget: Budget, length: int) -> Iterator[None]:
    """Validate a text of this length within. Past the limit, that raises TimeoutError."""
    run = _Validation(patterns, budget, length)
    token = _validation.set(run)
    try:
        yield
    finally:
        _validation.reset(token)
        budget.left = min(budget.left, run.seconds_left())


@cache
def limited(dialect: Any) -> Any:
    """A validator class like `dialect`, for use within `limits`."""
    keywords = {
        key: partial(_follow if key in _REFERENCES else _timed, keyword)
        for key, keyword in {**dialect.VALIDATORS, "multipleOf": _multiple_of}.items()
    }
    extended = validators.extend(dialect, keywords)  # type: ignore[no-untyped-call]
    plain_descend, plain_evolve = extended.descend, extended.evolve

    def descend(*arguments: Any, **named: Any) -> Iterator[ValidationError]:
        return map(_pruned, islice(plain_descend(*arguments, **named), _ERRORS_COMPARED))

    def evolve(self: Any, **changes: Any) -> Any:
        evolved = plain_evolve(self, **changes)
        if type(evolved) is extended:
            return evolved
        # A part with its own $schema gets one of jsonschema's classes, which have no limits.
        other: Any = type(evolved)
        return limited(other)(
            evolved.schema, format_checker=evolved.format_checker, _resolver=evolved._resolver
        )

    extended.descend, extended.evolve = descend, evolve
    return extended


def _timed(keyword: Any, *arguments: Any) -> Any:
    _validation.get().check_time()
    return keyword(*arguments)


def _follow(keyword: Any, *arguments: Any) -> Iterator[ValidationError]:
    with _one_level_deeper():
        return iter(list(keyword(*arguments)))


@contextmanager
def _one_level_deeper() -> Iterator[None]:
    """Python's own limit would depend on the caller's depth, and rpds panics at it."""
    run = _validation.get()
    if run.depth >= _DEEPEST_REFERENCES:
        raise RecursionError
    run.check_time()
    run.depth += 1
    yield
    run.depth -= 1


def _pruned(error: ValidationError) -> ValidationError:
    """Keep what `best_match` reads. A message quotes the whole value, and contexts multiply."""
    _validation.get().check_time()
    error.message, error.args = "", ()
    if error.context:
        error.context = nsmallest(2, error.context, key=relevance)
        for runner_up in error.context[1:]:
            runner_up.context = []
        for child in error.context:
            child.parent = proxy(error)  # a cycle would wait for the garbage collector
    return error


def _multiple_of(validator: Any, step: float, value: Json, _: Json) -> Iterator[ValidationError]:
    """In decimal, where 19.99 is a multiple of 0.01; as floats it is not."""
    if validator.is_type(value, "number"):
        finite = all(isinstance(each, int) or math.isfinite(each) for each in (value, step))
        if not finite or Fraction(repr(value)) % Fraction(repr(step)):
            yield ValidationError("not a multiple")


def _all_differ(_: Any, values: list[Json]) -> bool:
    """By hashing, where jsonschema compares every pair."""
    return len(set(map(_identity, values))) == len(values)


def _identity(value: object) -> Hashable:
    if isinstance(value, dict):
        return frozenset(zip(value, map(_identity, value.values()), strict=True))
    if isinstance(value, list):
        return tuple(map(_identity, value))
    if isinstance(value, float) and not value.is_integer():
        return value.hex().encode()
    if isinstance(value, int | float) and not isinstance(value, bool):
        return hex(int(value)).encode()  # 1.0 is 1, but true is not
    return value


def _additional_keys(_: Any, value: Json, schema: Json) -> Iterator[str]:
    """Pattern by pattern. jsonschema joins them into one, which renumbers their groups."""
    known, patterns = schema.get("properties", ()), schema.get("patternProperties", ())
    search = _validation.get().search
    for key in value:
        if key not in known and not any(search(pattern, key) for pattern in patterns):
            yield key


def _evaluated(find: Any, *arguments: Any) -> set[str | int]:
    """As a set, since each key is looked up in it. Finding them follows references too."""
    with _one_level_deeper():
        return set(find(*arguments))


def _within_limits(ours: Callable[..., Any], theirs: Callable[..., Any], *arguments: Any) -> Any:
    return ours(theirs, *arguments) if _validation.get(None) else theirs(*arguments)


class _TimedRe:
    def search(self, pattern: str, text: str) -> object:
        return _validation.get(re).search(pattern, text)

    def __getattr__(self, name: str) -> object:
        return getattr(re, name)


def _replace_helpers() -> None:
    """No hook reaches these. Outside `limits` they stay as they are, for other users."""
    replacements: dict[str, Callable[..., Any]] = {
        "uniq": _all_differ,
        "find_additional_properties": _additional_keys,
        "find_evaluated_item_indexes_by_schema": _evaluated,
        "find_evaluated_property_keys_by_schema": _evaluated,
    }
    for module in ("_keywords", "_legacy_keywords", "_utils"):
        names = vars(import_module(f"jsonschema.{module}"))
        names["re"] = _TimedRe()
        for name in replacements.keys() & names.keys():
            names[name] = partial(_within_limits, replacements[name], names[name])


_replace_helpers()
