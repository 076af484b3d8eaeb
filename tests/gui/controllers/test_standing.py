from PySide6.QtWidgets import QFrame

from tests.support import NESTED, OTHER_VERB, write_lines


def tuesday(folder):
    lines = {"v4": OTHER_VERB, "v5": "Cy says [Di: go]", "u1": "Cy reports [Di: go"}
    return write_lines(folder / "tuesday.jsonl", **lines, n3=NESTED)


def open_case(user, id):
    user.click_row(user.column(user.titles[0]).index(id))


def test_a_bulk_verdict_stands_is_reported_listed_and_withdrawn(user, tmp_path):
    user.press("B", "Alt+M", "R")
    assert "it stands as decision 1" in user.status
    user.drop(tuesday(tmp_path))
    assert "left 2 cases to decide. New: Bracket never closed (1)." in user.notices
    assert "Standing decisions rejected 2 “Another verb than “reports””." in user.notices
    assert user.column(user.titles[0]) == ["v4", "v5", "u1", "n3"]
    assert user.stored()["v4"].decision.origin == "standing"
    user.menu("R", "Standing decisions")
    line = user.control("Standing decisions").topLevelItem(0)
    assert [line.text(at) for at in (0, 1, 3, 5)] == ["1", "Reject", "ada", "5"]
    user.click("Withdraw and reopen")
    assert "No standing decision is in force" in user.reads("how")
    assert user.verdicts() == {}
    user.press("Esc", "Ctrl+Z")
    assert len(user.verdicts()) == 5
    user.menu("R", "Standing decisions")
    user.press("Alt+W", "Esc")
    assert "kept its decisions on 5 cases" in user.status


def test_a_repair_stands(user, tmp_path):
    user.press("Shift+F")
    user.type("reports")
    user.press("Alt+M", "Ctrl+Return")
    user.drop(tuesday(tmp_path))
    assert user.stored()["v5"].decision.fix["input"] == {"line": "Cy reports [Di: go]"}


def test_a_verdict_after_a_standing_repair_stands_for_what_the_repair_leaves(user, tmp_path):
    user.press("Shift+F")
    user.type("reports")
    user.press("Alt+M", "Ctrl+Return")
    open_case(user, "v2")
    user.press("B", "Alt+M", "R")
    user.drop(write_lines(tmp_path / "tuesday.jsonl", v4=OTHER_VERB, v5="Cy adds [Di: go]"))
    assert (user.verdicts()["v4"], user.verdicts()["v5"]) == ("fix", "reject")
    assert "left nothing to decide, and no new cause." in user.notices


def test_the_bulk_dialog_counts_the_cases_that_a_standing_accept_leaves_open(launch, tmp_path):
    lines = {"a": OTHER_VERB, "b": "Cy says [Di: go", "c": "Cy says [Di: go] now"}
    user = launch(write_lines(tmp_path / "in.jsonl", **lines))
    user.press("B")
    assert user.dialog.findChild(QFrame, "other faults").text == "2 of them have other faults too."
    user.press("Alt+M", "A")
    assert user.verdicts() == {"a": "accept"}


def test_it_is_offered_for_a_cause_that_an_earlier_file_had_too(user, tmp_path):
    user.press("B", "R")
    assert "too" not in user.notices
    user.drop(tuesday(tmp_path))
    open_case(user, "v4")
    user.press("B", "R")
    assert "was decided in monday.jsonl too. Reject such cases from now on?" in user.notices
    user.click("Make it stand")
    assert "from now on" not in user.notices
    user.drop(write_lines(tmp_path / "wednesday.jsonl", v6=OTHER_VERB))
    assert user.verdicts()["v6"] == "reject"


def test_one_by_one_it_is_offered_after_the_last_case(user, tmp_path):
    user.press("B", "R")
    user.drop(tuesday(tmp_path))
    for id in ("v4", "v5"):
        assert "from now on" not in user.notices
        open_case(user, id)
        user.press("R")
    assert "from now on" in user.notices
    user.press("Ctrl+Z")
    assert "from now on" not in user.notices


def test_it_is_not_offered_where_one_step_decided_both_files(user, tmp_path):
    user.drop(tuesday(tmp_path))
    user.state.update_query(file=None)
    user.wait()
    open_case(user, "v4")
    user.press("B", "R")
    assert len(user.verdicts()) == 5
    assert "from now on" not in user.notices


def test_a_search_cannot_stand(user):
    user.press("/")
    user.type("says")
    user.press("Return", "B")
    assert not user.control("Make it stand").isEnabled()
    assert "not a search" in user.reads("standing")
