"""Any text comes back exactly, past each of the ways in which Qt alters or chokes on text."""

import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PySide6.QtWidgets import QApplication

from reviewer.gui.text import copy_text, pasted_text
from reviewer.model.jsonvalue import loads
from reviewer.model.result import Role, Span

ALTERED = "\ufeff\xa0\r\r\n\u2028\u2029\0\ud83d\ufffc\ufdd0"
PIECES = [*ALTERED, *"a \n\t\u200d\u0301\u202e😀ש⟨⟩", "⟨CR⟩", "⟨LF⟩\n", "<b>"]
texts = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=30).map("".join)
one_widget = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@one_widget
@given(text=texts)
def test_copy_gives_any_text_back(pane, reader, text):
    pane.show_fields({"line": text}, [Span("line", len(text) // 2, len(text), Role.FAULT)])
    assert pane.document().characterCount() - 1 == len(pane.toPlainText().encode("utf-16-le")) // 2
    assert reader.copy() == text
    reader.press("Ctrl+A")
    assert reader.copy() == text
    assert loads(reader.copy("Ctrl+Shift+C")) == text


@one_widget
@given(text=texts, pasted=texts, offset=st.integers(0, 30))
def test_an_edit_leaves_the_rest_of_any_text_alone(editor, writer, text, pasted, offset):
    editor.set_exact(text)
    editor.go_to(offset)
    assert editor.exact() == text
    copy_text(pasted)
    writer.press("Ctrl+V")
    writer.type("x")
    assert editor.exact() == text[:offset] + pasted + "x" + text[offset:]


KEYS = ["Left", "Right", "Up", "Down", "Home", "End", "Backspace", "Delete"]
KEYS += [f"{held}+{key}" for held in ("Ctrl", "Shift") for key in KEYS]
KEYS += ["A", "Space", "Return", "Ctrl+A", "Ctrl+X", "Ctrl+V", "Ctrl+Z", "Ctrl+K"]


@one_widget
@given(text=texts, times=st.sampled_from([1, 300]), keys=st.lists(st.sampled_from(KEYS)))
def test_any_keys_can_be_undone(editor, writer, text, times, keys):
    copy_text(ALTERED)
    editor.set_exact(text * times)
    editor.go_to(len(text) * times // 2)
    writer.press(*keys, *["Ctrl+Z"] * len(keys))
    assert editor.exact() == text * times


def test_characters_that_qt_alters_and_a_long_line_are_kept(editor, writer):
    text = ALTERED + "a" * 40_000
    editor.set_single_line(True)
    copy_text(text)
    writer.press("Ctrl+V", "Ctrl+A")
    assert editor.exact() == writer.copy() == text


def test_other_programs_get_and_give_plain_text(qapp):
    copy_text("\ufeffa\r\n\0\ud83d")
    offered = qapp.clipboard().mimeData().data("text/plain").data()
    assert offered.decode() == "\ufeffa\r\n\0\ufffd"
    qapp.clipboard().setText("a\xa0\r\n")
    assert pasted_text() == "a\xa0\r\n"
    qapp.clipboard().clear()
    assert pasted_text() is None


def test_the_program_ends_cleanly_after_a_copy():
    script = (
        "from PySide6.QtWidgets import QApplication; from reviewer.gui.text import copy_text;"
        "app = QApplication([]); copy_text('a')"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.parametrize("before", ["😀😀 ", "👩\u200d💻\ud83d", "שלום\u202e ", "مرحبا\xa0"])
def test_a_highlight_is_not_shifted(pane, reader, before):
    pane.show_text(before + "עולם 😀", [Span("", len(before), len(before) + 4, Role.FAULT)])
    assert [drawn for drawn, _ in reader.underlined()] == ["עולם"]


def test_only_the_given_span_is_highlighted_not_its_look_alikes(pane, reader):
    pane.show_text("a\xa0b a b a b", [Span("", 4, 7, Role.FOUND)])
    assert [drawn for drawn, _ in reader.underlined()] == ["a b"]


def test_markup_stays_text(pane):
    html = "<b>a</b> &amp;"
    pane.show_fields({html: html, "other": 1}, [Span(html, 0, 3, Role.EVIDENCE, html)])
    assert pane.toPlainText().startswith(f"{html}\n{html}")
    assert pane.legend.accessibleName() == f"{html}: <b>"
    pane.show_message(html)
    assert pane.toPlainText() == html


@pytest.mark.parametrize("filler", ["x", "word ", "line\n", "\n", " ", "\u200b", "😀"])
def test_a_huge_text_is_drawn_in_part_and_copied_whole(pane, reader, filler):
    half = filler * (2_500_000 // len(filler))
    pane.show_text(half + "HERE" + half, [Span("", len(half), len(half) + 4, Role.FAULT)])
    QApplication.processEvents()
    assert reader.sees("HERE")
    drawn = pane.toPlainText()
    assert len(drawn) < 10_000
    assert pane.document().blockCount() < 300
    assert "(2,49" in drawn.split("\n")[0]
    assert "(2,49" in drawn.split("\n")[-1]
    assert "of 5,000,004 characters shown" in pane.legend.accessibleName()
    reader.press("Ctrl+A")
    assert reader.copy() == half + "HERE" + half


def test_json_keeps_its_key_order_and_every_digit(pane):
    text = '{\n  "z": 123456789012345678901234567890,\n  "a": 1.10,\n  "m": 1e400\n}'
    pane.show_json(loads(text))
    assert pane.toPlainText() == text
