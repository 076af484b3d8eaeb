"""What `Mapper` does for one record, done for many at once where nothing is mapped or set."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from reviewer.evaluators import Evaluator
from reviewer.model.jsonvalue import Json, JsonObject, as_text
from reviewer.model.record import Record, Shape
from reviewer.pipeline.mapping import has_expected, header_for


class Columns(NamedTuple):
    ids: list[str | None]
    inputs: list[JsonObject]
    expected: list[Json]


class Objects:
    """JSON objects, whose fields are their own keys or those of their `input`."""

    def __init__(self, names: list[str]) -> None:
        self._names = names

    def others(self, records: Sequence[Record]) -> list[int]:
        json = Shape.JSON
        return [
            index
            for index, record in enumerate(records)
            if type(record.value) is not dict
            or record.shape is not json
            or record.fault is not None
            or record.answer is not None
            or record.id is not None
            or record.typed is not None
        ]

    def columns(self, records: Sequence[Record]) -> Columns:
        values = [record.value for record in records]
        holders = [inner if type(inner := v.get("input")) is dict else v for v in values]
        ids = [
            (id or None) if type(id := v.get("id")) is str or id is None else as_text(id)
            for v in values
        ]
        inputs = _picked(holders, [(name, name) for name in self._names])
        return Columns(ids, inputs, [value.get("expected") for value in values])


class Rows:
    """Rows with the headers of `first`: one for each field, and none for an expected value."""

    def __init__(self, names: list[str], first: Record) -> None:
        self._headers = list(first.value)
        self._id = header_for(first, "id")
        self._fields = [(name, header_for(first, name) or name) for name in names]

    def others(self, records: Sequence[Record]) -> list[int]:
        row, headers = Shape.ROW, self._headers
        return [
            index
            for index, record in enumerate(records)
            if record.shape is not row or record.fault is not None or list(record.value) != headers
        ]

    def columns(self, records: Sequence[Record]) -> Columns:
        rows, id = [record.value for record in records], self._id
        ids = [row.get(id) or None for row in rows]
        return Columns(ids, _picked(rows, self._fields), [None] * len(rows))


def shortcut_for(first: Record, evaluator: Evaluator) -> Objects | Rows | None:
    names = [field.name for field in evaluator.fields]
    if first.shape is not Shape.ROW:
        return Objects(names)
    if first.fault or has_expected(first) or not all(header_for(first, name) for name in names):
        return None
    return Rows(names, first)


def _hold_only(holders: list[JsonObject], names: list[str]) -> bool:
    """Whether each has just these keys, in this order."""
    is_likely = list(holders[0]) == names
    return is_likely and list(chain.from_iterable(holders)) == names * len(holders)


def _picked(holders: list[JsonObject], fields: list[tuple[str, str]]) -> list[JsonObject]:
    """Each field's name with the value under its key, where there is one."""
    if all(name == key for name, key in fields) and _hold_only(holders, [n for n, _ in fields]):
        return holders
    if len(fields) == 1:
        [(name, key)] = fields
        return [{name: holder[key]} if key in holder else {} for holder in holders]
    inputs: list[JsonObject] = [{} for _ in holders]
    for name, key in fields:
        for input, holder in zip(inputs, holders, strict=True):
            if key in holder:
                input[name] = holder[key]
    return inputs
