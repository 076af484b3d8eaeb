"""Commands on the files of a workspace."""

from collections.abc import Sequence
from pathlib import Path

import click

from reviewer.cli import options, terminal
from reviewer.cli.check_commands import named_sources, noting
from reviewer.cli.terminal import say
from reviewer.model.errors import RefusedError, UnusableFileError
from reviewer.model.read_options import ReadOptions
from reviewer.model.words import count, listed
from reviewer.pipeline import worker_pool
from reviewer.services import imports, workspaces
from reviewer.store.counts import counts
from reviewer.store.database import Database
from reviewer.store.files import definitions, report_of, shown_runs


@click.command("import")
@click.argument("files", nargs=-1, required=True)
@options.workspace
@options.reading
def import_(files: Sequence[str], workspace: Path, reading: ReadOptions) -> int:
    """Store and evaluate files in a workspace, new or not.

    A path that is already there is reloaded, read as before, and keeps its decisions.

    \b
    Examples:
      reviewer import monday.jsonl -w week.review
      reviewer import drafts.csv -w week.review --set "term=North Desk" --map draft=Answer
    """
    worker_pool.collect_rarely()
    found = named_sources(files)
    unusable: list[UnusableFileError] = []
    with workspaces.opened_or_made(workspace) as db:
        try:
            for source in found:
                with noting(unusable):
                    with terminal.progress() as on_progress:
                        report = imports.load(db, source, reading, on_progress, share=True)
                    terminal.warn_of(report)
                    say(str(report))
        finally:
            with terminal.progress() as on_progress:
                imports.tidy(db, on_progress)
        if len(unusable) < len(found):
            total = counts(db)
            queue = f"{total.queued:,} queued, {total.queued - total.decided:,} of them open"
            say(f"{workspace.name}: {count(total.cases, 'case')}, {queue}")
    for error in unusable:
        terminal.complain(error)
    return 2 if unusable else 0


@click.command()
@options.workspace
def files(workspace: Path) -> None:
    """Show a workspace's files and what reading each found.

    \b
    Example:
      reviewer files -w week.review
    """
    with Database(workspace) as db:
        known = definitions(db)
        for run in shown_runs(db):
            report = report_of(db, run.id)
            say(str(report or f"{run.name}: {count(run.total, 'case')} from exports"))
            say(f"  evaluated by {listed(known[id]['name'] for id in run.evaluators)}")
            for warning in report.warnings if report else ():
                say(f"  {warning}")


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
    with Database(workspace) as db:
        runs = shown_runs(db)
        named = [run for run in runs if run.path == Path(file).resolve()]
        named = named or [run for run in runs if run.name == file]
        if not named:
            names = listed(run.name for run in runs) or "none"
            raise RefusedError(f"{workspace} has no file “{file}”. Its files: {names}.")
        with terminal.progress() as on_progress:
            kept = sum(imports.remove_file(db, run.file, on_progress) for run in named)
            imports.tidy(db, on_progress)
    say(f"Removed {named[0].name}; kept {count(kept, 'reviewed case')} as gone.")
