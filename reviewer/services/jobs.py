"""The jobs that the window gives its worker, where they are more than one use case."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from reviewer.model.errors import UnclearFieldsError
from reviewer.model.progress import ProgressCallback, stages
from reviewer.model.read_options import Plan, ReadOptions, Source
from reviewer.model.report import Report
from reviewer.pipeline import sources
from reviewer.services import backups, imports, merges, workspaces
from reviewer.services.user_data import saved_mappings
from reviewer.store import files
from reviewer.store.database import Database


class Loaded(NamedTuple):
    report: Report
    file: int | None
    is_recalled: bool  # its fields were chosen for an earlier file of the same shape


def load(
    db: Database,
    source: Source,
    reading: ReadOptions,
    plan: Plan | None,
    on_progress: ProgressCallback,
) -> Loaded:
    if path := sources.lasting_path(source):  # first, since the reading may never end
        workspaces.remember(db.path, path)
    recalled = None
    try:
        report = imports.load(db, source, reading, on_progress, share=True, plan=plan)
    except UnclearFieldsError:
        if plan or reading.paths or reading.constants:
            raise
        recalled = saved_mappings.recall(sources.sample_of(source, reading).records)
        if recalled is None or reading.evaluator not in (None, recalled.evaluator["name"]):
            raise
        report = imports.load(db, source, reading, on_progress, share=True, plan=recalled)
    run = files.run_named(db, report.file)
    return Loaded(report, run.file if run else None, recalled is not None)


def merge(
    db: Database, paths: Sequence[Path], reviewer: str, on_progress: ProgressCallback
) -> merges.Merge:
    reading, bringing = stages(on_progress, 1, 3)
    exports = merges.read_exports(paths, reading)
    return merges.merge(db, exports, [path.name for path in paths], reviewer, bringing)


def restore(db: Database, backup: Path, reviewer: str, on_progress: ProgressCallback) -> str:
    return backups.restore(db, backup, reviewer, on_progress)


def remove(db: Database, file: int, on_progress: ProgressCallback) -> int:
    return imports.remove_file(db, file, on_progress)


def back_up(db: Database, on_progress: ProgressCallback) -> None:
    backups.update(db, on_progress)


def tidy(db: Database, on_progress: ProgressCallback) -> None:
    imports.tidy(db)
