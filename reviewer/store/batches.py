"""Evaluated cases as the rows that will be stored, so that another process can make them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from msgspec import Struct, msgpack

from reviewer.model.case import Case, keys_of
from reviewer.model.jsonvalue import dumps, dumps_each
from reviewer.store import key_search, queueing, records
from reviewer.store.encoding import blob, encode_cause


class Batch(Struct):
    """Rows lie end to end, and are still without their ids."""

    blocks: dict[int, bytes]
    results: list[bytes]  # packed a handful at a time, which keeps few objects alive at once
    queue: list[Any]  # in place of its id, a row has its index in the batch
    key_starts: bytes
    titles: dict[bytes, bytes]
    evaluators: list[int]
    size: int = 0

    def __len__(self) -> int:
        return self.size

    def result_rows(self, first: int) -> Iterator[tuple[list[str], list[Any]]]:
        """Stretches of rows with ids from `first` on, each after the names of its columns."""
        for packed in self.results:
            names, rows = msgpack.decode(packed)
            rows[:: len(names)] = ids = range(first, first + len(rows) // len(names))
            first = ids.stop
            yield names, rows

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (msgpack.encode(self),)  # several times quicker than pickle's own way


def _unpack(packed: bytes) -> Batch:
    return msgpack.decode(packed, type=Batch)


def encode_cases(
    evaluators: Mapping[str, int],
    handfuls: Iterable[Sequence[Case]],
    *,
    singly: bool = False,
    with_records: bool = True,
) -> Batch:
    batch = Batch({}, [], [], b"", {}, [])
    for cases in handfuls:
        if with_records:
            blocks = records.pack([case.record for case in cases], singly=singly)
            batch.blocks |= {len(batch) + at: block for at, block in blocks.items()}
        _add_results(batch, evaluators, cases)
    return batch


def _add_results(batch: Batch, evaluators: Mapping[str, int], cases: Sequence[Case]) -> None:
    """Column by column, which leaves most of the looping to C."""
    results = [case.result for case in cases]
    used, keys = [evaluators[case.evaluator] for case in cases], keys_of(cases)
    columns: dict[str, Sequence[Any]] = {
        "id": bytes(len(cases)),
        "evaluator": used,
        "case_id": [
            None if (id := case.id) is None else id.encode("utf-8", "surrogatepass")
            for case in cases
        ],
        "key": keys,
        "input": dumps_each([case.input for case in cases]),
        "output": dumps_each([result.output for result in results]),
        "outcome": [result.outcome for result in results],
        "cause": [result.cause and encode_cause(result.cause) for result in results],
    }
    if [case for case in cases if case.expected is not None or case.agrees is not None]:
        columns["expected"] = [None if c.expected is None else dumps(c.expected) for c in cases]
        columns["agrees"] = [case.agrees for case in cases]
    rows: list[Any] = [None] * (len(columns) * len(cases))
    for at, column in enumerate(columns.values()):
        rows[at :: len(columns)] = column
    first, titles = len(batch), {}
    for index, case in enumerate(cases):
        if (cause := case.result.cause) or case.agrees is False:
            batch.queue += queueing.row(first + index, keys[index], case)
            if cause:
                titles[cause.code] = cause.title
    batch.results.append(msgpack.encode((list(columns), rows)))
    batch.size += len(cases)
    batch.key_starts += key_search.starts_of(keys)
    batch.titles |= {blob(code): blob(title) for code, title in titles.items()}
    batch.evaluators = list({*batch.evaluators, *used})
