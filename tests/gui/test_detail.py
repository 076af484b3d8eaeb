import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from reviewer.model.read_options import ReadOptions
from tests.support import NESTED, write_records

RULE = """
name = "reply"
[[check]]
name = "short"
kind = "count"
field = "response"
unit = "words"
max = 5000
[[check]]
name = "no-hello"
kind = "phrase"
field = "response"
phrases = ["Hello"]
require = "none"
[[check]]
name = "no-promise"
title = "Promises nothing"
kind = "phrase"
field = "response"
phrases = ["guarantee"]
require = "none"
"""
LONG = "Hello.\n" + "More.\n" * 200 + "We guarantee it."


@pytest.fixture
def replies(launch, tmp_path):
    (rule := tmp_path / "rule.toml").write_text(RULE)
    records = [
        {"id": "a", "response": LONG, "prompt": "Answer\nkindly.", "model": "small"},
        {"id": "b", "response": "Hello there."},
        {"id": "c", "response": 7},
    ]
    return launch(write_records(tmp_path / "f.jsonl", records), reading=ReadOptions(str(rule)))


def click_check(user, number):
    checks = user.detail.output.checklist
    place = checks.visualItemRect(checks.item(number)).center()
    QTest.mouseClick(checks.viewport(), Qt.LeftButton, pos=place)
    user.wait()


def test_failures_come_first_and_a_click_shows_their_place(replies):
    checks, pane = replies.detail.output.checklist, replies.detail.input.pane
    assert [(line.title, line.status) for line in checks.lines] == [
        ("no-hello", "fail"),
        ("Promises nothing", "fail"),
        ("short", "pass"),
    ]
    click_check(replies, 1)
    assert pane.toPlainText()[pane.textCursor().position() :] == "guarantee it."
    assert pane.viewport().rect().contains(pane.cursorRect())
    replies.press("Up")
    assert pane.toPlainText()[pane.textCursor().position() :].startswith("Hello")
    replies.click("JSON")
    assert '"no-promise"' in replies.detail.output.pane.toPlainText()


def test_verdict_keys_go_on_from_the_checklist_to_a_case_without_one(replies):
    click_check(replies, 0)
    replies.press("R", "R", "R")
    assert replies.verdicts() == dict.fromkeys("abc", "reject")


def test_every_failed_check_is_counted_and_filters(replies):
    assert replies.facet("check") == {"no-hello": 2, "Promises nothing": 1}
    replies.click_entry(replies.window.sidebar.facets["check"], "Promises nothing")
    assert replies.column("Case") == ["a"]


def test_the_prompt_stands_beside_input_and_output_until_it_is_hidden(replies):
    detail = replies.detail
    assert detail.context.pane.toPlainText() == "Answer\nkindly."
    assert all(w.isVisible() for w in (detail.context, detail.input.pane, detail.output.checklist))
    assert detail.hints == ["Model: small"]
    replies.press("X")
    assert not detail.context.isVisible()
    assert "Prompt (X shows it): Answer" in detail.hints[0]
    replies.press("X", "J")
    assert (detail.context.isVisible(), detail.hints) == (False, [])


def test_a_conversation_reads_as_turns_and_an_unread_answer_stays_in_view(launch, tmp_path):
    said = [("user", "Hi"), ("assistant", "Yes?"), ("user", "Report it."), ("assistant", "Done.")]
    messages = [{"role": role, "content": text} for role, text in said]
    record = {"line": NESTED, "messages": messages, "response": "Done."}
    reading = ReadOptions("reported-speech", {"line": "line"})
    user = launch(write_records(tmp_path / "chat.jsonl", [record]), reading=reading)
    assert user.detail.context.pane.toPlainText().split("\n") == [w for turn in said for w in turn]
    shown = user.detail.input.pane.toPlainText()
    assert NESTED in shown
    assert shown.endswith("not checked\nDone.")


def test_a_scored_log_shows_answer_target_and_explanation(launch, shared):
    user = launch(shared / "work/inspect/popularity.eval")
    item = user.state.current.item
    assert user.counts()["Still open"] == 37
    assert user.detail.input.pane.toPlainText().startswith(f"answer\n{item.input['answer']}")
    assert item.input["target"] in user.detail.input.pane.toPlainText()
    assert "Explanation: " in user.detail.output.checklist.item(0).text()


def test_a_check_that_records_word_differently_is_counted_by_its_name(launch, tmp_path):
    kinds = ["keywords:existence", "punctuation:no_comma"]
    records = [
        {"response": "No.", "instruction_id_list": kinds, "kwargs": [{"keywords": [word]}, {}]}
        for word in ("tea", "milk")
    ]
    user = launch(write_records(tmp_path / "f.jsonl", records), reading=ReadOptions("ifeval"))
    assert user.facet("check") == {"keywords:existence": 2}


def test_a_click_on_a_passed_check_shows_what_it_found(launch, tmp_path):
    asserted = [{"type": "contains", "value": each} for each in ("Hello", "Bye", "guarantee")]
    path = write_records(tmp_path / "f.jsonl", [{"output": LONG, "assert": asserted}])
    user = launch(path, reading=ReadOptions("assertions"))
    pane = user.detail.input.pane
    for number, found in ((2, "guarantee it."), (1, "Hello.")):
        click_check(user, number)
        assert pane.toPlainText()[pane.textCursor().position() :].startswith(found)
        assert pane.viewport().rect().contains(pane.cursorRect())


@pytest.mark.parametrize("path", ["Our reply", '"Our reply"'])
def test_fields_go_by_the_names_that_the_file_has_for_them(launch, tmp_path, path):
    (sheet := tmp_path / "f.csv").write_text("Term,Our reply\nQuick Return,Use quick return.\n")
    user = launch(sheet, reading=ReadOptions("required-phrase", {"term": "Term", "draft": path}))
    assert user.detail.input.pane.toPlainText().splitlines()[::2] == ["term", "Our reply (draft)"]
    user.press("F")
    labels = [label.text() for label in user.dialog.findChildren(QLabel)]
    assert any(label.startswith("Our reply (draft)") for label in labels)
