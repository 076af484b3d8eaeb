"""From what a user named to streams of cases."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, count, filterfalse
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.evaluators import find, rebuild
from reviewer.model.errors import UnusableFileError
from reviewer.model.read_options import Plan, ReadOptions, Source
from reviewer.model.record import Record
from reviewer.pipeline import plans
from reviewer.pipeline.case_stream import CaseStream, take_sample
from reviewer.readers import expand, open_records

STANDARD_INPUT = Source("standard input")


def sources_of(names: Iterable[str | os.PathLike[str]]) -> tuple[list[Source], list[str]]:
    """Expands folders, and reads `-` as standard input. Also returns notices of skipped files."""
    sources, notices = [], []
    for name in names:
        if name == "-":
            sources.append(STANDARD_INPUT)
            continue
        paths, skipped = expand([Path(name)])
        if not paths:
            raise UnusableFileError(" ".join(skipped))
        sources += [Source(str(path), path) for path in paths]
        notices += skipped
    return list(dict.fromkeys(sources)), notices


def lasting_path(source: Source) -> Path | None:
    """None for a pipe and the like, which cannot be read again."""
    return source.path.resolve() if source.path and os.path.isfile(source.path) else None  # noqa: PTH113


def short_name(source: Source, is_taken: Callable[[str], object] = lambda _: False) -> str:
    """The file's name, with as many folders as it takes to tell it from the others."""
    if source.path is None:
        numbered = (f"{source.name} ({n})" for n in count(2))
        return next(filterfalse(is_taken, chain([source.name], numbered)))
    parts = source.path.absolute().parts
    names = ("/".join(parts[-depth:]) for depth in range(1, len(parts)))
    return next(filterfalse(is_taken, names), str(source.path))


def short_names(sources: Sequence[Source]) -> list[str]:
    uses = Counter(map(short_name, sources))
    return [s.name if uses[short_name(s)] > 1 else short_name(s) for s in sources]


def stamp_of(path: Path | None) -> str | None:
    """Size and modification time, to tell whether a file has changed."""
    try:
        status = path.stat() if path else None
    except OSError:
        return None
    return f"{status.st_size}:{status.st_mtime_ns}" if status else None


class Sample(NamedTuple):
    records: list[Record]
    format: str
    encoding: str | None
    sheet: str | None
    sheets: list[str]
    notices: list[str]


def sample_of(source: Source, reading: ReadOptions) -> Sample:
    with open_records(source, reading) as reader:
        records = take_sample(iter(reader))
        how = reader.format, reader.encoding, reader.sheet
        return Sample(records, *how, reader.sheets, reader.notices)


@contextmanager
def open_cases(
    source: Source, reading: ReadOptions, stored: Plan | None = None
) -> Iterator[CaseStream]:
    """What `reading` leaves unset is taken from the `stored` plan, while that still fits."""
    evaluator = None if reading.evaluator is None else find(reading.evaluator)
    is_chosen = bool(reading.paths or reading.constants)
    if stored and evaluator and evaluator.name != stored.evaluator["name"]:
        stored = replace(stored, reading=replace(stored.reading, paths={}, constants={}))
    merged = _merge_options(reading, stored.reading) if stored else reading
    with open_records(source, merged) as reader:
        records = iter(reader)
        sample = take_sample(records)
        if not sample:
            raise UnusableFileError.at(source.name, "it holds no cases")
        plan = None
        if stored:
            plan = replace(stored, reading=merged)
            if evaluator:
                plan = plans.choose_plan(source.name, sample, merged, evaluator)
        if stored and evaluator is None and stored.evaluator.get("options"):
            evaluator = rebuild(stored.evaluator)  # a rule is never dropped for a built-in one
        if plan is None or not plans.fits(plan, sample):
            unmapped = replace(merged, paths=reading.paths, constants=reading.constants)
            plan = plans.choose_plan(source.name, sample, unmapped, evaluator)
        if is_chosen:
            plans.check_names(reading, plan)
        stream = CaseStream(source.name, plan, sample, records, reader)
        stream.refuse_early()
        yield stream


def _merge_options(given: ReadOptions, stored: ReadOptions) -> ReadOptions:
    chosen = given.paths.keys() | given.constants.keys()
    return ReadOptions(
        given.evaluator or stored.evaluator,
        {name: path for name, path in stored.paths.items() if name not in chosen} | given.paths,
        {n: text for n, text in stored.constants.items() if n not in chosen} | given.constants,
        given.encoding or stored.encoding,
        given.sheet or stored.sheet,
        given.format or stored.format,
    )
