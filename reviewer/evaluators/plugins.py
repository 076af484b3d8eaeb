"""Evaluators that installed packages register. The manual's page on rules has the protocol.

A plug-in takes and returns plain values, so that it need not import Reviewer.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from functools import cache
from importlib.metadata import EntryPoint, distributions
from time import monotonic
from typing import Any

from msgspec.structs import replace

from reviewer.evaluators.base import BATCH_SECONDS, Evaluator, Field
from reviewer.evaluators.rules.options import NAME_ADVICE, is_name
from reviewer.model.display import one_line
from reviewer.model.errors import ReviewerError
from reviewer.model.jsonvalue import Json, JsonObject, Number, dumps, loads
from reviewer.model.limits import NESTING_LEVELS
from reviewer.model.result import (
    CheckResult,
    CheckStatus,
    Finding,
    Outcome,
    Result,
    ResultBatch,
    Role,
    Span,
)

GROUP = "reviewer.evaluators"

_PLUGIN_ERRORS = (Exception, SystemExit)


class PluginError(ReviewerError):
    """A plug-in cannot be loaded."""


class _ProtocolError(Exception):
    """A plug-in did not keep to the protocol."""


@cache
def _registered() -> dict[str, list[EntryPoint]]:
    points: dict[str, list[EntryPoint]] = {}
    for package in distributions():
        with suppress(Exception):  # any package's damaged metadata must not hide the others
            for point in package.entry_points.select(group=GROUP):
                known = points.setdefault(point.name, [])
                if all(point.value != each.value for each in known):  # on the path twice
                    known.append(point)
    return points


def names() -> list[str]:
    """The registered names. No plug-in is imported."""
    return sorted(_registered())


@cache
def load(name: str, *, reserved: bool = False) -> Evaluator:
    point, *rivals = _registered()[name]
    try:
        if reserved:
            raise _ProtocolError("a built-in evaluator has that name")
        if rivals:
            raise _ProtocolError(f"{rivals[0].value} is registered under the same name")
        if not is_name(name):
            raise _ProtocolError(f"a name must be {NAME_ADVICE}")
        target = point.load()
        return Plugin(name, target() if isinstance(target, type) else target)
    except _PLUGIN_ERRORS as error:
        message = f"The plug-in “{name}” ({point.value}) could not be loaded: {_reason(error)}."
        raise PluginError(message) from error


class Plugin(Evaluator):
    def __init__(self, name: str, target: Any) -> None:
        self.name = name
        self._evaluate: Any = getattr(target, "evaluate", None)
        if not callable(self._evaluate):
            raise _ProtocolError("it has no function “evaluate”")
        texts, others = _names(target, "fields"), _names(target, "optional_fields")
        self.fields = (
            *(Field(each, "Text that the plug-in reads.") for each in texts),
            *(Field(each, "Any value, or none.", is_text=False) for each in others),
        )
        if not self.fields:
            raise _ProtocolError("it names no “fields”")
        self.main_field = texts[0] if texts else None
        self.output_fields = _names(target, "output_fields")
        self.version = _typed(getattr(target, "version", 1), int, "version")
        self.title = _typed(getattr(target, "title", name), str, "title")
        self.rule = _typed(getattr(target, "rule", "As its plug-in decides."), str, "rule")
        self.when_held = _typed(getattr(target, "when_held", "Read the case."), str, "when_held")
        caveat = "The result is that of an installed plug-in."
        self.caveat = _typed(getattr(target, "caveat", caveat), str, "caveat")

    def evaluate_batch(self, inputs: Sequence[JsonObject]) -> ResultBatch:
        unusable, deadline = self.unusable_inputs(inputs), monotonic() + BATCH_SECONDS
        results, spans = [], []
        for index, input in enumerate(inputs):
            answer = unusable.get(index) or self._call(input)
            if isinstance(answer, Finding):
                # Two colons, so that it cannot equal one of the plug-in's own codes.
                code = f"{self.name}::{answer.code}"
                answer = Result.invalid(replace(answer, code=code, check=self.name)), []
            results.append(answer[0])
            spans.append(answer[1])
            if monotonic() > deadline:
                break
        outputs = [result.output for result in results]
        not_clear = {index: result for index, result in enumerate(results) if result.cause}
        passed = (CheckResult(self.name, CheckStatus.PASS),)
        return ResultBatch(len(results), outputs.copy, not_clear, passed, spans.__getitem__)

    def _call(self, input: JsonObject) -> tuple[Result, list[Span]] | Finding:
        try:
            answer = self._evaluate(deepcopy(input))  # the case stays exact whatever it does
        except _PLUGIN_ERRORS as error:
            message = f"The plug-in “{self.name}” raised {_reason(error)}."
            return Finding("raised", "Plug-in raised an error", message)
        try:
            return self._read(answer, input)
        except (_ProtocolError, ValueError) as error:
            message = f"The plug-in “{self.name}” gave an unusable answer: {_reason(error)}."
            return Finding("bad-answer", "Plug-in’s answer is unusable", message)

    def _read(self, answer: Any, input: JsonObject) -> tuple[Result, list[Span]]:
        if not isinstance(answer, dict) or "output" not in answer:
            raise _ProtocolError("expected a dict with the key “output”")
        if unknown := answer.keys() - {"output", "cause", "evidence"}:
            # A misspelled “cause” must not clear a case.
            raise _ProtocolError(f"the key “{unknown.pop()}” is not known")
        output = loads(dumps(_plain(answer["output"], NESTING_LEVELS)))
        spans = []
        for each in _typed(answer.get("evidence", []), list, "evidence"):
            field, start, end = self._span(_typed(each, dict, "evidence"), input)
            label = _typed(each.get("label", ""), str, "label")
            spans.append(Span(field, start, end, Role.EVIDENCE, label))
        if answer.get("cause") is None:
            return Result(output, Outcome.CLEAR), spans
        finding = self._finding(_typed(answer["cause"], dict, "cause"), input)
        failed = (CheckResult(self.name, CheckStatus.FAIL),)
        return Result(output, Outcome.HELD, finding.as_cause(), failed, (finding,)), spans

    def _finding(self, given: JsonObject, input: JsonObject) -> Finding:
        code = _typed(given.get("code"), str, "code")
        if not is_name(code):
            raise _ProtocolError(f"a cause’s code must be {NAME_ADVICE}")
        message = _typed(given.get("message"), str, "message")
        title = code.replace("-", " ").replace("_", " ").capitalize()
        where: tuple[Any, ...] = ()
        if given.get("start") is not None or given.get("end") is not None:
            where = self._span(given, input)
        elif given.get("field") is not None:
            where = (self._field(given),)
        return replace(Finding(f"{self.name}:{code}", title, message, *where), check=self.name)

    def _field(self, given: JsonObject) -> str:
        name: str = _typed(given.get("field", self.main_field), str, "field")
        if all(field.name != name for field in self.fields):
            raise _ProtocolError(f"“{name}” is not one of its fields")
        return name

    def _span(self, given: JsonObject, input: JsonObject) -> tuple[str, int, int]:
        field = self._field(given)
        start, end = (_typed(given.get(key), int, key) for key in ("start", "end"))
        if not (isinstance(text := input.get(field), str) and 0 <= start <= end <= len(text)):
            raise _ProtocolError(f"the span from {start} to {end} lies outside “{field}”")
        return field, start, end


def _typed(value: Any, kind: type, name: str) -> Any:
    if not isinstance(value, kind) or isinstance(value, bool):
        raise _ProtocolError(f"“{name}” must be {kind.__name__}, not {type(value).__name__}")
    return str.__str__(value) if isinstance(value, str) else value


def _names(target: Any, attribute: str) -> tuple[str, ...]:
    names = getattr(target, attribute, ())
    if not (isinstance(names, list | tuple) and all(isinstance(each, str) for each in names)):
        raise _ProtocolError(f"“{attribute}” must be a list of str")
    return tuple(names)


def _plain(value: Any, levels: int) -> Json:
    """The value as plain JSON. Encoders would quietly convert sets, dates, NaN and more."""
    if isinstance(value, dict | list | tuple) and not levels:
        raise _ProtocolError(f"its output is nested more than {NESTING_LEVELS} levels deep")
    if isinstance(value, dict):
        return {_typed(key, str, "a key"): _plain(each, levels - 1) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each, levels - 1) for each in value]
    if isinstance(value, float):
        if not math.isfinite(value):
            raise _ProtocolError(f"its output has {value}, which is not JSON")
        return value if isinstance(value, Number) else float(value)
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int | str):
        return int(value) if isinstance(value, int) else str.__str__(value)
    kind = type(value).__name__
    raise _ProtocolError(f"its output has a value of type {kind}, which is not JSON")


def _reason(error: BaseException) -> str:
    if isinstance(error, _ProtocolError):
        return one_line(str(error))
    return one_line(f"{type(error).__name__}: {error}".rstrip(": ."))
