"""Commands that list evaluators and cases."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

import click

from reviewer.cli import options, terminal
from reviewer.cli.terminal import echo
from reviewer.evaluators import Evaluator
from reviewer.model.display import one_line
from reviewer.model.filters import Filter
from reviewer.model.history import State
from reviewer.model.progress import in_parts, no_progress
from reviewer.model.query import Query, View
from reviewer.model.words import count
from reviewer.services import browse
from reviewer.services.counts import count_values, unfit_filters
from reviewer.services.fields import field_values, list_fields
from reviewer.services.filters import narrowed, resolve_field
from reviewer.services.user_data.rule_library import find, installed
from reviewer.services.workspaces import OpenWorkspace

_HEADINGS = ["case", "id", "outcome", "cause", "decision", "input"]


@click.command()
@click.argument("name", required=False)
def evaluators(name: str | None) -> None:
    """Show each evaluator's rule, fields and limits.

    \b
    Examples:
      reviewer evaluators
      reviewer evaluators csv-fence
    """
    known, failures = ({name: find(name)}, []) if name else installed()
    echo(*[line for each in known.values() for line in ("", *_described(each))][1:])
    for failure in failures:
        terminal.echo_stderr(f"Warning: {failure}")


def _described(evaluator: Evaluator) -> list[str]:
    parts = [("Rule", line) for line in evaluator.rule.splitlines()]
    parts += [("Field", f"{field.name}: {field.meaning}") for field in evaluator.fields]
    parts += [("When held", evaluator.when_held), ("Limits", evaluator.caveat)]
    paragraphs = (
        textwrap.wrap(text, 96, initial_indent=f"  {label:<11}", subsequent_indent=" " * 13)
        for label, text in parts
        if text
    )
    return [evaluator.name, *(line for lines in paragraphs for line in lines)]


@click.command("list")
@options.workspace
@click.option("--queue", is_flag=True, help="Only the review queue.")
@click.option("--gone", is_flag=True, help="The queued cases that their files no longer have.")
@click.option(
    "--state",
    type=click.Choice([state.value for state in State]),
    help="Only queued cases in this state.",
)
@click.option("--cause", metavar="CODE", help="Only cases that are queued for this cause.")
@click.option("--search", metavar="TEXT", default="", help="In ids, inputs and notes.")
@click.option("--search-in", metavar="FIELD", multiple=True, help="Search this field too.")
@options.filters
@click.option("--sort", metavar="NAME", help="A field, or a name as for --filter.")
@click.option("--descending", is_flag=True, help="With --sort: the largest first.")
@click.option("--show", metavar="FIELD", multiple=True, help="Add a column to the text format.")
@options.format("text", "jsonl")
def list_(
    workspace: Path,
    queue: bool,
    gone: bool,
    state: str | None,
    cause: str | None,
    search: str,
    search_in: tuple[str, ...],
    filters: tuple[Filter, ...],
    sort: str | None,
    descending: bool,
    show: tuple[str, ...],
    format: str,
) -> None:
    """List the cases of a workspace.

    \b
    Examples:
      reviewer list -w week.review --queue --state open
      reviewer list -w week.review --search refund --format jsonl
      reviewer list -w week.review --filter Agent=Dana --sort Date --show Date
    """
    view = View.GONE if gone else View.QUEUE if queue else View.ALL
    query = Query(view, search=search, descending=descending).where(cause=cause, state=state)
    with OpenWorkspace(workspace) as ws:
        with terminal.progress() as bar:
            query = narrowed(ws, query, filters, sort=sort, search_in=search_in, on_progress=bar)
            paths = [resolve_field(ws, name, bar) for name in show]
            unfit = [] if gone else unfit_filters(ws, query, bar)
        for sentence in unfit:
            terminal.echo_stderr(f"Warning: {sentence}")
        with ws.snapshot():
            ids = browse.select_rows(ws, query)
            if format == "jsonl":
                terminal.json_lines(item.to_json() for item in browse.items_at(ws, ids))
                return
            _print_cases(ws, ids, paths)
    terminal.echo_stderr(count(len(ids), "case"))


def _print_cases(ws: OpenWorkspace, ids: Sequence[int], paths: Sequence[str]) -> None:
    """The input stays last, since it is the longest."""
    rows = [[*_HEADINGS[:-1], *paths, _HEADINGS[-1]]]
    for some in in_parts(ids, no_progress):
        values = field_values(ws, some, paths) if paths else {}
        for id, item in zip(some, browse.items_at(ws, some), strict=True):
            *cells, input = terminal.case_row(item)
            rows.append([*cells, *(one_line(text, 40) for text in values.get(id, ())), input])
        terminal.table(rows, right=[0])
        rows = []


@click.command()
@click.argument("name", required=False)
@options.workspace
@options.filters
@options.format("text", "jsonl")
def fields(name: str | None, workspace: Path, filters: tuple[Filter, ...], format: str) -> None:
    """List the records' fields, or count the cases with each value of one.

    NAME is a field, or any other name that --filter takes.

    \b
    Examples:
      reviewer fields -w week.review
      reviewer fields Agent -w week.review --filter outcome=held
      reviewer fields group -w week.review --filter cause=other-verb
    """
    if name is None and filters:
        raise click.UsageError("--filter narrows the counts of a field. Name the field too.")
    rows: list[tuple[object, object]]
    with OpenWorkspace(workspace) as ws, terminal.progress() as bar:
        if name is None:
            keys, rows = ("field", "example"), [(f.path, f.example) for f in list_fields(ws)]
        else:
            counted = count_values(ws, Query(), name, filters, bar)
            keys, rows = ("cases", "value"), [(cases, text) for text, cases in counted.items()]
    if format == "jsonl":
        terminal.json_lines(dict(zip(keys, row, strict=True)) for row in rows)
    else:
        cells = [(str(first), one_line(str(second), 70)) for first, second in rows]
        terminal.table([keys, *cells], right=[0] if name else [])
