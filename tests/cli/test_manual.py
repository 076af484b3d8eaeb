"""The manual's examples run as they are printed, and its tables leave nothing out."""

import doctest
import inspect
import re
import shlex
import shutil
from pathlib import Path

import click
import pytest

import reviewer
from reviewer.cli.main import COMMANDS as NAMES
from reviewer.cli.main import find_command
from reviewer.services.exports import FORMATS, SCOPES
from tests.support import ROOT, SCHEMA, WORKED, cli

COMMANDS, EXPORTS, STANDING = (
    (ROOT / "docs" / f"{n}.md").read_text("utf-8") for n in ("command-line", "exports", "standing")
)
SUMMARY = (ROOT / "docs/summary.md").read_text("utf-8")
WORKSPACES = (ROOT / "docs/workspaces.md").read_text("utf-8")
TEAM = (ROOT / "docs/team.md").read_text("utf-8")
READING = {"-e", "--map", "--set", "--encoding", "--sheet", "--read-as"}
READING |= {"--each", "--join", "--on", "--where"}


def blocks(page, language):
    found = re.findall(rf"(?ms)^```{language}\n(.*?)^```", page)
    assert found
    return "".join(found)


@pytest.mark.parametrize(
    "page",
    [COMMANDS, EXPORTS, STANDING, SUMMARY, TEAM, WORKSPACES],
    ids=["command-line", "exports", "standing", "summary", "team", "workspaces"],
)
def test_the_commands_print_what_is_shown(page):
    shutil.copy(WORKED, "cases.jsonl")
    for example in re.split(r"(?m)^\$ ", blocks(page, "console"))[1:]:
        line, _, shown = example.partition("\n")
        program, *arguments = shlex.split(line)
        if program == "rm":
            Path(*arguments).unlink()
            continue
        ran = cli(*arguments, status=int(shown.endswith("Failed.\n")))
        printed = ran.out + ran.err
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed


def test_python_gives_what_is_shown():
    shutil.copy(WORKED, "cases.jsonl")
    test = doctest.DocTestParser().get_doctest(blocks(COMMANDS, "pycon"), {}, "manual", None, 0)
    assert doctest.DocTestRunner(verbose=False).run(test) == (0, len(test.examples))


@pytest.mark.parametrize("name", NAMES)
def test_every_command_is_listed_with_its_options(name):
    [row] = re.findall(rf"(?m)^\| `{name}[ `].*", COMMANDS)
    cell = row.split("|")[3]
    listed = set(re.findall(r"`(-[\w-]+)`", cell)) | (READING if "reading" in cell else set())
    options = [p for p in find_command(name).params if isinstance(p, click.Option)]
    assert [option.name for option in options if listed.isdisjoint(option.opts)] == []
    assert len(listed) == len(options)


def test_the_public_api_is_exactly_the_table():
    def entry(name, value):
        if name != "Workspace" and not inspect.isfunction(value):
            return name
        return f"{name}({', '.join(p for p in inspect.signature(value).parameters if p != 'self')})"

    public = {name: getattr(reviewer, name) for name in reviewer.__all__}
    public |= {f"Workspace.{n}": m for n, m in vars(reviewer.Workspace).items() if n[0] != "_"}
    listed = re.findall(r"(?m)^\| `(.+?)` \|", COMMANDS.partition("## Python")[2])
    assert sorted(listed) == sorted(entry(*each) for each in public.items())


def test_every_key_scope_and_format_of_an_export_is_described():
    keys = SCHEMA["$defs"]["item"]["properties"]
    assert set(keys) - {"version", "standing"} == set(reviewer.Item.__struct_fields__)
    assert [name for name in (*keys, *SCOPES, *FORMATS) if f"`{name}`" not in EXPORTS] == []
