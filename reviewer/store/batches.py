"""Evaluated cases as the rows that will be stored, so that another process can make them."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct, msgpack

from reviewer.model.case import Case, keys_of
from reviewer.model.jsonvalue import dumps, dumps_each
from reviewer.store import key_search, queueing, records
from reviewer.store.encoding import blob, encode_cause

RESULT_COLUMNS = 10


class Batch(Struct):
    """Rows lie end to end, and are still without their ids."""

    blocks: dict[int, bytes]
    results: list[Any]
    queue: list[Any]  # in place of its id, a row has its index in the batch
    key_starts: bytes
    titles: dict[bytes, bytes]
    evaluators: list[int]

    def __len__(self) -> int:
        return len(self.results) // RESULT_COLUMNS

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (msgpack.encode(self),)  # several times quicker than pickle's own way


def _unpack(packed: bytes) -> Batch:
    return msgpack.decode(packed, type=Batch)


def encode_cases(
    evaluators: Mapping[str, int],
    cases: Sequence[Case],
    *,
    singly: bool = False,
    with_records: bool = True,
) -> Batch:
    """Column by column, which leaves most of the looping to C."""
    results = [case.result for case in cases]
    used, keys = [evaluators[case.evaluator] for case in cases], keys_of(cases)
    columns: list[Sequence[Any]] = [
        used,
        [
            None if (id := case.id) is None else id.encode("utf-8", "surrogatepass")
            for case in cases
        ],
        keys,
        dumps_each([case.input for case in cases]),
        dumps_each([result.output for result in results]),
        [None if case.expected is None else dumps(case.expected) for case in cases],
        [result.outcome for result in results],
        [case.agrees for case in cases],
        [result.cause and encode_cause(result.cause) for result in results],
    ]
    rows: list[Any] = [0] * (RESULT_COLUMNS * len(cases))
    for at, column in enumerate(columns, 1):
        rows[at::RESULT_COLUMNS] = column
    queue: list[Any] = []
    titles = {}
    for index, case in enumerate(cases):
        if (cause := case.result.cause) or case.agrees is False:
            queue += queueing.row(index, keys[index], case)
            if cause:
                titles[cause.code] = cause.title
    return Batch(
        records.pack([case.record for case in cases], singly=singly) if with_records else {},
        rows,
        queue,
        key_search.starts_of(keys),
        {blob(code): blob(title) for code, title in titles.items()},
        list(set(used)),
    )
