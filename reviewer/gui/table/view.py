"""The table on screen. Nothing here may walk all rows or the whole selection."""

from array import array
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QItemSelectionModel, QModelIndex, QRect, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QFontMetrics,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
)
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from reviewer.gui.table.model import CaseModel, Index
from reviewer.gui.theme import colours, icon_pixmap, icon_size, mono_font
from reviewer.gui.widgets.labels import elide_mode
from reviewer.model.display import MARKER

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
        self._delegate = CellDelegate(self, model)
        self.setAccessibleName("Cases")
        self.setModel(model)
        self.setItemDelegate(self._delegate)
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
        model.columnsInserted.connect(self._select_whole_rows)
        self.restyle()

    def _select_whole_rows(self) -> None:
        """Qt leaves a new column out of the selection."""
        selection = self.selectionModel()
        selection.select(selection.selection(), _Select.Select | _Select.Rows)

    def restyle(self) -> None:
        self._delegate.restyle()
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
        self._delegate.focused_row = self.row if self.hasFocus() else -1
        super().paintEvent(event)
        if not self.cases.ids:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(colours().muted))
                flags = int(Qt.AlignmentFlag.AlignCenter) | int(Qt.TextFlag.TextWordWrap)
                painter.drawText(self.viewport().rect(), flags, self._message)


PADDING = 8
_ALIGNMENT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft
_FLAGS = int(_ALIGNMENT) | int(Qt.TextFlag.TextSingleLine) | int(Qt.TextFlag.TextForceLeftToRight)
_SELECTED = QStyle.StateFlag.State_Selected
_TEXTS_KEPT = 1024


class _Piece(NamedTuple):
    text: str
    width: int
    is_marker: bool


class CellDelegate(QStyledItemDelegate):
    """Asks the model once for each cell, where Qt's own delegate asks seven times."""

    def __init__(self, parent: QWidget, model: CaseModel) -> None:
        super().__init__(parent)
        self._model = model
        self.focused_row = -1
        self.restyle()

    def restyle(self) -> None:
        self._palette = {name: QColor(value) for name, value in colours()._asdict().items()}
        self._fonts = QApplication.font(), mono_font()
        self._metrics = [QFontMetrics(font) for font in self._fonts]
        self._pieces = lru_cache(_TEXTS_KEPT)(self._fitted)
        self._icon = icon_size()
        self._icons: dict[tuple[str, str], QPixmap] = {}

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, column, rect, palette = index.row(), index.column(), option.rect, self._palette
        left, top, width, height = rect.x(), rect.y(), rect.width(), rect.height()
        right = left + width - PADDING // 2
        if option.state & _SELECTED:
            painter.fillRect(rect, palette["selection"])
        if column == 0 and row == self.focused_row:
            painter.fillRect(left, top, 3, height, palette["accent"])
        painter.fillRect(left, top + height - 1, width, 1, palette["rule"])
        text, icon, colour = self._model.cell(row, column)
        left += PADDING
        if icon:
            if (icon, colour) not in self._icons:
                self._icons[icon, colour] = icon_pixmap(icon, palette[colour].name())
            painter.drawPixmap(left, top + (height - self._icon) // 2, self._icons[icon, colour])
            left += self._icon + 6
        if not text:
            return
        is_exact = self._model.columns[column].is_exact
        painter.setFont(self._fonts[is_exact])
        for piece in self._pieces(text, is_exact, right - left):
            if piece.is_marker:
                inset = (height - self._metrics[is_exact].height()) // 2
                painter.fillRect(
                    left, top + inset, piece.width, height - 2 * inset, palette["marker_fill"]
                )
            painter.setPen(palette["marker" if piece.is_marker else "text"])
            painter.drawText(QRect(left, top, max(0, right - left), height), _FLAGS, piece.text)
            left += piece.width

    def _fitted(self, text: str, is_exact: bool, room: int) -> list[_Piece]:
        metrics = self._metrics[is_exact]
        cut = Qt.TextElideMode.ElideRight if is_exact else elide_mode(text)
        shown = metrics.elidedText(text, cut, room)
        plain, markers = MARKER.split(shown), [*MARKER.findall(shown), ""]
        return [
            _Piece(piece, metrics.horizontalAdvance(piece), bool(is_marker))
            for pair in zip(plain, markers, strict=True)
            for is_marker, piece in enumerate(pair)
            if piece
        ]
