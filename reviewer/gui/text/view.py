"""Draws stored text, and maps the caret and the selection back to it."""

from collections.abc import Sequence

from PySide6.QtCore import QMimeData, QPointF, QRect, Qt
from PySide6.QtGui import (
    QColor,
    QPainter,
    QPaintEvent,
    QPalette,
    QResizeEvent,
    QTextCursor,
    QTextOption,
)
from PySide6.QtWidgets import QTextEdit, QWidget

from reviewer.gui.text import document
from reviewer.gui.text.clipboard import copy_text, mime_of
from reviewer.gui.text.formats import role_colour
from reviewer.gui.text.part import TextPart
from reviewer.gui.theme import colours, mono_font
from reviewer.model.jsonvalue import dumps_text
from reviewer.model.markers import escape_unseen


class ExactView(QTextEdit):
    """The document is only a picture: nothing is ever read back from it."""

    def __init__(self, parent: QWidget | None, name: str, margin: int) -> None:
        super().__init__(parent)
        self._parts = [TextPart("")]
        self._typed: int | None = None
        self._aim: int | None = None  # a position to keep in view until the user moves
        self.setAccessibleName(name)
        self.setTabChangesFocus(True)
        self.setUndoRedoEnabled(False)
        self.setAcceptDrops(False)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setDocumentMargin(margin)
        self.verticalScrollBar().actionTriggered.connect(self._stop_aiming)

    def restyle(self) -> None:
        """Take up a new theme or text size."""
        palette = QPalette()
        palette.setColor(QPalette.ColorRole.Base, QColor(colours().surface))
        palette.setColor(QPalette.ColorRole.Text, QColor(colours().text))
        self.setPalette(palette)
        self.setFont(mono_font())
        self._redraw()
        self._follow_aim()

    def copy_exact(self) -> None:
        """Copy the stored text of the selection, or else of the field that has the caret."""
        if chosen := self._chosen():
            copy_text("\n".join(text for _, text in chosen))

    def copy_as_json(self) -> None:
        """The same as JSON, with escapes for what cannot be seen. Several fields make an object."""
        values = [(p, p.text if p.is_json else dumps_text(text)) for p, text in self._chosen()]
        if len(values) == 1:
            copy_text(escape_unseen(values[0][1]))
        elif values:
            members = (f"{dumps_text(part.name)}: {value}" for part, value in values)
            copy_text(escape_unseen("{" + ", ".join(members) + "}"))

    def createMimeDataFromSelection(self) -> QMimeData:
        return mime_of("\n".join(text for _, text in self._chosen()))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        for part in self._parts:
            for span in part.spans:
                if span.start == span.end and part.shows(span.start):
                    place = self._rect(part.position(span.start))
                    _paint_place(self.viewport(), place, role_colour(colours(), span.role))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._follow_aim()

    def _chosen(self) -> list[tuple[TextPart, str]]:
        cursor = self.textCursor()
        start, end = cursor.selectionStart(), cursor.selectionEnd()
        selected = [
            (part, part.text[part.offset(start) : part.offset(end, round_up=True)])
            for part in self._parts
            if start < end and start < part.last and end > part.first
        ]
        part = self._part_at(cursor.position())
        return [chosen for chosen in selected or [(part, part.text)] if not chosen[0].absent]

    def _part_at(self, position: int) -> TextPart:
        return next((part for part in self._parts if position <= part.last), self._parts[-1])

    def _place(self, position: int) -> tuple[TextPart, int]:
        part = self._part_at(position)
        return part, part.offset(position)

    def _rect(self, position: int) -> QRect:
        cursor = QTextCursor(self.document())
        cursor.setPosition(position)
        return self.cursorRect(cursor)

    def _select(self, anchor: int, position: int) -> None:
        """Qt scrolls to the caret when it is set, which the callers decide for themselves."""
        cursor = QTextCursor(self.document())
        cursor.setPosition(anchor)
        cursor.setPosition(position, QTextCursor.MoveMode.KeepAnchor)
        scrolled = self.verticalScrollBar().value()
        self.setTextCursor(cursor)
        self.verticalScrollBar().setValue(scrolled)

    def _draw(self) -> None:
        # A bar that Qt adds after laying the text out makes it lay the text out again.
        cut = any(part.is_cut for part in self._parts)
        policy = Qt.ScrollBarPolicy
        wanted = policy.ScrollBarAlwaysOn if cut else policy.ScrollBarAsNeeded
        if wanted != self.verticalScrollBarPolicy():
            self.document().clear()
            self.setVerticalScrollBarPolicy(wanted)
        scrolled = self.verticalScrollBar().value()
        editable = not self.isReadOnly()
        document.write(self.document(), self._parts, editable=editable, typed=self._typed)
        self.document().size()  # finishes the layout, which the scroll bar's range waits for
        self.verticalScrollBar().setValue(scrolled)

    def _redraw(self) -> None:
        """Draw the same text again, keeping the selection."""
        cursor = self.textCursor()
        ends = [self._place(cursor.anchor()), self._place(cursor.position())]
        self._draw()
        anchor, position = (
            part.position(at) if part.shows(at) else part.last if at else part.first
            for part, at in ends
        )
        self._select(anchor, position)
        if self._aim is not None:
            self._aim = position

    def _show(self, parts: Sequence[TextPart], chief: TextPart) -> None:
        self._parts = list(parts)
        for part in parts:
            part.centre_on(part.focus())
        self._draw()
        self._go(chief, chief.focus())

    def _go(self, part: TextPart, offset: int) -> None:
        """Put the caret at a stored offset and bring it into view."""
        if not part.shows(offset):
            part.centre_on(offset)
            self._draw()
        self._aim = part.position(offset)
        self._select(self._aim, self._aim)
        self._follow_aim()

    def _follow_aim(self) -> None:
        if self._aim is None or self._aim >= self.document().characterCount():
            return
        bar, height = self.verticalScrollBar(), self.viewport().height()
        self.document().size()
        line = self._rect(self._aim).translated(0, bar.value())
        in_view_from_top = line.bottom() + line.height() <= height
        bar.setValue(0 if in_view_from_top else line.center().y() - height // 2)

    def _stop_aiming(self) -> None:
        self._aim = None


def _paint_place(viewport: QWidget, line: QRect, colour: QColor) -> None:
    """A bar on a wedge, like a proof-reader's mark for something missing."""
    x, foot, size = line.left() + 0.5, line.bottom() + 2.0, line.height() / 4
    with QPainter(viewport) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawRect(line.left(), line.top() + 1, 2, line.height() - 1)
        painter.drawPolygon(
            [
                QPointF(x - size, foot),
                QPointF(x + size + 1, foot),
                QPointF(x + 0.5, foot - size - 2),
            ]
        )
