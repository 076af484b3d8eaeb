"""Running checks over a batch. Rule files and the checks that records bring both end up here."""

from collections import defaultdict
from collections.abc import Sequence
from math import inf
from time import monotonic
from typing import Any, NamedTuple

from msgspec.structs import replace

from reviewer.evaluators import groups
from reviewer.evaluators.base import BATCH_SECONDS, unusable_field
from reviewer.evaluators.diagnosis import Subject, quote
from reviewer.evaluators.rules.check import (
    OTHER_PAYLOAD,
    Check,
    FailedError,
    NotRunError,
    UncheckableError,
)
from reviewer.evaluators.rules.patterns import PATTERN_SECONDS, Budget
from reviewer.model.case import TIME_LIMIT
from reviewer.model.display import one_line
from reviewer.model.jsonvalue import Json, JsonObject, dumps_text
from reviewer.model.result import (
    NOT_RUN,
    NOTHING_CHECKED,
    SCORE_UNDECIDED,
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


class _Column(NamedTuple):
    """One check's results, by the index of the case. A case that it skipped is in none."""

    check: Check[Any]
    key: str  # in the output
    subjects: dict[int, Subject]
    matches: dict[int, Any]
    failures: dict[int, tuple[Finding, JsonObject]]  # with the output
    not_run: dict[int, Finding]
    as_passed: CheckResult


class CheckRun:
    """Each check runs over all the cases before the next one starts."""

    def __init__(
        self, name: str, checks: Sequence[Check[Any]], inputs: Sequence[JsonObject]
    ) -> None:
        self._name, self._inputs = name, inputs
        self._size = len(inputs)  # falls where a check ends the batch early
        self._budgets = defaultdict[int, Budget](Budget)
        self._invalid: dict[int, Finding] = {}
        self._columns: list[_Column] = []
        self._by_name: dict[str, _Column] = {}
        uses: dict[str, int] = {}
        for check in checks:  # a record may bring several checks of one name
            use = uses[check.name] = uses.get(check.name, 0) + 1
            column = self._run(check, f"{check.name} #{use}" if use > 1 else check.name)
            self._columns.append(column)
            self._by_name[check.name] = column

    def results(self) -> ResultBatch:
        every, columns = range(self._size), self._columns
        unusual = set(self._invalid if columns else every)
        for each in columns:
            if each.check.when:
                unusual.update(every - each.matches.keys())
            unusual.update(each.failures, each.not_run)
        made = {index: self._result(index) for index in sorted(unusual) if index < self._size}
        clear = {index: made.pop(index) for index in list(made) if made[index].cause is None}
        passed = tuple([each.as_passed for each in columns])
        return ResultBatch(self._size, self._outputs, made, passed, self._evidence, clear)

    def evidence_of_check(self, number: int) -> list[Span]:
        """In the first input."""
        return [
            span
            for each in self._columns[number : number + 1]
            if 0 in each.matches
            for span in each.check.spans(each.subjects[0], each.matches[0])
            if isinstance(self._inputs[0].get(span.field), str)
        ]

    def _run(self, check: Check[Any], key: str) -> _Column:
        passed = CheckResult(check.name, CheckStatus.PASS, check.title)
        subjects = self._subjects(check)
        column = _Column(check, key, subjects, check.quick_passes(subjects), {}, {}, passed)
        inputs = self._with_payloads(check.also_after) if check.also_after else self._inputs
        run, matches, budgets = check.run, column.matches, self._budgets
        deadline = monotonic() + BATCH_SECONDS
        for index in sorted(subjects.keys() - matches.keys()):
            subject = subjects[index]
            try:
                matches[index] = run(subject, inputs[index], budgets[index])
            except FailedError as error:
                output = {"ok": False, "error": error.finding.code, **error.details}
                finding = self._named(check, error.finding)
                if not isinstance(inputs[index].get(finding.field or ""), str):
                    finding = replace(finding, start=None, end=None)
                column.failures[index] = finding, output
            except NotRunError as error:
                finding = Finding(NOT_RUN, "Check not run", str(error))
                column.not_run[index] = replace(finding, check=check.name, group=check.name)
            except UncheckableError as error:
                self._invalid[index] = self._named(check, error.finding)
            except TimeoutError:
                self._invalid[index], deadline = _time_limit(check.name, subject.field), -inf
            if monotonic() > deadline:
                self._size = index + 1
                break
        return column

    def _subjects(self, check: Check[Any]) -> dict[int, Subject]:
        indexes, field, inputs = self._applicable(check), check.field, self._inputs
        if check.after:
            source = self._by_name[check.after]
            payload, read, matches = source.check.payload, source.subjects, source.matches
            return {at: payload(read[at], matches[at]) for at in indexes if at in matches}
        subjects = {
            index: Subject(field, text, text)
            for index in indexes
            if isinstance(text := inputs[index].get(field), str)
        }
        if len(subjects) == len(indexes):
            return subjects
        if not check.needs_text:
            return {index: subjects.get(index) or Subject(field, "", "") for index in indexes}
        for index in indexes - subjects.keys():
            if isinstance(value := inputs[index].get(field), check.json_types):
                subjects[index] = Subject(field, dumps_text(value), dumps_text(value))
                continue
            code = "field-not-text" if field in inputs[index] else "field-missing"
            finding = replace(unusable_field(field, inputs[index]), code=code)
            self._invalid[index] = self._named(check, finding)
        return subjects

    def _applicable(self, check: Check[Any]) -> Sequence[int]:
        indexes: Sequence[int] = range(self._size)
        if self._invalid:
            indexes = [index for index in indexes if index not in self._invalid]
        if check.also_after:
            indexes = [at for at in indexes if at in self._by_name[check.also_after].matches]
        if check.when is None:
            return indexes
        kept = []
        for index in indexes:
            try:
                if check.when.holds(self._inputs[index]):
                    kept.append(index)
            except (ValueError, TypeError, ArithmeticError) as error:
                message = f"The condition {quote(check.when.expression)} cannot be applied to "
                message += f"this record: {one_line(str(error), 160)}."
                finding = Finding("when-unusable", "Condition cannot be applied", message)
                self._invalid[index] = self._named(check, finding)
        return kept

    def _with_payloads(self, name: str) -> list[JsonObject]:
        source, inputs = self._by_name[name], list(self._inputs)
        for index, match in source.matches.items():
            payload = source.check.payload(source.subjects[index], match)
            inputs[index] = {**inputs[index], OTHER_PAYLOAD: payload}
        return inputs

    def _named(self, check: Check[Any], finding: Finding) -> Finding:
        is_shared = finding.code == SCORE_UNDECIDED  # like NOT_RUN, one cause for every check
        heading = check.topic or check.title or check.name
        return replace(
            finding,
            code=finding.code if is_shared else f"{self._name}.{check.name}.{finding.code}",
            title=finding.title if is_shared else f"{heading}: {finding.title}",
            check=check.name,
            group=finding.group or groups.of_title(finding.title),
        )

    def _outputs(self) -> list[Json]:
        outputs: list[Json] = [{} for _ in range(self._size)]
        for column in self._columns:
            key, matches, details = column.key, column.matches, column.check.details
            for index, output in enumerate(outputs):
                if index in matches:
                    output[key] = {"ok": True, **details(matches[index])}
                else:
                    output[key] = _output_without_pass(column, index)
        for index in self._invalid:
            if index < self._size:
                outputs[index] = None
        return outputs

    def _result(self, index: int) -> Result:
        if index in self._invalid:
            return Result.invalid(self._invalid[index])
        output: JsonObject = {}
        checks, findings, not_run, has_passed = [], [], [], False
        for column in self._columns:
            check = column.check
            if index in column.matches:
                output[column.key] = {"ok": True, **check.details(column.matches[index])}
                checks.append(column.as_passed)
                has_passed = True
                continue
            output[column.key], status = _output_without_pass(column, index), CheckStatus.SKIPPED
            if index in column.failures:
                status = CheckStatus.FAIL
                findings.append(column.failures[index][0])
            elif index in column.not_run:
                status = CheckStatus.NOT_RUN
                not_run.append(column.not_run[index])
            checks.append(CheckResult(check.name, status, check.title))
        findings += not_run
        if not findings:
            if has_passed:
                return Result(output, Outcome.CLEAR, None, tuple(checks))
            message = "No check applies to this record, so nothing about it was checked."
            finding = Finding(NOTHING_CHECKED, "Nothing was checked", message)
            findings.append(replace(finding, group="no check applies"))
        cause = findings[0].as_cause()
        if len(findings) > 1:
            # Where a record brings several checks of one name, no one title is that name's.
            names = [each.name for each in checks]
            titles = {each.name: each.title for each in checks if names.count(each.name) == 1}
            also = listed(f"“{titles.get(each.check) or each.check}”" for each in findings[1:])
            cause = replace(cause, message=f"{cause.message} Also held by {also}.")
        return Result(output, Outcome.HELD, cause, tuple(checks), tuple(findings))

    def _evidence(self, index: int) -> list[Span]:
        """For a held case: its wrappers, and the faults that its cause does not mark."""
        columns = [] if index in self._invalid else self._columns
        findings = [each.failures[index][0] for each in columns if index in each.failures]
        return [
            span
            for each in columns
            if index in each.matches
            for span in each.check.spans(each.subjects[index], each.matches[index])
            if not findings or span.role is Role.WRAPPER
            if isinstance(self._inputs[index].get(span.field), str)
        ] + [
            Span(each.field, each.start, each.end, Role.FAULT, each.check)
            for each in findings[1:]
            if each.field and each.start is not None and each.end is not None
        ]


def _output_without_pass(column: _Column, index: int) -> JsonObject:
    if index in column.failures:
        return column.failures[index][1]
    return {"ok": None, "notRun" if index in column.not_run else "skipped": True}


def _time_limit(check: str, field: str) -> Finding:
    message = (
        f"The pattern or schema of “{check}” took over {PATTERN_SECONDS:g} s. "
        "Look for repeats that can match the same text in many ways."
    )
    return Finding(TIME_LIMIT, "Pattern took too long", message, field, check=check, group=check)
