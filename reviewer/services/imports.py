"""Bringing files into a workspace, evaluating them again, and removing them."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.model.errors import RefusedError, StorageError, UnclearFieldsError, UnusableFileError
from reviewer.model.progress import Progress, ProgressCallback, no_progress, stages
from reviewer.model.read_options import Plan, ReadOptions, Source
from reviewer.model.report import Report
from reviewer.model.run import Run
from reviewer.model.words import listed
from reviewer.pipeline import plans, sources
from reviewer.pipeline.case_stream import CaseStream, take_sample
from reviewer.pipeline.field_hints import shape_of
from reviewer.pipeline.import_throttle import is_paused, wait_while_paused
from reviewer.services import carrying, rule_versions, standing_rulings, workspaces
from reviewer.services.user_data import rule_library, saved_mappings
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import events, files, records, reloading, run_writer, shapes
from reviewer.store.database import Database
from reviewer.store.results import encode_cases


class OpenedFile(NamedTuple):
    report: Report
    file: int | None
    is_new: bool
    is_recalled: bool  # its fields were chosen for an earlier file of the same shape


class FileDetails(NamedTuple):
    plan: Plan | None  # None for cases that came from exports
    report: Report | None
    evaluators: list[str]


def open_file(
    ws: OpenWorkspace,
    source: Source,
    reading: ReadOptions,
    plan: Plan | None,
    on_progress: ProgressCallback,
) -> OpenedFile:
    """Load a file for the window, which falls back on the user's saved mappings."""
    if path := sources.lasting_path(source):  # before reading, which may be cancelled
        workspaces.remember(ws.path, path)
    recalled, is_new = None, not (path and files.run_of_path(ws.db, path))
    try:
        report = load(ws, source, reading, on_progress, parallel=True, plan=plan)
    except UnclearFieldsError as error:
        if plan:
            raise
        sample = sources.sample_of(source, reading).records
        error.shape = shape_of(sample)
        recalled = None if reading.paths or reading.constants else saved_mappings.recall(sample)
        if recalled is None or reading.evaluator not in (None, recalled.evaluator["name"]):
            raise
        report = load(ws, source, reading, on_progress, parallel=True, plan=recalled)
    run = files.run_named(ws.db, report.file)
    return OpenedFile(report, run.file if run else None, is_new, recalled is not None)


def load(
    ws: OpenWorkspace,
    source: Source,
    reading: ReadOptions,
    on_progress: ProgressCallback = no_progress,
    *,
    parallel: bool = False,
    plan: Plan | None = None,
) -> Report:
    """Add a file, or reload it: with its stored plan, unless a `plan` is given.

    With `parallel`, other processes may do some of the work.
    """
    db, path = ws.db, sources.lasting_path(source)
    if path == db.path:  # reading it would also drop SQLite's locks on it
        raise UnusableFileError(f"{source.name}: this is the workspace itself, not a case file.")
    if (join := (plan.reading if plan else reading).join) and Path(join).resolve() == db.path:
        raise UnusableFileError(f"{join}: this is the workspace itself, not a file to join.")
    old = path and files.run_of_path(db, path)
    stored = plan or (plan_of(db, old) if old else None)
    asked = reading.evaluator
    if version := rule_versions.named(ws, asked):  # so that no rule file is needed
        rule = version.definition
        reading = replace(reading, evaluator=None)
        base = stored or Plan(reading, rule, opened_with=rule["name"])
        stored = replace(base, evaluator=rule, per_record=False)
    reading = rule_library.resolved(reading)
    name = old.name if old else sources.short_name(source, partial(files.run_named, db))
    stamp = sources.stamp_of(path)
    if old and stored and stamp == old.stamp and _has_lost_its_join(stored, reading):
        return _evaluate_what_was_joined(ws, old, stored, reading, on_progress)
    recall = partial(last_of_shape, db)
    with sources.open_cases(source, reading, stored, on_progress, recall) as stream:
        # Before the run stores its rule, which would then look like one from an export.
        remarks = [] if plan else rule_versions.warnings(ws, stream.plan, asked)
        with run_writer.new_run(db, name, path, stream.plan) as run:
            _store_cases(db, run, stream, f"Reading {name}", on_progress, stream.fraction, parallel)
            report = _finish(ws, run, stream.report(name), stamp, on_progress)
    rule_versions.note_use(db, stream.plan, rule_versions.rule_file(asked))
    return replace(report, warnings=[*report.warnings, *remarks])


def _finish(
    ws: OpenWorkspace,
    run: run_writer.RunWriter,
    report: Report,
    stamp: str | None,
    on_progress: ProgressCallback,
) -> Report:
    settle = standing_rulings.for_new_run(ws, run.id, run.file, on_progress)
    before = events.latest(ws.db)
    report = run.finish(report, stamp, partial(carrying.plan, ws, stamp, on_progress), settle)
    if added := events.latest(ws.db) - before:  # carried, or made by standing decisions
        ws.after_step(added, no_progress)  # it is too late to cancel
    return report


def plan_of(db: Database, run: Run) -> Plan | None:
    plan = files.plan_of(db, run.id)
    return plan and sources.with_moved_join(plan, run.path)


def _has_lost_its_join(stored: Plan, given: ReadOptions) -> bool:
    """Whether the joined file is gone, and nothing that is given needs the files read again."""
    is_same = given == ReadOptions(given.evaluator, given.paths, given.constants)
    return bool(is_same and (join := stored.reading.join) and not os.path.lexists(join))


def _evaluate_what_was_joined(
    ws: OpenWorkspace, old: Run, stored: Plan, given: ReadOptions, on_progress: ProgressCallback
) -> Report:
    sample = take_sample(records.of_run(ws.db, old))
    plan = sources.plan_for_stored(old.name, sample, given, stored)
    report = evaluate_again(ws, old.file, plan, on_progress)
    notice = f"{stored.reading.join} is gone, so what the workspace joined from it was used."
    return replace(report, warnings=[*report.warnings, notice])


def _runs_of_shape(db: Database, shape: str) -> Iterator[tuple[Run, Plan]]:
    """With the latest first."""
    for run in shapes.candidates(db, shape):
        if (plan := plan_of(db, run)) and _shape_of(db, run, plan) == shape:
            yield run, plan


def _shape_of(db: Database, run: Run, plan: Plan) -> str | None:
    return shape_of(take_sample(records.of_run(db, run))) if plan.shape is None else plan.shape


def last_of_shape(db: Database, shape: str) -> tuple[str, Plan] | None:
    return next(((run.name, plan) for run, plan in _runs_of_shape(db, shape)), None)


def files_alike(ws: OpenWorkspace, file: int) -> list[Run]:
    """The workspace's other files that have the same fields, in their order."""
    db = ws.db
    run = run_with_records(db, file)
    shape = (plan := files.plan_of(db, run.id)) and _shape_of(db, run, plan)
    others = [other for other, _ in _runs_of_shape(db, shape)] if shape else []
    return sorted((other for other in others if other.file != file), key=lambda other: other.file)


def plans_for_alike(ws: OpenWorkspace, run: Run) -> list[tuple[Run, Plan]]:
    """The files of this one's shape that lack its evaluator and options, and their plans so."""
    model, changed = plan_of(ws.db, run), []
    for other in files_alike(ws, run.file):
        if model and (own := plan_of(ws.db, other)):
            kept = {name: getattr(own.reading, name) for name in ("encoding", "sheet", "format")}
            plan = replace(own, reading=replace(model.reading, **kept), evaluator=model.evaluator)
            plan = replace(plan, per_record=model.per_record, fits_unnamed=model.fits_unnamed)
            if plan != own:
                changed.append((other, plan))
    return changed


def apply_to_alike(
    ws: OpenWorkspace, name: str, on_progress: ProgressCallback = no_progress
) -> list[Report]:
    """Give a file's evaluator and options to the other files of its shape that lack them."""
    changed = plans_for_alike(ws, files.run_named(ws.db, name) or files_named(ws, name)[0])
    return [evaluate_again(ws, run.file, plan, on_progress) for run, plan in changed]


def evaluate_again(
    ws: OpenWorkspace,
    file: int,
    plan: Plan,
    on_progress: ProgressCallback = no_progress,
    *,
    rule_file: Path | None = None,
) -> Report:
    """Run another evaluator or mapping over the records that the workspace holds.

    Those were split, joined and chosen already, so a change to that reads the file again.
    """
    db = ws.db
    old = run_with_records(db, file)
    earlier = plan_of(db, old)
    if earlier and earlier.reading.reshaping != plan.reading.reshaping:
        if old.path is None:
            raise RefusedError(f"{old.name} is not a file, so it cannot be read in another way.")
        return load(ws, Source(str(old.path), old.path), ReadOptions(), on_progress, plan=plan)
    stored = records.of_run(db, old)
    sample = take_sample(stored)
    plan = plans.with_answer_of(plan, earlier, sample) if earlier else plan
    stream = CaseStream(old.name, plan, sample, stored)
    with run_writer.new_run(db, old.name, old.path, plan, again=old) as run:
        doing = f"Evaluating {old.name}"
        _store_cases(db, run, stream, doing, on_progress, lambda: stream.done / old.span)
        report = stream.report(old.name)
        if read := files.report_of(db, old.id):
            report = stream.updated_report(read, earlier)
        report = _finish(ws, run, report, old.stamp, on_progress)
    rule_versions.note_use(db, plan, rule_file)
    return report


def run_with_records(db: Database, file: int) -> Run:
    run = files.current_run(db, file)
    if run is None:
        raise RefusedError("That file is no longer in the workspace.")
    if run.merged:
        raise RefusedError(
            f"{run.name} came from an export, which has results but not the whole file. "
            "Open the file itself to evaluate it again."
        )
    return run


def _store_cases(
    db: Database,
    run: run_writer.RunWriter,
    stream: CaseStream,
    doing: str,
    on_progress: ProgressCallback,
    fraction: Callable[[], float | None],
    parallel: bool = False,
) -> None:
    with db.writing(durable=False):
        evaluators = {
            name: files.evaluator_id(db, each.definition(), (f.name for f in each.fields))
            for name, each in stream.evaluation.evaluators.items()
        }
    encode = partial(encode_cases, evaluators, with_records=run.has_own_records)
    for batch in stream.chunks(encode, parallel=parallel):
        wait_while_paused()
        if not run.add(batch, is_paused):
            wait_while_paused()
            run.add(batch)  # no second pause, or fast typing could stall the import
        on_progress(Progress(doing, stream.done, fraction(), run.id))
    on_progress(Progress("Matching decisions", 0))


def remove_file(ws: OpenWorkspace, file: int, on_progress: ProgressCallback = no_progress) -> int:
    """Returns how many of its cases stay, as gone, because someone has reviewed them."""
    db = ws.db
    with db.writing():
        run = files.current_run(db, file)
        [removing] = stages(on_progress, 1, doing="Removing")
        kept = run and reloading.retire(db, run, removing)
        removing(Progress("", 0, 1.0))  # or a late Cancel would be lost
        return sum(run.total for run in files.gone_runs(db) if run.id == kept)


def tidy(ws: OpenWorkspace, on_progress: ProgressCallback = no_progress) -> None:
    """Free the space of replaced runs and dead imports. A failure is left for the next call."""
    with suppress(StorageError):
        run_writer.retire_abandoned(ws.db)
        run_writer.sweep(ws.db, on_progress)


def changed_on_disk(ws: OpenWorkspace) -> list[Run]:
    runs = [run for run in files.shown_runs(ws.db) if run.stamp]
    return [run for run in runs if sources.stamp_of(run.path) not in (None, run.stamp)]


def changed_joins(ws: OpenWorkspace) -> dict[Path, list[Run]]:
    """Each joined file that has changed on disk, with the files that were joined to it."""
    changed: dict[Path, list[Run]] = {}
    for run in shapes.joined(ws.db):
        if run.path and (plan := plan_of(ws.db, run)) and plan.reading.join:
            path = Path(plan.reading.join)
            if sources.stamp_of(path) not in (None, plan.join_stamp):
                changed.setdefault(path, []).append(run)
    return changed


def is_up_to_date(ws: OpenWorkspace, run: Run, reading: ReadOptions) -> bool:
    """Whether reading the file again would change nothing. A rule or joined file may be newer."""
    plan = files.plan_of(ws.db, run.id)
    if plan is None or plan.reading.join or sources.stamp_of(run.path) != run.stamp:
        return False
    if rule_versions.warnings(ws, plan, reading.evaluator):
        return False
    is_same = reading == plan.reading and reading.evaluator in (None, plan.evaluator["name"])
    return reading == ReadOptions() or is_same


def is_first_reading(ws: OpenWorkspace, run: int) -> bool:
    """Whether an unfinished run reads a new file, and so has no rows to replace."""
    file = next((each.file for each in files.all_runs(ws.db) if each.id == run), None)
    return file not in {None, *(each.file for each in files.shown_runs(ws.db))}


def file_details(ws: OpenWorkspace, run: Run) -> FileDetails:
    db, definitions = ws.db, files.definitions(ws.db)
    names = [definitions[id]["name"] for id in run.evaluators]
    return FileDetails(plan_of(db, run), files.report_of(db, run.id), names)


def files_named(ws: OpenWorkspace, name: str) -> list[Run]:
    """By path, or else by the name that the workspace shows."""
    runs = files.shown_runs(ws.db)
    named = [run for run in runs if run.path == Path(name).resolve()]
    if not (named := named or [run for run in runs if run.name == name]):
        names = listed(run.name for run in runs) or "none"
        raise RefusedError(f"{ws.path.name} has no file “{name}”. Its files: {names}.")
    return named
