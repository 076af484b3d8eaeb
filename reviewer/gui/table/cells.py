"""Drawing a cell: one call for each, where Qt's own delegate asks the model seven times."""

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
from reviewer.model.display import MARKER

PADDING = 8
_ALIGNMENT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft
_FLAGS = int(_ALIGNMENT) | int(Qt.TextFlag.TextSingleLine) | int(Qt.TextFlag.TextForceLeftToRight)
_SELECTED = QStyle.StateFlag.State_Selected


class CellPainter(QStyledItemDelegate):
    def __init__(self, parent: QWidget, model: CaseModel) -> None:
        super().__init__(parent)
        self._model = model
        self.focused_row = -1
        self.restyle()

    def restyle(self) -> None:
        self._inks = {name: QColor(value) for name, value in colours()._asdict().items()}
        fonts = QApplication.font(), mono_font()
        self._fonts = [(font, QFontMetrics(font)) for font in fonts]
        self._icon = icons.size()
        self._icons: dict[tuple[str, str], QPixmap] = {}

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, column, rect = index.row(), index.column(), option.rect
        left, top, width, height = rect.x(), rect.y(), rect.width(), rect.height()
        right = left + width - PADDING // 2
        if option.state & _SELECTED:
            painter.fillRect(rect, self._inks["selection"])
        if column == 0 and row == self.focused_row:
            painter.fillRect(left, top, 3, height, self._inks["accent"])
        painter.fillRect(left, top + height - 1, width, 1, self._inks["rule"])
        text, icon, ink = self._model.cell(row, column)
        left += PADDING
        if icon:
            if (icon, ink) not in self._icons:
                self._icons[icon, ink] = icons.pixmap(icon, self._inks[ink].name())
            painter.drawPixmap(left, top + (height - self._icon) // 2, self._icons[icon, ink])
            left += self._icon + 6
        if not text:
            return
        font, metrics = self._fonts[self._model.columns[column].is_exact]
        shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, right - left)
        painter.setFont(font)
        done = 0
        for marker in (*MARKER.finditer(shown), None):
            plain = shown[done : marker.start() if marker else None]
            painter.setPen(self._inks["text"])
            painter.drawText(QRect(left, top, max(0, right - left), height), _FLAGS, plain)
            if marker:
                left += metrics.horizontalAdvance(plain)
                box = QRect(left, top, metrics.horizontalAdvance(marker[0]), height)
                inset = (height - metrics.height()) // 2
                painter.fillRect(box.adjusted(0, inset, 0, -inset), self._inks["marker_fill"])
                painter.setPen(self._inks["marker"])
                painter.drawText(box, _FLAGS, marker[0])
                left, done = left + box.width(), marker.end()
