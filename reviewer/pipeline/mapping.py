"""From record to input: which evaluator reads a record, and where its fields are."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from reviewer.evaluators import BUILT_IN, Evaluator, rebuild
from reviewer.model.jsonvalue import Json, JsonObject, as_text, loads
from reviewer.model.read_options import Plan
from reviewer.model.record import Record, Shape
from reviewer.model.result import Cause
from reviewer.model.words import listed

ABSENT = object()
_SPREADSHEET_BOOLEANS = {"TRUE": "true", "FALSE": "false", "True": "true", "False": "false"}
Getter = Callable[[Record], Json]


class Mapped(NamedTuple):
    evaluator: Evaluator
    id: str | None
    input: JsonObject
    expected: Json
    fault: Cause | None


class Mapper:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.evaluator = rebuild(plan.evaluator)
        self._getters = {name: _getter(path) for name, path in plan.reading.paths.items()}
        self._paths = {f.name: _getter(f.name) for f in self.evaluator.fields if f.is_path}

    @property
    def is_plain(self) -> bool:
        """Whether a JSON object's fields are simply its own keys, or those of its `input`."""
        plan = self._plan
        is_chosen = self._getters or self._paths or plan.reading.constants
        is_mixed = plan.per_record or plan.opened_per_record
        return not is_chosen and not is_mixed and plan.opened_with == self.evaluator.name

    def __call__(self, record: Record) -> Mapped:
        plan, evaluator, fault = self._plan, self.evaluator, record.fault
        opened_with = plan.opened_with
        if plan.per_record or plan.opened_per_record:
            named = member(record, "evaluator")
            if isinstance(named, str) and named in BUILT_IN:
                evaluator = BUILT_IN[named] if plan.per_record else evaluator
                opened_with = named if plan.opened_per_record else opened_with
            elif plan.per_record and named not in (ABSENT, None, ""):
                fault = fault or _unknown_evaluator(named)
        id = self._id(record)
        if record.fault:
            return Mapped(evaluator, id, {}, None, record.fault)
        expected = None
        if evaluator.name == opened_with:
            try:
                expected = self._expected(record, evaluator)
            except ValueError as error:
                message = f"Expected JSON in “expected”; {error}."
                fault = Cause("expected-not-json", "Expected value is not JSON", message)
        return Mapped(evaluator, id, self.input(record, evaluator), expected, fault)

    def input(self, record: Record, evaluator: Evaluator) -> JsonObject:
        found = {}
        for field in evaluator.fields:
            # A rule compares the words of a list, so for it even those stay as they were written.
            source = record if field.is_text or evaluator.is_editable else _typed(record)
            value = self._chosen(source, field.name)
            if value is ABSENT and field.name not in self._getters:
                value = _field(source, field.name, field.name == evaluator.main_field)
                if value is ABSENT and field.is_path:
                    value = self._paths[field.name](source)
            if value is not ABSENT:
                found[field.name] = value
        return found

    def _chosen(self, record: Record, name: str) -> Json:
        """The value that --map or --set gives."""
        if name in self._getters:
            return self._getters[name](record)
        return self._plan.reading.constants.get(name, ABSENT)

    def _id(self, record: Record) -> str | None:
        id = self._chosen(record, "id")
        if id is ABSENT and "id" not in self._getters:
            id = member(record, "id") if record.id is None else record.id
        return None if id is ABSENT or id is None or id == "" else as_text(id)

    def _expected(self, record: Record, evaluator: Evaluator) -> Json:
        record = _typed(record)
        expected = self._chosen(record, "expected")
        is_text = record.shape is Shape.ROW or "expected" in self._plan.reading.constants
        if expected is ABSENT and "expected" not in self._getters:
            expected = member(record, "expected")
            if record.shape is Shape.ROW and expected in (ABSENT, ""):
                return _expected_columns(record.value, evaluator.text_outputs)
        if expected is ABSENT:
            return None
        if is_text and isinstance(expected, str):
            return loads(expected) if expected.strip() else None
        return expected


def has_expected(row: Record) -> bool:
    """Whether a table has any column of expected values."""
    return member(row, "expected") is not ABSENT or bool(_expected_headers(tuple(row.value)))


def header_for(row: Record, name: str) -> str | None:
    return name if name in row.value else _header(tuple(row.value), name)


def member(record: Record, name: str) -> Json:
    """A key of the record itself. A header matches whatever its letter case and padding."""
    value = record.value
    if not isinstance(value, dict):
        return ABSENT
    if name in value or record.shape is not Shape.ROW:
        return value.get(name, ABSENT)
    return value.get(_header(tuple(value), name), ABSENT)


@lru_cache(maxsize=256)
def _header(headers: tuple[str, ...], name: str) -> str | None:
    wanted = name.strip().casefold()
    return next((header for header in headers if header.strip().casefold() == wanted), None)


def _field(record: Record, name: str, is_main: bool) -> Json:
    if is_main and record.answer is not None:
        return record.answer
    if isinstance(record.value, str):
        return record.value if is_main else ABSENT
    inner = record.value.get("input") if isinstance(record.value, dict) else None
    if isinstance(inner, dict):
        return inner.get(name, ABSENT)
    value = member(record, name)
    return (
        _in_input_columns(record, name) if value is ABSENT and record.shape is Shape.ROW else value
    )


def _in_input_columns(row: Record, name: str) -> Json:
    """As with `expected`: a column `input.NAME`, or a column `input` of JSON."""
    value, cell = member(row, f"input.{name}"), member(row, "input")
    inner = _cell_value(cell) if value is ABSENT and isinstance(cell, str) else None
    return inner.get(name, ABSENT) if isinstance(inner, dict) else value


def _typed(record: Record) -> Record:
    return record if record.typed is None else Record(record.line, record.raw, record.typed)


def _getter(path: str) -> Getter:
    import jmespath

    try:
        search = jmespath.compile(path).search
    except jmespath.exceptions.JMESPathError:
        search = None  # it may still be a column's name

    def get(record: Record) -> Json:
        value = member(record, path)
        if value is not ABSENT or search is None:
            return value
        try:
            value = search(record.value)
        except (ValueError, TypeError, ArithmeticError):  # as from comparing text with a number
            return ABSENT
        return ABSENT if value is None else value

    return get


def _expected_columns(row: JsonObject, texts: frozenset[str]) -> JsonObject | None:
    expected = {}
    for header, key in _expected_headers(tuple(row)):
        if (cell := row[header]) != "":
            expected[key] = cell if key in texts else _cell_value(cell)
    return expected or None


def _cell_value(cell: str) -> Json:
    try:
        return loads(_SPREADSHEET_BOOLEANS.get(cell, cell))
    except ValueError:
        return cell


@lru_cache(maxsize=16)
def _expected_headers(headers: tuple[str, ...]) -> list[tuple[str, str]]:
    parts = ((header, *header.strip().partition(".")) for header in headers)
    return [(header, key) for header, start, _, key in parts if key and start.lower() == "expected"]


def _unknown_evaluator(named: Json) -> Cause:
    message = f"Expected {listed(BUILT_IN, 'or')} in “evaluator”; found “{as_text(named)[:60]}”."
    return Cause("unknown-evaluator", "Unknown evaluator", message)
