"""Cells of one line in which some pieces are marked as a fault, as removed or as added."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import (
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
)

from reviewer.gui.theme import colours, mono_font
from reviewer.model.change_line import Piece

_MARGIN = 6


class MarkedTextDelegate(QStyledItemDelegate):
    """Each mark has a line of its own as well as a colour."""

    def __init__(self, table: QTreeWidget, column: int) -> None:
        super().__init__(table)
        self._table, self._column = table, column
        self._pieces: dict[int, Sequence[Piece]] = {}
        table.setItemDelegateForColumn(column, self)

    @property
    def characters(self) -> int:
        """How many fit in the column."""
        room = self._table.columnWidth(self._column) - 2 * _MARGIN
        return room // QFontMetrics(mono_font()).horizontalAdvance("0")

    def show_in(self, line: QTreeWidgetItem, pieces: Sequence[Piece]) -> None:
        self._pieces[self._table.indexOfTopLevelItem(line)] = pieces
        spoken = (p.text if p.kind == "kept" else f" [{p.kind}: {p.text}] " for p in pieces)
        line.setData(self._column, Qt.ItemDataRole.AccessibleTextRole, "".join(spoken))

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        self._table.style().drawPrimitive(
            QStyle.PrimitiveElement.PE_PanelItemViewItem, option, painter, self._table
        )
        room, shades = option.rect.adjusted(_MARGIN, 2, -_MARGIN, -2), colours()
        bad, good = (shades.bad, shades.bad_fill), (shades.good, shades.good_fill)
        painter.save()
        left = room.left()
        for text, kind in self._pieces.get(index.row(), ()):
            font = mono_font()
            font.setStrikeOut(kind == "removed")
            font.setUnderline(kind in ("added", "fault"))
            metrics = QFontMetrics(font)
            shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room.right() - left + 2)
            box = QRect(left, room.top(), metrics.horizontalAdvance(shown), room.height())
            pen, fill = {"kept": (shades.text, ""), "added": good}.get(kind, bad)
            if fill:
                painter.fillRect(box, QColor(fill))
            painter.setFont(font)
            painter.setPen(QColor(pen))
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, shown)
            left += box.width()
            if shown != text:
                break
        painter.restore()
