"""The commands for audits, for sharing work out, and for settling conflicts."""

from collections.abc import Sequence
from pathlib import Path

import click

from reviewer.cli import options, terminal
from reviewer.cli.terminal import echo
from reviewer.model.display import one_line
from reviewer.model.filters import Filter
from reviewer.model.query import Query, View
from reviewer.services import audits, review, shares
from reviewer.services.filters import narrowed
from reviewer.services.selection import Selector
from reviewer.services.workspaces import OpenWorkspace


@click.command()
@options.workspace
@click.option("--size", type=click.IntRange(1), metavar="N", help="Draw this many cases.")
@click.option("--bound", type=float, metavar="PERCENT", help="Draw enough for this bound.")
@click.option("--seed", type=int, metavar="N", help="The same seed draws the same sample.")
@options.filters
@click.option("--report", is_flag=True, help="Print the result of each audit.")
@click.option("--remove", type=int, metavar="N", help="Discard the audit with this number.")
@options.format("text", "jsonl")
@options.reviewer
def audit(
    workspace: Path,
    size: int | None,
    bound: float | None,
    seed: int | None,
    filters: tuple[Filter, ...],
    report: bool,
    remove: int | None,
    format: str,
    reviewer: str | None,
) -> None:
    """Draw a random sample to review, or report what the samples show.

    It draws from clear cases, unless a filter names another kind.

    \b
    Examples:
      reviewer audit -w week.review --size 3 --seed 1
      reviewer audit -w week.review --bound 5
      reviewer audit -w week.review --report
    """
    if report + sum(each is not None for each in (size, bound, remove)) != 1:
        raise click.UsageError("Give exactly one of --size, --bound, --report and --remove.")
    size = size if bound is None else audits.size_for(bound)
    if size is None and (seed is not None or filters):
        raise click.UsageError("--seed and --filter go with --size or --bound.")
    with OpenWorkspace(workspace, reviewer) as ws:
        if remove is not None:
            echo(str(audits.discard(ws, remove)))
        elif size is None:
            _report(ws, format)
        else:
            with terminal.progress() as on_progress:
                drawn = audits.draw_named(ws, size, seed, filters, on_progress)
            if format == "jsonl":
                terminal.json_lines([audits.result(ws, drawn).to_json()])
            else:
                listing = f"List them with --filter audit={drawn.number}."
                echo(f"{audits.describe_draw(drawn)}, with the seed {drawn.seed}. {listing}")


def _report(ws: OpenWorkspace, format: str) -> None:
    found = audits.results(ws)
    if format == "jsonl":
        terminal.json_lines(each.to_json() for each in found)
    elif found:
        echo(*map(str, found))
    else:
        terminal.echo_stderr("There are no audits.")


@click.command()
@click.argument("names", nargs=-1)
@options.workspace
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), metavar="FOLDER", help="Default: this one."
)
@click.option("--scope", type=click.Choice(shares.SCOPES), help="Which cases. Default: open.")
@options.filters
@options.format("text", "jsonl")
def share(
    names: Sequence[str],
    workspace: Path,
    output: Path | None,
    scope: str | None,
    filters: tuple[Filter, ...],
    format: str,
) -> None:
    """Share cases out among colleagues. Without names, show how far each share is.

    \b
    Examples:
      reviewer share Bo Cy -w week.review --scope queue
      reviewer share -w week.review
    """
    if not names and (output or scope or filters):
        raise click.UsageError("Name the colleagues who get a share.")
    with OpenWorkspace(workspace) as ws:
        if names:
            with terminal.progress() as on_progress:
                query = narrowed(ws, Query(View(scope or "open")), filters, on_progress=on_progress)
                done = shares.share_out(ws, query, names, output or Path(), on_progress)
            if format == "text":
                echo(str(done))
                return
        found = shares.progress(ws)[-len(done.paths) if names else 0 :]
    if format == "jsonl":
        terminal.json_lines(each.to_json() for each in found)
    elif not found:
        terminal.echo_stderr("Nothing has been shared out.")
    else:
        head = "number", "for", "date", "back", "cases", "settled", "escalated", "conflict", "open"
        rows = [
            (
                *(str(each.share.number), one_line(each.name, 40), each.share.at[:10]),
                "yes" if each.is_back else "no",
                *(f"{n:,}" for n in (each.cases, each.settled, each.escalated, each.conflicts)),
                f"{each.open:,}",
            )
            for each in found
        ]
        terminal.table([head, *rows], right=[0, 4, 5, 6, 7, 8])


@click.command()
@options.workspace
@options.id
@options.case
@click.option("--use", required=True, metavar="NAME", help="Whose decision to use.")
@options.reviewer
def settle(
    workspace: Path, id: str | None, case: int | None, use: str, reviewer: str | None
) -> None:
    """Settle a conflict with one of its decisions, correction included.

    \b
    Examples:
      reviewer list -w week.review --state conflict
      reviewer settle -w week.review --id case-1040 --use Bo
    """
    with OpenWorkspace(workspace, reviewer) as ws:
        done = review.settle(ws, Selector(id, case), use)
    echo(str(done))
