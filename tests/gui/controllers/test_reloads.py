"""Another program reloads or decides while someone is at the window."""

from PySide6.QtCore import Qt

from reviewer import Workspace
from tests.services.test_carrying import BANG, COMMA, write_rule
from tests.support import NESTED, OTHER_VERB, write_lines, write_records


def reload(user, path):
    runs = user.state.runs
    with Workspace(user.session.path, reviewer="script") as script:
        script.load(path)
    user.until(lambda: user.state.runs != runs)
    user.wait()


def test_a_note_stays_with_the_case_that_it_was_begun_on(user, monday):
    user.press("N")
    user.type("half a ")
    reload(user, write_lines(monday, x=NESTED, y=OTHER_VERB))
    assert (user.case, "x has taken the place of v1" in user.notices) == ("x", True)
    user.type("rare note")
    user.press("Return")
    assert user.stored("gone")["v1"].note == "half a rare note"
    user.press("R")
    assert (user.verdicts(), "Nothing was changed" in user.status) == ({}, True)
    user.press("R")
    assert (user.verdicts(), user.stored()["x"].note) == ({"x": "reject"}, "")
    assert "taken the place" not in user.notices


def test_an_unchanged_reload_disturbs_no_note_key_or_dialog(user, monday):
    user.press("N")
    user.type("a ")
    reload(user, monday)
    user.type("rare note")
    user.press("Return", "A", "Shift+R")
    reload(user, monday)
    user.press("Return")
    assert user.verdicts() == {"v1": "accept", "n1": "reject", "n2": "reject"}
    assert user.stored()["v1"].note == "a rare note"


def test_a_colleagues_verdict_is_neither_signed_nor_overwritten(user):
    user.click_row(1, Qt.ShiftModifier)
    user.press("A")
    with Workspace(user.session.path, reviewer="bo") as bo:
        bo.decide("reject", id="v1", note="wrong verb")
    user.press("Return")
    assert user.verdicts() == {"v1": "reject", "n1": "accept"}
    user.click_row(0)
    user.press("N")
    user.type("agreed")
    user.press("Return")
    decision = user.stored()["v1"].decision
    assert (decision.reviewer, decision.note) == ("bo", "wrong verb")
    assert [hint for hint in user.detail.hints if hint.startswith("ada, ") and "agreed" in hint]


def test_an_earlier_rule_is_brought_back(launch, tmp_path):
    source = write_records(tmp_path / "a.jsonl", [{"id": "a", "text": "one, two!"}])
    with Workspace(tmp_path / "a.review") as workspace:
        workspace.load(source, write_rule(tmp_path / "house.toml", COMMA))
        workspace.decide("accept", id="a")
    user = launch(workspace=tmp_path / "a.review")
    user.drop(write_rule(tmp_path / "house.toml", COMMA, BANG))
    assert "Reopened 1 decision" in user.notices
    user.click("Bring back an earlier rule")
    user.press("Return")
    assert user.verdicts() == {"a": "accept"}


def test_a_single_verdict_does_not_replace_one_that_was_never_shown(user):
    with Workspace(user.session.path, reviewer="bo") as bo:
        bo.decide("reject", id="v1")
    user.press("A")
    assert user.stored()["v1"].state == "conflict"


def test_a_fix_that_is_being_typed_survives_an_unchanged_reload(user, monday):
    user.press("F", "Ctrl+A")
    user.type("Ada reports [Bo: ")
    reload(user, monday)
    user.type("go]")
    user.press("Ctrl+Return")
    assert user.stored()["v1"].decision.fix["input"] == {"line": "Ada reports [Bo: go]"}
