"""A case's checks, each with its result and what it found."""

import re
from collections.abc import Sequence

from PySide6.QtCore import QRect, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QListWidget,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from reviewer.gui.table.model import Index
from reviewer.gui.theme import colours, icon_pixmap, icon_size
from reviewer.gui.widgets.labels import sentence
from reviewer.model.checklist import ChecklistLine
from reviewer.model.result import Cause, CheckStatus

_PADDING = 6
_LONGEST = 6500  # a scorer's answer, target and explanation fit
_LONG_NAME_PART = re.compile(r"[:_](?=\w)|[^\s:_]{20}(?=[a-zA-Z0-9])")  # a line may break after it
_WRAPPED = int(Qt.TextFlag.TextWordWrap) | int(Qt.TextFlag.TextForceLeftToRight)
# The icon, its colour, and the result in words.
_MARKS = {
    CheckStatus.FAIL: ("reject", "bad", "failed"),
    CheckStatus.NOT_RUN: ("held", "bar", "not run"),
    CheckStatus.PASS: ("accept", "good", "passed"),
    CheckStatus.SKIPPED: ("skipped", "muted", "skipped"),
}


def _texts(line: ChecklistLine) -> tuple[str, str]:
    is_plain = line.status in (CheckStatus.FAIL, CheckStatus.PASS)
    title = sentence(line.title, 200) + ("" if is_plain else f" ({_MARKS[line.status][2]})")
    return title, sentence(line.finding.message, _LONGEST) if line.finding else ""


class _LineDelegate(QStyledItemDelegate):
    def __init__(self, view: "Checklist") -> None:
        super().__init__(view)
        self._view = view

    def _boxes(self, row: int) -> list[tuple[QRect, str]]:
        view, left, top = self._view, icon_size() + 2 * _PADDING, _PADDING
        width, boxes = view.viewport().width() - left - _PADDING, []
        for text in filter(None, _texts(view.lines[row])):
            text = _LONG_NAME_PART.sub("\\g<0>\N{ZERO WIDTH SPACE}", text)
            height = view.fontMetrics().boundingRect(0, 0, width, 0, _WRAPPED, text).height()
            boxes.append((QRect(left, top, width, height), text))
            top += height + 1
        return boxes or [(QRect(left, top, width, icon_size()), "")]

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, self._boxes(index.row())[-1][0].bottom() + _PADDING)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        line, palette = self._view.lines[index.row()], colours()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(palette.selection))
        elif option.state & QStyle.StateFlag.State_MouseOver and line.has_place:
            painter.fillRect(option.rect, QColor(palette.hover))
        icon, colour, _ = _MARKS[line.status]
        corner = option.rect.topLeft()
        mark = icon_pixmap(icon, getattr(palette, colour))
        painter.drawPixmap(corner.x() + _PADDING, corner.y() + _PADDING, mark)
        for number, (box, text) in enumerate(self._boxes(index.row())):
            is_dim = number or line.status is CheckStatus.SKIPPED
            painter.setPen(QColor(palette.muted if is_dim else palette.text))
            painter.drawText(box.translated(corner), _WRAPPED, text)


class Checklist(QListWidget):
    chosen = Signal(object)  # a ChecklistLine

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.lines: Sequence[ChecklistLine] = ()
        self.setAccessibleName("Checks")
        self.setItemDelegate(_LineDelegate(self))
        self.setMouseTracking(True)
        self.setResizeMode(self.ResizeMode.Adjust)
        self.setWordWrap(True)  # so that Qt measures the rows again for another width
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemSelectionChanged.connect(self._choose)
        self.clicked.connect(self._choose)

    def show_lines(self, lines: Sequence[ChecklistLine]) -> None:
        if lines != self.lines:
            self.blockSignals(True)
            self.clear()
            self.lines = lines
            self.addItems(
                [
                    f"{_MARKS[each.status][2]}: {'. '.join(filter(None, _texts(each)))}"
                    for each in lines
                ]
            )
            self.blockSignals(False)

    def select(self, finding: Cause) -> None:
        rows = (row for row, line in enumerate(self.lines) if line.finding == finding)
        with QSignalBlocker(self):
            self.setCurrentRow(next(rows, -1))

    def keyboardSearch(self, search: str) -> None:
        """Disabled: letters are review keys here."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose()
        else:
            super().keyPressEvent(event)

    def _choose(self) -> None:
        if self.currentRow() >= 0:
            self.chosen.emit(self.lines[self.currentRow()])
