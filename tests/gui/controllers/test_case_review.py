import json

import pytest
from PySide6.QtCore import Qt

import reviewer
from reviewer.gui.text import pasted_text
from reviewer.store import locks
from reviewer.store.database import Database
from tests.support import CLEAR, NESTED, OTHER_VERB, cli, write_lines, write_records


def test_it_opens_on_the_five_queued_worked_cases(worked):
    queued = ["nested-unrecognised", "case-variant", "synonym-only", "trailing-note", "no-status"]
    assert worked.column("Case") == queued
    assert (worked.case, worked.focus, worked.dialog) == (queued[0], worked.table, None)
    assert worked.window.windowTitle().endswith("Reviewer")
    assert worked.detail.banner.text.startswith("Nested brackets. Expected no bracket")
    assert "Cal says [cancel X]" in worked.detail.input.pane.toPlainText()
    assert '"grammar"' in worked.detail.output.pane.toPlainText()
    worked.press("5")
    assert worked.column("Expected") == ["Agrees"] * 12


def test_with_nothing_queued_it_opens_on_all_cases(launch, tmp_path):
    user = launch(write_lines(tmp_path / "fine.jsonl", a=CLEAR))
    assert (user.column("Outcome"), user.case) == (["Clear"], "a")


def test_a_file_is_triaged_from_opening_to_export_by_keyboard_alone(launch, monday, tmp_path):
    user = launch()
    user.press("Ctrl+O")
    user.pick_file(monday)
    user.press("Shift+R", "Return", "N")
    user.type("ask the author")
    user.press("Return", "E", "F", "End", "Backspace", "Left", "Left", "Left", "Left", "Left")
    user.press("Backspace", "Ctrl+Return", "Ctrl+E")
    assert user.reads("holds").startswith("It will hold 5 cases (5 decided).")
    user.press("Return")
    items = json.loads((tmp_path / "monday-queue.json").read_text("utf-8"))["items"]
    decisions = {item["id"]: item["decision"] for item in items}
    assert [each["verdict"] for each in decisions.values()] == [
        *("reject", "escalate", "reject", "fix", "reject")
    ]
    assert decisions["n1"]["note"] == "ask the author"
    assert decisions["n2"]["fix"]["input"] == {"line": "Ed reports [Flo: wait]"}
    assert items[3]["input"] == {"line": "Ed reports [Flo: [wait]]"}
    assert user.status.startswith("Exported 5 cases")


def test_decisions_are_on_disk_and_rows_stay_where_they_are(user):
    user.press("2", "R", "A", "E")
    assert user.verdicts() == {"v1": "reject", "n1": "accept", "v2": "escalate"}
    assert user.column("Verdict") == ["Rejected", "Accepted", "Escalated", "", ""]
    assert (user.case, user.counts()["Still open"], user.counts()["Settled"]) == ("n2", 2, 2)
    assert user.status.startswith("Escalated v2  ·  saved")


def test_after_the_last_row_it_goes_round_to_the_first_open_one(user):
    user.press("A", "End", "A")
    assert user.case == "n1"
    user.press("A", "A", "A")
    assert "the whole queue is decided" in user.status


def test_undo_returns_to_the_case_and_redo_decides_it_again(user):
    user.press("R", "A", "2", "Ctrl+Z")
    assert (user.case, user.verdicts()) == ("n1", {"v1": "reject"})
    user.press("Ctrl+Shift+Z")
    assert user.verdicts() == {"v1": "reject", "n1": "accept"}
    user.press("Ctrl+Shift+Z")
    assert user.status == "ada has nothing to redo."


def test_a_clear_case_is_flagged_decided_and_reopened(user):
    user.press("5", "J", "A")
    assert (user.case, user.verdicts()) == ("ok1", {})
    user.press("G", "R", "K")
    assert user.verdicts() == {"ok1": "reject"}
    user.press("O")
    assert (user.stored()["ok1"].state, user.stored()["ok1"].outcome) == ("open", "clear")


def test_no_review_key_fires_while_typing_or_by_repeat(user):
    user.hold("A")
    user.press("/")
    user.type("are")
    user.press("Esc", "N")
    user.type("are f?/")
    user.press("Ctrl+Z", "Esc")
    assert (user.verdicts(), user.stored()["v1"].note, user.dialog) == ({}, "", None)
    assert user.focus is user.table


def test_a_letter_in_a_menu_is_its_mnemonic_and_no_verdict(user):
    user.press("Alt+H", "A")
    assert (user.dialog.windowTitle(), user.verdicts()) == ("About Reviewer", {})


@pytest.mark.parametrize("opener", ["Alt+F", "Alt+G"])
def test_a_letter_that_a_menu_lacks_is_no_verdict_either(user, opener):
    user.press(opener, "G", "Esc", "R", "Esc", "Esc")
    assert (user.verdicts(), user.stored()["v1"].flagged) == ({}, False)


def test_a_double_click_decides_one_case(user, qtbot):
    user.click("Reject")
    qtbot.mouseDClick(user.control("Reject"), Qt.LeftButton)
    qtbot.mouseRelease(user.control("Reject"), Qt.LeftButton)
    assert user.verdicts() == {"v1": "reject"}


def test_a_note_is_kept_when_the_mouse_goes_elsewhere(user):
    user.press("N")
    user.type("first")
    user.click_row(2)
    user.press("N")
    user.type("second")
    user.click("Reject")
    stored = user.stored()
    assert (stored["v1"].note, stored["v2"].decision.note) == ("first", "second")
    assert (user.detail.bar.note.exact(), user.focus) == ("", user.table)


def test_a_note_that_is_being_typed_is_saved_on_closing(launch, monday):
    user = launch(monday)
    user.press("N")
    user.type("half a thou")
    user.leave()
    assert launch(monday).stored()["v1"].note == "half a thou"


def test_a_failed_save_says_so_and_keeps_the_note(user, monkeypatch):
    monkeypatch.setattr(locks, "LOCK_TIMEOUT_SECONDS", 0.05)
    user.until(lambda: user.session.jobs.is_idle)
    with Database(user.session.path) as other, other.writing():
        user.press("N")
        user.type("keep me")
        user.press("Return", "R", "J", "K")
        assert "locked" in user.notices
        assert "saved" not in user.status
        assert (user.case, user.detail.bar.note.exact()) == ("v1", "keep me")
    user.press("R")
    assert (user.stored()["v1"].decision.note, user.notices) == ("keep me", "")


def test_a_whole_cause_is_one_step_within_the_filter(user):
    user.press("/")
    user.type("ed ")
    user.press("Return", "End", "B")
    assert user.reads("what") == "1 open case: Another verb than “reports”"
    user.press("Esc", "Ctrl+Shift+L", "B", "N")
    user.type("wrong verb")
    user.press("Return")
    assert user.verdicts() == {}
    user.press("R")
    assert user.verdicts() == dict.fromkeys(["v1", "v2", "v3"], "reject")
    assert user.stored()["v2"].decision.note == "wrong verb"
    user.press("Ctrl+Z")
    assert user.verdicts() == {}


def test_the_chart_filters_and_leads_on_to_the_next_cause(user):
    assert list(user.counts("causes").items()) == [
        ("Another verb than “reports”", 3),
        ("Nested brackets", 2),
    ]
    user.click_entry(user.window.sidebar.causes, "Nested brackets")
    assert user.column("Case") == ["n1", "n2"]
    user.press("Shift+E", "Return")
    assert user.column("Case") == ["v1", "v2", "v3"]
    user.press("Ctrl+Z")
    assert (user.column("Case"), user.verdicts()) == (["n1", "n2"], {})


def test_selected_rows_are_decided_after_a_look(user):
    user.press("5")
    user.click_row(0)
    user.click_row(2, Qt.ShiftModifier)
    user.click_row(5, Qt.ControlModifier)
    user.press("A")
    assert (user.reads("what"), user.verdicts()) == ("3 selected cases", {})
    user.press("Return")
    assert user.verdicts() == dict.fromkeys(["v1", "n1", "v3"], "accept")


def test_an_empty_term_cannot_be_accepted(launch, tmp_path):
    user = launch(write_records(tmp_path / "key.jsonl", [{"term": "", "draft": "Hello"}]))
    user.press("A")
    assert "answer key needs repair" in user.notices
    assert user.verdicts() == {}


def test_a_fix_keeps_what_was_not_edited_and_asks_if_it_is_still_held(launch, tmp_path):
    line = "\ufeffAda\xa0says [Bo: \ud83d\r\n😀]"
    user = launch(write_lines(tmp_path / "odd.jsonl", odd=line))
    user.press("F", "Ctrl+Return")
    assert "must change" in user.reads("problem")
    user.press("Ctrl+End")
    user.type("!")
    user.press("Ctrl+Return")
    user.click("Save anyway")
    item = user.stored()["odd"]
    assert (item.input["line"], item.decision.fix["input"]["line"]) == (line, f"{line}!")


def test_the_output_becomes_the_new_expected_value(launch, tmp_path):
    record = {"id": "s", "status": "pending", "data": [1.5], "expected": {"operationState": "x"}}
    user = launch(write_records(tmp_path / "fixture.jsonl", [record]))
    assert "in “operationState”" in user.detail.banner.text
    user.press("F", "Alt+E", "Ctrl+Return")
    item = user.stored()["s"]
    assert (item.decision.fix["expected"], item.decision.fix["input"]) == (item.output, item.input)
    assert (item.agrees, item.expected) == (False, record["expected"])


def test_the_scratch_pad_evaluates_as_one_types(launch):
    user = launch()
    user.press("Ctrl+T")
    user.type(CLEAR[:-1])
    assert user.dialog.editor.banner.text.startswith("Bracket never closed")
    user.type("]")
    assert user.dialog.editor.banner.text.startswith("Clear")
    user.choose("Evaluator", "Required")
    assert user.dialog.editor.input() == {"term": "", "draft": CLEAR}


@pytest.mark.parametrize("line", ["a\xa0b\r\n\u2028c ", "\ufeff\x00\ud83d<b>&amp;"])
def test_copy_gives_the_stored_text(launch, tmp_path, line):
    user = launch(write_lines(tmp_path / "odd.jsonl", odd=line))
    assert user.column("Input")[0].isprintable()
    user.press("Ctrl+C")
    assert pasted_text() == line
    user.press("Ctrl+Shift+C")
    assert json.loads(pasted_text()) == {"line": line}


def test_a_cause_that_quotes_a_marker_shows_it_as_it_is(launch, tmp_path):
    user = launch(write_lines(tmp_path / "end.jsonl", a=f"{CLEAR}\n<b>x"))
    message = user.stored()["a"].cause.message
    assert "⟨" in message
    assert message in user.detail.banner.text


def test_cases_with_one_key_share_a_decision_and_say_so(launch, tmp_path):
    user = launch(write_records(tmp_path / "twice.jsonl", [{"id": "a", "line": NESTED}] * 2))
    assert user.detail.hints == [
        "Shares its decision with 1 other case with the same id and input."
    ]
    user.press("R")
    assert user.column("Verdict") == ["Rejected"] * 2


def test_a_precedent_is_shown_and_applied_with_one_key(launch, tmp_path):
    user = launch(write_lines(tmp_path / "same.jsonl", a=OTHER_VERB, b=OTHER_VERB))
    user.press("E")
    assert user.detail.hints[0].startswith("Precedent: a has the same input. P applies it.")
    assert user.verdicts() == {"a": "escalate"}
    user.press("P")
    assert user.verdicts() == {"a": "escalate", "b": "escalate"}


def test_a_script_and_two_windows_see_each_other(launch, monday):
    first = launch(monday)
    path = first.session.path
    cli("decide", "accept", "-w", path, "--id", "v3", "--reviewer", "cy")
    second = launch(workspace=path, name="bo")
    second.press("R")
    decisions = ["Rejected", "", "", "", "Accepted"]
    first.until(lambda: first.column("Verdict") == second.column("Verdict") == decisions)
    first.until(lambda: first.detail.hints)
    assert first.detail.hints[0].startswith("Rejected by bo")


def test_a_verdict_that_was_not_yet_on_screen_is_not_replaced(user):
    with reviewer.Workspace(user.session.path, reviewer="bo") as workspace:
        workspace.decide("accept", id="v1")
    user.press("R")
    assert user.stored()["v1"].state == "conflict"


def test_only_a_case_that_a_flag_queued_has_the_flag_icon(user):
    user.press("5", "G", "J", "G")
    cause = user.titles.index("Cause")
    assert [user.table.cases.cells(row)[cause].icon for row in range(3)] == ["", "flag", ""]
