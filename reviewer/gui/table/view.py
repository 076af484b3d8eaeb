"""The table on screen. Nothing here may walk all rows or the whole selection."""

from array import array

from PySide6.QtCore import QItemSelectionModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QFontMetrics, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView, QWidget

from reviewer.gui.table.cells import PADDING, CellPainter
from reviewer.gui.table.model import CaseModel, Index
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
        self._painter = CellPainter(self, model)
        self.setAccessibleName("Cases")
        self.setModel(model)
        self.setItemDelegate(self._painter)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerItem)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            # A header that shares the selection asks about every selected cell when it paints.
            header.setSelectionModel(QItemSelectionModel(model, header))
        self.selectionModel().selectionChanged.connect(self.selected)
        self.restyle()

    def restyle(self) -> None:
        self._painter.restyle()
        height = max(self.fontMetrics().height(), QFontMetrics(mono_font()).height())
        self.verticalHeader().setDefaultSectionSize(round(height * 1.85))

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

    def characters_in(self, column: int) -> int:
        width = QFontMetrics(mono_font()).horizontalAdvance("0" * 100) / 100
        return max(12, int((self.columnWidth(column) - 2 * PADDING) / width))

    def show_message(self, text: str) -> None:
        """What stands in place of rows when there are none."""
        self._message = text
        self.setAccessibleDescription(text)
        self.viewport().update()

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if current.row() != previous.row():
            self.moved.emit()

    def keyboardSearch(self, search: str) -> None:
        """An unbound letter would read a whole column."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Rows are what is chosen, so the keys for moving between columns scroll."""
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
            return self.cases.index(0 if action.name == "MoveHome" else len(self.cases.ids) - 1, 0)
        return super().moveCursor(action, modifiers)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        self._painter.focused_row = self.row if self.hasFocus() else -1
        super().paintEvent(event)
        if not self.cases.ids:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(colours().muted))
                flags = int(Qt.AlignmentFlag.AlignCenter) | int(Qt.TextFlag.TextWordWrap)
                painter.drawText(self.viewport().rect(), flags, self._message)
