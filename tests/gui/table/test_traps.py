"""What makes a Qt table slow grows with its rows, so these count calls on a long one."""

from collections import Counter

import pytest
from PySide6.QtTest import QAbstractItemModelTester
from PySide6.QtWidgets import QHeaderView

import reviewer
from reviewer.gui.table import model
from reviewer.gui.table.model import CaseModel
from reviewer.store import items
from tests.support import write_held

ROWS = 60_000
A_FEW_SCREENS = 1500


@pytest.fixture(scope="module")
def long_workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("long")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REVIEWER_HOME", str(folder))
        with reviewer.Workspace(folder / "long.review", create=True) as workspace:
            workspace.load(write_held(folder / "long.jsonl", ROWS))
    return folder / "long.review"


@pytest.fixture
def calls(monkeypatch):
    counted = Counter()

    def count(owner, name, weight=lambda *_: 1):
        real = getattr(owner, name)

        def counting(*arguments):
            counted[name] += weight(*arguments)
            return real(*arguments)

        monkeypatch.setattr(owner, name, counting)

    for name in ("data", "flags", "cells", "headerData"):
        count(CaseModel, name)
    count(items, "table_rows", lambda db, ids: len(ids))
    return counted


@pytest.fixture
def user(calls, launch, long_workspace):
    user = launch(workspace=long_workspace)
    assert user.table.cases.rowCount() == ROWS
    return user


@pytest.mark.parametrize(
    "keys",
    [["End"], ["Ctrl+A"], ["Shift+End"], ["Ctrl+A", "5"], ["Q", "Z"], ["End", "R", "Ctrl+Z"]],
    ids="-".join,
)
def test_no_key_walks_the_rows(user, calls, keys):
    for key in keys:
        calls.clear()
        user.press(key)
        user.window.grab()
        assert 0 < max(calls.values()) < A_FEW_SCREENS, (key, calls)


@pytest.mark.parametrize("selected", [[], ["Ctrl+A"]])
def test_sorting_and_searching_read_only_what_is_shown(user, calls, selected):
    user.press(*selected)
    calls.clear()
    user.click_header("Input")
    user.press("/")
    user.type("9")
    user.window.grab()
    assert 0 < max(calls.values()) < 2 * A_FEW_SCREENS, calls


def test_a_selection_is_read_as_ranges(user, calls):
    user.press("Ctrl+A")
    calls.clear()
    user.press("R")
    assert user.reads("what") == "60,000 selected cases"
    assert max(calls.values()) < A_FEW_SCREENS


def test_the_cache_of_rows_is_bounded(user, calls):
    cases = user.table.cases
    for page in range(model.MOST_PAGES * 2):
        cases.cells(page * model.PAGE_ROWS)
    calls.clear()
    cases.cells((model.MOST_PAGES * 2 - 1) * model.PAGE_ROWS)
    assert not calls["table_rows"]
    cases.cells(0)
    assert calls["table_rows"] == model.PAGE_ROWS


def test_a_decision_reads_only_its_own_page_again(user, calls):
    user.window.grab()
    calls.clear()
    user.press("R")
    user.window.grab()
    assert calls["table_rows"] == model.PAGE_ROWS
    assert user.table.cases.index(0, user.titles.index("Verdict")).data() == "Rejected"


def test_rows_have_one_height(user):
    assert user.table.verticalHeader().sectionResizeMode(0) is QHeaderView.ResizeMode.Fixed


def test_a_newer_search_replaces_one_that_is_running(user):
    for search in ("o", "go 1", "go 59999"):
        user.state.update_query(search=search)
    user.wait()
    assert user.column("Case") == ["c59999"]


def test_the_model_keeps_qts_rules(launch, monday):
    user = launch(monday)
    mode = QAbstractItemModelTester.FailureReportingMode.Warning  # which fails the test
    QAbstractItemModelTester(user.table.cases, mode, user.window)
    user.press("R", "5", "3")
    assert user.column("Case") == ["v1"]
