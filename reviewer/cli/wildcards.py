"""Expanding * and ? in file names, which Windows' shells leave to the program."""

import glob
import re
import sys
from collections.abc import Iterator, Sequence

import click

from reviewer.model.errors import UnusableFileError

SHELL_EXPANDS = sys.platform != "win32"

_FILE_ARGUMENTS = {"file", "files", "old", "new"}
_LONG_PATH_PREFIX = "\\\\?\\"


def expand(command: click.Command | None, words: Sequence[str]) -> Iterator[str]:
    """Only the names of files change. A note, a comment or any option's value stays as typed."""
    parameters = command.params if command else []
    arguments = {each.name for each in parameters if isinstance(each, click.Argument)}
    if SHELL_EXPANDS or arguments.isdisjoint(_FILE_ARGUMENTS):
        yield from words
        return
    options = [each for each in parameters if isinstance(each, click.Option)]
    with_value = {name for option in options if not option.is_flag for name in option.opts}
    is_value = False
    for word in words:
        yield from [word] if is_value or word.startswith("-") else _matches(word)
        is_value = not is_value and word in with_value


def _matches(name: str) -> list[str]:
    if not re.search(r"[*?]", name.removeprefix(_LONG_PATH_PREFIX)):
        return [name]
    # Square brackets are ordinary characters there, as in a download called run[1].jsonl.
    found = sorted(glob.glob(name.replace("[", "[[]")))  # noqa: PTH207
    if not found:
        raise UnusableFileError.at(name, "no file matches this pattern")
    return found
