"""Changing the review state of cases. Each call is one transaction and one undo step."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from reviewer.evaluators import Evaluator
from reviewer.model.changes import CaseKey, CaseState, Change, Decide, Flag
from reviewer.model.display import one_line
from reviewer.model.errors import RefusedError, StillHeldError
from reviewer.model.history import FLAG_HASH, Origin, Verdict
from reviewer.model.item import Item
from reviewer.model.jsonvalue import Json, JsonObject, same
from reviewer.model.progress import ProgressCallback, in_parts, no_progress, stages
from reviewer.model.result import Outcome, Result
from reviewer.model.words import count, listed
from reviewer.pipeline.evaluation import agreement
from reviewer.services import browse, selection
from reviewer.services.selection import Selector
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import audits, case_keys, events
from reviewer.store.review_queue import StepRecorder

Changes = Sequence[tuple[CaseKey, Change]]


class StepResult(NamedTuple):
    summary: str  # what the step did, as a sentence without its full stop
    cases: int
    key: bytes | None = None  # of the first case, so that an undo can return to it

    def __str__(self) -> str:
        return f"{self.summary}."


def apply(
    ws: OpenWorkspace,
    changes: Changes,
    on_progress: ProgressCallback = no_progress,
    *,
    as_of: int | None = None,
) -> StepResult:
    """The one way to change cases. It skips those that their change does not apply to.

    `as_of` is `BulkSelection.as_of`: cases that someone has decided since are left as they are.
    """
    db, author = ws.db, ws.author()
    writing, updating = stages(on_progress, 3, 2)
    changed: list[tuple[CaseKey, Change]] = []
    written: set[tuple[bytes, bytes]] = set()  # a file can hold one case several times
    with db.writing():
        allowed = _without_unacceptable(ws, changes)
        unacceptable, newer = len(changes) - len(allowed), 0
        if as_of is not None and (decided := events.decided_since(db, as_of)):
            allowed = [each for each in allowed if each[0].key not in decided]
            newer = len(changes) - unacceptable - len(allowed)
            if newer and not allowed:
                raise RefusedError("Nothing was changed: someone has decided these meanwhile.")
        sampled = len(allowed)
        allowed = _without_sampled(ws, allowed)
        sampled -= len(allowed)
        queued = case_keys.queued(db, {case.key for case, _ in allowed})
        step = events.begin_step(db, author.reviewer, "")
        recorder = StepRecorder(db, step)
        for some in in_parts(allowed, writing):
            histories, new = events.histories(db, (case.key for case, _ in some)), []
            for case, change in some:
                subject = case.key, FLAG_HASH if isinstance(change, Flag) else case.result_hash
                if subject not in written:
                    is_queued = (case.key, case.result_hash) in queued
                    now = CaseState(case, is_queued, histories.get(case.key, ()))
                    if not (made := change.events(now, author)):
                        continue
                    written.add(subject)
                    new += made
                changed.append((case, change))
            recorder.add(new, histories)
        if not changed:
            raise RefusedError(_refusal(allowed))
        summary = f"{changed[0][1].verb} {_named(changed)}"
        events.describe_step(db, step, summary)
        recorder.finish(updating)
    ws.after_step(len(changed), on_progress)
    if unacceptable:
        summary += f"; left {unacceptable:,} whose answer key needs repair"
    if newer:
        summary += f"; left {newer:,} that someone has decided meanwhile"
    if sampled:
        summary += f"; left {sampled:,} that an audit has drawn"
    return StepResult(summary, len(changed), changed[0][0].key)


def apply_to_all(
    ws: OpenWorkspace,
    cases: Sequence[CaseKey],
    change: Change,
    on_progress: ProgressCallback = no_progress,
    *,
    as_of: int | None = None,
) -> StepResult:
    return apply(ws, [(case, change) for case in cases], on_progress, as_of=as_of)


def apply_to_named(
    ws: OpenWorkspace,
    selector: Selector,
    change: Change,
    on_progress: ProgressCallback = no_progress,
) -> StepResult:
    with ws.db.reading():
        cases = selection.keys_of(ws, selection.rows(ws, selector))
    return apply_to_all(ws, cases, change, on_progress)


def _without_unacceptable(ws: OpenWorkspace, changes: Changes) -> Changes:
    """A fault of the answer key cannot be accepted."""
    used = {case.evaluator for case, _ in changes}
    evaluators = browse.stored_evaluators(ws, used)
    faults = {(id, code) for id, each in evaluators.items() for code in each.needs_repair}
    allowed = [
        (case, change)
        for case, change in changes
        if (case.evaluator, case.reason) not in faults
        or not (isinstance(change, Decide) and change.verdict is Verdict.ACCEPT)
    ]
    if changes and not allowed:
        raise RefusedError(
            "An empty term cannot be accepted: the answer key needs repair. "
            "Fix, reject or escalate it."
        )
    return allowed


def _without_sampled(ws: OpenWorkspace, changes: Changes) -> Changes:
    """The cases of an audit stay in the queue, and a person decides each by itself."""
    if not (sampled := audits.sampled_cases(ws.db)):
        return changes
    allowed = [
        (case, change)
        for case, change in changes
        if (case.key, case.result_hash) not in sampled
        or not (
            change.origin is Origin.BULK if isinstance(change, Decide) else change == Flag(False)
        )
    ]
    if changes and not allowed:
        raise RefusedError(
            f"An audit has drawn {_named(changes)}. "
            "Its cases stay in the queue, and are decided one at a time."
        )
    return allowed


def _refusal(changes: Changes) -> str:
    if not changes:
        return Decide.refusal
    change = changes[0][1]
    if isinstance(change, Decide) and not any(case.reason for case, _ in changes):
        return f"The queue does not hold {_named(changes)}. Flag a clear case to review it."
    return change.refusal


def _named(changes: Changes) -> str:
    return one_line(changes[0][0].label, 60) if len(changes) == 1 else count(len(changes), "case")


def decide(
    ws: OpenWorkspace,
    selector: Selector,
    verdict: Verdict,
    *,
    note: str | None = None,
    input: Mapping[str, Json] | None = None,
    expected: Json = None,
    confirm: bool = False,
    on_progress: ProgressCallback = no_progress,
) -> StepResult:
    """Decide the cases that a script names. `input` has only the fields that a fix corrects."""
    is_corrected = input is not None or expected is not None
    if verdict is Verdict.FIX and selector.is_bulk:
        raise RefusedError("A fix corrects one case. Name it by id or by case number.")
    if verdict is not Verdict.FIX and is_corrected:
        raise RefusedError("Only a fix has a corrected input or expected value.")
    fix = None
    selection.query_of(ws, selector, on_progress)  # a snapshot could not save a field's index
    with ws.db.reading():
        rows = selection.rows(ws, selector)
        cases = selection.keys_of(ws, rows)
        if is_corrected and (case := browse.case_at(ws, rows[0])):
            corrected = {**case.item.input, **(input or {})}
            fix = correction(case.item, case.needed_evaluator(), corrected, expected, confirm)
    origin = Origin.BULK if selector.is_bulk else Origin.SINGLE
    change = Decide(verdict, note, fix, selector.is_bulk, origin=origin)
    return apply_to_all(ws, cases, change, on_progress)


def settle(ws: OpenWorkspace, selector: Selector, use: str) -> StepResult:
    """End a conflict with the verdict and fix of one of its reviewers, signed by this one."""
    with ws.db.reading():
        case = browse.case_at(ws, selection.rows(ws, selector)[0])
    if case is None or not case.item.conflict:
        raise RefusedError("That case is not in conflict.")
    item = case.item
    own = [each for each in item.conflict if each.reviewer == use]
    if not own:
        names = listed(dict.fromkeys(f"“{each.reviewer}”" for each in item.conflict), "or")
        raise RefusedError(f"“{use}” has no decision in that conflict. Choose {names}.")
    if len(own) > 1:
        raise RefusedError(f"“{use}” has several decisions in that conflict. Decide it anew.")
    seen = {event.id for event in item.history}
    return apply(ws, [(case.key, Decide(own[0].verdict, None, own[0].fix, seen=seen))])


def correction(
    item: Item, evaluator: Evaluator, input: JsonObject, expected: Json, confirmed: bool
) -> JsonObject:
    """What a fix stores: the whole corrected input, a corrected `expected`, and their result."""
    names = [field.name for field in evaluator.fields]
    if unknown := [name for name in input if name not in names]:
        raise RefusedError(
            f"{evaluator.name} has no field “{unknown[0]}”. Use {listed(names, 'or')}."
        )
    if same(input, item.input) and (expected is None or same(expected, item.expected)):
        raise RefusedError("A fix must change the input or the expected value.")
    result = evaluator.evaluate(input)
    if result.cause and result.outcome is Outcome.INVALID:
        raise RefusedError(f"The corrected input cannot be evaluated. {result.cause.message}")
    if result.cause and not confirmed:
        raise StillHeldError(f"The corrected input is still held. {result.cause.message}")
    return evaluated_fix(input, expected, result)


def evaluated_fix(input: JsonObject, expected: Json, result: Result) -> JsonObject:
    return {
        "input": input,
        "expected": expected,
        "output": result.output,
        "outcome": result.outcome.value,
        "cause": result.cause and result.cause.to_json(),
        "agrees": agreement(result, expected),
    }
