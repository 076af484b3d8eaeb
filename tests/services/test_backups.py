import json
import shutil
from datetime import timedelta

import pytest
from xxhash import xxh3_64_hexdigest

from reviewer import ReviewerError, Workspace
from reviewer.services import backup_folders, backups
from reviewer.store import location
from tests.support import CLEAR, SAMPLES, WORKED, by_id, cli, verdicts, write_held, write_lines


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
    assert len(restored(ada, "--from", backup_folders.available()[-1].file)) == 4


def test_a_line_torn_by_a_crash_costs_nothing_else(ada):
    ada.decide("reject", id="c0")
    with backup_folders.available()[0].file.open("ab") as file:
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
        ada.restore()


def decided(workspace):
    return {id for id, verdict in verdicts(workspace).items() if verdict != "open"}


def warning(path):
    return cli("files", "-w", path).err


def put_back(ada, workspace, older):
    ada.close()
    shutil.copy(older, ada.path)
    return workspace()


@pytest.mark.parametrize("was_opened", [False, True])
def test_what_an_older_copy_lacks_outlasts_all_generations(
    ada, workspace, tmp_path, monkeypatch, was_opened
):
    monkeypatch.setattr(backups, "GENERATION_SPAN", timedelta(0))
    ada.decide("reject", id="c0")
    older = shutil.copy(ada.path, tmp_path / "older.review")
    if was_opened:
        workspace("older").close()
    ada.decide("accept", id="c1")
    ada.decide("accept", id="c2")
    again = put_back(ada, workspace, older)
    assert again.count_missing() == 2
    for n in range(3, 9):
        again.decide("reject", id=f"c{n}")
    assert len(backup_folders.available()) == 5
    assert "lacks decisions on 2 cases" in cli("list", "-w", ada.path).err
    assert again.restore() == "Restored the history of 2 reviewed cases."
    assert (len(decided(again)), warning(ada.path)) == (9, "")


def test_an_offer_that_was_turned_down_can_still_be_taken(ada, workspace, tmp_path):
    ada.decide("reject", id="c0")
    older = shutil.copy(ada.path, tmp_path / "older.review")
    ada.decide("accept", id="c1")
    again = put_back(ada, workspace, older)
    cli("restore", "-w", ada.path, "--dismiss")
    again.decide("reject", id="c2")
    assert again.count_missing() == 0
    again.restore()
    again.undo()
    assert "An undone merge or restore of 1 case stays" in again.restore()
    assert (again.count_missing(), decided(again)) == (0, {"c0", "c2"})
    cli("restore", "-w", ada.path, "--undone")
    assert decided(again) == {"c0", "c1", "c2"}


@pytest.mark.parametrize(("redone", "wanted"), [(False, {"c0"}), (True, {"c0", "c1"})])
def test_an_older_copy_gets_a_merge_back_only_if_it_stood(ada, workspace, tmp_path, redone, wanted):
    (bo := workspace("bo")).load(tmp_path / "a.jsonl")
    bo.decide("accept", id="c1")
    bo.export(tmp_path / "bo.json")
    ada.decide("reject", id="c0")
    ada.merge(tmp_path / "bo.json")
    ada.undo()
    assert ada.count_missing() == 0
    older = shutil.copy(ada.path, tmp_path / "older.review")
    if redone:
        ada.redo()
    again = put_back(ada, workspace, older)
    again.flag(id="c0")
    again.restore()
    assert decided(again) == wanted


def test_a_merge_that_is_undone_again_in_an_older_copy_stays_undone(ada, workspace, tmp_path):
    (bo := workspace("bo")).load(tmp_path / "a.jsonl")
    bo.decide("accept", id="c1")
    bo.export(tmp_path / "bo.json")
    ada.merge(tmp_path / "bo.json")
    older = shutil.copy(ada.path, tmp_path / "older.review")
    ada.undo()
    again = put_back(ada, workspace, older)
    again.ws.back_up()
    again.undo()
    assert again.count_missing() == 0


def test_a_generation_with_the_last_copy_of_a_decision_is_kept(
    ada, workspace, tmp_path, monkeypatch
):
    monkeypatch.setattr(backups, "GENERATION_SPAN", timedelta(0))
    ada.decide("reject", id="c0")
    older = shutil.copy(ada.path, tmp_path / "older.review")
    ada.decide("accept", id="c1")
    ada.decide("accept", id="c2")
    backup_folders.available()[0].file.write_bytes(b"")
    again = put_back(ada, workspace, older)
    for n in range(2, 9):
        again.decide("reject", id=f"c{n}")
    assert len(restored(again)) == 9


def test_backups_follow_a_move_and_not_a_copy(ada, workspace, tmp_path):
    ada.decide("reject", id="c0")
    older = shutil.copy(ada.path, tmp_path / "older")
    shutil.copy(ada.path, tmp_path / "copy.review")
    ada.decide("accept", id="c1")
    ada.close()
    moved = ada.path.rename(tmp_path / "moved.review")
    assert len(cli("restore", "--list", "-w", moved).out.splitlines()) == 1
    shutil.copy(older, moved)
    assert workspace("moved").count_missing() == 1
    copy = workspace("copy")
    copy.decide("escalate", id="c5")
    copy.restore()
    assert (copy.count_missing(), decided(copy)) == (0, {"c0", "c5"})
    copy.close()
    copy.path.unlink()
    (again := workspace("moved")).restore()
    assert decided(again) == {"c0", "c1"}


def test_a_new_workspace_at_an_old_path_is_not_warned(ada, tmp_path):
    ada.decide("reject", id="c0")
    ada.close()
    ada.path.unlink()
    cli("import", tmp_path / "a.jsonl", "-w", ada.path)
    assert warning(ada.path) == ""


def test_backups_of_format_1_are_found_after_a_move(workspace, tmp_path, home):
    path, was = tmp_path / "ada.review", str(tmp_path / "earlier.review")
    shutil.copy(SAMPLES / "v1" / "workspace.review", path)
    name = json.dumps([location.identity_at(path), was], separators=(",", ":")).encode()
    (folder := home / "data" / "backups" / f"earlier-{xxh3_64_hexdigest(name)}").mkdir(parents=True)
    (folder / "state.json").write_text(json.dumps({"workspace": was, "reached": [1, 1, 0]}))
    (bo := workspace("bo")).load(write_held(tmp_path / "b.jsonl", 1))
    bo.decide("accept", id="c0")
    bo.export(folder / "20260101-000000-000000.jsonl")
    shutil.copy(SAMPLES / "v1" / "export.jsonl", folder / "20260102-000000-000000.jsonl")
    before = {file: file.read_bytes() for file in folder.glob("*.jsonl")}
    assert "lacks decisions on 1 case" in cli("list", "-w", path).err
    cli("restore", "-w", path)
    assert (verdicts(workspace())["c0"], warning(path)) == ("accept", "")
    assert {file: file.read_bytes() for file in folder.glob("*.jsonl")} == before


def test_a_backup_grows_by_what_changed(workspace, tmp_path):
    (ada := workspace()).load(write_lines(tmp_path / "a.jsonl", big="Ada says " + "x" * 100_000))
    ada.decide("reject", id="big")
    [backup] = backup_folders.available()
    first = backup.file.stat().st_size
    for verdict in ("accept", "reject") * 10:
        ada.decide(verdict, id="big")
        ada.comment("Looked again", id="big")
    assert backup.file.stat().st_size - first < 40 * 1000
    before = by_id(ada)["big"]
    restored(ada)
    after = by_id(workspace())["big"]
    assert (after.history, after.decision, after.raw) == (
        before.history,
        before.decision,
        before.raw,
    )
