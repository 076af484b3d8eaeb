"""A tree of titles with their counts, and optional bars that make it a chart."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractListModel, QModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QResizeEvent,
)
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from reviewer.gui.table.model import Index
from reviewer.gui.theme import colours, icon_pixmap, icon_size
from reviewer.gui.widgets.labels import as_html, elide_mode

_ROOT = QModelIndex()
INSET = 8
_BAR_ROOM = 7


class CountEntry(NamedTuple):
    value: Any
    title: str
    cases: int | None  # None makes it a link
    is_active: bool = False
    share: float | None = None  # the length of its bar
    is_opened: bool | None = None  # None where it has no branches
    is_branch: bool = False  # of the entry above it


class _CountModel(QAbstractListModel):
    entries: Sequence[CountEntry] = ()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.entries)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        entry = self.entries[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            cases = "" if entry.cases is None else f", {entry.cases:,}"
            opened = {None: "", True: ", expanded", False: ", collapsed"}[entry.is_opened]
            return entry.title + cases + ", chosen" * entry.is_active + opened
        return as_html(entry.title) if role == Qt.ItemDataRole.ToolTipRole else None


def _layout_of(entry: CountEntry) -> tuple[object, ...]:
    """What its height depends on. Most decisions change none of it."""
    return entry.title, len(str(entry.cases)), entry.is_branch


def _indent(entry: CountEntry) -> int:
    if entry.is_branch:
        return icon_size() + INSET
    return 0 if entry.is_opened is None else icon_size()


class _CountDelegate(QStyledItemDelegate):
    def __init__(self, view: "CountList") -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, self._view.height_of(index.row()))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        view, palette = self._view, colours()
        entry, box = view.entries[index.row()], option.rect.adjusted(1, 1, -1, -1)
        is_hovered = option.state & QStyle.StateFlag.State_MouseOver
        is_focused = view.hasFocus() and index == view.currentIndex()
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        fill = (
            palette.selection if entry.is_active else palette.hover if is_hovered else "transparent"
        )
        painter.setBrush(QColor(fill))
        painter.setPen(QColor(palette.accent if is_focused else "transparent"))
        painter.drawRoundedRect(box, 5, 5)
        line = box.adjusted(INSET + _indent(entry), 0, -INSET, 0)
        if entry.share is not None:
            bar = QRect(line.left(), line.bottom() - 7, max(4, int(line.width() * entry.share)), 4)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(palette.bar))
            painter.drawRoundedRect(bar, 2, 2)
        line.setHeight(view.line_height() - 2)
        if entry.is_opened is not None:
            arrow = icon_pixmap(f"chevron-{'down' if entry.is_opened else 'right'}", palette.muted)
            painter.drawPixmap(box.left() + 4, line.center().y() - icon_size() // 2 + 1, arrow)
        painter.setFont(view.font_of(entry.is_active))
        middle = Qt.AlignmentFlag.AlignVCenter
        if entry.cases is not None:
            painter.setPen(QColor(palette.muted))
            painter.drawText(line, middle | Qt.AlignmentFlag.AlignRight, f"{entry.cases:,}")
        painter.setPen(QColor(palette.accent if entry.cases is None else palette.text))
        for text in view.lines_of(entry):
            painter.drawText(line, middle, text)
            line.translate(0, view.fontMetrics().height())
        painter.restore()


class CountList(QListView):
    chosen = Signal(object)
    toggled = Signal(object)  # an entry is to be opened or closed

    def __init__(
        self, parent: QWidget, name: str, most_rows: int | None = None, *, most_lines: int = 1
    ) -> None:
        """As high as its entries. Past `most_rows` it scrolls, and with 0 it takes any room."""
        super().__init__(parent, uniformItemSizes=most_lines == 1)
        self._model, self._most_rows, self._most_lines = _CountModel(self), most_rows, most_lines
        self._lines: dict[tuple[str, int], list[str]] = {}
        self._heights: list[int] = []
        self.setObjectName("entries")
        self.setAccessibleName(name)
        self.setModel(self._model)
        self.setItemDelegate(_CountDelegate(self))
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        if most_rows is None:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.clicked.connect(lambda index: self.chosen.emit(self.entries[index.row()]))

    @property
    def entries(self) -> Sequence[CountEntry]:
        return self._model.entries

    def line_height(self) -> int:
        return round(self.fontMetrics().height() * 1.7)

    def height_of(self, row: int) -> int:
        return self._heights[row]

    def font_of(self, is_active: bool) -> QFont:
        font = QFont(self.font())
        font.setWeight(QFont.Weight.DemiBold if is_active else QFont.Weight.Normal)
        return font

    def lines_of(self, entry: CountEntry) -> list[str]:
        """Measured in bold, so that choosing an entry moves nothing."""
        digits = 0 if entry.cases is None else len(f"{entry.cases:,}") + 1
        room = self.viewport().width() - 2 - 2 * INSET - _indent(entry)
        room -= digits * self.fontMetrics().horizontalAdvance("0")
        if (entry.title, room) not in self._lines:
            metrics = QFontMetrics(self.font_of(is_active=True))
            self._lines[entry.title, room] = _wrapped(entry.title, metrics, room, self._most_lines)
        return self._lines[entry.title, room]

    def show_entries(self, shown: Iterable[CountEntry]) -> None:
        entries = list(shown)
        if entries == self.entries:
            return
        was_active = [each.value for each in self.entries if each.is_active]
        if len(entries) == len(self.entries):
            before, self._model.entries = self.entries, entries
            if list(map(_layout_of, before)) != list(map(_layout_of, entries)):
                self._measure()
            for row, (old, new) in enumerate(zip(before, entries, strict=True)):
                if old != new:
                    self.update(self._model.index(row))
        else:
            row, scrolled = self.currentIndex().row(), self.verticalScrollBar().value()
            self._model.beginResetModel()
            self._model.entries, self._heights = entries, list(map(self.height_for, entries))
            self._model.endResetModel()
            self.restyle()
            self.setCurrentIndex(self._model.index(min(row, len(entries) - 1)))
            self.verticalScrollBar().setValue(scrolled)
        for row, entry in enumerate(entries):
            if entry.is_active and entry.value not in was_active:
                self.setCurrentIndex(self._model.index(row))

    def restyle(self) -> None:
        self._lines.clear()
        self._heights = list(map(self.height_for, self.entries))
        self.doItemsLayout()
        if self._most_rows != 0:
            self.setFixedHeight(sum(self._heights[: self._most_rows]))

    def height_for(self, entry: CountEntry) -> int:
        more_lines = len(self.lines_of(entry)) - 1 if self._most_lines > 1 else 0
        bar = 0 if entry.share is None else _BAR_ROOM
        return self.line_height() + more_lines * self.fontMetrics().height() + bar

    def _measure(self) -> None:
        if self._heights != list(map(self.height_for, self.entries)):
            self.restyle()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._measure()

    def keyboardSearch(self, search: str) -> None:
        """Disabled: letters are review keys here."""

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        place = event.position().toPoint()
        row = self.indexAt(place).row()
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if row >= 0 and self.entries[row].is_opened is not None and place.x() < INSET + icon_size():
            self.toggled.emit(self.entries[row])
        else:
            super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row, key = self.currentIndex().row(), event.key()
        if row >= 0 and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.chosen.emit(self.entries[row])
        elif row >= 0 and key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            if self.entries[row].is_opened is (key == Qt.Key.Key_Left):
                self.toggled.emit(self.entries[row])
        else:
            super().keyPressEvent(event)


def _wrapped(title: str, metrics: QFontMetrics, room: int, most_lines: int) -> list[str]:
    """Broken after a space, or else within a name. Only the last line can lose anything."""
    lines: list[str] = []
    while len(lines) < most_lines - 1 and metrics.horizontalAdvance(title) > room:
        ends = range(1, len(title) + 1)
        fitting = title[: next(n for n in ends if metrics.horizontalAdvance(title[:n]) > room) - 1]
        after_space = title.rfind(" ", 0, len(fitting) + 1) + 1
        end = after_space or max(map(fitting.rfind, ":_-/.")) + 1 or len(fitting) or 1
        lines.append(title[:end])
        title = title[end:]
    return [*lines, metrics.elidedText(title, elide_mode(title), room)]
