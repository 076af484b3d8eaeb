"""The table of causes, and the list of the cases behind the chosen figure."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableView, QTableWidget, QTableWidgetItem, QWidget

from reviewer.gui.table.model import Index
from reviewer.gui.theme import colours
from reviewer.gui.widgets.labels import as_html, sentence
from reviewer.model.comparison import Comparison, p_text

_ROOT = QModelIndex()
_MOST_CACHED = 500
_OLD, _NEW = 1, 2


def _style(table: QTableView, name: str) -> None:
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.setObjectName("pairs")
    table.setAccessibleName(name)
    table.setSelectionMode(table.SelectionMode.SingleSelection)
    table.setEditTriggers(table.EditTrigger.NoEditTriggers)
    table.verticalHeader().hide()
    table.verticalHeader().setDefaultSectionSize(round(table.fontMetrics().height() * 1.6))


class _PlaceModel(QAbstractListModel):
    def __init__(self, parent: QWidget, describe: Callable[[int], str]) -> None:
        super().__init__(parent)
        self.places = range(0)
        self._text = lru_cache(_MOST_CACHED)(describe)

    def replace(self, places: range) -> None:
        self.beginResetModel()
        self.places = places
        self._text.cache_clear()
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.places)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        is_text = role == Qt.ItemDataRole.DisplayRole
        return self._text(self.places[index.row()]) if is_text else None


class CaseList(QTableView):
    """A table, because Qt's list lays out every row."""

    moved = Signal()

    def __init__(self, parent: QWidget, describe: Callable[[int], str]) -> None:
        super().__init__(parent)
        self._model = _PlaceModel(self, describe)
        self.setModel(self._model)
        _style(self, "Compared cases")
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().hide()
        self.selectionModel().currentChanged.connect(self.moved)

    @property
    def place(self) -> int | None:
        number = self.currentIndex().row()
        return self._model.places[number] if number >= 0 else None

    def show_places(self, places: range) -> None:
        self._model.replace(places)
        if places:
            self.setCurrentIndex(self._model.index(0))
        else:
            self.moved.emit()

    def keyboardSearch(self, search: str) -> None:
        """Disabled: Qt would read every row."""


class CauseTable(QTableWidget):
    """The current cell is the figure whose cases are listed."""

    chosen = Signal(object, str)  # their places, and what they are

    def __init__(self, parent: QWidget) -> None:
        super().__init__(0, 5, parent)
        _style(self, "Causes")
        self._figures: list[tuple[str, range, range]] = []
        self.setHorizontalHeaderLabels(["Cause", "Old", "New", "Change", "p"])
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.currentCellChanged.connect(self._choose)

    def show_causes(self, result: Comparison) -> None:
        rows = [
            (each.title, str(each.old), str(each.new), each.trend.capitalize(), p_text(each.p))
            for each in result.causes
        ]
        rows.append(("All cases", f"{result.old.cases:,}", f"{result.new.cases:,}", "", ""))
        self._figures = [(each.title, each.old.places, each.new.places) for each in result.causes]
        self._figures.append(("All cases", result.old.places, result.new.places))
        self.setRowCount(0)
        self.setRowCount(len(rows))
        for number, texts in enumerate(rows):
            for column, text in enumerate(texts):
                cell = QTableWidgetItem(sentence(text, 160))
                if column in (_OLD, _NEW):
                    cell.setForeground(QColor(colours().accent))
                self.setItem(number, column, cell)
                cell.setToolTip("" if column else as_html(cell.text()))
        for column in range(1, self.columnCount()):
            gap = 6 * self.fontMetrics().horizontalAdvance("0")
            self.setColumnWidth(column, self.sizeHintForColumn(column) + gap)
        height = self.verticalHeader().defaultSectionSize() * min(len(rows), 7)
        self.setFixedHeight(height + self.horizontalHeader().sizeHint().height() + 6)
        first = min(1, len(result.causes) - 1)
        self.setCurrentCell(first, _NEW if self._figures[first][_NEW] else _OLD)

    def _choose(self, number: int, column: int) -> None:
        if number >= 0:
            title, old, new = self._figures[number]
            is_old = column == _OLD or (column != _NEW and not new)
            self.chosen.emit(old if is_old else new, f"{'Old' if is_old else 'New'}: {title}")
