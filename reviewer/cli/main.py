"""Choosing the command, and turning what it raises into a message and an exit status."""

import os
import sys
import warnings
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import click

from reviewer.cli import options, terminal, wildcards
from reviewer.model.errors import ReviewerError
from reviewer.model.read_options import Launch, ReadOptions
from reviewer.model.version import __version__
from reviewer.pipeline import worker_pool

OpenWindow = Callable[[Launch], int]

# Name and "module:function", imported on demand: all of them take longer than a small check.
COMMANDS = {
    "open": "main:open_window",
    "evaluators": "list_commands:evaluators",
    "check": "check_commands:check",
    "import": "file_commands:import_",
    "files": "file_commands:files",
    "remove": "file_commands:remove",
    "rules": "rule_commands:rules",
    "list": "list_commands:list_",
    "fields": "list_commands:fields",
    "summary": "summary_commands:summary_",
    "decide": "review_commands:decide",
    "repair": "repair_commands:repair",
    "standing": "standing_commands:standing",
    "comment": "review_commands:comment",
    "flag": "review_commands:flag",
    "reopen": "review_commands:reopen",
    "undo": "review_commands:undo",
    "redo": "review_commands:redo",
    "audit": "team_commands:audit",
    "export": "exchange_commands:export",
    "share": "team_commands:share",
    "merge": "exchange_commands:merge",
    "settle": "team_commands:settle",
    "compare": "compare_command:compare",
    "restore": "exchange_commands:restore",
}


class _OutputClosedError(OSError):
    """The program that read our output has stopped, as `head` does."""


def find_command(name: str) -> click.Command | None:
    return resolve_name(f"reviewer.cli.{COMMANDS[name]}") if name in COMMANDS else None


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return find_command(cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("default", RuntimeWarning)  # such as a failed backup
                warnings.showwarning = lambda message, *_, **__: terminal.echo_stderr(
                    f"Warning: {message}"
                )
                return super().invoke(ctx)
        except BrokenPipeError as error:  # click would exit with 1, which means a failed check
            raise _OutputClosedError from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="Reviewer", message="%(prog)s %(version)s")
@click.pass_context
def commands(context: click.Context) -> None:
    """Check machine-written text against exact rules, and triage what fails.

    Without a command, `reviewer [FILE...] [-w WS]` opens the window, as `reviewer open` does.

    \b
    Examples:
      reviewer --examples
      reviewer monday.jsonl
      reviewer check monday.jsonl

    Exit status: 0 done; 1 a failed check or a regression; 2 a wrong call or an unusable file.
    """
    if context.invoked_subcommand not in ("open", "check", "restore"):
        from reviewer.cli.exchange_commands import warn_of_missing
        from reviewer.services import workspaces

        context.with_resource(workspaces.on_opening(warn_of_missing))


@click.command("open")
@click.argument("files", nargs=-1)
@click.option("-w", "--workspace", type=options.PATH, help="Default: one in your data folder.")
@options.reading
@click.option("--examples", is_flag=True, help="Open the bundled examples.")
@options.reviewer
@click.pass_obj
def open_window(
    launch: OpenWindow,
    files: Sequence[str],
    workspace: Path | None,
    reading: ReadOptions,
    examples: bool,
    reviewer: str | None,
) -> int:
    """Open the window on case files or a workspace.

    \b
    Examples:
      reviewer monday.jsonl tuesday.csv -w week.review
      reviewer answers.json -e csv-fence --map text=output
    """
    for name in files:
        if name != "-" and not os.path.lexists(name):
            similar = get_close_matches(name, COMMANDS, 1)
            hint = f" Did you mean “{similar[0]}”?" if similar else ""
            raise click.UsageError(f"There is no file or command “{name}”.{hint}")
    return launch(Launch(files, workspace, reading, examples, reviewer))


def run(arguments: Sequence[str], open_window: OpenWindow) -> int:
    terminal.set_encoding()
    if not arguments or arguments[0] not in (*COMMANDS, "-h", "--help", "--version"):
        arguments = ["open", *arguments]
    if arguments[0] != "open":
        worker_pool.collect_rarely()
    try:
        arguments = list(wildcards.expand(find_command(arguments[0]), arguments))
        status = commands.main(arguments, "reviewer", standalone_mode=False, obj=open_window)
        if sys.stdout:
            sys.stdout.flush()
    except click.ClickException as error:
        terminal.print_usage_error(error)
    except click.Abort:
        terminal.echo_stderr("Stopped.")
        return 130
    except ReviewerError as error:
        terminal.print_error(error)
    except OSError as error:
        # Python would try the failed output once more on its way out.
        if sys.stdout:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not (isinstance(error, _OutputClosedError) or terminal.is_closed_pipe(error)):
            terminal.echo_stderr(f"Error: {error.filename or 'output'}: {error.strerror}.")
    else:
        return int(status or 0)
    return 2
