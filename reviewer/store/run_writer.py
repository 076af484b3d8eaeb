"""Writing a run in short transactions, making it current, and deleting what it replaced."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from reviewer.model.errors import CancelledError, StorageError
from reviewer.model.progress import Progress, ProgressCallback, stages
from reviewer.model.read_options import Plan
from reviewer.model.report import Report
from reviewer.model.run import Run, RunState
from reviewer.store import events, files, locks, records, reloading, results, review_queue
from reviewer.store.database import Database
from reviewer.store.results import EncodedBatch
from reviewer.store.row_ids import id_range, position_of, row_id, run_of

_PAUSE_SECONDS = 0.0005  # between transactions, in which a waiting decision takes the lock
_STEPS_BETWEEN_POLLS = 10_000  # of SQLite's, which take about a millisecond
_SWEPT_AT_ONCE = {
    "queue": 1000,
    "merged_keys": 1000,
    "results": 10_000,
    "key_starts": 100,
    "records": 200,
}

Carry = Callable[[Run | None, Run], reloading.Carried]
"""From the file's current run, if it has one, and the new run."""


class RunWriter:
    """A run that nobody but its owner sees until `finish`."""

    def __init__(self, db: Database, id: int, file: int, again: Run | None) -> None:
        self._db, self.id, self.file, self._again = db, id, file, again
        self._rows, self._begun = 0, events.latest(db)
        self.has_own_records = again is None

    def add(self, batch: EncodedBatch, should_yield: Callable[[], bool] = lambda: False) -> bool:
        """Whether it was added. It rolls back as soon as `should_yield` says a decision waits."""
        if not batch:  # a stretch of blank lines
            return True
        db, first = self._db, row_id(self.id, self._rows + 1)
        try:
            with db.writing(durable=False), db.stopping_when(should_yield, _STEPS_BETWEEN_POLLS):
                insert(db, range(first, first + len(batch)), batch)
                db.run("INSERT INTO key_starts VALUES (?, ?)", first, batch.key_starts)
        except CancelledError:
            return False
        self._rows += len(batch)
        time.sleep(_PAUSE_SECONDS)
        return True

    def finish(
        self, report: Report, stamp: str | None, carry: Carry, settle: Callable[[Report], Report]
    ) -> Report:
        """Take the place of the file's current run, all at once, and `settle` its open cases."""
        db = self._db
        while True:
            # Comparing is slow, so it happens first, while others can still write.
            old = files.current_run(db, self.file)
            if self._again and (old is None or old.records != self._again.records):
                raise StorageError(f"{report.file} was reloaded or removed meanwhile. Run again.")
            [new] = files.runs_where(db, "runs.id = ?", self.id)
            with db.reading():
                seq, carried = events.latest(db), carry(old, new)
            compare = partial(reloading.compare, db, self.file, old, self.id)
            diff = None if carried.events else compare(self._begun, carried.rows)
            with db.writing():
                if files.current_run(db, self.file) != old:
                    continue
                may_move = carried.rows or (old and old.evaluators != new.evaluators)
                if may_move and events.latest(db) != seq:  # someone has decided meanwhile
                    carried, diff = carry(old, new), None
                if carried.events:
                    review_queue.append_carried(db, carried.events)
                diff = diff or compare(events.latest(db), carried.rows)
                reloading.replace(db, old, self.id, diff, same_records=bool(self._again))
                report = settle(replace(report, reload=diff.reload))
                if self._again is None:
                    number_cases(db, self.id)
                db.run(
                    "UPDATE runs SET state = 'current', owner = NULL, report = ?, stamp = ?"
                    " WHERE id = ?",
                    *(files.encode(report), stamp, self.id),
                )
                return replace(report, warnings=[*report.warnings, *carried.warnings])


@contextmanager
def new_run(
    db: Database, name: str, path: Path | None, plan: Plan, again: Run | None = None
) -> Iterator[RunWriter]:
    """With `again`, the run evaluates the records that an earlier one stored."""
    try:
        with locks.new_owner(db.path) as owner:
            with db.writing(durable=False):
                file = again.file if again else files.file_for(db, name, path)
                base = again.base if again else None
                id = files.add_run(db, file, RunState.LOADING, base=base, owner=owner)
                db.run(
                    "UPDATE runs SET plan = ?, records = ? WHERE id = ?",
                    *(files.encode(plan), again.records if again else id, id),
                )
            yield RunWriter(db, id, file, again)
    finally:
        with suppress(StorageError):  # whoever writes next will do it
            retire_abandoned(db)


def insert(db: Database, ids: Sequence[int], batch: EncodedBatch, *, refresh: bool = True) -> None:
    """Add rows to one run, under ids that rise. Without `refresh`, they are all open for now."""
    queued = batch.queue.copy()
    queued[:: review_queue.COLUMNS] = [ids[index] for index in queued[:: review_queue.COLUMNS]]
    records.insert(db, {ids[index]: block for index, block in batch.blocks.items()})
    results.insert(db, ids, batch.results)
    review_queue.add(db, queued)
    db.run_each("INSERT OR REPLACE INTO causes VALUES (?, ?)", batch.titles.items())
    files.add_to_totals(db, run_of(ids[0]), len(ids), position_of(ids[-1]), batch.evaluators)
    if refresh and db.value("SELECT 1 FROM events LIMIT 1"):
        review_queue.refresh_new_rows(db, ids[0], ids[-1])


def number_cases(db: Database, run: int) -> None:
    """Give a run's cases numbers that no other case has had."""
    db.run("UPDATE runs SET base = (SELECT cases_numbered FROM workspace) WHERE id = ?", run)
    db.run("UPDATE workspace SET cases_numbered = (SELECT base + span FROM runs WHERE id = ?)", run)


def retire_abandoned(db: Database) -> None:
    """End the imports that were cancelled or killed, keeping the cases decided meanwhile."""
    for id, owner in db.rows("SELECT id, owner FROM runs WHERE state = 'loading'"):
        if locks.owner_has_ended(db.path, owner):
            with db.writing():
                for run in files.runs_where(db, "runs.id = ? AND state = 'loading'", id):
                    kept = reloading.retire(db, run)
                    if kept and run.records == run.id:
                        number_cases(db, kept)


def sweep(db: Database, on_progress: ProgressCallback) -> None:
    """Delete the rows of discarded runs, a few at a time so that no decision waits."""
    for run in files.runs_where(db, "runs.id IN (SELECT id FROM runs WHERE state = 'discarded')"):
        sql = "SELECT 1 FROM runs WHERE file = ? AND records = ? AND state <> 'discarded'"
        spans = [(table, run.id) for table in ("queue", "merged_keys", "results", "key_starts")]
        spans += [] if db.value(sql, run.file, run.records) else [("records", run.records)]
        shares = stages(on_progress, *[1] * len(spans))
        for (table, owner), stage in zip(spans, shares, strict=True):
            first, last = id_range(owner)
            some = f"SELECT id FROM {table} WHERE id BETWEEN ? AND ? LIMIT {_SWEPT_AT_ONCE[table]}"
            while end := db.value(f"SELECT max(id) FROM ({some})", first, last):
                with db.writing(durable=False):
                    db.run(f"DELETE FROM {table} WHERE id BETWEEN ? AND ?", first, end)
                stage(Progress("Freeing space", 0, (end - first) / max(run.span, end - first)))
                time.sleep(_PAUSE_SECONDS)
        with db.writing(durable=False):
            db.run("DELETE FROM tally WHERE run = ?", run.id)
            db.run("DELETE FROM runs WHERE id = ?", run.id)
            if not db.value("SELECT 1 FROM runs WHERE file = ? LIMIT 1", run.file):
                db.run("DELETE FROM files WHERE id = ?", run.file)
