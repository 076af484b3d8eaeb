"""Keys, mouse and menu of a view: the caret steps over markers, and a long text moves on."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QKeyCombination, QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QMenu

from reviewer.gui.text.part import TextPart
from reviewer.gui.text.view import ExactView
from reviewer.gui.widgets.controls import Menu

Key, Modifier, Standard = Qt.Key, Qt.KeyboardModifier, QKeySequence.StandardKey

_COPY_AS_JSON = QKeyCombination(Modifier.ControlModifier | Modifier.ShiftModifier, Key.Key_C)
_SIDEWAYS = {Key.Key_Left, Key.Key_Right}
_BACK = {Key.Key_Left, Key.Key_Up, Key.Key_PageUp, Key.Key_Home}
_MOVES = _BACK | {Key.Key_Right, Key.Key_Down, Key.Key_PageDown, Key.Key_End}


class NavigableView(ExactView):
    def event(self, event: QEvent) -> bool:
        claims = event.type() == QEvent.Type.ShortcutOverride
        if claims and isinstance(event, QKeyEvent) and self._command(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Qt's own handler sees only the keys that move the caret."""
        if command := self._command(event):
            self._drop_scroll_target()
            command()
            event.accept()
        else:
            event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._drop_scroll_target()
        left = event.button() == Qt.MouseButton.LeftButton
        if left and not event.modifiers() & Modifier.ShiftModifier:
            if link := self._link_at(event.position().toPoint()):
                link()
                return
            # Qt would drag a selection away, and might then take it out of the document.
            caret = self.textCursor().position()
            self._select(caret, caret)
        super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._link_at(event.position().toPoint()):
            self.mousePressEvent(event)
        else:
            super().mouseDoubleClickEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        shapes = Qt.CursorShape
        on_link = self._link_at(event.position().toPoint())
        self.viewport().setCursor(shapes.PointingHandCursor if on_link else shapes.IBeamCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        cursor = self.textCursor()
        anchor, position = cursor.anchor(), cursor.position()
        if anchor == position:
            anchor = position = self._snapped(position, None)
        else:
            forward = anchor < position
            anchor, position = self._snapped(anchor, not forward), self._snapped(position, forward)
        if (anchor, position) != (cursor.anchor(), cursor.position()):
            self._select(anchor, position)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._drop_scroll_target()
        bar, turn = self.verticalScrollBar(), event.angleDelta().y()
        if turn and bar.value() == (bar.minimum() if turn > 0 else bar.maximum()):
            for part in self._parts:
                hidden = part.hidden_before if turn > 0 else part.hidden_after
                notice = self._rect(part.first if turn > 0 else part.last)
                if hidden and self.viewport().rect().intersects(notice):
                    self._slide(part, back=turn > 0)
                    break
        super().wheelEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        cursor = self.textCursor()
        if event.reason() == QContextMenuEvent.Reason.Mouse and not cursor.hasSelection():
            self._drop_scroll_target()
            part = self._part_at(position := self.cursorForPosition(event.pos()).position())
            position = self._snapped(max(part.text_start, min(position, part.text_end)), None)
            self._select(position, position)
        menu = Menu(self)
        self._fill_menu(menu)
        menu.popup_and_delete(event.globalPos())

    def _fill_menu(self, menu: QMenu) -> None:
        add_action(menu, "&Copy", Standard.Copy, self.copy_exact)
        add_action(menu, "Copy as &JSON", _COPY_AS_JSON, self.copy_as_json)
        add_action(menu, "Select &all", Standard.SelectAll, self.selectAll)
        if any(part.is_cut for part in self._parts):
            menu.addSeparator()
            add_action(menu, "Go to &start", Standard.MoveToStartOfDocument, self._go_to_start)
            add_action(menu, "Go to &end", Standard.MoveToEndOfDocument, self._go_to_end)

    def _command(self, event: QKeyEvent) -> Callable[[], None] | None:
        if event.keyCombination() == _COPY_AS_JSON:
            return self.copy_as_json
        for keys, command in (
            (Standard.Copy, self.copy_exact),
            (Standard.SelectAll, self.selectAll),
            (Standard.MoveToStartOfDocument, self._go_to_start),
            (Standard.MoveToEndOfDocument, self._go_to_end),
        ):
            if event.matches(keys):
                return command
        by_word = event.matches(Standard.MoveToNextWord) or event.matches(
            Standard.MoveToPreviousWord
        )
        if event.key() in _MOVES and (by_word or event.modifiers() != Modifier.AltModifier):
            return lambda: self._move(event)
        return None

    def _link_at(self, point: QPoint) -> Callable[[], None] | None:
        position = self.cursorForPosition(point).position()
        part = self._part_at(position)
        if part.hidden_before and part.first <= position < part.text_start:
            return lambda: self._show_more(part, back=True)
        if part.hidden_after and position > part.text_end:
            return lambda: self._show_more(part, back=False)
        return None

    def _move(self, event: QKeyEvent) -> None:
        before = self.textCursor().position()
        super().keyPressEvent(event)
        cursor = self.textCursor()
        position, back = cursor.position(), event.key() in _BACK
        part = self._part_at(position)
        if not cursor.hasSelection():
            if back and part.hidden_before and position < part.text_start <= before:
                self._slide(part, back=True, with_caret=True)
                return
            if not back and part.hidden_after and position > part.text_end:
                self._slide(part, back=False, with_caret=True)
                return
        snapped = self._snapped(position, position > before if event.key() in _SIDEWAYS else None)
        if snapped != position:
            self._select(cursor.anchor() if cursor.hasSelection() else snapped, snapped)
        self._reveal_caret()

    def _reveal_caret(self) -> None:
        self.ensureCursorVisible()

    def _snapped(self, position: int, forward: bool | None) -> int:
        """The edge of the marker that `position` is in; with no direction, the nearer one."""
        part = self._part_at(position)
        if not part.text_start < position < part.text_end:
            return position
        offset = part.offset(position)
        left, right = part.position(offset), part.position(part.offset(position, round_up=True))
        if forward is None:
            forward = right - position < position - left and part.text[offset] != "\n"
        return right if forward else left

    def _go_to_start(self) -> None:
        """Of the field that has the caret, and from there of the one before."""
        part, offset = self._locate(self.textCursor().position())
        self._move_caret(part if offset else self._parts[max(0, self._parts.index(part) - 1)], 0)

    def _go_to_end(self) -> None:
        part, offset = self._locate(self.textCursor().position())
        if offset == len(part.text) and part is not self._parts[-1]:
            part = self._parts[self._parts.index(part) + 1]
        self._move_caret(part, len(part.text))

    def _show_more(self, part: TextPart, *, back: bool) -> None:
        edge = part.visible_range[0 if back else 1]
        part.centre_on(edge)
        self._draw()
        self._move_caret(part, edge)

    def _slide(self, part: TextPart, *, back: bool, with_caret: bool = False) -> None:
        """Draw the text past one end of the visible range, without moving it on screen."""
        edge = part.visible_range[0 if back else 1]
        height = self._rect(part.position(edge)).top()
        holder, caret = self._locate(self.textCursor().position())
        part.centre_on(edge)
        self._draw()
        if with_caret or not holder.shows(caret):
            holder, caret = part, edge
        self._select(holder.position(caret), holder.position(caret))
        bar = self.verticalScrollBar()
        bar.setValue(bar.value() + self._rect(part.position(edge)).top() - height)
        if with_caret:
            self._reveal_caret()


def add_action(
    menu: QMenu,
    title: str,
    keys: QKeySequence.StandardKey | QKeyCombination,
    command: Callable[[], None],
    *,
    enabled: bool = True,
) -> None:
    shown = QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)
    action = menu.addAction(f"{title}\t{shown}")
    action.setEnabled(enabled)
    action.triggered.connect(lambda: command())
