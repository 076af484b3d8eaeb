"""The evaluator that runs a rule's checks, and reports each under its own name."""

from collections.abc import Sequence
from time import monotonic
from typing import Any

from msgspec.structs import replace

from reviewer.evaluators.base import BATCH_SECONDS, Evaluator, Field, unusable_field
from reviewer.evaluators.diagnosis import Subject
from reviewer.evaluators.rules.check import MAIN_FIELD, Check, CheckRun, UncheckableError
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


class _RuleRun:
    """A batch under a rule. Each check runs over all the cases, and fills one column."""

    def __init__(self, rule: Rule, inputs: Sequence[JsonObject]) -> None:
        self._name = rule.name
        self._inputs = inputs  # shortened where a check ends the batch early
        self._budgets = [Budget() for _ in inputs]
        self._invalid: dict[int, Finding] = {}
        self._columns: dict[Check[Any], list[CheckRun[Any] | None]] = {}  # None: skipped
        for check in rule.checks:
            self._columns[check] = column = self._run(check)
            self._inputs = self._inputs[: len(column)]

    def results(self) -> ResultBatch:
        size = len(self._inputs)
        failed = {
            index
            for column in self._columns.values()
            for index, run in enumerate(column)
            if run and run.finding
        }
        indexes = sorted(failed | self._invalid.keys())
        return ResultBatch(
            size,
            lambda: list(map(self._output, range(size))),
            {index: self._failure(index) for index in indexes if index < size},
            tuple(CheckResult(check.name, CheckStatus.PASS) for check in self._columns),
            self._evidence,
        )

    def _run(self, check: Check[Any]) -> list[CheckRun[Any] | None]:
        column: list[CheckRun[Any] | None] = []
        deadline = monotonic() + BATCH_SECONDS
        cases = zip(self._subjects(check), self._inputs, self._budgets, strict=False)
        for subject, input, budget in cases:
            try:
                column.append(check.run(subject, input, budget) if subject else None)
            except UncheckableError as error:
                self._invalid[len(column)] = self._named(check, error.finding)
                column.append(None)
            except TimeoutError:
                self._invalid[len(column)] = _time_limit(check, subject)
                return [*column, None]
            if monotonic() > deadline:
                break
        return column

    def _subjects(self, check: Check[Any]) -> list[Subject | None]:
        """What the check reads of each case, or None where it must not run."""
        field = check.field
        if check.after:
            source = next(each for each in self._columns if each.name == check.after)
            subjects = [
                source.payload(run.subject, run.match) if run and not run.finding else None
                for run in self._columns[source]
            ]
        else:
            subjects = [
                Subject(field, text, text)
                if isinstance(text := input.get(field), str)
                else self._no_text(check, index)
                for index, input in enumerate(self._inputs)
            ]
        for index in self._invalid:
            if index < len(subjects):
                subjects[index] = None
        return subjects

    def _no_text(self, check: Check[Any], index: int) -> Subject | None:
        if not check.needs_text:
            return Subject(check.field, "", "")
        input = self._inputs[index]
        code = "field-not-text" if check.field in input else "field-missing"
        finding = replace(unusable_field(check.field, input), code=code)
        self._invalid.setdefault(index, self._named(check, finding))
        return None

    def _named(self, check: Check[Any], finding: Finding) -> Finding:
        code, title = f"{self._name}.{check.name}.{finding.code}", f"{check.name}: {finding.title}"
        return replace(finding, code=code, title=title, check=check.name)

    def _output(self, index: int) -> Json:
        if index in self._invalid:
            return None
        output: JsonObject = {}
        for check, column in self._columns.items():
            if (run := column[index]) is None:
                output[check.name] = {"ok": None, "skipped": True}
            elif run.finding:
                details = check.details(run.match)
                output[check.name] = {"ok": False, "error": run.finding.code, **details}
            else:
                output[check.name] = {"ok": True, **check.details(run.match)}
        return output

    def _failure(self, index: int) -> Result:
        if index in self._invalid:
            return Result.invalid(self._invalid[index])
        checks, findings = [], []
        for check, column in self._columns.items():
            run = column[index]
            status = CheckStatus.PASS if run else CheckStatus.SKIPPED
            if run and run.finding:
                status = CheckStatus.FAIL
                findings.append(self._named(check, run.finding))
            checks.append(CheckResult(check.name, status))
        cause = findings[0].as_cause()
        if len(findings) > 1:
            also = listed(f"“{other.check}”" for other in findings[1:])
            cause = replace(cause, message=f"{cause.message} Also held by {also}.")
        return Result(self._output(index), Outcome.HELD, cause, tuple(checks), tuple(findings))

    def _evidence(self, index: int) -> list[Span]:
        """For a held case: its wrappers, and the faults that its cause does not mark."""
        if index in self._invalid:
            return []
        runs = [(check, run) for check, column in self._columns.items() if (run := column[index])]
        faults = [(check, run.finding) for check, run in runs if run.finding]
        return [
            span
            for check, run in runs
            if not run.finding
            for span in check.spans(run.subject, run.match)
            if not faults or span.role is Role.WRAPPER
        ] + [
            Span(fault.field, fault.start, fault.end, Role.FAULT, check.name)
            for check, fault in faults[1:]
            if fault.field and fault.start is not None and fault.end is not None
        ]


def _time_limit(check: Check[Any], subject: Subject | None) -> Finding:
    message = (
        f"The pattern or schema of “{check.name}” took over {PATTERN_SECONDS:g} s. "
        "Look for repeats that can match the same text in many ways."
    )
    field = subject.field if subject else None
    return Finding(TIME_LIMIT, "Pattern took too long", message, field, check=check.name)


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
