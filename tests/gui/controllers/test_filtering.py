import threading

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import reviewer
from reviewer.model.progress import Progress
from reviewer.model.read_options import ReadOptions
from reviewer.store.field_index import FieldIndex
from tests.support import CLEAR, NESTED, OTHER_VERB, write_lines, write_records

SHEET = f"""\
id,Agent,Score,line
a,Dana,10,Cy says [Di: pay]
b,Omar,7,Cy says [Di: wait]
c,Dana,9,Cy writes [Di: stop]
d,dana,2,{NESTED}
e,Dana,30,{NESTED}
f,Dana,1,{CLEAR}
"""


@pytest.fixture
def sheet(tmp_path):
    (path := tmp_path / "calls.csv").write_text(SHEET)
    return path


def add_facet(user, typed):
    user.click("Add a field")
    user.type(typed)
    user.press("Return")


def test_a_spreadsheet_is_filtered_sorted_and_decided_by_its_own_columns(launch, sheet):
    user = launch(sheet)
    assert user.column("Agent") == ["Dana", "Omar", "Dana", "dana", "Dana"]
    assert not {"line", "id", "File", "Reviewer", "Origin"} & set(user.titles)
    user.press("Ctrl+L")
    user.fill("Field", "Agent")
    user.fill("Value", "Dana")
    user.press("Return")
    user.click_header("Score")
    assert user.column("Score") == ["9", "10", "30"]
    assert sorted(user.counts("causes").values()) == [1, 2]
    user.press("Ctrl+A", "R", "Return")
    assert user.verdicts() == dict.fromkeys("ace", "reject")
    user.click("Drop the filter Agent: Dana")
    user.rest()
    assert user.column("Origin") == ["", "", "Bulk", "Bulk", "Bulk"]


def test_conditions_are_exact_combine_and_name_what_is_there(launch, sheet):
    user = launch(sheet)
    user.press("Ctrl+L")
    user.fill("Field", "Agnet")
    user.press("Return")
    assert "Did you mean “Agent”?" in user.reads("problem")
    user.fill("Field", "Agent")
    user.fill("Value", "dana")
    user.press("Return")
    assert user.column("Case") == ["d"]
    user.press("Ctrl+Shift+L")
    user.cell_menu(1, "Score", "Only where Score is more than 7")
    user.cell_menu(0, "Cause", f"Only where Cause is not {user.column('Cause')[0]}")
    assert user.column("Case") == ["e"]
    user.press("Ctrl+L", "Return")
    assert user.column("Case") == ["e"]


def test_a_facet_follows_other_filters_and_decisions(launch, sheet):
    user = launch(sheet)
    add_facet(user, "agent")
    assert user.facet("record.Agent") == {"Dana": 3, "Omar": 1, "dana": 1}
    user.press("]")
    assert user.facet("record.Agent") == {"Dana": 2, "Omar": 1}
    user.click_entry(user.window.sidebar.facets["record.Agent"], "Dana")
    assert user.column("Case") == ["a", "c"]
    user.press("R")
    user.rest()
    assert user.facet("record.Agent") == {"Dana": 1, "Omar": 1}
    user.press("Ctrl+Shift+L", "5", "Home", "A")
    user.rest()
    assert user.facet("record.Agent") == {"Dana": 4, "Omar": 1, "dana": 1}
    user.press("End", "G", "1")
    assert user.facet("record.Agent") == {"Dana": 4, "Omar": 1, "dana": 1}
    user.press("End", "G")
    user.rest()
    assert user.facet("record.Agent") == {"Dana": 3, "Omar": 1, "dana": 1}
    user.click("Remove Agent from the sidebar")
    assert user.window.sidebar.facets == {}


def test_a_backup_or_a_saved_index_does_not_stop_a_count(launch, sheet):
    user = launch(sheet)
    add_facet(user, "agent")
    user.press("]", wait=False)
    user.state.refresh()  # as when the window notices such a write
    user.wait()
    assert user.facet("record.Agent") == {"Dana": 2, "Omar": 1}


def test_any_path_among_hundreds_is_shown_searched_and_remembered(launch, tmp_path):
    filler = {f"extra{n}": n for n in range(300)}
    records = [
        {"id": f"c{n}", "line": NESTED, **filler, "meta": {"shop": f"shop {n}"}, "tags": [n % 2]}
        for n in range(30)
    ]
    user = launch(write_records(tmp_path / "wide.jsonl", records))
    for typed in ("shop", "tags[0]"):
        user.press("Ctrl+Shift+F")
        user.type(typed)
        user.press("Return")
    user.cell_menu(0, "meta.shop", "Count by meta.shop in the sidebar")
    user.leave()
    user = launch()
    assert user.column("tags[0]")[:3] == ["0", "1", "0"]
    user.click_entry(user.window.sidebar.facets["record.meta.shop"], "22 more…")
    user.type("P 29")
    user.press("Return")
    assert user.column("Case") == ["c29"]
    user.press("Ctrl+Shift+L", "/")
    user.type("shop 17")
    assert user.column("Case") == ["c17"]


def test_indexing_a_field_shows_progress_and_can_be_cancelled(launch, sheet, monkeypatch):
    def endless(index, first, on_progress):
        assert threading.current_thread() is not threading.main_thread()
        while not threading.Event().wait(0.005):
            on_progress(Progress("Indexing", 1, 0.5))

    user = launch(sheet)
    monkeypatch.setattr(FieldIndex, "_make", endless)
    user.click("Add a field")
    user.type("Agent")
    user.press("Return", wait=False)
    user.until(user.window.status.count_progress.isVisible)
    user.click("Cancel")
    assert user.window.sidebar.facets == {}
    header = user.table.horizontalHeader()
    place = QPoint(header.sectionViewportPosition(user.titles.index("Score")) + 20, 10)
    QTest.mouseClick(header.viewport(), Qt.LeftButton, pos=place)
    user.until(user.window.status.list_progress.isVisible)
    user.click("Cancel")
    assert (user.state.query.sort, user.column("Case")) == (None, list("abcde"))


def test_a_cause_opens_into_its_groups(launch, sheet):
    user = launch(sheet)
    causes = user.window.sidebar.causes
    QTest.mouseClick(causes.viewport(), Qt.LeftButton, pos=QPoint(10, 10))
    user.wait()
    assert [(e.title, e.cases) for e in causes.entries if e.is_branch] == [
        ("says", 2),
        ("writes", 1),
    ]
    assert len(user.column("Case")) == 5
    user.click_entry(causes, "says")
    assert user.column("Case") == ["a", "b"]
    user.press("]")
    assert user.column("Case") == ["d", "e"]
    causes.setFocus()
    user.press("Home", "Left")
    assert "says" not in user.counts("causes")


def test_a_long_cause_keeps_its_words(launch, tmp_path):
    title = "Promises the customer nothing that we cannot keep"
    (rule := tmp_path / "rule.toml").write_text(
        f'name = "r"\n[[check]]\nname = "c"\ntitle = "{title}"\nkind = "count"\n'
        'field = "line"\nunit = "words"\nmax = 1\n'
    )
    user = launch(write_lines(tmp_path / "f.jsonl", a=CLEAR), reading=ReadOptions(str(rule)))
    causes = user.window.sidebar.causes
    lines = causes.lines_of(causes.entries[0])
    assert len(lines) > 1
    assert "".join(lines) == causes.entries[0].title


def test_files_reviewers_and_corrections_show_once_there_are_any(launch, tmp_path):
    for day in ("mon", "tue"):
        (tmp_path / day).mkdir()
        write_lines(tmp_path / day / "out.jsonl", **{day: OTHER_VERB})
    user = launch(tmp_path / "mon/out.jsonl", tmp_path / "tue/out.jsonl")
    user.press("Ctrl+Shift+L", "Home")
    assert user.column("File") == list(user.counts("files")) == ["mon/out.jsonl", "tue/out.jsonl"]
    user.press("R")
    user.rest()
    assert "Reviewer" not in user.titles
    with reviewer.Workspace(user.session.path, reviewer="bo") as workspace:
        workspace.decide("fix", id="tue", input={"line": CLEAR})
    user.until(lambda: "Reviewer" in user.titles)
    assert (user.column("Reviewer"), user.case) == (["ada", "bo"], "tue")
    assert user.column("Input") == [OTHER_VERB, CLEAR]
    assert user.detail.input.pane.toPlainText() == OTHER_VERB
    user.press("Ctrl+L")
    user.choose("Reviewer", "bo")
    user.press("Return")
    assert user.column("Case") == ["tue"]


def test_each_view_counts_what_a_click_on_it_lists(launch, sheet):
    user = launch(sheet)
    user.cell_menu(0, "Agent", "Only where Agent is Dana")
    user.press("]", "R")
    user.rest()
    counted = user.counts()
    assert list(counted.values()) == [3, 2, 1, 4]
    for title, cases in counted.items():
        user.click_entry(user.window.sidebar.views, title)
        assert len(user.column("Case")) == cases
    user.press("/")
    user.type("stop")
    assert user.counts()["All cases"] == len(user.column("Case")) < 4
    user.press("Ctrl+Shift+L")
    assert user.counts()["All cases"] == 6


def test_a_new_column_joins_the_selected_row(launch, sheet, tmp_path):
    user = launch(sheet, write_lines(tmp_path / "more.jsonl", x=NESTED))
    assert "File" in user.titles
    assert user.table.selectionModel().isRowSelected(user.table.row)
