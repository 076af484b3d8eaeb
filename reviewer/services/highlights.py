"""The spans of an input to highlight: its fault, its evidence, search hits and changes."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from reviewer.evaluators import Evaluator
from reviewer.model.checklist import ChecklistLine
from reviewer.model.differences import differences
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.query import pattern_for
from reviewer.model.result import Cause, CheckStatus, Outcome, Result, Role, Span

_MAX_SEARCH_HITS = 200


class Trial(NamedTuple):
    input: JsonObject
    absent: list[str]
    result: Result
    spans: list[Span]


def trial(evaluator: Evaluator, input: JsonObject) -> Trial:
    batch = evaluator.evaluate_batch([input])
    [result] = batch.results()
    spans = fault_spans(result) + (batch.evidence(0) if _shows_evidence(evaluator, result) else [])
    return Trial(input, absent_fields(evaluator, input), result, spans)


def absent_fields(evaluator: Evaluator, input: JsonObject) -> list[str]:
    return [field.name for field in evaluator.fields if field.name not in input]


def fault_spans(result: Result) -> list[Span]:
    return spans_of(result.cause)


def spans_of(cause: Cause | None) -> list[Span]:
    if cause and cause.field and cause.start is not None and cause.end is not None:
        return [Span(cause.field, cause.start, cause.end, Role.FAULT)]
    return []


def evidence_spans(evaluator: Evaluator, input: JsonObject, result: Result) -> list[Span]:
    return evaluator.evidence(input) if _shows_evidence(evaluator, result) else []


def line_spans(evaluator: Evaluator | None, input: JsonObject, line: ChecklistLine) -> list[Span]:
    """The place of one check: its fault, or what made it pass. Many have none."""
    if evaluator and line.status is CheckStatus.PASS and line.number is not None:
        return evaluator.evidence_of_check(input, line.number)
    return spans_of(line.finding)


def _shows_evidence(evaluator: Evaluator, result: Result) -> bool:
    """A held case shows evidence only under a rule, where its other checks may have passed."""
    is_partly_clear = evaluator.is_editable and result.outcome is Outcome.HELD
    return result.outcome is Outcome.CLEAR or is_partly_clear


def found_spans(input: JsonObject, search: str) -> list[Span]:
    if not search:
        return []
    pattern = pattern_for(search)
    return [
        Span(name, *match.span(), Role.FOUND)
        for name, value in input.items()
        if isinstance(value, str)
        for match in islice(pattern.finditer(value), _MAX_SEARCH_HITS)
    ]


def differing_spans(input: JsonObject, others: Sequence[JsonObject]) -> list[Span]:
    """Where an input differs from any of the others."""
    return list(dict.fromkeys(span for each in others for span in changed_spans(each, input)[1]))


def changed_spans(old: JsonObject, new: JsonObject) -> tuple[list[Span], list[Span]]:
    """Where the texts of two inputs differ, in each of them."""
    marked: tuple[list[Span], list[Span]] = [], []
    for name, text in old.items():
        if isinstance(text, str) and isinstance(new.get(name), str):
            for spans, ranges in zip(marked, differences(text, new[name]), strict=True):
                spans += [Span(name, *each, Role.FOUND) for each in ranges]
    return marked
