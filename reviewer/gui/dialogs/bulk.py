"""Confirming one verdict for many cases, with examples of them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QLineEdit, QPushButton, QTreeWidget, QTreeWidgetItem, QWidget

from reviewer.gui.actions import Actions
from reviewer.gui.commands import Command
from reviewer.gui.dialogs.standing import StandingBox
from reviewer.gui.table.columns import telling
from reviewer.gui.widgets import questions
from reviewer.gui.widgets.controls import Banner, button, row, short_table
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.labels import as_html, label_for, plain_label, sentence
from reviewer.gui.widgets.marked_text import MarkedTextDelegate
from reviewer.model.change_line import Piece, fault_line
from reviewer.model.display import one_line, preview
from reviewer.model.errors import ReviewerError
from reviewer.model.history import Verdict
from reviewer.model.words import listed
from reviewer.services.bulk_examples import BulkExamples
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
        why_not_standing: str | None = "",
    ) -> None:
        """With a verdict, Enter gives it. Each verdict's own key gives that one."""
        super().__init__(parent, "Decide in bulk")
        title = plain_label(self, sentence(heading), "heading", name="what")
        message = plain_label(self, sentence(" ".join(remarks)), name="remark")
        message.setVisible(bool(remarks))
        examples = _examples_table(self, found.examples)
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
        caption = plain_label(self, f"{_caption(found)}. One undo takes all back.", "dim")
        others = Banner(self)
        others.setObjectName("other faults")
        others.set_message("warn", "", _other_faults(found.examples))
        others.setVisible(bool(found.examples.with_other_faults))
        note = row(label_for(self._note, "Note"), self._note)
        standing = StandingBox(self, why_not_standing)
        self._stands = standing.box
        self._stands.toggled.connect(partial(self._follow_standing, buttons[1:], len(found.cases)))
        parts = title, message, others, caption, (examples, 1), note, standing
        self.arrange(*parts, buttons=buttons, size=(128, 30 if others.isVisibleTo(self) else 26))
        examples.setFocus()

    def _follow_standing(self, buttons: list[QPushButton], cases: int, stands: bool) -> None:
        """A standing decision takes only the cases that fit it, so no number is promised."""
        old, new = (f" {cases:,} ", " these ")[:: 1 if stands else -1]
        for each in buttons:
            each.setText(f"{each.text()} ".replace(old, new, 1).rstrip())

    def open_with(self, save_decision: Callable[[Verdict, str, bool], None]) -> None:
        self._save_decision = save_decision
        questions.show(self)

    def _on_key(self, actions: Actions, command: Command, act: Callable[[], None]) -> None:
        QShortcut(actions[command].shortcut(), self, autoRepeat=False).activated.connect(act)

    def _decide(self, verdict: Verdict) -> None:
        self.show_error()
        try:
            self._save_decision(verdict, self._note.text(), self._stands.isChecked())
        except ReviewerError as error:
            self.show_error(error)
        else:
            self.accept()


def _examples_table(parent: QWidget, examples: BulkExamples) -> QTreeWidget:
    table = short_table(parent, "Examples", {"Case": 14, "Group": 24, "Cases": 8, "Input": 58})
    marked = MarkedTextDelegate(table, 3)
    unit = table.fontMetrics().horizontalAdvance("0")
    for each, alike in examples.shown:
        cause = each.cause
        group = sentence((cause and cause.group) or each.reason_title, 60)
        line = QTreeWidgetItem(table, [one_line(each.label, 60), group, f"{alike:,}"])
        text = each.input.get(cause.field or "") if cause else None
        if cause and isinstance(text, str) and text:
            pieces = fault_line(text, cause.start or 0, cause.end or 0, marked.characters)
        else:
            pieces = [
                Piece(
                    preview(telling(each, each.input), cause, each.raw, marked.characters), "kept"
                )
            ]
        marked.show_in(line, pieces)
        line.setToolTip(1, as_html(f"{each.reason_title}: {group}"))
        line.setToolTip(3, as_html(cause.message if cause else each.reason_title))
    for number, most in enumerate((24, 46)):
        table.resizeColumnToContents(number)
        table.setColumnWidth(number, min(table.columnWidth(number) + 2 * unit, most * unit))
    return table


def _caption(found: BulkSelection) -> str:
    examples = found.examples
    if len(examples.shown) >= len(found.cases):
        return "All of them"
    if not examples.covers_every_group:
        return f"Examples from the {len(examples.shown):,} largest of {examples.groups:,} groups"
    if examples.groups == 1:
        return "A few varied examples"
    return f"Examples from each of the {examples.groups:,} groups"


def _other_faults(examples: BulkExamples) -> str:
    number = examples.with_other_faults
    have = "has another fault" if number == 1 else "have other faults"
    at_least, left = "at least " * examples.may_be_more, examples.beyond_repair
    text = f"{at_least}{number:,} of them {have} too.".capitalize()
    if left:
        faults = listed((f"{fault} ({cases:,})" for fault, cases in left.most_common()), most=4)
        text += f" Even the suggested repair would leave {at_least}{left.total():,} held: {faults}."
    return sentence(text)
