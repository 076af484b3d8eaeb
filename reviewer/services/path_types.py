"""Telling apart the things that can be dropped on the window."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from reviewer.model.read_options import ReadOptions, Source
from reviewer.model.run import Run
from reviewer.pipeline import sources
from reviewer.services import workspaces
from reviewer.store import files
from reviewer.store.database import Database

_EXPORT = re.compile(rb'\s*\{\s*"format"\s*:\s*"reviewer-export"')


class Kinds(NamedTuple):
    workspaces: list[Path]
    rules: list[Path]
    exports: list[Path]
    cases: list[str | Path]


def sort_out(names: Iterable[str | Path]) -> Kinds:
    kinds = Kinds([], [], [], [])
    for name in names:
        path = Path(name)
        if path.suffix.lower() == workspaces.SUFFIX:
            kinds.workspaces.append(path)
        elif path.suffix.lower() == ".toml":
            kinds.rules.append(path)
        elif _is_export(path):
            kinds.exports.append(path)
        else:
            kinds.cases.append(name)
    return kinds


def _is_export(path: Path) -> bool:
    with suppress(OSError):
        if path.suffix.lower() == ".json" and path.is_file():
            with path.open("rb") as file:
                return bool(_EXPORT.match(file.read(200)))
    return False


def name_for(found: Sequence[Source]) -> str:
    """For a new default workspace: the file's name, or the folder's if there are many."""
    paths = [source.path.absolute() for source in found if source.path]
    if len(paths) > 2 and len({path.parent for path in paths}) == 1:
        return paths[0].parent.name
    return Path(found[0].name).stem


def is_as_stored(db: Database, run: Run, reading: ReadOptions) -> bool:
    """Whether reading the file again would change nothing. A rule file may have been edited."""
    plan = files.plan_of(db, run.id)
    if plan is None or sources.stamp_of(run.path) != run.stamp:
        return False
    is_same = reading == plan.reading and reading.evaluator in (None, plan.evaluator["name"])
    return reading == ReadOptions() or is_same
