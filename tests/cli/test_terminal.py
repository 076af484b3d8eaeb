"""No user's text can forge a line or steer the terminal."""

import io
import json
import sys

import pytest

from reviewer.cli.main import run
from tests.support import NESTED, cli, write_records

NAME = "a\nPassed.\r\x1b[2J\x9b\u202e\u2066\u2028z"
NAMED = "a⟨LF⟩Passed.⟨CR⟩⟨ESC⟩[2J⟨U+009B⟩⟨RLO⟩⟨LRI⟩⟨LS⟩z"

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows forbids such file names")


@pytest.fixture
def file(tmp_path):
    return write_records(tmp_path / f"{NAME}.jsonl", [{"id": NAME, "line": NESTED}])


def test_every_command_names_the_controls_in_a_name(file, tmp_path):
    ours, theirs, export = (tmp_path / f"{NAME}{end}" for end in (".review", "2.review", ".json"))
    cli("import", file, "-w", theirs)
    cli("decide", "reject", "--case", 1, "-w", theirs, "--reviewer", NAME)
    for arguments in (
        ["check", file],
        ["check", f"{file}.missing"],
        ["import", file, "-w", ours],
        ["files", "-w", ours],
        ["list", "-w", ours],
        ["decide", "accept", "--case", 1, "-w", ours, "--reviewer", "bo"],
        ["export", "-w", theirs, "-o", export],
        ["merge", export, "-w", ours],
        ["redo", "-w", ours, "--reviewer", NAME],
        ["restore", "--list"],
        ["remove", file, "-w", ours],
        ["files", "-w", ours, NAME],
        [NAME],
    ):
        ran = cli(*arguments, status=None)
        said = ran.out + ran.err
        assert NAMED[:20] in said, arguments
        assert "a\nPassed" not in said, arguments
        assert not set(said) & set("\r\x1b\x9b\u202e\u2066\u2028"), arguments


def test_data_is_exact_in_a_pipe_and_escaped_on_a_terminal(file, tmp_path, monkeypatch):
    class Terminal(io.BytesIO):
        def isatty(self):
            return True

    cli("import", file, "-w", workspace := tmp_path / "a.review")
    for *arguments, format in (
        ["export", "-w", str(workspace), "csv"],
        ["check", str(file), "junit"],
        ["list", "-w", str(workspace), "jsonl"],
    ):
        monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(screen := Terminal(), "utf-8"))
        assert run([*arguments, "--format", format], None) == 0
        shown = screen.getvalue().decode()
        assert "Passed." in shown
        assert not set(shown) & set("\x1b\x9b\u202e\u2066\u2028")
    piped = cli("list", "-w", workspace, "--format", "jsonl")
    assert "\u202e" in piped.out
    assert [json.loads(shown)] == piped.lines
