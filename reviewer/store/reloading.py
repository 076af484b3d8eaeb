"""What becomes of a run's queued cases when another run takes its place."""

from collections.abc import Sequence
from typing import NamedTuple

from reviewer.model.jsonvalue import dumps_text
from reviewer.model.report import Reload
from reviewer.store import files, queueing, records
from reviewer.store.database import Database, marks
from reviewer.store.encoding import IN_ANY_ZONE, LAST_POSITION, RUN_SHIFT, id_range
from reviewer.store.files import Run, RunState

_HAS_HISTORY = "EXISTS (SELECT 1 FROM events WHERE key = q.key)"
_RETURNED = "FROM earlier WHERE key IN (SELECT key FROM still)"
_LISTED = "(SELECT value FROM json_each(?))"


class Compared(NamedTuple):
    """All that can be worked out about a new run while others may still write."""

    reload: Reload | None
    returned: list[int]  # gone or merged rows whose cases it has
    missing: list[int]  # queued rows of the old run whose cases it lacks
    seq: int  # of the latest event that this allows for


def compare(db: Database, file: int, old: Run | None, new: int) -> Compared:
    with db.reading():
        before = old or _day_before(db, new)
        _note_what_is_still_there(db, file, before, new)
        returned = db.column(f"SELECT id {_RETURNED}")
        seq = db.value("SELECT coalesce(max(seq), 0) FROM events")
        if old is None:
            reload = _against_old_run(db, before, new) if before else _against_other_files(db, new)
            return Compared(reload, returned, [], seq)
        missing = _missing(db, new, "id BETWEEN ? AND ?", *id_range(old.id))
        return Compared(_against_old_run(db, old, new), returned, missing, seq)


def _day_before(db: Database, new: int) -> Run | None:
    """The file that a new one follows on from: the latest that shares much of its queue."""
    keys = db.column("SELECT key FROM queue WHERE id BETWEEN ? AND ? LIMIT 100", *id_range(new))
    sql = f"""SELECT id >> {RUN_SHIFT}, count(DISTINCT key) FROM queue
        WHERE {IN_ANY_ZONE} AND key IN ({marks(len(keys))}) GROUP BY 1"""
    shared = dict(db.rows(sql, *keys))
    runs = [run for run in files.live_runs(db) if run.state is RunState.CURRENT and not run.merged]
    alike = [run for run in runs if run.id in shared and 4 * shared[run.id] >= len(keys)]
    return alike[-1] if alike else None


def _note_what_is_still_there(db: Database, file: int, old: Run | None, new: int) -> None:
    """Which earlier keys and ids the new run has, in temporary tables."""
    db.run(
        """DROP TABLE IF EXISTS temp.earlier; DROP TABLE IF EXISTS temp.still;
        CREATE TEMP TABLE earlier (id INTEGER PRIMARY KEY, key, case_id);
        CREATE TEMP TABLE still (key PRIMARY KEY, case_id) WITHOUT ROWID;
        CREATE INDEX temp.still_by_id ON still (case_id)"""
    )
    for run in files.live_runs(db):
        if run.merged or run.file == file or run == old:
            table = "queue" if run == old else "results"
            sql = f"SELECT id, key, case_id FROM {table} WHERE id BETWEEN ? AND ?"
            db.run(f"INSERT INTO earlier {sql}", *id_range(run.id))
    if db.value("SELECT 1 FROM earlier LIMIT 1"):
        db.run(
            """INSERT OR IGNORE INTO still SELECT key, case_id FROM results
            WHERE id BETWEEN ? AND ? AND (case_id IN (SELECT case_id FROM earlier)
                OR case_id ISNULL AND key IN (SELECT key FROM earlier))""",
            *id_range(new),
        )
    if old:
        db.run("DELETE FROM earlier WHERE id BETWEEN ? AND ?", *id_range(old.id))


def _missing(db: Database, new: int, among: str, *values: object) -> list[int]:
    return db.column(
        f"""SELECT id FROM queue q WHERE {among} AND key NOT IN (SELECT key FROM still)
        AND NOT EXISTS (
            SELECT 1 FROM queue WHERE {IN_ANY_ZONE} AND key = q.key AND +id BETWEEN ? AND ?)""",
        *(*values, *id_range(new)),
    )


def replace(
    db: Database, old: Run | None, new: int, compared: Compared, *, same_records: bool
) -> None:
    """Keep what has gone from the old run, and drop copies of what has come back."""
    delete_rows(db, compared.returned)
    if old is None:
        return
    # A flag may have queued more cases since the comparison.
    since = f"{IN_ANY_ZONE} AND key IN (SELECT key FROM events WHERE seq > ?)"
    late = _missing(db, new, f"{since} AND +id BETWEEN ? AND ?", compared.seq, *id_range(old.id))
    # Under another evaluator the records are still there; only reviewed cases are worth keeping.
    worth_keeping = _HAS_HISTORY if same_records else "1"
    sql = f"SELECT id FROM queue q WHERE id IN {_LISTED} AND {worth_keeping}"
    _discard(db, old, db.column(sql, dumps_text(compared.missing + late)))


def retire(db: Database, run: Run) -> int | None:
    """Discard a run, but keep the reviewed cases that no other has. Returns the run with them."""
    reviewed = db.column(
        f"""SELECT id FROM queue q WHERE id BETWEEN ? AND ? AND {_HAS_HISTORY} AND NOT EXISTS (
            SELECT 1 FROM queue other JOIN runs ON runs.id = other.id >> {RUN_SHIFT}
            WHERE other.{IN_ANY_ZONE} AND other.key = q.key AND other.track = q.track
            AND runs.id <> ? AND runs.state IN ('current', 'gone'))""",
        *id_range(run.id),
        run.id,
    )
    return _discard(db, run, reviewed)


def _discard(db: Database, run: Run, keeping: Sequence[int]) -> int | None:
    db.run("UPDATE runs SET state = 'discarded', owner = NULL WHERE id = ?", run.id)
    if not keeping:
        return None
    kept = files.add_run(db, run.file, RunState.GONE, base=run.base)
    stored = [run.records << RUN_SHIFT | id & LAST_POSITION for id in keeping]
    records.copy(db, stored, (kept - run.records) << RUN_SHIFT)
    for table in ("results", "queue"):
        columns = db.column("SELECT name FROM pragma_table_info(?) WHERE cid > 0", table)
        db.run(
            f"INSERT INTO {table} SELECT ? + (id & {LAST_POSITION}), {', '.join(columns)}"
            f" FROM {table} WHERE id IN {_LISTED}",
            *(kept << RUN_SHIFT, dumps_text(list(keeping))),
        )
    queueing.count_copies(db, kept)
    files.note_rows(db, kept, len(keeping), max(keeping) & LAST_POSITION, run.evaluators)
    return kept


def delete_rows(db: Database, ids: Sequence[int]) -> None:
    """Remove single rows from gone or merged runs, which have their records to themselves."""
    if not ids:
        return
    records.delete(db, ids)
    for table in ("results", "queue"):
        db.run(f"DELETE FROM {table} WHERE id IN {_LISTED}", dumps_text(list(ids)))
    for run in {id >> RUN_SHIFT for id in ids}:
        total = db.value("SELECT count(*) FROM results WHERE id BETWEEN ? AND ?", *id_range(run))
        sql = "UPDATE runs SET total = ?1, state = iif(?1, state, 'discarded') WHERE id = ?2"
        db.run(sql, total, run)


def _carried(db: Database, run: int) -> int:
    return int(db.value("SELECT total(cases) FROM tally WHERE run = ? AND state <> 'open'", run))


def _against_old_run(db: Database, old: Run, new: int) -> Reload:
    unmatched = f"""FROM queue q WHERE id BETWEEN ?1 AND ?2 AND NOT EXISTS (SELECT 1 FROM queue
        WHERE {IN_ANY_ZONE} AND key = q.key AND track = q.track AND +id BETWEEN ?3 AND ?4)"""
    is_still_there = "key IN (SELECT key FROM still) OR case_id IN (SELECT case_id FROM still)"
    [(left, changed)] = db.rows(
        f"SELECT count(*), count(*) FILTER (WHERE {is_still_there}) {unmatched}",
        *id_range(old.id),
        *id_range(new),
    )
    queued_before = "FROM queue WHERE id BETWEEN ?3 AND ?4"
    is_new = f"""state = 'open' AND key NOT IN (SELECT key {queued_before}) AND (case_id ISNULL
        OR case_id NOT IN (SELECT case_id {queued_before} AND case_id NOTNULL))"""
    added = db.value(f"SELECT count(*) {unmatched} AND {is_new}", *id_range(new), *id_range(old.id))
    return Reload(_carried(db, new), added, changed, left - changed)


def _against_other_files(db: Database, new: int) -> Reload | None:
    """A new file carries the decisions made on its cases in earlier files."""
    has_others = db.value("SELECT 1 FROM runs WHERE id <> ? AND state IN ('current', 'gone')", new)
    if not (has_others and db.value("SELECT 1 FROM events LIMIT 1")):
        return None
    [(undecided, changed)] = db.rows(
        f"""SELECT count(*), count(*) FILTER (WHERE EXISTS (
            SELECT 1 FROM queue other WHERE other.case_id = q.case_id AND other.state <> 'open'
            AND +other.id NOT IN (SELECT id {_RETURNED})
            AND other.id >> {RUN_SHIFT}
                IN (SELECT id FROM runs WHERE state IN ('current', 'gone'))))
        FROM queue q WHERE id BETWEEN ?1 AND ?2 AND state = 'open'""",
        *id_range(new),
    )
    carried = _carried(db, new)
    return Reload(carried, undecided - changed, changed, 0) if carried or changed else None
