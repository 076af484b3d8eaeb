"""An editor that changes the stored text and draws it again, so the rest stays exact."""

import sys
import unicodedata
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace
from PySide6.QtCore import QMimeData, Signal
from PySide6.QtGui import QFocusEvent, QInputMethodEvent, QKeyEvent, QTextCursor
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from reviewer.gui.text.clipboard import pasted_text, text_of
from reviewer.gui.text.navigation import Key, Modifier, NavigableView, Standard, add_action
from reviewer.gui.text.part import TextPart
from reviewer.model.markers import marker
from reviewer.model.result import Span
from reviewer.model.words import common_prefix_length

Move = QTextCursor.MoveOperation

_MARGIN = 6
_ANY_HEIGHT = (1 << 24) - 1  # QWIDGETSIZE_MAX, which PySide lacks
_MOST_LINES_WHEN_SINGLE = 4
_INSERTABLE = {
    "\t": "Tab",
    "\n": "Line feed",
    "\r": "Carriage return",
    "\xa0": "No-break space",
    "\u202f": "Narrow no-break space",
    "\u2009": "Thin space",
    "\u200b": "Zero-width space",
    "\u200c": "Zero-width non-joiner",
    "\u200d": "Zero-width joiner",
    "\u2060": "Word joiner",
    "\xad": "Soft hyphen",
    "\u200e": "Left-to-right mark",
    "\u200f": "Right-to-left mark",
    "\u2028": "Line separator",
    "\u2029": "Paragraph separator",
    "\ufeff": "Byte order mark",
    "\0": "Null",
}


class Edit(NamedTuple):
    start: int
    removed: str
    inserted: str

    @property
    def end(self) -> int:
        """Where the caret is afterwards."""
        return self.start + len(self.inserted)

    def applied(self, text: str) -> str:
        return "".join((text[: self.start], self.inserted, text[self.start + len(self.removed) :]))

    def inverse(self) -> "Edit":
        return Edit(self.start, self.inserted, self.removed)

    def moved(self, offset: int) -> int:
        """Where an offset of the text before the edit is after it."""
        if offset <= self.start:
            return offset
        return max(self.end, offset + len(self.inserted) - len(self.removed))


class EditHistory:
    """Undo steps, kept as stored text and never as Qt drew it."""

    def __init__(self) -> None:
        self.done: list[Edit] = []
        self.undone: list[Edit] = []
        self._open = False

    def record(self, edit: Edit, *, by_key: bool) -> None:
        """A word typed, or a run of deletions, is one step."""
        joined = _joined(self.done[-1], edit) if by_key and self._open else None
        if joined:
            self.done.pop()
        self.done.append(joined or edit)
        self.undone.clear()
        self._open = by_key

    def undo(self) -> Edit | None:
        """The edit that takes the latest step back."""
        return self._move_latest(self.done, self.undone)

    def redo(self) -> Edit | None:
        return self._move_latest(self.undone, self.done)

    def _move_latest(self, source: list[Edit], target: list[Edit]) -> Edit | None:
        self._open = False
        if not source:
            return None
        target.append(source.pop().inverse())
        return target[-1]


def _joined(last: Edit, edit: Edit) -> Edit | None:
    if last.inserted and not edit.removed and edit.start == last.end:
        starts_word = last.inserted[-1].isspace() and not edit.inserted.isspace()
        return None if starts_word else last._replace(inserted=last.inserted + edit.inserted)
    if last.inserted or edit.inserted:
        return None
    if edit.start == last.start:
        return last._replace(removed=last.removed + edit.removed)
    if edit.start + len(edit.removed) == last.start:
        return edit._replace(removed=edit.removed + last.removed)
    return None


class ExactEditor(NavigableView):
    edited = Signal()

    def __init__(self, parent: QWidget | None, name: str) -> None:
        super().__init__(parent, name, _MARGIN)
        self._edits = EditHistory()
        self._single_line = False
        self._submit: Callable[[], None] | None = None
        self.setAcceptRichText(False)
        self.document().documentLayout().documentSizeChanged.connect(self._fit_height)
        self.restyle()

    def set_exact(self, text: str) -> None:
        """Start again from this text, with no marks and nothing to undo. `edited` is not sent."""
        self._edits, self._typed = EditHistory(), None
        part = TextPart(text)
        self._show([part], part)

    def exact(self) -> str:
        return self._part.text

    def mark(self, spans: Sequence[Span]) -> None:
        """Draw these spans of the present text, whatever field they name."""
        if list(spans) != list(self._part.spans):
            self._part.spans = list(spans)
            self._redraw()

    def go_to(self, offset: int) -> None:
        self._move_caret(self._part, max(0, min(offset, len(self.exact()))))

    def select(self, start: int, end: int) -> None:
        """Of a long text, as much as is shown from `start`."""
        self.go_to(start)
        self._select(self._part.position(end), self._part.position(start))

    def replace_all(self, text: str) -> None:
        """As one edit, which can be undone."""
        old = self.exact()
        start = common_prefix_length(old, text)
        same = common_prefix_length(old[start:][::-1], text[start:][::-1])
        self._replace(start, len(old) - same, text[start : len(text) - same], by_key=False)

    def submit_on_enter(self, submit: Callable[[], None]) -> None:
        """While the text is one line. Shift+Enter still starts another."""
        self._submit = submit

    def set_single_line(self, single: bool) -> None:
        """Be only as high as the text, up to a few lines. Line ends can still be typed."""
        self._single_line = single
        policy = QSizePolicy.Policy
        self.setSizePolicy(policy.Expanding, policy.Fixed if single else policy.Expanding)
        self.setMinimumHeight(0)
        self.setMaximumHeight(_ANY_HEIGHT)
        self._fit_height()

    def undo(self) -> None:
        if edit := self._edits.undo():
            self._apply(edit)

    def redo(self) -> None:
        if edit := self._edits.redo():
            self._apply(edit)

    def cut(self) -> None:
        if self.textCursor().hasSelection():
            self.copy_exact()
            self._insert("")

    def paste(self) -> None:
        if text := pasted_text():
            self._insert(text)

    def insertFromMimeData(self, source: QMimeData) -> None:
        if text := text_of(source):
            self._insert(text)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        """What an input method commits is stored; Qt only draws what is still being composed."""
        cursor = self.textCursor()
        if event.replacementLength() and not cursor.hasSelection():
            start = max(0, min(cursor.position() + event.replacementStart(), self._part.last))
            self._select(start, min(start + event.replacementLength(), self._part.last))
        if event.commitString() or event.preeditString() or event.replacementLength():
            self._insert(event.commitString(), by_key=True)
        super().inputMethodEvent(QInputMethodEvent(event.preeditString(), event.attributes()))

    @property
    def _part(self) -> TextPart:
        return self._parts[0]

    def _command(self, event: QKeyEvent) -> Callable[[], None] | None:
        for keys, command in (
            (Standard.Undo, self.undo),
            (Standard.Redo, self.redo),
            (Standard.Cut, self.cut),
            (Standard.Paste, self.paste),
            (Standard.Delete, partial(self._delete, Move.NextCharacter)),
            (Standard.DeleteEndOfWord, partial(self._delete, Move.NextWord)),
            (Standard.DeleteStartOfWord, partial(self._delete, Move.PreviousWord)),
            (Standard.DeleteEndOfLine, partial(self._delete, Move.EndOfBlock)),
        ):
            if event.matches(keys):
                return command
        is_enter = _typed_text(event) == "\n" and not event.modifiers() & Modifier.ShiftModifier
        if is_enter and self._submit and (self._single_line or "\n" not in self.exact()):
            return (lambda: None) if event.isAutoRepeat() else self._submit
        if event.key() == Key.Key_Backspace:
            return partial(self._delete, Move.PreviousCharacter)
        if text := _typed_text(event):
            return partial(self._insert, text, by_key=True)
        return super()._command(event)

    def _fill_menu(self, menu: QMenu) -> None:
        selected = self.textCursor().hasSelection()
        add_action(menu, "&Undo", Standard.Undo, self.undo, enabled=bool(self._edits.done))
        add_action(menu, "&Redo", Standard.Redo, self.redo, enabled=bool(self._edits.undone))
        menu.addSeparator()
        add_action(menu, "Cu&t", Standard.Cut, self.cut, enabled=selected)
        add_action(menu, "&Paste", Standard.Paste, self.paste, enabled=self.canPaste())
        super()._fill_menu(menu)
        menu.addSeparator()
        invisible = menu.addMenu("&Insert invisible character")
        for character, name in _INSERTABLE.items():
            action = invisible.addAction(f"{name}\t{marker(character)}")
            action.triggered.connect(lambda _=False, text=character: self._insert(text))

    def _selected(self, cursor: QTextCursor) -> tuple[int, int]:
        part, start, end = self._part, cursor.selectionStart(), cursor.selectionEnd()
        if start == end:
            caret = part.offset(max(part.text_start, min(start, part.text_end)))
            return caret, caret
        return part.offset(start), part.offset(end, round_up=True)

    def _insert(self, text: str, *, by_key: bool = False) -> None:
        self._replace(*self._selected(self.textCursor()), text, by_key=by_key)

    def _delete(self, move: Move) -> None:
        cursor, part = self.textCursor(), self._part
        start, end = self._selected(cursor)
        if start == end:
            cursor.setPosition(part.position(start))
            cursor.movePosition(move)
            reached = cursor.position()
            if reached < part.text_start:  # do not delete all that a “Show more” link hides
                start -= 1
            elif reached > part.text_end:
                end += 1
            elif reached < part.position(start):
                accent = move == Move.PreviousCharacter and unicodedata.combining(
                    part.text[end - 1]
                )
                start = end - 1 if accent else part.offset(reached)
            else:
                end = part.offset(reached, round_up=True)
        self._replace(start, end, "", by_key=True)

    def _replace(self, start: int, end: int, text: str, *, by_key: bool) -> None:
        if start < end or text:
            edit = Edit(start, self.exact()[start:end], text)
            self._edits.record(edit, by_key=by_key)
            self._apply(edit, typed=start if by_key and text == " " else None)

    def _apply(self, edit: Edit, typed: int | None = None) -> None:
        part, height = self._part, self.cursorRect().top()
        start, end = part.visible_range
        part.text = edit.applied(part.text)
        part.spans = [
            replace(span, start=edit.moved(span.start), end=edit.moved(span.end))
            for span in part.spans
        ]
        part.centre_on(edit.end)
        growth = len(edit.inserted) - len(edit.removed)
        # Lines would wrap anew at each key if the visible range followed the caret.
        steady = start <= edit.start < edit.end + 20 < end + growth and abs(growth) < 20
        if (
            part.is_cut
            and steady
            and end + growth - start < 2 * (part.visible_range[1] - part.visible_range[0])
        ):
            part.visible_range = start, end + growth
        self._drop_scroll_target()
        self._typed = typed  # a space on the way to the next word is not yet a trailing one
        self._draw()
        caret = part.position(edit.end)
        self._select(caret, caret)
        if part.visible_range[0] != start:
            bar = self.verticalScrollBar()
            bar.setValue(bar.value() + self.cursorRect().top() - height)
        self.ensureCursorVisible()
        self.edited.emit()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if self._typed is not None:
            self._typed = None
            self._redraw()

    def _fit_height(self) -> None:
        if self._single_line:
            line = self.fontMetrics().lineSpacing()
            text = self.document().size().height() - 2 * _MARGIN
            lines = max(line, min(round(text), _MOST_LINES_WHEN_SINGLE * line))
            self.setFixedHeight(lines + 2 * (_MARGIN + self.frameWidth()))


def _typed_text(event: QKeyEvent) -> str:
    held = event.modifiers() & ~(Modifier.ShiftModifier | Modifier.KeypadModifier)
    if event.key() in (Key.Key_Return, Key.Key_Enter):
        return "" if held else "\n"
    text = event.text()
    if not text or unicodedata.category(text[0]) == "Cc":
        return ""
    # Ctrl with Alt is AltGr on Windows, and Alt alone types characters on macOS.
    mnemonic = held == Modifier.AltModifier and sys.platform != "darwin"
    return "" if mnemonic or held in (Modifier.ControlModifier, Modifier.MetaModifier) else text
