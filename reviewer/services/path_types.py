"""Telling apart the things that can be dropped on the window."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from reviewer.model.read_options import Source
from reviewer.services import workspaces

_EXPORT = re.compile(rb'\s*\{\s*"format"\s*:\s*"reviewer-export"')


class PathsByType(NamedTuple):
    workspaces: list[Path]
    rules: list[Path]
    exports: list[Path]
    cases: list[str | Path]


def classify(names: Iterable[str | Path]) -> PathsByType:
    paths = PathsByType([], [], [], [])
    for name in names:
        path = Path(name)
        if path.suffix.lower() == workspaces.SUFFIX:
            paths.workspaces.append(path)
        elif path.suffix.lower() == ".toml":
            paths.rules.append(path)
        elif _is_export(path):
            paths.exports.append(path)
        else:
            paths.cases.append(name)
    return paths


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
