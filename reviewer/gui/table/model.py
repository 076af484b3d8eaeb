"""A packed array of ids, and a bounded cache of the rows that have been in view."""

from array import array
from collections import OrderedDict
from collections.abc import Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

from reviewer.gui.browse_state import BrowseState
from reviewer.gui.table.columns import DEFAULT_COLUMNS, Cell, Column, InputFit
from reviewer.gui.widgets.labels import as_html
from reviewer.model.filters import field_of
from reviewer.model.item import TableRow

Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole

PAGE_ROWS = 2  # small, since a decision fetches its page again
MOST_PAGES = 512
_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_ROOT = QModelIndex()


class _Page(NamedTuple):
    rows: list[tuple[Cell, ...]]
    revisions: list[object]


class CaseModel(QAbstractTableModel):
    def __init__(self, state: BrowseState) -> None:
        super().__init__(state)
        self._state = state
        self.ids = array("q")
        self.columns: Sequence[Column] = DEFAULT_COLUMNS
        self._input_width = 60
        self._pages: OrderedDict[int, _Page] = OrderedDict()

    def replace(self, ids: "array[int]") -> None:
        self.beginResetModel()
        self.ids = ids
        self._pages.clear()
        self.endResetModel()

    def set_columns(self, columns: Sequence[Column]) -> None:
        """No reset, which would lose the user's place."""
        more = len(columns) - len(self.columns)
        if more > 0:
            self.beginInsertColumns(_ROOT, 1, more)
        elif more < 0:
            self.beginRemoveColumns(_ROOT, 1, -more)
        self.columns = columns
        self._pages.clear()
        if more > 0:
            self.endInsertColumns()
        elif more < 0:
            self.endRemoveColumns()
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(columns) - 1)

    def extend(self, ids: "array[int]") -> None:
        self.beginInsertRows(_ROOT, len(self.ids), len(self.ids) + len(ids) - 1)
        self._pages.pop(len(self.ids) // PAGE_ROWS, None)
        self.ids += ids
        self.endInsertRows()

    def clear_cache(self) -> None:
        """The view then repaints. A signal for every row would make Qt walk them all."""
        self._pages.clear()

    def drop_changed(self, in_view: range) -> None:
        """Keep only the pages in view whose cases have not been reviewed since they were read."""
        numbers = range(in_view.start // PAGE_ROWS, (in_view.stop - 1) // PAGE_ROWS + 1)
        now = self._state.revisions(self.ids[numbers.start * PAGE_ROWS : numbers.stop * PAGE_ROWS])
        self._pages = OrderedDict(
            (number, page)
            for number in numbers
            if (page := self._pages.get(number))
            and page.revisions == [now.get(id) for id in self._ids_of(number)]
        )

    def set_input_width(self, characters: int) -> None:
        """How much of an input fits, so that it can be cut with its fault in view."""
        if characters != self._input_width:
            self._input_width = characters
            self.clear_cache()

    def cells(self, row: int) -> tuple[Cell, ...]:
        number, place = divmod(row, PAGE_ROWS)
        if number not in self._pages:
            self._pages[number] = self._fetch(number)
            if len(self._pages) > MOST_PAGES:
                self._pages.popitem(last=False)
        return self._pages[number].rows[place]

    def _ids_of(self, page: int) -> "array[int]":
        return self.ids[page * PAGE_ROWS : (page + 1) * PAGE_ROWS]

    def _fetch(self, number: int) -> _Page:
        ids, paths = self._ids_of(number), [*filter(None, (field_of(c.name) for c in self.columns))]
        revisions = self._state.revisions(ids)  # first, so that a change meanwhile is noticed
        rows = self._state.table_rows(ids, paths)
        return _Page(
            [self._cells_of(rows.get(id)) for id in ids],
            [revisions.get(id) if id in rows else None for id in ids],
        )

    def _cells_of(self, row: TableRow | None) -> tuple[Cell, ...]:
        if row is None:
            return (Cell(),) * len(self.columns)
        fit = InputFit(self._input_width, self._state.query.search)
        first, *rest = (column.cell(row, fit) for column in self.columns)
        return first._replace(is_noted=bool(row.note or row.has_comments)), *rest

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.ids)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _FLAGS if index.isValid() else Qt.ItemFlag.NoItemFlags

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role not in (_Role.DisplayRole, _Role.ToolTipRole) or not index.isValid():
            return None
        cell = self.cells(index.row())[index.column()]
        if role == _Role.DisplayRole:
            return cell.text
        if cell.is_noted:
            return as_html(f"{cell.text}\nIt has a note or comments.")
        return as_html(cell.text) if cell.text else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole
    ) -> Any:
        if role == _Role.DisplayRole and orientation is Qt.Orientation.Horizontal:
            return self.columns[section].title
        if role == _Role.ToolTipRole and orientation is Qt.Orientation.Horizontal:
            return as_html(self.columns[section].title)
        return None
