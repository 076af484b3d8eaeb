"""Evaluated cases as the rows that will be stored, so that another process can make them."""

from collections.abc import Iterable, Mapping
from typing import Any

from msgspec import Struct

from reviewer.model.case_batch import CaseBatch
from reviewer.store import key_search, queueing, records, results
from reviewer.store.encoding import blob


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


def encode_cases(
    evaluators: Mapping[str, int],
    handfuls: Iterable[CaseBatch],
    *,
    singly: bool = False,
    with_records: bool = True,
) -> Batch:
    batch = Batch({}, [], [], b"", {}, [])
    titles, used = {}, set()
    for cases in handfuls:
        first, keys = len(batch), cases.case_keys()
        if with_records:
            blocks = records.pack(cases.records, singly=singly)
            batch.blocks |= {first + at: block for at, block in blocks.items()}
        batch.results.append(results.pack(cases, keys, evaluators))
        for index, case in cases.whole.items():
            if (cause := case.result.cause) or case.agrees is False:
                batch.queue += queueing.row(first + index, keys[index], case)
                if cause:
                    titles[cause.code] = cause.title
        batch.size += len(cases)
        batch.key_starts += key_search.starts_of(keys)
        used.update(cases.evaluators)
    batch.titles = {blob(code): blob(title) for code, title in titles.items()}
    batch.evaluators = [evaluators[name] for name in used]
    return batch
