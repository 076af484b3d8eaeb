"""Colours and fonts, for light and dark and at any text size."""

from typing import NamedTuple

from PySide6.QtGui import QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication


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
