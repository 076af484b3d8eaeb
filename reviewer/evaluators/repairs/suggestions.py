"""The edit that a fault settles, if there is one.

Each function here and in the modules beside it only removes text, or changes blanks or letter
case. Where a text can be read in two ways, it gives None.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from reviewer.evaluators.base import BuiltIn, Evaluator
from reviewer.evaluators.csv_fence import CsvFence
from reviewer.evaluators.diagnosis import Subject
from reviewer.evaluators.repairs import spelling
from reviewer.evaluators.repairs.fences import fence_edit
from reviewer.evaluators.repairs.json_values import json_edit
from reviewer.evaluators.repairs.spelling import Edit
from reviewer.evaluators.repairs.targets import subject_of
from reviewer.evaluators.reported_speech import ReportedSpeech
from reviewer.evaluators.required_phrase import RequiredPhrase
from reviewer.evaluators.rules.check import Check
from reviewer.evaluators.rules.fence import Fence
from reviewer.evaluators.rules.from_record import FromRecord
from reviewer.evaluators.rules.grammar import Grammar
from reviewer.evaluators.rules.json_text import JsonText
from reviewer.evaluators.rules.phrase import Phrase
from reviewer.evaluators.rules.rule import Rule
from reviewer.evaluators.rules.status import Status
from reviewer.evaluators.status_channel import STATES
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.result import Finding, Outcome

_JSON_CHECKS = ("is-json", "detectable_format:json_format")  # promptfoo's and IFEval's


class Suggestion(NamedTuple):
    field: str
    text: str  # the whole field after the edit
    words: str


def suggest(
    evaluator: Evaluator, input: JsonObject, finding: Finding, fields: Sequence[str]
) -> Suggestion | None:
    field = finding.field
    if field is None or field not in fields:
        return None
    subject = Subject(field, input[field], input[field])
    if isinstance(evaluator, BuiltIn):
        return _placed(subject, _built_in_edit(evaluator, subject.text, input, finding))
    edit, is_grammar = None, False
    if isinstance(evaluator, Rule):
        check = next((each for each in evaluator.checks if each.name == finding.check), None)
        try:
            read = subject_of(check, evaluator, input) if check else None
        except TimeoutError:
            return None
        if check is None or read is None or read.field != field:
            return None
        subject = read
        check = check.completed(input) if isinstance(check, FromRecord) else check
        edit, is_grammar = _check_edit(check, subject, input, finding), isinstance(check, Grammar)
    elif finding.check.removeprefix("en:") in _JSON_CHECKS:
        edit = json_edit(subject.text)
    return _placed(subject, edit) or _tidied(evaluator, subject, input, finding, is_grammar)


def _placed(subject: Subject, edit: Edit | None) -> Suggestion | None:
    if edit is None or edit.text == subject.text:
        return None
    raw, start = subject.raw, subject.offset
    text = raw[:start] + edit.text + raw[start + len(subject.text) :]
    return Suggestion(subject.field, text, edit.words)


def _built_in_edit(
    evaluator: Evaluator, text: str, input: JsonObject, finding: Finding
) -> Edit | None:
    if isinstance(evaluator, CsvFence):
        return fence_edit(Subject("text", text, text), finding.code, ["csv"])
    if isinstance(evaluator, RequiredPhrase):
        return spelling.phrase_edit(text, [input["term"]])
    if isinstance(evaluator, ReportedSpeech):
        return spelling.report_edit(text)
    return spelling.status_edit(text, STATES)


def _check_edit(
    check: Check[Any], subject: Subject, input: JsonObject, finding: Finding
) -> Edit | None:
    if isinstance(check, Fence):
        code = finding.code.rpartition(".")[2]
        return fence_edit(subject, code, check.values["labels"], check.is_on("commonmark"))
    if isinstance(check, JsonText):
        return json_edit(subject.text)
    if isinstance(check, Status):
        return spelling.status_edit(subject.text, check.values["values"])
    if isinstance(check, Phrase) and (require := check.values.get("require", "all")) != "none":
        phrases, text = check.phrases(input), subject.text
        if require == "any":
            return spelling.phrase_edit(text, phrases)
        fold = str.casefold if check.is_on("ignore-case") else str
        missing = (each for each in phrases if fold(each) not in fold(text))
        return next(filter(None, (spelling.phrase_edit(text, [each]) for each in missing)), None)
    return None


def _tidied(
    evaluator: Evaluator, subject: Subject, input: JsonObject, finding: Finding, is_grammar: bool
) -> Suggestion | None:
    """For any check: a change of blanks alone, after which that check no longer fails."""
    at = finding.start - subject.offset if is_grammar and finding.start is not None else None
    for edit in spelling.tidier_forms(subject.text, at):
        if not (suggestion := _placed(subject, edit)):
            continue
        result = evaluator.evaluate({**input, subject.field: suggestion.text})
        left = [each for each in result.findings if each.check == finding.check]
        if result.outcome is not Outcome.INVALID and not left:
            return suggestion
        # A pattern stops at its first fault, so an edit that takes it further has mended one.
        if at is not None and left and left[0].start is not None:
            unread = len(suggestion.text) - left[0].start
            if unread < len(subject.raw) - (finding.start or 0) - _removed(subject, edit):
                return suggestion
    return None


def _removed(subject: Subject, edit: Edit) -> int:
    return len(subject.text) - len(edit.text)
