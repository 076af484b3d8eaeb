"""The numbers of a text's stored lines, in the margin of its pane."""

from collections.abc import Sequence
from enum import Enum, auto

from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QTextEdit

from reviewer.gui.text.part import TextPart
from reviewer.gui.theme import colours

_GAP = 10
_LEAST_DIGITS = 3  # so that the text starts at one place from case to case


class Numbering(Enum):
    NEVER = auto()
    OF_SEVERAL_LINES = auto()
    ALWAYS = auto()


def _is_numbered(part: TextPart) -> bool:
    """The lines of indented JSON are the window's, and not the file's."""
    return bool(part.text) and not part.is_json


def margin_for(view: QTextEdit, parts: Sequence[TextPart], numbering: Numbering) -> int:
    """0 where there are no numbers."""
    if numbering is Numbering.NEVER:
        return 0
    lines = max((part.text.count("\n") + 1 for part in filter(_is_numbered, parts)), default=0)
    if lines < 2 and numbering is not Numbering.ALWAYS:
        return 0
    digits = max(_LEAST_DIGITS, len(str(lines)))
    return view.fontMetrics().horizontalAdvance("0" * digits) + _GAP + 4


def in_view(view: QTextEdit, parts: Sequence[TextPart]) -> list[tuple[int, float]]:
    """Each line's number, and how far down the viewport it starts."""
    document, scrolled = view.document(), view.verticalScrollBar().value()
    layout, first = document.documentLayout(), view.cursorForPosition(QPoint(0, 0)).position()
    numbers, height = list[tuple[int, float]](), view.viewport().height()
    for part in filter(_is_numbered, parts):
        start = document.findBlock(part.text_start).blockNumber()
        end = document.findBlock(part.text_end).blockNumber()
        hidden = part.text.count("\n", 0, part.hidden_before)
        for at in range(max(start, document.findBlock(first).blockNumber()), end + 1):
            top = layout.blockBoundingRect(document.findBlockByNumber(at)).top() - scrolled
            if top > height:
                return numbers
            numbers.append((hidden + at - start + 1, top))
    return numbers


def paint(view: QTextEdit, numbers: Sequence[tuple[int, float]], margin: float) -> None:
    height, right = view.fontMetrics().height(), Qt.AlignmentFlag.AlignRight
    with QPainter(view.viewport()) as painter:
        painter.setFont(view.font())
        painter.setPen(QColor(colours().disabled))
        for number, top in numbers:
            painter.drawText(QRectF(0, top, margin - _GAP, height), right, str(number))
