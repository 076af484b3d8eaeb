"""What Windows does differently. Elsewhere these tests stand in for the difference."""

import errno
import io
import os
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pytest

from reviewer.cli import wildcards
from reviewer.cli.main import run
from reviewer.cli.suggested_command import quoted_for_windows
from tests.support import CLEAR, OTHER_VERB, PROGRAM, ROOT, cli, write_lines


@pytest.fixture
def unexpanded(monkeypatch):
    monkeypatch.setattr(wildcards, "SHELL_EXPANDS", False)
    for name in ("u", "run1", "run[1]a", "run[1]b", "day=1"):
        write_lines(Path(f"{name}.jsonl"), a=OTHER_VERB)


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("run?.jsonl", ["run1"]),
        ("run[1]*.jsonl", ["run[1]a", "run[1]b"]),
        ("run[1]a.jsonl", ["run[1]a"]),
        ("day=*", ["day=1"]),
    ],
)
def test_wildcards_name_files(unexpanded, pattern, names):
    files = tuple(f"{name}.jsonl" for name in names)
    assert cli("--examples", pattern).launches[0].files == files
    checked = cli("check", "--format", "jsonl", pattern).lines
    assert tuple(item["source"]["file"] for item in checked) == files


def test_wildcards_in_values_and_comments_stay_as_typed(unexpanded):
    where = "-w", "a.review"
    cli("import", "-e", "reported-speech", "u*", *where)
    cli("decide", "accept", *where, "--id", "a", "--note", "u*", "--reviewer", "?.jsonl")
    cli("comment", "run*", *where, "--id", "a")
    listed = cli("list", *where, "--format", "jsonl")
    decision = listed.lines[0]["decision"]
    assert (decision["note"], decision["reviewer"]) == ("u*", "?.jsonl")
    assert '"run*"' in listed.out
    assert cli("u*", "--sheet", "u*").launches[0].reading.sheet == "u*"


@pytest.mark.parametrize("command", [[], ["check"], ["merge", "-w", "a.review"]])
def test_a_pattern_without_a_match_is_named(unexpanded, command):
    ran = cli(*command, "none*.jsonl", status=2)
    assert ran.err == "Error: none*.jsonl: no file matches this pattern.\n"


def test_piped_text_is_utf8_whatever_the_code_page(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    legacy = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [*PROGRAM, "check", write_lines(tmp_path / "a.jsonl", é="日本"), "--map", "x"]
    ran = subprocess.run(command[:-2], capture_output=True, cwd=ROOT, env=legacy)
    assert "日本".encode() in ran.stdout
    ran = subprocess.run(command, capture_output=True, cwd=ROOT, env=legacy)
    assert "“x”".encode() in ran.stderr


class _ClosedPipe(io.FileIO):
    def write(self, data):
        raise OSError(errno.EINVAL, "Invalid argument")


@pytest.mark.parametrize("command", ["check", "list", "export"])
def test_a_closed_pipe_ends_the_command_quietly(command, week, capsys):
    arguments = [write_lines(Path("a.jsonl"), a=CLEAR)] if command == "check" else week
    with _ClosedPipe("pipe", "w") as pipe:
        output = io.TextIOWrapper(pipe, "utf-8", write_through=True)
        with redirect_stdout(output):
            status = run([command, *map(str, arguments)], None)
    assert (status, capsys.readouterr().err) == (2, "")


def _refuse_as_windows_does(*_):
    error = PermissionError(errno.EACCES, "Access is denied")
    error.winerror = 5
    raise error


def test_exporting_over_a_file_in_use_says_what_to_do(week, tmp_path, monkeypatch):
    if sys.platform != "win32":
        monkeypatch.setattr(Path, "replace", _refuse_as_windows_does)
    (folder := tmp_path / "out").mkdir()
    (target := folder / "queue.csv").write_bytes(b"earlier")
    with target.open("rb"):
        said = cli("export", *week, "-o", target, status=2).err
    assert "queue.csv was not written: another program probably has it open. Close it" in said
    assert (list(folder.iterdir()), target.read_bytes()) == ([target], b"earlier")


@pytest.mark.parametrize(
    ("word", "typed"),
    [
        (r"C:\runs\a-1.jsonl", r"C:\runs\a-1.jsonl"),
        ("type=='sampling'", "\"type=='sampling'\""),
        ("R&D.csv", '"R&D.csv"'),
        ('text="My Reply"', r'"text=\"My Reply\""'),
        ("my runs\\", r'"my runs\\"'),
    ],
)
def test_a_suggested_command_is_quoted_for_windows_shells(word, typed):
    assert quoted_for_windows(word) == typed


@pytest.mark.parametrize(
    "call",
    [
        "check a.jsonl -e r*.toml",
        "check a.jsonl --join b*.csv --on id",
        "summary a.jsonl -o c*.csv",
    ],
)
def test_a_name_that_windows_forbids_is_explained(call, monkeypatch):
    opened = Path.open

    def open_as_windows_does(path, *arguments, **options):
        if "*" in path.name:
            raise OSError(errno.EINVAL, "Invalid argument", str(path))
        return opened(path, *arguments, **options)

    if sys.platform != "win32":
        monkeypatch.setattr(Path, "open", open_as_windows_does)
    write_lines(Path("a.jsonl"), a=CLEAR)
    assert "a file’s name cannot have “*” here" in cli(*call.split(), status=2).err
