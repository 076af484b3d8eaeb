"""What a command says when a file or a filter does not fit."""

import shlex

import pytest

from tests.support import cli


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("name", "text", "options", "wanted"),
    [
        ("a.csv", "output,__expected\nParis,contains: Par\n", [], "-e assertions"),
        ("a.csv", "reply,Gold\nIt is 5,5\n", ["-e", "final-number"], "--map target=Gold"),
        ("in/a.txt", '{"a": 1}', ["-e", "json-answer"], "--read-as whole"),
    ],
)
def test_the_suggested_command_works(tmp_path, name, text, options, wanted):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(text)
    command = cli("check", name.partition("/")[0], *options, status=2).err.splitlines()[-1]
    assert wanted in command
    cli(*shlex.split(command)[1:], "--fail-on-held")


def test_a_value_that_no_case_has_is_answered_with_those_that_exist(tmp_path):
    (tmp_path / "a.csv").write_text("Agent,Team,text\nDana,A,x\nBo,B,y\n")
    cli("import", "a.csv", "-w", "a.review")
    for value in ("dana", "=Dana"):
        told = cli("list", "-w", "a.review", "--filter", f"Agent={value}").err
        assert f"No case has “Agent={value}”. Did you mean “Dana”?" in told
    both = cli("list", "-w", "a.review", "--filter", "Agent=Bo", "--filter", "Team=A")
    assert both.err.strip() == "0 cases"


def test_comparing_a_cell_with_a_number_says_how(tmp_path):
    (tmp_path / "a.csv").write_text("score,text\n7,x\n")
    assert "to_number" in cli("check", "a.csv", "--where", "score > `6`", status=2).err
