"""Making, listing and withdrawing standing decisions."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.evaluators.standing import StandingRule, check_hash, describe_standing
from reviewer.model.case import FLAGGED, QUEUE_REASONS
from reviewer.model.changes import CaseState, Reopen, event_id
from reviewer.model.errors import RefusedError
from reviewer.model.filters import AFTER_REPAIR
from reviewer.model.history import Verdict
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.progress import ProgressCallback, in_parts, no_progress, stages
from reviewer.model.query import Query, View
from reviewer.model.repair import Repair
from reviewer.model.standing import StandingDecision
from reviewer.model.words import count, listed
from reviewer.services import browse, filters, selection, standing_rulings
from reviewer.services.review import StepResult
from reviewer.services.selection import IS_OPEN, Selector
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import events, files, queries, rule_uses
from reviewer.store import standing as stored
from reviewer.store.encoding import chunks
from reviewer.store.review_queue import StepRecorder

_OF_A_REVIEW = ("state", "verdict", "reviewer", "origin", "audit", "share")


class ListedStanding(NamedTuple):
    number: int
    description: str
    reviewer: str
    at: str
    cases: int  # that it has decided, and that nobody has changed since
    is_suspended: bool  # its check was edited
    decision: StandingDecision

    def to_json(self) -> JsonObject:
        return self.decision.to_json() | {"cases": self.cases, "suspended": self.is_suspended}


def listing(ws: OpenWorkspace) -> list[ListedStanding]:
    db = ws.db
    with db.reading():
        if not (decisions := stored.in_force(db)):
            return []
        decided = stored.count_decided(db, [run.id for run in files.live_runs(db)])
        evaluators = browse.stored_evaluators(ws)
        in_order = [*evaluators, *rule_uses.latest_last(db)]
        latest = {evaluators[id].name: evaluators[id] for id in in_order if id in evaluators}
    found = []
    for each in decisions:
        own = [latest[name] for name in each.checks if name in latest]
        is_suspended = bool(own) and not any(map(StandingRule(each).covers, own))
        signed = each.number, describe_standing(each), each.reviewer, each.at
        found.append(ListedStanding(*signed, decided[each.id], is_suspended, each))
    return found


def why_it_cannot_stand(query: Query, *, is_repair: bool = False) -> str | None:
    """Why a decision on the cases of a query could not hold for later cases too."""
    if query.value("cause") is None:
        return "A standing decision is for one cause."
    if query.value("cause") == FLAGGED:
        return "A flag is one person's doubt about one case, so no decision can stand for it."
    if query.search or query.view in (View.DIFFERS, View.GONE):
        return "A standing decision keeps a group and filters, but not a search or this view."
    for each in query.without(IS_OPEN).filters:
        if each.name == AFTER_REPAIR and not is_repair:
            return "A verdict can stand for a cause or a group, not for what a repair would leave."
        if each.name in _OF_A_REVIEW:
            return f"A standing decision cannot keep “{each}”: new cases have no review yet."
    return None


def refuse_unless_cause(selector: Selector) -> None:
    if selector.cause is None or selector.id is not None or selector.case is not None:
        raise RefusedError("A standing decision needs a cause (--cause), and no single case.")


def make_named(
    ws: OpenWorkspace,
    selector: Selector,
    what: Verdict | Repair,
    note: str | None = None,
    on_progress: ProgressCallback = no_progress,
    *,
    after_repairs: bool = False,
) -> StepResult:
    """For scripts."""
    refuse_unless_cause(selector)
    query = Query().where(cause=selector.cause, group=selector.group)
    query = filters.narrowed(ws, query, selector.filters, on_progress=on_progress)
    return make(ws, query, what, note, on_progress, after_repairs=after_repairs)


def make(
    ws: OpenWorkspace,
    query: Query,
    what: Verdict | Repair,
    note: str | None = None,
    on_progress: ProgressCallback = no_progress,
    *,
    after_repairs: bool = False,
) -> StepResult:
    """Let a verdict or repair stand for a query's cause, and apply it. It is one undo step.

    With `after_repairs`, a verdict leaves out the cases that a standing repair clears.
    """
    db, new = ws.db, replace(_proposal(ws, query, what, note or ""), after_repairs=after_repairs)
    others = [each for each in stored.in_force(db) if each.cause == new.cause]
    twin = next((each for each in others if _terms(each) == _terms(new)), None)
    finding, storing = stages(on_progress, 1, 1)
    found = standing_rulings.find(ws, others if twin else [*others, new], finding)
    if new in found.too_slow:
        raise RefusedError("The pattern takes too long, so nothing was changed.")
    with db.writing():
        if twin:
            new, step = twin, None
        else:
            step = events.begin_step(db, ws.reviewer, "")
            new = stored.add(db, new, step)
            events.describe_step(db, step, f"Made standing decision {new.number}")
        alike = [each for each in found.agreed if each.standing.verdict is new.verdict]
        done = standing_rulings.store_and_count(ws, alike, storing, step)
        left = len(queries.select(db, Query(filters=new.all_filters).narrowed(IS_OPEN)))
    ws.after_step(len(alike) or 1, on_progress)
    summary = f"{new.verdict.past} {count(done, 'case')}"
    summary += f"; it {'already ' * bool(twin)}stands as decision {new.number}"
    if found.disputed:
        summary += f"; left {found.disputed:,} open on which standing decisions disagree"
    if left > found.disputed and not new.repair:
        summary += f"; left {left - found.disputed:,} open to read one by one"
    if rivals := [str(each.number) for each in others if _may_disagree(each, new)]:
        summary += f"; a case that also fits decision {listed(rivals, 'or')} will stay open"
    return StepResult(summary, done, alike[0].case.key if done else None)


def _may_disagree(one: StandingDecision, other: StandingDecision) -> bool:
    """Of two for one cause."""
    is_apart = None not in (one.group, other.group) and one.group != other.group
    gives_way = (one.repair and other.after_repairs) or (other.repair and one.after_repairs)
    return one.verdict is not other.verdict and not is_apart and not gives_way


def has_repair(ws: OpenWorkspace, cause: str) -> bool:
    """Then the open cases of the cause are those that the repair left."""
    return any(each.repair and each.cause == cause for each in stored.in_force(ws.db))


def _terms(standing: StandingDecision) -> StandingDecision:
    return replace(standing, id="", number=0, title="", note="", reviewer="", at="")


def _proposal(
    ws: OpenWorkspace, query: Query, what: Verdict | Repair, note: str
) -> StandingDecision:
    if what is Verdict.FIX:
        raise RefusedError("A fix corrects one case. Only a repair can stand.")
    if why := why_it_cannot_stand(query, is_repair=isinstance(what, Repair)):
        raise RefusedError(why)
    db, cause, group = ws.db, query.value("cause"), query.value("group")
    queued = Query(View.QUEUE).where(cause=cause, group=group)
    if not (rows := queries.select(db, queued)):
        selection.rows(ws, Selector(cause=cause, group=group))  # refuses, naming what there is
    used = {id for some in chunks(rows, 10_000) for id in stored.evaluators_of(db, some)}
    evaluators = list(browse.stored_evaluators(ws, used).values())
    if not evaluators:
        raise RefusedError("The evaluator of these cases is not installed.")
    if what is Verdict.ACCEPT and any(cause in each.needs_repair for each in evaluators):
        raise RefusedError("An empty term cannot be accepted: the answer key needs repair.")
    checks: dict[str, list[str]] = {}
    for each in evaluators:
        checks[each.name] = sorted({*checks.get(each.name, ()), check_hash(each, cause)})
    labels = files.labels(db)  # a file's id means nothing in a backup or an export
    kept = [
        replace(each, value=labels[each.value]) if isinstance(each.value, int) else each
        for each in query.without(IS_OPEN).filters
        if each not in queued.filters and each.name != AFTER_REPAIR
    ]
    tally = stored.tallies(db, [run.id for run in files.shown_runs(db)], cause)
    reviewer, at = ws.author()
    return StandingDecision(
        id=event_id(os.urandom(16)),
        number=0,
        verdict=Verdict.FIX if isinstance(what, Repair) else what,
        repair=what if isinstance(what, Repair) else None,
        cause=cause,
        title=QUEUE_REASONS.get(cause, tally[0].title),
        group=group,
        filters=tuple(kept),
        checks=checks,
        note=note,
        reviewer=reviewer,
        at=at,
    )


def withdraw(
    ws: OpenWorkspace,
    number: int,
    reopen: bool = False,
    on_progress: ProgressCallback = no_progress,
) -> StepResult:
    """With `reopen`, the cases on which it is still in force are open again. One undo step."""
    db, author = ws.db, ws.author()
    reading, writing, updating, applying = stages(on_progress, 1, 3, 2, 1, doing="Withdrawing")
    with db.writing():
        known = {each.number: each for each in stored.in_force(db)}
        if (standing := known.get(number)) is None:
            there = f"Choose {listed(map(str, known), 'or')}." if known else "It has none."
            raise RefusedError(f"{ws.path.name} has no standing decision {number}. {there}")
        summary = f"Withdrew standing decision {number}"
        step = events.begin_step(db, author.reviewer, summary)
        stored.withdraw(db, standing, step)
        decided = stored.count_decided(db, [run.id for run in files.live_runs(db)])[standing.id]
        rows = stored.rows_decided_by(db, standing) if reopen else []
        cases = {(c.key, c.result_hash): c for c in selection.keys_of(ws, rows, reading)}
        recorder = StepRecorder(db, step)
        for some in in_parts(list(cases.values()), writing):
            histories = events.histories(db, (case.key for case in some))
            states = (CaseState(case, True, histories[case.key]) for case in some)
            # Naming it tells these from a person's reopening, which bars any standing decision.
            new = [
                replace(event, standing=standing.id, note="")
                for state in states
                for event in Reopen().events(state, author)
            ]
            recorder.add(new, histories)
        recorder.finish(updating)
        reopened = {key for key, _ in cases}
        freed = standing_rulings.apply(ws, [standing.cause], applying, in_step=step, but=reopened)
    ws.after_step(len(cases) + freed or 1, on_progress)
    summary += f"; {'reopened' if reopen else 'kept its decisions on'} {count(decided, 'case')}"
    if freed:
        summary += f"; the others decided {count(freed, 'case')} that it had disputed"
    return StepResult(summary, decided if reopen else 0)


def restore(ws: OpenWorkspace, backed_up: Iterable[StandingDecision]) -> int:
    """Add those that the workspace never had. Returns how many."""
    db = ws.db
    known = {each.standing.id for each in stored.all_ever(db)}
    if missing := [each for each in backed_up if each.id not in known]:
        with db.writing():
            for each in missing:  # a step with no reviewer is on nobody's undo stack
                stored.add(db, each, events.begin_step(db, "", "Restored a standing decision"))
        ws.after_step(len(missing), no_progress)
    return len(missing)


def earlier_file_with(ws: OpenWorkspace, cause: str, verdict: Verdict | None = None) -> str | None:
    """The name of an earlier file in which the cause that was just decided was decided too.

    None where something stands for it already. With `verdict`, all its cases must have that one.
    """
    db = ws.db
    runs = {run.id: run for run in files.live_runs(db)}
    tallies = stored.tallies(db, runs, cause)
    if cause == FLAGGED or (verdict and any(each.verdict != verdict for each in tallies)):
        return None
    decided = [runs[run] for run in {each.run for each in tallies if each.verdict}]
    newest = max((run.file for run in decided), default=0)
    earlier = sorted((run for run in decided if run.file < newest), key=lambda run: -run.file)
    if not earlier or any(each.cause == cause for each in stored.in_force(db)):
        return None
    step = events.next_step(db, ws.reviewer, events.StepState.DONE)
    before = (
        run for run in earlier if step and stored.was_decided_before(db, run.id, cause, step.id)
    )
    return next((files.labels(db)[run.file] for run in before), None)
