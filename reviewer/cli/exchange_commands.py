"""Commands that take decisions out of a workspace and bring them back in."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import click

from reviewer.cli import options, terminal
from reviewer.cli.terminal import echo
from reviewer.model.errors import ReviewerError
from reviewer.model.filters import Filter
from reviewer.model.query import Query, View
from reviewer.services import backup_folders, exports, merges, restores
from reviewer.services.filters import narrowed
from reviewer.services.workspaces import OpenWorkspace, open_or_create


@click.command()
@options.workspace
@click.option("-o", "--output", type=options.PATH, help="Default: standard output.")
@click.option(
    "--scope",
    type=click.Choice(exports.SCOPES),
    help="Which cases to write. Default: queue, but all for source and outputs.",
)
@click.option("--format", type=click.Choice(exports.FORMATS), help="Default: by -o, or else json.")
@click.option("--parts", type=click.IntRange(1, 999), default=1, metavar="N", help="Share it out.")
@options.filters
def export(
    workspace: Path,
    output: Path | None,
    scope: str | None,
    format: str | None,
    parts: int,
    filters: tuple[Filter, ...],
) -> None:
    """Write the queue with its decisions, or hand a file back with them.

    \b
    Examples:
      reviewer export -w week.review -o queue.json
      reviewer export -w week.review --scope open --parts 3 -o share.json
      reviewer export -w week.review --format cases -o test-cases.jsonl
      reviewer export -w week.review --format source -o reviewed.xlsx
    """
    target = terminal.data_output() if output is None or output == Path("-") else output
    if format == "xlsx" and not isinstance(target, Path) and sys.stdout.isatty():
        raise click.UsageError("A terminal cannot show a workbook. Name a file with -o.")
    view = View(scope or exports.default_scope(format))
    with OpenWorkspace(workspace) as ws, terminal.progress() as on_progress:
        query = narrowed(ws, Query(view), filters, on_progress=on_progress)
        done = exports.export(ws, query, format, target, parts, on_progress)
    terminal.echo_stderr(str(done))


@click.command()
@click.argument("files", metavar="EXPORTS...", nargs=-1, required=True, type=options.PATH)
@options.workspace
@options.reviewer
def merge(files: Sequence[Path], workspace: Path, reviewer: str | None) -> None:
    """Take colleagues' exports into a workspace, new or not.

    \b
    Example:
      reviewer merge queue.json -w team.review
    """
    with open_or_create(workspace, reviewer) as ws, terminal.progress() as on_progress:
        merged = merges.merge(ws, files, on_progress)
    echo(*merged.lines)


@click.command()
@click.option("-w", "--workspace", type=options.PATH, metavar="WS", help="Where to restore to.")
@click.option(
    "--from",
    "origin",
    type=options.PATH,
    help="A backup file, or the path of a lost or damaged workspace. Default: WS.",
)
@click.option("--list", "only_list", is_flag=True, help="Show the backups, and restore nothing.")
@click.option("--undone", is_flag=True, help="Include merges and restores that were undone.")
@click.option("--dismiss", is_flag=True, help="Restore nothing, and stop warning of what WS lacks.")
@options.reviewer
def restore(
    workspace: Path | None,
    origin: Path | None,
    only_list: bool,
    undone: bool,
    dismiss: bool,
    reviewer: str | None,
) -> None:
    """Bring decisions back from the automatic backups.

    \b
    Examples:
      reviewer restore --list
      reviewer restore -w week.review
      reviewer restore -w rescued.review --from week.review
    """
    if only_list:
        found = backup_folders.available(origin or workspace)
        terminal.table([(f"{b.at:%Y-%m-%d %H:%M}", str(b.workspace), str(b.file)) for b in found])
        if not found:
            terminal.echo_stderr("There are no backups.")
        return
    if workspace is None:
        raise click.UsageError("Name the workspace to restore to with -w, or use --list.")
    if dismiss:
        if origin or undone:
            raise click.UsageError("--dismiss restores nothing, so it takes no --from or --undone.")
        with OpenWorkspace(workspace) as ws:
            echo(restores.dismiss(ws))
        return
    with open_or_create(workspace, reviewer) as ws, terminal.progress() as on_progress:
        restored = restores.restore(ws, origin, on_progress, undone=undone)
    echo(restored)


def warn_of_missing(ws: OpenWorkspace) -> None:
    with suppress(ReviewerError):  # a backup that cannot be read must not stop other work
        if cases := restores.count_missing(ws):
            terminal.echo_stderr(
                f"Warning: {restores.describe_missing(ws, cases)} Bring them back with "
                "`reviewer restore -w` and this file, or add --dismiss to do without."
            )
