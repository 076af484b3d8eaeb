import json

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QKeySequence, QPalette, QShortcut
from PySide6.QtWidgets import QApplication, QLineEdit

from reviewer.gui.theme import DARK, colours
from reviewer.model.jsonvalue import loads
from reviewer.model.result import Role, Span

NUMBERED = "".join(f"line {number}.\n" for number in range(400_000))


def at(text, part, role=Role.FAULT, label="", field=""):
    return Span(field, text.index(part), text.index(part) + len(part), role, label)


def test_fields_are_labelled_unless_there_is_one_text(pane):
    pane.show_fields({"line": "a\tb"})
    assert pane.toPlainText() == "a⟨TAB⟩b"
    pane.show_fields({"term": "", "data": [1]}, absent=["status"])
    assert pane.toPlainText() == "term\nempty\ndata\n[\n  1\n]\nstatus\nabsent"
    pane.show_message("Nothing is selected.")
    assert pane.toPlainText() == "Nothing is selected."


def test_each_role_has_its_own_underline(pane, reader):
    text = " ".join(Role)
    pane.show_text(text, [at(text, role, role) for role in Role])
    assert [drawn for drawn, _ in reader.underlined()] == list(Role)
    assert len({style for _, style in reader.underlined()}) == len(Role)


def test_a_span_inside_another_and_a_faulty_line_end_can_be_seen(pane, reader):
    pane.show_text("abc\nd", [Span("", 1, 2, Role.FOUND), Span("", 0, 4, Role.FAULT)])
    assert [drawn for drawn, _ in reader.underlined()] == ["a", "b", "c", "⟨LF⟩"]


@pytest.mark.parametrize("offset", [0, 2, 4])
def test_an_empty_span_marks_its_place(pane, reader, offset):
    pane.show_text("abcd", [Span("", offset, offset, Role.FAULT)])
    place = reader.rect("abcd", offset).center()
    assert pane.viewport().grab().toImage().pixelColor(place) == QColor(colours().bad)


def test_the_legend_names_evidence_and_leads_to_it(pane, reader, qtbot):
    text = NUMBERED + "END"
    pane.show_text(text, [at(text, "END", Role.WRAPPER, "fence"), at(text, "line", Role.EVIDENCE)])
    assert pane.legend.isVisible()
    assert pane.legend.accessibleName().startswith("fence: END")
    assert not reader.sees("END")
    qtbot.mouseClick(pane.legend, Qt.LeftButton, pos=QPoint(20, 8))
    assert reader.sees("END")
    pane.show_text("plain")
    assert not pane.legend.isVisible()


@pytest.mark.parametrize("first", range(3))
def test_it_opens_at_a_fault_else_a_find_else_evidence(pane, reader, first):
    places = {Role.FAULT: "line 300000.", Role.FOUND: "line 2000.", Role.EVIDENCE: "line 100."}
    wanted = list(places.items())[first:]
    pane.show_text(NUMBERED, [at(NUMBERED, text, role) for role, text in reversed(wanted)])
    assert reader.sees(wanted[0][1])


def test_the_span_stays_in_view_when_the_pane_gets_its_size(pane, reader):
    text = "word " * 900 + "HERE" + " word" * 400
    pane.show_text(text, [at(text, "HERE")])
    pane.window().resize(260, 200)
    QApplication.processEvents()
    assert reader.sees("HERE")


@pytest.mark.parametrize("names", [("term", "draft"), ("draft", "term")])
def test_a_short_field_stays_in_view_beside_a_long_one(pane, reader, names):
    values = {"term": "net income", "draft": NUMBERED}
    pane.show_fields({n: values[n] for n in names}, [at(NUMBERED, "line 9000.", field="draft")])
    strip = pane.pinned_above if names[0] == "term" else pane.pinned_below
    assert reader.sees("line 9000.")
    assert strip.isVisible()
    assert strip.accessibleName() == "term: net income"
    reader.press(*["Ctrl+Home" if names[0] == "term" else "Ctrl+End"] * 2)
    assert reader.sees("net income")
    assert not strip.isVisible()


def test_keys_walk_through_a_long_text_without_skipping(pane, reader):
    pane.show_text(NUMBERED)
    reader.press(*["Down"] * 400, "Home", "Shift+End")
    reached = int(reader.copy().strip("line ."))
    assert 390 <= reached <= 400
    reader.press("Home", *["PgUp"] * 60)
    assert reader.sees("line 0.")
    reader.press("Ctrl+End")
    assert reader.sees("line 399999.")


def test_the_wheel_and_the_notices_move_a_long_text(pane, reader):
    pane.show_text(NUMBERED)
    assert "line 200." not in pane.toPlainText()
    for _ in range(200):
        if reader.sees("line 200."):
            break
        reader.wheel(1)
    assert reader.sees("line 200.")
    pane.verticalScrollBar().setValue(0)
    first = int(pane.toPlainText().split("\n")[1].strip("line ."))
    reader.click("Show more")
    assert reader.sees(f"line {first - 1}.")


def test_copy_takes_the_selection_or_the_field_with_the_caret(pane, reader):
    pane.show_fields({"term": "a\xa0b", "draft": "c\r\nd"}, absent=["status"])
    assert reader.copy() == "a\xa0b"
    assert reader.copy("Ctrl+Shift+C") == '"a\\u00a0b"'
    reader.press("Right", "Shift+Right")
    assert reader.copy() == "\xa0"
    reader.click("c⟨CR⟩")
    assert reader.copy() == "c\r\nd"
    reader.drag(reader.rect("⟨NBSP⟩", 3), reader.rect("⟨CR⟩", 2))
    assert reader.copy() == "\xa0b\nc\r"
    reader.press("Ctrl+A")
    assert json.loads(reader.copy("Ctrl+Shift+C")) == {"term": "a\xa0b", "draft": "c\r\nd"}


def test_the_menu_copies_the_field_under_the_pointer(pane, reader):
    pane.show_fields({"term": "a", "draft": "x\ty"})
    reader.choose("x⟨TAB⟩", "Copy as JSON")
    assert QApplication.clipboard().text() == '"x\\ty"'


def test_a_comparison_signs_only_top_level_keys_and_copies_clean_json(pane, reader):
    output = {"a": {"b": 1}, "b": [2], "c": "\ud83d \\ud83d"}
    pane.show_comparison(output, {"b": 3}, {"b", "missing"})
    lines = pane.toPlainText().split("\n")
    assert [line for line in lines if "≠" in line] == ['≠ "b": [', '≠ "b": 3']
    assert "Expected" in lines
    assert loads(reader.copy()) == loads(reader.copy("Ctrl+Shift+C")) == output


def test_long_json_opens_at_its_marked_key(pane, reader):
    pane.show_json({"payload": NUMBERED, "valid": False}, {"valid"})
    assert reader.sees('≠ "valid": false')


def test_the_window_keeps_its_letters_and_tab_but_not_copy(pane, reader):
    fired = []
    for key in ("A", "Space", "Ctrl+C", "Ctrl+Z"):
        QShortcut(QKeySequence(key), pane.window()).activated.connect(lambda k=key: fired.append(k))
    pane.show_text("text")
    reader.press("A", "Space", "B", "Ctrl+Z", "Delete")
    assert reader.copy() == pane.toPlainText() == "text"
    assert fired == ["A", "Space", "Ctrl+Z"]
    reader.press("Tab")
    assert isinstance(QApplication.focusWidget(), QLineEdit)


def test_a_new_theme_and_size_keep_the_selection(pane, reader, qapp):
    pane.show_text("a\tb")
    reader.press("Right", "Shift+Right")
    palette, font, height = qapp.palette(), qapp.font(), pane.cursorRect().height()
    larger = qapp.font()
    larger.setPointSize(24)
    try:
        qapp.setPalette(QPalette(QColor(DARK.window)))
        qapp.setFont(larger)
        pane.restyle()
        assert pane.textCursor().charFormat().foreground().color() == QColor(DARK.marker)
        assert pane.cursorRect().height() > height
        assert reader.copy() == "\t"
    finally:
        qapp.setPalette(palette)
        qapp.setFont(font)
