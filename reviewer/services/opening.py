"""What a person sees of a file before choosing how to read it. Nothing here is stored."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

from reviewer.evaluators import Evaluator
from reviewer.model.fields import ABSENT, field_path
from reviewer.model.jsonvalue import as_text
from reviewer.model.progress import Progress, ProgressCallback, no_progress
from reviewer.model.read_options import ReadOptions, Source
from reviewer.model.record import Record, raw_text
from reviewer.pipeline import field_hints, joining, sources
from reviewer.pipeline.reshaping import Reshaper
from reviewer.pipeline.suggestions import suggest_reading
from reviewer.readers import open_records

_ROWS, _COLUMNS, _CELL_CHARACTERS = 50, 200, 2000
_BETWEEN_REPORTS = 4096


class Grid(NamedTuple):
    paths: list[str]  # each can be given to --map
    rows: list[list[str | None]]  # None where a record has no such field; long texts are cut
    broken: dict[int, str]  # by row: why it cannot be evaluated, and how it starts


class Proposal(NamedTuple):
    """For a person to confirm."""

    answer: str | None  # the path of the likely answer; None where a log's reader found it
    reading: ReadOptions | None  # what would probably work, if the options as they are would not
    splittable: list[str]  # choices for --each


class CaseCount(NamedTuple):
    cases: int
    broken: int  # among the cases: unreadable, with nothing to split, or with no one partner
    left_out: int
    notices: list[str]


def grid_of(sample: Sequence[Record]) -> Grid:
    """The first records, with a column for each value, however deeply it is nested."""
    shown = sample[:_ROWS]
    paths = list(field_hints.sample_fields(sample))
    if len(paths) > _COLUMNS:
        wanted = {*field_hints.likely_answers(sample)[:10], *paths[:_COLUMNS]}
        paths = [path for path in paths if path in wanted]
    columns = list(map(field_path, paths))
    values = ([column.of(record) for column in columns] for record in shown)
    rows = [[None if v is ABSENT else as_text(v)[:_CELL_CHARACTERS] for v in row] for row in values]
    broken = {
        at: f"{record.fault.title}: {raw_text(record.raw[:200])}"
        for at, record in enumerate(shown)
        if record.fault
    }
    return Grid(paths, rows, broken)


def propose(
    sample: Sequence[Record], reading: ReadOptions, evaluator: Evaluator | None = None
) -> Proposal:
    """`sample` has the records as `reading` gives them."""
    is_known = any(record.answer is not None for record in sample)
    answer = None if is_known else next(iter(field_hints.likely_answers(sample)), None)
    splittable = field_hints.splittable_paths(sample)
    return Proposal(answer, suggest_reading(sample, reading, evaluator), splittable)


def join_keys(sample: Sequence[Record], other: Source) -> list[str]:
    """Choices for --on, with the likeliest first."""
    return joining.likely_keys(sample, sources.sample_of(other, ReadOptions()).records)


def count_cases(
    source: Source, reading: ReadOptions, on_progress: ProgressCallback = no_progress
) -> CaseCount:
    """Reads the whole file without evaluating it. Each `Progress.done` is the count so far."""
    cases = broken = 0
    with open_records(source, reading) as reader, ExitStack() as resources:
        reshaper = Reshaper(source.name, reading, resources, on_progress)
        for cases, record in enumerate(reshaper.records(iter(reader)), 1):
            broken += record.fault is not None
            if cases % _BETWEEN_REPORTS == 0:
                on_progress(Progress("Counting", cases, reader.fraction()))
        return CaseCount(cases, broken, reshaper.left_out, reader.notices + reshaper.notices)
