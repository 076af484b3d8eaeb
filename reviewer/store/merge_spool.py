"""The items of a merge, kept in temporary tables so that its memory does not grow with its size.

All of them are read and checked before the workspace is locked.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from reviewer.model.progress import Progress, ProgressCallback, in_parts, stages
from reviewer.store.database import Database
from reviewer.store.merge_log import KEYS_AT_ONCE, CaseVersion

_BYTES_AT_ONCE = 2 << 20
_TABLES = {
    "spool": "(n INTEGER PRIMARY KEY, source, key, result, gone, has_events, size)",
    "spool_items": "(n INTEGER PRIMARY KEY, item)",
    "spool_new": "(n INTEGER PRIMARY KEY)",
    "spool_changed": "(key PRIMARY KEY) WITHOUT ROWID",
}


class Copies(NamedTuple):
    """The items of one source that hold the same version of a case."""

    source: int
    version: CaseVersion
    items: int
    last: int  # the number of the last one


class SpooledItem(NamedTuple):
    number: int  # among all items, from 1
    source: int
    json: bytes
    needs_row: bool


class Spool:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.size = 0

    def add(self, source: int, items: Iterable[tuple[CaseVersion, bool, bytes]]) -> None:
        """Each item's version, whether it has events, and its JSON."""
        rows: list[object] = []
        bodies: list[object] = []
        size = 0
        for version, has_events, json in items:
            self.size += 1
            rows += self.size, source, *version, has_events, len(json)
            bodies += self.size, json
            if (size := size + len(json)) > _BYTES_AT_ONCE:
                self._insert(rows, bodies)
                rows, bodies, size = [], [], 0
        self._insert(rows, bodies)

    def _insert(self, rows: Sequence[object], bodies: Sequence[object]) -> None:
        with self._db.reading():  # one transaction, which locks only the temporary tables
            self._db.insert("spool", 7, rows)
            self._db.insert("spool_items", 2, bodies)

    def finish(self) -> None:
        """Call this after the last `add`."""
        self._db.run("CREATE INDEX temp.spool_by_key ON spool (key, source, result, gone)")

    def copies(self, keys: Sequence[bytes]) -> Iterator[list[Copies]]:
        """For each key of one lot, what each source in turn has of it."""
        rows = self._db.rows(
            """SELECT key, source, result, gone, count(*), max(n) FROM spool
            WHERE key BETWEEN ? AND ? GROUP BY key, source, result, gone""",
            *(keys[0], keys[-1]),
        )
        for _, same in groupby(rows, itemgetter(0, 1)):
            yield [
                Copies(source, CaseVersion(key, result, bool(gone)), items, last)
                for key, source, result, gone, items, last in same
            ]

    def mark_new(self, wanted: Iterable[Copies]) -> None:
        """The last `items` of each of these need a row."""
        self._db.run_each(
            """INSERT INTO spool_new SELECT n FROM spool
            WHERE source = ? AND key = ? AND result = ? AND gone = ? ORDER BY n DESC LIMIT ?""",
            [(each.source, *each.version, each.items) for each in wanted],
        )

    def mark_changed(self, keys: Iterable[bytes]) -> None:
        self._db.run_each("INSERT OR IGNORE INTO spool_changed VALUES (?)", zip(keys))

    def batches(self, on_progress: ProgressCallback) -> Iterator[list[SpooledItem]]:
        """The items that need a row or have events, in order, and a few megabytes at a time."""
        wanted = "n BETWEEN ? AND ? AND (has_events OR n IN spool_new)"
        sql = f"""SELECT n, source, item, n IN spool_new FROM spool JOIN spool_items USING (n)
            WHERE {wanted} ORDER BY n"""
        for part in in_parts(range(1, self.size + 1), on_progress):
            sizes = self._db.rows(
                f"SELECT n, sum(size) OVER (ORDER BY n) / ? FROM spool WHERE {wanted} ORDER BY n",
                *(_BYTES_AT_ONCE, part[0], part[-1]),
            )
            for _, together in groupby(sizes, itemgetter(1)):
                numbers = [n for n, _ in together]
                yield [SpooledItem(*row) for row in self._db.rows(sql, numbers[0], numbers[-1])]

    def keys(self, on_progress: ProgressCallback) -> Iterator[tuple[list[bytes], ProgressCallback]]:
        """All keys in order, in lots, each with its share of the progress."""
        return self._lots("spool", on_progress)

    def changed_keys(
        self, on_progress: ProgressCallback
    ) -> Iterator[tuple[list[bytes], ProgressCallback]]:
        return self._lots("spool_changed", on_progress)

    def _lots(
        self, table: str, on_progress: ProgressCallback
    ) -> Iterator[tuple[list[bytes], ProgressCallback]]:
        total = self._db.value(f"SELECT count(DISTINCT key) FROM {table}")
        sizes = [min(KEYS_AT_ONCE, total - done) for done in range(0, total, KEYS_AT_ONCE)]
        sql, keys = f"SELECT DISTINCT key FROM {table} WHERE key > ? ORDER BY key LIMIT ?", [b""]
        for size, stage in zip(sizes, stages(on_progress, *sizes), strict=True):
            yield (keys := self._db.column(sql, keys[-1], size)), stage
        on_progress(Progress("Saving", 0, 1.0))


@contextmanager
def spooling(db: Database) -> Iterator[Spool]:
    drop = ";".join(f"DROP TABLE IF EXISTS temp.{name}" for name in _TABLES)
    db.run(drop)
    db.run(";".join(f"CREATE TEMP TABLE {name} {columns}" for name, columns in _TABLES.items()))
    try:
        yield Spool(db)
    finally:
        db.run(drop)
