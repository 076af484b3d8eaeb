"""The evaluator that runs a rule's checks, and reports each under its own name."""

from collections.abc import Sequence
from typing import NamedTuple

from reviewer.evaluators.base import Evaluator, Field, unusable_field
from reviewer.evaluators.rules.budget import PATTERN_SECONDS, Budget
from reviewer.evaluators.rules.check import (
    MAIN_FIELD,
    Check,
    Finding,
    Subject,
    UncheckableError,
    Verdict,
)
from reviewer.model.case import TIME_LIMIT
from reviewer.model.jsonvalue import Json, JsonObject, dumps, loads_own
from reviewer.model.result import Cause, Outcome, Result, Role, Span
from reviewer.model.words import listed

FORMAT_VERSION = 1


class _Step(NamedTuple):
    check: Check
    subject: Subject
    verdict: Verdict


class _InvalidError(Exception):
    def __init__(self, cause: Cause) -> None:
        self.cause = cause


class Rule(Evaluator):
    version = FORMAT_VERSION
    when_held = "Read the raw text. Where the rule is what is wrong, edit the rule."
    caveat = "A clear case has passed these checks. Nothing else about it was checked."
    is_editable = True

    def __init__(self, name: str, description: str | None, checks: Sequence[Check]) -> None:
        self.name = self.title = name
        self.checks = checks
        self.rule = " ".join(filter(None, [description, *map(_sentence, checks)]))
        self.fields = _fields(checks)
        self.main_field = None if all(field.is_path for field in self.fields) else MAIN_FIELD
        self.output_fields = tuple(
            f"{check.name}.{path}" for check in checks for path in ("ok", *check.outputs)
        )
        self.needs_repair = frozenset(
            f"{name}.{check.name}.{code}" for check in checks for code in check.needs_repair
        )
        described = {"description": description} if description else {}
        self._options = dumps({**described, "check": [check.values for check in checks]})

    def definition(self) -> JsonObject:
        return {"name": self.name, "version": self.version, "options": loads_own(self._options)}

    def evaluate(self, input: JsonObject) -> Result:
        try:
            steps = self._run(input)
        except _InvalidError as error:
            return Result(None, Outcome.INVALID, error.cause)
        output: JsonObject = {}
        held = []
        for check in self.checks:
            if check.name not in steps:
                output[check.name] = {"ok": None, "skipped": True}
                continue
            _, subject, verdict = steps[check.name]
            if finding := verdict.finding:
                output[check.name] = {"ok": False, "error": finding.code, **verdict.details}
                held.append((check, subject, finding))
            else:
                output[check.name] = {"ok": True, **verdict.details}
        if not held:
            return Result(output, Outcome.CLEAR)
        (check, subject, finding), *others = held
        if others:
            also = listed(f"“{other.name}”" for other, *_ in others)
            finding = finding._replace(message=f"{finding.message} Also held by {also}.")
        return Result(output, Outcome.HELD, self._cause(check, subject, finding))

    def interpret(self, input: JsonObject) -> Json:
        return self.evaluate(input).output

    def diagnose(self, input: JsonObject, output: Json) -> Cause | None:
        return self.evaluate(input).cause

    def evidence(self, input: JsonObject, output: Json) -> list[Span]:
        """For a held case: its wrappers, and the faults that its one cause does not mark."""
        try:
            steps = self._run(input).values() if output is not None else ()
        except _InvalidError:
            return []
        held = [step for step in steps if step.verdict.finding]
        spans = [
            Span(subject.field, subject.offset + start, subject.offset + end, role, label)
            for _, subject, verdict in steps
            for start, end, label, role in verdict.marks
            if not held or role is Role.WRAPPER
        ]
        for check, subject, verdict in held[1:]:
            if verdict.finding and verdict.finding.span:
                start, end = (subject.offset + at for at in verdict.finding.span)
                spans.append(Span(subject.field, start, end, Role.FAULT, check.name))
        return spans

    def _run(self, input: JsonObject) -> dict[str, _Step]:
        """The checks that were not skipped."""
        steps: dict[str, _Step] = {}
        budget = Budget()
        for check in self.checks:
            if check.after is None:
                subject = self._subject(check, input)
            elif (source := steps.get(check.after)) and not source.verdict.finding:
                subject = source.verdict.payload or source.subject
            else:
                continue
            try:
                steps[check.name] = _Step(check, subject, check.run(subject, input, budget))
            except UncheckableError as error:
                raise _InvalidError(self._cause(check, subject, error.finding)) from None
            except TimeoutError:
                message = (
                    f"The pattern or schema of “{check.name}” took over {PATTERN_SECONDS:g} s. "
                    "Look for repeats that can match the same text in many ways."
                )
                cause = Cause(TIME_LIMIT, "Pattern took too long", message, subject.field)
                raise _InvalidError(cause) from None
        return steps

    def _subject(self, check: Check, input: JsonObject) -> Subject:
        field = check.field
        if isinstance(text := input.get(field), str):
            return Subject(field, text, text)
        if not check.needs_text:
            return Subject(field)
        code = "field-not-text" if field in input else "field-missing"
        finding = Finding.of(unusable_field(field, input))._replace(code=code)
        raise _InvalidError(self._cause(check, Subject(field), finding))

    def _cause(self, check: Check, subject: Subject, finding: Finding) -> Cause:
        start, end = (subject.offset + at for at in finding.span) if finding.span else (None, None)
        code, title = f"{self.name}.{check.name}.{finding.code}", f"{check.name}: {finding.title}"
        return Cause(code, title, finding.message, finding.field or subject.field, start, end)


def _sentence(check: Check) -> str:
    if check.after:
        subject = f"the payload of “{check.after}”"
    else:
        subject = f"“{check.field}”" if "field" in check.values else "the text"
    return f"{check.name}: {subject} {check.demand()}."


def _fields(checks: Sequence[Check]) -> tuple[Field, ...]:
    fields: dict[str, Field] = {}
    for check in checks:
        meaning = f"What “{check.name}” reads."
        own = Field(check.field, meaning, check.needs_text, "field" in check.values)
        for field in check.other_fields if check.after else (own, *check.other_fields):
            known = fields.get(field.name, field)
            fields[field.name] = known._replace(
                is_text=known.is_text or field.is_text, is_path=known.is_path and field.is_path
            )
    return tuple(fields.values())
