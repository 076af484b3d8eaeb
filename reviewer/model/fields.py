"""A record's fields by path. A path may lead into a cell or string that holds JSON.

What --each and --join add is part of a record's value, so it is found like any other field.
"""

import json
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, reduce
from itertools import takewhile
from typing import Any

from reviewer.model.jsonvalue import Json, JsonObject, loads
from reviewer.model.record import Fact, Record, Shape

ABSENT: Any = object()
PARENT, ELEMENT, JOINED = "parent", "element", "joined"
VALUE = "value"  # the name of a record, or of an element, that is not an object

_DEEPEST = 6
_OPENS_JSON = re.compile(r"\s*[\[{]")
_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_STEP = re.compile(r"([^.\[\]]+)|\[(-?[0-9]{1,9})\]")
_PLAIN_STEPS = re.compile(r"[^.\[\]]+(\.[^.\[\]]+|\[-?[0-9]{1,9}\])+")
# The nodes of a JMESPath whose later children read what the first one gave, and not the record.
_CHAINS = {
    *("subexpression", "index_expression", "pipe"),
    *("projection", "value_projection", "filter_projection"),
}


class FieldPath:
    """A key or header that is spelled like the path comes first, and then the JMESPath."""

    def __init__(self, path: str) -> None:
        import jmespath

        self.path = path
        self.error: str | None = None  # why it is not a JMESPath
        self.roots: frozenset[str] = frozenset()  # the record's own keys that the JMESPath reads
        self._steps: list[str | int] | None = None
        try:
            self._tree = jmespath.compile(path).parsed
        except (jmespath.exceptions.JMESPathError, RecursionError) as error:
            self.error = str(error).splitlines()[0].removesuffix(":")
            if _PLAIN_STEPS.fullmatch(path):  # as 6b.answer, whose first key needs quotes
                self._steps = [key or int(index) for key, index in _STEP.findall(path)]
                self.roots = frozenset([str(self._steps[0])])
        else:
            self._steps, self.roots = _steps(self._tree), frozenset(_roots(self._tree))

    def of(self, record: Record) -> Json:
        """The value, or `ABSENT`."""
        value = member(record, self.path)
        return self.follow([record])[0] if value is ABSENT else value

    def follow(self, records: Sequence[Record]) -> list[Json]:
        """What the JMESPath gives for each record, with `ABSENT` for null."""
        if self.error and self._steps is None:
            return [ABSENT] * len(records)
        row = Shape.ROW
        values = [
            self._with_headers(value_with_facts(r))
            if r.shape is row
            else value_with_facts(r)
            if r.context or r.facts
            else r.value
            for r in records
        ]
        if self._steps is None:
            values = list(map(self._search_or_none, values))
        else:
            values = reduce(_take_step, self._steps, values)
        return [ABSENT if value is None else value for value in values]

    def search(self, value: Json, *, is_row: bool = False) -> Json:
        """Raises ValueError, TypeError or ArithmeticError, as for a function of the wrong type."""
        try:
            return _interpreter().visit(self._tree, self._with_headers(value) if is_row else value)
        except TypeError as error:  # the library lets Python's own out of a comparison
            advice = "a text is compared with another type; to_number(NAME) makes it a number"
            raise TypeError(advice) from error

    def _search_or_none(self, value: Json) -> Json:
        try:
            return self.search(value)
        except (ValueError, TypeError, ArithmeticError):
            return None

    def _with_headers(self, row: Json) -> Json:
        """The row with its cells also under the spelling that the path uses."""
        if not isinstance(row, dict) or self.roots <= row.keys():
            return row
        headers = tuple(row)
        return row | {
            name: row[key] for name in self.roots if (key := key_for(name, headers)) in row
        }


@lru_cache(maxsize=256)
def field_path(path: str) -> FieldPath:
    return FieldPath(path)


def fields_of(record: Record) -> JsonObject:
    """Every field by its path, in the record's order. `field_path(path).of(record)` gives one.

    An object is given as its members, and a list as one value. A text that holds a JSON object is
    given both as it is and as its members.
    """
    if not isinstance(record.value, dict):
        return {} if record.value is None else {"@": record.value}
    fields: JsonObject = {}
    for key, value in value_with_facts(record).items():
        if key != Fact.TEST or key in record.value:
            fields.update(_flatten(str(key), quoted(key), value, _DEEPEST))
    return fields


def value_with_facts(record: Record, *, typed: bool = False) -> Json:
    """The record's value, with what a log says of it where it has no field of that name."""
    value = record.typed if typed and record.typed is not None else record.value
    if not (record.context or record.facts) or not isinstance(value, dict):
        return value
    return value | (record.context or {}) | (record.facts or {}) | value


def with_fields(own: JsonObject, added: JsonObject, notices: dict[str, None]) -> JsonObject:
    """An own field that has an added one's name is numbered, as a repeated header is."""
    for name in added.keys() & own.keys():
        notices[f"The records' own field “{name}” is named “{name} (2)”."] = None
        own = {f"{key} (2)" if key == name else key: value for key, value in own.items()}
    return own | added


def own_columns(row: JsonObject) -> JsonObject:
    """A table's row without what --join added after its cells."""
    if isinstance(row.get(JOINED, ""), str):
        return row
    return dict(takewhile(lambda cell: cell[0] != JOINED, row.items()))


def _flatten(name: str, path: str, value: Json, levels: int) -> Iterator[tuple[str, Json]]:
    inner = opened(value) if levels else None
    members = inner if isinstance(inner, dict) else {}
    if not members or inner is not value:
        yield name, value
    for key, each in members.items():
        deeper = f"{path}.{quoted(key)}"
        yield from _flatten(deeper, deeper, each, levels - 1)


@lru_cache(maxsize=1024)
def quoted(key: str) -> str:
    """A key as a step of a JMESPath."""
    return key if _IDENTIFIER.fullmatch(key) else json.dumps(key, ensure_ascii=False)


def unquoted(path: str) -> str:
    """A path that is one quoted key, as that key is spelled in the file."""
    tree = field_path(path)
    return next((key for key in tree.roots if quoted(key) == path), path)


def opened(value: Json) -> Json:
    """The list or object that a text holds as JSON. Any other value is returned as it is."""
    if isinstance(value, str) and _OPENS_JSON.match(value):
        try:
            return loads(value)
        except ValueError:
            return value
    return value


def member(record: Record, name: str) -> Json:
    """The value under a key of the record itself, or `ABSENT`."""
    value = value_with_facts(record) if record.context or record.facts else record.value
    if not isinstance(value, dict):
        return ABSENT
    if name in value or record.shape is not Shape.ROW:
        return value.get(name, ABSENT)
    return value.get(key_for(name, tuple(value)), ABSENT)


@lru_cache(maxsize=256)
def key_for(name: str, headers: tuple[str, ...] | None) -> str:
    """A header matches whatever its letter case and padding."""
    if headers is None or name in headers:
        return name
    wanted = name.strip().casefold()
    return next((header for header in headers if header.strip().casefold() == wanted), name)


def _steps(node: Json) -> list[str | int] | None:
    """A JMESPath's keys and indexes, or None if it has more. The library is far slower on those."""
    if node["type"] in ("field", "index"):
        return [node["value"]]
    if node["type"] not in ("subexpression", "index_expression", "identity", "current"):
        return None
    parts = list(map(_steps, node["children"]))
    return None if None in parts else [step for part in parts for step in part or ()]


def _roots(node: Json) -> Iterator[str]:
    if node["type"] == "field":
        yield node["value"]
    elif node["type"] not in ("expref", "slice"):
        for child in node["children"][: 1 if node["type"] in _CHAINS else None]:
            yield from _roots(child)


def _take_step(values: list[Json], step: str | int) -> list[Json]:
    if isinstance(step, str):
        return [v.get(step) if isinstance(v, dict) else _inside(v, step) for v in values]
    lists = (v if isinstance(v, list) else opened(v) for v in values)
    return [v[step] if isinstance(v, list) and -len(v) <= step < len(v) else None for v in lists]


def _inside(value: Json, key: str) -> Json:
    value = opened(value)
    return value.get(key) if isinstance(value, dict) else None


@lru_cache(maxsize=1)
def _interpreter() -> Any:
    from jmespath.visitor import TreeInterpreter

    class Interpreter(TreeInterpreter):
        """Opens a text that holds JSON wherever a step needs a list or an object."""

        def visit_field(self, node: Json, value: Json) -> Json:
            key = node["value"]
            return value.get(key) if isinstance(value, dict) else _inside(value, key)

        def visit_index(self, node: Json, value: Json) -> Json:
            return super().visit_index(node, opened(value))

        def visit_slice(self, node: Json, value: Json) -> Json:
            return super().visit_slice(node, opened(value))

        def visit_projection(self, node: Json, value: Json) -> Json:
            return super().visit_projection(self._with_opened_base(node, value), value)

        def visit_value_projection(self, node: Json, value: Json) -> Json:
            return super().visit_value_projection(self._with_opened_base(node, value), value)

        def visit_filter_projection(self, node: Json, value: Json) -> Json:
            return super().visit_filter_projection(self._with_opened_base(node, value), value)

        def visit_flatten(self, node: Json, value: Json) -> Json:
            return super().visit_flatten(self._with_opened_base(node, value), value)

        def _with_opened_base(self, node: Json, value: Json) -> Json:
            base, *rest = node["children"]
            literal = {"type": "literal", "value": opened(self.visit(base, value))}
            return {"children": [literal, *rest]}

    return Interpreter()
