"""The history of decisions, and the steps in which they were made."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple
from zlib import crc32

from reviewer.model.history import Event
from reviewer.model.jsonvalue import dumps, loads_own
from reviewer.model.progress import ProgressCallback, each
from reviewer.store import key_search, queueing
from reviewer.store.database import Database, decoding, marks
from reviewer.store.encoding import IDS, KEYS, RUN_SHIFT, blob, chunks, id_list, key_list, text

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


def insert(db: Database, step: int, events: Sequence[Event]) -> None:
    rows = [v for e in events for v in (e.key, e.result_hash, step, dumps(e.to_json()))]
    db.insert("events (key, track, step, body)", 4, rows)


def ever_flagged(db: Database, keys: Iterable[bytes]) -> list[bytes]:
    sql = f"SELECT DISTINCT key FROM events INDEXED BY flags WHERE track = x'' AND key IN {KEYS}"
    return db.column(sql, key_list(keys))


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


def describe_step(db: Database, step: int, summary: str) -> None:
    db.run("UPDATE steps SET summary = ? WHERE id = ?", blob(summary), step)


def mark_step(db: Database, step: Step, state: StepState) -> None:
    db.run("UPDATE steps SET state = ? WHERE id = ?", state, step.id)


@decoding
def of_step(db: Database, step: int, on_progress: ProgressCallback) -> list[Event]:
    rows = db.rows("SELECT key, body FROM events WHERE step = ? ORDER BY seq", step)
    return [decode(key, body) for key, body in each(rows, on_progress)]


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


def latest(db: Database) -> int:
    return int(db.value("SELECT coalesce(max(seq), 0) FROM events"))


def keys_since(db: Database, seq: int) -> set[bytes]:
    return set(db.column("SELECT key FROM events WHERE seq > ?", seq))


def rows_changed_since(db: Database, seq: int) -> list[int]:
    """One row for each key with a later event."""
    changed = keys_since(db, seq)
    sql = f"SELECT key, max(id) FROM queue WHERE id IN {IDS} AND {_IS_KEPT} GROUP BY key"
    rows: dict[bytes, int] = dict(db.rows(sql, id_list(queueing.ids_with(db, changed))))
    # Only a case that has left the queue, as by losing its flag, needs the slower search.
    rows.update((key, id) for id, key in key_search.rows_with(db, changed - rows.keys()))
    return sorted(rows.values())
