"""One record as a reader found it, before any evaluator has been chosen."""

from collections.abc import Iterable
from enum import StrEnum
from typing import TypeAlias

from msgspec import Struct

from reviewer.model.jsonvalue import Json, JsonObject
from reviewer.model.result import Cause, Finding

NO_ANSWER = "no-answer"

StoredValue: TypeAlias = tuple[str | bool, str | int | None]
"""A workbook's number, date or boolean as the file spells it, and its number format if known."""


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
    context: JsonObject | None = None  # "prompt", "model" and "target", as text
    # Where `value` holds every scalar as its text (YAML), the same record with JSON's types:
    typed: Json = None
    # These need an `id`, `answer`, `fault` or `typed`, so that plain files never test for them.
    stop: Finding | None = None  # the provider ended the answer abnormally, which holds the case
    facts: JsonObject | None = None  # keyed by `Fact`
    # Its id, answer and fault count only where its own fields do not give an evaluator its input.
    is_fallback: bool = False
    # By column, what lies behind the text of a sheet's cells. Only handing the file back reads it.
    stored: dict[str, StoredValue] | None = None


class Fact(StrEnum):
    """Fields that have one form for every tool's log. A record's own field of the name wins."""

    TURNS = "turns"  # [{"role", "content"}] as text; roles are system, user, assistant and tool
    TOOL_CALLS = "tool_calls"  # [{"name", "arguments"}] of the answer; arguments are JSON text
    TOOLS = "tools"  # those that the request offered, as the log has them
    STOP_REASON = "stop_reason"  # in the provider's own word, normal or not
    SCORERS = "scorers"  # [{"name", "value"}], and any "target", "answer" and "explanation"
    ASSERT = "assert"  # promptfoo's assertions for the test, as it stored them
    VARS = "vars"  # and its variables
    DEFAULT_TEST = "defaultTest"  # what a promptfoo configuration adds to each of its tests
    TEST = "test_key"  # the same for a test in another run of the tool, where ids are positions


def size_of(records: Iterable[Record]) -> int:
    return sum([len(record.raw) for record in records])


def raw_text(raw: bytes) -> str:
    """A record's bytes as text. A byte that is not UTF-8 becomes U+DC80 to U+DCFF."""
    return raw.decode("utf-8", "surrogateescape")
