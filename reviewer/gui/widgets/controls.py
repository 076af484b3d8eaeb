"""Layout helpers and the small widgets that panels and dialogs share."""

from collections.abc import Callable, Sequence
from html import escape
from typing import Any

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QTreeWidget,
    QVBoxLayout,
    QWidget,
)

from reviewer.gui.theme import set_icon
from reviewer.gui.widgets.labels import plain_label, sentence

LayoutItem = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""With a number, it stretches by that much. None is empty room that stretches."""


def button(
    parent: QWidget,
    text: str,
    act: Callable[[], object] | None = None,
    *,
    icon: str | None = None,
    role: str = "",
    primary: bool = False,
) -> QPushButton:
    widget = QPushButton(f" {text}" if icon and text else text, parent, autoDefault=False)
    widget.setProperty("role", role)
    widget.setProperty("primary", primary)
    set_icon(widget, icon)
    if act:
        widget.clicked.connect(lambda: act())
    return widget


def row(*parts: LayoutItem, spacing: int = 8, margins: Sequence[int] = (0, 0, 0, 0)) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, spacing, margins)


def column(
    *parts: LayoutItem, spacing: int = 8, margins: Sequence[int] = (0, 0, 0, 0)
) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing, margins)


def _filled(
    layout: QBoxLayout, parts: Sequence[LayoutItem], spacing: int, margins: Sequence[int]
) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, stretch)
        else:
            layout.addWidget(item, stretch)
    return layout


def clear_layout(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear_layout(inner)


def set_tone(frame: QFrame, tone: str) -> None:
    """One of plain, good, warn and bad."""
    if frame.property("tone") != tone:
        frame.setProperty("tone", tone)
        frame.style().unpolish(frame)
        frame.style().polish(frame)


def short_table(parent: QWidget, name: str, columns: dict[str, int]) -> QTreeWidget:
    """A short table, from each column's title and its width in characters."""
    tree = QTreeWidget(parent)
    tree.ensurePolished()  # or its rows are measured without their padding
    tree.setAccessibleName(name)
    tree.setRootIsDecorated(False)
    tree.setUniformRowHeights(True)
    tree.setAllColumnsShowFocus(True)
    tree.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    tree.setHeaderLabels(list(columns))
    for index, width in enumerate(columns.values()):
        tree.setColumnWidth(index, width * parent.fontMetrics().horizontalAdvance("0"))
    return tree


class ComboBox(QComboBox):
    """Keeps its values in Python, because Qt would alter text and reorder keys."""

    def __init__(self, parent: QWidget, options: Sequence[tuple[str, Any]] = ()) -> None:
        super().__init__(parent, maxVisibleItems=20, minimumContentsLength=12)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._values: list[Any] = []
        self.set_options(options)

    def set_options(self, options: Sequence[tuple[str, Any]], chosen: Any = None) -> None:
        self.clear()
        self._values = [value for _, value in options]
        self.addItems([sentence(title, 80) for title, _ in options])
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        self.choose(chosen)

    def choose(self, value: Any) -> None:
        if value in self._values:
            self.setCurrentIndex(self._values.index(value))

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()] if self._values else None


class FindBox(QLineEdit):
    """Narrows a list, to which Down leads."""

    def __init__(self, parent: QWidget, hint: str, found: QWidget) -> None:
        super().__init__(parent, placeholderText=hint)
        self._found = found
        self.setAccessibleName(hint)
        parent.setTabOrder(self, found)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down:
            self._found.setFocus()
        else:
            super().keyPressEvent(event)


class Banner(QFrame):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._label = plain_label(self)
        self._label.setTextFormat(Qt.TextFormat.RichText)
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._label.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(row(self._label, margins=(14, 8, 14, 8)))
        self.set_message("plain", "", "")

    def set_message(self, tone: str, title: str, text: str) -> None:
        title, text = sentence(f"{title}." if title else "", 160), sentence(text, 420)
        bold = f"<span style='font-weight: 600'>{escape(title)}</span> " if title else ""
        self._label.setText(f"<span style='white-space: pre-wrap'>{bold}{escape(text)}</span>")
        self._label.setAccessibleName(f"{title} {text}".strip())
        set_tone(self, tone)

    @property
    def text(self) -> str:
        return self._label.accessibleName()


class Menu(QMenu):
    def event(self, event: QEvent) -> bool:
        """The table keeps the focus under a menu, so a mnemonic would be taken for a verdict."""
        if event.type() is QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        return super().event(event)

    def popup_and_delete(self, place: QPoint) -> None:
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.popup(place)
