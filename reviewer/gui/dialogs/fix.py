"""The editor of a fix, and the same editor as a scratch pad."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QCheckBox, QWidget

from reviewer.evaluators import Evaluator
from reviewer.gui.dialogs.live_editor import LiveEditor
from reviewer.gui.text import ExactEditor
from reviewer.gui.widgets import questions
from reviewer.gui.widgets.controls import ComboBox, row
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.labels import label_for, plain_label
from reviewer.model.display import one_line
from reviewer.model.errors import RefusedError, ReviewerError, StillHeldError
from reviewer.model.item import Item
from reviewer.model.jsonvalue import JsonObject, same
from reviewer.services import review

_SIZE = (112, 30)


class FixDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        item: Item,
        evaluator: Evaluator,
        note: str,
        save_decision: Callable[[str, JsonObject], None],
    ) -> None:
        super().__init__(parent, f"Fix {one_line(item.label, 60)}")
        self._item, self._save_decision = item, save_decision
        earlier = (item.decision and item.decision.fix) or {}
        self.editor = LiveEditor(self, item.expected)
        self.editor.start(evaluator, earlier.get("input", item.input))
        self._unedited = self.editor.input()
        self._take_output = QCheckBox("Take this output as the new &expected value", self)
        self._take_output.setVisible(item.expected is not None)
        self._take_output.setChecked(earlier.get("expected") is not None)
        self._note = ExactEditor(self, "Note")
        self._note.set_single_line(True)
        self._note.set_exact(note)
        keys = QKeySequence("Ctrl+Return").toString(QKeySequence.SequenceFormat.NativeText)
        self.arrange(
            plain_label(self, "The original stays as it is, and exports have both.", "dim"),
            *((self.editor, 1), self._take_output),
            row(label_for(self._note, "&Note"), (self._note, 1)),
            buttons=self.ok_cancel(f"Save fix   {keys}"),
            size=_SIZE,
        )
        self.editor.setFocus()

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
        self.editor.start(self._evaluator.value, input)
        nothing_kept = plain_label(self, "Nothing here is saved.", "dim")
        head = row(label_for(self._evaluator, "&Evaluator"), self._evaluator, (nothing_kept, 1))
        self.arrange(head, (self.editor, 1), buttons=[self.cancel_button("Close")], size=_SIZE)
        self.editor.setFocus()

    def _switch(self) -> None:
        """The main text goes along to the other evaluator."""
        old, new = self.editor.evaluator, self._evaluator.value
        with suppress(RefusedError):
            self._typed |= self.editor.input()
        if old.main_field in self._typed and new.main_field:
            self._typed[new.main_field] = self._typed[old.main_field]
        self.editor.start(new, self._typed)
        self.editor.setFocus()
