"""The command for the versions of a workspace's rules."""

from pathlib import Path

import click

from reviewer.cli import options, terminal
from reviewer.cli.terminal import echo
from reviewer.services import imports, rule_edits, rule_versions
from reviewer.services.user_data.rule_library import find
from reviewer.services.workspaces import OpenWorkspace


@click.command()
@options.workspace
@click.option("--preview", metavar="RULE.toml", help="Say what this edit would change.")
@click.option("--restore", metavar="NAME", help="Bring back the earlier version of this rule.")
@click.option("--number", type=int, metavar="N", help="With --restore: this version instead.")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    metavar="RULE.toml",
    help="With --restore: also write that version as a rule file.",
)
@options.reviewer
def rules(
    workspace: Path,
    preview: str | None,
    restore: str | None,
    number: int | None,
    output: Path | None,
    reviewer: str | None,
) -> None:
    """List the versions of rules, try an edit, or go back.

    \b
    Examples:
      reviewer rules -w week.review
      reviewer rules -w week.review --preview house-style.toml
      reviewer rules -w week.review --restore house-style
    """
    if (preview and restore) or (not restore and (output or number is not None)):
        raise click.UsageError("Give --preview or --restore. --number and -o need --restore.")
    with OpenWorkspace(workspace, reviewer) as ws:
        if preview:
            with terminal.progress() as on_progress:
                impacts = rule_edits.preview(ws, find(preview), on_progress)
            echo(*(f"{name}: {impact}" for name, impact in impacts.items()))
        elif restore:
            version = rule_versions.earlier(ws, restore, number)
            if output:
                rule_edits.save(ws, version, output)
            with terminal.progress() as on_progress:
                reports = rule_edits.restore(ws, restore, version.number, on_progress)
                imports.tidy(ws, on_progress)
            for report in reports:
                terminal.print_warnings(report)
            echo(f"Brought back version {version.number} of {restore}.", *map(str, reports))
        else:
            known = sorted(rule_versions.versions(ws), key=lambda each: each[:2])
            echo(*(list(map(str, known)) or [f"{workspace.name} has no rules."]))
