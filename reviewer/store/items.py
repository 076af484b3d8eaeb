"""Stored cases, read back by row id: alone, with their decisions, or as rows of the table."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from msgspec.structs import replace

from reviewer.model.case import QUEUE_REASONS, Case
from reviewer.model.context import context_of
from reviewer.model.history import (
    FLAG_HASH,
    RESULT_BYTES,
    Decision,
    DecisionHistory,
    Event,
    Origin,
    State,
    Verdict,
    comments_on,
    in_causal_order,
    is_same_result,
)
from reviewer.model.item import Item, TableRow, label_of, with_answer
from reviewer.model.jsonvalue import JsonObject, loads_own
from reviewer.model.record import Fact, raw_text
from reviewer.model.result import Outcome, Result
from reviewer.model.run import Run, RunState
from reviewer.store import case_pairs, events, patterns, records
from reviewer.store.database import Database, decoding, marks
from reviewer.store.encoding import (
    IDS,
    IN_ANY_ZONE,
    chunks,
    decode_cause,
    decode_findings,
    decode_json,
    id_list,
    next_size,
    text,
)
from reviewer.store.files import all_runs, labels, plan_of
from reviewer.store.row_ids import position_of, row_id, run_of, run_sql, same_position_sql

# Python 3.11 is slow to look up an enum member.
_GONE, _OPEN, _DECIDED, _CONFLICT = RunState.GONE, State.OPEN, State.DECIDED, State.CONFLICT
_OUTCOMES = {outcome.value: outcome for outcome in Outcome}
_OUTCOMES_AT_ONCE = 5000
_JOINED = f"""results r JOIN runs ON runs.id = {run_sql("r.id")}
    JOIN evaluators e ON e.id = r.evaluator LEFT JOIN queue q ON q.id = r.id"""
_RECORD_ID = same_position_sql("r.id", "runs.records")


@decoding
def read_cases(db: Database, ids: Sequence[int]) -> dict[int, tuple[Case, bytes, bytes | None]]:
    """Each case that still exists, with its key, and its result hash if it is queued."""
    found = {}
    for some in chunks(ids, 1000):
        with db.reading():
            rows = db.rows(
                f"SELECT {_RECORD_ID}, r.id, e.name, r.case_id, r.key, track, input, expected,"
                f" output, r.outcome, cause, agrees, p.body FROM {_JOINED}"
                f" LEFT JOIN patterns p ON p.id = pattern WHERE r.id IN ({marks(len(some))})",
                *some,
            )
            stored = records.read(db, (row[0] for row in rows), parse=False)
        for record, id, evaluator, case_id, key, result_hash, input, *judged in rows:
            expected, output, outcome, stored_cause, agrees, pattern = judged
            if record not in stored:  # its run is being deleted
                continue
            cause, findings = decode_findings(stored_cause)
            checks = patterns.decode(pattern).checks
            case = Case(
                stored[record],
                position_of(id),
                evaluator,
                None if case_id is None else text(case_id),
                loads_own(input),
                decode_json(expected),
                Result(loads_own(output), _OUTCOMES[outcome], cause, checks, findings),
                None if agrees is None else bool(agrees),
            )
            found[id] = case, key, result_hash
    return found


def item(db: Database, id: int) -> Item | None:
    with db.reading():
        return next((item for _, item in items(db, [id])), None)


def items(db: Database, ids: Sequence[int]) -> Iterator[tuple[int, Item]]:
    """Each id that still exists, with its item."""
    runs = {run.id: run for run in all_runs(db)}
    plan = cache(partial(plan_of, db))
    done, size = 0, 16
    while some := ids[done : done + size]:
        found = read_cases(db, some)
        history = events.histories(db, (key for _, key, _ in found.values()))
        for id in filter(found.__contains__, some):
            case, key, result_hash = found[id]
            item = _item(db, case, key, result_hash, runs[run_of(id)], history.get(key))
            if how := plan(run_of(id)):  # a case from an export brings its context along
                context = context_of(case.record, how.reading, case.input)
                context = with_answer(context, case, len(result_hash or b"") > RESULT_BYTES)
                item = item if context == item.context else replace(item, context=context)
            yield id, item
        done += size
        size = next_size(size, sum(len(case.record.raw) for case, _, _ in found.values()))


def _item(
    db: Database,
    case: Case,
    key: bytes,
    result_hash: bytes | None,
    run: Run,
    history: list[Event] | None,
) -> Item:
    item = Item.of(case, run.base + case.position, run.name, key, run.state is _GONE)
    if not history:
        return item
    comments = comments_on(history, result_hash or case.result_hash)
    history = in_causal_order(history)
    # Outside the queue no decision is in force, whatever it judged.
    current = DecisionHistory(history if result_hash else (), result_hash or FLAG_HASH)
    has_flags = FLAG_HASH in [event.result_hash for event in history]
    state, decisions, earlier = current.state, current.decisions, None
    if state is _OPEN:
        earlier = _earlier(db, key, history, current, result_hash)
    return replace(
        item,
        state=state if result_hash else None,
        flagged=has_flags and DecisionHistory(history, FLAG_HASH).flagged,
        note=current.note,
        decision=decisions[-1] if state is _DECIDED else None,
        conflict=decisions if state is _CONFLICT else (),
        earlier=earlier,
        history=history,
        comments=comments,
    )


def _earlier(
    db: Database, key: bytes, history: list[Event], current: DecisionHistory, own: bytes | None
) -> Decision | None:
    """The latest decision that stopped holding."""
    decided = [
        decision
        for other in dict.fromkeys(event.result_hash for event in history)
        if not (own and is_same_result(other, own)) and not _is_other_answer(db, key, other)
        for decision in DecisionHistory(history, other).decisions
    ]
    set_aside = filter(None, map(current.set_aside_by, current.in_force))
    decided += filter(None, (event.decision for event in set_aside))
    return max(reversed(decided), key=lambda decision: decision.at, default=None)


def _is_other_answer(db: Database, key: bytes, result_hash: bytes) -> bool:
    """Whether a file still has that answer, which is then another case and not this one's past."""
    sql = f"""SELECT 1 FROM queue q JOIN runs ON runs.id = {run_sql("q.id")}
        WHERE {IN_ANY_ZONE} AND key = ? AND track = ? AND runs.state = 'current'"""
    return len(result_hash) > RESULT_BYTES and bool(db.value(sql, key, result_hash))


@decoding
def table_rows(db: Database, ids: Sequence[int]) -> dict[int, TableRow]:
    rows = db.rows(
        "SELECT r.id, r.case_id, runs.file, e.name, input,"
        f" iif(length(input) > 2, NULL, {_RECORD_ID}), output, r.outcome, cause, reason,"
        f" agrees, q.state, verdict, note, reviewer, origin, p.body, r.key, q.track"
        f" FROM {_JOINED}"
        f" LEFT JOIN patterns p ON p.id = pattern WHERE r.id IN ({marks(len(ids))})",
        *ids,
    )
    without_input = records.read(db, filter(None, (row[5] for row in rows)), parse=False)
    found, file_labels = {}, labels(db)
    histories = events.histories(db, (row[-2] for row in rows))
    for id, case_id, file, evaluator, input, record, output, outcome, stored_cause, *rest in rows:
        reason, agrees, state, verdict, note, reviewer, origin, pattern, key, result_hash = rest
        cause, history = decode_cause(stored_cause), histories.get(key, [])
        found[id] = TableRow(
            label_of(case_id and text(case_id), position_of(id)),
            file_labels.get(file, ""),
            evaluator,
            loads_own(input),
            raw_text(without_input[record].raw[:400]) if record in without_input else "",
            loads_own(output),
            Outcome(outcome),
            cause,
            cause.title if cause else QUEUE_REASONS.get(text(reason or b""), ""),
            None if agrees is None else bool(agrees),
            state and State(state),
            Verdict(verdict) if verdict else None,
            text(note or b""),
            text(reviewer or b""),
            Origin(origin) if origin in list(Origin) else None,
            patterns.decode(pattern).has_other_faults,
            _corrected(history, result_hash) if verdict == Verdict.FIX else None,
            bool(history and comments_on(history, result_hash or FLAG_HASH)),
        )
    return found


def _corrected(history: Sequence[Event], result_hash: bytes) -> JsonObject | None:
    in_force = DecisionHistory(history, result_hash).in_force
    return next((event.fix["input"] for event in in_force[::-1] if event.fix), None)


def revisions(db: Database, ids: Sequence[int]) -> dict[int, object]:
    """For each row that exists, a value that changes whenever its review does."""
    rows = db.rows(
        "SELECT r.id, r.key, q.track, q.reason, q.state, q.verdict, q.reviewer, q.origin,"
        " (SELECT count(*) || ' ' || max(seq) FROM events WHERE key = r.key)"
        f" FROM results r LEFT JOIN queue q USING (id) WHERE r.id IN {IDS}",
        id_list(ids),
    )
    return {row[0]: row for row in rows}


def spread_rows(db: Database, runs: Sequence[Run], most: int) -> list[int]:
    """Rows at even steps through these runs."""
    total, before, found = sum(run.span for run in runs), 0, dict[int | None, None]()
    places = {total * step // most for step in range(most)}
    for run in runs:
        for place in sorted(at - before for at in places if 0 <= at - before < run.span):
            sql = "SELECT id FROM results WHERE id > ? AND id <= ? LIMIT 1"
            found[db.value(sql, row_id(run.id, place), row_id(run.id, run.span))] = None
        before += run.span
    return [*filter(None, found)]


def has_expected(db: Database, run: Run, first: int) -> bool:
    """Whether any of a run's first cases was compared with an expected value."""
    sql = "SELECT 1 FROM results WHERE id > ?1 AND id <= ?1 + ?2 AND agrees IS NOT NULL LIMIT 1"
    return bool(db.value(sql, row_id(run.id, 0), first))


def outcomes(db: Database, run: Run) -> Iterator[Outcome]:
    """The outcome of each case of a run, in file order."""
    sql = "SELECT outcome FROM results WHERE id > ?1 AND id <= ?1 + ?2"
    for after in range(row_id(run.id, 0), row_id(run.id, run.span), _OUTCOMES_AT_ONCE):
        yield from map(Outcome, db.column(sql, after, _OUTCOMES_AT_ONCE))


def earlier_version(db: Database, id: int) -> Item | None:
    """The same case in another run, decided when its input was different."""
    other_run = f"other.case_id = q.case_id AND {run_sql('other.id')} <> {run_sql('q.id')}"
    found = _decided(db, id, f"{other_run} AND other.input_hash IS NOT q.input_hash")
    return next((item(db, other) for other in found if is_past_of(db, other, id)), None)


def is_past_of(db: Database, other: int, id: int) -> bool:
    """Files share ids also where each holds another model's answers to the same prompts."""
    pair = [case.record for case, _, _ in read_cases(db, [other, id]).values()]
    models = {(each.context or {}).get("model") for _, each in items(db, [other, id])}
    tests = {(record.facts or {}).get(Fact.TEST) for record in pair} - {None}
    if len(pair) < 2 or len(models - {None}) > 1 or len(tests) > 1:
        return False
    sql = "SELECT count(DISTINCT file) = 1 FROM runs WHERE id IN (?, ?)"
    is_same_file = db.value(sql, run_of(other), run_of(id))
    return bool(None not in models or is_same_file or case_pairs.follows(db, id, other))


def same_input(db: Database, id: int) -> Item | None:
    """A case with the same input and result, decided under another id."""
    found = _decided(db, id, "other.input_hash = q.input_hash AND other.track = q.track")
    return item(db, found[0]) if found else None


def _decided(db: Database, id: int, relation: str) -> list[int]:
    """The latest few decided rows that are so related to an open one."""
    return db.column(
        f"""SELECT other.id FROM queue q CROSS JOIN queue other ON {relation}
            CROSS JOIN runs ON runs.id = {run_sql("other.id")}
            WHERE q.id = ? AND q.state = 'open' AND other.key <> q.key
            AND other.state <> 'open' AND other.verdict <> '' AND runs.state <> 'discarded'
            AND (SELECT name FROM results r JOIN evaluators e ON e.id = evaluator WHERE r.id = q.id)
              = (SELECT name FROM results r JOIN evaluators e ON e.id = evaluator
                 WHERE r.id = other.id)
            ORDER BY other.id DESC LIMIT 20""",
        id,
    )
