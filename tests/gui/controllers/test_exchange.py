import sys

import openpyxl
import pytest

import reviewer
from reviewer.services import backup_folders
from tests.support import CLEAR, NESTED


def export_to(user, path):
    user.press("Ctrl+E", "Alt+F", "Ctrl+A")
    user.type(str(path))
    user.press("Return")


def test_an_export_never_takes_the_place_of_a_source_or_workspace(user, monday):
    before = monday.read_bytes()
    for path in (monday, user.session.path):
        export_to(user, path)
        assert "never written over" in user.reads("problem")
        user.press("Esc")
    assert monday.read_bytes() == before


def test_replacing_another_file_is_asked_first(user, tmp_path):
    target = tmp_path / "old.json"
    target.write_text("mine")
    export_to(user, target)
    assert target.read_text("utf-8") == "mine"
    user.click("Replace")
    assert "reviewer-export" in target.read_text("utf-8")


def test_a_table_is_handed_back_by_default(launch, tmp_path):
    (tmp_path / "calls.csv").write_text(f"id,line,Note\n007,{CLEAR},mine\n008,{NESTED},\n")
    user = launch(tmp_path / "calls.csv")
    user.press("R", "Ctrl+E")
    assert user.control("Format").currentText() == "My spreadsheet, with verdicts"
    user.press("Return")
    _, clear, held = (tmp_path / "calls-reviewed.csv").read_text("utf-8").splitlines()
    assert clear.startswith(f'"007","{CLEAR}","mine","clear"')
    assert held.endswith('"reject","","","ada"')
    assert "the added one “Note (2)”" in user.notices


def test_a_name_that_ends_in_xlsx_gives_a_workbook(user, tmp_path):
    export_to(user, tmp_path / "queue.xlsx")
    assert openpyxl.load_workbook(tmp_path / "queue.xlsx").active.max_row == 6


def test_quitting_waits_for_an_export(user, tmp_path):
    user.press("Ctrl+E")
    user.press("Return", wait=False)
    assert not user.window.close()
    user.until(user.window.isHidden)
    assert "reviewer-export" in (tmp_path / "monday-queue.json").read_text("utf-8")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot delete an open file")
def test_a_workspace_that_is_deleted_while_open_is_restored_whole(user):
    user.press("R", "A")
    user.until(backup_folders.available)
    user.press("E")
    user.session.path.unlink()
    user.press("R")
    assert "Nothing was saved" in user.notices
    user.menu("F", "Restore from a backup")
    user.press("Return")
    assert user.column("Verdict") == ["Rejected", "Accepted", "Escalated"]


def colleagues_export(monday, folder):
    with reviewer.Workspace(folder / "bo.review", create=True, reviewer="bo") as workspace:
        workspace.load(monday)
        for id in ("v1", "n1"):
            workspace.decide("reject", id=id)
        workspace.export(folder / "bo.json")
    return folder / "bo.json"


def test_a_merge_shows_both_sides_of_a_conflict_until_it_is_settled(user, monday, tmp_path):
    user.press("R", "A")
    user.menu("T", "Merge colleagues' exports")
    user.pick_file(colleagues_export(monday, tmp_path))
    assert "ada and bo agree on 1 of 2 cases" in user.notices
    user.click("Show conflicts")
    assert user.column("Verdict") == ["Conflict"]
    sides = sorted(side.heading.text() for side in user.detail.output.conflict.sides)
    assert sides == ["Accepted by ada", "Rejected by bo"]
    user.press("E")
    assert user.verdicts() == {"v1": "reject", "n1": "escalate"}


def test_an_opened_export_is_merged_in_one_step(launch, monday, tmp_path):
    user = launch(colleagues_export(monday, tmp_path))
    assert user.column("Verdict") == ["Rejected", "Rejected", "", "", ""]
    user.press("Ctrl+Z")
    assert user.window.welcome.isVisible()


def test_decisions_come_back_after_the_workspace_is_deleted(launch, monday):
    user = launch(monday)
    path = user.session.path
    user.press("R")
    user.until(backup_folders.available)
    user.press("A")
    user.leave()
    path.unlink()
    again = launch()
    again.menu("F", "Restore from a backup")
    again.press("Return")
    assert again.column("Verdict") == ["Rejected", "Accepted"]
    again.drop(monday)
    assert again.column("Verdict") == ["Rejected", "Accepted", "", "", ""]


def test_a_damaged_workspace_is_left_alone_and_restored_beside(launch, monday):
    user = launch(monday)
    path = user.session.path
    user.press("R")
    user.leave()
    path.write_bytes(damaged := b"\0" * 100 + path.read_bytes()[100:])
    again = launch(monday)
    assert "damaged" in again.notices
    again.click("Restore")
    again.press("Return")
    assert (again.verdicts(), path.read_bytes()) == ({"v1": "reject"}, damaged)


def test_decisions_that_an_older_copy_lacks_are_offered_back(launch, monday):
    user = launch(monday)
    path = user.session.path
    user.press("R")
    user.leave()
    older = path.read_bytes()
    user = launch(path)
    user.press("A")
    user.leave()
    path.write_bytes(older)
    user = launch(path)
    user.until(lambda: "lacks decisions on 1 case" in user.notices)
    user.click("Bring them back")
    assert sorted(user.verdicts().values()) == ["accept", "reject"]
    assert "lacks" not in user.notices
    user.press("Ctrl+Z")
    assert list(user.verdicts().values()) == ["reject"]
    user.menu("F", "Restore from a backup")
    user.press("Alt+U", "Return")
    assert len(user.verdicts()) == 2
