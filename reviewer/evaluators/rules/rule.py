"""The evaluator that runs a rule's checks, and reports each under its own name."""

from collections.abc import Sequence
from math import inf
from time import monotonic
from typing import Any, NamedTuple

from msgspec.structs import replace

from reviewer.evaluators.base import BATCH_SECONDS, Evaluator, Field, unusable_field
from reviewer.evaluators.diagnosis import Subject
from reviewer.evaluators.rules.check import MAIN_FIELD, Check, FailedError, UncheckableError
from reviewer.evaluators.rules.patterns import PATTERN_SECONDS, Budget
from reviewer.model.case import TIME_LIMIT
from reviewer.model.jsonvalue import Json, JsonObject, dumps, loads_own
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
from reviewer.model.words import listed

FORMAT_VERSION = 1


class Rule(Evaluator):
    version = FORMAT_VERSION
    when_held = "Read the raw text. Where the rule is what is wrong, edit the rule."
    caveat = "A clear case has passed these checks. Nothing else about it was checked."
    is_editable = True

    def __init__(self, name: str, description: str | None, checks: Sequence[Check[Any]]) -> None:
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

    def evaluate_batch(self, inputs: Sequence[JsonObject]) -> ResultBatch:
        return _RuleRun(self, inputs).results()


class _Column(NamedTuple):
    """One check's results, by the index of the case. A case that it skipped is in none."""

    check: Check[Any]
    subjects: dict[int, Subject]
    matches: dict[int, Any]
    failures: dict[int, tuple[Finding, JsonObject]]  # with the output


class _RuleRun:
    """A batch under a rule. Each check runs over all the cases before the next one starts."""

    def __init__(self, rule: Rule, inputs: Sequence[JsonObject]) -> None:
        self._name, self._inputs = rule.name, inputs
        self._size = len(inputs)  # falls where a check ends the batch early
        self._budgets = [Budget() for _ in inputs]
        self._invalid: dict[int, Finding] = {}
        self._columns: dict[str, _Column] = {}
        for check in rule.checks:
            self._columns[check.name] = self._run(check)

    def results(self) -> ResultBatch:
        indexes = set(self._invalid).union(*(each.failures for each in self._columns.values()))
        not_clear = {index: self._result(index) for index in sorted(indexes) if index < self._size}
        passed = tuple(CheckResult(name, CheckStatus.PASS) for name in self._columns)
        return ResultBatch(self._size, self._outputs, not_clear, passed, self._evidence)

    def _run(self, check: Check[Any]) -> _Column:
        _, subjects, matches, failures = column = _Column(check, self._subjects(check), {}, {})
        inputs, budgets, deadline = self._inputs, self._budgets, monotonic() + BATCH_SECONDS
        for index, subject in subjects.items():
            try:
                matches[index] = check.run(subject, inputs[index], budgets[index])
            except FailedError as error:
                output = {"ok": False, "error": error.finding.code, **error.details}
                failures[index] = self._named(check, error.finding), output
            except UncheckableError as error:
                self._invalid[index] = self._named(check, error.finding)
            except TimeoutError:
                self._invalid[index], deadline = _time_limit(check.name, subject.field), -inf
            if monotonic() > deadline:
                self._size = index + 1
                break
        return column

    def _subjects(self, check: Check[Any]) -> dict[int, Subject]:
        field, subjects = check.field, {}
        if check.after:
            source = self._columns[check.after]
            return {
                index: source.check.payload(source.subjects[index], match)
                for index, match in source.matches.items()
                if index < self._size and index not in self._invalid
            }
        for index, input in enumerate(self._inputs[: self._size]):
            if index in self._invalid:
                continue
            if isinstance(text := input.get(field), str):
                subjects[index] = Subject(field, text, text)
            elif check.needs_text:
                code = "field-not-text" if field in input else "field-missing"
                finding = replace(unusable_field(field, input), code=code)
                self._invalid[index] = self._named(check, finding)
            else:
                subjects[index] = Subject(field, "", "")
        return subjects

    def _named(self, check: Check[Any], finding: Finding) -> Finding:
        code, title = f"{self._name}.{check.name}.{finding.code}", f"{check.name}: {finding.title}"
        return replace(finding, code=code, title=title, check=check.name)

    def _outputs(self) -> list[Json]:
        return [None if at in self._invalid else self._output(at) for at in range(self._size)]

    def _output(self, index: int) -> JsonObject:
        output: JsonObject = {}
        for name, (check, _, matches, failures) in self._columns.items():
            if index in matches:
                output[name] = {"ok": True, **check.details(matches[index])}
            elif index in failures:
                output[name] = failures[index][1]
            else:
                output[name] = {"ok": None, "skipped": True}
        return output

    def _result(self, index: int) -> Result:
        if index in self._invalid:
            return Result.invalid(self._invalid[index])
        checks, findings = [], []
        for name, (_, _, matches, failures) in self._columns.items():
            status = CheckStatus.PASS if index in matches else CheckStatus.SKIPPED
            if index in failures:
                status = CheckStatus.FAIL
                findings.append(failures[index][0])
            checks.append(CheckResult(name, status))
        cause = findings[0].as_cause()
        if len(findings) > 1:
            also = listed(f"“{other.check}”" for other in findings[1:])
            cause = replace(cause, message=f"{cause.message} Also held by {also}.")
        return Result(self._output(index), Outcome.HELD, cause, tuple(checks), tuple(findings))

    def _evidence(self, index: int) -> list[Span]:
        """For a held case: its wrappers, and the faults that its cause does not mark."""
        columns = [] if index in self._invalid else list(self._columns.values())
        findings = [each.failures[index][0] for each in columns if index in each.failures]
        return [
            span
            for check, subjects, matches, _ in columns
            if index in matches
            for span in check.spans(subjects[index], matches[index])
            if not findings or span.role is Role.WRAPPER
        ] + [
            Span(each.field, each.start, each.end, Role.FAULT, each.check)
            for each in findings[1:]
            if each.field and each.start is not None and each.end is not None
        ]


def _time_limit(check: str, field: str) -> Finding:
    message = (
        f"The pattern or schema of “{check}” took over {PATTERN_SECONDS:g} s. "
        "Look for repeats that can match the same text in many ways."
    )
    return Finding(TIME_LIMIT, "Pattern took too long", message, field, check=check)


def _sentence(check: Check[Any]) -> str:
    if check.after:
        subject = f"the payload of “{check.after}”"
    else:
        subject = f"“{check.field}”" if "field" in check.values else "the text"
    return f"{check.name}: {subject} {check.demand()}."


def _fields(checks: Sequence[Check[Any]]) -> tuple[Field, ...]:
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
