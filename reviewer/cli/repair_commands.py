"""The command that repairs open cases in bulk."""

from pathlib import Path

import click

from reviewer.cli import options, terminal
from reviewer.cli.terminal import echo
from reviewer.model.change_line import change_line
from reviewer.model.display import one_line
from reviewer.model.filters import Filter
from reviewer.model.repair import Repair
from reviewer.services import repairs
from reviewer.services.repairs import RepairExample, RepairPreview
from reviewer.services.selection import Selector
from reviewer.services.workspaces import OpenWorkspace

_EXAMPLES = 10


@click.command()
@options.workspace
@click.option("--cause", metavar="CODE", help="Only the open cases with this cause.")
@click.option("--group", metavar="TEXT", help="With --cause: only its cases in this group.")
@options.filters
@click.option("--suggested", is_flag=True, help="Make the edits that each fault settles.")
@click.option("--replace", "old", metavar="OLD", help="Replace this throughout the checked text.")
@click.option("--with", "new", metavar="NEW", help="What replaces it. '' removes it.")
@click.option("--regex", is_flag=True, help=r"OLD is a pattern, and NEW may have \1 or \g<name>.")
@click.option("--at-fault", is_flag=True, help="Replace only where OLD touches a fault.")
@click.option("--dry-run", is_flag=True, help="Show what it would do, and change nothing.")
@options.standing
@click.option("--note", metavar="TEXT", help="A note for each fix.")
@options.reviewer
def repair(
    workspace: Path,
    cause: str | None,
    group: str | None,
    filters: tuple[Filter, ...],
    suggested: bool,
    old: str | None,
    new: str | None,
    regex: bool,
    at_fault: bool,
    dry_run: bool,
    standing: bool,
    note: str | None,
    reviewer: str | None,
) -> None:
    """Fix the open cases that one edit makes clear.

    The others stay open. The originals are kept, and one undo takes all back.

    \b
    Examples:
      reviewer repair -w week.review --suggested --dry-run
      reviewer repair -w week.review --replace ' says [' --with ' reports ['
    """
    if suggested == (old is not None) or (old is None) != (new is None):
        raise click.UsageError("Give either --suggested, or --replace OLD and --with NEW.")
    edit = Repair(old, new or "", regex, at_fault)
    selector = Selector(cause=cause, group=group, filters=filters)
    with terminal.progress() as on_progress, OpenWorkspace(workspace, reviewer) as ws:
        found = repairs.repair_named(
            ws,
            selector,
            edit,
            dry_run=dry_run,
            note=note,
            standing=standing,
            on_progress=on_progress,
        )
    _print(found, dry_run)


def _print(found: RepairPreview, dry_run: bool) -> None:
    echo(f"{found} Nothing was changed." if dry_run else str(found))
    for title, counts in (("Edits", found.edits), ("Still held", found.held)):
        if counts:
            echo(f"{title}:")
        for words, cases in counts.items():
            echo(f"{cases:>9,}  {words}")
    changed = [each for each in found.examples if each.before != each.after]
    for example in changed[:_EXAMPLES] if dry_run else ():
        _print_example(example)


def _print_example(example: RepairExample) -> None:
    pieces = change_line(example.before, example.after, 100)
    echo(f"{one_line(example.label, 60)}: {example.obstacle or 'clear'}")
    echo("  before  " + "".join(each.text for each in pieces if each.kind != "added"))
    echo("  after   " + "".join(each.text for each in pieces if each.kind != "removed"))
