"""Checking a value against a JSON Schema, within the time limit, and locating what failed."""

import math
import re
from collections.abc import Iterator
from contextvars import ContextVar
from fractions import Fraction
from functools import partial
from importlib import import_module
from itertools import islice
from time import thread_time
from typing import Any

from jsonschema import ValidationError, validators
from jsonschema.exceptions import best_match
from referencing.exceptions import Unresolvable

from reviewer.evaluators.diagnosis import Subject, quote
from reviewer.evaluators.rules.check import CheckRun, UncheckableError, tag
from reviewer.evaluators.rules.json_spans import span_of
from reviewer.evaluators.rules.patterns import Budget, compile_schema_pattern
from reviewer.evaluators.rules.schema_files import Bundle, bundle
from reviewer.model.display import one_line
from reviewer.model.jsonvalue import Json, JsonObject, dumps_text
from reviewer.model.result import Finding

_ERRORS_COMPARED = 100
_DEEPEST_REFERENCES = 100
_CHARACTERS_A_SECOND = 10_000  # extra time, so that length alone never stops a text


class _Validation:
    def __init__(self, bundle: Bundle, budget: Budget, length: int) -> None:
        self._patterns = bundle.patterns
        self._budget = budget
        self.depth = 0
        self.deadline = thread_time() + budget.left + length / _CHARACTERS_A_SECOND

    def search(self, pattern: str, text: str) -> object:
        compiled = self._patterns.get(pattern) or compile_schema_pattern(pattern)
        return self._budget.run(compiled.search, text)


_validation: ContextVar[_Validation] = ContextVar("validation")


class _TimedRe:
    """jsonschema calls `re`, which cannot be stopped, from places that no hook reaches.

    This stands in for it there, and is plain `re` for any other user of jsonschema.
    """

    def search(self, pattern: str, text: str) -> object:
        return _validation.get(re).search(pattern, text)

    def __getattr__(self, name: str) -> object:
        return getattr(re, name)


for _module in ("_keywords", "_legacy_keywords", "_utils"):
    vars(import_module(f"jsonschema.{_module}"))["re"] = _TimedRe()


class Schema:
    def __init__(self, name: str, files: dict[str, str]) -> None:
        self._bundle = bundle(name, files)
        dialect = self._bundle.validator_class
        keywords: dict[str, Any] = {
            key: partial(_follow_within_limits, dialect.VALIDATORS[key])
            for key in ("$ref", "$dynamicRef", "$recursiveRef")
            if key in dialect.VALIDATORS
        }
        keywords["multipleOf"] = _multiple_of
        extended = validators.extend(dialect, keywords)  # type: ignore[no-untyped-call]
        self._validator = extended({"$ref": self._bundle.uri}, registry=self._bundle.registry)

    def check(self, subject: Subject, value: Json, budget: Budget) -> CheckRun[JsonObject]:
        token = _validation.set(_Validation(self._bundle, budget, len(subject.text)))
        try:
            error = best_match(self._validator.iter_errors(value))
        except RecursionError:
            message = "The schema’s references loop, or the JSON is nested too deeply for them."
            finding = subject.finding("schema-too-deep", "Too deep for the schema", message)
            raise UncheckableError(finding) from None
        except (ArithmeticError, AttributeError, TypeError, ValueError, Unresolvable) as failure:
            # A part in another draft than the whole is only partly checked beforehand.
            message = f"The schema could not be applied: {one_line(str(failure), 120)}"
            finding = subject.finding("schema-unusable", "Schema could not be applied", message)
            raise UncheckableError(finding) from None
        finally:
            _validation.reset(token)
        if error is None:
            return CheckRun(subject, {})
        pointer = "".join(f"/{_escaped(step)}" for step in error.absolute_schema_path)
        details = {"path": error.json_path, "schemaPath": pointer}
        return CheckRun(subject, details, _finding(subject, error, pointer))


def _follow_within_limits(follow: Any, *arguments: Any) -> Iterator[ValidationError]:
    """References can loop, or branch until they run away as a pattern does."""
    run = _validation.get()
    # Python's own limit would depend on the caller's depth, and rpds panics at it.
    if run.depth >= _DEEPEST_REFERENCES:
        raise RecursionError
    if thread_time() > run.deadline:
        raise TimeoutError
    run.depth += 1
    errors = list(islice(follow(*arguments), _ERRORS_COMPARED))
    run.depth -= 1
    return iter(errors)


def _multiple_of(validator: Any, step: float, value: Json, _: Json) -> Iterator[ValidationError]:
    """In decimal, where 19.99 is a multiple of 0.01; as floats it is not."""
    if validator.is_type(value, "number"):
        finite = all(isinstance(each, int) or math.isfinite(each) for each in (value, step))
        if not finite or Fraction(repr(value)) % Fraction(repr(step)):
            yield ValidationError("not a multiple")


def _escaped(step: str | int) -> str:
    return str(step).replace("~", "~0").replace("/", "~1")


def _finding(subject: Subject, error: Any, pointer: str) -> Finding:
    steps = [str(step) for step in error.absolute_schema_path]
    code = ".".join(["schema", *map(tag, steps)])
    title = f"Schema fails at {one_line(pointer or '/', 80)}"
    where = one_line(error.json_path, 80)
    rule = "no value"
    if error.validator:
        rule = f"{error.validator} {one_line(dumps_text(error.validator_value), 80)}"
    path, key = list(error.absolute_path), _unexpected_key(error)
    start, end = span_of(subject.text, path if key is None else [*path, key], key=key is not None)
    if error.validator == "required" and isinstance(error.validator_value, list):
        missing = next(name for name in error.validator_value if name not in error.instance)
        message = f"Expected the key {quote(missing)} in {where}, the object at"
        return subject.finding(
            f"{code}.{tag(missing)}",
            f"{title} ({quote(missing)})",
            f"{message} {subject.location(start)}.",
            start,
            start + 1,
        )
    return subject.expected(code, title, f"{rule} for {where}", start, end)


def _unexpected_key(error: Any) -> str | None:
    if error.validator == "additionalProperties" and "patternProperties" not in error.schema:
        known = error.schema.get("properties", {})
        return next((key for key in error.instance if key not in known), None)
    return None
