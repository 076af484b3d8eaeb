"""Applying standing decisions: finding what they would decide, and then storing that."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.evaluators.standing import StandingRule, describe_standing
from reviewer.model.case import FLAGGED, QUEUE_REASONS
from reviewer.model.changes import Author, CaseKey, CaseState, Decide, utc_now
from reviewer.model.history import Origin, State
from reviewer.model.jsonvalue import JsonObject, same
from reviewer.model.progress import Progress, ProgressCallback, in_parts, stages
from reviewer.model.query import Query, View
from reviewer.model.repair import RepairAttempt
from reviewer.model.report import Report
from reviewer.model.standing import (
    Applied,
    NewCause,
    StandingDecision,
    StandingReport,
    was_reopened,
)
from reviewer.services import browse, review
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import audits, case_keys, events, files, open_inputs, queries
from reviewer.store import standing as stored
from reviewer.store.encoding import chunks
from reviewer.store.review_queue import StepRecorder

_DOING = "Applying standing decisions"
_ROWS_AT_ONCE = 200


class Ruling(NamedTuple):
    case: CaseKey
    standing: StandingDecision
    fix: JsonObject | None


class Rulings(NamedTuple):
    agreed: list[Ruling]
    disputed: int  # the cases on which two disagree
    too_slow: list[StandingDecision]


def find(
    ws: OpenWorkspace,
    decisions: Sequence[StandingDecision],
    on_progress: ProgressCallback,
    file: int | None = None,
) -> Rulings:
    """What these would decide among the open cases. The oldest of those that agree signs."""
    db, evaluators = ws.db, browse.stored_evaluators(ws)
    agreed: dict[tuple[bytes, bytes], Ruling] = {}
    disputed: set[tuple[bytes, bytes]] = set()
    rows_of = defaultdict[tuple[bytes, bytes], set[int]](set)  # copies of a case share its key
    repaired: set[tuple[bytes, bytes]] = set()
    rules = [StandingRule(each) for each in sorted(decisions, key=lambda d: d.after_repairs)]
    shares = stages(on_progress, *[1] * len(rules), doing=_DOING)
    for rule, share in zip(rules, shares, strict=True):
        query = Query(View.QUEUE).where(state=State.OPEN, file=file)
        query = query.narrowed(*rule.standing.all_filters)
        rows = queries.select(db, query, lambda _, share=share: share(Progress("", 0)))  # type: ignore[misc]
        for number, some in enumerate(chunks(rows, _ROWS_AT_ONCE)):
            share(Progress("", 0, number * _ROWS_AT_ONCE / len(rows)))
            fixes: dict[int, JsonObject | None] = {}
            for case in open_inputs.read(db, some):
                if (evaluator := evaluators.get(case.evaluator)) and (
                    found := rule.decides(evaluator, case.input, case.findings, case.is_invalid)
                ):
                    fixes[case.row] = fix_of(found)
            for row, key in case_keys.of_rows(db, list(fixes)).items():
                new, subject = Ruling(key, rule.standing, fixes[row]), (key.key, key.result_hash)
                if rule.standing.repair:
                    repaired.add(subject)
                elif rule.standing.after_repairs and subject in repaired:
                    continue
                rows_of[subject].add(row)
                first = agreed.setdefault(subject, new)
                if first is not new and not _agree(first, new):
                    disputed.add(subject)
    undisputed = [ruling for subject, ruling in agreed.items() if subject not in disputed]
    cases = sum(len(rows_of[subject]) for subject in disputed)
    return Rulings(undisputed, cases, [each.standing for each in rules if each.is_too_slow])


def fix_of(found: RepairAttempt | bool) -> JsonObject | None:
    if isinstance(found, RepairAttempt) and found.result:
        return review.evaluated_fix(found.input, None, found.result)
    return None


def _agree(one: Ruling, other: Ruling) -> bool:
    return one.standing.verdict is other.standing.verdict and same(one.fix, other.fix)


def store(
    ws: OpenWorkspace,
    rulings: Sequence[Ruling],
    on_progress: ProgressCallback,
    *,
    in_step: int | None = None,
) -> None:
    """Inside the caller's transaction. Those that no longer apply are left out."""
    db, at = ws.db, utc_now()
    steps = {each.standing.id: each.step for each in stored.all_ever(db) if each.is_in_force}
    by_step, sampled = defaultdict(list), audits.sampled_cases(db)
    for ruling in rulings:
        is_sampled = sampled and (ruling.case.key, ruling.case.result_hash) in sampled
        if ruling.standing.id in steps and not is_sampled:
            by_step[in_step or steps[ruling.standing.id]].append(ruling)
    writing, updating = stages(on_progress, 3, 2, doing=_DOING)
    recorder = StepRecorder(db, 0)
    shares = stages(writing, *map(len, by_step.values()))
    for (step, own), share in zip(by_step.items(), shares, strict=True):
        for some in in_parts(own, share):
            histories, new = events.histories(db, (each.case.key for each in some)), []
            for ruling in some:
                case, standing, fix = ruling
                history = histories.get(case.key, [])
                if history and was_reopened(history):
                    continue
                note, origin = standing.note or None, Origin.STANDING
                change = Decide(standing.verdict, note, fix, only_open=True, origin=origin)
                author = Author(standing.reviewer, at)
                for event in change.events(CaseState(case, True, history), author):
                    new.append(replace(event, standing=standing.id))
            recorder.add(new, histories, step)
    recorder.finish(updating)


def apply(
    ws: OpenWorkspace,
    causes: Collection[str],
    on_progress: ProgressCallback,
    *,
    in_step: int | None = None,
    but: Collection[bytes] = (),
) -> int:
    """Decide what is open under the standing decisions of some causes, except for some keys."""
    finding, storing = stages(on_progress, 1, 1)
    found = find(ws, [each for each in stored.in_force(ws.db) if each.cause in causes], finding)
    wanted = [each for each in found.agreed if each.case.key not in but]
    return store_and_count(ws, wanted, storing, in_step)


def store_and_count(
    ws: OpenWorkspace, rulings: Sequence[Ruling], on_progress: ProgressCallback, step: int | None
) -> int:
    """Returns how many rows were decided, as lists count them: one ruling decides every copy."""
    runs = [run.id for run in files.live_runs(ws.db)]
    before = stored.count_decided(ws.db, runs).total()
    store(ws, rulings, on_progress, in_step=step)
    return stored.count_decided(ws.db, runs).total() - before


def for_new_run(
    ws: OpenWorkspace, run: int, file: int, on_progress: ProgressCallback
) -> Callable[[Report], Report]:
    """Finds the rulings on an unfinished run, while others can still write.

    What it returns stores them, in the transaction that makes the run current.
    """
    db = ws.db
    if not (decisions := stored.in_force(db)):
        return lambda report: replace(report, standing=None)
    known = {each.cause for each in stored.tallies(db, [run.id for run in files.live_runs(db)])}
    known |= {FLAGGED, *(each.cause for each in decisions)}
    [new] = files.runs_where(db, "runs.id = ?", run)
    used = browse.stored_evaluators(ws, new.evaluators).values()
    names = {each.name for each in used}
    decisions = [each for each in decisions if not names.isdisjoint(each.checks)]
    finding, storing = stages(on_progress, 1, 1)
    shown, ws.loading_run = ws.loading_run, run
    try:
        found = find(ws, decisions, finding, file)
    finally:
        ws.loading_run = shown

    def settle(report: Report) -> Report:
        before = stored.count_decided(db, [run])
        store(ws, found.agreed, storing)
        decided = stored.count_decided(db, [run]) - before
        applied = [
            Applied(
                each.number,
                describe_standing(each),
                decided[each.id],
                not any(map(StandingRule(each).covers, used)),
                each.verdict,
                each.title + f" ({each.group})" * (each.group is not None),
            )
            for each in decisions
        ]
        left = Counter[tuple[str, str]]()
        for each in stored.tallies(db, [run]):
            if each.state != State.DECIDED:
                left[each.cause, QUEUE_REASONS.get(each.cause, each.title)] += each.cases
        causes = [NewCause(*cause, n) for cause, n in left.most_common() if cause[0] not in known]
        slow = [
            f"The pattern of standing decision {each.number} takes too long, so it left cases open."
            for each in found.too_slow
        ]
        standing = StandingReport(applied, causes, left.total(), found.disputed)
        return replace(report, standing=standing, warnings=[*report.warnings, *slow])

    return settle
