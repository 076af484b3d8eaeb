from datetime import timedelta

import pytest

from reviewer import ReviewerError, Workspace
from reviewer.services import backups
from tests.support import CLEAR, WORKED, by_id, cli, verdicts, write_held


@pytest.fixture
def ada(workspace, tmp_path):
    opened = workspace()
    opened.load(write_held(tmp_path / "a.jsonl", 9))
    return opened


def restored(ada, *arguments):
    path = ada.path
    ada.close()
    path.unlink()
    cli("restore", "-w", path, *arguments)
    with Workspace(path) as again:
        return verdicts(again)


def test_a_restore_after_deleting_the_workspace_brings_back_the_decisions(workspace, tmp_path):
    ada = workspace()
    ada.load(WORKED)
    ada.decide("fix", id="nested-unrecognised", input={"line": CLEAR}, note="é\ud83d")
    ada.flag(id="literal-name")
    ada.decide("accept", id="no-status")
    ada.decide("reject", id="no-status")
    ada.undo()
    before = {id: (item.state, item.history) for id, item in by_id(ada).items()}
    assert restored(ada) == {
        "nested-unrecognised": "fix",
        "literal-name": "open",
        "no-status": "accept",
    }
    again = workspace()
    again.load(WORKED)
    assert {id: (item.state, item.history) for id, item in by_id(again).items()} == before
    assert "already has everything" in cli("restore", "-w", tmp_path / "ada.review").out


def test_a_new_workspace_at_the_same_path_does_not_hide_the_lost_one(ada, workspace, tmp_path):
    ada.decide("reject", id="c0")
    ada.close()
    ada.path.unlink()
    again = workspace()
    again.load(tmp_path / "a.jsonl")
    again.decide("accept", id="c1")
    cli("restore", "-w", tmp_path / "ada.review")
    assert verdicts(again).items() >= {"c0": "reject", "c1": "accept"}.items()


def test_five_generations_are_kept_and_each_is_whole(ada, monkeypatch):
    monkeypatch.setattr(backups, "GENERATION_SPAN", timedelta(0))
    for case in range(1, 9):
        ada.decide("reject", case=case)
    assert len(cli("restore", "--list").out.splitlines()) == 5
    assert len(restored(ada, "--from", backups.available()[-1].file)) == 4


def test_a_line_torn_by_a_crash_costs_nothing_else(ada):
    ada.decide("reject", id="c0")
    with backups.available()[0].file.open("ab") as file:
        file.write(b'{"case": 2, "key": "\xc3')
    ada.decide("accept", id="c1")
    assert restored(ada) == {"c0": "reject", "c1": "accept"}


def test_an_undone_merge_is_not_restored(ada, workspace, tmp_path):
    (bo := workspace("bo")).load(tmp_path / "a.jsonl")
    bo.decide("accept", id="c1")
    bo.export(tmp_path / "bo.json")
    ada.decide("reject", id="c0")
    ada.merge(tmp_path / "bo.json")
    ada.undo()
    assert restored(ada) == {"c0": "reject"}


def test_decisions_on_gone_cases_are_restored(ada, workspace, tmp_path):
    ada.load(write_held(tmp_path / "a.jsonl", 1))
    ada.decide("reject", id="c5")
    restored(ada)
    assert verdicts(workspace(), "gone") == {"c5": "reject"}


def test_a_backup_that_fails_warns_and_the_decision_stands(ada, home):
    (home / "data").write_text("in the way")
    with pytest.warns(RuntimeWarning, match="No backup could be made"):
        ada.decide("reject", id="c0")
    (home / "data").unlink()
    ada.decide("reject", id="c1")
    assert restored(ada) == {"c0": "reject", "c1": "reject"}


def test_nothing_to_restore(ada):
    assert cli("restore", "--list").err == "There are no backups.\n"
    with pytest.raises(ReviewerError, match="There is no backup"):
        backups.newest(ada.path)
