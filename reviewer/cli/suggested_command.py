"""The running command, spelled out again with other options on how to read its file."""

import re
import shlex
import sys
from collections.abc import Iterator

import click
from msgspec.structs import asdict

from reviewer.model.read_options import ReadOptions

_READ_AS = "read_as"  # its `ReadOptions` field is `format`, which is another option's name here


def suggested_command(context: click.Context, file: str, reading: ReadOptions) -> str:
    """Of several files, only the one that was refused is named."""
    options = asdict(reading)
    options[_READ_AS] = options.pop("format")
    values = context.params | options
    if "files" in values and file != "standard input" and reading.format != "whole":
        values["files"] = [file]
    words = ["reviewer", context.info_name or ""]
    for parameter in context.command.params:
        words += _spelled(parameter, values.get(parameter.name or ""))
    return " ".join(map(quoted_for_windows if sys.platform == "win32" else _quoted, words))


def _spelled(parameter: click.Parameter, value: object) -> Iterator[str]:
    if value is None or value is False or value == parameter.default:
        return
    if isinstance(value, dict):
        value = [f"{name}={text}" for name, text in value.items()]
    for each in value if isinstance(value, list | tuple) else [value]:
        if isinstance(parameter, click.Option):
            yield parameter.opts[0]
        if each is not True:
            yield str(each)


def _quoted(word: str) -> str:
    """Double quotes where they are enough, since a filter has single ones inside."""
    is_plain = "'" in word and not any(special in word for special in '"$`\\!')
    return f'"{word}"' if is_plain else shlex.quote(word)


def quoted_for_windows(word: str) -> str:
    """Spaces are not all: PowerShell acts on a bare ' or @, and the command prompt on & or |."""
    if re.fullmatch(r"[\w.:=/\\-]+", word):
        return word
    escaped = re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', r"\"")
    return f'"{escaped}"'
