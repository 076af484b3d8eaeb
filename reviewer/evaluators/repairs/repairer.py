"""Trying one repair on inputs. Nothing is stored, and no argument is changed."""

from collections.abc import Sequence

from reviewer.evaluators import groups
from reviewer.evaluators.base import Evaluator
from reviewer.evaluators.diagnosis import quote
from reviewer.evaluators.repairs.replacement import Replacement
from reviewer.evaluators.repairs.suggestions import suggest
from reviewer.evaluators.repairs.targets import checked_fields
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.repair import Repair, RepairAttempt
from reviewer.model.result import CheckStatus, Finding, Outcome, Result

TOO_SLOW = "The pattern took too long"
_NOT_HELD = "No fault to repair"
NO_SUGGESTION = "No edit is suggested"
_NO_MATCH = "Nothing to replace"
_NO_TEXT = "No checked text to edit"
_SKIPS_CHECK = "The failed check would be skipped"
_STOPS = ("answer-cut-off", "answer-filtered", "answer-refused", "answer-incomplete")
_TELLING_GROUPS = (groups.COMMENT, groups.ELLIPSIS, groups.CUT_OFF, groups.PROSE_ALONE)
_MOST_STEPS = 30


def describe(repair: Repair) -> str:
    if repair.old is None:
        return "Make the suggested edits"
    old = f"the pattern {quote(repair.old)}" if repair.regex else quote(repair.old)
    words = f"Replace {old} with {quote(repair.new)}" if repair.new else f"Remove {old}"
    return f"{words} at the fault" if repair.at_fault else words


class Repairer:
    def __init__(self, repair: Repair) -> None:
        """Raises RefusedError for a pattern or replacement that cannot be used."""
        self._replacement = None if repair.old is None else Replacement(repair)
        self._words = describe(repair)

    def attempt(
        self, evaluator: Evaluator, input: JsonObject, findings: Sequence[Finding]
    ) -> RepairAttempt:
        """`findings` are the case's own, since only they tell of a provider's abnormal stop."""
        if not findings:
            return RepairAttempt(input, obstacle=_NOT_HELD)
        for finding in findings:
            if finding.code in _STOPS or finding.code in evaluator.needs_repair:
                return RepairAttempt(input, obstacle=finding.title)
        if not (fields := checked_fields(evaluator, input)):
            return RepairAttempt(input, obstacle=_NO_TEXT)
        if self._replacement is None:
            return _suggested(evaluator, input, findings, fields)
        try:
            edited = self._replacement.applied(input, findings, fields)
        except TimeoutError:
            return RepairAttempt(input, obstacle=TOO_SLOW)
        if edited is None:
            return RepairAttempt(input, obstacle=_NO_MATCH)
        result = evaluator.evaluate(edited)
        return RepairAttempt(edited, (self._words,), result, _obstacle(findings, result))


def _suggested(
    evaluator: Evaluator, input: JsonObject, findings: Sequence[Finding], fields: Sequence[str]
) -> RepairAttempt:
    """One edit can uncover the next fault, so edits follow each other while each is settled."""
    steps: list[str] = []
    left, result = findings, None
    while left and len(steps) < _MOST_STEPS:
        edits = (suggest(evaluator, input, finding, fields) for finding in left)
        if (edit := next(filter(None, edits), None)) is None:
            break
        input = {**input, edit.field: edit.text}
        steps.append(edit.words)
        result = evaluator.evaluate(input)
        left = result.findings if result.outcome is Outcome.HELD else ()
    if result is None:
        return RepairAttempt(input, obstacle=NO_SUGGESTION)
    return RepairAttempt(input, tuple(dict.fromkeys(steps)), result, _obstacle(findings, result))


def _obstacle(before: Sequence[Finding], after: Result) -> str | None:
    if after.cause:
        return _in_short(after.all_findings()[0])
    passed = {check.name for check in after.checks if check.status is CheckStatus.PASS}
    skipped = {check.name for check in after.checks} - passed
    return _SKIPS_CHECK if any(finding.check in skipped for finding in before) else None


def _in_short(finding: Finding) -> str:
    """A comment is “Not a JSON value” to the parser, so there the group says more."""
    if finding.group and finding.group in _TELLING_GROUPS:
        return finding.group.capitalize()
    return finding.title.removeprefix(f"{finding.check}: ")
