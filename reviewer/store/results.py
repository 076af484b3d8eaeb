"""Rows of `results`, packed by column in the process that evaluated them, and inserted."""

import struct
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from typing import Any

from msgspec import Struct, msgpack

from reviewer.model.case import CaseBatch
from reviewer.model.jsonvalue import dumps, dumps_lines, each_line
from reviewer.model.result import Outcome, Result
from reviewer.store import key_search, patterns, records, review_queue
from reviewer.store.database import Database
from reviewer.store.encoding import blob, encode_cause
from reviewer.store.row_ids import run_of

_MARKS = {"outcome": "ifnull(?,'clear')"}  # NULL is quicker to pack and bind than text


class _Packed(Struct, array_like=True, gc=False):
    """Joined values are split only on insertion, which saves an object for each value."""

    evaluators: list[int]
    ids: Sequence[bytes | None]
    keys: bytes
    inputs: bytes
    outputs: bytes
    outcomes: list[str | None]
    causes: list[bytes | None]
    expected: list[bytes | None]
    agrees: list[bool | None]
    clear_pattern: bytes | None  # of each case that `patterns` does not list
    patterns: dict[bytes | None, list[int]]  # the indexes of the cases with each


_decode = msgpack.Decoder(_Packed).decode


class EncodedBatch(Struct):
    """Cases as rows without ids, so that a worker process can make them."""

    blocks: dict[int, bytes]
    results: list[bytes]  # packed a batch at a time, which keeps few objects alive at once
    queue: list[Any]  # in place of its id, a row has its index among these cases
    key_starts: bytes
    titles: dict[bytes, bytes]
    evaluators: list[int]
    size: int = 0

    def __len__(self) -> int:
        return self.size


def encode_cases(
    evaluators: Mapping[str, int],
    batches: Iterable[CaseBatch],
    *,
    singly: bool = False,
    with_records: bool = True,
) -> EncodedBatch:
    encoded = EncodedBatch({}, [], [], b"", {}, [])
    titles, used = {}, set()
    for cases in batches:
        first, keys = len(encoded), cases.case_keys()
        if with_records:
            blocks = records.pack(cases.records, singly=singly)
            encoded.blocks |= {first + at: block for at, block in blocks.items()}
        encoded.results.append(_pack(cases, keys, evaluators))
        for index, case in cases.notable.items():
            if (cause := case.result.cause) or case.agrees is False:
                encoded.queue += review_queue.row(first + index, keys[index], case)
                if cause:
                    titles[cause.code] = cause.title
        encoded.size += len(cases)
        encoded.key_starts += key_search.starts_of(keys)
        used.update(cases.evaluators)
    encoded.titles = {blob(code): blob(title) for code, title in titles.items()}
    encoded.evaluators = [evaluators[name] for name in used]
    return encoded


def _pack(cases: CaseBatch, keys: Sequence[bytes], evaluators: Mapping[str, int]) -> bytes:
    nothing: list[Any] = [None] * len(cases)
    packed = _Packed(
        list(map(evaluators.__getitem__, cases.evaluators)),
        cases.encoded_ids(),
        b"".join(keys),
        dumps_lines(cases.inputs),
        dumps_lines(cases.outputs()),
        *(nothing.copy(), nothing.copy(), [], []),
        patterns.encode(Result(None, Outcome.CLEAR, None, cases.clear_checks)),
        {},
    )
    for index, case in cases.notable.items():
        result = case.result
        packed.patterns.setdefault(patterns.encode(result), []).append(index)
        if result.cause:
            packed.outcomes[index], packed.causes[index] = result.outcome, encode_cause(result)
        if case.expected is not None or case.agrees is not None:
            if not packed.agrees:
                packed.expected, packed.agrees = nothing.copy(), nothing.copy()
            packed.expected[index] = None if case.expected is None else dumps(case.expected)
            packed.agrees[index] = case.agrees
    return msgpack.encode(packed)


def insert(db: Database, ids: Sequence[int], batches: Iterable[bytes]) -> None:
    # At the end of the table SQLite gives the next ids by itself, and then keeps no journal.
    is_at_end = db.value("SELECT max(id) FROM results") == ids[0] - 1 == ids[-1] - len(ids)
    pattern_id = cache(partial(patterns.id_of, db))
    for packed in map(_decode, batches):
        size = len(packed.ids)
        columns: dict[str, Sequence[object]] = {
            "evaluator": packed.evaluators,
            "case_id": packed.ids,
            "key": struct.unpack(f"{len(packed.keys) // size}s" * size, packed.keys),
            "input": each_line(packed.inputs),
            "output": each_line(packed.outputs),
            "outcome": packed.outcomes,
            "cause": packed.causes,
        }
        if packed.agrees:
            columns |= {"expected": packed.expected, "agrees": packed.agrees}
        if not is_at_end:
            columns["id"] = ids[:size]
        width = len(columns) + 1  # the last is the pattern
        values: list[object] = [None] * (width * size)
        for at, column in enumerate(columns.values()):
            values[at::width] = column
        for body, indexes in packed.patterns.items():
            if body is None:
                patterns.mark_incomplete(db, run_of(ids[0]))
            pattern = body and pattern_id(body)
            for index in indexes:
                values[(index + 1) * width - 1] = pattern
        clear = pattern_id(packed.clear_pattern) if packed.clear_pattern else "NULL"
        # No spaces: the statement's text is hashed each time that it is run.
        row = ",".join([*(_MARKS.get(name, "?") for name in columns), f"ifnull(?,{clear})"])
        db.insert(f"results ({', '.join(columns)}, pattern)", width, values, row)
        ids = ids[size:]
