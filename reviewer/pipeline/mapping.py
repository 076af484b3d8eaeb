"""From records to ids, inputs and expected values, a column at a time.

A column is a list with one value for each record, and `ABSENT` where the record has none.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from reviewer.evaluators import BUILT_IN, Evaluator, rebuild
from reviewer.model.fields import (
    ABSENT,
    ELEMENT,
    JOINED,
    VALUE,
    field_path,
    key_for,
    member,
    opened,
    value_with_facts,
)
from reviewer.model.jsonvalue import Json, JsonObject, as_text, loads
from reviewer.model.read_options import Plan, ReadOptions
from reviewer.model.record import NO_ANSWER, Fact, Record, Shape
from reviewer.model.result import Cause
from reviewer.model.words import listed

K = TypeVar("K", bound=Hashable)
Column = list[Json]
Headers = tuple[str, ...] | None  # None for a record that is not a table's row

_NO_FIELDS: JsonObject = {}
_SPREADSHEET_BOOLEANS = {"TRUE": "true", "FALSE": "false", "True": "true", "False": "false"}
_NO_EVALUATOR = Cause(
    "no-evaluator",
    "No evaluator named",
    "Expected a name in “evaluator”, as other records have; found none, and the fields do not "
    "show which one is meant.",
)


class MappedBatch(NamedTuple):
    evaluators: list[str]
    ids: list[str | None]
    inputs: list[JsonObject]
    expected: list[Json]
    faults: dict[int, Cause]  # by index: the records that cannot be evaluated
    has_stops: bool = False  # a provider ended one of the answers abnormally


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
        for at, record in self.annotated.items():
            if (record.context or record.facts) and isinstance(record.value, dict):
                self.objects[at] = value_with_facts(record)

    def column(self, name: str, default: Json = ABSENT) -> Column:
        key = key_for(name, self.headers)
        return [each.get(key, default) for each in self.objects]

    def typed(self) -> "_Table":
        """With JSON's types where a reader kept every scalar as text."""
        if all(record.typed is None for record in self.annotated.values()):
            return self
        typed = [
            r if r.typed is None else replace(r, value=r.typed, typed=None) for r in self.records
        ]
        table = _Table(typed, self.headers)
        for at, record in self.annotated.items():
            if record.facts and isinstance(typed[at].value, dict):
                table.objects[at] = value_with_facts(typed[at])
        return table


class Mapper:
    """A plan's mapping, compiled once."""

    def __init__(self, plan: Plan) -> None:
        self._plan, options = plan, plan.reading
        self.evaluator = rebuild(plan.evaluator)
        self.evaluators = {self.evaluator.name: self.evaluator}
        if plan.per_record:
            self.evaluators |= BUILT_IN
        self._chosen = {name: _constant(text) for name, text in options.constants.items()}
        self._chosen |= {name: _mapped(path, options) for name, path in options.paths.items()}
        # A column `expected` that is read as something else is not an expected output.
        read = [*(f.name for f in self.evaluator.fields), options.paths.get("target", "")]
        is_taken = "expected" in (name.strip().casefold() for name in read)
        self._expects = "expected" in self._chosen or not is_taken
        self._paths = {f.name: _compile_path(f.name) for f in self.evaluator.fields if f.is_path}

    def finds(self, name: str, records: Sequence[Record]) -> bool:
        """Whether any of these records has what is mapped to the name."""
        tables = (_Table([record], _headers(record)) for record in records)
        return any(self._chosen[name](table)[0] is not ABSENT for table in tables)

    def map(self, records: Sequence[Record]) -> MappedBatch:
        row, names = Shape.ROW, self._plan.per_record or self._plan.opened_per_record
        layouts = [_headers(r) if r.shape is row else None for r in records]
        named = list(map(self._evaluator_name, records)) if names else [None] * len(records)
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
            mapped = mapped._replace(has_stops=mapped.has_stops or part.has_stops)
        return mapped

    def _evaluator_name(self, record: Record) -> str | None:
        """The one that a record names, or else the only one whose fields it has."""
        if named := named_evaluator(record):
            return named
        table = _Table([record], _headers(record))
        typed = table.typed()
        fitting = [e for e in BUILT_IN.values() if has_fields(self._inputs(table, typed, e)[0], e)]
        fitting = [e for e in fitting if any(field.is_text for field in e.fields)] or fitting
        return fitting[0].name if len(fitting) == 1 else None

    def _map_table(self, table: _Table, named: str | None) -> MappedBatch:
        """`named` is the evaluator that these records ask for."""
        plan, size, typed = self._plan, len(table.records), table.typed()
        evaluator, opened_with, faults = self.evaluator, plan.opened_with, {}
        if named in BUILT_IN:
            evaluator = BUILT_IN[named] if plan.per_record else evaluator
            opened_with = named if plan.opened_per_record else opened_with
        elif named and plan.per_record:
            faults = dict.fromkeys(range(size), _unknown_evaluator(named))
        elif plan.per_record and not plan.fits_unnamed:
            faults = dict.fromkeys(range(size), _NO_EVALUATOR)
        inputs = self._inputs(table, typed, evaluator)
        expected: Column = [None] * size
        if evaluator.name == opened_with and self._expects and evaluator.is_checking:
            expected = self._expected(typed, evaluator, faults)
        ids = self._ids(table)
        plain = self._read_as_plain(table, evaluator, ids, inputs)
        for at, record in table.annotated.items():
            # A log without an answer still has what was asked for, if that is a tool call, say.
            is_moot = record.fault and (record.fault.code == NO_ANSWER or at in plain)
            if record.fault and not (is_moot and _is_usable(inputs[at], evaluator)):
                inputs[at], expected[at], faults[at] = {}, None, record.fault
        has_stops = any(record.stop for record in table.annotated.values())
        return MappedBatch([evaluator.name] * size, ids, inputs, expected, faults, has_stops)

    def _read_as_plain(
        self, table: _Table, evaluator: Evaluator, ids: Column, inputs: list[JsonObject]
    ) -> set[int]:
        """Use a fallback record's own id and fields where they suffice. Returns those indexes."""
        indexes = [at for at, record in table.annotated.items() if record.is_fallback]
        if not indexes or evaluator.definition().get("bundled"):
            return set()
        records = (table.records[at] for at in indexes)
        own = _Table([Record(r.line, r.raw, r.value, typed=r.typed) for r in records], None)
        path = self._plan.reading.paths.get(evaluator.main_field or "")
        is_mapped = path is not None and field_path(path).roots.isdisjoint(Fact)
        own_inputs, plain = self._inputs(own, own.typed(), evaluator), set()
        for at, id, input in zip(indexes, self._ids(own), own_inputs, strict=True):
            if is_mapped or _is_usable(input, evaluator):
                ids[at], inputs[at] = id, input
                plain.add(at)
        return plain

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
                if self._plan.reading.join or self._plan.reading.each:  # beside an `input`
                    column = _fill_absent(column, partial(_Table.column, name=name), source)
            if name in evaluator.list_fields and (table.headers or self._plan.reading.join):
                column = [cell if isinstance(cell := opened(v), list) else v for v in column]
            if not inputs:
                inputs = [{} if value is ABSENT else {name: value} for value in column]
                continue
            for input, value in zip(inputs, column, strict=True):
                if value is not ABSENT:
                    input[name] = value
        inputs = inputs or [{} for _ in table.records]
        evaluator.complete_inputs(inputs, typed.objects)
        return inputs

    def _expected(self, table: _Table, evaluator: Evaluator, faults: dict[int, Cause]) -> Column:
        """Adds to `faults` where a cell or a constant is not JSON."""
        chosen = self._chosen.get("expected")
        if chosen:
            column = [None if value is ABSENT else value for value in chosen(table)]
            column = list(map(opened, column)) if self._plan.reading.join else column
        else:
            column = table.column("expected", None)
        if table.headers is not None or "expected" in self._plan.reading.constants:
            parts = [] if chosen else _expected_headers(table.headers or ())
            for at, value in enumerate(column):
                if parts and value in (None, ""):
                    column[at] = _expected_cells(table.objects[at], parts, evaluator)
                elif isinstance(value, str):
                    try:
                        column[at] = loads(value) if value.strip() else None
                    except ValueError as error:
                        column[at], faults[at] = None, _expected_not_json(error)
        return column


def has_fields(input: JsonObject, evaluator: Evaluator) -> bool:
    needed = [field.name for field in evaluator.fields if field.is_text]
    if needed:
        return all(name in input for name in needed)
    return bool(input) or not evaluator.is_checking


def _is_usable(input: JsonObject, evaluator: Evaluator) -> bool:
    texts = (input.get(field.name) for field in evaluator.fields if field.is_text)
    return bool(input) and all(isinstance(text, str) for text in texts)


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


def named_evaluator(record: Record) -> str | None:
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
        if not all(table.objects):  # a record may be bare text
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


def _mapped(path: str, options: ReadOptions) -> Callable[[_Table], Column]:
    """A path that the user gave. It also reaches what --join supplies only when mapped."""
    own = _compile_path(path)
    if path == "@" and options.each:
        return lambda table: _fill_absent(_bare_elements(table), own, table)
    if not options.join:
        return own
    joined = _compile_path(f"{JOINED}.{path}")
    return lambda table: _fill_absent(own(table), joined, table)


def _bare_elements(table: _Table) -> Column:
    """The elements that are not objects, and so have no fields of their own."""
    return [
        each[VALUE] if list(each)[:3:2] == [VALUE, ELEMENT] else ABSENT for each in table.objects
    ]


def _compile_path(path: str) -> Callable[[_Table], Column]:
    follow = field_path(path).follow
    return lambda table: _fill_absent(table.column(path), lambda t: follow(t.records), table)


@lru_cache(maxsize=16)
def _expected_headers(headers: tuple[str, ...]) -> list[tuple[str, str]]:
    """Each header `expected.KEY`, with its key."""
    parts = ((header, *header.strip().partition(".")) for header in headers)
    return [(header, key) for header, start, _, key in parts if key and start.lower() == "expected"]


def _expected_cells(row: JsonObject, parts: list[tuple[str, str]], evaluator: Evaluator) -> Json:
    expected: JsonObject = {}
    for header, written in parts:
        key, cell = key_for(written, evaluator.output_fields), row[header]
        if key in evaluator.text_outputs:
            expected |= {key: cell} if cell else {}
        elif cell.strip():
            expected[key] = _cell_value(cell)
    return expected or None


def _cell_value(cell: str) -> Json:
    try:
        return loads(_SPREADSHEET_BOOLEANS.get(cell.strip(), cell))
    except ValueError:
        return cell


def _expected_not_json(error: ValueError) -> Cause:
    message = f"Expected JSON in “expected”; {error}."
    return Cause("expected-not-json", "Expected value is not JSON", message)


def _unknown_evaluator(named: str) -> Cause:
    message = f"Expected {listed(BUILT_IN, 'or')} in “evaluator”; found “{named[:60]}”."
    return Cause("unknown-evaluator", "Unknown evaluator", message)
