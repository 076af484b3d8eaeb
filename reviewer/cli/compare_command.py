"""Comparing two files, or two values of a field."""

import shlex
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from reviewer.cli import options, terminal
from reviewer.cli.check_commands import named_sources
from reviewer.cli.terminal import echo
from reviewer.model.comparison import (
    BY_CAUSE,
    BY_ID,
    CauseChange,
    Comparison,
    ComparisonRequest,
    PairChange,
    Share,
    p_text,
)
from reviewer.model.display import one_line, preview
from reviewer.model.errors import RefusedError
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.read_options import ReadOptions

if TYPE_CHECKING:
    from reviewer.services.comparisons import ItemPair, OpenComparison

_SHOWN = 5
_UNPAIRED = (PairChange.REPEATED_ID, PairChange.MISSING_ID)


@click.command()
@click.argument("old")
@click.argument("new")
@options.reading
@options.format("text", "jsonl")
@click.option("--pair-by", metavar="FIELD", help="Pair cases on this field, and not on their id.")
@click.option("--by-cause", is_flag=True, help="Pair nothing, and compare each cause's rate.")
@click.option("--field", metavar="NAME", help="OLD and NEW are two values of this field.")
@click.option("--in", "file", metavar="FILE", help="With --field: the file that has both.")
@click.option(
    "-w", "--workspace", type=options.PATH, metavar="WS", help="Take files from this workspace."
)
def compare(
    old: str,
    new: str,
    reading: ReadOptions,
    format: str,
    pair_by: str | None,
    by_cause: bool,
    field: str | None,
    file: str | None,
    workspace: Path | None,
) -> int:
    """Compare two files, or two values of a field. Exits with 1 for a regression.

    \b
    Examples:
      reviewer compare monday.jsonl tuesday.jsonl
      reviewer compare monday.jsonl tuesday.jsonl --by-cause
      reviewer compare old.json new.json -e csv-fence --map text=output --format jsonl
    """
    from reviewer.services import comparisons
    from reviewer.services.comparison_sides import sides_named
    from reviewer.services.workspaces import OpenWorkspace

    if by_cause and pair_by:
        raise RefusedError("Give either --pair-by or --by-cause.")
    for name in (old, new) if field is None else ():
        if Path(name).is_dir():  # for its notices of skipped files
            named_sources([name], reading)
    with ExitStack() as stack:
        on_progress = stack.enter_context(terminal.progress())
        ws = stack.enter_context(OpenWorkspace(workspace)) if workspace else None
        sides = sides_named(ws, (old, new), reading, field, file)
        request = ComparisonRequest(*sides, BY_CAUSE if by_cause else pair_by or BY_ID, reading)
        found = stack.enter_context(comparisons.opened(ws, request, on_progress))
        for warning in found.warnings:
            terminal.echo_stderr(f"Warning: {warning}")
        if format == "text":
            _print(found)
        elif by_cause:
            terminal.json_lines(map(_cause_row, found.causes))
        else:
            terminal.json_lines(_pair_rows(found))
        for name in found.proposed:
            advice = f"Add --pair-by {shlex.quote(name)} to pair them on that."
            terminal.echo_stderr(f"Most cases share their “{name}”. {advice}")
        return int(found.result.has_regressed)


def _pair_rows(found: "OpenComparison") -> Iterator[JsonObject]:
    for change in PairChange:
        for old, new in found.pairs(change):
            yield {
                "id": next((side.id for side in (old, new) if side), None),
                "change": change.value,
                "old": old and old.to_json(),
                "new": new and new.to_json(),
            }


def _cause_row(cause: CauseChange) -> JsonObject:
    def share(side: Share) -> JsonObject:
        return {"cases": side.cases, "total": side.total, "rate": side.rate}

    named = {"cause": cause.code, "title": cause.title, "change": cause.trend.value}
    return {**named, "old": share(cause.old), "new": share(cause.new), "p": cause.p}


def _print(found: "OpenComparison") -> None:
    result = found.result
    if result.pair_by == BY_CAUSE:
        _print_causes(result)
        return
    shown = [change for change in PairChange if result.size(change) or change not in _UNPAIRED]
    terminal.table([(f"{result.size(s):,}", _words(result, s)) for s in shown], right=[0])
    echo("", f"{result.paired_sentence} {result.unpaired_sentence}".strip())
    if result.causes:
        echo("")
        _print_causes(result)
    for change in PairChange:
        if change is not PairChange.UNCHANGED and (size := result.size(change)):
            _print_pairs(_words(result, change), size, found.pairs(change))


def _words(result: Comparison, change: PairChange) -> str:
    return change.words.replace(" id", f" {result.pair_by}")


def _print_causes(result: Comparison) -> None:
    echo(result.cause_sentence)
    rows = [
        (cause.code or "", str(cause.old), str(cause.new), p_text(cause.p), cause.trend.value)
        for cause in result.causes[1:]
    ]
    if rows:
        echo("")
        terminal.table([("cause", "old", "new", "p", "change"), *rows], right=[1, 2, 3])


def _print_pairs(words: str, size: int, pairs: Iterator["ItemPair"]) -> None:
    first = f", first {_SHOWN} of {size:,}" * (size > _SHOWN)
    echo("", f"{words[0].upper()}{words[1:]}{first}:")
    for pair in islice(pairs, _SHOWN):
        sides = [(side, item) for side, item in zip(("old", "new"), pair, strict=True) if item]
        echo(*(f"  {one_line(item.label, 60)}" for _, item in sides[:1]))
        rows = [
            (side, item.reason or item.outcome, preview(item.input, item.cause, item.raw, 90))
            for side, item in sides
        ]
        terminal.table(rows, indent="    ")
