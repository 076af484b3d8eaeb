import json

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QTextEdit,
    QWidget,
)

from reviewer.gui.commands import MENUS, Command
from reviewer.gui.theme import DARK, colours
from tests.support import CLEAR, write_records


def test_views_list_what_they_count(user):
    user.press("R")
    for key, (title, cases) in zip("1235", user.counts().items(), strict=True):
        user.press(key)
        assert len(user.column("Case")) == cases, title
    assert list(user.counts().values()) == [5, 4, 1, 7]


def test_a_header_sorts_up_down_and_back(user):
    in_file = user.column("Case")
    for expected in (sorted(in_file), sorted(in_file, reverse=True), in_file):
        user.click_header("Case")
        assert user.column("Case") == expected
    user.menu("V", "Sort by", "Cause")
    assert user.column("Case") == ["v1", "v2", "v3", "n1", "n2"]


def test_search_covers_ids_decoded_input_and_notes(launch, tmp_path):
    lines = {"a": "Zoé says hi", "b": "x" * 300 + " needle", "zz": "other"}
    user = launch(
        write_records(tmp_path / "f.jsonl", [{"id": i, "line": t} for i, t in lines.items()])
    )
    user.press("N")
    user.type("call back")
    user.press("Return")
    for typed, found in (("ZZ", ["zz"]), ("call b", ["a"]), ("nothing", []), ("needle", ["b"])):
        user.press("/")
        user.type(typed)
        assert user.column("Case") == found
        user.press("Return")
    assert user.column("Input")[0].endswith("needle")
    user.press("Esc")
    assert (user.column("Case"), user.case) == (["a", "b", "zz"], "b")


def test_filters_combine_and_the_export_follows_them(user, tmp_path):
    user.press("Ctrl+L")
    user.fill("Field", "output.reporter")
    user.fill("Value", "Ed")
    user.press("Return")
    assert user.column("Case") == ["ok2"]
    user.press("Ctrl+E")
    user.choose("Cases", "What the current filter shows")
    assert 'All cases; reporter = "Ed"' in user.reads("holds")
    user.press("Return")
    export = json.loads((tmp_path / "monday-queue.json").read_text("utf-8"))
    assert [item["id"] for item in export["items"]] == ["ok2"]
    assert export["filter"] == {"outputs": {"reporter": '"Ed"'}}
    user.press("Ctrl+L")
    user.choose("Outcome", "Held")
    user.press("Return")
    assert user.column("Case") == []
    user.click('Drop the filter reporter = "Ed"')
    assert user.column("Outcome") == ["Held"] * 5


def test_record_and_history_are_one_step_away(user, monday):
    user.press("R", "K", "O", "H")
    user.click("Record")
    assert user.detail.input.pane.toPlainText() == monday.read_text("utf-8").splitlines()[0]
    history = user.detail.output.pane.toPlainText().splitlines()
    assert [line.split(",")[0] for line in history] == ["Reopened by ada", "Rejected by ada"]


def test_layout_filter_and_place_come_back(launch, monday):
    user = launch(monday)
    user.menu("V", "Columns", "Output: reporter")
    user.press("5", "/")
    user.type("ed ")
    user.press("Return", "End")
    user.leave()
    again = launch()
    assert (again.column("Case"), again.case) == (["n2", "v3", "ok2"], "ok2")
    assert again.column("reporter") == ["", "", "Ed"]
    assert again.window.toolbar.search.text() == "ed "


def test_a_key_can_be_changed_and_is_kept(launch, monday):
    user = launch(monday)
    user.press("?", "Return", "R", "Esc", "A")
    assert user.verdicts() == {}
    user.leave()
    again = launch(monday)
    again.press("R")
    assert again.verdicts() == {"v1": "accept"}
    assert again.control("Accept").text().endswith("R")
    again.press("Ctrl+/", "Alt+R", "Esc", "R")
    assert again.verdicts()["n1"] == "reject"


def test_a_menus_key_is_refused_and_a_taken_one_is_announced(user):
    user.press("?", "Return", "Alt+F")
    assert user.reads("problem") == "That key opens the File menu."
    user.press("Return", "R")
    assert user.reads("problem") == "“Reject” had that key, and now has none."
    user.click("Reset all")
    assert user.reads("problem") == ""


def test_choosing_another_command_ends_the_wait_for_a_key(user):
    user.press("?", "Return")
    commands = user.control("Commands and their keys")
    other = commands.visualItemRect(commands.itemBelow(commands.currentItem()))
    QTest.mouseClick(commands.viewport(), Qt.LeftButton, pos=other.center())
    user.press("Y", "Esc", "A")
    assert user.verdicts() == {"v1": "accept"}


def test_every_command_is_in_a_menu_with_a_key_of_its_own():
    listed = [command for commands in MENUS.values() for command in commands]
    assert sorted(command.name for command in listed) == sorted(Command.__members__)
    keys = [command.key for command in Command if command.key]
    assert len(keys) == len(set(keys))
    for commands in MENUS.values():
        titles = [command.title for command in commands]
        mnemonics = [title.partition("&")[2][0].lower() for title in titles if "&" in title]
        assert len(mnemonics) == len(set(mnemonics)), titles


def test_theme_and_text_size_reach_table_and_panes(user):
    before = user.table.rowHeight(0), user.detail.input.pane.font().pointSizeF()
    user.press("Ctrl+=", "Ctrl+=")
    user.menu("V", "Theme", "Dark")
    assert user.table.rowHeight(0) > before[0]
    assert user.detail.input.pane.font().pointSizeF() == before[1] + 2
    assert colours() is DARK
    assert user.table.grab().toImage().pixelColor(300, 300).name() == DARK.surface


def test_it_fits_a_small_screen(user):
    user.press("R", "K")
    user.window.resize(1024, 700)
    user.wait()
    assert user.window.size().toTuple() == (1024, 700)
    assert user.table.horizontalScrollBar().maximum() == 0
    for button in user.detail.bar.findChildren(QAbstractButton):
        assert button.isHidden() or button.width() >= button.sizeHint().width()


def test_every_control_has_a_name_and_can_be_reached_by_tab(user):
    def unnamed(front):
        kinds = QAbstractButton, QAbstractItemView, QComboBox, QLineEdit, QTextEdit
        return [
            each
            for each in front.findChildren(QWidget)
            if isinstance(each, kinds) and each.isVisible() and each.focusPolicy().value
            if not isinstance(each, QHeaderView) and each.parent().focusProxy() is None
            if not (each.accessibleName() or (isinstance(each, QAbstractButton) and each.text()))
            if not each.focusProxy()
        ]

    assert unnamed(user.window) == []
    for key in ("B", "F", "I", "?", *(f"Ctrl+{letter}" for letter in "ELKDIT")):
        user.press(key)
        assert unnamed(user.dialog) == [], key
        user.press("Esc")
    reached = set()
    for _ in range(40):
        user.press("Tab")
        reached.add(QApplication.focusWidget().accessibleName())
    assert reached >= {"Cases", "Views", "Open cases by cause", "Files", "Raw input", "Note"}


def test_an_empty_view_says_why(launch, tmp_path):
    user = launch(write_records(tmp_path / "fine.jsonl", [{"line": CLEAR}]))
    user.press("1")
    assert user.table.accessibleDescription().startswith("The queue is empty")
    assert (user.case, user.control("Accept").isEnabled()) == (None, False)


def test_ctrl_end_and_ctrl_home_select_the_row_that_they_reach(user):
    for key, row in (("Ctrl+End", 4), ("Ctrl+Home", 0)):
        user.press(key)
        assert list(user.table.selected_ids()) == [user.table.cases.ids[row]]
