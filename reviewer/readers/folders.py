"""Finding the case files in a folder."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from reviewer.model.words import natural_order
from reviewer.readers.registry import SUFFIXES

_MAX_NAMED = 5


def expand(paths: Iterable[Path], *, any_suffix: bool = False) -> tuple[list[Path], list[str]]:
    """Replace each folder by its case files. Also returns notices of what was skipped."""
    files: list[Path] = []
    notices: list[str] = []
    for path in paths:
        if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where access is denied)
            files.append(path)
            continue
        taken, skipped = [], []
        for entry in _walk(path, notices):
            if _is_case_file(entry, any_suffix):
                taken.append(entry)
            else:
                skipped.append(str(entry.relative_to(path)))
        files += taken
        if not taken:
            notices.append(f"{path} holds no case files.")
        if skipped:
            more = f" and {len(skipped) - _MAX_NAMED:,} more" if len(skipped) > _MAX_NAMED else ""
            notices.append(f"Passed over in {path}: {', '.join(skipped[:_MAX_NAMED])}{more}.")
    return list(dict.fromkeys(files)), notices


def _walk(folder: Path, notices: list[str]) -> Iterator[Path]:
    try:
        entries = sorted(folder.iterdir(), key=lambda entry: natural_order(entry.name))
        # A linked folder is not entered, since it may lead back to this one.
        inner = {entry for entry in entries if not entry.is_symlink() and entry.is_dir()}
    except OSError as error:
        notices.append(f"Passed over {folder}: {error.strerror}.")
        return
    for entry in entries:
        if entry.name.startswith(".") or entry.name == "__MACOSX":
            continue
        if entry in inner:
            yield from _walk(entry, notices)
        else:
            yield entry


def _is_case_file(path: Path, any_suffix: bool) -> bool:
    name = path.name.lower()
    return (
        (any_suffix or name.removesuffix(".gz").endswith(SUFFIXES))
        and not name.startswith("~$")
        and ".review" not in name
        and os.path.isfile(path)  # noqa: PTH113
    )
