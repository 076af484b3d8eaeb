"""What a backup has to take from a workspace, and an index of what a backup already has."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple, Self

import apsw

from reviewer.model.errors import StorageError
from reviewer.model.history import COMMENT_HASH, EARLIER_HASH, RESULT_BYTES
from reviewer.store import key_search, review_queue
from reviewer.store.database import Database
from reviewer.store.encoding import IDS, KEYS, id_list, key_list
from reviewer.store.row_ids import run_sql

_EVENTS_AT_ONCE, _KEYS_AT_ONCE = 50_000, 5000
_EVENT_ID = "CAST(CAST(body AS TEXT) ->> 'event' AS BLOB)"
_TABLES = """
PRAGMA journal_mode = OFF; PRAGMA cache_size = -32000;
CREATE TABLE cases (key PRIMARY KEY, file, offset, definition) WITHOUT ROWID;
CREATE TABLE events (key, id, file, offset, is_withdrawn, PRIMARY KEY (key, id)) WITHOUT ROWID;
CREATE TABLE withdrawals (key, id, token, PRIMARY KEY (key, id, token)) WITHOUT ROWID;
CREATE TABLE missing (key PRIMARY KEY) WITHOUT ROWID;
BEGIN
"""


class StoredEvent(NamedTuple):
    seq: int
    key: bytes
    id: bytes
    has_new_result: bool  # it is its case's first, or the result changed since the one before


class Withdrawal(NamedTuple):
    """An event that was deleted on purpose, by undoing the merge that brought it."""

    key: bytes
    id: bytes
    token: int  # random, to tell a second undo of the event from the first


class LinePlace(NamedTuple):
    file: int
    offset: int


class MissingCase(NamedTuple):
    line: LinePlace
    definition: int
    events: dict[LinePlace, set[bytes]]  # the ids to take from each line


def events_after(db: Database, seq: int) -> Iterator[list[StoredEvent]]:
    """In parts, so that memory does not grow with their number."""
    before = "FROM events p WHERE p.key = e.key AND p.seq < e.seq"
    judges = f"track <> x'' AND substr(track, 1, {RESULT_BYTES}) NOT IN (?2, ?3)"
    sql = f"""SELECT seq, key, {_EVENT_ID}, iif({judges},
        track IS NOT (SELECT track {before} AND {judges} ORDER BY p.seq DESC LIMIT 1),
        NOT EXISTS (SELECT 1 {before}))
        FROM events e WHERE seq > ?1 ORDER BY seq LIMIT {_EVENTS_AT_ONCE}"""
    while some := [StoredEvent(*row) for row in db.rows(sql, seq, COMMENT_HASH, EARLIER_HASH)]:
        yield some
        seq = some[-1].seq


def body_of(db: Database, event: StoredEvent) -> bytes:
    return bytes(db.value("SELECT body FROM events WHERE seq = ?", event.seq))


def rows_of(db: Database, keys: set[bytes]) -> dict[bytes, int]:
    """One row for each key that has any."""
    sql = f"""SELECT key, max(id) FROM queue WHERE id IN {IDS}
        AND {run_sql("id")} IN (SELECT id FROM runs WHERE state <> 'discarded') GROUP BY key"""
    rows: dict[bytes, int] = dict(db.rows(sql, id_list(review_queue.ids_with(db, keys))))
    # Only a case that has left the queue, as by losing its flag, needs the slower search.
    rows.update((key, id) for id, key in key_search.rows_with(db, keys - rows.keys()))
    return rows


def count_withdrawals(db: Database) -> int:
    return int(db.value("SELECT coalesce(max(rowid), 0) FROM withdrawn"))


def withdrawals(db: Database) -> Iterator[Withdrawal]:
    """Without the events that a redo or another merge has brought back."""
    sql = f"""SELECT key, event, token FROM withdrawn w WHERE rowid > ?1 AND rowid <= ?1 + ?2
        AND event NOT IN (SELECT {_EVENT_ID} FROM events WHERE key = w.key)"""
    for after in range(0, count_withdrawals(db), _EVENTS_AT_ONCE):
        yield from map(Withdrawal._make, db.rows(sql, after, _EVENTS_AT_ONCE))


class BackupIndex:
    """Where each case and event is in some backup files, kept in a temporary file.

    Lines are added in the order of their writing, and the last word on a case or event holds.
    """

    def __init__(self) -> None:
        self._sql = apsw.Connection("")
        self._sql.execute(_TABLES).fetchall()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._sql.close(True)
        if isinstance(error, apsw.FullError | apsw.IOError | apsw.CantOpenError):
            raise StorageError("The folder for temporary files is full or read-only.") from error

    def add_case(self, key: bytes, place: LinePlace, definition: int) -> None:
        self._sql.execute("REPLACE INTO cases VALUES (?, ?, ?, ?)", (key, *place, definition))

    def add_events(self, key: bytes, ids: Iterable[bytes], place: LinePlace) -> None:
        rows = [(key, id, *place) for id in ids]
        self._sql.executemany("REPLACE INTO events VALUES (?, ?, ?, ?, 0)", rows)

    def withdraw(self, withdrawal: Withdrawal) -> bool:
        """Whether it is new. One that was seen before does not undo a later return."""
        self._sql.execute("INSERT OR IGNORE INTO withdrawals VALUES (?, ?, ?)", withdrawal)
        if self._sql.changes():
            sql = "UPDATE events SET is_withdrawn = 1 WHERE key = ? AND id = ?"
            self._sql.execute(sql, withdrawal[:2])
            return True
        return False

    def has_case(self, key: bytes) -> bool:
        return bool(self._sql.execute("SELECT 1 FROM cases WHERE key = ?", (key,)).get)

    def has_event(self, event: StoredEvent) -> bool:
        sql = "SELECT 1 FROM events WHERE key = ? AND id = ? AND NOT is_withdrawn"
        return bool(self._sql.execute(sql, (event.key, event.id)).get)

    def count_cases(self) -> int:
        return int(self._sql.execute("SELECT count(*) FROM cases").get)

    def find_missing(self, db: Database, *, with_withdrawn: bool) -> tuple[int, int]:
        """Counts the cases with events that a workspace lacks, and those with withdrawn ones."""
        if with_withdrawn:
            self._sql.execute("UPDATE events SET is_withdrawn = 0")
        left_out, last = 0, b""
        sql = f"SELECT key FROM cases WHERE key > ? ORDER BY key LIMIT {_KEYS_AT_ONCE}"
        while keys := [key for (key,) in self._sql.execute(sql, (last,))]:
            last, known = keys[-1], _event_ids(db, keys)
            rows = self._sql.execute(
                "SELECT key, id, is_withdrawn FROM events WHERE key BETWEEN ? AND ?",
                (keys[0], last),
            )
            lacking = {(key, withdrawn) for key, id, withdrawn in rows if (key, id) not in known}
            left_out += sum(withdrawn for _, withdrawn in lacking)
            self._sql.executemany(
                "INSERT INTO missing SELECT key FROM cases WHERE key = ?",
                sorted((key,) for key, withdrawn in lacking if not withdrawn),
            )
        return self._sql.execute("SELECT count(*) FROM missing").get, left_out

    def missing(self) -> Iterator[MissingCase]:
        """What `find_missing` found, in the order of the files."""
        rows = self._sql.execute(
            """SELECT c.file, c.offset, definition, e.file, e.offset, id
            FROM missing CROSS JOIN cases c USING (key) CROSS JOIN events e USING (key)
            WHERE NOT is_withdrawn ORDER BY 1, 2, 4, 5"""
        )
        for (file, offset, definition), of_case in groupby(rows, itemgetter(0, 1, 2)):
            yield MissingCase(LinePlace(file, offset), definition, _by_line(of_case))


def _by_line(rows: Iterable[Sequence[Any]]) -> dict[LinePlace, set[bytes]]:
    lines = defaultdict(set)
    for *_, file, offset, id in rows:
        lines[LinePlace(file, offset)].add(id)
    return lines


def _event_ids(db: Database, keys: Collection[bytes]) -> set[tuple[bytes, bytes]]:
    return set(db.rows(f"SELECT key, {_EVENT_ID} FROM events WHERE key IN {KEYS}", key_list(keys)))
