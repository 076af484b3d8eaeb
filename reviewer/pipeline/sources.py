"""From what a user named to streams of cases."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain, count, filterfalse
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.evaluators import Evaluator, find, rebuild
from reviewer.model.context import CONTEXT_NAMES
from reviewer.model.errors import RefusedError, UnclearFieldsError, UnusableFileError
from reviewer.model.progress import ProgressCallback, no_progress
from reviewer.model.read_options import Plan, ReadOptions, Source
from reviewer.model.record import Record
from reviewer.pipeline import plans
from reviewer.pipeline.case_stream import CaseStream, take_sample
from reviewer.pipeline.field_hints import shape_of
from reviewer.pipeline.mapping_notices import is_one_answer, whole_file_notice
from reviewer.pipeline.reshaping import Reshaper
from reviewer.pipeline.source_watch import SourceWatch
from reviewer.pipeline.suggestions import suggest_reading
from reviewer.readers import expand, open_records

STANDARD_INPUT = Source("standard input")
_DETECTED = ReadOptions()

Recall = Callable[[str], tuple[str, Plan] | None]
"""From a shape to the name and plan of the last file that had it."""


def sources_of(
    names: Iterable[str | os.PathLike[str]], reading: ReadOptions = _DETECTED
) -> tuple[list[Source], list[str]]:
    """Expands folders, and reads `-` as standard input. Also returns notices of skipped files."""
    sources, notices = [], []
    for name in names:
        if name == "-":
            sources.append(STANDARD_INPUT)
            continue
        paths, skipped = expand([given := Path(name)], any_suffix=reading.format == "whole")
        if not paths:
            is_all_other = has_only_other_files(given)
            advice = ["If each file is one answer, use --read-as whole."] * is_all_other
            raise UnusableFileError(" ".join([*skipped, *advice]))
        for path in paths:
            within = None if path == given else path.relative_to(given).as_posix()
            sources.append(Source(str(path), path, within=within))
        notices += skipped
    return list({(source.name, source.path): source for source in sources}.values()), notices


def folder_of(source: Source) -> Path | None:
    """The folder that was given, if the file was found in one."""
    return source.path.parents[source.within.count("/")] if source.path and source.within else None


def whole_files(folder: Path) -> list[Source]:
    """A folder's files, whatever their endings, as `--read-as whole` takes them."""
    paths = expand([folder], any_suffix=True)[0]
    return [Source(str(path), path, within=path.relative_to(folder).as_posix()) for path in paths]


def has_only_other_files(path: Path) -> bool:
    """Whether it is a folder with files, none of which has the ending of a case file."""
    return not expand([path])[0] and bool(whole_files(path))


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


def sample_of(
    source: Source, reading: ReadOptions, on_progress: ProgressCallback = no_progress
) -> Sample:
    """The first records, after --each, --join and --where."""
    with open_records(source, reading) as reader, ExitStack() as resources:
        reshaper = Reshaper(source.name, reading, resources, on_progress)
        records = take_sample(reshaper.records(iter(reader)))
        how = reader.format, reader.encoding, reader.sheet
        return Sample(records, *how, reader.sheets, reader.notices + reshaper.notices)


@contextmanager
def open_cases(
    source: Source,
    reading: ReadOptions,
    stored: Plan | None = None,
    on_progress: ProgressCallback = no_progress,
    recall: Recall | None = None,
) -> Iterator[CaseStream]:
    """What `reading` leaves unset is taken from the `stored` plan, while that still fits.

    A file with no stored plan takes that of the last file with the same fields.
    """
    evaluator = None if reading.evaluator is None else find(reading.evaluator)
    merged = _merged_options(reading, stored, evaluator)
    if stored and source.within is None:
        source = replace(source, within=stored.within)
    with SourceWatch(source) as watch, open_records(source, merged) as reader, ExitStack() as stack:
        records = iter(reader)
        sample = take_sample(records)
        if not sample:
            raise UnusableFileError.at(source.name, "it holds no cases")
        shape, notices, reshaper = shape_of(sample), [], None
        earlier = recall(shape) if recall and shape and not stored else None
        if earlier and (stored := _inherited(earlier[1], sample, reading, evaluator)):
            merged = _merged_options(reading, stored, evaluator)
            how = _describe(replace(stored, reading=merged))
            notices.append(f"Read like {earlier[0]}, the last file with these fields: {how}.")
        join_stamp = stamp_of(Path(merged.join)) if merged.join else None
        if any(merged.reshaping):
            reshaper = Reshaper(source.name, merged, stack, on_progress)
            records = reshaper.records(chain(sample, records))
            sample = take_sample(records)
        is_answer = not merged.format and is_one_answer(source, reader.format, sample)
        with _suggesting_whole(reading, is_answer):
            plan = _settled_plan(source.name, sample, reading, merged, stored, evaluator)
        if join := plan.reading.join:  # the next reload may be run from another folder
            plan = replace(plan, reading=replace(plan.reading, join=str(Path(join).absolute())))
        folder = str(path.parent) if join and (path := lasting_path(source)) else None
        plan = replace(plan, join_stamp=join_stamp, folder=folder)
        plan = replace(plan, shape=shape or "", within=source.within)
        stream = CaseStream(source.name, plan, sample, records, reader, reshaper, watch)
        if reader.format == "text" and merged.format is None:
            notices += whole_file_notice(source, sample, stream.evaluation.evaluator.main_field)
        stream.notices = notices
        with _suggesting_whole(reading, is_answer):
            stream.refuse_early()
        yield stream


@contextmanager
def _suggesting_whole(reading: ReadOptions, is_answer: bool) -> Iterator[None]:
    try:
        yield
    except UnclearFieldsError as error:
        if is_answer:
            name = reading.evaluator or "none"
            error.suggestion = replace(reading, format="whole", evaluator=name)
        raise


def plan_for_stored(name: str, sample: Sequence[Record], given: ReadOptions, stored: Plan) -> Plan:
    """The plan that a reload with these options would have, for records that a workspace holds."""
    evaluator = None if given.evaluator is None else find(given.evaluator)
    merged = _merged_options(given, stored, evaluator)
    plan = _settled_plan(name, sample, given, merged, stored, evaluator)
    plan = replace(plan, join_stamp=stored.join_stamp, folder=stored.folder)
    return replace(plan, shape=stored.shape, within=stored.within)


def with_moved_join(plan: Plan, path: Path | None) -> Plan:
    """For a file that is now at `path`. Its joined file may have moved with it."""
    if not (path and plan.folder and plan.reading.join) or plan.folder == str(path.parent):
        return plan
    with suppress(ValueError):  # on another drive
        relative = os.path.relpath(Path(plan.reading.join).resolve(), plan.folder)
        if stamp_of(moved := (path.parent / relative).resolve()):
            reading = replace(plan.reading, join=str(moved))
            return replace(plan, reading=reading, folder=str(path.parent))
    return plan


def _settled_plan(
    name: str,
    sample: Sequence[Record],
    given: ReadOptions,
    merged: ReadOptions,
    stored: Plan | None,
    evaluator: Evaluator | None,
) -> Plan:
    plan = None
    if stored:
        plan = replace(stored, reading=merged)
        if evaluator:
            plan = plans.choose_plan(name, sample, merged, evaluator)
        elif stored.evaluator.get("options"):
            evaluator = rebuild(stored.evaluator)  # a rule is never dropped for a built-in one
    if plan is None or not plans.fits(plan, sample):
        context = only_context(merged)
        paths, constants = context.paths | given.paths, context.constants | given.constants
        unmapped = replace(merged, paths=paths, constants=constants)
        try:
            plan = plans.choose_plan(name, sample, unmapped, evaluator)
        except UnclearFieldsError as error:
            error.suggestion = suggest_reading(sample, unmapped, evaluator)
            raise
    if given.paths or given.constants:
        plans.check_names(given, plan)
    return plan


def _inherited(
    earlier: Plan, sample: Sequence[Record], given: ReadOptions, evaluator: Evaluator | None
) -> Plan | None:
    """An earlier file's plan for this one, unless it does not fit or would change nothing."""
    # Format, sheet and encoding belong to the one file.
    plan = replace(
        earlier, reading=replace(earlier.reading, format=None, encoding=None, sheet=None)
    )
    if evaluator and (
        evaluator.name != plan.evaluator["name"]
        or any(given.reshaping)
        or plans.fits(Plan(given, evaluator.definition()), sample)
    ):
        return None
    merged = _merged_options(given, plan, evaluator)
    try:
        plans.check_names(given, plan)
        if not any(merged.reshaping) and not plans.fits(replace(plan, reading=merged), sample):
            return None
    except RefusedError:  # also for a plug-in that is not installed here
        return None
    if replace(merged, evaluator=given.evaluator) != given:
        return plan
    with suppress(UnusableFileError):
        detected = plans.choose_plan("", sample, given, evaluator)
        if plan.per_record or (detected.evaluator, detected.per_record) == (plan.evaluator, False):
            return None
    return plan


def _describe(plan: Plan) -> str:
    """In words, since the window shows it too."""
    reading = plan.reading
    parts = [] if plan.per_record else [f"evaluated by {plan.evaluator['name']}"]
    parts += [f"{name} from “{path}”" for name, path in reading.paths.items()]
    parts += [f"{name} set to “{text}”" for name, text in reading.constants.items()]
    steps = zip(("split at", "joined to", "on", "only where"), reading.reshaping, strict=True)
    return ", ".join(parts + [f"{step} “{value}”" for step, value in steps if value])


def only_context(reading: ReadOptions) -> ReadOptions:
    """Without the mapping that belongs to one evaluator."""
    return replace(
        reading,
        paths={name: path for name, path in reading.paths.items() if name in CONTEXT_NAMES},
        constants={name: text for name, text in reading.constants.items() if name in CONTEXT_NAMES},
    )


def _merged_options(
    given: ReadOptions, stored: Plan | None, evaluator: Evaluator | None
) -> ReadOptions:
    """The options that are `given`, and for the rest those that are kept with the file."""
    if stored is None:
        return given
    kept = stored.reading
    if evaluator and evaluator.name != stored.evaluator["name"]:
        kept = only_context(kept)
    if given.join == "":
        kept = replace(kept, on=None)
    chosen = given.paths.keys() | given.constants.keys()
    reshaping = (given.each, given.join, given.on, given.where)
    return ReadOptions(
        given.evaluator or kept.evaluator,
        {name: path for name, path in kept.paths.items() if name not in chosen} | given.paths,
        {n: text for n, text in kept.constants.items() if n not in chosen} | given.constants,
        given.encoding or kept.encoding,
        given.sheet or kept.sheet,
        given.format or kept.format,
        *(
            old if new is None else new or None
            for new, old in zip(reshaping, kept.reshaping, strict=True)
        ),
    )
