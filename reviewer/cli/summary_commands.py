"""`summary`, for files or a workspace."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import click

from reviewer.cli import options, terminal
from reviewer.cli.check_commands import named_sources
from reviewer.model.filters import Filter
from reviewer.model.query import Query
from reviewer.model.read_options import ReadOptions
from reviewer.model.report import Report
from reviewer.model.summary import Summary
from reviewer.model.words import listed
from reviewer.services import counts, summary, summary_exports
from reviewer.services.filters import narrowed
from reviewer.services.workspaces import OpenWorkspace

_MOST_ACROSS = 4  # columns; with more, a terminal gets them as lines


@click.command("summary")
@click.argument("files", nargs=-1)
@click.option("-w", "--workspace", type=options.PATH, metavar="WS", help="In place of files.")
@options.reading
@click.option(
    "--by",
    multiple=True,
    metavar="NAME",
    help=f"A field, or {listed(summary.NAMES, 'or')}. The last of several goes across.",
)
@options.filters
@click.option(
    "--format",
    type=click.Choice(["text", *summary_exports.FORMATS]),
    help="Default: by the ending of -o, or else text.",
)
@click.option("-o", "--output", type=options.PATH, metavar="FILE", help="Write it to this file.")
@click.option("--no-examples", is_flag=True, help="Keep the cases' text out of an HTML report.")
def summary_(
    files: Sequence[str],
    workspace: Path | None,
    reading: ReadOptions,
    by: Sequence[str],
    filters: Sequence[Filter],
    format: str | None,
    output: Path | None,
    no_examples: bool,
) -> None:
    """Count cases, with rates and 95% intervals, or write a report.

    \b
    Examples:
      reviewer summary monday.jsonl tuesday.jsonl --by file --by cause
      reviewer summary -w week.review --by verdict --format jsonl
      reviewer summary -w week.review -o report.html --no-examples
    """
    if bool(files) == bool(workspace):
        raise click.UsageError("Give either files or -w.")
    if workspace and reading != ReadOptions():
        raise click.UsageError(
            "A workspace's files are already read. Use --filter to choose cases."
        )
    is_text_file = output and output.suffix.lower() == ".txt"
    format = summary_exports.format_for(
        format or ("text" if is_text_file else None), output, "text"
    )
    if no_examples and format != "html":
        raise click.UsageError("--no-examples goes with --format html.")
    if format == "xlsx" and not output:
        raise click.UsageError("A workbook needs a file. Name one with -o.")
    reports: list[Report] = []
    with ExitStack() as stack:
        with terminal.progress() as on_progress:
            if workspace:
                ws = stack.enter_context(OpenWorkspace(workspace))
            else:
                sources = named_sources(files, reading)
                loading = summary.of_files(sources, reading, on_progress, parallel=True)
                ws, reports = stack.enter_context(loading)
            query = narrowed(ws, Query(), filters, on_progress=on_progress)
            names = summary.resolve_names(ws, by, on_progress)
            unfit = counts.unfit_filters(ws, query, on_progress)
        for sentence in unfit:
            terminal.echo_stderr(f"Warning: {sentence}")
        for report in reports:
            terminal.print_warnings(report)
        if format != "text":
            target = output or terminal.data_output()
            for notice in summary_exports.export(ws, query, by, format, target, not no_examples):
                terminal.echo_stderr(f"Warning: {notice}")
        elif output:
            with summary_exports.replacing_file(ws, output) as file, terminal.printing_to(file):
                _print(summary.summarise(ws, query, names))
        else:
            _print(summary.summarise(ws, query, names))
    if output:
        terminal.echo_stderr(f"Wrote {output}.")


def _print(found: Summary) -> None:
    terminal.echo(", ".join(map(str, found.headline)))
    for table in found.tables:
        rows = [table.headings, *([str(cell) for cell in row] for row in table.rows)]
        first = table.labels + table.totals
        is_wide = table.totals and len(table.headings) - first > _MOST_ACROSS
        terminal.echo("")
        terminal.table([row[:first] for row in rows] if is_wide else rows)
        if table.note:
            terminal.echo("", table.note)
        if is_wide:
            crossings = [
                [*row[: table.labels], heading, text]
                for row, cells in zip(rows[1:], table.rows, strict=True)
                for heading, text, cell in zip(
                    rows[0][first:], row[first:], cells[first:], strict=True
                )
                if cell.figures
            ]
            terminal.table(crossings)
