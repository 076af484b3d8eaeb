"""The opening dialog."""

import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from tests.gui.thread_worker import ThreadWorker
from tests.support import CLEAR, OTHER_VERB, SAMPLES, write_records

SHEET = 'Ticket,Agent,Question,Reply\n7,Ann,Is it open?,Yes it is\n8,Bo,When?,"Well, at six"\n'
SHEET += '9,Ann,Where?,"Here, sir"\n'


@pytest.fixture(autouse=True)
def _without_waiting(monkeypatch, request):
    """The test on real files keeps the real worker process and pauses."""
    if "shared" not in request.fixturenames:
        monkeypatch.setattr("reviewer.gui.work.jobs.JobWorker", ThreadWorker)
        monkeypatch.setattr("reviewer.gui.dialogs.opening.dialog._TYPING_MS", 0)
        monkeypatch.setattr("reviewer.gui.controllers.file_import._POLL_MS", 100)
        monkeypatch.setattr("reviewer.gui.controllers.evaluation._AFTER_START_MS", 0)


@pytest.fixture
def sheet(tmp_path):
    (tmp_path / "replies.csv").write_text(SHEET)
    return tmp_path / "replies.csv"


def click_cell(user, title):
    grid = user.control("First records")
    titles = [grid.horizontalHeaderItem(at).text() for at in range(grid.columnCount())]
    item = grid.item(0, titles.index(title))
    grid.scrollToItem(item)
    QTest.mouseClick(grid.viewport(), Qt.LeftButton, pos=grid.visualItemRect(item).center())
    user.wait()


def inputs(user, scope="all"):
    return [item.input for item in user.stored(scope).values()]


def test_a_spreadsheet_needs_a_check_and_enter(launch, sheet):
    user = launch(sheet)
    assert (user.control("Answer").currentText(), user.reads("count")) == ("Reply", "3 cases.")
    assert not [line for line in user.dialog.findChildren(QLineEdit) if line.isVisible()]
    user.pick("Check with", "no-comma")
    assert user.reads("summary") == "3 records tried: 1 clear, 2 held, 0 invalid."
    user.press("Return")
    assert inputs(user, "queue") == [{"response": "Well, at six"}, {"response": "Here, sir"}]


def test_a_clicked_column_stays_the_answer_under_every_check(launch, sheet):
    user = launch(sheet)
    click_cell(user, "Question")
    user.pick("Check with", "Reported speech")
    user.pick("Check with", "Just browse")
    user.click("More options")
    user.choose("Source of id", "Ticket")
    user.choose("Source of model", "Agent")
    user.press("Return")
    item = user.stored()["8"]
    assert (item.input, item.context["model"]) == ({"text": "When?"}, "Bo")
    user.choose("Evaluator", "no-comma")
    assert inputs(user)[0] == {"response": "Is it open?"}


def test_a_nested_value_can_be_clicked_and_a_field_be_a_constant(launch, tmp_path):
    path = tmp_path / "answers.json"
    path.write_text(json.dumps([{"reply": "No", "choices": [{"body": "Ask north desk"}]}]))
    user = launch(path)
    click_cell(user, "choices › first › body")
    user.pick("Check with", "Required phrase")
    assert not user.control("Open").isEnabled()
    assert "“term”" in user.reads("summary")
    user.choose("Source of term", "The same")
    user.press("Tab")
    user.type("North")
    user.press("Return")
    assert inputs(user) == [{"term": "North", "draft": "Ask north desk"}]


def test_keeping_some_records_counts_them_and_is_shown_again(launch, sheet):
    user = launch(sheet)
    user.click("Keep only some")
    user.choose("Keep only where", "Agent")
    user.press("Tab", "Tab")
    user.type("An")
    assert user.reads("problem") == "No record fits, so there would be no cases."
    assert not user.control("Open").isEnabled()
    user.type("n")
    assert user.reads("count") == "2 cases, 1 left out."
    user.press("Return")
    assert inputs(user) == [{"text": "Yes it is"}, {"text": "Here, sir"}]
    user.press("Ctrl+K")
    assert user.control("Value").currentText() == "Ann"
    user.click("Remove the condition")
    user.press("Return")
    assert len(inputs(user)) == 3


def test_a_chat_gives_its_last_reply_or_every_reply(launch, tmp_path):
    said = zip(["human", "gpt"] * 2, ["Hi", "Hello", "Bye", "So long"], strict=True)
    turns = [{"from": role, "value": text} for role, text in said]
    user = launch(write_records(tmp_path / "chats.jsonl", [{"id": "c", "conversations": turns}]))
    assert user.control("A case is").currentText() == "The last reply of each chat"
    user.choose("A case is", "Every reply")
    assert user.reads("count") == "2 cases, 2 left out."
    user.press("Return")
    assert inputs(user) == [{"text": "Hello"}, {"text": "So long"}]
    user.press("Ctrl+K")
    assert user.control("A case is").currentText().startswith("Every reply")


@pytest.mark.parametrize(
    ("name", "ids"),
    [("one-answer-a-file", ["1.txt", "2.txt", "3.txt"]), ("keyed-by-id.json", ["q1", "q2"])],
)
def test_what_a_case_is_is_proposed(launch, name, ids):
    user = launch(SAMPLES / "faults" / name)
    user.pick("Check with", "CSV fence")
    user.press("Return")
    assert (user.dialog, list(user.stored("all")), list(user.stored())) == (None, ids, ids[-1:])


@pytest.mark.parametrize("names", [("a.txt", "b.md", "in/c.json", "d.txt"), ("a.md", "b.py")])
def test_one_answer_in_each_file_is_one_question_and_no_error(launch, tmp_path, names):
    (folder := tmp_path / "answers/in").mkdir(parents=True)
    for name, text in zip(names, ['{"a": 1}', "Sure!", '{"a": 1,}', ""], strict=False):
        (folder.parent / name).write_text(text)
    user = launch(folder.parent)
    assert user.control("A case is").currentText() == "The whole file"
    user.pick("Check with", "json-answer")
    user.press("Return")
    assert (user.dialog, user.notices, set(user.stored("all"))) == (None, "", set(names))
    assert set(user.stored()) == set(names[1:])


def test_a_folder_asks_once_and_a_change_can_cover_all_its_files(launch, tmp_path):
    (folder := tmp_path / "week").mkdir()
    for day in ("mon", "tue"):
        (folder / f"{day}.csv").write_text(f"Ticket;Message\n7;{CLEAR}\n8;{OTHER_VERB}\n")
    user = launch(folder)
    assert user.control("Check with").currentItem().text() == "Reported speech"
    user.press("Return")
    assert (user.dialog, user.state.totals.held) == (None, 2)
    user.choose("Evaluator", "Just browse")
    assert user.state.totals.held == 3
    user.click("Apply to all")
    assert user.state.totals.held == 4
    user.press("Ctrl+K")
    user.pick("Check with", "no-comma")
    user.click("Also for 1 other file like this one")
    user.press("Return")
    assert (user.state.totals.clear, user.notices) == (4, "")


def test_write_a_rule_opens_the_editor_on_the_new_file(user, sheet):
    user.drop(sheet)
    user.pick("Check with", "Write a rule")
    user.press("Return")
    assert (type(user.dialog).__name__, user.state.file.name) == ("RuleEditor", "replies.csv")


def test_a_rule_file_is_offered_again_in_another_workspace(launch, sheet, tmp_path):
    user = launch(sheet)
    user.click("Rule file")
    user.pick_file(SAMPLES / "faults/forbid.toml")
    name = user.control("Check with").currentItem().text()
    user.leave()
    (tmp_path / "other.csv").write_text("Said\nforbidden\nfine\n")
    user = launch(tmp_path / "other.csv")
    user.pick("Check with", name)
    assert user.reads("summary") == "2 records tried: 1 clear, 1 held, 0 invalid."


def test_a_joined_file_is_watched(launch, sheet, tmp_path):
    terms = tmp_path / "terms.csv"
    terms.write_text("Number,term\n7,Yes\n8,seven\n")
    user = launch(sheet)
    user.pick("Check with", "Required phrase")
    user.click("Join another file")
    (tmp_path / "torn.jsonl").write_text('{"Ticket": 7}\n{"Ticket": ')
    user.pick_file(tmp_path / "torn.jsonl")
    assert "torn.jsonl, line 2" in user.reads("problem")
    assert not user.control("Open").isEnabled()
    user.click("Join another file")
    user.pick_file(terms)
    assert user.control("Key in the joined file").currentText() == "Number"
    assert user.reads("count") == "3 cases, 1 of them invalid."
    user.press("Return")
    assert user.column("Outcome") == ["Held", "Invalid"]
    terms.write_text("Number,term\n7,Yes\n8,six\n9,madam\n")
    user.until(lambda: "terms.csv, joined to replies.csv, has changed" in user.notices)
    user.click("Reload")
    assert inputs(user, "queue") == [{"term": "madam", "draft": "Here, sir"}]


def test_ifeval_answers_are_joined_to_their_prompts(launch, shared):
    user = launch(shared / "work/ifeval/answers")
    user.click("Join another file")
    user.pick_file(shared / "work/ifeval/prompts.jsonl")
    assert user.control("Key in this file").currentText() == "prompt"
    assert user.control("Check with").currentItem().text() == "IFEval instructions"
    user.press("Return")
    assert user.dialog is None
    plans = [user.state.plan_of(run) for run in user.state.runs]
    assert [(plan.evaluator["name"], plan.reading.on) for plan in plans] == [
        ("ifeval", "prompt")
    ] * 2
    assert user.state.totals.cases == 1082
    assert user.state.totals.invalid < 5


def test_the_first_verdict_counts_after_a_file_gets_its_first_rule(launch, tmp_path):
    (tmp_path / "said.csv").write_text("Said\nfine\nforbidden\n")
    user = launch(tmp_path / "said.csv")
    user.click("Open")
    user.menu("A", "Use a rule file")
    user.pick_file(SAMPLES / "faults/forbid.toml")
    assert "reloaded" not in user.notices
    user.press("R")
    assert user.verdicts() == {"#2": "reject"}
