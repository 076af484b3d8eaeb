import json
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QFileDialog,
    QLabel,
    QLineEdit,
    QMessageBox,
    QWidget,
)

from reviewer.evaluators import BUILT_IN, find, rebuild
from reviewer.evaluators.rules.build import KINDS
from reviewer.gui.panels.checklist import Checklist
from reviewer.gui.rules import RuleEditor
from reviewer.gui.rules.controls import from_lines, to_lines
from reviewer.gui.text import TextPane
from reviewer.model.errors import CancelledError, RefusedError
from reviewer.model.progress import Progress
from reviewer.model.result import Outcome
from reviewer.services.previews import OutcomeChange, RuleImpact
from reviewer.services.rule_sentences import SENTENCES
from reviewer.services.user_data import rule_library
from tests.gui.test_layout import forbidding

ROOT = Path(__file__).parents[3]
SAMPLE = ROOT / "tests/samples/v1/rule.toml"
Key, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier
ANSWERS = ["```JSON\n[1]\n```", "```json\n[1,]\n```", "Here:\n```json\n[]\n```", "{}"]
COLUMNS = {"answer_id": ["7"], "answer": ANSWERS}
TOTALS = dict(zip(Outcome, (1100, 100, 0), strict=True))


class User:
    """Works the editor with keys and the mouse, finding controls by their accessible names."""

    def __init__(self, qtbot, start=None, record=None, preview=None):
        def input_for(rule):
            return record and {f.name: record[f.name] for f in rule.fields if f.name in record}

        self.qtbot = qtbot
        self.editor = RuleEditor(None, start, input_for, COLUMNS, preview)
        qtbot.addWidget(self.editor, before_close_func=lambda editor: editor.done(0))
        with qtbot.waitActive(self.editor):
            self.editor.show()
        self.wait()

    def wait(self):
        self.qtbot.waitUntil(lambda: not self.editor.is_busy, timeout=20_000)

    def control(self, name):
        shown = (each for each in self.editor.findChildren(QWidget) if each.isVisible())
        return [each for each in shown if name_of(each) == name][-1]

    def click(self, name):
        control = self.control(name)
        place = control.rect().center()
        place.setX(8)
        self.qtbot.mouseClick(control, Qt.MouseButton.LeftButton, pos=place)

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        target = QApplication.activePopupWidget() or self.editor.focusWidget()
        self.qtbot.keyClick(target, key, modifier)

    def type(self, name, text):
        self.control(name).setFocus()
        self.press(Key.Key_A, CTRL)
        self.press(Key.Key_Backspace)
        for char in text:
            self.press(Key.Key_Return if char == "\n" else char)

    def choose(self, button, *titles):
        menu = self.control(button).menu()
        menu.popup(self.editor.pos())  # a click on the button would block until the menu closes
        for title in titles:
            menu = QApplication.activePopupWidget()
            for _ in menu.actions():
                if not menu.activeAction() or menu.activeAction().text().replace("&", "") != title:
                    self.press(Key.Key_Down)
            self.press(Key.Key_Return)

    def select(self, name, entry):
        box = self.control(name)
        box.setFocus()
        for key in [Key.Key_Home, *[Key.Key_Down] * box.findText(entry)]:
            self.press(key)
        assert box.currentText() == entry

    def pick_file(self, path):
        dialog = self.shown(QFileDialog)
        line = dialog.findChild(QLineEdit, "fileNameEdit")
        dialog.activateWindow()
        line.setFocus()
        self.qtbot.waitUntil(line.hasFocus)
        line.setText(str(path))  # typing it would open the completer's list over the dialog
        self.qtbot.keyClick(line, Key.Key_Return)

    def shown(self, kind):
        return next((each for each in self.editor.findChildren(kind) if each.isVisible()), None)

    def answer(self, button):
        buttons = {name_of(each): each for each in self.shown(QMessageBox).buttons()}
        self.qtbot.mouseClick(buttons[button], Qt.MouseButton.LeftButton)

    def reads(self, label):
        self.wait()
        return self.editor.findChild(QLabel, label).text()

    def apply(self):
        self.click("Apply")
        assert self.editor.result() == RuleEditor.DialogCode.Accepted
        return self.editor.evaluator.definition()


def name_of(widget):
    own = widget.text().replace("&", "") if isinstance(widget, QAbstractButton) else ""
    return widget.accessibleName() or own


def test_a_rule_built_in_the_editor_gives_the_same_results_from_its_saved_file(qtbot, tmp_path):
    user = User(qtbot, BUILT_IN["csv-fence"], {"answer": ANSWERS[0]})
    user.type("Rule name", "tidy-json")
    user.select("What is checked", "answer")
    user.type("Labels", 'json\n""')
    assert "Label case or padding" in user.reads("verdict")
    user.click("Ignore the label’s letter case")
    assert user.reads("verdict") == "Clear"
    user.choose("Add check", "Must be valid JSON")
    user.click("More options")
    user.type("Check name", "payload")
    user.click("Save…")
    user.pick_file(tmp_path / "tidy")
    definition = user.apply()

    assert find(str(tmp_path / "tidy.toml")).definition() == definition
    cases = tmp_path / "cases.jsonl"
    cases.write_text("".join(json.dumps({"answer": each}) + "\n" for each in ANSWERS))
    command = ["check", cases, "-e", tmp_path / "tidy.toml", "--format", "jsonl"]
    lines = subprocess.check_output([sys.executable, "-m", "reviewer", *command], cwd=ROOT)
    items = [json.loads(line) for line in lines.splitlines()]
    applied = [user.editor.evaluator.evaluate({"answer": each}) for each in ANSWERS]
    assert [item["output"] for item in items] == [result.output for result in applied]
    assert [item["cause"] and item["cause"]["code"] for item in items] == [
        None,
        "tidy-json.payload.trailing-comma",
        "tidy-json.wrapper.text-before-fence",
        None,
    ]


def test_looking_at_every_check_changes_nothing(qtbot):
    rule = rebuild(find(str(SAMPLE)).definition())
    user = User(qtbot, rule)
    user.control("Checks").setFocus()
    for _ in KINDS:
        user.press(Key.Key_Down)
    assert user.control("Columns").exact() == "item\ncount"
    assert user.apply() == rule.definition()


def test_renaming_moving_and_removing_keep_the_chain_sound(qtbot):
    user = User(qtbot, find(str(ROOT / "resources/rules/json-answer.toml")))
    user.type("Check name", "fence")
    assert not user.control("Move down").isEnabled()
    user.choose("Add check", "Must be valid XML")
    user.click("Move up")
    assert user.control("Checks").item(1).text() == "2. The result of “fence” must be valid XML"
    user.control("Checks").setFocus()
    user.press(Key.Key_Home)
    user.click("Remove")
    user.control("Checks").setFocus()
    user.press(Key.Key_End)
    user.select("What is checked", "The result of “xml”")
    assert user.apply()["options"]["check"] == [
        {"name": "xml", "kind": "xml", "title": "Must be valid XML", "field": "response"},
        {"name": "payload", "kind": "json", "title": "Valid JSON", "after": "xml"},
    ]


def test_a_template_reads_a_field_that_the_case_has(qtbot):
    user = User(qtbot, BUILT_IN["reported-speech"], {"line": "Ada reports [Bo: a, b]"})
    assert user.reads("verdict") == "Clear"
    user.choose("Start from", "Template", "no-comma")
    assert "found “,” at character 19" in user.reads("why")
    assert user.control("Result").item(0).text().startswith("failed: commas")
    user.click("JSON")
    assert '"ok": false' in user.control("Output").toPlainText()


def test_a_sample_is_judged_as_it_is_typed_and_a_runaway_does_not_block(qtbot):
    user = User(qtbot)
    user.choose("Start from", "Template", "ticket-line")
    user.wait()
    user.type("Sample text", "a" * 40 + "!")
    assert "Does not start like the pattern" in user.reads("verdict")
    user.type("Pattern", "(a|a)+")
    label = user.editor.findChild(QLabel, "verdict")
    qtbot.waitUntil(lambda: not label.isEnabled())  # seen only if events are handled meanwhile
    assert "Pattern took too long" in user.reads("verdict")


def test_a_broken_rule_is_explained_and_cannot_be_applied_or_saved(qtbot):
    user = User(qtbot, BUILT_IN["reported-speech"])
    user.type("Pattern", "<b>(")
    for button in ("Apply", "Save…"):
        user.click(button)
    assert user.editor.isVisible()
    assert (user.editor.evaluator, user.shown(QFileDialog)) == (None, None)
    assert user.reads("problem") == "Check 1, Pattern: missing ) at character 5."
    assert user.reads("verdict") == ""


def test_an_opened_file_keeps_its_comments_and_a_failed_save_loses_nothing(qtbot, tmp_path):
    path = tmp_path / "r.toml"
    text = '# Why.\nname = "r"\n\n[[check]]\nname = "a"\nkind = "grammar"\npattern = "("  # How.\n'
    path.write_text(text.replace("grammar", "gramar"))
    user = User(qtbot)
    user.press(Key.Key_O, CTRL)
    user.pick_file(path)
    assert "Did you mean “grammar”" in user.reads("problem")
    path.write_text(text)
    user.editor.open_file(path)
    user.type("Pattern", r"\d")
    user.wait()
    user.click("Save…")
    user.pick_file(tmp_path / "copy.txt")
    assert "must end in .toml" in user.reads("problem")
    user.click("Save…")
    user.pick_file(tmp_path / "copy.toml")
    assert (tmp_path / "copy.toml").read_text("utf-8") == text.replace('"("', r"'\d'")


def test_edits_are_not_discarded_or_applied_by_a_stray_key(qtbot):
    user = User(qtbot)
    user.type("Rule name", "mine\n")
    user.press(Key.Key_Escape)
    user.answer("Cancel")
    assert user.editor.isVisible()
    user.click("Cancel")
    with qtbot.waitSignal(user.editor.rejected):
        user.answer("Discard")
    assert user.editor.evaluator is None


def test_the_newest_preview_wins_and_closing_stops_it(qtbot):
    started, stopped = [], []

    def preview(rule, on_progress):
        assert threading.current_thread() is not threading.main_thread()
        started.append(rule.name)
        if rule.name == "refused":
            raise RefusedError("Ten in a row.")
        try:
            while rule.name == "slow":
                threading.Event().wait(0.01)
                on_progress(Progress("Trying", 1, 0.5))
        except CancelledError:
            stopped.append(rule.name)
            raise
        return RuleImpact(
            TOTALS,
            TOTALS,
            2,
            1,
            0,
            [OutcomeChange("7", "a\xa0b", Outcome.HELD, Outcome.CLEAR, rule.name)],
        )

    user = User(qtbot, find("no-comma"), preview=preview)
    user.type("Rule name", "slow")
    qtbot.waitUntil(lambda: user.editor.findChild(QLabel, "effect").text().endswith("50%"))
    user.type("Rule name", "quick")
    assert user.reads("effect").endswith("3 of 1,200 cases would change. The first 1 are listed.")
    assert (started, stopped) == (["no-comma", "slow", "quick"], ["slow"])
    row = user.control("Cases that would change").topLevelItem(0)
    assert [row.text(at) for at in range(4)] == ["7", "held → clear", "quick", "a⟨NBSP⟩b"]
    user.type("Rule name", "refused")
    assert user.reads("effect") == "Ten in a row."
    user.type("Rule name", "slow")
    qtbot.waitUntil(lambda: started[-1] == "slow")
    user.press(Key.Key_Return, CTRL)
    qtbot.waitUntil(lambda: len(stopped) == 2)
    assert user.editor.evaluator.name == "slow"


def test_errors_use_the_words_on_the_screen(qtbot):
    user = User(qtbot)
    assert user.reads("problem") == ""
    user.click("Apply")
    assert user.reads("problem") == "Check 1: type the text."
    user.select("What it must do", "must have from … to … words")
    user.type("At least", "9")
    user.type("At most", "ten")
    assert user.reads("problem").startswith("Check 1, At most: expected a whole number")
    user.type("At most", "10")
    user.type("Rule name", "")
    assert user.reads("problem") == "Rule name: it is empty."


def test_my_rules_are_opened_replaced_only_on_request_and_removed(qtbot):
    rule_library.keep(rebuild(find("no-comma").definition() | {"name": "R&D"}))
    user = User(qtbot, find("ticket-line"))
    user.type("Rule name", "R&D")
    user.click("Apply")
    user.answer("Cancel")
    user.choose("Start from", "My rules", "RD")
    user.answer("Discard")
    assert user.control("Phrases").exact() == ","
    user.choose("Start from", "My rules", "Remove from my rules", "RD")
    user.answer("Remove")
    assert not rule_library.rules()


def test_every_control_of_every_sentence_is_named_and_reached_by_tab(qtbot):
    user = User(qtbot, preview=lambda *_: RuleImpact(TOTALS, TOTALS, 0, 0, 0, []))
    user.click("More options")
    user.control("What it must do").setFocus()
    for sentence in SENTENCES:
        reached = []
        while not reached or reached[-1] != "What it must do":
            user.press(Key.Key_Tab)
            reached.append(name_of(user.editor.focusWidget()))
            assert reached[-1]
            assert len(reached) < 40
        own = [sentence.option(key).label for key in (*sentence.blanks, *sentence.switches)]
        assert reached[: len(own)] == own
        assert {"Checks", "Title", "JSON", "Cases that would change", "Apply"} <= set(reached)
        texts = [w.text() for w in user.editor.findChildren(QWidget) if has_mnemonic(w)]
        letters = [text.partition("&")[2][0].lower() for text in texts]
        assert len(set(letters)) == len(letters)
        size = user.editor.size().expandedTo(user.editor.minimumSizeHint())
        assert size.width() <= 1024
        assert size.height() <= 700
        user.press(Key.Key_Down)


def has_mnemonic(widget):
    return (
        isinstance(widget, QLabel | QAbstractButton) and widget.isVisible() and "&" in widget.text()
    )


@pytest.mark.parametrize(("lines", "entries"), [('a\n\n""\n', ["a", ""]), ('"a"', ['"a"'])])
def test_quotation_marks_are_text_unless_no_plain_line_would_do(lines, entries):
    assert from_lines(lines) == entries


@given(st.lists(st.lists(st.sampled_from(['"', '\\"', "\\n", "\n", "\r", "a"])).map("".join)))
def test_any_list_survives_its_box(entries):
    assert from_lines(to_lines(entries)) == entries


def test_a_click_on_a_check_shows_its_place_in_the_case(qtbot, tmp_path):
    rule = find(forbidding(tmp_path, "TODO", "FIXME").evaluator)
    user = User(qtbot, rule, {"text": "a TODO\n" + "line\n" * 90 + "a FIXME"})
    checks, case = user.editor.findChild(Checklist), user.editor.findChild(TextPane)
    place = checks.visualItemRect(checks.item(1)).center()
    qtbot.mouseClick(checks.viewport(), Qt.MouseButton.LeftButton, pos=place)
    user.wait()
    assert case.toPlainText()[case.textCursor().position() :] == "FIXME"
