"""From records to ids, inputs and expected values, a column at a time.

A column is a list with one value for each record, and `ABSENT` where the record has none.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from reviewer.evaluators import BUILT_IN, Evaluator, rebuild
from reviewer.model.fields import ABSENT, field_path, key_for, member
from reviewer.model.jsonvalue import Json, JsonObject, as_text, loads
from reviewer.model.read_options import Plan
from reviewer.model.record import Record, Shape
from reviewer.model.result import Cause
from reviewer.model.words import listed

K = TypeVar("K", bound=Hashable)
Column = list[Json]
Headers = tuple[str, ...] | None  # None for a record that is not a table's row

_NO_FIELDS: JsonObject = {}
_SPREADSHEET_BOOLEANS = {"TRUE": "true", "FALSE": "false", "True": "true", "False": "false"}


class MappedBatch(NamedTuple):
    evaluators: list[str]
    ids: list[str | None]
    inputs: list[JsonObject]
    expected: list[Json]
    faults: dict[int, Cause]  # by index: the records that cannot be evaluated


class _Table:
    """Records with the same headers, so that a name is looked up once for all of them."""

    def __init__(self, records: Sequence[Record], headers: Headers) -> None:
        self.records, self.headers = records, headers
        self.objects = [v if isinstance(v := r.value, dict) else _NO_FIELDS for r in records]
        # By index, the records to which a reader added something. Most files have none.
        self.annotated = {
            at: r
            for at, r in enumerate(records)
            if r.fault or r.id is not None or r.answer is not None or r.typed is not None
        }

    def column(self, name: str, default: Json = ABSENT) -> Column:
        key = key_for(name, self.headers)
        return [each.get(key, default) for each in self.objects]

    def typed(self) -> "_Table":
        """With JSON's types where a reader kept every scalar as text."""
        if all(record.typed is None for record in self.annotated.values()):
            return self
        typed = [r if r.typed is None else Record(r.line, r.raw, r.typed) for r in self.records]
        return _Table(typed, self.headers)


class Mapper:
    """A plan's mapping, compiled once."""

    def __init__(self, plan: Plan) -> None:
        self._plan, options = plan, plan.reading
        self.evaluator = rebuild(plan.evaluator)
        self.evaluators = {self.evaluator.name: self.evaluator}
        if plan.per_record:
            self.evaluators |= BUILT_IN
        self._chosen = {name: _constant(text) for name, text in options.constants.items()}
        self._chosen |= {name: _compile_path(path) for name, path in options.paths.items()}
        self._paths = {f.name: _compile_path(f.name) for f in self.evaluator.fields if f.is_path}

    def map(self, records: Sequence[Record]) -> MappedBatch:
        row, names = Shape.ROW, self._plan.per_record or self._plan.opened_per_record
        layouts = [_headers(r) if r.shape is row else None for r in records]
        named = [_named_evaluator(r) for r in records] if names else [None] * len(records)
        if len(set(layouts)) == len(set(named)) == 1:
            return self._map_table(_Table(records, layouts[0]), named[0])
        empty: Column = [None] * len(records)
        mapped = MappedBatch(empty.copy(), empty.copy(), empty.copy(), empty, {})
        for (headers, name), indexes in indexes_by(zip(layouts, named, strict=True)).items():
            part = self._map_table(_Table([records[at] for at in indexes], headers), name)
            columns: Iterable[tuple[Column, Column]] = zip(mapped[:4], part[:4], strict=True)
            for column, values in columns:
                for at, value in zip(indexes, values, strict=True):
                    column[at] = value
            mapped.faults.update((indexes[at], fault) for at, fault in part.faults.items())
        return mapped

    def _map_table(self, table: _Table, named: str | None) -> MappedBatch:
        """`named` is what these records have under their own `evaluator` key."""
        plan, size, typed = self._plan, len(table.records), table.typed()
        evaluator, opened_with, faults = self.evaluator, plan.opened_with, {}
        if named in BUILT_IN:
            evaluator = BUILT_IN[named] if plan.per_record else evaluator
            opened_with = named if plan.opened_per_record else opened_with
        elif named and plan.per_record:
            faults = dict.fromkeys(range(size), _unknown_evaluator(named))
        inputs = self._inputs(table, typed, evaluator)
        expected: Column = [None] * size
        if evaluator.name == opened_with:
            expected = self._expected(typed, evaluator, faults)
        for at, record in table.annotated.items():
            if record.fault:
                inputs[at], expected[at], faults[at] = {}, None, record.fault
        return MappedBatch([evaluator.name] * size, self._ids(table), inputs, expected, faults)

    def _ids(self, table: _Table) -> list[str | None]:
        if "id" in self._chosen:
            ids = self._chosen["id"](table)
        else:
            ids = table.column("id")
            for at, record in table.annotated.items():
                ids[at] = ids[at] if record.id is None else record.id
        return [
            (id or None) if isinstance(id, str) else None if id in (ABSENT, None) else as_text(id)
            for id in ids
        ]

    def _inputs(self, table: _Table, typed: _Table, evaluator: Evaluator) -> list[JsonObject]:
        inputs: list[JsonObject] = []
        for name, _, is_text, is_path in evaluator.fields:
            # A rule compares the words of a list, so it gets even those as they were written.
            source = table if is_text or evaluator.is_editable else typed
            if name in self._chosen:
                column = self._chosen[name](source)
            else:
                column = _field(source, name, name == evaluator.main_field)
                if is_path:
                    column = _fill_absent(column, self._paths[name], source)
            if not inputs:
                inputs = [{} if value is ABSENT else {name: value} for value in column]
                continue
            for input, value in zip(inputs, column, strict=True):
                if value is not ABSENT:
                    input[name] = value
        return inputs or [{} for _ in table.records]

    def _expected(self, table: _Table, evaluator: Evaluator, faults: dict[int, Cause]) -> Column:
        """Adds to `faults` where a cell or a constant is not JSON."""
        chosen = self._chosen.get("expected")
        if chosen:
            column = [None if value is ABSENT else value for value in chosen(table)]
        else:
            column = table.column("expected", None)
        if table.headers is not None or "expected" in self._plan.reading.constants:
            parts = [] if chosen else _expected_headers(table.headers or ())
            for at, value in enumerate(column):
                if parts and value in (None, ""):
                    column[at] = _expected_cells(table.objects[at], parts, evaluator.text_outputs)
                elif isinstance(value, str):
                    try:
                        column[at] = loads(value) if value.strip() else None
                    except ValueError as error:
                        column[at], faults[at] = None, _expected_not_json(error)
        return column


def inputs_ignoring_faults(plan: Plan, records: Iterable[Record]) -> list[JsonObject]:
    """Also of a broken row, whose cells can still show which evaluator a file is meant for."""
    return Mapper(plan).map([replace(record, fault=None) for record in records]).inputs


def indexes_by(keys: Iterable[K]) -> dict[K, list[int]]:
    groups = defaultdict(list)
    for index, key in enumerate(keys):
        groups[key].append(index)
    return groups


def _headers(record: Record) -> Headers:
    return tuple(record.value or ()) if record.shape is Shape.ROW else None


def _named_evaluator(record: Record) -> str | None:
    named = member(record, "evaluator")
    return None if named in (ABSENT, None, "") else as_text(named)


def _fill_absent(column: Column, fallback: Callable[[_Table], Column], table: _Table) -> Column:
    absent = column.count(ABSENT)
    if absent == len(column):
        return fallback(table)
    if absent:
        return [b if a is ABSENT else a for a, b in zip(column, fallback(table), strict=True)]
    return column


def _field(table: _Table, name: str, is_main: bool) -> Column:
    """A field that is not mapped: a key of the record's `input`, or else of the record."""
    if table.headers is None:
        column = [
            (inner if isinstance(inner := each.get("input"), dict) else each).get(name, ABSENT)
            for each in table.objects
        ]
    else:
        column = _fill_absent(table.column(name), lambda rows: _input_cells(rows, name), table)
    if is_main:
        if _NO_FIELDS in table.objects:  # a record may be bare text
            pairs = zip(table.records, column, strict=True)
            column = [r.value if isinstance(r.value, str) else value for r, value in pairs]
        for at, record in table.annotated.items():
            column[at] = column[at] if record.answer is None else record.answer
    return column


def _input_cells(rows: _Table, name: str) -> Column:
    """As with `expected`: a column `input.NAME`, or a column `input` of JSON."""

    def in_json(rows: _Table) -> Column:
        cells = (_cell_value(c) if isinstance(c, str) else None for c in rows.column("input"))
        return [cell.get(name, ABSENT) if isinstance(cell, dict) else ABSENT for cell in cells]

    return _fill_absent(rows.column(f"input.{name}"), in_json, rows)


def _constant(text: str) -> Callable[[_Table], Column]:
    return lambda table: [text] * len(table.records)


def _compile_path(path: str) -> Callable[[_Table], Column]:
    follow = field_path(path).follow
    return lambda table: _fill_absent(table.column(path), lambda t: follow(t.records), table)


@lru_cache(maxsize=16)
def _expected_headers(headers: tuple[str, ...]) -> list[tuple[str, str]]:
    """Each header `expected.KEY`, with its key."""
    parts = ((header, *header.strip().partition(".")) for header in headers)
    return [(header, key) for header, start, _, key in parts if key and start.lower() == "expected"]


def _expected_cells(row: JsonObject, parts: list[tuple[str, str]], texts: frozenset[str]) -> Json:
    cells = ((key, row[header]) for header, key in parts if row[header] != "")
    return {key: cell if key in texts else _cell_value(cell) for key, cell in cells} or None


def _cell_value(cell: str) -> Json:
    try:
        return loads(_SPREADSHEET_BOOLEANS.get(cell, cell))
    except ValueError:
        return cell


def _expected_not_json(error: ValueError) -> Cause:
    message = f"Expected JSON in “expected”; {error}."
    return Cause("expected-not-json", "Expected value is not JSON", message)


def _unknown_evaluator(named: str) -> Cause:
    message = f"Expected {listed(BUILT_IN, 'or')} in “evaluator”; found “{named[:60]}”."
    return Cause("unknown-evaluator", "Unknown evaluator", message)
