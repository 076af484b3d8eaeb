"""One table of a summary. A click or Enter opens the cases behind a figure."""

from functools import partial
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from reviewer.gui.summary.cell_painter import CellPainter
from reviewer.gui.widgets.controls import Menu
from reviewer.gui.widgets.labels import as_html
from reviewer.model.summary import Cell, SummaryTable, Word

Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_NO_PARENT = QModelIndex()
_WIDEST_LABEL = 56  # characters


class FigureModel(QAbstractTableModel):
    table = SummaryTable("", [], [])

    def cell(self, index: Index) -> Cell:
        return self.table.rows[index.row()][index.column()] if index.isValid() else Cell()

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: Index = _NO_PARENT) -> int:
        return len(self.table.headings)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        cell = self.cell(index)
        if role == _Role.ToolTipRole and cell.figures:
            label = str(self.table.rows[index.row()][0])
            return as_html("\n".join([label, *map(str, cell.figures)]))
        return str(cell) if role in (_Role.DisplayRole, _Role.AccessibleTextRole) else None

    def headerData(self, at: int, along: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if role not in (_Role.DisplayRole, _Role.ToolTipRole):
            return None
        is_column = along is Qt.Orientation.Horizontal
        text = self.table.headings[at] if is_column else str(self.table.rows[at][0])
        return text if role == _Role.DisplayRole else as_html(text)


class FigureTable(QTableView):
    """As high as its rows, since the page scrolls."""

    opened = Signal(object)  # a Figure
    moved_to = Signal(QPoint)  # the current cell

    def __init__(self, parent: QWidget, name: str) -> None:
        super().__init__(parent, showGrid=False)
        self.setTabKeyNavigation(False)
        self.setMouseTracking(True)
        self.setObjectName("figures")
        self.setAccessibleName(name)
        self.figures, self.painter = FigureModel(self), CellPainter(self.font())
        self.pointed: Word | None = None
        self._widths: list[int] = []
        self.setModel(self.figures)
        self.setItemDelegate(_CellDelegate(self))
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setCornerButtonEnabled(False)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
            header.setSectionsClickable(False)
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.verticalHeader().hide()
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)

    def show_table(self, table: SummaryTable) -> None:
        current = self.currentIndex()
        self.figures.beginResetModel()
        self.figures.table = table
        self.figures.endResetModel()
        kept = self.figures.index(current.row(), current.column())
        self.setCurrentIndex(kept if kept.isValid() else self.figures.index(0, 0))
        self.restyle()

    def restyle(self) -> None:
        table, self.painter = self.figures.table, CellPainter(self.font())
        character, header = self.fontMetrics().horizontalAdvance("0"), self.horizontalHeader()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 12)
        self._widths = [
            max(
                header.sectionSizeHint(at) + character,
                *(
                    min(self.painter.width(row[at]), _WIDEST_LABEL * character)
                    for row in table.rows
                ),
                0,
            )
            for at in range(len(table.headings))
        ]
        self._fit()

    def sizeHint(self) -> QSize:
        return QSize(sum(self._widths) + 2 * self.frameWidth(), self.height())

    def _fit(self) -> None:
        spare = self.width() - self.sizeHint().width()
        widths = list(self._widths)
        if spare < 0 and widths and -spare < widths[0] / 2:  # shorter names, and no scrolling
            widths[0], spare = widths[0] + spare, 0
        for at, width in enumerate(widths):
            self.setColumnWidth(at, width + max(0, spare) // len(widths))
        self.verticalHeader().setFixedWidth(min([self.width() // 3, *widths[:1]]) + 8)
        rows = self.figures.rowCount() * self.verticalHeader().defaultSectionSize()
        bar = self.horizontalScrollBar().sizeHint().height() * (spare < 0)
        heading = self.horizontalHeader().sizeHint().height()
        self.setFixedHeight(heading + rows + bar + 2 * self.frameWidth())
        # In a table that scrolls, the row header has the names, so that they stay in view.
        self.verticalHeader().setVisible(spare < 0)
        self.setColumnHidden(0, spare < 0)
        if spare < 0 and self.currentIndex().column() == 0:
            self.setCurrentIndex(self.currentIndex().siblingAtColumn(1))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
        super().resizeEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Letters are commands."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._open(self.currentIndex())
        else:
            super().keyPressEvent(event)
            self.moved_to.emit(self.visualRect(self.currentIndex()).center())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = event.position().toPoint()
        self.pointed = self._count_at(place)
        opens = self.figures.cell(self.indexAt(place)).figures
        self.viewport().setCursor(
            Qt.CursorShape.PointingHandCursor if opens else Qt.CursorShape.ArrowCursor
        )
        self.viewport().update()

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed = None
        self.viewport().update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Scrolling a cut-off cell into view would move another figure under the pointer."""
        self.setAutoScroll(False)
        super().mousePressEvent(event)
        self.setAutoScroll(True)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        place = event.position().toPoint()
        if event.button() is Qt.MouseButton.LeftButton and self.indexAt(place).isValid():
            if word := self._count_at(place):
                self.opened.emit(word.figure)
            else:
                self._open(self.indexAt(place))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._offer(self.currentIndex())

    def _count_at(self, place: QPoint) -> Word | None:
        index = self.indexAt(place)
        words = self.painter.places(self.figures.cell(index), self.visualRect(index))
        return next((word for word, room in words if word.figure and room.contains(place)), None)

    def _open(self, index: QModelIndex) -> None:
        figures = self.figures.cell(index).figures
        if len(figures) == 1:
            self.opened.emit(figures[0])
        else:
            self._offer(index)

    def _offer(self, index: QModelIndex) -> None:
        if figures := self.figures.cell(index).figures:
            menu = Menu(self)
            for figure in figures:
                menu.addAction(f"List the {figure}", partial(self.opened.emit, figure))
            menu.setActiveAction(menu.actions()[0])
            menu.popup_and_delete(self.viewport().mapToGlobal(self.visualRect(index).bottomLeft()))


class _CellDelegate(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        table = self.parent()
        assert isinstance(table, FigureTable)
        is_current = table.hasFocus() and index == table.currentIndex()
        cell = table.figures.cell(index)
        table.painter.paint(painter, cell, option.rect, table.pointed, is_current)
