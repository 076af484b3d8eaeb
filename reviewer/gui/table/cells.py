"""Drawing a cell: one call for each, where Qt's own delegate asks the model seven times."""

from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPixmap
from PySide6.QtWidgets import (
    QApplication,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from reviewer.gui import icons
from reviewer.gui.table.model import CaseModel, Index
from reviewer.gui.theme import colours, mono_font
from reviewer.gui.widgets.labels import cut_of
from reviewer.model.display import MARKER

PADDING = 8
_ALIGNMENT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft
_FLAGS = int(_ALIGNMENT) | int(Qt.TextFlag.TextSingleLine) | int(Qt.TextFlag.TextForceLeftToRight)
_SELECTED = QStyle.StateFlag.State_Selected
_TEXTS_KEPT = 1024


class _Piece(NamedTuple):
    text: str
    width: int
    is_marker: bool


class CellPainter(QStyledItemDelegate):
    def __init__(self, parent: QWidget, model: CaseModel) -> None:
        super().__init__(parent)
        self._model = model
        self.focused_row = -1
        self.restyle()

    def restyle(self) -> None:
        self._inks = {name: QColor(value) for name, value in colours()._asdict().items()}
        self._fonts = QApplication.font(), mono_font()
        self._metrics = [QFontMetrics(font) for font in self._fonts]
        self._pieces = lru_cache(_TEXTS_KEPT)(self._fitted)
        self._icon = icons.size()
        self._icons: dict[tuple[str, str], QPixmap] = {}

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, column, rect, inks = index.row(), index.column(), option.rect, self._inks
        left, top, width, height = rect.x(), rect.y(), rect.width(), rect.height()
        right = left + width - PADDING // 2
        if option.state & _SELECTED:
            painter.fillRect(rect, inks["selection"])
        if column == 0 and row == self.focused_row:
            painter.fillRect(left, top, 3, height, inks["accent"])
        painter.fillRect(left, top + height - 1, width, 1, inks["rule"])
        text, icon, ink = self._model.cell(row, column)
        left += PADDING
        if icon:
            if (icon, ink) not in self._icons:
                self._icons[icon, ink] = icons.pixmap(icon, inks[ink].name())
            painter.drawPixmap(left, top + (height - self._icon) // 2, self._icons[icon, ink])
            left += self._icon + 6
        if not text:
            return
        is_exact = self._model.columns[column].is_exact
        painter.setFont(self._fonts[is_exact])
        for piece in self._pieces(text, is_exact, right - left):
            if piece.is_marker:
                inset = (height - self._metrics[is_exact].height()) // 2
                painter.fillRect(
                    left, top + inset, piece.width, height - 2 * inset, inks["marker_fill"]
                )
            painter.setPen(inks["marker" if piece.is_marker else "text"])
            painter.drawText(QRect(left, top, max(0, right - left), height), _FLAGS, piece.text)
            left += piece.width

    def _fitted(self, text: str, is_exact: bool, room: int) -> list[_Piece]:
        metrics = self._metrics[is_exact]
        cut = Qt.TextElideMode.ElideRight if is_exact else cut_of(text)
        shown = metrics.elidedText(text, cut, room)
        plain, markers = MARKER.split(shown), [*MARKER.findall(shown), ""]
        return [
            _Piece(piece, metrics.horizontalAdvance(piece), bool(is_marker))
            for pair in zip(plain, markers, strict=True)
            for is_marker, piece in enumerate(pair)
            if piece
        ]
