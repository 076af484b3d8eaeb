"""Finding cases by key outside the queue, as a flag has to.

An index over all keys would double the time of an import. Instead each batch keeps the first
bytes of its keys end to end, and searching those takes a fiftieth of the time of reading its rows.
"""

from array import array
from collections.abc import Collection, Iterable, Iterator

from reviewer.store import files
from reviewer.store.database import Database, marks
from reviewer.store.encoding import chunks, id_range

_KEY_BYTES, _START_BYTES = 16, 4
_MOST_SEARCHED_SINGLY = 32
_ROWS_AT_ONCE = 500_000


def starts_of(keys: Iterable[bytes]) -> bytes:
    return array("I", b"".join(keys))[:: _KEY_BYTES // _START_BYTES].tobytes()


def rows_with(db: Database, keys: Collection[bytes]) -> list[tuple[int, bytes]]:
    """The id and key of every case that has one of these keys and is not discarded."""
    found = []
    for run in files.all_runs(db) if keys else ():
        if run.state is files.RunState.DISCARDED:
            continue
        first = id_range(run.id)[0] + 1
        has_starts = db.value("SELECT 1 FROM key_starts WHERE id = ?", first)
        if has_starts and len(keys) <= _MOST_SEARCHED_SINGLY:
            for id in set(_candidates(db, first, first + run.span, keys)):
                if (key := db.value("SELECT key FROM results WHERE id = ?", id)) in keys:
                    found.append((id, key))
            continue
        for some in chunks(list(keys), 20_000):
            sql = "SELECT id, key FROM results WHERE id BETWEEN ? AND ?"
            found += db.rows(f"{sql} AND key IN ({marks(len(some))})", *id_range(run.id), *some)
    return sorted(found)


def _candidates(db: Database, first: int, end: int, keys: Collection[bytes]) -> Iterator[int]:
    sql = "SELECT id, starts FROM key_starts WHERE id >= ? AND id < ?"
    for low in range(first, end, _ROWS_AT_ONCE):
        for id, starts in db.rows(sql, low, min(low + _ROWS_AT_ONCE, end)):
            for key in keys:
                at = -1
                while (at := starts.find(key[:_START_BYTES], at + 1)) >= 0:
                    yield id + at // _START_BYTES
