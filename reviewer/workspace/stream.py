"""A file as batches of evaluated cases, and the report on what it held."""

import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain, islice
from tempfile import SpooledTemporaryFile
from typing import Generic, NamedTuple, TypeVar

from reviewer.evaluators import BUILT_IN
from reviewer.model.case import TIME_LIMIT, Case
from reviewer.model.errors import RefusedError, UnclearFieldsError
from reviewer.model.reading import Plan
from reviewer.model.record import Record
from reviewer.model.report import Report
from reviewer.model.result import Outcome
from reviewer.readers import Part, RecordStream, read_part
from reviewer.workspace import planning, processes
from reviewer.workspace.evaluating import Evaluation
from reviewer.workspace.repeats import Repeats, bucket_ids

T = TypeVar("T")
Digest = Callable[[Sequence[Case]], T]

_SAMPLE_RECORDS, _SAMPLE_BYTES = 500, 4 << 20
_BATCH_RECORDS, _BATCH_BYTES, _BATCH_SECONDS = 4096, 2 << 20, 0.1
_PART_BYTES = 384 << 10
_PARTS_WORTH_SHARING = 16
_TIMEOUTS_IN_A_ROW = 10


class _Digested(NamedTuple, Generic[T]):
    digest: T
    cases: int
    invalid: int
    unreadable: int
    has_fields: bool
    ids: list[bytes]
    blank: int = 0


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
        with SpooledTemporaryFile(4 << 20) as spool, closing(batches):
            repeats = Repeats(spool)
            for batch in batches:
                self.done += batch.cases
                self.invalid += batch.invalid
                unreadable += batch.unreadable
                has_fields = has_fields or batch.has_fields
                repeats.add(batch.ids)
                yield batch.digest
            self._warnings += filter(None, [repeats.warning()])
        if not has_fields and unreadable < self.done:
            self._refuse_or_warn()

    def refuse_early(self) -> None:
        """Spare a short file the wait: its sample is all of it, so the answer is known."""
        if len(self._sample) < _SAMPLE_RECORDS and sum(map(_size, self._sample)) <= _SAMPLE_BYTES:
            is_readable = any(record.fault is None for record in self._sample)
            if is_readable and not planning.fits(self.plan, self._sample):
                self._refuse_or_warn()

    def _refuse_or_warn(self) -> None:
        why = planning.why_unfit(self.name, self.plan, self._sample)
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
    ) -> Generator[_Digested[T], None, None]:
        return (_digest(self.evaluation, digest, cases) for cases in self._case_batches(records))

    def _shared(self, digest: Digest[T]) -> Generator[_Digested[T], None, None]:
        # The sample goes first, because cutting the file into parts takes a pass over all of it.
        yield from self._alone(digest, islice(self._records, len(self._sample)))
        is_quick = self.evaluation.evaluator.name in BUILT_IN
        can_share = is_quick and processes.spare_cores()
        parts = self._reader.parts(_PART_BYTES) if can_share and self._reader else None
        if not parts or len(parts) < _PARTS_WORTH_SHARING:
            yield from self._alone(digest, self._records)
            return
        work = partial(_digest_part, self.plan, digest, self._sample[-1].line or 0)
        with closing(processes.shared_map(work, parts)) as answers:
            for done, answer in enumerate(answers, 1):
                self._blank, self._fraction = (self._blank or 0) + answer.blank, done / len(parts)
                yield answer

    def _case_batches(self, source: Iterator[Record]) -> Iterator[list[Case]]:
        # A user's rule or plug-in may be slow, so the clock is read after each of its cases.
        is_quick = self.evaluation.evaluator.name in BUILT_IN
        step, position = 1, self.done + 1
        batch: list[Case] = []
        size, deadline = 0, time.monotonic() + _BATCH_SECONDS
        while records := list(islice(source, step)):
            batch += self.evaluation.cases(records, position)
            position += len(records)
            size += (read := sum([len(record.raw) for record in records]))
            if is_quick:
                step = min(2 * step, 128) if read < _BATCH_BYTES // 8 else 1
            else:
                self._timeouts = self._count_timeouts(batch[-1], self._timeouts)
            if len(batch) >= _BATCH_RECORDS or size > _BATCH_BYTES or time.monotonic() > deadline:
                yield batch
                batch, size, deadline = [], 0, time.monotonic() + _BATCH_SECONDS
        if batch:
            yield batch

    def _count_timeouts(self, case: Case, in_a_row: int) -> int:
        cause = case.result.cause
        if cause is None or cause.code != TIME_LIMIT:
            return 0
        if in_a_row + 1 == _TIMEOUTS_IN_A_ROW:
            raise RefusedError(
                f"{self.name}, record {case.position:,}: stopped, because {case.evaluator} met "
                f"the time limit on ten cases in a row. {cause.message}"
            )
        return in_a_row + 1


def _size(record: Record) -> int:
    return len(record.raw)


def _digest(evaluation: Evaluation, digest: Digest[T], cases: Sequence[Case]) -> _Digested[T]:
    kind = Outcome.INVALID
    invalid = [case for case in cases if case.result.outcome is kind]
    unreadable = sum(case.record.fault is not None for case in invalid)
    evaluators = evaluation.evaluators
    has_fields = any(planning.has_fields(c.input, evaluators[c.evaluator]) for c in cases)
    ids = bucket_ids(cases)
    return _Digested(digest(cases), len(cases), len(invalid), unreadable, has_fields, ids)


def _digest_part(plan: Plan, digest: Digest[T], after_line: int, part: Part) -> _Digested[T]:
    records, blank = read_part(part)
    if part.first_line <= after_line:
        records = [record for record in records if (record.line or 0) > after_line]
    evaluation = Evaluation(plan)
    return _digest(evaluation, digest, evaluation.cases(records))._replace(blank=blank)
