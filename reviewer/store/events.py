"""The stored events, and the undo steps that group them."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple
from zlib import crc32

from reviewer.model.history import COMMENT_HASH, DecisionHistory, Event, comments_on
from reviewer.model.jsonvalue import loads_own
from reviewer.model.progress import ProgressCallback, each
from reviewer.store.database import Database, decoding, marks
from reviewer.store.encoding import IDS, IN_ANY_ZONE, KEYS, blob, chunks, id_list, key_list, text


class StepState(StrEnum):
    DONE = "done"
    UNDONE = "undone"
    SPENT = "spent"  # undone, and no longer to be redone


class UndoStep(NamedTuple):
    """The events of one action by a user, which one undo takes back."""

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
        sql = f"SELECT key, body FROM events WHERE key IN ({marks(len(some))}) ORDER BY key, seq"
        for key, body in db.rows(sql, *some):
            found[key].append(decode(key, body))
    return dict(found)


def insert(db: Database, step: int, events: Sequence[Event]) -> None:
    rows = [v for e in events for v in (e.key, e.result_hash, step, e.encode())]
    db.insert("events (key, track, step, body)", 4, rows)


def rewrite(db: Database, events: Iterable[Event]) -> None:
    """Store these in place of the events that have their ids."""
    for event in events:
        for seq, body in db.rows("SELECT seq, body FROM events WHERE key = ?", event.key):
            if decode(event.key, body).id == event.id:
                sql = "UPDATE events SET track = ?, body = ? WHERE seq = ?"
                db.run(sql, event.result_hash, event.encode(), seq)


def has_comments(db: Database, rows: Sequence[int]) -> bool:
    """Whether the history of any of these rows has a comment, even an undone one."""
    is_comment = f"substr(track, 1, {len(COMMENT_HASH)}) = ?"
    sql = f"""SELECT 1 FROM results r WHERE id IN {IDS}
        AND EXISTS (SELECT 1 FROM events WHERE key = r.key AND {is_comment}) LIMIT 1"""
    if not db.value(f"SELECT 1 FROM events WHERE {is_comment} LIMIT 1", COMMENT_HASH):
        return False
    return any(db.value(sql, id_list(some), COMMENT_HASH) for some in chunks(rows, 10_000))


def ever_flagged(db: Database, keys: Iterable[bytes]) -> list[bytes]:
    sql = f"SELECT DISTINCT key FROM events INDEXED BY flags WHERE track = x'' AND key IN {KEYS}"
    return db.column(sql, key_list(keys))


def own_steps(db: Database, ids: Container[str]) -> dict[str, int]:
    """The step of each of these events, unless a merge brought it."""
    sql = """SELECT CAST(substr(body, 11, 36) AS TEXT), step FROM events
        WHERE step NOT IN (SELECT id FROM steps WHERE is_merge)"""  # a body starts with its id
    return {id: step for id, step in db.rows(sql) if id in ids}


@decoding
def decided_since(db: Database, seq: int) -> set[bytes]:
    """The keys whose decisions have changed after this event."""
    rows = db.rows("SELECT key, body FROM events WHERE seq > ?", seq)
    later = (decode(key, body) for key, body in rows)
    return {event.key for event in later if event.verdict or event.is_reversal}


@decoding
def keys_with_remark(
    db: Database, like: str, pattern: str, found: Callable[[str], object]
) -> set[bytes]:
    """The keys where a comment is `found`, or a note that the queue may not hold.

    `like` is a quick condition on `body`, with `pattern` as its value.
    """
    sql = f"""SELECT DISTINCT key FROM events e WHERE NOT instr(body, '"note":"","reviewer"')
        AND {like} AND (substr(track, 1, 8) = ?
            OR EXISTS (SELECT 1 FROM events WHERE key = e.key AND seq <> e.seq))"""
    keys = set()
    for key, history in histories(db, db.column(sql, pattern, COMMENT_HASH)).items():
        rows = f"SELECT DISTINCT track FROM queue WHERE {IN_ANY_ZONE} AND key = ?"
        for result_hash in db.column(rows, key) or [COMMENT_HASH]:
            texts = [each.note for each in DecisionHistory(history, result_hash).in_force]
            texts += [comment.text for comment in comments_on(history, result_hash)]
            if any(map(found, texts)):
                keys.add(key)
    return keys


def begin_step(db: Database, reviewer: str, summary: str, *, is_merge: bool = False) -> int:
    name = blob(reviewer)
    db.run("UPDATE steps SET state = 'spent' WHERE reviewer = ? AND state = 'undone'", name)
    sql = "INSERT INTO steps VALUES (NULL, ?, ?, ?, 'done') RETURNING id"
    return int(db.value(sql, name, blob(summary), is_merge))


@decoding
def next_step(db: Database, reviewer: str, state: StepState) -> UndoStep | None:
    """The latest step that is done, or the one that was undone last."""
    order = "DESC" if state is StepState.DONE else "ASC"
    rows = db.rows(
        "SELECT id, summary, is_merge FROM steps WHERE reviewer = ? AND state = ?"
        f" ORDER BY id {order} LIMIT 1",
        *(blob(reviewer), state),
    )
    return next((UndoStep(id, text(summary), bool(merge)) for id, summary, merge in rows), None)


def describe_step(db: Database, step: int, summary: str) -> None:
    db.run("UPDATE steps SET summary = ? WHERE id = ?", blob(summary), step)


def mark_step(db: Database, step: UndoStep, state: StepState) -> None:
    db.run("UPDATE steps SET state = ? WHERE id = ?", state, step.id)


@decoding
def of_step(db: Database, step: int, on_progress: ProgressCallback) -> list[Event]:
    rows = db.rows("SELECT key, body FROM events WHERE step = ? ORDER BY seq", step)
    return [decode(key, body) for key, body in each(rows, on_progress)]


class Watermark(NamedTuple):
    """A point in the history. The count of events shows whether an undone merge shortened it."""

    seq: int
    events: int
    last: int = 0  # a checksum, since an older copy of the file may have other events


def watermark(db: Database, up_to: int = 1 << 62) -> Watermark:
    seq = latest(db, up_to)
    later = db.value("SELECT count(*) FROM events WHERE seq > ?", seq)
    last = crc32(db.value("SELECT body FROM events WHERE seq = ?", seq) or b"")
    return Watermark(seq, db.value("SELECT count(*) FROM events") - later, last)


def latest(db: Database, up_to: int = 1 << 62) -> int:
    return int(db.value("SELECT coalesce(max(seq), 0) FROM events WHERE seq <= ?", up_to))


def keys_since(db: Database, seq: int) -> set[bytes]:
    return set(db.column("SELECT key FROM events WHERE seq > ?", seq))
