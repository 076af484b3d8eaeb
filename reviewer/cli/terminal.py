"""Data goes to standard output. Progress, warnings and errors go to standard error.

All output goes through this module, so that no user's text can forge a line or steer the terminal.
"""

import codecs
import errno
import io
import os
import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import BinaryIO, cast

import click

from reviewer.cli.suggested_command import suggested_command
from reviewer.model.display import one_line, preview
from reviewer.model.errors import ReviewerError, UnclearFieldsError, UnusableFileError
from reviewer.model.item import Item
from reviewer.model.jsonvalue import JsonObject, dumps
from reviewer.model.markers import marker
from reviewer.model.progress import Progress, ProgressCallback, no_progress
from reviewer.model.report import Report

# What moves the cursor, starts a command or reorders a line, apart from the line feed.
_UNSAFE = r"\x00-\x09\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069"
_UNSAFE_IN_LINE = re.compile(rf"[\n{_UNSAFE}]")
_UNSAFE_IN_DATA = re.compile(rf"(?!\r\n)[{_UNSAFE}]")
_QUIET_SECONDS = 0.5


def set_encoding() -> None:
    """A pipe or a file gets UTF-8, where Windows would use a code page that lacks most letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_settled = stream.isatty() or "PYTHONIOENCODING" in os.environ
            stream.reconfigure(encoding=None if is_settled else "utf-8", errors="backslashreplace")


def is_closed_pipe(error: OSError) -> bool:
    """Windows calls a write to a closed pipe an invalid argument."""
    return error.errno in (errno.EPIPE, errno.EINVAL) and error.filename is None


def echo(*lines: str) -> None:
    """Each argument is one line: a line break inside one is named, like any other control."""
    print("\n".join(map(_escaped, lines)))


def echo_stderr(*lines: str) -> None:
    if sys.stderr:  # a windowed program has none
        print("\n".join(map(_escaped, lines)), file=sys.stderr)


def _escaped(line: str) -> str:
    return _UNSAFE_IN_LINE.sub(lambda found: marker(found[0]), line)


@contextmanager
def printing_to(file: BinaryIO) -> Iterator[None]:
    with redirect_stdout(io.StringIO()) as printed:
        yield
    file.write(printed.getvalue().encode("utf-8", "backslashreplace"))


def data_output() -> BinaryIO:
    """Standard output for JSON, CSV or XML. Only a terminal gets escapes in place of controls."""
    return cast(BinaryIO, _EscapingOutput()) if sys.stdout.isatty() else sys.stdout.buffer


class _EscapingOutput(io.RawIOBase):
    def __init__(self) -> None:
        self._decode = codecs.getincrementaldecoder("utf-8")("backslashreplace").decode

    def writable(self) -> bool:
        return True

    def write(self, data: bytes) -> int:  # type: ignore[override]
        text = _UNSAFE_IN_DATA.sub(lambda found: f"\\u{ord(found[0]):04x}", self._decode(data))
        sys.stdout.buffer.write(text.encode())
        sys.stdout.buffer.flush()
        return len(data)


def print_usage_error(error: click.ClickException) -> None:
    if isinstance(error, click.UsageError) and (context := error.ctx):
        hint = f"Try '{context.command_path} --help' for help."
        echo_stderr(*context.get_usage().splitlines(), hint, "")
    message = error.format_message()
    if isinstance(error, click.MissingParameter):  # click gives each choice a line
        message = " ".join(message.split())
    echo_stderr(f"Error: {message}")


def print_error(error: ReviewerError) -> None:
    echo_stderr(f"Error: {error}")
    if isinstance(error, UnclearFieldsError):
        echo_stderr("Name the evaluator with -e, and where its fields are with --map NAME=PATH.")
    context = click.get_current_context(silent=True)
    if isinstance(error, UnusableFileError) and error.suggestion and context:
        command = suggested_command(context, error.file, error.suggestion)
        echo_stderr("This would probably work:", f"  {command}")


def print_warnings(report: Report) -> None:
    for warning in report.warnings:
        echo_stderr(f"Warning: {report.file}: {warning}")


def json_lines(values: Iterable[JsonObject]) -> None:
    data_output().writelines(dumps(value) + b"\n" for value in values)


def table(rows: Sequence[Sequence[str]], *, indent: str = "", right: Sequence[int] = ()) -> None:
    rows = [list(map(_escaped, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell.rjust(width) if at in right else cell.ljust(width)
            for at, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        echo(indent + "  ".join(cells).rstrip())


def case_row(item: Item) -> list[str]:
    decision = item.decision.verdict.past.lower() if item.decision else item.state or "-"
    text = preview(item.input, item.cause, item.raw, 80)
    return [
        str(item.case),
        one_line(item.label, 40),
        item.outcome,
        item.reason or "-",
        decision,
        text,
    ]


@contextmanager
def progress() -> Iterator[ProgressCallback]:
    """A bar on a terminal, once the job has taken long enough to need one."""
    if not sys.stderr or not sys.stderr.isatty():
        yield no_progress
        return
    start = time.monotonic()
    with ExitStack() as stack:
        bars: list[ProgressCallback] = []

        def on_progress(progress: Progress) -> None:
            if not bars and time.monotonic() - start > _QUIET_SECONDS:
                bars.append(stack.enter_context(_bar()))
            for bar in bars:
                bar(progress)

        yield on_progress


@contextmanager
def _bar() -> Iterator[ProgressCallback]:
    from rich.console import Console
    from rich.progress import BarColumn, TextColumn
    from rich.progress import Progress as Bar

    columns = TextColumn("{task.description}", markup=False), BarColumn()
    with Bar(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=1)

        def show(now: Progress) -> None:
            done = f"  {now.done:,}" if now.done else ""
            bar.update(task, description=one_line(now.doing) + done, completed=now.fraction)

        yield show
