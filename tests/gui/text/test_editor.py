import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QInputMethodEvent, QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QLineEdit

from reviewer.gui.text import copy_text, pasted_text
from reviewer.model.result import Role, Span


@pytest.mark.parametrize("unseen", ["\xa0", "\r", "\0", "\ud83d", "\u2028", "⟨", "👩\u200d💻"])
@pytest.mark.parametrize(
    "keys",
    [
        ("Right", "Delete"),
        ("Right", "Right", "Backspace"),
        ("End", "Left", "Left", "Delete"),
        ("Right", "Shift+Right", "Ctrl+X"),
    ],
)
def test_a_marker_is_one_character(editor, writer, unseen, keys):
    editor.set_exact(f"a{unseen}b")
    writer.press(*keys)
    assert editor.exact() == "ab"


def test_a_click_in_a_marker_lands_beside_it(editor, writer):
    editor.set_exact("a\xa0b")
    writer.click("⟨NBSP⟩", 5)
    writer.type("x")
    assert editor.exact() == "a\xa0xb"


def test_a_final_line_end_has_a_line_after_it(editor, writer):
    editor.set_exact("a\n")
    writer.press("End")
    writer.type("b")
    writer.press("Down")
    writer.type("c")
    writer.press("Return")
    assert editor.exact() == "ab\nc\n"


def test_a_typed_space_is_named_once_it_is_left_trailing(editor, writer):
    writer.type("a ")
    assert editor.toPlainText() == "a "
    writer.press("Tab")
    assert editor.toPlainText() == "a⟨SP⟩"
    assert isinstance(QApplication.focusWidget(), QLineEdit)


def test_undo_takes_back_a_word_or_a_run_of_deletions(editor, writer):
    editor.set_exact("\r")
    writer.type("one two")
    writer.press("Backspace", "Backspace")
    seen = []
    for key in ["Ctrl+Z"] * 4 + ["Ctrl+Shift+Z"]:
        writer.press(key)
        seen.append(editor.exact())
    assert seen == ["one two\r", "one \r", "\r", "\r", "one \r"]
    editor.set_exact("new")
    writer.press("Ctrl+Z")
    assert editor.exact() == "new"


def test_words_and_accents_are_deleted(editor, writer):
    editor.set_exact("one two cafe\u0301")
    writer.press("Ctrl+Delete", "End", "Backspace")
    assert editor.exact() == "two cafe"
    writer.press("Ctrl+Backspace")
    assert editor.exact() == "two "


def test_only_a_change_by_the_user_is_announced(editor, writer):
    seen = []
    editor.edited.connect(lambda: seen.append(editor.exact()))
    editor.set_exact("a")
    editor.mark([Span("", 0, 1, Role.FAULT)])
    writer.press("Backspace", "Right", "Delete", "Ctrl+X")
    writer.type("b")
    writer.press("Ctrl+Z")
    assert seen == ["ab", "a"]


def test_marks_keep_the_selection_and_follow_their_text(editor, writer):
    editor.set_exact("😀 says x")
    writer.press("Shift+Right")
    editor.mark([Span("line", 2, 6, Role.FAULT)])
    writer.type("Ada")
    assert editor.exact() == "Ada says x"
    assert [drawn for drawn, _ in writer.underlined()] == ["says"]


def test_the_dialog_gets_its_keys_but_not_typed_letters(editor, writer):
    fired = []
    for key in ("Ctrl+Return", "A"):
        shortcut = QShortcut(QKeySequence(key), editor.window())
        shortcut.activated.connect(lambda k=key: fired.append(k))
    writer.press("A", "Ctrl+Return", "Ctrl+B", "Alt+B", "Escape")
    assert (fired, editor.exact()) == (["Ctrl+Return"], "a")
    assert not editor.window().isVisible()


def test_altgr_and_input_methods_type_exactly(editor):
    altgr = Qt.ControlModifier | Qt.AltModifier
    QApplication.sendEvent(editor, QKeyEvent(QEvent.KeyPress, Qt.Key_Space, altgr, "\xa0"))
    QApplication.sendEvent(editor, QInputMethodEvent("kan", []))
    assert editor.exact() == "\xa0"
    for commit in (("漢e",), ("é", -1, 1)):
        event = QInputMethodEvent()
        event.setCommitString(*commit)
        QApplication.sendEvent(editor, event)
    assert (editor.exact(), editor.toPlainText()) == ("\xa0漢é", "⟨NBSP⟩漢é")


def test_the_menu_inserts_an_invisible_character(editor, writer):
    editor.set_exact("ab")
    writer.choose("b", "Insert invisible character", "Zero-width space")
    assert editor.exact() == "a\u200bb"


def test_dragging_a_selection_moves_no_text(editor, writer):
    editor.set_exact("abc def")
    writer.press("Ctrl+A")
    writer.drag(writer.rect("b"), writer.rect("e"))
    assert (writer.copy(), editor.toPlainText()) == ("bc d", "abc def")


def test_a_huge_text_is_edited_anywhere(editor, writer):
    half = "some words\r\n" * 200_000
    editor.set_exact(half + half)
    editor.go_to(len(half))
    writer.type("HERE")
    assert writer.sees("HERE")
    writer.press("Ctrl+End", "Backspace", "Ctrl+Home", "Delete")
    assert editor.exact() == half[1:] + "HERE" + half[:-1]
    assert editor.document().characterCount() < 10_000
    writer.press("Ctrl+A", "Ctrl+X")
    assert (editor.exact(), len(pasted_text())) == ("", 2 * len(half) + 2)
    writer.press(*["Ctrl+Z"] * 4)
    assert editor.exact() == half + half


@pytest.mark.parametrize(("key", "start"), [("Backspace", 4_400), ("Delete", 5_000)])
def test_deleting_runs_on_past_the_drawn_stretch(editor, writer, key, start):
    text = "".join(chr(0xE000 + number % 997) for number in range(10_000))
    editor.set_exact(text)
    editor.go_to(5_000)
    writer.press(*[key] * 600)
    assert editor.exact() == text[:start] + text[start + 600 :]


def test_a_single_line_editor_grows_a_little_with_its_text(editor, writer):
    editor.set_single_line(True)
    one = editor.height()
    assert one < 3 * editor.fontMetrics().height()
    copy_text("a\n" * 50)
    writer.press("Ctrl+V")
    assert one < editor.height() < 4 * one
