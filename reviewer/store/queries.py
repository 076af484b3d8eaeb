"""The ids of the rows that a query asks for, in its order."""

from array import array
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

import msgspec

from reviewer.model.errors import RefusedError
from reviewer.model.history import State
from reviewer.model.jsonvalue import dumps_text
from reviewer.model.query import OUTPUT_PREFIX, Filter, Query, View
from reviewer.model.run import Run
from reviewer.store import search
from reviewer.store.database import Database, marks
from reviewer.store.encoding import IN_ANY_ZONE, blob, chunks, id_list
from reviewer.store.files import gone_runs, shown_runs
from reviewer.store.row_ids import position_of, row_id, run_of, run_sql

Ids: TypeAlias = "array[int]"
_Term: TypeAlias = tuple[str, *tuple[object, ...]]  # SQL and its values

_CHUNK = 50_000  # positions to a statement, so that first hits come early
_VIEWS = {
    View.OPEN: "q.state <> 'decided'",
    View.DECIDED: "q.state = 'decided'",
    View.DIFFERS: "differs",
}
_QUEUE_COLUMNS = {
    "cause": "reason",
    "state": "q.state",
    "verdict": "verdict",
    "outcome": "q.outcome",
}
_ID = "CAST(r.case_id AS TEXT)"
_TITLE = "coalesce((SELECT title FROM causes WHERE code = reason), reason)"
_ORDERS = {
    # Numbers at the end count as numbers, so case-9 comes before case-10.
    "id": [
        f"rtrim({_ID}, '0123456789') COLLATE NOCASE",
        "length(r.case_id)",
        f"{_ID} COLLATE NOCASE",
    ],
    "outcome": ["r.outcome"],
    "input": ["substr(CAST(input AS TEXT), 1, 120) COLLATE NOCASE"],
    "cause": ["reason ISNULL", f"CAST({_TITLE} AS TEXT) COLLATE NOCASE"],
    "agrees": ["agrees ISNULL", "agrees"],
    "decision": ["q.state ISNULL", "q.state", "verdict"],
    "file": [
        f"(SELECT name FROM runs JOIN files f ON f.id = file WHERE runs.id = {run_sql('r.id')})"
    ],
}


class _Selection:
    """The FROM and WHERE of a query. Each table is joined only if something reads it."""

    def __init__(self, db: Database, query: Query) -> None:
        self.conditions: list[str] = []
        self.values: list[object] = []
        is_queued = query.view not in (View.ALL, View.GONE)
        if query.view in _VIEWS:
            self._add(_VIEWS[query.view])
        on_queue = len(self.conditions)
        for each in query.filters:
            if term := _queue_term(each):
                is_queued, on_queue = True, on_queue + 1
            if term := term or _results_term(each):
                self._add(*term)
        if query.search:
            condition, values = search.condition(db, query.search)
            self._add(condition, *values)
        self.id = "q.id" if is_queued else "r.id"
        self.tables = "results r LEFT JOIN queue q ON q.id = r.id"
        if is_queued:
            self.tables = "queue q NOT INDEXED"
            if query.sort or len(self.conditions) > on_queue:
                self.tables += " CROSS JOIN results r ON r.id = q.id"
        self.is_everything = not is_queued and not self.conditions

    def _add(self, condition: str, *values: object) -> None:
        self.conditions.append(condition)
        self.values += values

    def sql(self, columns: str, first_condition: str) -> str:
        where = " AND ".join([first_condition, *self.conditions])
        return f"SELECT {columns} FROM {self.tables} WHERE {where}"


def _queue_term(filter: Filter) -> _Term | None:
    """The condition for a filter that only queued cases meet."""
    if filter.name not in _QUEUE_COLUMNS or (filter.name, filter.value) == ("outcome", "clear"):
        return None
    value = blob(str(filter.value)) if filter.name == "cause" else filter.value
    return f"{_QUEUE_COLUMNS[filter.name]} = ?", value


def _results_term(filter: Filter) -> _Term | None:
    match filter.name:
        case "file":  # see `runs_of`
            return None
        case "outcome":
            return "r.outcome = ?", filter.value
        case "id":
            return "r.case_id = ?", blob(str(filter.value))
        case "evaluator":
            return "evaluator IN (SELECT id FROM evaluators WHERE name = ?)", filter.value
    path = _json_path(filter.name.removeprefix(OUTPUT_PREFIX))
    return "CAST(output AS TEXT) -> ? = ?", path, filter.value


def runs_of(db: Database, query: Query) -> list[Run]:
    runs = gone_runs(db) if query.view is View.GONE else shown_runs(db)
    return [run for run in runs if query.value("file") in (None, run.file)]


def select(db: Database, query: Query) -> Ids:
    ids = array("q")
    with db.reading():
        for some in select_chunks(db, query):
            ids += some
    return ids


def select_chunks(
    db: Database, query: Query, skipped: Mapping[int, int] | None = None
) -> Iterator[Ids]:
    """The answer piece by piece. In file order, `skipped` leaves out each run's first positions."""
    selection = _Selection(db, query)
    runs = runs_of(db, query)
    if query.sort:
        yield _sorted(db, selection, query, runs)
        return
    sql = selection.sql(f"json_group_array({selection.id})", f"{selection.id} BETWEEN ? AND ?")
    for run in runs:
        start, last = row_id(run.id, 0), row_id(run.id, run.span)
        start += skipped.get(run.id, 0) if skipped else 0
        for first in range(start + 1, last + 1, _CHUNK):
            end = min(first + _CHUNK - 1, last)
            if selection.is_everything and run.total == run.span:
                yield array("q", range(first, end + 1))
            else:
                yield _ids(db.value(sql, first, end, *selection.values))


def count_chunks(runs: Sequence[Run]) -> int:
    return sum(-(-run.span // _CHUNK) for run in runs)


def _sorted(db: Database, selection: _Selection, query: Query, runs: Sequence[Run]) -> Ids:
    sort = query.sort or ""
    values = []
    if sort.startswith(OUTPUT_PREFIX):
        terms = ["CAST(output AS TEXT) ->> ?"]
        values = [_json_path(sort.removeprefix(OUTPUT_PREFIX))]
    elif sort in _ORDERS:
        terms = _ORDERS[sort]
    else:
        raise RefusedError(f"Cases cannot be sorted by “{sort}”.")
    order = ", ".join(f"{term} {'DESC' if query.descending else 'ASC'}" for term in terms)
    in_runs = f"{run_sql(selection.id)} IN ({','.join(str(run.id) for run in runs)})"
    # Through a table, so that millions of ids never exist as Python objects all at once.
    db.run("DROP TABLE IF EXISTS temp.sorted")
    select = f"{selection.sql(f'{selection.id} AS id', in_runs)} ORDER BY {order}, 1"
    db.run(f"CREATE TEMP TABLE sorted AS {select}", *selection.values, *values)
    ids = array("q")
    sql = "SELECT json_group_array(id) FROM sorted WHERE rowid > ? AND rowid <= ?"
    while some := _ids(db.value(sql, len(ids), len(ids) + _CHUNK)):
        ids += some
    db.run("DROP TABLE temp.sorted")
    return ids


def _ids(listed: str) -> Ids:
    return array("q", msgspec.json.decode(listed))


def _json_path(field: str) -> str:
    return "$" + "".join(f".{dumps_text(part)}" for part in field.split("."))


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
        found += _ids(db.value(sql, id_list(some), *states))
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


def output_values(db: Database, field: str, most: int = 30) -> list[str]:
    """Some values of an output field, as JSON text, to offer as filters."""
    values: dict[str, None] = {}
    for run in shown_runs(db):
        sql = """SELECT DISTINCT CAST(output AS TEXT) -> ? AS value FROM results
                 WHERE id BETWEEN ? AND ? AND length(value) < 200 LIMIT ?"""
        first = row_id(run.id, 0)
        values |= dict.fromkeys(db.column(sql, _json_path(field), first, first + 20_000, most))
    return sorted(values)[:most]
