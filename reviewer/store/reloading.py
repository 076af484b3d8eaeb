"""What becomes of a run's queued cases when another run takes its place."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from reviewer.model.history import Event
from reviewer.model.progress import ProgressCallback, in_parts, no_progress, stages
from reviewer.model.report import Reload
from reviewer.model.run import Run, RunState
from reviewer.store import events, files, items, records, review_queue
from reviewer.store.database import Database, marks
from reviewer.store.encoding import IDS, IN_ANY_ZONE, id_list
from reviewer.store.row_ids import id_range, position_of, row_id, run_of, run_sql, same_position_sql

_TEMP_CACHE_KIB = 32_000
_SAMPLED = 20
_HAS_HISTORY = "EXISTS (SELECT 1 FROM events WHERE key = q.key)"
_IS_STILL_THERE = "key IN (SELECT key FROM still)"
_RETURNED = f"FROM earlier WHERE {_IS_STILL_THERE}"


class RunDiff(NamedTuple):
    """How a new run differs from what is stored. It is worked out without the write lock."""

    reload: Reload | None
    returned: list[int]  # gone or merged rows whose cases it has
    missing: list[int]  # queued rows of the old run whose cases it lacks
    seq: int  # the latest event that this takes into account


class Carried(NamedTuple):
    """What moves reviews into a new run."""

    events: list[Event]
    rows: set[int]  # the earlier rows whose reviews it then has
    warnings: list[str]


def compare(
    db: Database, file: int, old: Run | None, new: int, begun: int, moved: Collection[int] = ()
) -> RunDiff:
    """`begun` is the latest event from before the new run, and `moved` is `Carried.rows`."""
    with db.reading():
        before = old or _predecessor(db, new)
        _fill_temp_tables(db, file, before, new)
        returned = db.column(f"SELECT id {_RETURNED}")
        seq = events.latest(db)
        if old is None:
            carried = _carried(db, new, begun)  # later ones were made on its own first rows
            if before:
                return RunDiff(_against_old_run(db, before, new, carried, moved), returned, [], seq)
            return RunDiff(_against_other_files(db, new, carried), returned, [], seq)
        sql = f"SELECT id FROM queue WHERE id BETWEEN ? AND ? AND NOT {_IS_STILL_THERE}"
        missing = [id for id in db.column(sql, *id_range(old.id)) if id not in moved]
        reload = _against_old_run(db, old, new, _carried(db, new, seq), moved)
        return RunDiff(reload, returned, missing, seq)


def _predecessor(db: Database, new: int) -> Run | None:
    """The file that a new one follows on from: the latest that shares much of its queue."""
    keys = db.column("SELECT key FROM queue WHERE id BETWEEN ? AND ? LIMIT 100", *id_range(new))
    sql = f"""SELECT {run_sql("id")}, count(DISTINCT key) FROM queue
        WHERE {IN_ANY_ZONE} AND key IN ({marks(len(keys))}) GROUP BY 1"""
    shared = dict(db.rows(sql, *keys))
    alike = id_list(run for run, cases in shared.items() if 4 * cases >= len(keys))
    runs = files.runs_where(db, f"runs.id IN {IDS} AND state = 'current' AND NOT merged", alike)
    return runs[-1] if runs else None


def _fill_temp_tables(db: Database, file: int, old: Run | None, new: int) -> None:
    """Fill temp.earlier with gone and merged rows, and temp.still with what the new run has."""
    db.run(
        f"""PRAGMA temp.cache_size = -{_TEMP_CACHE_KIB};
        DROP TABLE IF EXISTS temp.earlier; DROP TABLE IF EXISTS temp.still;
        CREATE TEMP TABLE earlier (id INTEGER PRIMARY KEY, key, case_id);
        CREATE TEMP TABLE still (key PRIMARY KEY, case_id) WITHOUT ROWID;
        CREATE INDEX temp.still_by_id ON still (case_id)"""
    )
    concerned = """state IN ('current', 'gone')
        AND runs.id IN (SELECT id FROM runs WHERE file = ? UNION SELECT ?)"""
    for run in files.runs_where(db, concerned, file, old and old.id):
        table = "queue" if run == old else "results"
        sql = f"SELECT id, key, case_id FROM {table} WHERE id BETWEEN ? AND ?"
        db.run(f"INSERT INTO earlier {sql}", *id_range(run.id))
    if db.value("SELECT 1 FROM merged_keys LIMIT 1"):
        db.run(
            f"""INSERT OR IGNORE INTO earlier SELECT m.id, m.key, r.case_id
            FROM results r CROSS JOIN merged_keys m ON m.key = r.key
            CROSS JOIN runs ON runs.id = {run_sql("m.id")}
            WHERE r.id IN (SELECT min(id) FROM results WHERE id BETWEEN ? AND ?
                AND key IN (SELECT key FROM merged_keys) GROUP BY key)
            AND state IN ('current', 'gone')""",
            *id_range(new),
        )
    if db.value("SELECT 1 FROM earlier LIMIT 1"):
        db.run(
            """CREATE INDEX temp.earlier_by_id ON earlier (case_id);
            INSERT OR IGNORE INTO still SELECT key, case_id FROM results
            WHERE id BETWEEN ? AND ? AND (case_id IN (SELECT case_id FROM earlier)
                OR case_id ISNULL AND key IN (SELECT key FROM earlier))""",
            *id_range(new),
        )
    if old:
        db.run("DELETE FROM earlier WHERE id BETWEEN ? AND ?", *id_range(old.id))


def _missing_since(db: Database, seq: int, old: int, new: int) -> list[int]:
    """Rows that a flag may have queued since the comparison, and whose cases the new run lacks."""
    ids = review_queue.ids_with(db, events.keys_since(db, seq))
    sql = f"""SELECT id FROM queue WHERE id IN {IDS} AND NOT {_IS_STILL_THERE}
        AND key NOT IN (SELECT key FROM queue WHERE id IN {IDS})"""
    return db.column(sql, *(id_list(i for i in ids if run_of(i) == run) for run in (old, new)))


def replace(db: Database, old: Run | None, new: int, diff: RunDiff, *, same_records: bool) -> None:
    """Keep what has gone from the old run, and drop copies of what has come back."""
    delete_rows(db, diff.returned)
    if old is None:
        return
    late = _missing_since(db, diff.seq, old.id, new)
    # Under another evaluator the records are still there; only reviewed cases are worth keeping.
    worth_keeping = _HAS_HISTORY if same_records else "1"
    sql = f"SELECT id FROM queue q WHERE id IN {IDS} AND {worth_keeping}"
    _discard(db, old, db.column(sql, id_list(diff.missing + late)))


def retire(db: Database, run: Run, on_progress: ProgressCallback = no_progress) -> int | None:
    """Discard a run, but keep the reviewed cases that no other has. Returns the run with them."""
    reviewed = review_queue.where(db, f"id BETWEEN ? AND ? AND {_HAS_HISTORY}", *id_range(run.id))
    others = {other.id for other in files.live_runs(db)} - {run.id}
    copies = review_queue.ids_with(db, {key for _, key, _ in reviewed}) if others else []
    rows = review_queue.with_ids(db, (id for id in copies if run_of(id) in others))
    elsewhere = {row[1:] for row in rows}  # key and result hash
    return _discard(db, run, [row[0] for row in reviewed if row[1:] not in elsewhere], on_progress)


def _discard(
    db: Database, run: Run, keeping: Sequence[int], on_progress: ProgressCallback = no_progress
) -> int | None:
    db.run("UPDATE runs SET state = 'discarded', owner = NULL WHERE id = ?", run.id)
    if not keeping:
        return None
    kept = files.add_run(db, run.file, RunState.GONE, base=run.base)
    stored = [row_id(run.records, position_of(id)) for id in keeping]
    records.copy(db, stored, row_id(kept, 0) - row_id(run.records, 0))
    kept_id = same_position_sql("id", "?")
    for table, stage in zip(("results", "queue"), stages(on_progress, 1, 1), strict=True):
        columns = ", ".join(db.column("SELECT name FROM pragma_table_info(?) WHERE cid > 0", table))
        sql = f"INSERT INTO {table} SELECT {kept_id}, {columns} FROM {table} WHERE id IN {IDS}"
        for some in in_parts(keeping, stage):
            db.run(sql, kept, id_list(some))
    if run.merged:
        sql = "INSERT INTO merged_keys SELECT id, key FROM results WHERE id BETWEEN ? AND ?"
        db.run(sql, *id_range(kept))
    review_queue.tally_run(db, kept)
    files.add_to_totals(db, kept, len(keeping), position_of(max(keeping)), run.evaluators)
    return kept


def delete_rows(
    db: Database, ids: Sequence[int], on_progress: ProgressCallback = no_progress
) -> None:
    """Remove single rows from gone or merged runs, which have their records to themselves."""
    for some in in_parts(sorted(ids), on_progress):
        records.delete(db, some)
        for table in ("results", "queue", "merged_keys"):
            db.run(f"DELETE FROM {table} WHERE id IN {IDS}", id_list(some))
    for run in set(map(run_of, ids)):
        total = db.value("SELECT count(*) FROM results WHERE id BETWEEN ? AND ?", *id_range(run))
        sql = "UPDATE runs SET total = ?1, state = iif(?1, state, 'discarded') WHERE id = ?2"
        db.run(sql, total, run)


def _carried(db: Database, run: int, up_to: int) -> int:
    sql = """SELECT count(*) FROM queue q WHERE id BETWEEN ? AND ? AND state <> 'open'
        AND EXISTS (SELECT 1 FROM events WHERE key = q.key AND seq <= ?)"""
    return int(up_to and db.value(sql, *id_range(run), up_to))


def _against_old_run(
    db: Database, old: Run, new: int, carried: int, moved: Collection[int]
) -> Reload:
    # NOT IN with two columns would read the whole list for each row that is not in it.
    unmatched = """FROM queue q WHERE id BETWEEN ?1 AND ?2
        AND iif((key, track) IN (SELECT key, track FROM queue WHERE id BETWEEN ?3 AND ?4), 0, 1)"""
    is_still_there = f"{_IS_STILL_THERE} OR case_id IN (SELECT case_id FROM still)"
    [(left, changed)] = db.rows(
        f"SELECT count(*), count(*) FILTER (WHERE {is_still_there}) {unmatched}"
        f" AND id NOT IN {IDS}",
        *id_range(old.id),
        *id_range(new),
        id_list(moved),
    )
    queued_before = "FROM queue WHERE id BETWEEN ?3 AND ?4"
    is_new = f"""state = 'open' AND key NOT IN (SELECT key {queued_before}) AND (case_id ISNULL
        OR case_id NOT IN (SELECT case_id {queued_before} AND case_id NOTNULL))"""
    added = db.value(f"SELECT count(*) {unmatched} AND {is_new}", *id_range(new), *id_range(old.id))
    return Reload(carried, added, changed, left - changed)


def _against_other_files(db: Database, new: int, carried: int) -> Reload | None:
    """A new file carries the decisions made on its cases in earlier files."""
    sql = "SELECT 1 FROM runs WHERE id <> ? AND state IN ('current', 'gone') LIMIT 1"
    if not (db.value(sql, new) and db.value("SELECT 1 FROM events LIMIT 1")):
        return None
    [(undecided, changed)] = db.rows(
        f"""SELECT count(*), count(*) FILTER (WHERE EXISTS (
            SELECT 1 {_decided_with("q.case_id")} AND {run_sql("other.id")} IN {IDS}))
        FROM queue q WHERE id BETWEEN ? AND ? AND state = 'open'""",
        *(id_list(_past_runs(db, new)), *id_range(new)),
    )
    return Reload(carried, undecided - changed, changed, 0) if carried or changed else None


def _decided_with(case_id: str) -> str:
    return f"""FROM queue other WHERE other.case_id = {case_id} AND other.state <> 'open'
        AND +other.id NOT IN (SELECT id {_RETURNED}) AND EXISTS (SELECT 1 FROM runs
            WHERE runs.id = {run_sql("other.id")} AND runs.state IN ('current', 'gone'))"""


def _past_runs(db: Database, new: int) -> list[int]:
    """The runs whose decided cases a new file answers anew, going by one case of each."""
    sql = f"""SELECT id, case_id FROM queue q WHERE id BETWEEN ? AND ? AND state = 'open'
        AND EXISTS (SELECT 1 {_decided_with("q.case_id")}) LIMIT {_SAMPLED}"""
    latest = f"SELECT other.id {_decided_with('?')} ORDER BY other.id DESC LIMIT {_SAMPLED}"
    pairs = {
        run_of(other): (other, id)
        for id, case_id in db.rows(sql, *id_range(new))
        for other in db.column(latest, case_id)
    }
    return [run for run, pair in pairs.items() if items.is_past_of(db, *pair)]
