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


LIGHT = Colours(
    window="#f4f5f7",
    surface="#ffffff",
    border="#d0d5dd",
    rule="#eceef1",
    hover="#e9ebef",
    text="#1b2027",
    muted="#566070",
    disabled="#9aa2ae",
    accent="#1f5fc9",
    on_accent="#ffffff",
    selection="#e0eaff",
    good="#1b7544",
    good_fill="#e1f4e8",
    warn="#96600a",
    warn_fill="#fdf4dc",
    bar="#d69a2b",
    bad="#b8231c",
    bad_fill="#fde0de",
    found_fill="#fff0a0",
    marker="#6a3fb5",
    marker_fill="#efe8fb",
)
DARK = Colours(
    window="#1b1e23",
    surface="#23272e",
    border="#414855",
    rule="#2e333c",
    hover="#2f353e",
    text="#e6e9ee",
    muted="#a3acba",
    disabled="#697280",
    accent="#7fb0ff",
    on_accent="#10141a",
    selection="#2b3d5e",
    good="#6fd19a",
    good_fill="#1f3a2c",
    warn="#e8b85a",
    warn_fill="#3a3120",
    bar="#d6a23f",
    bad="#ff948c",
    bad_fill="#4d2626",
    found_fill="#5c4f12",
    marker="#c9aefc",
    marker_fill="#382f4e",
)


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
