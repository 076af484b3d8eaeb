"""Confirming one verdict for many cases, with examples of them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QLineEdit, QTreeWidgetItem, QWidget

from reviewer.gui.actions import Actions
from reviewer.gui.commands import Command
from reviewer.gui.theme import mono_font
from reviewer.gui.widgets import questions
from reviewer.gui.widgets.controls import button, row, short_table
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.labels import as_html, label_for, plain_label, sentence
from reviewer.model.display import one_line, preview
from reviewer.model.errors import ReviewerError
from reviewer.model.history import Verdict
from reviewer.services.selection import BulkSelection

VERDICT_COMMANDS = {Command[v.name]: v for v in (Verdict.ACCEPT, Verdict.REJECT, Verdict.ESCALATE)}


class BulkDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        actions: Actions,
        heading: str,
        remarks: list[str],
        found: BulkSelection,
        verdict: Verdict | None,
    ) -> None:
        """With a verdict, Enter gives it. Each verdict's own key gives that one."""
        super().__init__(parent, "Decide in bulk")
        title = plain_label(self, sentence(heading), "heading", name="what")
        message = plain_label(self, sentence(" ".join(remarks)), name="remark")
        message.setVisible(bool(remarks))
        examples = short_table(self, "Examples", {"Case": 16, "Input": 40})
        for each in found.examples:
            text = preview(each.input, each.cause, each.raw, 72)
            line = QTreeWidgetItem(examples, [one_line(each.label, 60), text])
            line.setFont(1, mono_font())
            line.setToolTip(1, as_html(each.cause.message if each.cause else each.reason_title))
        hint = actions.with_key("For each of them", Command.NOTE)
        self._note = QLineEdit(self, placeholderText=hint)
        self._note.returnPressed.connect(examples.setFocus)
        self._on_key(actions, Command.NOTE, self._note.setFocus)
        buttons = [self.cancel_button()]
        for command, offered in VERDICT_COMMANDS.items():
            decide = partial(self._decide, offered)
            text = actions.with_key(f"{offered.capitalize()} {len(found.cases):,}", command)
            buttons.append(button(self, text, decide, primary=offered is verdict))
            buttons[-1].setDefault(offered is verdict)
            buttons[-1].setAccessibleName(f"{offered.capitalize()} all")
            self._on_key(actions, command, decide)
        shown = "A few varied examples" if len(found.examples) < len(found.cases) else "All of them"
        caption = plain_label(self, f"{shown}. One undo takes all back.", "dim")
        note = row(label_for(self._note, "Note"), self._note)
        self.arrange(title, message, caption, (examples, 1), note, buttons=buttons, size=(96, 21))
        examples.setFocus()

    def open_with(self, save_decision: Callable[[Verdict, str], None]) -> None:
        self._save_decision = save_decision
        questions.show(self)

    def _on_key(self, actions: Actions, command: Command, act: Callable[[], None]) -> None:
        QShortcut(actions[command].shortcut(), self, autoRepeat=False).activated.connect(act)

    def _decide(self, verdict: Verdict) -> None:
        self.show_error()
        try:
            self._save_decision(verdict, self._note.text())
        except ReviewerError as error:
            self.show_error(error)
        else:
            self.accept()
