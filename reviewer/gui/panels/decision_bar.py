"""The verdict buttons and the note."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QWidget

from reviewer.gui.actions import Actions
from reviewer.gui.commands import Do
from reviewer.gui.session import Session
from reviewer.gui.text import ExactEditor
from reviewer.gui.widgets.controls import row
from reviewer.model.history import State

_VERDICTS = {Do.ACCEPT: "Accept", Do.REJECT: "Reject", Do.FIX: "Fix…", Do.ESCALATE: "Escalate"}
_OTHERS = {Do.REOPEN: "Reopen", Do.FLAG: "Flag for review"}
_ROOM_FOR_WORDS, _ROOM_FOR_KEYS = 100, 78  # in characters
_PASSING_FOCUS = Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason


class NoteBox(ExactEditor):
    """What is typed stays with its case until it is saved, even if saving fails."""

    finished = Signal()  # the note should be saved
    left = Signal()  # for the table

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Note")
        self._session = session
        self._key: str | None = None
        self._drafts: dict[str, str] = {}
        self.set_single_line(True)
        self.edited.connect(self._keep)
        session.current_changed.connect(self._show_note)
        session.closing.connect(self._drafts.clear)

    @property
    def draft(self) -> str | None:
        """The current case's note, if it is not the saved one."""
        return self._drafts.get(self._key or "")

    def restyle(self) -> None:
        super().restyle()
        self.viewport().setFont(QApplication.font())  # the placeholder's

    def begin(self) -> None:
        self.setFocus()
        self.go_to(len(self.exact()))

    def drop_draft(self, key: str | None) -> None:
        if self._drafts.pop(key or "", None) is not None:
            self._show_note()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in _PASSING_FOCUS:
            self.finished.emit()

    def _command(self, event: QKeyEvent) -> Callable[[], None] | None:
        is_shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not is_shifted:
            return self.left.emit
        return self._give_up if event.key() == Qt.Key.Key_Escape else super()._command(event)

    def _give_up(self) -> None:
        self.drop_draft(self._key)
        self.left.emit()

    def _keep(self) -> None:
        if current := self._session.current:
            self._drafts[current.item.key] = self.exact()
            if self.exact() == current.item.note:
                self.drop_draft(current.item.key)

    def _show_note(self) -> None:
        item = self._session.current.item if self._session.current else None
        self._key = item.key if item else None
        note = self._drafts.get(item.key, item.note) if item else ""
        if note != self.exact():
            self.set_exact(note)


class DecisionBar(QWidget):
    def __init__(self, parent: QWidget, session: Session, actions: Actions) -> None:
        super().__init__(parent)
        self._session, self._actions, self._selected = session, actions, 0
        self._buttons = {
            do: actions.button(self, do, text) for do, text in (_VERDICTS | _OTHERS).items()
        }
        self.note = NoteBox(self, session)
        self._bulk = actions.button(self, Do.BULK, "All with this cause…")
        self.setLayout(row(*self._buttons.values(), (self.note, 1), self._bulk))
        self.setMinimumWidth(300)
        actions[Do.NOTE].enabledChanged.connect(self.note.setEnabled)
        for signal in (session.current_changed, session.refreshed, actions.keys_changed):
            signal.connect(self._show)
        self._show()

    def show_selection(self, rows: int) -> None:
        self._selected = rows
        self._show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._show()

    def _show(self) -> None:
        session, keyed = self._session, self._keyed
        item = session.current.item if session.current else None
        for do, text in (_VERDICTS | _OTHERS).items():
            self._buttons[do].setText(keyed(text, do))
        self._buttons[Do.REOPEN].setVisible(bool(item and item.state not in (None, State.OPEN)))
        self._buttons[Do.FLAG].setVisible(bool(item and item.state is None))
        self.note.setPlaceholderText(keyed("Note", Do.NOTE))
        self._bulk.setVisible(item is None or item.state is not None or self._selected > 1)
        self._bulk.setText(keyed(self._bulk_title(item.reason if item else None), Do.BULK))

    def _characters(self) -> int:
        return self.width() // self.fontMetrics().horizontalAdvance("0")

    def _keyed(self, text: str, do: Do) -> str:
        return self._actions.with_key(text, do) if self._characters() >= _ROOM_FOR_KEYS else text

    def _bulk_title(self, reason: str | None) -> str:
        is_narrow = self._characters() < _ROOM_FOR_WORDS
        if self._selected > 1:
            return f"All {self._selected:,}{'' if is_narrow else ' selected'}…"
        cases = next((c.cases for c in self._session.counts.open_causes if c.code == reason), 0)
        # A search or filter may leave fewer, which only the dialog will have counted.
        is_known = cases > 1 and self._session.query.covers_whole_causes
        return (
            f"All {f'{cases:,} ' if is_known else ''}{'alike' if is_narrow else 'with this cause'}…"
        )
