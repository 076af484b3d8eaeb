"""The table on screen. Nothing here may walk all rows or the whole selection."""

from array import array
from bisect import bisect_right
from operator import itemgetter

from PySide6.QtCore import QItemSelectionModel, QModelIndex, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QFontMetrics,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QTableView,
    QWidget,
)

from reviewer.gui.table.model import CaseModel, Index
from reviewer.gui.table.row_painter import PADDING, ColumnPlace, RowGeometry, RowLook, RowPainter
from reviewer.gui.theme import colours, mono_font

_Select = QItemSelectionModel.SelectionFlag
_ROWS_AHEAD = 2
_ENDS = Qt.Key.Key_Home, Qt.Key.Key_End


class CaseTable(QTableView):
    moved = Signal()  # the current row is another one, or none
    selected = Signal()

    def __init__(self, parent: QWidget, model: CaseModel) -> None:
        super().__init__(parent)
        self.cases = model
        self._message = ""
        self._wraps = False
        self.setAccessibleName("Cases")
        self.setModel(model)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerItem)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            # A header that shares the selection asks about every selected cell when it paints.
            header.setSelectionModel(QItemSelectionModel(model, header))
        self.selectionModel().selectionChanged.connect(self.selected)
        model.columnsInserted.connect(self._select_whole_rows)
        self.restyle()

    def _select_whole_rows(self) -> None:
        """Qt leaves a new column out of the selection."""
        selection = self.selectionModel()
        selection.select(selection.selection(), _Select.Select | _Select.Rows)

    def restyle(self) -> None:
        self._painter = RowPainter()
        height = max(self.fontMetrics().height(), QFontMetrics(mono_font()).height())
        self.verticalHeader().setDefaultSectionSize(round(height * (2.3 if self._wraps else 1.7)))

    def set_wrapping(self, wraps: bool) -> None:
        """Make the rows tall enough for two lines."""
        if wraps != self._wraps:
            self._wraps = wraps
            self.restyle()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """A notice that takes the table's last lines must not hide the current row."""
        top = self.rowViewportPosition(self.row)
        super().resizeEvent(event)
        if event.size().height() - self.rowHeight(self.row) < top < event.oldSize().height():
            self.scrollTo(self.cases.index(self.row, max(0, self.columnAt(0))))

    @property
    def row(self) -> int:
        """The current row, or -1."""
        return self.currentIndex().row()

    @property
    def current_id(self) -> int | None:
        return self.cases.ids[self.row] if self.row >= 0 else None

    def go_to(self, row: int) -> None:
        if not 0 <= row < len(self.cases.ids):
            return
        sideways = self.horizontalScrollBar().value()
        index = self.cases.index(row, 0)
        self.selectionModel().setCurrentIndex(index, _Select.ClearAndSelect | _Select.Rows)
        if self.viewport().height() > (2 + _ROWS_AHEAD) * self.rowHeight(row):
            self.scrollTo(self.cases.index(min(row + _ROWS_AHEAD, len(self.cases.ids) - 1), 0))
        self.scrollTo(index)
        self.horizontalScrollBar().setValue(sideways)

    def selected_count(self) -> int:
        return sum(end - start for start, end in self._ranges())

    def selected_ids(self) -> "array[int]":
        ids = array("q")
        for start, end in self._ranges():
            ids += self.cases.ids[start:end]
        return ids

    def _ranges(self) -> list[tuple[int, int]]:
        selection = self.selectionModel().selection()
        spans = (selection.at(number) for number in range(selection.count()))
        ranges, reached = [], 0
        for top, bottom in sorted((span.top(), span.bottom()) for span in spans):
            if bottom >= reached:
                ranges.append((max(top, reached), bottom + 1))
                reached = bottom + 1
        return ranges

    def characters_in(self, pixels: int) -> int:
        width = QFontMetrics(mono_font()).horizontalAdvance("0" * 100) / 100
        return max(12, int((pixels - 2 * PADDING) / width))

    def show_message(self, text: str) -> None:
        """The text that an empty table shows."""
        self._message = text
        self.setAccessibleDescription(text)
        self.viewport().update()

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if current.row() != previous.row():
            self.moved.emit()

    def keyboardSearch(self, search: str) -> None:
        """Disabled: Qt would read a whole column for an unbound letter."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Whole rows are selected, so Left and Right scroll sideways."""
        bar = self.horizontalScrollBar()
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            bar.setValue(bar.value() + (80 if event.key() == Qt.Key.Key_Right else -80))
        elif event.key() in _ENDS and event.modifiers() == Qt.KeyboardModifier.ControlModifier:
            self.go_to(0 if event.key() == Qt.Key.Key_Home else len(self.cases.ids) - 1)
        else:
            super().keyPressEvent(event)

    def moveCursor(
        self, action: QAbstractItemView.CursorAction, modifiers: Qt.KeyboardModifier
    ) -> QModelIndex:
        if action in (self.CursorAction.MoveHome, self.CursorAction.MoveEnd):
            is_home = action is self.CursorAction.MoveHome
            return self.cases.index(0 if is_home else len(self.cases.ids) - 1, 0)
        return super().moveCursor(action, modifiers)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt would call into Python for every cell, and twice more for its flags and span."""
        geometry, rows, ranges = self._row_geometry(), self.rows_in_view(), self._ranges()
        focused = self.row if self.hasFocus() else -1
        with QPainter(self.viewport()) as painter:
            top = self.rowViewportPosition(rows.start) if rows else 0
            for row in rows:
                after = bisect_right(ranges, row, key=itemgetter(0))
                is_selected = after > 0 and row < ranges[after - 1][1]
                look = RowLook(self.cases.cells(row), is_selected, row == focused, geometry)
                painter.drawPixmap(0, top, self._painter.picture(look, 2 * len(rows)))
                top += geometry.height
            painter.fillRect(0, top, geometry.width, self.height(), QColor(colours().surface))
            if not self.cases.ids:
                painter.setPen(QColor(colours().muted))
                flags = int(Qt.AlignmentFlag.AlignCenter) | int(Qt.TextFlag.TextWordWrap)
                painter.drawText(
                    self.viewport().rect().adjusted(16, 0, -16, 0), flags, self._message
                )

    def rows_in_view(self) -> range:
        first = max(0, self.rowAt(0))
        lines = self.viewport().height() // self.verticalHeader().defaultSectionSize() + 1
        return range(first, min(first + lines, len(self.cases.ids)))

    def _row_geometry(self) -> RowGeometry:
        width = self.viewport().width()
        places = (
            ColumnPlace(at, self.columnViewportPosition(at), self.columnWidth(at), each.is_exact)
            for at, each in enumerate(self.cases.columns)
        )
        in_view = tuple(each for each in places if each.width and -each.width < each.left < width)
        height = self.verticalHeader().defaultSectionSize()
        return RowGeometry(width, height, self.devicePixelRatioF(), in_view)
