"""What an evaluator makes of an input or a file, without storing anything."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.evaluators import Evaluator
from reviewer.model.case import Case
from reviewer.model.differences import differences
from reviewer.model.effect import MOST_CHANGES, Change, Effect
from reviewer.model.item import label_of
from reviewer.model.jsonvalue import JsonObject, as_text
from reviewer.model.preview import preview
from reviewer.model.reading import Plan, Reading
from reviewer.model.record import Record, raw_text
from reviewer.model.report import Progress, Watch
from reviewer.model.result import Outcome, Result, Role, Span
from reviewer.model.search import pattern_for
from reviewer.store import cases, files, outcomes
from reviewer.store.database import Database
from reviewer.workspace.evaluating import Evaluation
from reviewer.workspace.loading import run_with_records
from reviewer.workspace.mapping import Mapper
from reviewer.workspace.planning import field_paths
from reviewer.workspace.sources import Sample
from reviewer.workspace.stream import take_sample

_MOST_FOUND = 200


class Trial(NamedTuple):
    input: JsonObject
    absent: list[str]
    result: Result
    spans: list[Span]


def trial(evaluator: Evaluator, input: JsonObject) -> Trial:
    result = evaluator.evaluate(input)
    spans = fault_spans(result) + evidence_spans(evaluator, input, result)
    return Trial(input, absent_fields(evaluator, input), result, spans)


def absent_fields(evaluator: Evaluator, input: JsonObject) -> list[str]:
    return [field.name for field in evaluator.fields if field.name not in input]


def fault_spans(result: Result) -> list[Span]:
    cause = result.cause
    if cause and cause.field and cause.start is not None and cause.end is not None:
        return [Span(cause.field, cause.start, cause.end, Role.FAULT)]
    return []


def evidence_spans(evaluator: Evaluator, input: JsonObject, result: Result) -> list[Span]:
    """A held line shows no half-parsed roles. A rule's checks that passed do show theirs."""
    is_partly_clear = evaluator.is_editable and result.outcome is Outcome.HELD
    if result.outcome is Outcome.CLEAR or is_partly_clear:
        return evaluator.evidence(input, result.output)
    return []


def found_spans(input: JsonObject, search: str) -> list[Span]:
    if not search:
        return []
    pattern = pattern_for(search)
    return [
        Span(name, *match.span(), Role.FOUND)
        for name, value in input.items()
        if isinstance(value, str)
        for match in islice(pattern.finditer(value), _MOST_FOUND)
    ]


def changed_spans(old: JsonObject, new: JsonObject) -> tuple[list[Span], list[Span]]:
    """Where the texts of two inputs differ, in each of them."""
    marked: tuple[list[Span], list[Span]] = [], []
    for name, text in old.items():
        if isinstance(text, str) and isinstance(new.get(name), str):
            for spans, ranges in zip(marked, differences(text, new[name]), strict=True):
                spans += [Span(name, *each, Role.FOUND) for each in ranges]
    return marked


def plan_with(plan: Plan, evaluator: Evaluator | None) -> Plan:
    """The same file under another evaluator. None lets each record name its own."""
    if evaluator is None:
        return replace(plan, per_record=True)
    return replace(plan, evaluator=evaluator.definition(), per_record=False)


def stored_plan(db: Database, file: int) -> Plan:
    plan = files.plan_of(db, run_with_records(db, file).id)
    if plan is None:
        raise db.damaged()
    return plan


def example_values(sample: Sequence[Record]) -> dict[str, str]:
    """Each path that can be mapped, with the first value that it has."""
    examples = dict.fromkeys(field_paths(sample), "")
    for record in reversed(sample[:20]):
        for key, value in record.value.items() if isinstance(record.value, dict) else ():
            inner = value if isinstance(value, dict) else {}
            members = {key: value} | {f"{key}.{name}": each for name, each in inner.items()}
            examples |= {path: as_text(v)[:100] for path, v in members.items() if v != ""}
    return examples


def is_found(plan: Plan, sample: Sequence[Record], name: str) -> bool:
    """Whether a field, `id` or `expected` is there without being mapped."""
    mapped = map(Mapper(replace(plan, reading=Reading())), sample)
    beside = (each.input | {"id": each.id, "expected": each.expected} for each in mapped)
    return any(values.get(name) is not None for values in beside)


def cases_of(plan: Plan, sample: Sequence[Record], watch: Watch) -> list[Case]:
    evaluation, found = Evaluation(plan), []
    for position, record in enumerate(sample, 1):
        watch(Progress("Evaluating", position))
        found.append(evaluation.case(record, position))
    return found


def stored_sample(db: Database, file: int) -> Sample:
    return Sample(
        take_sample(cases.records(db, run_with_records(db, file))), "", None, None, [], []
    )


def effect(db: Database, file: int, evaluator: Evaluator, watch: Watch) -> Effect:
    changes: list[Change] = []
    became: Counter[Outcome] = Counter()
    with db.reading():
        run = run_with_records(db, file)
        evaluation = Evaluation(plan_with(stored_plan(db, file), evaluator))
        pairs = zip(cases.records(db, run), outcomes.of_run(db, run), strict=True)
        for position, (record, before) in enumerate(pairs, 1):
            watch(Progress("Trying the rule", position, position / run.total))
            case = evaluation.case(record, position)
            after, cause = case.result.outcome, case.result.cause
            became[after] += after is not before
            if after is not before and len(changes) < MOST_CHANGES:
                text = preview(case.input, cause, raw_text(record.raw[:400]), 120)
                label, why = label_of(case.id, position), cause.title if cause else ""
                changes.append(Change(label, text, before, after, why))
    cleared, held, invalid = (became[outcome] for outcome in Outcome)
    return Effect(run.total, cleared, held, invalid, changes)
