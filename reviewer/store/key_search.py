"""Finding cases by key outside the queue, as a flag or a merge has to.

An index over all keys would double the time of an import. Instead each batch keeps the first
bytes of its keys end to end, and searching those takes a fiftieth of the time of reading its rows.
"""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from itertools import compress, count

from reviewer.model.run import Run, RunState
from reviewer.store import files
from reviewer.store.database import Database
from reviewer.store.encoding import IDS, KEYS, chunks, id_list, key_list
from reviewer.store.row_ids import id_range, row_id, run_sql

_KEY_BYTES, _START_BYTES = 16, 4
_MOST_SEARCHED_SINGLY = 8
_ROWS_AT_ONCE, _READ_AT_ONCE = 500_000, 10_000

Finder = Callable[[bytes], Iterable[int]]
"""The indexes among a batch's starts at which a wanted key may be."""


def starts_of(keys: Iterable[bytes]) -> bytes:
    return array("I", b"".join(keys))[:: _KEY_BYTES // _START_BYTES].tobytes()


def rows_with(db: Database, keys: Set[bytes]) -> list[tuple[int, bytes]]:
    """The id and key of every case that has one of these keys and is not discarded."""
    sql = f"""SELECT m.id, key FROM merged_keys m CROSS JOIN runs ON runs.id = {run_sql("m.id")}
        WHERE key IN {KEYS} AND state <> 'discarded'"""
    found = db.rows(sql, key_list(keys))
    find = _finder(keys)
    for run in files.all_runs(db) if keys else ():
        if run.merged or run.state is RunState.DISCARDED:
            continue
        for ids in chunks(_candidates(db, run, find), _READ_AT_ONCE):
            rows = db.rows(f"SELECT id, key FROM results WHERE id IN {IDS}", id_list(ids))
            found += [(id, key) for id, key in rows if key in keys]
    return sorted(found)


def _candidates(db: Database, run: Run, find: Finder) -> Sequence[int]:
    first = row_id(run.id, 1)
    if not db.value("SELECT 1 FROM key_starts WHERE id = ?", first):  # gone cases
        return db.column("SELECT id FROM results WHERE id BETWEEN ? AND ?", *id_range(run.id))
    sql, end = "SELECT id, starts FROM key_starts WHERE id >= ? AND id < ?", first + run.span
    return [
        id + index
        for low in range(first, end, _ROWS_AT_ONCE)
        for id, starts in db.rows(sql, low, min(low + _ROWS_AT_ONCE, end))
        for index in find(starts)
    ]


def _finder(keys: Set[bytes]) -> Finder:
    if len(keys) <= _MOST_SEARCHED_SINGLY:
        return lambda starts: sorted({index for key in keys for index in _indexes_of(key, starts)})
    is_wanted = set(array("I", starts_of(keys))).__contains__
    return lambda starts: compress(count(), map(is_wanted, array("I", starts)))


def _indexes_of(key: bytes, starts: bytes) -> Iterator[int]:
    at = -1
    while (at := starts.find(key[:_START_BYTES], at + 1)) >= 0:
        yield at // _START_BYTES
