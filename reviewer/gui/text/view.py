"""Draws stored text, and maps the caret and the selection back to it."""

from collections.abc import Sequence

from PySide6.QtCore import QMimeData, QPointF, QRect, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QPainter,
    QPaintEvent,
    QPalette,
    QResizeEvent,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextOption,
)
from PySide6.QtWidgets import QApplication, QTextEdit, QWidget

from reviewer.gui.text.clipboard import copy_text, mime_of
from reviewer.gui.text.formats import TextStyle, char_format, label_font, role_colour
from reviewer.gui.text.part import TextPart
from reviewer.gui.theme import colours, mono_font
from reviewer.model.jsonvalue import dumps_text
from reviewer.model.markers import escape_unseen
from reviewer.model.words import count


class ExactView(QTextEdit):
    """The document is only a picture: nothing is ever read back from it."""

    def __init__(self, parent: QWidget | None, name: str, margin: int) -> None:
        super().__init__(parent)
        self._parts = [TextPart("")]
        self._typed: int | None = None
        self._scroll_target: int | None = None  # a position to keep in view until the user moves
        self.setAccessibleName(name)
        self.setTabChangesFocus(True)
        self.setUndoRedoEnabled(False)
        self.setAcceptDrops(False)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setDocumentMargin(margin)
        self.verticalScrollBar().actionTriggered.connect(self._drop_scroll_target)

    def restyle(self) -> None:
        """Take up a new theme or text size."""
        palette = QPalette()
        palette.setColor(QPalette.ColorRole.Base, QColor(colours().surface))
        palette.setColor(QPalette.ColorRole.Text, QColor(colours().text))
        self.setPalette(palette)
        self.setFont(mono_font())
        self._redraw()
        self._scroll_to_target()

    def copy_exact(self) -> None:
        """Copy the stored text of the selection, or else of the field that has the caret."""
        if chosen := self._selected_texts():
            copy_text("\n".join(text for _, text in chosen))

    def copy_as_json(self) -> None:
        """The same as JSON, with escapes for what cannot be seen. Several fields make an object."""
        values = [
            (p, p.text if p.is_json else dumps_text(text)) for p, text in self._selected_texts()
        ]
        if len(values) == 1:
            copy_text(escape_unseen(values[0][1]))
        elif values:
            members = (f"{dumps_text(part.name)}: {value}" for part, value in values)
            copy_text(escape_unseen("{" + ", ".join(members) + "}"))

    def createMimeDataFromSelection(self) -> QMimeData:
        return mime_of("\n".join(text for _, text in self._selected_texts()))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        for part in self._parts:
            for span in part.spans:
                if span.start == span.end and part.shows(span.start):
                    place = self._rect(part.position(span.start))
                    _paint_insertion_mark(self.viewport(), place, role_colour(colours(), span.role))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._scroll_to_target()

    def _selected_texts(self) -> list[tuple[TextPart, str]]:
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

    def _locate(self, position: int) -> tuple[TextPart, int]:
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

    def _prepare_document(self) -> None:
        # A bar that Qt adds after laying the text out makes it lay the text out again.
        cut = any(part.is_cut for part in self._parts)
        policy = Qt.ScrollBarPolicy
        wanted = policy.ScrollBarAlwaysOn if cut else policy.ScrollBarAsNeeded
        if wanted != self.verticalScrollBarPolicy():
            self.document().clear()
            self.setVerticalScrollBarPolicy(wanted)

    def _draw(self) -> None:
        self._prepare_document()
        scrolled = self.verticalScrollBar().value()
        editable = not self.isReadOnly()
        _write_document(self.document(), self._parts, editable=editable, typed=self._typed)
        self.document().size()  # finishes the layout, which the scroll bar's range waits for
        self.verticalScrollBar().setValue(scrolled)

    def _redraw(self) -> None:
        """Draw the same text again, keeping the selection."""
        cursor = self.textCursor()
        ends = [self._locate(cursor.anchor()), self._locate(cursor.position())]
        self._draw()
        anchor, position = (
            part.position(at) if part.shows(at) else part.last if at else part.first
            for part, at in ends
        )
        self._select(anchor, position)
        if self._scroll_target is not None:
            self._scroll_target = position

    def _show(self, parts: Sequence[TextPart], primary: TextPart) -> None:
        self._parts = list(parts)
        for part in parts:
            part.centre_on(part.focus())
        self._draw()
        self._move_caret(primary, primary.focus())

    def _move_caret(self, part: TextPart, offset: int) -> None:
        """Put the caret at a stored offset and bring it into view."""
        if not part.shows(offset):
            part.centre_on(offset)
            self._draw()
        self._scroll_target = part.position(offset)
        self._select(self._scroll_target, self._scroll_target)
        self._scroll_to_target()

    def _scroll_to_target(self) -> None:
        if self._scroll_target is None or self._scroll_target >= self.document().characterCount():
            return
        bar, height = self.verticalScrollBar(), self.viewport().height()
        self.document().size()
        line = self._rect(self._scroll_target).translated(0, bar.value())
        in_view_from_top = line.bottom() + line.height() <= height
        bar.setValue(0 if in_view_from_top else line.center().y() - height // 2)

    def _drop_scroll_target(self) -> None:
        self._scroll_target = None


def _paint_insertion_mark(viewport: QWidget, line: QRect, colour: QColor) -> None:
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


def _write_document(
    document: QTextDocument, parts: Sequence[TextPart], *, editable: bool, typed: int | None
) -> None:
    """Write the parts into the document, and record in each where it lies."""
    cursor = QTextCursor(document)
    cursor.beginEditBlock()
    cursor.select(QTextCursor.SelectionType.Document)
    cursor.removeSelectedText()
    cursor.setBlockFormat(QTextBlockFormat())
    gap = QTextBlockFormat()
    gap.setTopMargin(QFontMetrics(document.defaultFont()).height() * 0.6)
    for index, part in enumerate(parts):
        if index:
            cursor.insertBlock(gap)
        _write_part(cursor, part, editable, typed)
    cursor.endEditBlock()


def _write_part(cursor: QTextCursor, part: TextPart, editable: bool, typed: int | None) -> None:
    theme = colours()
    part.top = cursor.position()
    if part.label:
        cursor.insertText(part.label, _ui_format(TextStyle.DIM, label_font()))
        cursor.insertBlock(QTextBlockFormat())
    part.first = cursor.position()
    if part.hidden_before:
        cursor.insertText(_more_link("↑", part.hidden_before, "before"), _ui_format(TextStyle.LINK))
        cursor.insertBlock(QTextBlockFormat())
    part.text_start = cursor.position()
    cursor.setBlockCharFormat(QTextCharFormat())
    for drawn, style, role in part.runs(editable=editable, typed=typed):
        cursor.insertText(
            drawn, _ui_format(style) if style is TextStyle.DIM else char_format(theme, style, role)
        )
    part.text_end = cursor.position()
    if not part.text:
        room_for_mark = " " if part.spans and part.placeholder else ""
        cursor.insertText(
            room_for_mark + part.placeholder, char_format(theme, TextStyle.PLACEHOLDER)
        )
    if part.hidden_after:
        cursor.insertBlock(QTextBlockFormat())
        cursor.insertText(_more_link("↓", part.hidden_after, "after"), _ui_format(TextStyle.LINK))
    part.last = cursor.position()
    for start, end in part.unequal:
        if start < part.visible_range[1] and end > part.visible_range[0]:
            lines = QTextCursor(cursor)
            lines.setPosition(part.position(start))
            lines.setPosition(part.position(end), QTextCursor.MoveMode.KeepAnchor)
            _fill(lines, theme.warn_fill)


def _fill(lines: QTextCursor, colour: str) -> None:
    filled = QTextBlockFormat()
    filled.setBackground(QColor(colour))
    lines.mergeBlockFormat(filled)


def _more_link(arrow: str, hidden: int, side: str) -> str:
    return f"{arrow} Show more ({count(hidden, 'character')} {side} this)"


def _ui_format(style: TextStyle, font: QFont | None = None) -> QTextCharFormat:
    """The window's own words are in its own font, so that they cannot pass for case text."""
    text_format = QTextCharFormat(char_format(colours(), style))
    font = font or QApplication.font()
    text_format.setFontFamilies([font.family()])
    text_format.setFontFixedPitch(False)
    text_format.setFontPointSize(font.pointSizeF())
    return text_format
