"""Drawing a random sample for a person to check, and what came of it."""

import os
import secrets
from collections import defaultdict
from collections.abc import Iterable, Sequence
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.model.audit import (
    UNREAD_ORIGINS,
    Audit,
    AuditResult,
    SampledCase,
    confirms,
    describe_subject,
)
from reviewer.model.changes import Author, event_id
from reviewer.model.display import one_line
from reviewer.model.errors import RefusedError
from reviewer.model.filter_text import ValueTitles, describe_filters
from reviewer.model.filters import AFTER_REPAIR, CASE_NAMES, Filter, Operator
from reviewer.model.history import FLAG_HASH, Action, DecisionHistory, Event, Origin, Verdict
from reviewer.model.progress import ProgressCallback, in_parts, no_progress, stages
from reviewer.model.query import Query, View
from reviewer.model.result import Outcome
from reviewer.model.statistics import sample_size
from reviewer.model.words import count, listed
from reviewer.services import browse, filters
from reviewer.services.review import StepResult
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import audits as stored
from reviewer.store import events, files, items, queries, review_queue
from reviewer.store.database import Database
from reviewer.store.row_ids import run_of

USUAL_BOUND = 5.0  # percent
_SEED_DIGITS = 18
_MOST_NAMED = 300  # cases of a sample, in a report
# A filter on one of these says which kind of case is wanted, so clear ones are not assumed.
_KINDS = {*CASE_NAMES, "finding", "finding-group", "other-faults", "not-run", AFTER_REPAIR}
_KINDS -= {"file"}
_NOUNS = {
    Filter("outcome", Operator.EQUALS, Outcome.CLEAR): "clear case",
    Filter("origin", Operator.EQUALS, Origin.BULK): "bulk decision",
    Filter("origin", Operator.EQUALS, Origin.STANDING): "standing verdict",
}
_VIEW_NOUNS = {
    View.QUEUE: "queued case",
    View.OPEN: "open case",
    View.DECIDED: "decided case",
    View.SETTLED: "settled case",
    View.ESCALATED: "escalated case",
    View.DIFFERS: "differing case",
}


class Population(NamedTuple):
    query: Query
    cases: int
    words: str
    is_shown: bool  # it is the list on screen


def view_of(number: int) -> Query:
    return Query(View.QUEUE).where(audit=number)


def size_for(percent: float) -> int:
    """The smallest sample that gives this bound, if none of it is wrong."""
    if not 0 < percent < 100:
        raise RefusedError(f"A bound is more than 0% and less than 100%; found {percent:g}%.")
    return sample_size(percent / 100)


def populations(
    ws: OpenWorkspace, shown: Query, on_progress: ProgressCallback = no_progress
) -> list[Population]:
    """The usual things to audit, and last what is `shown`. Those without cases are left out."""
    wanted = usual = [Query().narrowed(each) for each in _NOUNS]
    if shown.view is not View.GONE and shown.value("audit") is None:
        wanted = [*usual, replace(shown, sort=None, descending=False)]
    sizes = {query: len(queries.select(ws.db, query, on_progress)) for query in wanted}
    return [Population(q, n, _describe(ws, q, n), q not in usual) for q, n in sizes.items() if n]


def likeliest(found: Sequence[Population], shown: Query) -> Population:
    """A list that was narrowed on purpose. A bulk decision leads on to open cases unasked."""
    if not shown.is_filtered:
        return found[0]
    if shown.view is View.OPEN:
        return next((each for each in found if each.query.names_decisions), found[0])
    return next((each for each in found if each.is_shown), found[0])


def _describe(ws: OpenWorkspace, query: Query, cases: int) -> str:
    return describe_subject(*_kind_and_conditions(ws, query, cases))


def _kind_and_conditions(ws: OpenWorkspace, query: Query, cases: int) -> tuple[str, str]:
    kind = next((each for each in _NOUNS if each in query.filters), None)
    is_plain = query.view is View.ALL or (
        kind and kind.name == "origin" and query.view is View.QUEUE
    )
    noun = _NOUNS[kind] if kind and is_plain else _VIEW_NOUNS.get(query.view, "case")
    titles: ValueTitles = {
        **{("file", id): label for id, label in files.labels(ws.db).items()},
        **{("cause", each.code): each.title for each in browse.count_cases(ws).causes},
    }
    further = [each for each in query.filters if not (each == kind and is_plain)]
    conditions = [f"“{words}”" for words, _ in describe_filters(further, titles)]
    conditions += [f"the text “{query.search}”"] * bool(query.search)
    return count(cases, noun), listed(conditions)


def pick(ws: OpenWorkspace, query: Query, size: int, seed: int) -> tuple[Sequence[int], int]:
    """Rows in file order, each as likely as any other, and how many there were to choose from."""
    rows = queries.select(ws.db, replace(query, sort=None))
    places = Random(seed).sample(range(len(rows)), min(size, len(rows)))
    return [rows[place] for place in sorted(places)], len(rows)


def draw_named(
    ws: OpenWorkspace,
    size: int,
    seed: int | None,
    typed: Sequence[Filter],
    on_progress: ProgressCallback = no_progress,
) -> Audit:
    """From the clear cases that fit the filters, unless those name another kind."""
    query = filters.narrowed(ws, Query(), typed, on_progress=on_progress)
    if not any(each.name in _KINDS for each in query.filters):
        query = query.where(outcome=Outcome.CLEAR)
    return draw(ws, query, size, seed, on_progress)


def draw(
    ws: OpenWorkspace,
    query: Query,
    size: int,
    seed: int | None = None,
    on_progress: ProgressCallback = no_progress,
) -> Audit:
    """One undo step, which flags the sample's clear cases and reopens its decided ones."""
    if type(size) is not int:
        raise RefusedError(f"The size of a sample is a whole number; found {size!r}.")
    if seed is not None and not (type(seed) is int and abs(seed) < 10**_SEED_DIGITS):
        raise RefusedError(
            f"A seed is a whole number of up to {_SEED_DIGITS} digits; found {seed!r}."
        )
    if size < 1:
        raise RefusedError("A sample has at least one case.")
    db, author = ws.db, ws.author()
    seed = secrets.randbelow(10**9) if seed is None else seed
    reading, storing = stages(on_progress, 1, 2, doing="Drawing a sample")
    queries.index_fields(db, query, on_progress=reading)
    with db.writing():
        if any(run.id == ws.loading_run for run in files.shown_runs(db)):
            raise RefusedError("A file is still being read. Draw the sample when it is done.")
        rows, population = pick(ws, query, size, seed)
        if not rows:
            raise RefusedError(f"There is nothing to draw from: {_describe(ws, query, 0)}.")
        sample, new = _opened(db, rows, query.names_decisions, author, reading)
        step = events.begin_step(db, author.reviewer, "")
        about = *_kind_and_conditions(ws, query, population), population, len(sample), seed, *author
        audit = stored.add(db, Audit(event_id(os.urandom(16)), 0, *about), sample, step)
        events.describe_step(db, step, f"Drew audit {audit.number}")
        review_queue.append(db, step, new, storing)
    ws.after_step(len(sample), on_progress)
    return audit


def describe_draw(audit: Audit) -> str:
    which = "all of" if audit.sampled == audit.population else f"{audit.sampled:,} of"
    return f"Drew audit {audit.number}: {which} {audit.subject}"


def _opened(
    db: Database,
    rows: Sequence[int],
    is_of_decisions: bool,
    author: Author,
    on_progress: ProgressCallback,
) -> tuple[list[SampledCase], list[Event]]:
    """The sample, and the events that put it before a person. Copies of a case share those."""
    sample: list[SampledCase] = []
    new: dict[tuple[bytes, bytes], Event] = {}
    for some in in_parts(rows, on_progress):
        found = items.read_cases(db, some).values()
        histories = events.histories(db, (key for _, key, _ in found))
        for case, key, queued in found:
            hashed, past = queued or case.result_hash, histories.get(key, ())
            history = DecisionHistory(past, hashed)
            decided = _decided(history) if queued else None
            is_tested = is_of_decisions or case.result.outcome is not Outcome.CLEAR
            sample.append(SampledCase(key, hashed, decided if is_tested else None))
            if not queued:
                heads = DecisionHistory(past, FLAG_HASH).heads
                new[key, FLAG_HASH] = author.event(key, FLAG_HASH, Action.FLAG, supersedes=heads)
            # A person's own verdict on a clear case already says whether it is right.
            is_answer = decided and not is_tested and decided.origin not in UNREAD_ORIGINS
            if history.decision and not is_answer:
                new[key, hashed] = author.event(
                    key, hashed, Action.REOPEN, supersedes=history.heads
                )
    return sample, list(new.values())


def _decided(history: DecisionHistory) -> Event | None:
    return [each for each in history.in_force if each.verdict][-1] if history.decision else None


def listing(ws: OpenWorkspace) -> list[Audit]:
    return stored.in_force(ws.db)


def results(ws: OpenWorkspace) -> list[AuditResult]:
    with ws.db.reading():
        return [result(ws, audit) for audit in listing(ws)]


def result(ws: OpenWorkspace, audit: Audit) -> AuditResult:
    return _judged(ws.db, audit)[0]


def _judged(db: Database, audit: Audit) -> tuple[AuditResult, list[bytes]]:
    """With the keys of the wrong cases."""
    with db.reading():
        sample = stored.sample_of(db, audit)
        rows = stored.shown_rows(db, {case.key for case in sample})
        queued = stored.verdicts(db, rows)
        present = [(case, queued[case[:2]]) for case in sample if case[:2] in queued]
        read = [(c, q.verdict) for c, q in present if q.verdict and q.origin not in UNREAD_ORIGINS]
        histories = events.histories(db, (case.key for case, _ in read if case.audited))
    judged = []
    for case, verdict in read:
        if case.audited is None:
            judged.append((case.key, verdict == Verdict.ACCEPT))
            continue
        given = _decided(DecisionHistory(histories[case.key], case.result_hash))
        if given and given.id != case.audited.id:  # a decision cannot confirm itself
            judged.append((case.key, confirms(given, case.audited)))
    wrong = [key for key, is_right in judged if not is_right]
    gone = len(sample) - len(present)
    copies = 0 if gone else len(rows) - len(sample)
    return AuditResult(audit, len(judged), len(wrong), gone, copies), wrong


def paragraphs(ws: OpenWorkspace, *, may_quote: bool) -> list[str]:
    """Each audit, for a report."""
    found = []
    for audit in listing(ws):
        each, wrong = _judged(ws.db, audit)
        if audit.conditions and not may_quote:
            each = each._replace(audit=replace(audit, conditions="a filter"))
        found.append(f"{each} Drawn by {audit.reviewer} on {audit.at[:10]}, seed {audit.seed}.")
        if may_quote:
            drawn = [case.key for case in stored.sample_of(ws.db, audit)]
            for title, keys in (("Wrong", wrong), ("The sample", drawn)):
                found += [f"{title}: {places}." for places in [_places(ws, keys)] if places]
            found += [each.about_copies] * bool(each.copies)
    return found


def _places(ws: OpenWorkspace, keys: Sequence[bytes]) -> str:
    """The cases by file, each by its id or else its number there."""
    rows = sorted(stored.shown_rows(ws.db, set(keys)))
    named, labels = defaultdict[str, list[str]](list), files.labels(ws.db)
    file_of = {run.id: labels[run.file] for run in files.shown_runs(ws.db)}
    for row, item in items.items(ws.db, rows[:_MOST_NAMED]):
        named[file_of[run_of(row)]].append(one_line(item.label, 40))
    parts = [f"{', '.join(some)} in {file}" for file, some in named.items()]
    parts += [f"and {len(rows) - _MOST_NAMED:,} more"] * (len(rows) > _MOST_NAMED)
    return "; ".join(parts)


def discard(ws: OpenWorkspace, number: int) -> StepResult:
    """Its cases stay in the queue as they are, and can be decided in bulk again."""
    db = ws.db
    with db.writing():
        audit = next((each for each in listing(ws) if each.number == number), None)
        if audit is None:
            raise RefusedError(f"{ws.path.name} has no audit {number}.")
        summary = f"Discarded audit {number}"
        stored.withdraw(db, audit, events.begin_step(db, ws.reviewer, summary))
    ws.after_step(1, no_progress)
    return StepResult(summary, 0)


def restore(ws: OpenWorkspace, backed_up: Iterable[tuple[Audit, Sequence[SampledCase]]]) -> int:
    """Add those that the workspace never had. Returns how many."""
    db = ws.db
    known = {audit.id for audit, _ in stored.all_ever(db)}
    if missing := [each for each in backed_up if each[0].id not in known]:
        with db.writing():
            for audit, sample in missing:  # a step with no reviewer is on nobody's undo stack
                stored.add(db, audit, sample, events.begin_step(db, "", "Restored an audit"))
        ws.after_step(len(missing), no_progress)
    return len(missing)
