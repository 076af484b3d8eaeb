"""A file's first records, with what the chosen check makes of each."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QBrush, QColor, QKeyEvent
from PySide6.QtWidgets import QTableWidget, QTableWidgetItem, QWidget

from reviewer.gui.theme import colours
from reviewer.gui.widgets.labels import as_html, readable, sentence
from reviewer.model.case import Case
from reviewer.model.display import one_line
from reviewer.model.result import Outcome
from reviewer.services.opening import Grid

_NARROWEST, _WIDEST, _RESULT_WIDTH = 9, 34, 20  # in characters
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


class RecordGrid(QTableWidget):
    """Its cells are items, so that drawing never waits for the thread that counts."""

    chosen = Signal(int)  # an index into the grid's paths

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._paths: list[str] = []
        self._titles: Mapping[str, str] = {}
        self._broken: Mapping[int, str] = {}
        self._marked: dict[str, str] = {}
        self.setObjectName("pairs")
        self.setAccessibleName("First records")
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().lineSpacing() + 10)
        header = self.horizontalHeader()
        header.setDefaultAlignment(_LEFT)
        header.setTextElideMode(Qt.TextElideMode.ElideLeft)
        header.setHighlightSections(False)
        header.setStretchLastSection(True)
        header.sectionClicked.connect(self._choose)
        self.cellClicked.connect(lambda _, column: self._choose(column))

    def show_grid(self, grid: Grid, titles: Mapping[str, str]) -> None:
        self._paths, self._titles, self._broken, self._marked = grid.paths, titles, grid.broken, {}
        self.clear()
        self.setRowCount(len(grid.rows))
        self.setColumnCount(len(grid.paths) + 1)
        self.setHorizontalHeaderItem(0, QTableWidgetItem("Result"))
        digit = self.fontMetrics().horizontalAdvance("0")
        self.setColumnWidth(0, _RESULT_WIDTH * digit)
        for column, path in enumerate(grid.paths, 1):
            texts = [row[column - 1] or "" for row in grid.rows]
            for row, text in enumerate(texts):
                self.setItem(row, column, _item(one_line(text[:120]), text))
            self.setHorizontalHeaderItem(column, _item(one_line(titles[path], 80), titles[path]))
            longest = max([len(titles[path]) + 2, *map(len, texts)])
            self.setColumnWidth(column, (max(_NARROWEST, min(longest, _WIDEST)) + 2) * digit)

    def mark(self, roles: Mapping[str, str], first: str | None) -> None:
        """`roles` says by path what a column is read as. `first` is tinted and brought in view."""
        marked = {path: role for path, role in roles.items() if path in self._paths}
        if marked == self._marked:
            return
        for path in marked.keys() | self._marked.keys():
            column, title = self._paths.index(path) + 1, one_line(self._titles[path], 80)
            if heading := self.horizontalHeaderItem(column):
                role = marked.get(path, title)
                is_evident = role.casefold() in title.casefold()
                heading.setText(title if is_evident else f"{title} ({one_line(role, 20)})")
                wanted = self.horizontalHeader().sectionSizeHint(column) + 8
                self.setColumnWidth(column, max(self.columnWidth(column), min(wanted, 400)))
            tint = QBrush(QColor(colours().selection)) if path == first else QBrush()
            for row in range(self.rowCount()):
                if item := self.item(row, column):
                    item.setBackground(tint)
        self._marked = marked
        if first in self._paths:
            self.scrollTo(self.model().index(self.rowAt(0), self._paths.index(first) + 1))

    def show_cases(self, cases: Sequence[Case]) -> None:
        theme = colours()
        tones = {Outcome.CLEAR: theme.good, Outcome.HELD: theme.warn, Outcome.INVALID: theme.bad}
        for row in range(self.rowCount()):
            text = tip = self._broken.get(row, "")
            outcome = Outcome.INVALID
            if row < len(cases):
                outcome, cause = cases[row].result.outcome, cases[row].result.cause
                text = f"{outcome.capitalize()}: {cause.title}" if cause else outcome.capitalize()
                text += "; differs from expected" * (cases[row].agrees is False)
                tip = tip or f"{text}\n{cause.message if cause else ''}".strip()
            item = _item(sentence(text), tip)
            item.setForeground(QColor(tones[outcome]))
            self.setItem(row, 0, item)
        self.setColumnHidden(0, not cases and not self._broken)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._choose(self.currentColumn())
        else:
            super().keyPressEvent(event)

    def _choose(self, column: int) -> None:
        if column > 0:
            self.chosen.emit(column - 1)


def _item(text: str, tip: str) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    if tip:
        item.setToolTip(as_html(readable(tip[:600])))
    return item
