"""Commands that list evaluators and cases."""

import textwrap
from itertools import islice
from pathlib import Path

import click

from reviewer.cli import options, terminal
from reviewer.cli.terminal import echo
from reviewer.evaluators import Evaluator, find, installed
from reviewer.model.history import State
from reviewer.model.query import Query, View
from reviewer.model.words import count
from reviewer.services import browse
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
@options.format("text", "jsonl")
def list_(
    workspace: Path,
    queue: bool,
    gone: bool,
    state: str | None,
    cause: str | None,
    search: str,
    format: str,
) -> None:
    """List the cases of a workspace.

    \b
    Examples:
      reviewer list -w week.review --queue --state open
      reviewer list -w week.review --search refund --format jsonl
    """
    view = View.GONE if gone else View.QUEUE if queue else View.ALL
    query = Query(view, search=search).where(cause=cause, state=state)
    with OpenWorkspace(workspace) as ws, ws.snapshot():
        ids = browse.select_rows(ws, query)
        found = browse.items_at(ws, ids)
        if format == "jsonl":
            terminal.json_lines(item.to_json() for item in found)
            return
        headings = [_HEADINGS]
        while rows := [terminal.case_row(item) for item in islice(found, 5000)]:
            terminal.table(headings + rows, right=[0])
            headings = []
    terminal.echo_stderr(count(len(ids), "case"))
