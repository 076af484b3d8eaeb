"""The ids of the rows that a query asks for, in its order."""

from array import array
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from reviewer.model.filters import field_of
from reviewer.model.history import State
from reviewer.model.progress import ProgressCallback, no_progress, stages
from reviewer.model.query import Query
from reviewer.model.run import Run
from reviewer.store.database import Database, marks
from reviewer.store.encoding import IDS, IN_ANY_ZONE, chunks, id_list, text
from reviewer.store.field_index import FieldIndex
from reviewer.store.files import gone_runs, shown_runs
from reviewer.store.row_ids import position_of, row_id, run_of, run_sql
from reviewer.store.row_selection import Ids, Selection, decode_ids, json_path, stretches
from reviewer.store.row_selection import runs_of as runs_of
from reviewer.store.sorting import sorted_ids


def index_fields(
    db: Database,
    query: Query,
    names: Sequence[str] = (),
    on_progress: ProgressCallback = no_progress,
) -> None:
    """Index the fields of a query, and those among `names`. Inside a snapshot nothing is saved."""
    fields = dict.fromkeys([*query.fields, *filter(None, map(field_of, names))])
    if wanted := [(run, field) for field in fields for run in runs_of(db, query)]:
        shares = stages(on_progress, *(run.span or 1 for run, _ in wanted))
        for (run, field), share in zip(wanted, shares, strict=True):
            FieldIndex(db, run, field).build(share)


def select(db: Database, query: Query, on_progress: ProgressCallback = no_progress) -> Ids:
    index_fields(db, query, on_progress=on_progress)
    ids = array("q")
    with db.reading():
        for some in select_chunks(db, query, None, on_progress):
            ids += some
    return ids


def select_chunks(
    db: Database,
    query: Query,
    skipped: Mapping[int, int] | None = None,
    on_progress: ProgressCallback = no_progress,
) -> Iterator[Ids]:
    """The answer piece by piece. In file order, `skipped` leaves out each run's first positions."""
    runs = runs_of(db, query)
    if query.sort:
        yield sorted_ids(db, query, runs, on_progress)
        return
    selection = Selection(db, query)
    for run in runs:
        for first, last in stretches(run, skipped.get(run.id, 0) if skipped else 0):
            yield selection.ids(run, first, last)


def count_chunks(runs: Sequence[Run]) -> int:
    return sum(1 for run in runs for _ in stretches(run))


def with_number(db: Database, number: int) -> int | None:
    """The row of a case number. A current case comes before its own earlier result."""
    for run in (*shown_runs(db), *reversed(gone_runs(db))):
        if run.base < number <= run.base + run.span:
            id = row_id(run.id, number - run.base)
            if db.value("SELECT 1 FROM results WHERE id = ?", id):
                return id
    return None


def moved_to(run: Run, id: int) -> int:
    """The row at the same position of another run."""
    return row_id(run.id, position_of(id))


def in_state(db: Database, ids: Sequence[int], *states: State) -> Ids:
    """Those of these rows that are queued and in one of these states, in the same order."""
    found = array("q")
    sql = (
        "SELECT json_group_array(q.id) FROM json_each(?) wanted CROSS JOIN queue q"
        f" ON q.id = wanted.value WHERE state IN ({marks(len(states))})"
    )
    for some in chunks(ids, 10_000):
        found += decode_ids(db.value(sql, id_list(some), *states))
    return found


def count_states(db: Database, ids: Sequence[int]) -> Counter[str]:
    states: Counter[str] = Counter()
    sql = """SELECT state, count(*) FROM json_each(?) wanted CROSS JOIN queue q
             ON q.id = wanted.value GROUP BY state"""
    for some in chunks(ids, 10_000):
        states.update(dict(db.rows(sql, id_list(some))))
    return states


def with_key(db: Database, key: bytes) -> list[int]:
    """The queued rows on show that share a decision."""
    shown = {run.id for run in shown_runs(db)}
    ids = db.column(f"SELECT id FROM queue WHERE {IN_ANY_ZONE} AND key = ? ORDER BY +id", key)
    return [id for id in ids if run_of(id) in shown]


def reviewers_and_origins(db: Database) -> list[tuple[str, str]]:
    """Each pair that some decision in force has."""
    sql = f"""SELECT DISTINCT reviewer, origin FROM queue INDEXED BY decided_by_id
        WHERE state <> 'open' AND {run_sql("id")} IN {IDS}"""
    rows = db.rows(sql, id_list(run.id for run in shown_runs(db)))
    return [(text(reviewer or b""), origin or "") for reviewer, origin in rows]


def output_values(db: Database, field: str, most: int = 30) -> list[str]:
    """Some values of an output field, as JSON text, to offer as filters."""
    values: dict[str, None] = {}
    for run in shown_runs(db):
        sql = """SELECT DISTINCT CAST(output AS TEXT) -> ? AS value FROM results
                 WHERE id BETWEEN ? AND ? AND length(value) < 200 LIMIT ?"""
        first = row_id(run.id, 0)
        values |= dict.fromkeys(db.column(sql, json_path(field), first, first + 20_000, most))
    return sorted(values)[:most]
