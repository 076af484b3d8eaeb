import sys
from pathlib import Path

import pytest

import reviewer
from reviewer.model.errors import StorageError
from tests.support import NESTED, OTHER_VERB, python, write_lines

VERDICTS = (
    "import reviewer, sys\n"
    "with reviewer.Workspace(sys.argv[1]) as workspace:\n"
    "    print([item.id for item in workspace.items() if item.decision])"
)


@pytest.fixture
def workspace(tmp_path):
    with reviewer.Workspace(tmp_path / "w.review") as workspace:
        workspace.load(write_lines(tmp_path / "f.jsonl", a=NESTED, b=OTHER_VERB))
        yield workspace


@pytest.mark.skipif(sys.platform != "linux", reason="needs locks that belong to one handle")
def test_a_look_at_its_files_does_not_let_another_program_take_the_log(workspace, tmp_path):
    for file in tmp_path.glob("w.review*"):
        file.read_bytes()  # as a file dialog does
    assert python(VERDICTS, tmp_path / "w.review").stdout == "[]\n"
    workspace.decide("reject", id="a")
    assert python(VERDICTS, tmp_path / "w.review").stdout == "['a']\n"


def test_the_last_to_close_still_puts_the_log_away(tmp_path):
    with reviewer.Workspace(tmp_path / "w.review"), reviewer.Workspace(tmp_path / "w.review"):
        assert Path(tmp_path / "w.review-wal").exists()
    assert [file.name for file in tmp_path.iterdir()] == ["w.review"]


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be removed there")
def test_nothing_is_called_saved_once_the_log_is_gone(workspace, tmp_path):
    (tmp_path / "w.review-wal").unlink()
    with pytest.raises(StorageError, match="Nothing was saved"):
        workspace.decide("reject", id="a")
