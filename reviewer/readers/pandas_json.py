"""The tables that pandas saves as JSON: by columns, which is its default, and "split"."""

import json
import re
from collections.abc import Iterator

from msgspec.structs import replace

from reviewer.model.jsonvalue import Json, JsonObject, TooDeepError, as_text, dumps, loads
from reviewer.model.limits import RECORD_BYTES
from reviewer.model.record import Record
from reviewer.model.words import count
from reviewer.readers import faults
from reviewer.readers.content import Content
from reviewer.readers.json_comments import without_comments
from reviewer.readers.json_parser import describe
from reviewer.readers.table import COMMON_COLUMNS, mapped_names

_SPLIT_KEYS = {"columns", "index", "data"}
_ROW_NUMBER = re.compile(r"-?[0-9]+")
_TEXT_COLUMNS = COMMON_COLUMNS - {"input", "expected", "status", "data"}


def recognises(document: JsonObject, content: Content) -> bool:
    """`document` may be only the start of a large file."""
    options = content.options
    # A path that leads into the document shows that the user takes it for one record.
    starts = (mapped_names(options) - set(options.paths.values())) & document.keys()
    if options.each and (options.each == "@" or options.each in _SPLIT_KEYS & document.keys()):
        return False
    if _is_split(document):
        return not starts
    columns = list(document.values())
    if not columns or not all(isinstance(column, dict) and column for column in columns):
        return False
    labels = columns[0].keys()
    steps = {step for path in options.paths.values() for step in re.split(r'[."]+', path)[1:]}
    if (starts and steps & labels) or not all(column.keys() <= labels for column in columns):
        return False
    if all(map(_ROW_NUMBER.fullmatch, labels)):
        return True
    # With named rows, only the names tell columns from records that are keyed by id.
    wanted = _TEXT_COLUMNS | mapped_names(options)
    return len(labels) > 1 and bool(wanted & document.keys()) and not wanted & labels


def _is_split(document: JsonObject) -> bool:
    if not (isinstance(document.get("columns"), list) and {"columns"} < document.keys()):
        return False
    rows = document.get("data") or [[]]
    return document.keys() <= _SPLIT_KEYS and isinstance(rows, list) and isinstance(rows[0], list)


def read(content: Content) -> Iterator[Record]:
    document = _whole_document(content)
    labels, rows = (_split if _is_split(document) else _by_columns)(document, content)
    is_numbered = all(as_text(label) == str(number) for number, label in enumerate(labels))
    for number, (label, row) in enumerate(zip(labels, rows, strict=True), 1):
        content.progress = number / len(labels)
        if isinstance(row, Record):
            yield row
            continue
        value = row if is_numbered or "index" in row else {"index": label, **row}
        record = Record(None, dumps(value), value)
        if len(record.raw) > RECORD_BYTES:
            record = faults.oversized(None, record.raw)
        yield record if is_numbered or "id" in row else replace(record, id=as_text(label))


def _whole_document(content: Content) -> JsonObject:
    try:
        document: JsonObject = loads(without_comments(content.read_all().decode()))
    except json.JSONDecodeError as error:
        raise content.error(f"broken JSON, {describe(error)}", error.lineno) from None
    except UnicodeDecodeError as error:
        raise content.error(f"byte {error.start + 1:,} is not {content.encoding} text") from None
    except TooDeepError:
        raise content.error(f"the table is nested past {faults.NESTING_LIMIT}") from None
    return document


def _by_columns(
    document: JsonObject, content: Content
) -> tuple[list[Json], Iterator[JsonObject | Record]]:
    for name, column in document.items():
        if not isinstance(column, dict):
            raise content.error(f"“{name[:60]}” is not a column, as the keys before it are")
    labels = list(dict.fromkeys(label for column in document.values() for label in column))
    return labels, (
        {name: column[label] for name, column in document.items() if label in column}
        for label in labels
    )


def _split(
    document: JsonObject, content: Content
) -> tuple[list[Json], Iterator[JsonObject | Record]]:
    names, rows = list(map(as_text, document["columns"])), document.get("data") or []
    if repeated := [name for at, name in enumerate(names) if name in names[:at]]:
        raise content.error(f"two columns have the name “{repeated[0][:60]}”. Rename one")
    labels = document.get("index", list(range(len(rows))))
    if not isinstance(labels, list) or len(labels) != len(rows):
        raise content.error(
            f"“index” does not have one label for each of {count(len(rows), 'row')}"
        )

    def row_of(number: int, cells: Json) -> JsonObject | Record:
        if isinstance(cells, list) and len(cells) == len(names):
            return dict(zip(names, cells, strict=True))
        message = f"Row {number:,} does not have one value for each of the {len(names):,} columns."
        return faults.broken("not-a-record", None, dumps(cells), message)

    return labels, (row_of(number, cells) for number, cells in enumerate(rows, 1))
