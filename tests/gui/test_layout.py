"""The layout, reading a long case, and what keeps the window calm."""

import json

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QSplitter

import reviewer
from reviewer.gui.panels import notices
from reviewer.model.read_options import ReadOptions
from reviewer.services.user_data import settings
from tests.support import WORKED, write_lines, write_records

LINES = 900
FORBIDDING = """[[check]]
name = "does not anywhere say {0}"
kind = "phrase"
field = "text"
phrases = ["{0}"]
require = "none"
"""


def forbidding(folder, *words):
    rule = folder / "tidy.toml"
    rule.write_text('name = "tidy"\n' + "".join(map(FORBIDDING.format, words)))
    return ReadOptions(str(rule))


def answer(lines):
    said = {3: "a TODO", 450: "one 🙂 needle", 700: "a FIXME", 880: "another Needle"}
    return "\n".join(said.get(number, f"line {number}") for number in range(1, lines + 1))


@pytest.fixture
def reader(launch, tmp_path):
    """Long answers, and a short one in second place."""
    file = tmp_path / "answers.jsonl"
    texts = answer(LINES), "TODO", answer(40), answer(30)
    file.write_text("".join(json.dumps({"id": n, "text": t}) + "\n" for n, t in enumerate(texts)))
    return on_a_laptop(launch(file, reading=forbidding(tmp_path, "TODO", "FIXME")))


def on_a_laptop(user):
    user.window.resize(1366, 738)
    user.wait()
    return user


def is_beside(user):
    corner = user.detail.mapTo(user.window, QPoint())
    return corner.x() >= user.table.mapTo(user.window, user.table.rect().topRight()).x()


def numbers(user):
    return [number for number, _ in user.detail.input.pane.line_numbers()]


def drag(handle, by):
    middle = handle.rect().center()
    QTest.mousePress(handle, Qt.LeftButton, pos=middle)
    QTest.mouseMove(handle, middle + by)
    QTest.mouseRelease(handle, Qt.LeftButton, pos=middle)


def test_long_answers_get_the_room_until_another_layout_is_chosen(reader):
    input, output = reader.detail.input, reader.detail.output
    assert is_beside(reader)
    assert len(numbers(reader)) >= 28
    assert input.width() > 1.5 * output.width()
    before = reader.table.size(), input.width()
    reader.press("J")
    assert (reader.table.size(), input.width()) == before
    reader.menu("V", "Layout", "Panes below the table")
    assert not is_beside(reader)
    assert input.mapTo(reader.window, QPoint()).y() == output.mapTo(reader.window, QPoint()).y()
    assert settings.get("panes", str, "") == "below"


def test_one_line_cases_leave_the_room_to_the_table_until_it_is_dragged(user, launch, monday):
    on_a_laptop(user)
    usual = user.table.height()
    assert not is_beside(user)
    assert user.table.viewport().height() // user.table.rowHeight(0) >= 14
    drag(user.detail.parentWidget().handle(1), QPoint(0, -150))
    drag(user.detail.input.parentWidget().handle(1), QPoint(120, 0))
    user.wait()
    dragged = user.table.height(), user.detail.input.width()
    assert dragged[0] == pytest.approx(usual - 150, abs=3)
    user.leave()
    again = on_a_laptop(launch(monday))
    assert (again.table.height(), again.detail.input.width()) == pytest.approx(dragged, abs=3)
    again.menu("V", "Layout", "Reset the dividers")
    assert again.table.height() == usual


def test_a_divider_that_was_dragged_in_the_first_release_stays(launch, monday, qtbot):
    released = QSplitter(Qt.Vertical)
    qtbot.addWidget(released)
    for _ in range(2):
        released.addWidget(QSplitter())
    released.setSizes([200, 400])
    settings.put(layout={"down": bytes(released.saveState().toBase64().data()).decode()})
    user = on_a_laptop(launch(monday))
    assert user.detail.height() == pytest.approx(2 * user.table.height(), abs=4)


@pytest.mark.parametrize("height", [738, 1500])
def test_space_pages_through_every_line_and_back(reader, height):
    reader.window.resize(1366, height)
    reader.wait()
    for key, last in (("Space", LINES), ("Shift+Space", 1)):
        seen = set(numbers(reader))
        for _ in range(LINES // 22):
            reader.press(key, wait=False)
            seen.update(numbers(reader))
        assert last in numbers(reader)
        assert seen == set(range(1, LINES + 1))
    assert reader.case == "0"


def test_finding_within_a_case_reaches_what_is_not_drawn(reader):
    pane, bar = reader.detail.input.pane, reader.detail.find_bar
    reader.press("T")
    reader.type("needle")
    assert (bar.tally.text(), pane.textCursor().selectedText()) == ("1 of 2", "needle")
    assert 450 in numbers(reader)
    reader.press("Return")
    assert (bar.tally.text(), pane.textCursor().selectedText()) == ("2 of 2", "Needle")
    assert 880 in numbers(reader)
    reader.type("ra")
    assert bar.tally.text() == "No match"
    reader.press("Esc")
    assert bar.isHidden()
    assert reader.verdicts() == {}
    reader.press("R")
    assert reader.verdicts() == {"0": "reject"}
    QTest.mouseClick(pane.viewport(), Qt.LeftButton)
    reader.press("Ctrl+F")
    assert bar.box.hasFocus()


def test_a_key_steps_through_findings_and_then_search_hits(reader):
    reader.press("/")
    reader.type("needle")
    reader.press("Return")
    stops = [("Finding 1 of 2", 3), ("Finding 2 of 2", 700), ("Search hit 1 of 2", 450)]
    for status, line in stops:
        reader.press("M")
        assert reader.status.startswith(status)
        assert line in numbers(reader)
    reader.press("Shift+M")
    assert 700 in numbers(reader)
    assert reader.detail.output.checklist.currentRow() == 1


def test_expected_is_a_column_only_where_there_are_such_values(user):
    assert "Expected" not in user.titles
    user.drop(WORKED)
    assert "Expected" in user.titles
    assert user.state.file.name == WORKED.name


def test_rows_with_a_note_or_a_colleagues_comment_are_marked(user):
    def marked():
        return [user.table.cases.cells(row)[0].is_noted for row in range(3)]

    user.press("N")
    user.type("odd")
    user.press("Return", "R", "R")
    assert marked() == [True, False, False]
    with reviewer.Workspace(user.session.path, reviewer="bo") as workspace:
        workspace.comment("Sure?", id="n1")
    user.until(lambda: marked() == [True, True, False])


def test_notices_leave_unless_they_need_an_answer_and_spare_the_table(user, monkeypatch):
    monkeypatch.setattr(notices, "_TICK_MS", 60_000)
    messages, panel = on_a_laptop(user).window.messages, user.window.notices
    panel.clock.setInterval(10)
    height = user.table.height()
    messages.notify("question", "Reload? " * 50, buttons=[("Reload", list)])
    messages.notify("news", "Read. " * 70)
    messages.inform("more news", "Done. " * 70, [("Details…", list)])
    user.until(lambda: list(panel.pending) == ["question"])
    messages.show_error("Full. " * 70)
    user.wait()
    assert user.table.height() > 0.7 * height
    user.click("Show the next notice")
    user.click("Reload")
    assert list(panel.pending) == ["error"]
    assert not panel.clock.isActive()


def test_the_toolbar_fits_a_narrow_window(user):
    user.window.resize(1000, 700)
    user.wait()
    toolbar = user.window.toolbar
    assert user.window.width() == 1000
    assert toolbar.layout().minimumSize().width() <= 1000
    assert toolbar.search.width() >= 150


def test_many_causes_leave_the_facets_in_reach(launch, tmp_path):
    words = [f"word{letter}" for letter in "abcdefghijkl"]
    file = tmp_path / "answers.jsonl"
    file.write_text("".join(json.dumps({"id": word, "text": word}) + "\n" for word in words))
    user = on_a_laptop(launch(file, reading=forbidding(tmp_path, *words)))
    sidebar = user.window.sidebar
    few = len(sidebar.causes.entries)
    assert sidebar.facets["check"].mapTo(sidebar, QPoint()).y() < sidebar.height() - 120
    user.click_entry(sidebar.causes, sidebar.causes.entries[-1].title)
    assert len(sidebar.causes.entries) == len(words) + 1
    user.click_entry(sidebar.causes, "Fewer causes")
    assert len(sidebar.causes.entries) == few


def width_of(user, title):
    return user.table.columnWidth(user.titles.index(title))


def test_short_columns_leave_their_room_to_the_input(launch, tmp_path):
    file = tmp_path / "replies.csv"
    file.write_text("No,Agent,Day,Lane,line\n" + "7,Mei,Mon,B,Ada says [Bo: stop]\n" * 3)
    user = on_a_laptop(launch(file))
    assert width_of(user, "Input") > user.table.width() * 0.3
    assert width_of(user, "Agent") > user.table.fontMetrics().horizontalAdvance("Agent") + 16


def test_a_column_that_gave_way_is_unticked_and_comes_back_when_ticked(reader):
    assert width_of(reader, "Outcome") == 0
    reader.menu("V", "Columns", "Outcome")
    assert width_of(reader, "Outcome") > 0


def test_a_narrow_table_has_two_lines_and_a_tooltip_for_a_cause(reader):
    cell = reader.table.cases.index(0, reader.titles.index("Cause"))
    assert reader.table.rowHeight(0) > 2 * reader.table.fontMetrics().height()
    assert "anywhere say TODO" in cell.data(Qt.ToolTipRole)


def test_above_the_panes_rows_have_two_lines_only_where_a_cause_needs_them(user, launch, tmp_path):
    two_lines = 2 * user.table.fontMetrics().height()
    assert on_a_laptop(user).table.rowHeight(0) < two_lines
    user.leave()
    phrase = "that the money will be back within the week"
    other = on_a_laptop(
        launch(
            write_records(tmp_path / "f.jsonl", [{"text": phrase}]),
            reading=forbidding(tmp_path, phrase),
        )
    )
    assert not is_beside(other)
    assert other.table.rowHeight(0) > two_lines


def test_a_view_is_listed_while_it_has_cases(user):
    assert list(user.counts()) == ["Review queue", "Still open", "All cases"]
    user.press(*"RRRRR")
    assert list(user.counts()) == ["Review queue", "Decided", "All cases"]


def test_a_notice_leaves_the_current_row_in_view(launch, tmp_path):
    cases = {f"v{number}": f"Ada says [Bo: {number}]" for number in range(40)}
    user = on_a_laptop(launch(write_lines(tmp_path / "many.jsonl", **cases)))
    user.press("End")
    height = user.table.height()
    user.window.messages.notify("test", "Something to read.", "warn")
    user.wait()
    assert user.table.height() < height
    assert user.table.viewport().rect().contains(user.table.visualRect(user.table.currentIndex()))
