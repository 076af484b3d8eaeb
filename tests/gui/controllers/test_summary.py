"""The Summary view, worked by key and mouse."""

import json
from collections import Counter

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from reviewer.model.filters import Filter
from reviewer.model.read_options import ReadOptions
from tests.support import CLEAR, NESTED, OTHER_VERB, write_records
from tests.writers.test_report import Page

WITHOUT_THE_WRONG = "record.key!=1122", "record.key!=1129"


def shown(table):
    """By the name of each row, its cells under their headings."""
    model = table.model()
    columns = range(model.columnCount())
    return {
        model.index(row, 0).data(): {
            model.headerData(at, Qt.Horizontal): model.index(row, at).data() for at in columns
        }
        for row in range(model.rowCount())
    }


def click(user, table, row, heading, text):
    rows = shown(table)
    index = table.model().index(list(rows).index(row), list(rows[row]).index(heading))
    table.scrollTo(index)
    words = table.painter.places(table.model().cell(index), table.visualRect(index))
    place = next(room for word, room in words if word.text == text).center()
    QTest.mouseClick(table.viewport(), Qt.LeftButton, pos=place)
    user.wait()


@pytest.fixture
def user(launch, tmp_path):
    lines = {"large": [CLEAR] * 3 + [NESTED], "small": [CLEAR, NESTED, OTHER_VERB, OTHER_VERB]}
    records = [
        {"id": f"{model}{number}", "model": model, "line": line}
        for model, own in lines.items()
        for number, line in enumerate(own)
    ]
    return launch(write_records(tmp_path / "answers.jsonl", records))


def test_a_click_lists_a_figures_cases_and_the_link_leads_back(user):
    page, queue = user.window.summary_page, user.state.query
    user.click("Summary")
    rate = "Clear, with 95% interval"
    assert shown(page.table)["large"][rate] == "75% 3 of 4 (30–95)"
    assert not user.table.isVisible()
    click(user, page.table, "large", rate, "3")
    assert user.column("Case") == ["large0", "large1", "large2"]
    user.click("← Back to the summary")
    assert (list(shown(page.table)), user.state.query) == (["large", "small"], queue)
    click(user, page.causes.table, "Nested brackets", "Cases", "2")
    assert user.column("Case") == ["large3", "small1"]
    user.click("Summary")
    user.click("4 clear")
    assert user.column("Outcome") == ["Clear"] * 4


def test_keys_open_the_failures_and_the_summary_follows_each_decision(user):
    page = user.window.summary_page
    user.press("S", "Down", "Right", "Right", "Return", "Return")
    assert user.column("Case") == ["small1", "small2", "small3"]
    user.press("R", "A", "Esc")
    assert shown(page.table)["small"]["Decided"] == "2"
    ada = shown(page.review.table)["ada"]
    assert (ada["Accepted"], ada["Rejected"]) == ("1", "1")
    assert (user.focus, page.table.currentIndex().row()) == (page.table, 1)
    user.press("Ctrl+Z")
    assert shown(page.table)["small"]["Decided"] == "1"
    user.press("Tab", "Return")
    assert len(user.column("Case")) == 2
    user.press("Esc", "Esc")
    assert user.table.isVisible()


def test_no_key_decides_a_case_that_the_summary_hides(user):
    user.press("S", "A", "R", "B")
    assert (user.verdicts(), user.dialog) == ({}, None)
    user.press("1", "A")
    assert user.verdicts() == {"large3": "accept"}


def test_it_follows_the_chosen_names_and_the_search(user):
    page = user.window.summary_page
    user.press("S")
    user.choose("Columns", "Cause")
    assert shown(page.table)["small"]["Nested brackets"] == "25% 1 of 4 (5–70)"
    user.choose("Rows", "Cause")
    assert shown(page.table)["Nested brackets"]["small"] == "25% 1 of 4 (5–70)"
    user.press("Esc", "/")
    user.type("small")
    user.press("Return")
    assert "large" not in shown(page.table)["Nested brackets"]
    user.press("/")
    user.type("nothing")
    assert "No case fits" in page.note.text()


def test_other_opens_its_cases_under_one_chip(launch, tmp_path):
    records = [{"line": NESTED, "desk": f"d{n % 40}"} for n in range(65)]
    user = launch(write_records(tmp_path / "desks.jsonl", records))
    user.press("S")
    user.choose("Rows", "desk")
    click(user, user.window.summary_page.table, "Other (15 values)", "Cases", "15")
    assert len(user.column("Case")) == 15
    assert [words for words, _ in user.state.filter_labels()] == ["desk is none of 25 values"]


def test_a_report_can_leave_its_examples_out(user, tmp_path):
    user.press("S")
    user.click("Save as a report")
    user.click("Include examples")
    user.click("Save")
    user.pick_file(tmp_path / "out.html")
    page = Page((tmp_path / "out.html").read_text("utf-8"))
    assert ["small", "4", "25% 1 of 4 (5–70)", "3"] in page.rows
    assert "Bo:" not in page.text
    assert "Saved" in user.notices


def test_ifeval_by_file_and_instruction_has_the_published_counts(shared, launch, tmp_path):
    work = shared / "work/ifeval"
    prompts, published = (
        [json.loads(line) for line in (work / name).read_bytes().splitlines()]
        for name in ("prompts.jsonl", "published.jsonl")
    )
    instructions = {row["key"]: row["instruction_id_list"] for row in prompts}
    reading = ReadOptions("ifeval", join=str(work / "prompts.jsonl"), on="prompt")
    user = launch(work / "answers", reading=reading)
    user.press("S", "Ctrl+Shift+E", "Return")
    user.pick_file(tmp_path / "out.html")
    table = shown(user.window.summary_page.table)
    reported = Page((tmp_path / "out.html").read_text("utf-8")).rows
    assert [list(row.values()) for row in table.values()] == reported[1 : len(table) + 1]

    passed, checked = Counter(), Counter()
    for row in published:
        for name, verdict in zip(instructions[row["key"]], row["passed"], strict=True):
            # The published verdicts on these two prompts' letters are wrong.
            if not (row["key"] in (1122, 1129) and name.endswith("letter_frequency")):
                passed[name, f"{row['model']}.jsonl"] += verdict
                checked[name, f"{row['model']}.jsonl"] += 1
    user.state.set_query(user.state.query.narrowed(*map(Filter.parse, WITHOUT_THE_WRONG)))
    user.wait()
    letters = "en:keywords:letter_frequency"
    table[letters] = shown(user.window.summary_page.table)[letters]
    ran = [each for each in checked if "not run" not in table[each[0]][each[1]]]
    assert all(f" {passed[n, f]} of {checked[n, f]} " in table[n][f] for n, f in ran)
    assert sum(map(checked.get, ran)) == 1320
