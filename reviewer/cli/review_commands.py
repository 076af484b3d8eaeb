"""Commands that change the state of cases."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

from reviewer.cli import options, terminal
from reviewer.cli.terminal import echo
from reviewer.model.changes import AddComment, Change, Flag, Reopen
from reviewer.model.errors import StillHeldError
from reviewer.model.filters import Filter
from reviewer.model.history import Verdict
from reviewer.model.jsonvalue import Json
from reviewer.services import review, undo_stack
from reviewer.services.review import StepResult
from reviewer.services.selection import Selector
from reviewer.services.standing import make_named
from reviewer.services.workspaces import OpenWorkspace


@click.command()
@click.argument("verdict", type=click.Choice([verdict.value for verdict in Verdict]))
@options.workspace
@options.id
@options.case
@click.option("--cause", metavar="CODE", help="Every open case with this cause, as one step.")
@click.option("--group", metavar="TEXT", help="With --cause: only its cases in this group.")
@options.filters
@options.standing
@click.option(
    "--after-repairs",
    is_flag=True,
    help="With --standing: only where no standing repair clears it.",
)
@click.option("--note", metavar="TEXT", help="Default: the note that you left on the case.")
@options.reviewer
@click.option(
    "--input", metavar="JSON", callback=options.parse_json, help="For fix: the corrected fields."
)
@click.option(
    "--expected", metavar="JSON", callback=options.parse_json, help="For fix: the right output."
)
@click.option("-y", "--yes", is_flag=True, help="For fix: keep it although it is still held.")
def decide(
    verdict: str,
    workspace: Path,
    id: str | None,
    case: int | None,
    cause: str | None,
    group: str | None,
    filters: tuple[Filter, ...],
    standing: bool,
    after_repairs: bool,
    note: str | None,
    reviewer: str | None,
    input: Json,
    expected: Json,
    yes: bool,
) -> None:
    """Accept, reject, fix or escalate queued cases.

    \b
    Examples:
      reviewer decide reject -w week.review --id case-1040 --note "Two levels of quoting"
      reviewer decide accept -w week.review --cause text-after-bracket
      reviewer decide reject -w week.review --cause nested-brackets --standing
      reviewer decide reject -w week.review --filter Agent=Dana --filter 'Score<3'
      reviewer decide fix -w week.review --case 3 --input '{"line": "Ada reports [Bo: go]"}'
    """
    if input is not None and not isinstance(input, dict):
        raise click.BadParameter("expected a JSON object of fields.", param_hint="--input")
    selector = Selector(id, case, cause, group, filters)
    if after_repairs and not standing:
        raise click.UsageError("--after-repairs needs --standing.")
    if standing:
        if input is not None or expected is not None:
            raise click.UsageError("A fix corrects one case. Use `reviewer repair --standing`.")
        make = partial(make_named, selector=selector, what=Verdict(verdict), note=note)
        _step(workspace, reviewer, partial(make, after_repairs=after_repairs))
        return
    act = partial(
        review.decide,
        selector=selector,
        verdict=Verdict(verdict),
        note=note,
        input=input,
        expected=expected,
        confirm=yes,
    )
    try:
        _step(workspace, reviewer, act)
    except StillHeldError as error:
        raise StillHeldError(f"{error} Add --yes to keep this fix all the same.") from error


@click.command()
@click.argument("text")
@options.workspace
@options.id
@options.case
@options.reviewer
def comment(
    text: str, workspace: Path, id: str | None, case: int | None, reviewer: str | None
) -> None:
    """Add a remark to a case, under your own name.

    It changes no decision. A clear case is flagged, so that the queue keeps the comment.

    \b
    Example:
      reviewer comment -w week.review --id case-1040 "Asked the vendor about this one"
    """
    _step(workspace, reviewer, _change(id, case, AddComment(text)))


@click.command()
@options.workspace
@options.id
@options.case
@click.option("--remove", is_flag=True, help="Take the flag away.")
@options.reviewer
def flag(
    workspace: Path, id: str | None, case: int | None, remove: bool, reviewer: str | None
) -> None:
    """Bring a clear case into the queue.

    \b
    Example:
      reviewer flag -w week.review --id case-1002
    """
    _step(workspace, reviewer, _change(id, case, Flag(not remove)))


@click.command()
@options.workspace
@options.id
@options.case
@options.reviewer
def reopen(workspace: Path, id: str | None, case: int | None, reviewer: str | None) -> None:
    """Make a decided case open again.

    \b
    Example:
      reviewer reopen -w week.review --id case-1040
    """
    _step(workspace, reviewer, _change(id, case, Reopen()))


@click.command()
@options.workspace
@options.reviewer
def undo(workspace: Path, reviewer: str | None) -> None:
    """Take back your latest step.

    \b
    Example:
      reviewer undo -w week.review
    """
    _step(workspace, reviewer, undo_stack.undo)


@click.command()
@options.workspace
@options.reviewer
def redo(workspace: Path, reviewer: str | None) -> None:
    """Bring back the step that you undid last.

    \b
    Example:
      reviewer redo -w week.review
    """
    _step(workspace, reviewer, undo_stack.redo)


def _change(id: str | None, case: int | None, change: Change) -> Callable[..., StepResult]:
    return partial(review.apply_to_named, selector=Selector(id, case), change=change)


def _step(workspace: Path, reviewer: str | None, act: Callable[..., StepResult]) -> None:
    with terminal.progress() as on_progress, OpenWorkspace(workspace, reviewer) as ws:
        done = act(ws, on_progress=on_progress)
    echo(str(done))
