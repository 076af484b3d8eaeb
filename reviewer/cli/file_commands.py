"""Commands on the files of a workspace."""

from collections.abc import Sequence
from pathlib import Path

import click

from reviewer.cli import options, terminal
from reviewer.cli.check_commands import collect_unusable, named_sources
from reviewer.cli.terminal import echo
from reviewer.model.errors import UnusableFileError
from reviewer.model.read_options import ReadOptions
from reviewer.model.words import count, listed
from reviewer.services import browse, imports
from reviewer.services.workspaces import OpenWorkspace, open_or_create


@click.command("import")
@click.argument("files", nargs=-1, required=True)
@options.workspace
@options.reading
@click.option(
    "--all-alike",
    is_flag=True,
    help="Read the workspace's files with the same fields in this way too.",
)
def import_(files: Sequence[str], workspace: Path, reading: ReadOptions, all_alike: bool) -> int:
    """Store and evaluate files in a workspace, new or not.

    A path that is already there is reloaded, read as before, and keeps its decisions.

    \b
    Examples:
      reviewer import monday.jsonl -w week.review
      reviewer import drafts.csv -w week.review --set "term=North Desk" --map draft=Answer
    """
    found = named_sources(files, reading)
    unusable: list[UnusableFileError] = []
    with open_or_create(workspace) as ws:
        try:
            for source in found:
                with collect_unusable(unusable):
                    with terminal.progress() as on_progress:
                        report = imports.load(ws, source, reading, on_progress, parallel=True)
                        alike = all_alike and imports.apply_to_alike(ws, report.file, on_progress)
                    for each in (report, *(alike or ())):
                        terminal.print_warnings(each)
                        echo(str(each))
                        for line in each.standing.lines if each.standing else ():
                            echo(f"  {line}")
        finally:
            with terminal.progress() as on_progress:
                imports.tidy(ws, on_progress)
        if len(unusable) < len(found):
            total = browse.count_cases(ws)
            queue = f"{total.queued:,} queued, {total.queued - total.decided:,} of them open"
            echo(f"{workspace.name}: {count(total.cases, 'case')}, {queue}")
    for error in unusable:
        terminal.print_error(error)
    return 2 if unusable else 0


@click.command()
@options.workspace
def files(workspace: Path) -> None:
    """Show a workspace's files and what reading each found.

    \b
    Example:
      reviewer files -w week.review
    """
    with OpenWorkspace(workspace) as ws:
        for run in browse.overview(ws)[0]:
            _, report, evaluators = imports.file_details(ws, run)
            echo(str(report or f"{run.name}: {count(run.total, 'case')} from exports"))
            echo(f"  evaluated by {listed(evaluators)}")
            for warning in report.warnings if report else ():
                echo(f"  {warning}")


@click.command()
@click.argument("file")
@options.workspace
def remove(file: str, workspace: Path) -> None:
    """Take a file's cases out of a workspace.

    Those that were reviewed stay, in the scope `gone`. The file itself is not touched.

    \b
    Example:
      reviewer remove monday.jsonl -w week.review
    """
    with OpenWorkspace(workspace) as ws, terminal.progress() as on_progress:
        named = imports.files_named(ws, file)
        kept = sum(imports.remove_file(ws, run.file, on_progress) for run in named)
        imports.tidy(ws, on_progress)
    echo(f"Removed {named[0].name}; kept {count(kept, 'reviewed case')} as gone.")
