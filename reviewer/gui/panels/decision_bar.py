"""The verdict buttons and the note."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QWidget

from reviewer.gui.actions import Actions
from reviewer.gui.browse_state import BrowseState
from reviewer.gui.commands import Command
from reviewer.gui.text import ExactEditor
from reviewer.gui.widgets.controls import row
from reviewer.model.history import RESULT_BYTES, State
from reviewer.services.browse import CaseDetails

_VERDICTS = {
    Command.ACCEPT: "Accept",
    Command.REJECT: "Reject",
    Command.FIX: "Fix…",
    Command.ESCALATE: "Escalate",
}
_OTHERS = {Command.REOPEN: "Reopen", Command.FLAG: "Flag for review"}
_WIDTH_FOR_WORDS, _WIDTH_FOR_KEYS = 100, 78  # in characters
_PASSING_FOCUS = Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason


class NoteBox(ExactEditor):
    """What is typed stays with its case until it is saved, even if saving fails."""

    finished = Signal()  # the note should be saved
    left = Signal()  # the focus should return to the table

    def __init__(self, parent: QWidget, state: BrowseState) -> None:
        super().__init__(parent, "Note")
        self._state = state
        self.case: CaseDetails | None = None  # whose note this shows
        self._drafts: dict[bytes, str] = {}
        self.set_single_line(True)
        self.edited.connect(self._store_draft)
        state.current_changed.connect(self._show_note)
        state.closing.connect(self._drafts.clear)

    @property
    def draft(self) -> str | None:
        """The note of `case`, if it is not the saved one."""
        return self.draft_of(self.case)

    def draft_of(self, case: CaseDetails | None) -> str | None:
        return self._drafts.get(_draft_key(case))

    def restyle(self) -> None:
        super().restyle()
        self.viewport().setFont(QApplication.font())  # for the placeholder text

    def begin(self) -> None:
        self.setFocus()
        self.go_to(len(self.exact()))

    def drop_draft(self, case: CaseDetails | None) -> None:
        if self._drafts.pop(_draft_key(case), None) is not None:
            self._show_note()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in _PASSING_FOCUS:
            self.finished.emit()
            self._show_note()

    def _command(self, event: QKeyEvent) -> Callable[[], None] | None:
        is_shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not is_shifted:
            return self.left.emit
        return self._discard_draft if event.key() == Qt.Key.Key_Escape else super()._command(event)

    def _discard_draft(self) -> None:
        self.drop_draft(self.case)
        self.left.emit()

    def _store_draft(self) -> None:
        if self.case:
            self._drafts[_draft_key(self.case)] = self.exact()
            if self.exact() == self._saved_note():
                self.drop_draft(self.case)

    def _saved_note(self) -> str:
        return (self.case and self.case.own_note(self._state.reviewer)) or ""

    def _show_note(self) -> None:
        before, current = self.case, self._state.current
        if before and current and self.window().focusWidget() is self:
            if before.is_same_record(current) and before.run != current.run:  # a rule was edited
                if (draft := self._drafts.pop(_draft_key(before), None)) is not None:
                    self._drafts[_draft_key(current)] = draft
            elif self._state.swapped_out and _draft_key(before) != _draft_key(current):
                return  # the rest of the note belongs to the case that it was begun on
        self.case = current
        note = self._saved_note() if self.draft is None else self.draft
        if note != self.exact():
            self.set_exact(note)


def _draft_key(case: CaseDetails | None) -> bytes:
    """The case's key, and its answer where the key does not cover that."""
    return case.key.key + case.key.result_hash[RESULT_BYTES:] if case else b""


class DecisionBar(QWidget):
    def __init__(self, parent: QWidget, state: BrowseState, actions: Actions) -> None:
        super().__init__(parent)
        self._state, self._actions, self.selected = state, actions, 0
        self._buttons = {
            command: actions.button(self, command, text)
            for command, text in (_VERDICTS | _OTHERS).items()
        }
        self.note = NoteBox(self, state)
        self._bulk = actions.button(self, Command.BULK, "All with this cause…")
        self.setLayout(row(*self._buttons.values(), (self.note, 1), self._bulk))
        self.setMinimumWidth(300)
        actions[Command.NOTE].enabledChanged.connect(self.note.setEnabled)
        for signal in (state.current_changed, state.refreshed, actions.keys_changed):
            signal.connect(self._show)
        self.restyle()

    def show_selection(self, rows: int) -> None:
        self.selected = rows
        self._show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.restyle()

    def restyle(self) -> None:
        self._characters = self.width() // self.fontMetrics().horizontalAdvance("0")
        self._show()

    def _show(self) -> None:
        state, with_key = self._state, self._with_key
        item = state.current.item if state.current else None
        for command, text in (_VERDICTS | _OTHERS).items():
            self._buttons[command].setText(with_key(text, command))
        self._buttons[Command.REOPEN].setVisible(
            bool(item and item.state not in (None, State.OPEN))
        )
        self._buttons[Command.FLAG].setVisible(bool(item and item.state is None))
        is_comment = state.current and state.current.own_note(state.reviewer) is None
        self.note.setPlaceholderText(with_key("Comment" if is_comment else "Note", Command.NOTE))
        self._bulk.setVisible(item is None or item.state is not None or self.selected > 1)
        self._bulk.setText(with_key(self._bulk_title(item.reason if item else None), Command.BULK))

    def _with_key(self, text: str, command: Command) -> str:
        return (
            self._actions.with_key(text, command) if self._characters >= _WIDTH_FOR_KEYS else text
        )

    def _bulk_title(self, reason: str | None) -> str:
        is_narrow = self._characters < _WIDTH_FOR_WORDS
        if self.selected > 1:
            return f"All {self.selected:,}{'' if is_narrow else ' selected'}…"
        cases = next((c.cases for c in self._state.counts.open_causes if c.code == reason), 0)
        # A search or filter may leave fewer, which only the dialog will have counted.
        is_known = cases > 1 and self._state.query.covers_whole_causes
        return (
            f"All {f'{cases:,} ' if is_known else ''}{'alike' if is_narrow else 'with this cause'}…"
        )
