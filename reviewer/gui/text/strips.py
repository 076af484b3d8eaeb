"""What stays in view while a pane scrolls: fields that are out of sight, and the legend."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPoint, QPointF, QRect, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QTextLayout,
    QTextOption,
)
from PySide6.QtWidgets import QWidget

from reviewer.gui.text.formats import TextStyle, char_format, label_font
from reviewer.gui.text.part import TextPart
from reviewer.gui.theme import colours, mono_font
from reviewer.model.display import MARKER, one_line, utf16_length
from reviewer.model.result import Role

_PADDING = 5
_LONGEST = 200


class StripEntry(NamedTuple):
    """A label and the text that it names. A click leads to `start`."""

    label: str
    part: TextPart
    start: int
    end: int
    role: Role | None = None

    def excerpt(self, limit: int) -> str:
        if self.start == self.end:
            return "" if self.part.text else self.part.placeholder
        text = self.part.text[self.start : min(self.end, self.start + 4 * _LONGEST)]
        if self.part.is_json:
            text = " ".join(line.lstrip(" ") for line in text.split("\n"))
        return one_line(text, max(2, limit))


class Strip(QWidget):
    """Entries side by side on one line."""

    chosen = Signal(object)

    def __init__(self, parent: QWidget, margin: int, *, at_top: bool) -> None:
        super().__init__(parent)
        self.entries: Sequence[StripEntry] = ()
        self._margin, self._at_top = margin, at_top
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.hide()

    def set_entries(self, entries: Sequence[StripEntry]) -> None:
        if entries != self.entries:
            self.entries = entries
            self.setAccessibleName(", ".join(f"{e.label}: {e.excerpt(60)}" for e in entries))
            self.setVisible(bool(entries))
            self.update()

    def needed_height(self) -> int:
        return QFontMetrics(label_font()).height() + 2 * _PADDING if self.entries else 0

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = colours()
        baseline = _PADDING + QFontMetrics(label_font()).ascent()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.surface))
            rule = self.height() - 1 if self._at_top else 0
            painter.fillRect(QRect(0, rule, self.width(), 1), QColor(theme.border))
            painter.setFont(label_font())
            painter.setPen(QColor(theme.muted))
            for entry, left, text_left, excerpt in self._arranged():
                painter.drawText(QPoint(left, baseline), entry.label)
                _paint_excerpt(painter, excerpt, entry, text_left, baseline)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        x = max(event.position().x(), self._margin)
        self.chosen.emit([entry for entry, left, _, _ in self._arranged() if left <= x][-1])

    def _arranged(self) -> list[tuple[StripEntry, int, int, str]]:
        """Each entry with the places of its label and its excerpt. Short excerpts stay whole."""
        prose, mono = QFontMetrics(label_font()), QFontMetrics(mono_font())
        em = mono.horizontalAdvance("m")
        labels = [prose.horizontalAdvance(entry.label) + em * 2 // 3 for entry in self.entries]
        room = self.width() - 2 * self._margin - sum(labels) - 2 * em * (len(labels) - 1)
        excerpts = [entry.excerpt(_LONGEST) for entry in self.entries]
        by_length = sorted(range(len(excerpts)), key=lambda index: len(excerpts[index]))
        for done, index in enumerate(by_length):
            share = room // (len(excerpts) - done)
            limit = share // em + 1
            while limit >= 2 and mono.horizontalAdvance(excerpts[index]) > share:
                excerpts[index] = self.entries[index].excerpt(limit)
                limit -= 1 + limit // 20
            if share < em and excerpts[index]:
                excerpts[index] = "…"
            room -= mono.horizontalAdvance(excerpts[index])
        arranged, left = [], self._margin
        for entry, label, excerpt in zip(self.entries, labels, excerpts, strict=True):
            arranged.append((entry, left, left + label, excerpt))
            left += label + mono.horizontalAdvance(excerpt) + 2 * em
        return arranged


def _paint_excerpt(
    painter: QPainter, excerpt: str, entry: StripEntry, left: int, baseline: int
) -> None:
    pieces = [(0, len(excerpt), TextStyle.TEXT if entry.part.text else TextStyle.PLACEHOLDER)]
    pieces += [(*found.span(), TextStyle.MARKER) for found in MARKER.finditer(excerpt)]
    ranges = []
    for start, end, style in pieces:
        piece = QTextLayout.FormatRange()
        piece.start, piece.length = utf16_length(excerpt[:start]), utf16_length(excerpt[start:end])
        piece.format = char_format(colours(), style, entry.role)
        ranges.append(piece)
    layout = QTextLayout(excerpt, mono_font())
    layout.setTextOption(QTextOption(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute))
    layout.setFormats(ranges)
    layout.beginLayout()
    line = layout.createLine()
    layout.endLayout()
    layout.draw(painter, QPointF(left, baseline - line.ascent()))
