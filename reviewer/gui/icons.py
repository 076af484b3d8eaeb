"""The project's icons, drawn in the colours of the theme."""

from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel

from reviewer.gui.theme import colours
from reviewer.services.user_data.folders import resource

_NAME = "icon_name"


def size() -> int:
    """Icons grow with the text."""
    return max(14, round(QApplication.font().pointSizeF() * 1.55))


def pixmap(name: str, colour: str) -> QPixmap:
    ratio = max(screen.devicePixelRatio() for screen in QApplication.screens())
    return _pixmap(name, colour, size(), ratio)


@cache
def _pixmap(name: str, colour: str, side: int, ratio: float) -> QPixmap:
    drawn = QPixmap(round(side * ratio), round(side * ratio))
    drawn.fill(Qt.GlobalColor.transparent)
    with QPainter(drawn) as painter:
        QSvgRenderer(str(resource(f"icons/{name}.svg"))).render(painter)
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
        painter.fillRect(drawn.rect(), QColor(colour))
    drawn.setDevicePixelRatio(ratio)
    return drawn


def application_icon() -> QIcon:
    return QIcon(str(resource("icons/reviewer.svg")))


def set_icon(widget: QAbstractButton | QLabel, name: str | None = None) -> None:
    """Without a name, the icon that it has is drawn again."""
    name = name or widget.property(_NAME)
    if not name:
        return
    widget.setProperty(_NAME, name)
    if isinstance(widget, QLabel):
        widget.setPixmap(pixmap(name, colours().muted))
        return
    drawn = pixmap(name, colours().on_accent if widget.property("primary") else colours().text)
    icon = QIcon(drawn)
    icon.addPixmap(pixmap(name, colours().disabled), QIcon.Mode.Disabled)
    widget.setIcon(icon)
    widget.setIconSize(drawn.deviceIndependentSize().toSize())
