"""A file as batches of evaluated cases, and the report on what it held."""

import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain, dropwhile, islice
from tempfile import SpooledTemporaryFile
from typing import TypeVar

from reviewer.evaluators import BUILT_IN
from reviewer.model.case import TIME_LIMIT, Case
from reviewer.model.case_batch import CaseBatch
from reviewer.model.errors import RefusedError, UnclearFieldsError
from reviewer.model.read_options import Plan
from reviewer.model.record import Record
from reviewer.model.report import Report
from reviewer.pipeline import plans, worker_pool
from reviewer.pipeline.batches import Digest, Digested, digested, handfuls, size_of
from reviewer.pipeline.duplicate_ids import Repeats
from reviewer.pipeline.evaluation import Evaluation
from reviewer.readers import FilePart, RecordStream, read_part

T = TypeVar("T")

_SAMPLE_RECORDS, _SAMPLE_BYTES = 500, 4 << 20
_BATCH_RECORDS, _BATCH_BYTES, _BATCH_SECONDS = 4096, 2 << 20, 0.1
_PART_BYTES = 512 << 10
_PARTS_WORTH_SHARING = 12
_PART_SECONDS = 2.0
_TIMEOUTS_IN_A_ROW = 10


class _TooSlowError(Exception):
    pass


def take_sample(records: Iterator[Record]) -> list[Record]:
    sample, size = [], 0
    for record in records:
        sample.append(record)
        size += len(record.raw)
        if len(sample) == _SAMPLE_RECORDS or size > _SAMPLE_BYTES:
            break
    return sample


class CaseStream:
    """Can be read once. `reader` is None for records that a workspace stored."""

    def __init__(
        self,
        name: str,
        plan: Plan,
        sample: Sequence[Record],
        rest: Iterator[Record],
        reader: RecordStream | None = None,
    ) -> None:
        self.name, self.plan, self._sample, self._reader = name, plan, sample, reader
        self.evaluation = Evaluation(plan)
        self._records = chain(sample, rest)
        self.done = self.invalid = self._timeouts = 0
        self._warnings: list[str] = []
        self._blank: int | None = None  # counted here only when other processes read the file
        self._fraction: float | None = None

    def digests(self, digest: Digest[T], *, share: bool = False) -> Iterator[T]:
        """What `digest` makes of each batch.

        With `share` it may run in other processes, where positions count from a batch's start.
        """
        has_fields, unreadable = False, 0
        batches = self._shared(digest) if share else self._alone(digest, self._records)
        with SpooledTemporaryFile(1 << 20) as spool, closing(batches):
            repeats = Repeats(spool)
            for batch in batches:
                self.done += batch.facts.cases
                self.invalid += batch.facts.invalid
                unreadable += batch.facts.unreadable
                has_fields = has_fields or batch.facts.has_fields
                repeats.add(batch.ids)
                yield batch.digest
            self._warnings += filter(None, [repeats.warning()])
        if not has_fields and unreadable < self.done:
            self._refuse_or_warn()

    def refuse_early(self) -> None:
        """Spare a short file the wait: its sample is all of it, so the answer is known."""
        if len(self._sample) < _SAMPLE_RECORDS and size_of(self._sample) <= _SAMPLE_BYTES:
            is_readable = any(record.fault is None for record in self._sample)
            if is_readable and not plans.fits(self.plan, self._sample):
                self._refuse_or_warn()

    def _refuse_or_warn(self) -> None:
        why = plans.why_unfit(self.name, self.plan, self._sample)
        evaluator = self.evaluation.evaluator
        needs_none = evaluator.name in BUILT_IN and not any(f.is_text for f in evaluator.fields)
        if self._reader and not needs_none:
            raise UnclearFieldsError(why)
        warning = "N" + why.removeprefix(f"{self.name}: n")
        self._warnings += [] if warning in self._warnings else [warning]

    def fraction(self) -> float | None:
        return self._fraction or (self._reader.fraction() if self._reader else None)

    def report(self, file: str) -> Report:
        reader = self._reader
        if reader is None:
            return Report(file, "", None, None, self.done, self.invalid, 0, self._warnings)
        blank = reader.blank if self._blank is None else self._blank
        warnings = [*reader.notices, *self._warnings]
        how = reader.format, reader.encoding, reader.sheet
        return Report(file, *how, self.done, self.invalid, blank, warnings)

    def _alone(
        self, digest: Digest[T], records: Iterator[Record]
    ) -> Generator[Digested[T], None, None]:
        waiting = handfuls(self.evaluation, records, self.done + 1, self._count_timeouts)
        for first in waiting:
            yield digested(self.evaluation, digest, _one_batch(chain([first], waiting)))

    def _shared(self, digest: Digest[T]) -> Generator[Digested[T], None, None]:
        # The sample goes first, because cutting the file into parts takes a pass over all of it.
        yield from self._alone(digest, islice(self._records, len(self._sample)))
        # A plug-in may keep state from one case to the next.
        is_pure = self.evaluation.evaluator.name in BUILT_IN or self.plan.evaluator["options"]
        can_share = is_pure and worker_pool.spare_cores()
        parts = self._reader.parts(_PART_BYTES) if can_share and self._reader else None
        if not parts or len(parts) < _PARTS_WORTH_SHARING:
            yield from self._alone(digest, self._records)
            return
        after = self._sample[-1].line or 0
        work, shared = partial(_digest_part, self.plan, digest, after), 0
        with closing(worker_pool.shared_map(work, parts)) as answers:
            for answer in answers:
                if answer is None:
                    break
                shared += 1
                self._fraction, self._timeouts = shared / len(parts), 0
                yield answer
        for number, part in enumerate(parts[shared:], shared + 1):  # a rule has turned out slow
            self._fraction = number / len(parts)
            yield from self._alone(digest, _records_of(part, after))
        self._blank = sum(part.lines for part in parts) - self.done

    def _count_timeouts(self, case: Case) -> None:
        cause = case.result.cause
        self._timeouts = self._timeouts + 1 if cause and cause.code == TIME_LIMIT else 0
        if cause and self._timeouts == _TIMEOUTS_IN_A_ROW:
            raise RefusedError(
                f"{self.name}, record {case.position:,}: stopped, because {case.evaluator} met "
                f"the time limit on ten cases in a row. {cause.message}"
            )


def _one_batch(waiting: Iterator[CaseBatch]) -> Iterator[CaseBatch]:
    taken, size, deadline = 0, 0, time.monotonic() + _BATCH_SECONDS
    for cases in waiting:
        yield cases
        taken += len(cases)
        size += size_of(cases.records)
        if taken >= _BATCH_RECORDS or size > _BATCH_BYTES or time.monotonic() > deadline:
            return


def _records_of(part: FilePart, after_line: int) -> Iterator[Record]:
    return dropwhile(lambda record: (record.line or 0) <= after_line, read_part(part))


def _digest_part(
    plan: Plan, digest: Digest[T], after_line: int, part: FilePart
) -> Digested[T] | None:
    """None where a rule is so slow that its cases need watching one by one."""
    evaluation, deadline = Evaluation(plan), time.monotonic() + _PART_SECONDS

    def vet(case: Case) -> None:
        cause = case.result.cause
        if time.monotonic() > deadline or (cause and cause.code == TIME_LIMIT):
            raise _TooSlowError

    try:
        return digested(
            evaluation, digest, handfuls(evaluation, _records_of(part, after_line), 1, vet)
        )
    except _TooSlowError:
        return None
