"""Putting the chosen theme and text size into effect."""

from string import Template

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel

from reviewer.gui import icons
from reviewer.gui.theme import DARK, LIGHT, Colours
from reviewer.services.user_data import settings
from reviewer.services.user_data.folders import resource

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
                icons.set_icon(widget)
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
