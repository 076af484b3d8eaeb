"""A file as chunks of evaluated cases, and the report on what it held.

A chunk is a run of batches. The caller's function reduces each chunk to one value, such as rows
to store or a summary, so that a worker process has little to send back.
"""

import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, dropwhile, islice
from tempfile import SpooledTemporaryFile
from typing import Generic, TypeVar

from msgspec.structs import replace

from reviewer.evaluators import BUILT_IN
from reviewer.model.case import TIME_LIMIT, Case, CaseBatch
from reviewer.model.errors import RefusedError, UnclearFieldsError
from reviewer.model.read_options import Plan
from reviewer.model.record import Record, size_of
from reviewer.model.report import Report
from reviewer.model.result import Cause
from reviewer.pipeline import plans, worker_pool
from reviewer.pipeline.duplicate_ids import ChunkIds, DuplicateIds
from reviewer.pipeline.evaluation import Evaluation
from reviewer.pipeline.import_throttle import wait_while_paused
from reviewer.pipeline.mapping import has_fields
from reviewer.pipeline.mapping_notices import notices_of
from reviewer.pipeline.reshaping import Reshaper
from reviewer.pipeline.source_watch import SourceWatch
from reviewer.pipeline.suggestions import suggest_reading
from reviewer.readers import FilePart, RecordStream, read_part

T = TypeVar("T")
Reducer = Callable[[Iterable[CaseBatch]], T]

_SAMPLE_RECORDS, _SAMPLE_BYTES = 500, 4 << 20
_CHUNK_RECORDS, _CHUNK_BYTES, _CHUNK_SECONDS = 4096, 2 << 20, 0.1
_PART_BYTES, _PART_SECONDS = 512 << 10, 2.0
_MIN_PARALLEL_PARTS = 12
_TIMEOUTS_IN_A_ROW = 10


class _TooSlowError(Exception):
    pass


@dataclass
class _Chunk(Generic[T]):
    value: T = field(init=False)
    ids: list[bytes] = field(init=False)
    cases: int = 0
    invalid: int = 0
    unreadable: int = 0
    has_fields: bool = False  # some case has what its evaluator reads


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
        reshaper: Reshaper | None = None,
        watch: SourceWatch | None = None,
    ) -> None:
        self._reshaper, self._watch = reshaper, watch
        self.notices: list[str] = []  # on how the plan was come by
        self.name, self.plan, self._sample, self._reader = name, plan, sample, reader
        self.evaluation = Evaluation(plan)
        self._records = chain(sample, rest)
        self.done = self.invalid = 0
        self._timeouts = self._last_timeout = 0  # how many in a row, and the last one's position
        self._warnings: list[str] = []
        self._blank: int | None = None  # counted here only when other processes read the file
        self._fraction: float | None = None

    def chunks(self, reduce: Reducer[T], *, parallel: bool = False) -> Iterator[T]:
        """What `reduce` makes of each chunk.

        With `parallel` it may run in other processes, where positions count from a chunk's start.
        """
        fits, unreadable = False, 0
        chunks = self._in_parallel(reduce) if parallel else self._serially(reduce, self._records)
        with SpooledTemporaryFile(1 << 20) as spool, closing(chunks):
            duplicates = DuplicateIds(spool)
            for chunk in chunks:
                self.done += chunk.cases
                self.invalid += chunk.invalid
                unreadable += chunk.unreadable
                fits = fits or chunk.has_fields
                duplicates.add(chunk.ids)
                yield chunk.value
            self._warnings += filter(None, [duplicates.warning()])
        if self._watch:
            self._watch.verify()
        if not fits and unreadable < self.done:
            self._report_missing_fields()

    def refuse_early(self) -> None:
        """The sample of a short file is all of it, so missing fields show before evaluating."""
        if len(self._sample) < _SAMPLE_RECORDS and size_of(self._sample) <= _SAMPLE_BYTES:
            is_readable = any(record.fault is None for record in self._sample)
            if is_readable and not plans.fits(self.plan, self._sample):
                self._report_missing_fields()

    def _report_missing_fields(self) -> None:
        """Refuse a file. Only warn if the records are stored ones, or no field is required."""
        evaluator = self.evaluation.evaluator
        needs_none = evaluator.name in BUILT_IN and not any(f.is_text for f in evaluator.fields)
        if self._reader and not needs_none:
            missing = plans.missing_fields(self.plan, self._sample)
            error = UnclearFieldsError.at(self.name, f"no record has {missing}")
            error.suggestion = suggest_reading(self._sample, self.plan.reading, evaluator)
            raise error
        if (warning := self._missing_fields_warning(self.plan)) not in self._warnings:
            self._warnings.append(warning)

    def _missing_fields_warning(self, plan: Plan) -> str:
        return f"No record has {plans.missing_fields(plan, self._sample)}."

    def fraction(self) -> float | None:
        return self._fraction or (self._reader.fraction() if self._reader else None)

    def report(self, file: str) -> Report:
        reader = self._reader
        if reader is None:
            warnings = [*notices_of(self.plan, self._sample), *self._warnings]
            return Report(file, "", None, None, self.done, self.invalid, 0, warnings)
        blank = reader.blank if self._blank is None else self._blank
        warnings = [*self.notices, *reader.notices, *notices_of(self.plan, self._sample)]
        left_out = 0
        if reshaper := self._reshaper:
            blank, left_out = blank + reshaper.blank, reshaper.left_out
            warnings += reshaper.notices
        warnings += self._warnings
        how = reader.format, reader.encoding, reader.sheet
        counts = self.done, self.invalid, blank
        return Report(file, *how, *counts, warnings, None, left_out, reader.is_unfinished)

    def updated_report(self, earlier: Report, earlier_plan: Plan | None) -> Report:
        """The report on the same records, without the warnings that the earlier plan caused."""
        outdated = []
        if earlier_plan:
            outdated.append(self._missing_fields_warning(earlier_plan))
            outdated += notices_of(earlier_plan, self._sample)
        kept = [warning for warning in earlier.warnings if warning not in outdated]
        warnings = list(dict.fromkeys([*kept, *self.report(earlier.file).warnings]))
        return replace(earlier, invalid=self.invalid, warnings=warnings)

    def _serially(
        self, reduce: Reducer[T], records: Iterator[Record]
    ) -> Generator[_Chunk[T], None, None]:
        batches = map(self._count_timeouts, self.evaluation.batches(records, self.done + 1))
        for first in batches:
            yield _reduce_chunk(self.evaluation, reduce, _take_chunk(chain([first], batches)))

    def _in_parallel(self, reduce: Reducer[T]) -> Generator[_Chunk[T], None, None]:
        # The sample goes first, because cutting the file into parts takes a pass over all of it.
        yield from self._serially(reduce, islice(self._records, len(self._sample)))
        # A plug-in may keep state from one case to the next.
        stored = self.plan.evaluator
        is_pure = stored["name"] in BUILT_IN or stored["options"] or stored.get("bundled")
        has_workers = is_pure and not any(self.plan.reading.reshaping) and worker_pool.spare_cores()
        parts = self._reader.parts(_PART_BYTES) if has_workers and self._reader else None
        if not parts or len(parts) < _MIN_PARALLEL_PARTS:
            yield from self._serially(reduce, self._records)
            return
        after = self._sample[-1].line or 0
        work, finished = partial(_reduce_part, self.plan, reduce, after), 0
        with closing(worker_pool.parallel_map(work, parts)) as chunks:
            for chunk in chunks:
                if chunk is None:  # the rule is slow, so this process does the rest
                    break
                finished += 1
                self._fraction = finished / len(parts)
                yield chunk
        for number, part in enumerate(parts[finished:], finished + 1):
            self._fraction = number / len(parts)
            yield from self._serially(reduce, _records_of(part, after))
        self._blank = sum(part.lines for part in parts) - self.done

    def _count_timeouts(self, batch: CaseBatch) -> CaseBatch:
        for case, cause in _timeouts(batch):
            self._timeouts = self._timeouts + 1 if case.position == self._last_timeout + 1 else 1
            self._last_timeout = case.position
            if self._timeouts == _TIMEOUTS_IN_A_ROW:
                raise RefusedError(
                    f"{self.name}, record {case.position:,}: stopped, because {case.evaluator} "
                    f"met the time limit on ten cases in a row. {cause.message}"
                )
        return batch


def _timeouts(batch: CaseBatch) -> list[tuple[Case, Cause]]:
    cases = batch.notable.values()
    return [(c, cause) for c in cases if (cause := c.result.cause) and cause.code == TIME_LIMIT]


def _take_chunk(batches: Iterator[CaseBatch]) -> Iterator[CaseBatch]:
    taken, size, deadline = 0, 0, time.monotonic() + _CHUNK_SECONDS
    for batch in batches:
        yield batch
        taken += len(batch)
        size += size_of(batch.records)
        if taken >= _CHUNK_RECORDS or size > _CHUNK_BYTES or time.monotonic() > deadline:
            return


def _reduce_chunk(
    evaluation: Evaluation, reduce: Reducer[T], batches: Iterable[CaseBatch]
) -> _Chunk[T]:
    chunk: _Chunk[T] = _Chunk()
    ids = ChunkIds()

    def counted() -> Iterator[CaseBatch]:
        for batch in batches:
            invalid = batch.invalid()
            chunk.cases += len(batch)
            chunk.invalid += len(invalid)
            chunk.unreadable += sum(batch.records[at].fault is not None for at in invalid)
            chunk.has_fields = chunk.has_fields or any(
                has_fields(input, evaluation.evaluators[name])
                for input, name in zip(batch.inputs, batch.evaluators, strict=True)
            )
            ids.add(batch)
            yield batch
            wait_while_paused()

    chunk.value, chunk.ids = reduce(counted()), ids.packed()
    return chunk


def _records_of(part: FilePart, after_line: int) -> Iterator[Record]:
    return dropwhile(lambda record: (record.line or 0) <= after_line, read_part(part))


def _reduce_part(
    plan: Plan, reduce: Reducer[T], after_line: int, part: FilePart
) -> _Chunk[T] | None:
    """None if the rule is slow: only the main process can count time limits and be cancelled."""
    evaluation, deadline = Evaluation(plan), time.monotonic() + _PART_SECONDS

    def timed() -> Iterator[CaseBatch]:
        for batch in evaluation.batches(_records_of(part, after_line)):
            if time.monotonic() > deadline or _timeouts(batch):
                raise _TooSlowError
            yield batch

    try:
        return _reduce_chunk(evaluation, reduce, timed())
    except _TooSlowError:
        return None
