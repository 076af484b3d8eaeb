"""An input beside its live result, as the editor of a fix and as a scratch pad."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QWidget

from reviewer.evaluators import Evaluator, Field
from reviewer.gui import case_text
from reviewer.gui.panels.checklist import Checklist
from reviewer.gui.text import ExactEditor, TextPane
from reviewer.gui.widgets import questions
from reviewer.gui.widgets.controls import Banner, ComboBox, button, clear_layout, column, row
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.labels import LineLabel, label_for, plain_label, sentence
from reviewer.gui.work.latest_request import LatestRequest
from reviewer.model.checklist import ChecklistLine, checklist
from reviewer.model.display import one_line
from reviewer.model.errors import RefusedError, ReviewerError, StillHeldError
from reviewer.model.item import Item
from reviewer.model.jsonvalue import Json, JsonObject, as_text, loads, same
from reviewer.model.repair import RepairAttempt
from reviewer.model.result import Role
from reviewer.pipeline.evaluation import agreement
from reviewer.services import repair_offers, review
from reviewer.services.highlights import Trial, trial

_TEXT, _JSON, _ABSENT = "as text", "as JSON", "absent"


class _FieldEditor(QWidget):
    edited = Signal()

    def __init__(self, parent: QWidget, field: Field, title: str, input: JsonObject) -> None:
        super().__init__(parent)
        self.name = field.name
        value = input.get(field.name, "")
        self._form = ComboBox(self, [(form, form) for form in (_TEXT, _JSON, _ABSENT)])
        self._form.setMinimumContentsLength(7)
        self._form.setAccessibleName(f"Form of {field.name}")
        self._form.setHidden(field.is_text)
        if not field.is_text:
            self._form.choose(_JSON if not isinstance(value, str) else _TEXT)
            self._form.choose(_ABSENT if field.name not in input else None)
        self.editor = ExactEditor(self, field.name)
        self.editor.set_exact(as_text(value))
        self.editor.edited.connect(self._typed)
        self.tab_stops: list[QWidget] = [self._form, self.editor]
        self._form.activated.connect(self.edited)
        label = LineLabel(self, one_line(f"{title}  ·  {field.meaning}"), "section")
        self.setLayout(column(row((label, 1), self._form), (self.editor, 1), spacing=3))

    @property
    def is_text(self) -> bool:
        return bool(self._form.value == _TEXT)

    def entry(self) -> JsonObject:
        if self._form.value == _ABSENT:
            return {}
        try:
            return {self.name: self.editor.exact() if self.is_text else loads(self.editor.exact())}
        except ValueError as error:
            raise RefusedError(f"“{self.name}” is not JSON: {error}.") from error

    def _typed(self) -> None:
        self._form.choose(_TEXT if self._form.value == _ABSENT else None)
        self.edited.emit()


class LiveEditor(QWidget):
    def __init__(
        self, parent: QWidget, expected: Json = None, submit: Callable[[], None] | None = None
    ) -> None:
        super().__init__(parent)
        self._expected, self._submit = expected, submit
        self._editors: list[_FieldEditor] = []
        self._is_fresh = False
        self.work = LatestRequest(self, self._show_trial)
        self.banner = Banner(self)
        self._fields = column()
        self._output = TextPane(self, "Output")
        self._checklist, self._as_json = Checklist(self), QCheckBox("&JSON", self)
        self._checklist.chosen.connect(self._select_fault)
        self._as_json.toggled.connect(self._choose_pane)
        heading = row((LineLabel(self, "OUTPUT", "section"), 1), self._as_json)
        results = column(heading, (self._checklist, 1), (self._output, 1), spacing=3)
        self.setLayout(column((row((self._fields, 3), (results, 2), spacing=12), 1), self.banner))
        self._choose_pane()

    def start(self, evaluator: Evaluator, input: JsonObject, titles: Mapping[str, str]) -> None:
        self.evaluator, self._is_fresh = evaluator, True
        clear_layout(self._fields)
        self._editors = [
            _FieldEditor(self, field, titles.get(field.name, field.name), input)
            for field in evaluator.fields
        ]
        stops = [self._output, *(stop for each in self._editors for stop in each.tab_stops)]
        for stop, following in pairwise([*stops, self._as_json, self._checklist, self._output]):
            self.setTabOrder(stop, following)
        for each in self._editors:
            self._fields.addWidget(each, 3 if each.name == evaluator.main_field else 2)
            each.edited.connect(self._edited)
            if self._submit:
                each.editor.submit_on_enter(self._submit)
        main = (each for each in self._editors if each.name == evaluator.main_field)
        self.setFocusProxy(next(main, self._editors[0]).editor)
        self._evaluate()

    def input(self) -> JsonObject:
        return {name: value for each in self._editors for name, value in each.entry().items()}

    def take_texts(self, input: JsonObject) -> None:
        for each in self._editors:
            text = input.get(each.name)
            if isinstance(text, str) and each.is_text and text != each.editor.exact():
                each.editor.replace_all(text)
                each.editor.setFocus()

    def _edited(self) -> None:
        self._is_fresh = False  # a late first result must not select what is being typed
        self._evaluate()

    def _evaluate(self) -> None:
        try:
            evaluator, input = self.evaluator, self.input()
        except RefusedError as error:
            self.work.cancel()
            self.banner.set_message("bad", "", str(error))
            self._output.show_message("")
            self._show_checks([])
            return
        self.work.request(lambda _: trial(evaluator, input))
        self.work.wait_briefly(0.01)

    def _show_checks(self, lines: Sequence[ChecklistLine]) -> None:
        self._checklist.show_lines(lines)
        self._choose_pane()

    def _choose_pane(self) -> None:
        has_checks = bool(self._checklist.lines)
        is_list = has_checks and not self._as_json.isChecked()
        self._as_json.setVisible(has_checks)
        self._checklist.setVisible(is_list)
        self._output.setVisible(not is_list)

    def _select_fault(self, line: ChecklistLine) -> None:
        fault = line.finding
        if fault is None or fault.start is None or fault.end is None or self.work.is_busy:
            return
        for each in self._editors:
            if each.name == fault.field and each.is_text:
                each.editor.select(fault.start, fault.end)

    def _show_trial(self, tried: Trial) -> None:
        result, expected = tried.result, self._expected
        agrees = agreement(result, expected)
        self.banner.set_message(*case_text.banner_text(result, expected, agrees, self.evaluator))
        self._output.show_output(result.output, expected)
        # Only the JSON can show a difference from the expected output.
        self._show_checks([] if agrees is False else checklist(result))
        for each in self._editors:
            spans = [span for span in tried.spans if span.field == each.name and each.is_text]
            each.editor.mark(spans)
            if self._is_fresh and spans and spans[0].role is Role.FAULT:
                each.editor.select(spans[0].start, spans[0].end if self._submit else spans[0].start)
                self.setFocusProxy(each.editor)
        self._is_fresh = False


_SIZE, _SIZE_FOR_LINES = (112, 30), (150, 42)
_SUGGESTION_KEY = "Alt+U"


def _native(keys: str) -> str:
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)


class FixDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        item: Item,
        evaluator: Evaluator,
        field_titles: Mapping[str, str],
        note: str,
        save_decision: Callable[[str, JsonObject], None],
    ) -> None:
        super().__init__(parent, f"Fix {one_line(item.label, 60)}")
        self._item, self._save_decision = item, save_decision
        earlier = (item.decision and item.decision.fix) or {}
        self.editor = LiveEditor(self, item.expected, self.accept)
        self.editor.start(evaluator, earlier.get("input", item.input), field_titles)
        self._unedited = self.editor.input()
        self._take_output = QCheckBox("Take this output as the new &expected value", self)
        self._take_output.setVisible(item.expected is not None)
        self._take_output.setChecked(earlier.get("expected") is not None)
        self._note = ExactEditor(self, "Note")
        self._note.set_single_line(True)
        self._note.set_exact(note)
        self._note.submit_on_enter(self.accept)
        self._suggestion = LineLabel(self)
        self._use = button(self, f"Use the suggestion   {_native(_SUGGESTION_KEY)}")
        QShortcut(QKeySequence(_SUGGESTION_KEY), self).activated.connect(self._use.click)
        self._offer(None)
        self._search = LatestRequest(self, self._offer)
        self._search.request(lambda _: repair_offers.suggestion(item, evaluator))
        self._search.wait_briefly()
        is_one_line = "\n" not in as_text(self._unedited.get(evaluator.main_field or "", ""))
        keys = _native("Return" if is_one_line else "Ctrl+Return")
        self.arrange(
            plain_label(self, "The original stays as it is, and exports have both.", "dim"),
            *((self.editor, 1), row(self._use, (self._suggestion, 1)), self._take_output),
            row(label_for(self._note, "&Note"), (self._note, 1)),
            buttons=self.ok_cancel(f"Save fix   {keys}"),
            size=_SIZE if is_one_line else _SIZE_FOR_LINES,
        )
        self.editor.setFocus()

    def _offer(self, attempt: RepairAttempt | None) -> None:
        for widget in (self._use, self._suggestion):
            widget.setVisible(attempt is not None)
        if attempt:
            left = (
                f"Still held then: {attempt.obstacle}" if attempt.obstacle else "It is then clear"
            )
            self._suggestion.setText(sentence(f"{'. '.join(attempt.steps)}. {left}."))
            self._use.clicked.connect(lambda: self.editor.take_texts(attempt.input))

    def accept(self) -> None:
        self._save(confirmed=False)

    def reject(self) -> None:
        try:
            is_edited = not same(self.editor.input(), self._unedited)
        except RefusedError:
            is_edited = True
        if is_edited:
            leave = partial(self.done, self.DialogCode.Rejected)
            questions.confirm(self, "Discard the fix?", "It has not been saved.", "&Discard", leave)
        else:
            super().reject()

    def _save(self, *, confirmed: bool) -> None:
        evaluator = self.editor.evaluator
        try:
            input = self.editor.input()
            expected = evaluator.evaluate(input).output if self._take_output.isChecked() else None
            fix = review.correction(self._item, evaluator, input, expected, confirmed=confirmed)
            self._save_decision(self._note.exact(), fix)
        except StillHeldError as error:
            anyway = partial(self._save, confirmed=True)
            questions.confirm(self, "Save a fix that is held?", str(error), "&Save anyway", anyway)
        except ReviewerError as error:
            self.show_error(error)
        else:
            super().accept()


class ScratchPad(Dialog):
    def __init__(
        self, parent: QWidget, evaluators: Sequence[Evaluator], first: Evaluator, input: JsonObject
    ) -> None:
        super().__init__(parent, "Try on typed text")
        self._evaluator = ComboBox(self, [(each.title, each) for each in evaluators])
        self._evaluator.setMinimumContentsLength(20)
        self._evaluator.choose(next((e for e in evaluators if e.name == first.name), None))
        self._evaluator.activated.connect(self._switch)
        self._typed = dict(input)
        self.editor = LiveEditor(self)
        self.editor.start(self._evaluator.value, input, {})
        nothing_kept = plain_label(self, "Nothing here is saved.", "dim")
        head = row(label_for(self._evaluator, "&Evaluator"), self._evaluator, (nothing_kept, 1))
        self.arrange(head, (self.editor, 1), buttons=[self.cancel_button("Close")], size=_SIZE)
        self.editor.setFocus()

    def _switch(self) -> None:
        """Copies the main text into the other evaluator's main field."""
        old, new = self.editor.evaluator, self._evaluator.value
        with suppress(RefusedError):
            self._typed |= self.editor.input()
        if old.main_field in self._typed and new.main_field:
            self._typed[new.main_field] = self._typed[old.main_field]
        self.editor.start(new, self._typed, {})
        self.editor.setFocus()
