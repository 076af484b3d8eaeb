"""The jobs that the window gives its worker, where they are more than one use case."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from reviewer.model.errors import UnclearFieldsError
from reviewer.model.pacing import stages
from reviewer.model.reading import Plan, Reading, Source
from reviewer.model.report import Report, Watch
from reviewer.store import files
from reviewer.store.database import Database
from reviewer.workspace import opening
from reviewer.workspace.intake import loading, shapes, sources
from reviewer.workspace.sharing import backups, merging


class Loaded(NamedTuple):
    report: Report
    file: int | None
    is_recalled: bool  # its fields were chosen for an earlier file of the same shape


def load(db: Database, source: Source, reading: Reading, plan: Plan | None, watch: Watch) -> Loaded:
    if path := sources.lasting_path(source):  # first, since the reading may never end
        opening.remember(db.path, path)
    recalled = None
    try:
        report = loading.load(db, source, reading, watch, share=True, plan=plan)
    except UnclearFieldsError:
        if plan or reading.paths or reading.constants:
            raise
        recalled = shapes.recall(sources.sample_of(source, reading).records)
        if recalled is None or reading.evaluator not in (None, recalled.evaluator["name"]):
            raise
        report = loading.load(db, source, reading, watch, share=True, plan=recalled)
    run = files.run_named(db, report.file)
    return Loaded(report, run.file if run else None, recalled is not None)


def merge(db: Database, paths: Sequence[Path], reviewer: str, watch: Watch) -> merging.Merge:
    reading, bringing = stages(watch, 1, 3)
    exports = merging.read_exports(paths, reading)
    return merging.merge(db, exports, [path.name for path in paths], reviewer, bringing)


def restore(db: Database, backup: Path, reviewer: str, watch: Watch) -> str:
    return backups.restore(db, backup, reviewer, watch)


def remove(db: Database, file: int, watch: Watch) -> int:
    return loading.remove_file(db, file, watch)


def back_up(db: Database, watch: Watch) -> None:
    backups.update(db, watch)


def tidy(db: Database, watch: Watch) -> None:
    loading.tidy(db)
