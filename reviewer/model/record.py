"""One record as a reader found it, before any evaluator has been chosen."""

from collections.abc import Iterable
from enum import StrEnum

from msgspec import Struct

from reviewer.model.jsonvalue import Json, JsonObject
from reviewer.model.result import Cause


class Shape(StrEnum):
    JSON = "json"  # `raw` is the JSON text of `value`
    TEXT = "text"  # `raw` is a line of plain text, and `value` that text
    ROW = "row"  # `value` maps a table's headers to the text of its cells
    OTHER = "other"  # `value` cannot be derived from `raw`


class Record(Struct, frozen=True, gc=False):
    """Workspaces store all of this, so that another evaluator can run without the file."""

    line: int | None  # where it starts, from 1; a sheet's row; None where there is no such place
    raw: bytes  # as the file has it, in UTF-8; JSON text for a binary format
    value: Json = None
    shape: Shape = Shape.JSON
    fault: Cause | None = None  # set when it cannot be evaluated
    # What a recognised tool log says of the record, so that it needs no mapping:
    id: str | None = None
    answer: str | None = None
    context: JsonObject | None = None  # "prompt" and "model", as text
    # Where `value` holds every scalar as its text (YAML), the same record with JSON's types:
    typed: Json = None


def size_of(records: Iterable[Record]) -> int:
    return sum([len(record.raw) for record in records])


def raw_text(raw: bytes) -> str:
    """A record's bytes as text. A byte that is not UTF-8 becomes U+DC80 to U+DCFF."""
    return raw.decode("utf-8", "surrogateescape")
