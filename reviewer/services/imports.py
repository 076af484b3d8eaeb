"""Bringing files into a workspace, evaluating them again, and removing them."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from reviewer.model.errors import RefusedError, StorageError, UnusableFileError
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.progress import Progress, ProgressCallback, ignore_progress, stages
from reviewer.model.read_options import Plan, ReadOptions, Source
from reviewer.model.report import Report
from reviewer.model.run import Run
from reviewer.pipeline import sources
from reviewer.pipeline.case_stream import CaseStream, take_sample
from reviewer.pipeline.import_throttle import is_paused, wait_while_paused
from reviewer.store import cases, files, reloading, run_writer
from reviewer.store.database import Database
from reviewer.store.results import encode_cases


def load(
    db: Database,
    source: Source,
    reading: ReadOptions,
    on_progress: ProgressCallback = ignore_progress,
    *,
    share: bool = False,
    plan: Plan | None = None,
) -> Report:
    """Add a file, or reload it: as it was read before, unless a `plan` is given.

    With `share`, other processes may do some of the work.
    """
    path = sources.lasting_path(source)
    if path == db.path:  # reading it would also drop SQLite's locks on it
        raise UnusableFileError(f"{source.name}: this is the workspace itself, not a case file.")
    old = path and files.run_of_path(db, path)
    stored = plan or (files.plan_of(db, old.id) if old else None)
    if rule := _kept_rule(db, reading.evaluator):
        reading = replace(reading, evaluator=None)
        was = stored or Plan(reading, rule, opened_with=rule["name"])
        stored = replace(was, evaluator=rule, per_record=False)
    name = old.name if old else sources.short_name(source, partial(files.run_named, db))
    stamp = sources.stamp_of(path)
    with (
        sources.open_cases(source, reading, stored) as stream,
        run_writer.filling(db, name, path, stream.plan) as run,
    ):
        _fill(db, run, stream, f"Reading {name}", on_progress, stream.fraction, share)
        return run.finish(stream.report(name), stamp)


def _kept_rule(db: Database, name: str | None) -> JsonObject | None:
    """The workspace's latest copy of a rule, which needs no file."""
    rules = (each for each in reversed(files.definitions(db).values()) if each.get("options"))
    return next((rule for rule in rules if rule["name"] == name), None)


def evaluate_again(
    db: Database, file: int, plan: Plan, on_progress: ProgressCallback = ignore_progress
) -> Report:
    """Run another evaluator or mapping over the records that the workspace holds."""
    old = run_with_records(db, file)
    records = cases.records(db, old)
    stream = CaseStream(old.name, plan, take_sample(records), records)
    with run_writer.filling(db, old.name, old.path, plan, again=old) as run:
        _fill(
            db, run, stream, f"Evaluating {old.name}", on_progress, lambda: stream.done / old.span
        )
        report = stream.report(old.name)
        if read := files.report_of(db, old.id):
            report = stream.updated_report(read, files.plan_of(db, old.id))
        return run.finish(report, old.stamp)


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


def _fill(
    db: Database,
    run: run_writer.RunWriter,
    stream: CaseStream,
    doing: str,
    on_progress: ProgressCallback,
    fraction: Callable[[], float | None],
    share: bool = False,
) -> None:
    with db.writing(durable=False):
        evaluators = {
            name: files.evaluator_id(db, each.definition(), (f.name for f in each.fields))
            for name, each in stream.evaluation.evaluators.items()
        }
    encode = partial(encode_cases, evaluators, with_records=run.has_own_records)
    for batch in stream.chunks(encode, parallel=share):
        wait_while_paused()
        if not run.add(batch, is_paused):
            wait_while_paused()
            run.add(batch)  # only once, or quick keys could hold a slow batch up for good
        on_progress(Progress(doing, stream.done, fraction(), run.id))
    on_progress(Progress("Matching decisions", 0))


def remove_file(db: Database, file: int, on_progress: ProgressCallback = ignore_progress) -> int:
    """Returns how many of its cases stay, as gone, because someone has reviewed them."""
    with db.writing():
        run = files.current_run(db, file)
        [removing] = stages(on_progress, 1, doing="Removing")
        kept = run and reloading.retire(db, run, removing)
        removing(Progress("", 0, 1.0))  # or a late Cancel would be lost
        return sum(run.total for run in files.gone_runs(db) if run.id == kept)


def tidy(db: Database, on_progress: ProgressCallback = ignore_progress) -> None:
    """Free the space of replaced runs and dead imports. What fails here can wait."""
    with suppress(StorageError):
        run_writer.retire_abandoned(db)
        run_writer.sweep(db, on_progress)


def changed_on_disk(db: Database) -> list[Run]:
    runs = [run for run in files.shown_runs(db) if run.stamp]
    return [run for run in runs if sources.stamp_of(run.path) not in (None, run.stamp)]
