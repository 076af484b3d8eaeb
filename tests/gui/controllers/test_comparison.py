import tempfile

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import reviewer
from tests.support import CLEAR, NESTED, OTHER_VERB, write_lines, write_records


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def answers(user):
    return [user.control(f"{side} answer").toPlainText() for side in ("Old", "New")]


def kinds(user):
    return {entry.title: entry.cases for entry in user.dialog.changes.entries}


def test_a_file_on_disk_is_compared_side_by_side_and_not_added(launch, tmp_path, temporary):
    user = launch(write_lines(tmp_path / "old.jsonl", a=CLEAR, b=NESTED, c=CLEAR))
    user.press("Ctrl+D")
    user.choose("New", "A file on disk")
    user.pick_file(write_lines(tmp_path / "new.jsonl", a=OTHER_VERB, b=CLEAR, d=CLEAR))
    assert kinds(user) == {
        "Now held": 1,
        "Now clear": 1,
        "Only in the new": 1,
        "Only in the old": 1,
    }
    assert answers(user) == [CLEAR, OTHER_VERB]
    assert "exact paired test" in user.dialog.verdict.text
    user.click_entry(user.dialog.changes, "Now clear")
    assert answers(user) == [NESTED, CLEAR]
    user.click("Review the old case")
    assert (user.dialog, user.case) == (None, "b")
    assert [run.name for run in user.state.runs] == ["old.jsonl"]
    assert not list(temporary.glob("reviewer-compare-*"))


def test_two_values_pair_on_the_proposed_prompt_and_follow_a_reload(launch, tmp_path):
    def write(line):
        sides = (("a", CLEAR), ("b", line))
        records = [
            {"model": m, "prompt": f"Task {n}", "line": t} for n in range(6) for m, t in sides
        ]
        return write_records(tmp_path / "both.jsonl", records)

    user = launch(write(NESTED))
    user.press("Ctrl+D")
    user.choose("Compare", "Two values of model")
    assert user.control("Pair by").currentText() == "prompt  (proposed)"
    assert "b is held more often than a, beyond chance" in user.dialog.verdict.text
    user.press("Down")
    assert user.control("In common").toPlainText() == "Task 1"
    with reviewer.Workspace(user.session.path) as script:
        script.load(write(CLEAR))
    user.until(lambda: kinds(user).get("Unchanged") == 6)


def test_without_pairs_each_figure_of_a_cause_lists_its_cases(launch, tmp_path):
    old = {f"a{n}": NESTED if n < 2 else CLEAR for n in range(20)}
    new = {f"b{n}": NESTED if n < 15 else OTHER_VERB for n in range(18)}
    user = launch(
        write_lines(tmp_path / "old.jsonl", **old), write_lines(tmp_path / "new.jsonl", **new)
    )
    user.press("Ctrl+D")
    table, cases = user.dialog.causes, user.dialog.cases.model()
    assert [table.item(row, 3).text() for row in range(3)] == ["More", "New", "More"]
    assert table.item(2, 2).text() == "15 of 18 (83.3%)"
    for cell in (table.item(row, column) for row in range(table.rowCount()) for column in (1, 2)):
        QTest.mouseClick(table.viewport(), Qt.LeftButton, pos=table.visualItemRect(cell).center())
        labels = [cases.index(row).data()[0] for row in range(cases.rowCount())]
        assert labels == [" ab"[cell.column()]] * int(cell.text().split()[0])


def test_cancel_and_an_unusable_file_leave_nothing_behind(launch, monday, tmp_path, temporary):
    user = launch(monday, write_lines(tmp_path / "new.jsonl", v1=CLEAR))
    user.press("Ctrl+D", wait=False)
    user.click("Cancel")
    assert user.dialog.verdict.text.startswith("Cancelled.")
    (tmp_path / "empty.jsonl").touch()
    user.choose("Old", "A file on disk")
    user.pick_file(tmp_path / "empty.jsonl")
    assert "empty.jsonl" in user.dialog.verdict.text
    user.press("Esc")
    assert not list(temporary.glob("reviewer-compare-*"))


def test_two_files_on_disk_need_no_workspace(launch, monday, tmp_path):
    user = launch()
    user.press("Ctrl+D")
    for side, path in (("Old", monday), ("New", write_lines(tmp_path / "new.jsonl", v1=CLEAR))):
        user.choose(side, "A file on disk")
        user.pick_file(path)
    assert answers(user) == [OTHER_VERB, CLEAR]
    assert not user.session.is_open


def test_the_open_file_is_the_new_one_until_the_sides_are_swapped(launch, tmp_path):
    user = launch(write_lines(tmp_path / "now.jsonl", a=NESTED))
    user.press("Ctrl+D")
    assert user.control("New").currentText() == "now.jsonl"
    user.choose("Old", "A file on disk")
    user.pick_file(write_lines(tmp_path / "then.jsonl", a=CLEAR))
    assert kinds(user) == {"Now held": 1, "Now clear": 0}
    user.click("Swap")
    assert kinds(user) == {"Now held": 0, "Now clear": 1}
