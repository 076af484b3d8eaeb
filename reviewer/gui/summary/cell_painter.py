"""Draws a summary's cell, with its bar and its words, and tells where each word is."""

from collections.abc import Iterator

from PySide6.QtCore import QLineF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen

from reviewer.gui.theme import colours
from reviewer.model.summary import Bar, Cell, Word

_PADDING = 8
_BAR_CHARACTERS = 15
_DARKEST_SHADE = 0.42  # muted text stays readable on it


class CellPainter:
    def __init__(self, font: QFont) -> None:
        self._font, self._metrics = font, QFontMetrics(font)
        self._bar_width = _BAR_CHARACTERS * self._metrics.horizontalAdvance("0")
        self._space = self._metrics.horizontalAdvance(" ") + 1

    def width(self, cell: Cell) -> int:
        places = self.places(cell, QRect(0, 0, 1 << 20, 1))
        return max((place.right() for _, place in places), default=0) + _PADDING + 2

    def places(self, cell: Cell, room: QRect) -> Iterator[tuple[Word, QRect]]:
        left = room.left() + _PADDING + (self._bar_width + _PADDING) * bool(cell.bar)
        for at, word in enumerate(cell.words):
            width = self._metrics.horizontalAdvance(word.text) + 1
            if not at and len(cell.words) > 1:  # so that the rates of a column line up
                left += max(0, self._metrics.horizontalAdvance("100%") + 1 - width)
            width = min(width, room.right() - _PADDING - left)
            yield word, QRect(left, room.top(), width, room.height())
            left += width + self._space

    def paint(
        self, painter: QPainter, cell: Cell, room: QRect, pointed: Word | None, is_current: bool
    ) -> None:
        theme = colours()
        shade = QColor(theme.bar)
        shade.setAlphaF(_DARKEST_SHADE * cell.shade)
        painter.save()
        painter.fillRect(room, shade)
        painter.fillRect(room.left(), room.bottom(), room.width(), 1, QColor(theme.rule))
        if cell.bar:
            self._paint_bar(painter, cell.bar, room)
        for word, place in self.places(cell, room):
            font = QFont(self._font)
            font.setUnderline(word is pointed)
            painter.setFont(font)
            is_muted = word.is_muted and cell.shade < 0.5
            painter.setPen(QColor(theme.muted if is_muted else theme.text))
            shown = self._metrics.elidedText(word.text, Qt.TextElideMode.ElideMiddle, place.width())
            painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, shown)
        if is_current:
            painter.setPen(QPen(QColor(theme.accent), 2))
            painter.drawRect(room.adjusted(1, 1, -1, -1))
        painter.restore()

    def _paint_bar(self, painter: QPainter, bar: Bar, room: QRect) -> None:
        theme, height = colours(), self._metrics.height() * 0.75
        top = QRectF(room).center().y() - height / 2
        track = QRectF(room.left() + _PADDING, top, self._bar_width, height)
        fill = QColor(theme.accent if bar.is_rate else theme.bar)
        fill.setAlphaF(0.55 if bar.interval else 1)
        if bar.interval:
            painter.fillRect(track, QColor(theme.hover))
        length = max(track.width() * bar.length, 1) if bar.length else 0
        painter.fillRect(QRectF(track.left(), top, length, height), fill)
        if bar.interval:
            low, high = (track.left() + track.width() * each for each in bar.interval)
            middle, tick = track.center().y(), height / 4
            ends = [QLineF(x, middle - tick, x, middle + tick) for x in (low, high)]
            painter.setPen(QPen(QColor(theme.text), 2))
            painter.drawLines([QLineF(low, middle, high, middle), *ends])
