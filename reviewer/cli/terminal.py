"""Data goes to standard output. Progress, warnings and errors go to standard error."""

import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

from reviewer.model.display import one_line, preview
from reviewer.model.errors import ReviewerError, UnclearFieldsError
from reviewer.model.item import Item
from reviewer.model.jsonvalue import JsonObject, dumps
from reviewer.model.markers import marker
from reviewer.model.progress import Progress, ProgressCallback, no_progress
from reviewer.model.report import Report

_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_QUIET_SECONDS = 0.5


def echo(text: str = "") -> None:
    print(_escape_controls(text))


def echo_stderr(text: str) -> None:
    if sys.stderr:  # a windowed program has none
        print(_escape_controls(text), file=sys.stderr)


def _escape_controls(text: str) -> str:
    """Control characters from a file must not reach the terminal as commands."""
    return _CONTROLS.sub(lambda found: marker(found[0]), text)


def print_error(error: ReviewerError) -> None:
    echo_stderr(f"Error: {error}")
    if isinstance(error, UnclearFieldsError):
        echo_stderr("Name the evaluator with -e, and where its fields are with --map NAME=PATH.")


def print_warnings(report: Report) -> None:
    for warning in report.warnings:
        echo_stderr(f"Warning: {report.file}: {warning}")


def json_lines(values: Iterable[JsonObject]) -> None:
    sys.stdout.buffer.writelines(dumps(value) + b"\n" for value in values)


def table(rows: Sequence[Sequence[str]], *, indent: str = "", right: Sequence[int] = ()) -> None:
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
