"""Evaluating records a handful at a time, and digesting the handfuls of a batch into one value.

A handful is read, evaluated and dropped while it is still in the processor's cache.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Generic, NamedTuple, TypeVar

from reviewer.evaluators import BUILT_IN
from reviewer.model.case import Case
from reviewer.model.case_batch import CaseBatch
from reviewer.model.record import Record
from reviewer.model.result import Outcome
from reviewer.pipeline import plans
from reviewer.pipeline.duplicate_ids import Ids
from reviewer.pipeline.evaluation import Evaluation
from reviewer.pipeline.import_throttle import give_way

T = TypeVar("T")
Digest = Callable[[Iterable[CaseBatch]], T]

_HANDFUL_RECORDS, _HANDFUL_BYTES, _HANDFUL_SECONDS = 256, 128 << 10, 0.02


@dataclass
class Facts:
    cases: int = 0
    invalid: int = 0
    unreadable: int = 0
    has_fields: bool = False


class Digested(NamedTuple, Generic[T]):
    digest: T
    facts: Facts
    ids: list[bytes]


def handfuls(
    evaluation: Evaluation, records: Iterator[Record], first: int, vet: Callable[[Case], None]
) -> Iterator[CaseBatch]:
    """A user's rule or plug-in may be slow, so `vet` sees each of its cases and may raise."""
    if evaluation.evaluator.name not in BUILT_IN:
        return _one_by_one(evaluation, records, first, vet)
    return _together(evaluation, records, first)


def _together(evaluation: Evaluation, records: Iterator[Record], first: int) -> Iterator[CaseBatch]:
    step = 4
    while some := list(islice(records, step)):
        yield evaluation.cases(some, first)
        first += len(some)
        fitting = step * _HANDFUL_BYTES // (size_of(some) + 1)
        step = max(1, min(4 * step, fitting, _HANDFUL_RECORDS))


def _one_by_one(
    evaluation: Evaluation, records: Iterator[Record], first: int, vet: Callable[[Case], None]
) -> Iterator[CaseBatch]:
    cases, size, deadline = [], 0, time.monotonic() + _HANDFUL_SECONDS
    for position, record in enumerate(records, first):
        cases.append(case := evaluation.case(record, position))
        vet(case)
        size += len(record.raw)
        if len(cases) == _HANDFUL_RECORDS or size > _HANDFUL_BYTES or time.monotonic() > deadline:
            yield CaseBatch.of(cases)
            cases, size, deadline = [], 0, time.monotonic() + _HANDFUL_SECONDS
    if cases:
        yield CaseBatch.of(cases)


def size_of(records: Iterable[Record]) -> int:
    return sum([len(record.raw) for record in records])


def digested(evaluation: Evaluation, digest: Digest[T], batch: Iterable[CaseBatch]) -> Digested[T]:
    facts, ids = Facts(), Ids()
    evaluators, is_invalid = evaluation.evaluators, Outcome.INVALID

    def noted() -> Iterator[CaseBatch]:
        for cases in batch:
            invalid = [case for case in cases.whole.values() if case.result.outcome is is_invalid]
            facts.cases += len(cases)
            facts.invalid += len(invalid)
            facts.unreadable += sum(case.record.fault is not None for case in invalid)
            facts.has_fields = facts.has_fields or any(
                plans.has_fields(input, evaluators[name])
                for input, name in zip(cases.inputs, cases.evaluators, strict=True)
            )
            ids.add(cases)
            yield cases
            give_way()

    return Digested(digest(noted()), facts, ids.packed())
