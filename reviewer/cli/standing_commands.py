"""The command that lists and withdraws standing decisions."""

from pathlib import Path

import click

from reviewer.cli import options, terminal
from reviewer.cli.terminal import echo
from reviewer.model.display import one_line
from reviewer.services import standing as service
from reviewer.services.workspaces import OpenWorkspace


@click.command()
@options.workspace
@click.option("--remove", type=int, metavar="N", help="Withdraw the one with this number.")
@click.option("--reopen", is_flag=True, help="With --remove: reopen the cases that it decided.")
@options.format("text", "jsonl")
@options.reviewer
def standing(
    workspace: Path, remove: int | None, reopen: bool, format: str, reviewer: str | None
) -> None:
    """List the standing decisions, or withdraw one.

    `decide --standing` and `repair --standing` make them.

    \b
    Examples:
      reviewer decide reject -w week.review --cause nested-brackets --standing
      reviewer standing -w week.review
      reviewer standing -w week.review --remove 1 --reopen
    """
    if reopen and remove is None:
        raise click.UsageError("--reopen goes with --remove N.")
    if remove is not None:
        with terminal.progress() as on_progress, OpenWorkspace(workspace, reviewer) as ws:
            done = service.withdraw(ws, remove, reopen, on_progress)
        echo(str(done))
        return
    with OpenWorkspace(workspace, reviewer) as ws:
        found = service.listing(ws)
    if format == "jsonl":
        terminal.json_lines(each.to_json() for each in found)
    elif not found:
        terminal.echo_stderr("There are no standing decisions.")
    else:
        rows = [
            (
                *(str(each.number), one_line(each.reviewer, 40), each.at[:10], f"{each.cases:,}"),
                each.decision.cause,
                each.description + " (suspended: its check was edited)" * each.is_suspended,
            )
            for each in found
        ]
        terminal.table(
            [("number", "by", "date", "cases", "cause", "decision"), *rows], right=[0, 3]
        )
