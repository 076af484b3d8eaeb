"""Which files a folder stands for."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from reviewer.readers.names import natural_order
from reviewer.readers.registry import SUFFIXES

_NAMED = 5


def expand(paths: Iterable[Path]) -> tuple[list[Path], list[str]]:
    """Replace each folder by its case files. Also returns sentences on what was passed over."""
    files: list[Path] = []
    notices: list[str] = []
    for path in paths:
        if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where access is denied)
            files.append(path)
            continue
        taken, passed = [], []
        for entry in _walk(path, notices):
            if _is_case_file(entry):
                taken.append(entry)
            else:
                passed.append(str(entry.relative_to(path)))
        files += taken
        if not taken:
            notices.append(f"{path} holds no case files.")
        if passed:
            more = f" and {len(passed) - _NAMED:,} more" if len(passed) > _NAMED else ""
            notices.append(f"Passed over in {path}: {', '.join(passed[:_NAMED])}{more}.")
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


def _is_case_file(path: Path) -> bool:
    name = path.name.lower()
    return (
        name.removesuffix(".gz").endswith(SUFFIXES)
        and not name.startswith("~$")
        and ".review" not in name
        and os.path.isfile(path)  # noqa: PTH113
    )
