"""Draws the table's rows as pictures, and keeps them. A decision then draws two rows, not all."""

from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPixmap
from PySide6.QtWidgets import QApplication

from reviewer.gui.table.columns import Cell
from reviewer.gui.theme import colours, icon_pixmap, icon_size, mono_font
from reviewer.gui.widgets.labels import elide_mode
from reviewer.model.display import MARKER

PADDING = 8
_ALIGNMENT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft
_FLAGS = int(_ALIGNMENT) | int(Qt.TextFlag.TextSingleLine) | int(Qt.TextFlag.TextForceLeftToRight)
_TEXTS_KEPT = 1024


class ColumnPlace(NamedTuple):
    number: int
    left: int
    width: int
    is_exact: bool


class RowGeometry(NamedTuple):
    width: int
    height: int
    pixel_ratio: float
    columns: tuple[ColumnPlace, ...]  # those in view


class RowLook(NamedTuple):
    """Everything that a row's picture depends on, apart from the theme."""

    cells: tuple[Cell, ...]
    is_selected: bool
    is_focused: bool
    geometry: RowGeometry


class _Piece(NamedTuple):
    text: str
    width: int
    is_marker: bool


class RowPainter:
    """For one theme and text size."""

    def __init__(self) -> None:
        self._palette = {name: QColor(value) for name, value in colours()._asdict().items()}
        self._fonts = QApplication.font(), mono_font()
        self._metrics = [QFontMetrics(font) for font in self._fonts]
        self._pieces = lru_cache(_TEXTS_KEPT)(self._fitted)
        self._icon = lru_cache(lambda name, colour: icon_pixmap(name, self._palette[colour].name()))
        self._icon_size = icon_size()
        self._pictures: dict[RowLook, QPixmap] = {}

    def picture(self, look: RowLook, most_kept: int) -> QPixmap:
        picture = self._pictures.pop(look, None)
        self._pictures[look] = picture = self._drawn(look) if picture is None else picture
        while len(self._pictures) > most_kept:
            del self._pictures[next(iter(self._pictures))]
        return picture

    def _drawn(self, look: RowLook) -> QPixmap:
        width, height, ratio, columns = look.geometry
        picture = QPixmap(round(width * ratio) + 1, round(height * ratio) + 1)
        picture.setDevicePixelRatio(ratio)
        picture.fill(self._palette["selection" if look.is_selected else "surface"])
        with QPainter(picture) as painter:
            if look.is_focused:
                painter.fillRect(0, 0, 3, height, self._palette["accent"])
            painter.fillRect(0, height - 1, width, 1, self._palette["rule"])
            for place in columns:
                self._draw_cell(painter, look.cells[place.number], place, height)
        return picture

    def _draw_cell(self, painter: QPainter, cell: Cell, place: ColumnPlace, height: int) -> None:
        left, right = place.left + PADDING, place.left + place.width - PADDING // 2
        icon_top = (height - self._icon_size) // 2
        if cell.icon:
            painter.drawPixmap(left, icon_top, self._icon(cell.icon, cell.colour))
            left += self._icon_size + 6
        if cell.is_noted:
            right -= self._icon_size
            painter.drawPixmap(right, icon_top, self._icon("note", "accent"))
        if not cell.text:
            return
        painter.setFont(self._fonts[place.is_exact])
        line = self._metrics[place.is_exact].height()
        may_wrap = height > 2 * line and not place.is_exact
        if may_wrap and (lines := self._wrapped(cell.text, right - left)):
            for text, top in zip(lines, (height // 2 - line, height // 2), strict=True):
                box = QRect(left, top, right - left, line)
                self._draw_line(painter, Cell(text), box, is_exact=False)
        else:
            box = QRect(left, 0, right - left, height)
            self._draw_line(painter, cell, box, is_exact=place.is_exact)

    def _wrapped(self, text: str, room: int) -> tuple[str, str] | None:
        """Two lines for a text that needs them. A rule's cause breaks after its check's name."""
        width_of, words = self._metrics[0].horizontalAdvance, text.split(" ")
        if len(words) < 2 or width_of(text) <= room:
            return None
        splits = [(" ".join(words[:at]), " ".join(words[at:])) for at in range(1, len(words))]
        fitting = [each for each in splits if width_of(each[0]) <= room] or splits[:1]
        after_names = [each for each in splits if each[0].endswith(":")]
        if after_names and width_of(after_names[-1][1]) <= room:
            return after_names[-1]
        return fitting[-1]

    def _draw_line(self, painter: QPainter, cell: Cell, box: QRect, *, is_exact: bool) -> None:
        left, right, palette = box.left(), box.left() + box.width(), self._palette
        top, height = box.top(), box.height()
        for piece in self._pieces(cell.text, cell.brief, is_exact, box.width()):
            if piece.is_marker:
                inset = (height - self._metrics[is_exact].height()) // 2
                fill = palette["marker_fill"]
                painter.fillRect(left, top + inset, piece.width, height - 2 * inset, fill)
            painter.setPen(palette["marker" if piece.is_marker else "text"])
            painter.drawText(QRect(left, top, max(0, right - left), height), _FLAGS, piece.text)
            left += piece.width

    def _fitted(self, text: str, brief: str, is_exact: bool, room: int) -> list[_Piece]:
        metrics = self._metrics[is_exact]
        if brief and metrics.horizontalAdvance(text) > room:
            text = brief
        cut = Qt.TextElideMode.ElideRight if is_exact else elide_mode(text)
        shown = metrics.elidedText(text, cut, room + 1)  # a measured width is rounded
        plain, markers = MARKER.split(shown), [*MARKER.findall(shown), ""]
        return [
            _Piece(piece, metrics.horizontalAdvance(piece), bool(is_marker))
            for pair in zip(plain, markers, strict=True)
            for is_marker, piece in enumerate(pair)
            if piece
        ]
