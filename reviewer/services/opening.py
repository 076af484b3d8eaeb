"""What a person sees of a file before choosing how to read it. Nothing here is stored."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.model.errors import ReviewerError
from reviewer.model.fields import ABSENT, field_path
from reviewer.model.jsonvalue import as_text
from reviewer.model.progress import Progress, ProgressCallback, no_progress
from reviewer.model.read_options import ReadOptions, Source
from reviewer.model.record import Record, raw_text
from reviewer.pipeline import field_hints, joining, sources
from reviewer.pipeline.reshaping import Reshaper
from reviewer.pipeline.sources import Sample
from reviewer.readers import open_records
from reviewer.services import case_units
from reviewer.services.case_units import CaseUnit

_ROWS, _COLUMNS, _CELL_CHARACTERS = 50, 200, 2000
_BETWEEN_REPORTS = 4096
COUNTING = "Counting"

OWN_ANSWER = ""
"""In place of a path: the text of a line, or the answer that a log's reader found."""


class Grid(NamedTuple):
    paths: list[str]  # each can be given to --map, except `OWN_ANSWER`
    rows: list[list[str | None]]  # None where a record has no such field; long texts are cut
    broken: dict[int, str]  # by row: why it cannot be evaluated, and how it starts


class CaseCount(NamedTuple):
    cases: int
    broken: int  # among the cases: unreadable, with nothing to split, or with no one partner
    left_out: int
    notices: list[str]


class Survey(NamedTuple):
    """What a file gives under some options, and the choices that there are at each step."""

    reading: ReadOptions  # with the likeliest key, if a join had none
    sample: Sample  # after the last step that worked
    grid: Grid
    answer: str | None  # the likely answer's path, for a person to confirm
    units: list[CaseUnit]
    own_keys: list[str]  # for a join: the fields of this file, and those of the other
    other_keys: list[str]
    unfiltered: list[Record]  # the records that the person's condition chooses from
    failed: str | None  # "each", "join" or "where"
    problem: str


def survey(
    source: Source, reading: ReadOptions, on_progress: ProgressCallback = no_progress
) -> Survey:
    """Raises only if the file itself cannot be read."""
    so_far = replace(reading, each=None, join=None, on=None, where=None)
    sample = sources.sample_of(source, so_far, on_progress)
    units, unfiltered = case_units.units_of(sample), sample.records
    own_keys, other_keys, failed, problem = list[str](), list[str](), None, ""
    for step in filter(lambda name: getattr(reading, name), ("each", "join", "where")):
        try:
            if step == "join" and reading.join:
                other = sources.sample_of(Source(reading.join, Path(reading.join)), ReadOptions())
                own_keys, other_keys = _key_fields(sample.records), _key_fields(other.records)
                likely = joining.likely_keys(sample.records, other.records)
                reading = replace(reading, on=reading.on or next(iter(likely), None))
                so_far = replace(so_far, on=reading.on)
            so_far = replace(so_far, **{step: getattr(reading, step)})
            sample = sources.sample_of(source, so_far, on_progress)
        except ReviewerError as error:
            failed, problem = step, str(error)
            break
        unfiltered = unfiltered if step == "where" else sample.records
    found = survey_of(sample, reading)._replace(units=units, unfiltered=unfiltered)
    return found._replace(own_keys=own_keys, other_keys=other_keys, failed=failed, problem=problem)


def survey_of(sample: Sample, reading: ReadOptions) -> Survey:
    """For records that are settled, as those that a workspace holds."""
    grid = grid_of(sample.records)
    likely = (path for path in field_hints.likely_answers(sample.records) if path in grid.paths)
    answer = None if OWN_ANSWER in grid.paths else next(likely, None)
    return Survey(reading, sample, grid, answer, [], [], [], sample.records, None, "")


def _key_fields(sample: Sequence[Record]) -> list[str]:
    fields = field_hints.sample_fields(sample).items()
    return [
        path
        for path, values in fields
        if "=" not in path and any(isinstance(value, str | int) for value in values)
    ]


def grid_of(sample: Sequence[Record]) -> Grid:
    """The first records, with a column for each value, however deeply it is nested."""
    shown = sample[:_ROWS]
    paths = list(field_hints.sample_fields(sample))
    if len(paths) > _COLUMNS:
        wanted = {*field_hints.likely_answers(sample)[:10], *paths[:_COLUMNS]}
        paths = [path for path in paths if path in wanted]
    answers = [r.value if isinstance(r.value, str) else r.answer for r in shown]
    has_answers = any(answer is not None for answer in answers)
    paths = [path for path in paths if path != "@" or not has_answers]
    columns = list(map(field_path, paths))
    values = [[column.of(record) for column in columns] for record in shown]
    if has_answers:
        paths.insert(0, OWN_ANSWER)
        for answer, cells in zip(answers, values, strict=True):
            cells.insert(0, ABSENT if answer is None else answer)
    rows = [[None if v is ABSENT else as_text(v)[:_CELL_CHARACTERS] for v in row] for row in values]
    broken = {
        at: f"{record.fault.title}: {raw_text(record.raw[:200])}"
        for at, record in enumerate(shown)
        if record.fault
    }
    return Grid(paths, rows, broken)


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
                on_progress(Progress(COUNTING, cases, reader.fraction()))
        return CaseCount(cases, broken, reshaper.left_out, reader.notices + reshaper.notices)
