"""CSV for spreadsheet programs. It is for reading: only the JSON formats keep every text exact."""

import codecs
import csv
import re
from collections.abc import Iterable
from typing import BinaryIO

from reviewer.model.item import Item
from reviewer.model.jsonvalue import Json, as_text
from reviewer.model.markers import marker
from reviewer.writers.json_export import Heading

_MAX_CELL = 32_767  # UTF-16 units; past this, Excel spills a cell into the following rows
_FORMULA = re.compile(r"[\t\r\n]|[\s\ufeff\u200b]*[=+\-@＝＋－＠]")
# Where Excel expects semicolons it ignores these quotes, and a cell can begin inside a text.
# Only what could call a function or a program is guarded there, to leave lists readable.
_INNER_CALL = re.compile(
    r'(?<=[;\t\r\n])(?=[ "]*+[=+\-@](?:[^;\t\r\n]*\w\(|[^;\t\r\n|]*+\|[^;\t\r\n!]*+!))'
)
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff]")
_LEADING_COLUMNS = ["case", "id", "file", "line", "evaluator"]
_TRAILING_COLUMNS = [
    *("output", "outcome", "cause", "message", "expected", "agrees", "state", "verdict"),
    *("note", "reviewer", "at", "fixed input", "fixed expected", "raw", "key", "comments"),
]


def write_csv(file: BinaryIO, heading: Heading, items: Iterable[Item]) -> None:
    file.write(codecs.BOM_UTF8)  # without it, Excel reads the system's old code page
    writer = csv.writer(codecs.getwriter("utf-8")(file), quoting=csv.QUOTE_ALL)
    writer.writerow(
        map(
            _cell,
            [*_LEADING_COLUMNS, *(f"input.{name}" for name in heading.fields), *_TRAILING_COLUMNS],
        )
    )
    for item in items:
        writer.writerow(map(_cell, _row(item, heading.fields)))


def _row(item: Item, fields: Iterable[str]) -> list[Json]:
    cause, decision = item.cause, item.decision
    fix = (decision and decision.fix) or {}

    def decided(name: str) -> str:
        """The decision's value, or those of all sides of a conflict."""
        values = [getattr(side, name) for side in ([decision] if decision else item.conflict)]
        return " | ".join(values) if any(values) else ""

    return [
        *(item.case, item.id, item.source.file, item.source.line, item.evaluator),
        *map(item.input.get, fields),
        *(item.output, item.outcome, item.reason, cause and cause.message),
        *(item.expected, item.agrees, item.state, decided("verdict")),
        decision.note if decision else decided("note") or item.note,
        *(decided("reviewer"), decided("at")),
        *(fix.get("input"), fix.get("expected"), item.raw, item.key),
        "\n".join(f"{comment.reviewer}: {comment.text}" for comment in item.comments),
    ]


def _cell(value: Json) -> str:
    text = "" if value is None else as_text(value)
    whole = len(text)
    text = _UNWRITABLE.sub(lambda found: marker(found[0]), text[: _MAX_CELL + 1])
    text = _INNER_CALL.sub("'", text)
    if len(text) > _MAX_CELL // 2 and len(units := text.encode("utf-16-le")) >= 2 * _MAX_CELL:
        text = units[: 2 * (_MAX_CELL - 100)].decode("utf-16-le", "ignore")
        text += f"… [cut; the JSON export has all {whole:,} characters]"
    return f"'{text}" if _FORMULA.match(text) else text
