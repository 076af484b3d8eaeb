"""Parquet tables. They are read some rows at a time, and each row becomes a JSON object."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from reviewer.model.jsonvalue import JsonObject, dumps, each_line
from reviewer.model.record import Record
from reviewer.readers.content import Content
from reviewer.readers.json_parser import json_record

SUFFIXES = (".parquet", ".pq")
_BATCH_ROWS = 256


def recognises(content: Content) -> bool:
    return content.start.startswith(b"PAR1") and (
        content.start[4:5] in (b"\x15", b"\0") or content.suffix in SUFFIXES
    )


def read(content: Content) -> Iterator[Record]:
    from arro3.core import DataType
    from arro3.io import read_parquet, write_ndjson

    file = content.file()
    is_bytes = DataType.is_binary, DataType.is_large_binary, DataType.is_binary_view
    with _reporting_damage(content, 0):
        reader = read_parquet(file, batch_size=_BATCH_ROWS)
        types = dict(zip(reader.schema.names, reader.schema.types, strict=True))
        is_ambiguous = len(types) < len(reader.schema.names)
    if is_ambiguous:
        raise content.error("two columns have the same name. Rename one")
    binary = [name for name, type in types.items() if any(test(type) for test in is_bytes)]
    done = 0
    while True:
        lines = io.BytesIO()
        with _reporting_damage(content, done):
            if (batch := next(reader, None)) is None:
                return
            write_ndjson(batch, lines, explicit_nulls=True)
        content.note_position()
        for raw in each_line(lines.getvalue()):
            record, done = json_record(None, raw), done + 1
            if binary and record.fault is None:
                value = _with_texts(record.value, binary)
                record = Record(None, dumps(value), value)
            yield record


def _with_texts(row: JsonObject, binary: list[str]) -> JsonObject:
    """Some programs save text as bytes, which arrive as hexadecimal. Other bytes stay so."""
    for name in binary:
        with suppress(UnicodeDecodeError):
            row[name] = row[name] and bytes.fromhex(row[name]).decode()
    return row


@contextmanager
def _reporting_damage(content: Content, rows: int) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # A panic in the library's Rust code is not an Exception, and its class cannot be imported.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        place = f" after row {rows:,}" if rows else ""
        cause = " ".join(str(error).split())[:200]
        raise content.error(
            f"this Parquet file is damaged, cut off or of an unsupported kind{place} ({cause})"
        ) from error
