"""A file's first records, with what the chosen check makes of each."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QBrush, QColor, QIcon, QKeyEvent, QPainter, QPixmap, QResizeEvent
from PySide6.QtWidgets import QTableWidget, QTableWidgetItem, QWidget

from reviewer.gui.theme import colours
from reviewer.gui.widgets.labels import as_html, readable
from reviewer.model.case import Case
from reviewer.model.display import one_line
from reviewer.model.result import Outcome
from reviewer.services.opening import Grid

_NARROWEST, _WIDEST, _RESULT_WIDTH = 9, 34, 11  # in characters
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
        self._first: str | None = None
        self.setObjectName("records")
        self.setAccessibleName("First records")
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setCornerButtonEnabled(False)
        results = self.verticalHeader()  # so that they stay in view
        results.hide()
        results.setDefaultSectionSize(self.fontMetrics().lineSpacing() + 10)
        results.setFixedWidth(_RESULT_WIDTH * self.fontMetrics().horizontalAdvance("0"))
        results.setSectionResizeMode(results.ResizeMode.Fixed)
        results.setTextElideMode(Qt.TextElideMode.ElideRight)
        header = self.horizontalHeader()
        header.setDefaultAlignment(_LEFT)
        header.setTextElideMode(Qt.TextElideMode.ElideLeft)
        header.setHighlightSections(False)
        header.setStretchLastSection(True)
        header.sectionClicked.connect(self.chosen)
        self.cellClicked.connect(lambda _, column: self.chosen.emit(column))

    def show_grid(self, grid: Grid, titles: Mapping[str, str]) -> None:
        self._paths, self._titles, self._broken, self._marked = grid.paths, titles, grid.broken, {}
        self.clear()
        self.setRowCount(len(grid.rows))
        self.setColumnCount(len(grid.paths))
        digit = self.fontMetrics().horizontalAdvance("0")
        for column, path in enumerate(grid.paths):
            texts = [row[column] or "" for row in grid.rows]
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
            column, title = self._paths.index(path), one_line(self._titles[path], 80)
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
        self._marked, self._first = marked, first
        self._scroll_to_first()

    def show_cases(self, cases: Sequence[Case]) -> None:
        theme = colours()
        tones = {Outcome.CLEAR: theme.good, Outcome.HELD: theme.bar, Outcome.INVALID: theme.bad}
        icons = {outcome: _dot(colour) for outcome, colour in tones.items()}
        for row in range(self.rowCount()):
            outcome, tip = Outcome.INVALID, self._broken.get(row, "")
            if row < len(cases):
                outcome, cause = cases[row].result.outcome, cases[row].result.cause
                tip = tip or (f"{cause.title}. {cause.message}" if cause else "")
                tip += " It differs from what is expected." * (cases[row].agrees is False)
            item = _item(outcome.capitalize(), tip.strip())
            item.setIcon(icons[outcome])
            self.setVerticalHeaderItem(row, item if cases or tip else QTableWidgetItem())
        self.verticalHeader().setVisible(bool(cases or self._broken))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentColumn() >= 0:
            self.chosen.emit(self.currentColumn())
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.horizontalScrollBar().setValue(0)  # it may have been scrolled for a narrower view
        self._scroll_to_first()

    def _scroll_to_first(self) -> None:
        if self._first in self._paths:
            self.updateGeometries()
            self.scrollTo(self.model().index(max(self.rowAt(0), 0), self._paths.index(self._first)))


def _dot(colour: str) -> QIcon:
    pixmap = QPixmap(32, 32)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawEllipse(8, 8, 16, 16)
    return QIcon(pixmap)


def _item(text: str, tip: str) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    if tip:
        item.setToolTip(as_html(readable(tip[:600])))
    return item
