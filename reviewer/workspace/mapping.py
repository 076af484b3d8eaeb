"""From record to input: which evaluator reads a record, and where its fields are."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from reviewer.evaluators import BUILT_IN, Evaluator, rebuild
from reviewer.model.errors import RefusedError, UnclearFieldsError
from reviewer.model.jsonvalue import Json, JsonObject, as_text, loads
from reviewer.model.reading import Plan, Reading
from reviewer.model.record import Record, Shape
from reviewer.model.result import Cause
from reviewer.model.words import listed

ABSENT = object()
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

    def __call__(self, record: Record) -> Mapped:
        plan, evaluator, fault = self._plan, self.evaluator, record.fault
        opened_with = plan.opened_with
        if plan.per_record or plan.opened_per_record:
            named = _member(record, "evaluator")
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
                expected = self._expected(record)
            except ValueError as error:
                message = f"Expected JSON in “expected”; {error}."
                fault = Cause("expected-not-json", "Expected value is not JSON", message)
        return Mapped(evaluator, id, self.input(record, evaluator), expected, fault)

    def input(self, record: Record, evaluator: Evaluator) -> JsonObject:
        found = {}
        for field in evaluator.fields:
            value = self._chosen(record, field.name)
            if value is ABSENT and field.name not in self._getters:
                value = _field(record, field.name, field.name == evaluator.main_field)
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
            id = _member(record, "id") if record.id is None else record.id
        return None if id is ABSENT or id is None or id == "" else as_text(id)

    def _expected(self, record: Record) -> Json:
        if record.typed is not None:
            record = Record(record.line, record.raw, record.typed)
        expected = self._chosen(record, "expected")
        is_text = record.shape is Shape.ROW or "expected" in self._plan.reading.constants
        if expected is ABSENT and "expected" not in self._getters:
            expected = _member(record, "expected")
            if record.shape is Shape.ROW and expected in (ABSENT, ""):
                return _expected_columns(record.value)
        if expected is ABSENT:
            return None
        if is_text and isinstance(expected, str):
            return loads(expected) if expected.strip() else None
        return expected


def _member(record: Record, name: str) -> Json:
    """A key of the record itself. A header matches whatever its letter case and padding."""
    value = record.value
    if not isinstance(value, dict):
        return ABSENT
    if name in value or record.shape is not Shape.ROW:
        return value.get(name, ABSENT)
    wanted = name.strip().casefold()
    return next((value[key] for key in value if key.strip().casefold() == wanted), ABSENT)


def _field(record: Record, name: str, is_main: bool) -> Json:
    if is_main and record.answer is not None:
        return record.answer
    if isinstance(record.value, str):
        return record.value if is_main else ABSENT
    inner = record.value.get("input") if isinstance(record.value, dict) else None
    return inner.get(name, ABSENT) if isinstance(inner, dict) else _member(record, name)


def _getter(path: str) -> Getter:
    import jmespath

    try:
        search = jmespath.compile(path).search
    except jmespath.exceptions.JMESPathError:
        search = None  # it may still be a column's name

    def get(record: Record) -> Json:
        value = _member(record, path)
        if value is not ABSENT or search is None:
            return value
        try:
            value = search(record.value)
        except jmespath.exceptions.JMESPathError:
            return ABSENT
        return ABSENT if value is None else value

    return get


def _expected_columns(row: JsonObject) -> JsonObject | None:
    expected = {}
    for header, cell in row.items():
        prefix, _, key = header.strip().partition(".")
        if key and prefix.casefold() == "expected" and cell != "":
            try:
                expected[key] = loads(cell)
            except ValueError:
                expected[key] = cell
    return expected or None


def _unknown_evaluator(named: Json) -> Cause:
    message = f"Expected {listed(BUILT_IN, 'or')} in “evaluator”; found “{as_text(named)[:60]}”."
    return Cause("unknown-evaluator", "Unknown evaluator", message)


def has_fields(input: JsonObject, evaluator: Evaluator) -> bool:
    needed = [field.name for field in evaluator.fields if field.is_text]
    return all(name in input for name in needed) if needed else bool(input)


def field_paths(sample: Iterable[Record]) -> list[str]:
    """What --map could name in these records, in the order first seen."""
    paths: dict[str, None] = {}
    for record in sample:
        if isinstance(record.value, dict):
            for key, value in record.value.items():
                paths[key] = None
                if isinstance(value, dict):
                    paths.update((f"{key}.{inner}", None) for inner in value)
    return list(paths)


def describe_fields(sample: Iterable[Record]) -> str:
    paths = field_paths(sample)
    return f"Its fields are {listed(paths)}." if paths else "Its records have no named fields."


def choose_plan(
    name: str, sample: Sequence[Record], reading: Reading, evaluator: Evaluator | None
) -> Plan:
    """Settle the evaluator: the one given, else the records' own, else by their fields."""
    per_record = False
    if evaluator is None:
        own = (_member(record, "evaluator") for record in sample)
        named = [each for each in own if isinstance(each, str) and each in BUILT_IN]
        per_record = bool(named)
        unnamed = [record for record in sample if _member(record, "evaluator") is ABSENT]
        fitting = fitting_evaluators(unnamed or sample, reading)
        if len(fitting) == 1 and (unnamed or not named):
            evaluator = fitting[0]
        elif named or not sample:
            evaluator = BUILT_IN[named[0]] if named else next(iter(BUILT_IN.values()))
        else:
            raise UnclearFieldsError(_why_unclear(name, sample, fitting))
    return Plan(reading, evaluator.definition(), per_record, evaluator.name, per_record)


def fitting_evaluators(sample: Sequence[Record], reading: Reading) -> list[Evaluator]:
    """Those whose fields occur. One that needs no field fits only where nothing else does."""
    mapper = Mapper(Plan(reading, next(iter(BUILT_IN.values())).definition()))
    fitting = [
        evaluator
        for evaluator in BUILT_IN.values()
        if any(has_fields(mapper.input(record, evaluator), evaluator) for record in sample)
    ]
    chosen = (reading.paths.keys() | reading.constants.keys()) - {"id", "expected"}
    fitting = [e for e in fitting if chosen <= {field.name for field in e.fields}] or fitting
    return [e for e in fitting if any(field.is_text for field in e.fields)] or fitting


def _why_unclear(name: str, sample: Sequence[Record], fitting: Sequence[Evaluator]) -> str:
    if fitting:
        choices = listed((evaluator.name for evaluator in fitting), "or")
        return f"{name}: its records fit more than one evaluator. Choose {choices}."
    needs = "; ".join(
        f"{evaluator.name} reads {listed(field.name for field in evaluator.fields)}"
        for evaluator in BUILT_IN.values()
    )
    return f"{name}: no evaluator fits its records ({needs}). {describe_fields(sample)}"


def check_names(reading: Reading, plan: Plan) -> None:
    """Refuse a --map or --set that nothing would read, which is most likely a typing error."""
    evaluators = BUILT_IN.values() if plan.per_record else [rebuild(plan.evaluator)]
    known = [*(field.name for each in evaluators for field in each.fields), "id", "expected"]
    for name in (*reading.paths, *reading.constants):
        if name not in known:
            raise RefusedError(
                f"{plan.evaluator['name']} has no field “{name}”. Use {listed(known, 'or')}."
            )
        if name in reading.paths and name in reading.constants:
            raise RefusedError(f"“{name}” is both mapped and set. Choose one.")
