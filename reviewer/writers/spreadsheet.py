"""Cases as a table. It is for reading: only the JSON formats keep every text exact."""

from collections.abc import Iterable

from reviewer.model.item import Item
from reviewer.model.jsonvalue import Json
from reviewer.writers.json_export import Heading
from reviewer.writers.tables import Table

_LEADING_COLUMNS = ["case", "id", "file", "line", "evaluator"]
_TRAILING_COLUMNS = [
    *("output", "outcome", "cause", "message", "expected", "agrees", "state", "verdict"),
    *("note", "reviewer", "at", "fixed input", "fixed expected", "raw", "key", "comments"),
    "origin",
]


def case_table(heading: Heading, items: Iterable[Item]) -> Table:
    inputs = (f"input.{name}" for name in heading.fields)
    rows = (_row(item, heading.fields) for item in items)
    columns = [*_LEADING_COLUMNS, *inputs, *_TRAILING_COLUMNS]
    return Table(heading.scope.capitalize(), columns, rows, guards_numbers=True)


def decided(item: Item, name: str) -> str:
    """The decision's value, or those of all sides of a conflict."""
    sides = [item.decision] if item.decision else item.conflict
    values = [getattr(side, name) or "" for side in sides]
    return " | ".join(map(str, values)) if any(values) else ""


def note_of(item: Item) -> str:
    return item.decision.note if item.decision else decided(item, "note") or item.note


def _row(item: Item, fields: Iterable[str]) -> list[Json]:
    cause, fix = item.cause, (item.decision and item.decision.fix) or {}
    return [
        *(item.case, item.id, item.source.file, item.source.line, item.evaluator),
        *map(item.input.get, fields),
        *(item.output, item.outcome, item.reason, cause and cause.message),
        *(item.expected, item.agrees, item.state, decided(item, "verdict"), note_of(item)),
        *(decided(item, "reviewer"), decided(item, "at")),
        *(fix.get("input"), fix.get("expected"), item.raw, item.key),
        "\n".join(f"{comment.reviewer}: {comment.text}" for comment in item.comments),
        decided(item, "origin"),
    ]
