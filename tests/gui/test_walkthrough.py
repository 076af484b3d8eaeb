"""Follows docs/walkthrough.md step by step, with the figures that it gives."""

from collections import Counter

import pytest

import reviewer
from reviewer.services.user_data import examples
from tests.gui.controllers.test_summary import click
from tests.gui.thread_worker import ThreadWorker
from tests.writers.test_report import Page


@pytest.fixture(autouse=True)
def jobs_in_threads(monkeypatch):
    monkeypatch.setattr("reviewer.gui.work.jobs.JobWorker", ThreadWorker)


@pytest.fixture
def user(launch, tmp_path):
    user = launch()
    user.menu("F", "Examples", "Copy the walk-through's files")
    user.pick_file(tmp_path)
    return user


def test_the_spreadsheet(user, tmp_path):
    folder = tmp_path / "Reviewer examples"
    user.press("Ctrl+O")
    user.pick_file(folder / "support-replies.csv")
    user.pick("Check with", "Required phrase")
    user.choose("Source of term", "Service")
    user.click("Open")
    assert (user.counts()["All cases"], user.counts()["Review queue"]) == (36, 16)

    user.cell_menu(0, "Agent", "Count by Agent in the sidebar")
    user.rest()
    assert user.facet("record.Agent") == {"Jonas": 7, "Mei": 4, "Tomas": 4, "Amara": 1}

    user.press("Shift+F")
    assert user.reads("outcome") == "7 cases become clear."
    user.press("Return")
    user.press("Shift+F", "Return", "Shift+F")
    user.type("HomeCare Plus")
    user.press("Return")
    user.press("Shift+R", "Return")
    assert "the whole queue is decided" in user.status

    user.press("Ctrl+E", "Return")
    [returned] = folder.glob("support-replies-reviewed.*")
    rows = [item.columns for item in reviewer.check(returned, "none")]
    assert Counter(row.get("Verdict") or "" for row in rows) == {"": 20, "fix": 13, "reject": 3}
    assert all(row["Service"] in row["Corrected"] for row in rows if row.get("Verdict") == "fix")


def test_the_folder_of_answers(user, tmp_path):
    user.menu("F", "Open a folder")
    user.pick_file(tmp_path / "Reviewer examples/model-answers")
    user.pick("Check with", "json-answer")
    user.click("Open")
    assert (user.counts()["All cases"], user.counts()["Review queue"]) == (36, 14)
    user.press("S")
    user.choose("Rows", "model")
    click(user, user.window.summary_page.table, "small", "Held", "11")
    assert len(user.column("Case")) == 11
    user.click("← Back to the summary")
    user.click("Save as a report")
    user.click("Save")
    user.pick_file(tmp_path / "report.html")
    report = Page((tmp_path / "report.html").read_text("utf-8")).text
    assert [each for each in ("15 of 18", "7 of 18", "7 of 13") if each not in report] == []


@pytest.mark.parametrize(("example", "held"), [*zip(examples.WALKTHROUGH, (16, 14), strict=True)])
def test_the_welcome_page_opens_each_unasked_and_keeps_it_apart(launch, monday, example, held):
    user = launch()
    user.click(example.title)
    assert (user.counts()["All cases"], user.counts()["Still open"]) == (36, held)
    user.press("R")
    user.drop(monday)
    assert user.counts("files") == {"monday.jsonl": 7}
    user.menu("F", "Examples", example.title)
    assert user.counts()["Still open"] == held - 1


def test_a_second_copy_replaces_nothing(user, tmp_path):
    sheet = tmp_path / "Reviewer examples/support-replies.csv"
    sheet.write_text("mine")
    user.menu("F", "Examples", "Copy the walk-through's files")
    user.pick_file(tmp_path)
    assert ("is there already" in user.notices, sheet.read_text()) == (True, "mine")
