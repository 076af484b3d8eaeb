"""Raw records, kept in compressed blocks: nothing queries them, and a row each slows an import.

A block has the id of its first record. It is a Zstandard frame of a MessagePack array of three
arrays: lines, raw texts and details. A record that was removed leaves nil in all three.
"""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import repeat
from typing import Any, Literal, cast

import msgspec
from msgspec import Struct, msgpack

from reviewer.model.jsonvalue import dumps, loads_own
from reviewer.model.record import Record, Shape, raw_text
from reviewer.model.result import Cause, Finding
from reviewer.model.run import Run
from reviewer.store.database import Database, decoding
from reviewer.store.encoding import next_size
from reviewer.store.row_ids import position_of, row_id, run_of

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_BLOCK_BYTES = 32 << 10
_BLOCK_RECORDS = 256
_COMPRESSION: dict[int, int] = {
    zstd.CompressionParameter.compression_level: -3,
    zstd.CompressionParameter.checksum_flag: 1,
}
_JSON, _TEXT = Shape.JSON, Shape.TEXT  # Python 3.11 is slow to look up a member
_NO_EXTRAS = (None,) * 5
_TEXT_DETAIL = dumps({"shape": _TEXT.value})


class _Block(Struct, array_like=True, gc=False):
    lines: list[int | None]
    raws: list[bytes | None]
    details: list[bytes | None]

    def remove(self, index: int) -> None:
        self.lines[index] = self.raws[index] = self.details[index] = None


class _RowDetail(Struct, forbid_unknown_fields=True, gc=False):
    """The detail of a table's row that has nothing but its cells."""

    shape: Literal["row"]
    value: dict[str, str]
    stored: msgspec.Raw = msgspec.Raw()  # left unparsed


_decode_rows = msgspec.json.Decoder(list[_RowDetail]).decode
_compressor = zstd.ZstdCompressor(options=_COMPRESSION)  # takes a lock for each whole frame
_decode_block = msgpack.Decoder(_Block).decode


def pack(records: Sequence[Record], *, singly: bool = False) -> dict[int, bytes]:
    """Blocks, by the index of their first record. Only `singly` packed ones can be interleaved."""
    lines = [record.line for record in records]
    raws = [record.raw for record in records]
    details = [
        None
        if r.shape is _JSON
        and r.fault is None
        and r.id is None
        and r.answer is None
        and r.context is None
        and r.typed is None
        else _detail(r)
        for r in records
    ]
    fitting = _BLOCK_BYTES * len(raws) // (sum(map(len, raws)) + 1)
    size = 1 if singly else max(1, min(fitting, _BLOCK_RECORDS))
    return {
        at: _compress([column[at : at + size] for column in (lines, raws, details)])
        for at in range(0, len(raws), size)
    }


def _compress(block: object) -> bytes:
    return compress(msgpack.encode(block))


def compress(data: bytes) -> bytes:
    return _compressor.compress(data, _compressor.FLUSH_FRAME)


def decompress(db: Database, frame: bytes) -> bytes:
    try:
        return zstd.decompress(frame)
    except (zstd.ZstdError, TypeError) as error:
        raise db.damaged() from error


@decoding
def _unpack(db: Database, packed: bytes) -> _Block:
    return _decode_block(decompress(db, packed))


def insert(db: Database, blocks: dict[int, bytes]) -> None:
    db.insert("records", 2, [value for row in blocks.items() for value in row])


@decoding
def read(db: Database, ids: Iterable[int], *, parse: bool) -> dict[int, Record]:
    """Each record that still exists. Without `parse`, a JSON record's value is left out."""
    return {
        first + at: _record(block.lines[at], raw, block.details[at], parse)
        for first, block, indexes in _blocks_with(db, ids)
        for at in indexes
        if (raw := block.raws[at]) is not None
    }


def of_case(db: Database, id: int) -> Record | None:
    sql = "SELECT records FROM runs, results r WHERE runs.id = ? AND r.id = ?"
    run = db.value(sql, run_of(id), id)
    return run and next(iter(read(db, [row_id(run, position_of(id))], parse=True).values()), None)


def of_run(db: Database, run: Run) -> Iterator[Record]:
    """In file order, with a bounded number in memory at a time."""
    ids, size = range(row_id(run.records, 1), row_id(run.records, run.span + 1)), 16
    while ids:
        some = read(db, ids[:size], parse=True).values()
        ids, size = ids[size:], next_size(size, sum(len(record.raw) for record in some))
        yield from some


def between(
    db: Database, first: int, last: int, decoder: msgspec.json.Decoder[Any] | None = None
) -> Iterator[tuple[int, list[Record | None]]]:
    """Block by block: the id of the first record, and the records, with None for a removed one.

    `decoder` parses a list of plain JSON records at once, and may leave out keys that nobody reads.
    """
    start = db.value("SELECT max(id) FROM records WHERE id <= ?", first) or 0
    start = start if run_of(start) == run_of(first) else first
    sql = "SELECT id, block FROM records WHERE id BETWEEN ? AND ? ORDER BY id LIMIT 4"
    while rows := db.rows(sql, start, last):
        for id, packed in rows:
            wanted = slice(max(0, first - id), last - id + 1)
            if some := _parsed(db, _unpack(db, packed), decoder)[wanted]:
                yield id + wanted.start, some
        start = rows[-1][0] + 1


@decoding
def _parsed(
    db: Database, block: _Block, decoder: msgspec.json.Decoder[Any] | None
) -> list[Record | None]:
    lines, raws, details = block.lines, cast(list[bytes], block.raws), block.details
    with suppress(msgspec.MsgspecError, UnicodeError, TypeError):  # then one by one
        if decoder and not any(details):
            return list(map(Record, lines, raws, decoder.decode(b"[%b]" % b",".join(raws))))
        if all(details):
            rows = _decode_rows(b"[%b]" % b",".join(cast(list[bytes], details)))
            return list(map(Record, lines, raws, [row.value for row in rows], repeat(Shape.ROW)))
    return [
        None if raw is None else _record(line, raw, detail, True)
        for line, raw, detail in zip(lines, block.raws, details, strict=True)
    ]


def copy(db: Database, ids: Iterable[int], offset: int) -> None:
    """Store these records, and none of their neighbours, again with `offset` added to their ids."""
    for first, block, indexes in _blocks_with(db, ids):
        for index in set(range(len(block.raws))).difference(indexes):
            block.remove(index)
        db.run("INSERT INTO records VALUES (?, ?)", first + offset, _compress(block))


def delete(db: Database, ids: Iterable[int]) -> None:
    for first, block, indexes in _blocks_with(db, ids):
        for index in indexes:
            block.remove(index)
        if block.raws.count(None) == len(block.raws):
            db.run("DELETE FROM records WHERE id = ?", first)
        else:
            db.run("UPDATE records SET block = ? WHERE id = ?", _compress(block), first)


def _blocks_with(db: Database, ids: Iterable[int]) -> Iterator[tuple[int, _Block, list[int]]]:
    """Each block's id, the block, and where in it the wanted records are."""
    waiting = sorted(ids, reverse=True)
    sql = "SELECT id, block FROM records WHERE id <= ? ORDER BY id DESC LIMIT 1"
    while waiting:
        indexes = []
        for first, packed in db.rows(sql, waiting[-1]):
            block = _unpack(db, packed)
            end = first + len(block.raws)
            while waiting and waiting[-1] < end:
                indexes.append(waiting.pop() - first)
        if indexes:
            yield first, block, indexes
        else:
            waiting.pop()


def _detail(record: Record) -> bytes:
    """What cannot be derived from a record's raw text."""
    shape, fault = record.shape, record.fault
    if (fault, record.id, record.answer, record.context, record.typed) == _NO_EXTRAS:
        if record.stored:
            return dumps({"shape": shape, "value": record.value, "stored": record.stored})
        return _TEXT_DETAIL if shape is _TEXT else dumps({"shape": shape, "value": record.value})
    detail = {
        "shape": shape.value,
        "value": record.value if fault or shape in (Shape.ROW, Shape.OTHER) else None,
        "fault": fault and fault.to_json(),
        "id": record.id,
        "answer": record.answer,
        "context": record.context,
        "typed": record.typed,
        "stop": record.stop and record.stop.to_json(),
        "facts": record.facts,
        "is_fallback": record.is_fallback or None,
        "stored": record.stored,
    }
    return dumps({name: value for name, value in detail.items() if value is not None})


def _record(line: int | None, raw: bytes, detail: bytes | None, parse: bool) -> Record:
    if detail is None:
        return Record(line, raw, loads_own(raw) if parse else None)
    known = loads_own(detail)
    known["shape"] = shape = Shape(known["shape"])
    if "stop" in known:
        known["stop"] = Finding(**known["stop"])
    if "fault" in known:
        known["fault"] = Cause(**known["fault"])
    elif shape is _TEXT:
        known["value"] = raw_text(raw)
    elif shape is _JSON and parse:
        known["value"] = loads_own(raw)
    return Record(line, raw, **known)
