"""The history of decisions, and the queue's copy of the state that follows from it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple
from zlib import crc32

from reviewer.model.case import FLAGGED
from reviewer.model.history import FLAG_TRACK, Action, Event, State, Track
from reviewer.model.jsonvalue import dumps, loads_own
from reviewer.store import cases, key_search, queueing
from reviewer.store.database import Database, decoding, marks
from reviewer.store.encoding import RUN_SHIFT, blob, chunks, text
from reviewer.store.queueing import Queued, Settled

_IS_KEPT = f"id >> {RUN_SHIFT} IN (SELECT id FROM runs WHERE state <> 'discarded')"


class StepState(StrEnum):
    DONE = "done"
    UNDONE = "undone"
    SPENT = "spent"  # undone, and no longer to be redone


class Step(NamedTuple):
    """What one undo takes back."""

    id: int
    summary: str
    is_merge: bool


def decode(key: bytes, body: bytes) -> Event:
    return Event.from_json(key, loads_own(body))


@decoding
def histories(db: Database, keys: Iterable[bytes]) -> dict[bytes, list[Event]]:
    """The events of each key that has any."""
    found = defaultdict(list)
    for some in chunks(list(set(keys))):
        sql = f"SELECT key, body FROM events WHERE key IN ({marks(len(some))})"
        for key, body in db.rows(sql, *some):
            found[key].append(decode(key, body))
    return dict(found)


def append(db: Database, step: int, events: Sequence[Event], *, are_latest: bool = False) -> None:
    """With `are_latest`, each event is known to supersede all others of its track."""
    rows = [v for e in events for v in (e.key, e.track, step, dumps(e.to_json()))]
    db.insert("events (key, track, step, body)", 4, rows)
    if are_latest and {event.action for event in events} == {Action.DECIDE}:
        for some in chunks(events, 1000):
            latest = {(event.key, event.track): event for event in some}
            changes: list[Settled] = [
                (row, "decided", last.verdict or "", blob(last.note) or None)
                for row in _queued(db, [event.key for event in some])
                if (last := latest.get((row.key, row.track)))
            ]
            queueing.update(db, changes)
        return
    enqueue_flagged(db, {event.key for event in events if event.track == FLAG_TRACK})
    settle(db, dict.fromkeys(event.key for event in events))


def settle(db: Database, keys: Iterable[bytes]) -> None:
    """Bring the queue's rows with these keys into line with their history."""
    for some in chunks(list(keys), 1000):
        _settle_rows(db, _queued(db, some))


def _queued(db: Database, keys: Sequence[bytes]) -> list[Queued]:
    return queueing.where(db, queueing.has_key_in(keys), *keys)


def _settle_rows(db: Database, rows: Sequence[Queued]) -> None:
    history = histories(db, (row.key for row in rows))
    changes: list[Settled] = []
    unflagged, flagged, decided = [], blob(FLAGGED), State.DECIDED
    for row in rows:
        events = history.get(row.key, ())
        if row.reason == flagged and not Track(events, FLAG_TRACK).flagged:
            unflagged.append((row.id,))
            continue
        track = Track(events, row.track)
        state = track.state
        verdict = track.decisions[-1].verdict if state is decided else ""
        changes.append((row, state, verdict, blob(track.note) or None))
    queueing.update(db, changes)
    db.run_each("DELETE FROM queue WHERE id = ?", unflagged)


def settle_new_rows(db: Database, first: int, last: int) -> None:
    """Give rows that were just added the flags and decisions that their keys already have."""
    if db.value("SELECT 1 FROM events WHERE track = x'' LIMIT 1"):
        ever_flagged = "key IN (SELECT key FROM events WHERE track = x'')"
        sql = f"SELECT id FROM results WHERE id BETWEEN ? AND ? AND {ever_flagged}"
        _enqueue(db, db.column(sql, first, last))
    has_history = "EXISTS (SELECT 1 FROM events WHERE key = q.key)"
    _settle_rows(db, queueing.where(db, f"id BETWEEN ? AND ? AND {has_history}", first, last))


def enqueue_flagged(db: Database, keys: Iterable[bytes]) -> None:
    history = histories(db, keys)
    flagged = {key for key, events in history.items() if Track(events, FLAG_TRACK).flagged}
    _enqueue(db, [id for id, _ in key_search.rows_with(db, flagged)])


def _enqueue(db: Database, ids: Sequence[int]) -> None:
    for some in chunks(ids):
        found = cases.read(db, some).items()
        rows = [queueing.row(id, key, case) for id, (case, key, track) in found if track is None]
        queueing.add(db, [value for row in rows for value in row])


def begin_step(db: Database, reviewer: str, summary: str, *, is_merge: bool = False) -> int:
    name = blob(reviewer)
    db.run("UPDATE steps SET state = 'spent' WHERE reviewer = ? AND state = 'undone'", name)
    sql = "INSERT INTO steps VALUES (NULL, ?, ?, ?, 'done') RETURNING id"
    return int(db.value(sql, name, blob(summary), is_merge))


@decoding
def next_step(db: Database, reviewer: str, state: StepState) -> Step | None:
    """The latest step that is done, or the one that was undone last."""
    order = "DESC" if state is StepState.DONE else "ASC"
    rows = db.rows(
        "SELECT id, summary, is_merge FROM steps WHERE reviewer = ? AND state = ?"
        f" ORDER BY id {order} LIMIT 1",
        *(blob(reviewer), state),
    )
    return next((Step(id, text(summary), bool(merge)) for id, summary, merge in rows), None)


def mark_step(db: Database, step: Step, state: StepState) -> None:
    db.run("UPDATE steps SET state = ? WHERE id = ?", state, step.id)


@decoding
def of_step(db: Database, step: int) -> list[Event]:
    rows = db.rows("SELECT key, body FROM events WHERE step = ? ORDER BY seq", step)
    return [decode(key, body) for key, body in rows]


class Watermark(NamedTuple):
    """How far the history had come. The count tells whether an undone merge has shortened it."""

    seq: int
    events: int
    last: int = 0  # a checksum, since an older copy of the file may have gone another way


def watermark(db: Database, up_to: int = 1 << 62) -> Watermark:
    seq = db.value("SELECT coalesce(max(seq), 0) FROM events WHERE seq <= ?", up_to)
    later = db.value("SELECT count(*) FROM events WHERE seq > ?", seq)
    last = crc32(db.value("SELECT body FROM events WHERE seq = ?", seq) or b"")
    return Watermark(seq, db.value("SELECT count(*) FROM events") - later, last)


def rows_changed_since(db: Database, seq: int) -> list[int]:
    """One row for each key with a later event."""
    changed = set(db.column("SELECT key FROM events WHERE seq > ?", seq))
    rows: dict[bytes, int] = {}
    for some in chunks(list(changed)):
        sql = f"SELECT key, max(id) FROM queue WHERE {queueing.has_key_in(some)} AND {_IS_KEPT}"
        rows.update(db.rows(f"{sql} GROUP BY key", *some))
    # Only a case that has left the queue, as by losing its flag, needs the slower search.
    rows.update((key, id) for id, key in key_search.rows_with(db, changed - rows.keys()))
    return sorted(rows.values())
