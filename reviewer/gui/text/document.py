"""Writes parts into a Qt document, and notes where each one lies."""

from collections.abc import Sequence

from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
)
from PySide6.QtWidgets import QApplication

from reviewer.gui.text.formats import Ink, char_format, label_font
from reviewer.gui.text.part import TextPart
from reviewer.gui.theme import colours
from reviewer.model.words import count


def write(
    document: QTextDocument, parts: Sequence[TextPart], *, editable: bool, typed: int | None
) -> None:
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
        cursor.insertText(part.label, _prose(Ink.DIM, label_font()))
        cursor.insertBlock(QTextBlockFormat())
    part.first = cursor.position()
    if part.hidden_before:
        cursor.insertText(_notice("↑", part.hidden_before, "before"), _prose(Ink.LINK))
        cursor.insertBlock(QTextBlockFormat())
    part.text_start = cursor.position()
    cursor.setBlockCharFormat(QTextCharFormat())
    for drawn, ink, role in part.runs(editable=editable, typed=typed):
        cursor.insertText(drawn, _prose(ink) if ink is Ink.DIM else char_format(theme, ink, role))
    part.text_end = cursor.position()
    if not part.text:
        room_for_mark = " " if part.spans and part.placeholder else ""
        cursor.insertText(room_for_mark + part.placeholder, char_format(theme, Ink.ASIDE))
    if part.hidden_after:
        cursor.insertBlock(QTextBlockFormat())
        cursor.insertText(_notice("↓", part.hidden_after, "after"), _prose(Ink.LINK))
    part.last = cursor.position()
    for start, end in part.unequal:
        if start < part.stretch[1] and end > part.stretch[0]:
            lines = QTextCursor(cursor)
            lines.setPosition(part.position(start))
            lines.setPosition(part.position(end), QTextCursor.MoveMode.KeepAnchor)
            _fill(lines, theme.warn_fill)


def _fill(lines: QTextCursor, colour: str) -> None:
    filled = QTextBlockFormat()
    filled.setBackground(QColor(colour))
    lines.mergeBlockFormat(filled)


def _notice(arrow: str, hidden: int, side: str) -> str:
    return f"{arrow} Show more ({count(hidden, 'character')} {side} this)"


def _prose(ink: Ink, font: QFont | None = None) -> QTextCharFormat:
    """The window's own words are in its own font, so that they cannot pass for case text."""
    look = QTextCharFormat(char_format(colours(), ink))
    font = font or QApplication.font()
    look.setFontFamilies([font.family()])
    look.setFontFixedPitch(False)
    look.setFontPointSize(font.pointSizeF())
    return look
