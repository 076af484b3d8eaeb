"""Which rows a query wants: as SQL, and for fields as a mask over each run's positions."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import compress
from typing import Any, TypeAlias

import msgspec

from reviewer.model.errors import RefusedError
from reviewer.model.filters import AFTER_REPAIR, OUTPUT_PREFIX, Filter, Operator
from reviewer.model.jsonvalue import dumps_text
from reviewer.model.query import Query, View
from reviewer.model.run import Run
from reviewer.store import after_repair, files, patterns, search
from reviewer.store.database import Database
from reviewer.store.encoding import IDS, blob, id_list, text
from reviewer.store.field_index import FieldIndex
from reviewer.store.row_ids import position_of, row_id, run_of

Ids: TypeAlias = "array[int]"

CHUNK = 50_000  # positions to a statement, so that first hits come early
QUEUE_ONLY = "queue q NOT INDEXED"
QUEUE_WITH_RESULTS = f"{QUEUE_ONLY} CROSS JOIN results r ON r.id = q.id"
ALL_ROWS = "results r LEFT JOIN queue q ON q.id = r.id"
# Each name's column, and its value for a case outside the queue.
QUEUE_COLUMNS = {
    "cause": ("q.reason", ""),
    "outcome": ("q.outcome", "clear"),
    "state": ("q.state", ""),
    "verdict": ("q.verdict", ""),
    "reviewer": ("q.reviewer", ""),
    "origin": ("q.origin", ""),
}
TALLIED = {"file", "cause", "outcome", "state", "verdict"}
_BLOBS = {"q.reason", "q.reviewer", "r.case_id"}
_VIEWS = {
    View.OPEN: "q.state <> 'decided'",
    View.DECIDED: "q.state = 'decided'",
    View.SETTLED: "q.state = 'decided' AND q.verdict <> 'escalate'",
    View.ESCALATED: "q.verdict = 'escalate'",
    View.DIFFERS: "q.differs",
}
_IS_IN_SET = {
    "audit": "(q.key, q.track) IN (SELECT key, track FROM sampled WHERE audit = ?)",
    "share": "q.key IN (SELECT key FROM shared WHERE share = ?)",
}


class Selection:
    """The FROM and WHERE of a query. Each table is joined only if something reads it."""

    def __init__(self, db: Database, query: Query) -> None:
        self._db, self._query = db, query
        self._conditions = [_VIEWS[query.view]] if query.view in _VIEWS else []
        self.values: list[object] = []
        self.is_queued = query.view not in (View.ALL, View.GONE)  # only queued cases meet it
        self.reads_results = False
        self._on_fields = [each for each in query.filters if each.field is not None]
        self._masks: dict[int, bytes] = {}
        for each in sorted(query.filters, key=lambda each: each.name == AFTER_REPAIR):  # slow last
            if each.field is None and each.name != "file":  # for that, see `runs_of`
                self._add_filter(each)
        if query.search:
            self._add_search(query.search, query.search_fields)

    @property
    def id(self) -> str:
        return "q.id" if self.is_queued else "r.id"

    def tables(self, *, with_results: bool = False, only_queued: bool = False) -> str:
        if not (self.is_queued or only_queued):
            return ALL_ROWS
        return QUEUE_WITH_RESULTS if with_results or self.reads_results else QUEUE_ONLY

    def where(self, first_condition: str) -> str:
        """Without the filters on fields, which `masked` applies."""
        return " AND ".join([first_condition, *self._conditions])

    def wants_all(self, run: Run) -> bool:
        """Whether every position of the run has a row that is wanted."""
        is_narrowed = self.is_queued or self._conditions or self._on_fields
        return not is_narrowed and run.total == run.span

    def ids(self, run: Run, first: int, last: int) -> Ids:
        """The rows that are wanted, from one id of a run to another."""
        if self.is_queued or self.reads_results or run.total != run.span:
            where = self.where(f"{self.id} BETWEEN ? AND ?")
            sql = f"SELECT json_group_array({self.id}) FROM {self.tables()} WHERE {where}"
            return self.masked(run, decode_ids(self._db.value(sql, first, last, *self.values)))
        if self.wants_all(run):
            return array("q", range(first, last + 1))
        # Every condition left holds outside the queue, so only the queue needs to be read.
        mask = bytearray(self._mask(run)[position_of(first) : position_of(last) + 1])
        if self._conditions:
            sql = f"""SELECT json_group_array(id - ?1) FROM {QUEUE_ONLY}
                WHERE id BETWEEN ?1 AND ?2 AND NOT ({self.where("1")})"""
            for index in decode_ids(self._db.value(sql, first, last, *self.values)):
                mask[index] = 0
        return array("q", compress(range(first, last + 1), mask))

    def masked(self, run: Run, ids: Ids) -> Ids:
        if not self._on_fields or not ids:
            return ids
        return array("q", compress(ids, map(self._mask(run).__getitem__, positions(run, ids))))

    def masked_in_any_order(self, runs: Sequence[Run], ids: Ids) -> Ids:
        if not self._on_fields:
            return ids
        masks = {run.id: self._mask(run) for run in runs}
        return array("q", [id for id in ids if masks[run_of(id)][position_of(id)]])

    def _mask(self, run: Run) -> bytes:
        if run.id not in self._masks:
            size = run.span + 1
            all_hold = int.from_bytes(b"\1" * size)
            for each in self._on_fields:
                all_hold &= int.from_bytes(self._field_mask(run, each)[:size])
            self._masks[run.id] = all_hold.to_bytes(size)
        return self._masks[run.id]

    def _field_mask(self, run: Run, filter: Filter) -> bytearray:
        return FieldIndex(self._db, run, filter.field or "").mask(filter)

    def _add(self, condition: str, *values: object) -> None:
        self._conditions.append(condition)
        self.values += values

    def _add_filter(self, filter: Filter) -> None:
        name = filter.name
        if name in QUEUE_COLUMNS:
            column, outside = QUEUE_COLUMNS[name]
            self.is_queued |= not filter.holds(outside)
            self._compare(filter, column, outside)
            return
        if name in _IS_IN_SET:
            is_wanted = filter.operator is Operator.EQUALS
            self.is_queued |= is_wanted
            self._add(f"iif({_IS_IN_SET[name]}, 1, 0) = ?", filter.value, is_wanted)
            return
        self.reads_results = True
        if name in patterns.VALUES:
            values_of, known = patterns.VALUES[name], self._db.cached(patterns.by_id)
            fitting = {id: p for id, p in known.items() if filter.holds_among(values_of(p))}
            self.is_queued |= all(pattern.findings for pattern in fitting.values())
            self._add(f"coalesce(r.pattern, 0) IN {IDS}", id_list(id or 0 for id in fitting))
        elif name == AFTER_REPAIR:
            self._compare(filter, after_repair.column(self._db))
        elif name == "id":
            self._compare(filter, "r.case_id")
        elif name == "evaluator":
            names = self._db.rows("SELECT id, name FROM evaluators")
            self._add(f"r.evaluator IN {IDS}", id_list(id for id, n in names if filter.holds(n)))
        elif name.startswith(OUTPUT_PREFIX):
            is_exact = filter.operator in (Operator.EQUALS, Operator.DIFFERS)
            self.values.append(json_path(name.removeprefix(OUTPUT_PREFIX)))
            self._compare(filter, f"CAST(output AS TEXT) {'->' if is_exact else '->>'} ?")
        else:
            raise RefusedError(f"Cases cannot be filtered by “{name}”.")

    def _compare(self, filter: Filter, column: str, missing: str = "") -> None:
        wanted = blob(str(filter.value))
        if filter.operator not in (Operator.EQUALS, Operator.DIFFERS):
            self._db.connection.create_scalar_function("holds", _holds, 3)
            stored = f"CAST(coalesce({column}, '{missing}') AS BLOB)"
            self._add(f"holds({stored}, ?, ?)", filter.operator.value, wanted)
            return
        kind = "BLOB" if column in _BLOBS else "TEXT"
        stored = f"coalesce({column}, CAST('{missing}' AS {kind}))"
        self._add(f"{stored} {filter.operator} CAST(? AS {kind})", wanted)

    def _add_search(self, wanted: str, fields: Sequence[str]) -> None:
        condition, values = search.condition(self._db, wanted)
        if fields:
            self._db.connection.create_scalar_function("in_fields", self._finder(wanted, fields), 1)
            condition = f"(in_fields(r.id) OR {condition})"
        self.reads_results = True
        self._add(condition, *values)

    def _finder(self, wanted: str, fields: Sequence[str]) -> Callable[..., int]:
        filter, masks = Filter("", Operator.CONTAINS, wanted), {}
        for run in runs_of(self._db, self._query):
            size, any_holds = run.span + 1, 0
            for field in fields:
                any_holds |= int.from_bytes(FieldIndex(self._db, run, field).mask(filter)[:size])
            masks[run.id] = any_holds.to_bytes(size)
        return lambda id: run_of(id) in masks and masks[run_of(id)][position_of(id)]


@lru_cache(maxsize=1024)
def _holds(*values: Any) -> bool:
    stored, operator, wanted = values
    return Filter("", Operator(operator), text(wanted)).holds(text(stored))


def runs_of(db: Database, query: Query) -> list[Run]:
    runs = files.gone_runs(db) if query.view is View.GONE else files.shown_runs(db)
    for each in query.filters:
        if each.name == "file" and isinstance(each.value, int):
            runs = [run for run in runs if each.holds(str(run.file))]
        elif each.name == "file":
            labels = files.labels(db)
            runs = [run for run in runs if each.holds(labels[run.file])]
    return runs


def stretches(run: Run, skipped: int = 0) -> Iterator[tuple[int, int]]:
    """The first and last id of each chunk of a run."""
    last = row_id(run.id, run.span)
    for first in range(row_id(run.id, skipped + 1), last + 1, CHUNK):
        yield first, min(first + CHUNK - 1, last)


def positions(run: Run, ids: Ids) -> Iterator[int]:
    return map(row_id(run.id, 0).__rsub__, ids)


def decode_ids(listed: str) -> Ids:
    return array("q", msgspec.json.decode(listed))


def json_path(field: str) -> str:
    return "$" + "".join(f".{dumps_text(part)}" for part in field.split("."))
