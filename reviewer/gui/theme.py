"""Colours, fonts and icons for light and dark at any text size, and applying them."""

from functools import cache
from string import Template
from typing import NamedTuple

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel

from reviewer.model.resources import resource
from reviewer.services.user_data import settings


class Colours(NamedTuple):
    window: str
    surface: str
    border: str
    rule: str  # between rows
    hover: str
    text: str
    muted: str
    disabled: str
    accent: str
    on_accent: str
    selection: str
    good: str
    good_fill: str
    warn: str
    warn_fill: str
    bar: str
    bad: str
    bad_fill: str
    found_fill: str
    marker: str
    marker_fill: str


_LIGHT_AND_DARK = {
    "window": ("#f4f5f7", "#1b1e23"),
    "surface": ("#ffffff", "#23272e"),
    "border": ("#d0d5dd", "#414855"),
    "rule": ("#eceef1", "#2e333c"),
    "hover": ("#e9ebef", "#2f353e"),
    "text": ("#1b2027", "#e6e9ee"),
    "muted": ("#566070", "#a3acba"),
    "disabled": ("#9aa2ae", "#697280"),
    "accent": ("#1f5fc9", "#7fb0ff"),
    "on_accent": ("#ffffff", "#10141a"),
    "selection": ("#e0eaff", "#2b3d5e"),
    "good": ("#1b7544", "#6fd19a"),
    "good_fill": ("#e1f4e8", "#1f3a2c"),
    "warn": ("#96600a", "#e8b85a"),
    "warn_fill": ("#fdf4dc", "#3a3120"),
    "bar": ("#d69a2b", "#d6a23f"),
    "bad": ("#b8231c", "#ff948c"),
    "bad_fill": ("#fde0de", "#4d2626"),
    "found_fill": ("#fff0a0", "#5c4f12"),
    "marker": ("#6a3fb5", "#c9aefc"),
    "marker_fill": ("#efe8fb", "#382f4e"),
}
LIGHT = Colours(**{name: light for name, (light, _) in _LIGHT_AND_DARK.items()})
DARK = Colours(**{name: dark for name, (_, dark) in _LIGHT_AND_DARK.items()})


def colours() -> Colours:
    """The set in use. A widget that keeps colours reads it again on a PaletteChange event."""
    dark = QApplication.palette().color(QPalette.ColorRole.Window).lightness() < 128
    return DARK if dark else LIGHT


def mono_font() -> QFont:
    """The font for case text. A widget that keeps it reads it again on a FontChange event."""
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setStyleHint(QFont.StyleHint.Monospace)
    font.setPointSizeF(QApplication.font().pointSizeF() - 0.5)
    for ligatures in ("liga", "calt"):  # they would draw two characters as one
        font.setFeature(QFont.Tag(ligatures), 0)
    return font


_ICON_PROPERTY = "icon_name"


def icon_size() -> int:
    """Icons grow with the text."""
    return max(14, round(QApplication.font().pointSizeF() * 1.55))


def icon_pixmap(name: str, colour: str) -> QPixmap:
    ratio = max(screen.devicePixelRatio() for screen in QApplication.screens())
    return _pixmap(name, colour, icon_size(), ratio)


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
    name = name or widget.property(_ICON_PROPERTY)
    if not name:
        return
    widget.setProperty(_ICON_PROPERTY, name)
    if isinstance(widget, QLabel):
        widget.setPixmap(icon_pixmap(name, colours().muted))
        return
    drawn = icon_pixmap(name, colours().on_accent if widget.property("primary") else colours().text)
    icon = QIcon(drawn)
    icon.addPixmap(icon_pixmap(name, colours().disabled), QIcon.Mode.Disabled)
    widget.setIcon(icon)
    widget.setIconSize(drawn.deviceIndependentSize().toSize())


_SMALLEST, _LARGEST = -2, 10  # points away from the system's size
_LEAST_POINTS = 9.5


class Style(QObject):
    def __init__(self, application: QApplication) -> None:
        super().__init__(application)
        self._application = application
        self._points = max(application.font().pointSizeF(), _LEAST_POINTS)
        application.setStyle("Fusion")
        application.styleHints().colorSchemeChanged.connect(self.apply)

    @classmethod
    def of_application(cls) -> "Style":
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        return application.findChild(cls) or cls(application)

    @property
    def theme(self) -> str:
        return settings.get("theme", str, "system")

    def set_theme(self, theme: str) -> None:
        settings.put(theme=theme)
        self.apply()

    def step_text_size(self, step: int) -> None:
        """A step of 0 goes back to the system's size."""
        settings.put(text_size=step and self._text_size() + step)
        self.apply()

    def apply(self) -> None:
        application = self._application
        is_dark = application.styleHints().colorScheme() is Qt.ColorScheme.Dark
        colours = {"light": LIGHT, "dark": DARK}.get(self.theme, DARK if is_dark else LIGHT)
        font, points = application.font(), self._points + self._text_size()
        font.setPointSizeF(points)
        application.setStyleSheet("")  # under a style sheet, widgets keep their old font
        application.setFont(font)
        application.setPalette(_palette(colours))
        sizes = {"small": points - 1, "large": points * 1.5}
        sheet = Template(resource("window.qss").read_text("utf-8"))
        application.setStyleSheet(
            sheet.substitute(colours._asdict(), icons=resource("icons").as_posix(), **sizes)
        )
        for widget in application.allWidgets():
            if isinstance(widget, QAbstractButton | QLabel):
                set_icon(widget)
            if restyle := getattr(widget, "restyle", None):
                restyle()

    @staticmethod
    def _text_size() -> int:
        return max(_SMALLEST, min(settings.get("text_size", int, 0), _LARGEST))


def _palette(colours: Colours) -> QPalette:
    role = QPalette.ColorRole
    texts = role.WindowText, role.Text, role.ButtonText, role.ToolTipText
    palette = QPalette(QColor(colours.surface), QColor(colours.window))
    for roles, colour in (
        (texts, colours.text),
        ((role.Base, role.ToolTipBase), colours.surface),
        ((role.AlternateBase,), colours.window),
        ((role.PlaceholderText,), colours.muted),
        ((role.Highlight, role.Link, role.Accent), colours.accent),
        ((role.HighlightedText,), colours.on_accent),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (*texts, role.PlaceholderText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.disabled))
    return palette
