"""How each kind of text is drawn. Every role has a shape of its own as well as a colour."""

from enum import IntEnum
from functools import lru_cache

from PySide6.QtGui import QColor, QFont, QTextCharFormat
from PySide6.QtWidgets import QApplication

from reviewer.gui.theme import Colours
from reviewer.model.result import Role

_Underline = QTextCharFormat.UnderlineStyle


class Ink(IntEnum):
    TEXT = 0
    MARKER = 1
    DIM = 2
    ASIDE = 3  # words that stand where a value would
    LINK = 4
    KEY = 5
    STRING = 6
    LITERAL = 7
    SIGN = 8


def label_font() -> QFont:
    font = QApplication.font()
    font.setPointSizeF(font.pointSizeF() * 0.92)
    return font


def role_colour(colours: Colours, role: Role) -> QColor:
    return QColor(
        {
            Role.FAULT: colours.bad,
            Role.EVIDENCE: colours.good,
            Role.WRAPPER: colours.muted,
            Role.FOUND: colours.warn,
        }[role]
    )


@lru_cache(maxsize=256)
def char_format(colours: Colours, ink: Ink, role: Role | None = None) -> QTextCharFormat:
    look = QTextCharFormat()
    pen = {
        Ink.TEXT: colours.text,
        Ink.MARKER: colours.marker,
        Ink.DIM: colours.muted,
        Ink.ASIDE: colours.muted,
        Ink.LINK: colours.accent,
        Ink.KEY: colours.accent,
        Ink.STRING: colours.good,
        Ink.LITERAL: colours.warn,
        Ink.SIGN: colours.bad,
    }[ink]
    look.setForeground(QColor(pen))
    if ink is Ink.MARKER:
        look.setBackground(QColor(colours.marker_fill))
    elif ink is Ink.ASIDE:
        look.setFontItalic(True)
    elif ink is Ink.SIGN:
        look.setFontWeight(QFont.Weight.Bold)
    if role is None:
        return look

    fill, underline = {
        Role.FAULT: (colours.bad_fill, _Underline.WaveUnderline),
        Role.EVIDENCE: (colours.good_fill, _Underline.SingleUnderline),
        Role.WRAPPER: (colours.hover, _Underline.DotLine),
        Role.FOUND: (colours.found_fill, _Underline.DashUnderline),
    }[role]
    look.setBackground(QColor(fill))
    look.setUnderlineStyle(underline)
    look.setUnderlineColor(role_colour(colours, role))
    if role in (Role.FAULT, Role.WRAPPER) and ink is not Ink.MARKER:
        look.setForeground(role_colour(colours, role))
    return look
