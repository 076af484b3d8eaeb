"""A list of titles with their counts, and optional bars that make it a chart."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractListModel, QModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from reviewer.gui.table.model import Index
from reviewer.gui.theme import colours
from reviewer.gui.widgets.labels import as_html, elide_mode

_ROOT = QModelIndex()
INSET = 8


class CountEntry(NamedTuple):
    value: Any
    title: str
    cases: int
    is_active: bool
    share: float | None = None  # the length of its bar


class _CountModel(QAbstractListModel):
    entries: Sequence[CountEntry] = ()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.entries)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        entry = self.entries[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return f"{entry.title}, {entry.cases:,}" + ", chosen" * entry.is_active
        return as_html(entry.title) if role == Qt.ItemDataRole.ToolTipRole else None


class _CountDelegate(QStyledItemDelegate):
    def __init__(self, view: "CountList") -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, self._view.entry_height())

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry, palette = self._view.entries[index.row()], colours()
        box = option.rect.adjusted(1, 1, -1, -1)
        is_hovered = option.state & QStyle.StateFlag.State_MouseOver
        is_focused = self._view.hasFocus() and index == self._view.currentIndex()
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        fill = (
            palette.selection if entry.is_active else palette.hover if is_hovered else "transparent"
        )
        painter.setBrush(QColor(fill))
        painter.setPen(QColor(palette.accent if is_focused else "transparent"))
        painter.drawRoundedRect(box, 5, 5)
        line = box.adjusted(INSET, 0, -INSET, 0)
        if entry.share is not None:
            bar = QRect(line.left(), line.bottom() - 7, max(4, int(line.width() * entry.share)), 4)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(palette.bar))
            painter.drawRoundedRect(bar, 2, 2)
            line.adjust(0, 0, 0, -8)
        font, number = QFont(self._view.font()), f"{entry.cases:,}"
        font.setWeight(QFont.Weight.DemiBold if entry.is_active else QFont.Weight.Normal)
        painter.setFont(font)
        metrics, middle = painter.fontMetrics(), Qt.AlignmentFlag.AlignVCenter
        painter.setPen(QColor(palette.muted))
        painter.drawText(line, middle | Qt.AlignmentFlag.AlignRight, number)
        room = line.width() - metrics.horizontalAdvance(number) - INSET
        painter.setPen(QColor(palette.text))
        painter.drawText(
            line, middle, metrics.elidedText(entry.title, elide_mode(entry.title), room)
        )
        painter.restore()


class CountList(QListView):
    chosen = Signal(object)

    def __init__(self, parent: QWidget, name: str, most_rows: int | None) -> None:
        """With no limit on its rows, it is a chart and takes the room that is left."""
        super().__init__(parent, uniformItemSizes=True)
        self._model, self._most_rows = _CountModel(self), most_rows
        self.setObjectName("entries")
        self.setAccessibleName(name)
        self.setModel(self._model)
        self.setItemDelegate(_CountDelegate(self))
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.clicked.connect(lambda index: self.chosen.emit(self.entries[index.row()]))

    @property
    def entries(self) -> Sequence[CountEntry]:
        return self._model.entries

    def entry_height(self) -> int:
        return round(self.fontMetrics().height() * 1.7) + (0 if self._most_rows else 7)

    def show_entries(self, shown: Iterable[CountEntry]) -> None:
        entries = list(shown)
        was_active = [each.value for each in self.entries if each.is_active]
        if len(entries) == len(self.entries):
            self._model.entries = entries
            self.viewport().update()
        else:
            row, scrolled = self.currentIndex().row(), self.verticalScrollBar().value()
            self._model.beginResetModel()
            self._model.entries = entries
            self._model.endResetModel()
            self.restyle()
            self.setCurrentIndex(self._model.index(min(row, len(entries) - 1)))
            self.verticalScrollBar().setValue(scrolled)
        for row, entry in enumerate(entries):
            if entry.is_active and entry.value not in was_active:
                self.setCurrentIndex(self._model.index(row))

    def restyle(self) -> None:
        self.doItemsLayout()
        if self._most_rows:
            self.setFixedHeight(self.entry_height() * min(len(self.entries), self._most_rows))

    def keyboardSearch(self, search: str) -> None:
        """Disabled: letters are review keys here."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_choice = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)
        if is_choice and self.currentIndex().isValid():
            self.chosen.emit(self.entries[self.currentIndex().row()])
        else:
            super().keyPressEvent(event)
