"""Rows of `results`, packed by column in the process that evaluated them, and inserted."""

import struct
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec import Struct, msgpack

from reviewer.model.handful import Handful
from reviewer.model.jsonvalue import dumps, dumps_lines, each_line
from reviewer.store.database import Database
from reviewer.store.encoding import encode_cause

_COLUMNS = "id, evaluator, case_id, key, input, output, outcome, cause"
_ROW = "?, ?, ?, ?, ?, ?, coalesce(?, 'clear'), ?"  # NULL is quicker to bind than text


class _Packed(Struct, array_like=True, gc=False):
    """What is joined is cut only as it is inserted, which spares an object for each value."""

    evaluators: list[int]
    ids: Sequence[bytes | None]
    keys: bytes
    inputs: bytes
    outputs: bytes
    outcomes: list[str | None]
    causes: list[bytes | None]
    expected: list[bytes | None]
    agrees: list[bool | None]


_decode = msgpack.Decoder(_Packed).decode


def pack(cases: Handful, keys: Sequence[bytes], evaluators: Mapping[str, int]) -> bytes:
    nothing: list[Any] = [None] * len(cases)
    packed = _Packed(
        list(map(evaluators.__getitem__, cases.evaluators)),
        cases.encoded_ids(),
        b"".join(keys),
        dumps_lines(cases.inputs),
        dumps_lines(cases.outputs),
        *(nothing.copy(), nothing.copy(), [], []),
    )
    for index, case in cases.whole.items():
        if cause := case.result.cause:
            packed.outcomes[index], packed.causes[index] = case.result.outcome, encode_cause(cause)
        if case.expected is not None or case.agrees is not None:
            if not packed.agrees:
                packed.expected, packed.agrees = nothing.copy(), nothing.copy()
            packed.expected[index] = None if case.expected is None else dumps(case.expected)
            packed.agrees[index] = case.agrees
    return msgpack.encode(packed)


def insert(db: Database, first: int, handfuls: Iterable[bytes]) -> None:
    for packed in map(_decode, handfuls):
        size = len(packed.ids)
        names, row = _COLUMNS, _ROW
        columns: list[Sequence[object]] = [
            *(range(first, first + size), packed.evaluators, packed.ids),
            struct.unpack(f"{len(packed.keys) // size}s" * size, packed.keys),
            *(each_line(packed.inputs), each_line(packed.outputs), packed.outcomes, packed.causes),
        ]
        if packed.agrees:
            names, row = f"{names}, expected, agrees", f"{row}, ?, ?"
            columns += packed.expected, packed.agrees
        values: list[object] = [None] * (len(columns) * size)
        for at, column in enumerate(columns):
            values[at :: len(columns)] = column
        db.insert(f"results ({names})", len(columns), values, row)
        first += size
