"""How each kind of text is drawn. Every role has a shape of its own as well as a colour."""

from enum import IntEnum
from functools import lru_cache

from PySide6.QtGui import QColor, QFont, QTextCharFormat
from PySide6.QtWidgets import QApplication

from reviewer.gui.theme import Colours
from reviewer.model.result import Role

_Underline = QTextCharFormat.UnderlineStyle


class TextStyle(IntEnum):
    TEXT = 0
    MARKER = 1
    DIM = 2
    PLACEHOLDER = 3  # words that stand where a value would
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
def char_format(colours: Colours, style: TextStyle, role: Role | None = None) -> QTextCharFormat:
    text_format = QTextCharFormat()
    pen = {
        TextStyle.TEXT: colours.text,
        TextStyle.MARKER: colours.marker,
        TextStyle.DIM: colours.muted,
        TextStyle.PLACEHOLDER: colours.muted,
        TextStyle.LINK: colours.accent,
        TextStyle.KEY: colours.accent,
        TextStyle.STRING: colours.good,
        TextStyle.LITERAL: colours.warn,
        TextStyle.SIGN: colours.bad,
    }[style]
    text_format.setForeground(QColor(pen))
    if style is TextStyle.MARKER:
        text_format.setBackground(QColor(colours.marker_fill))
    elif style is TextStyle.PLACEHOLDER:
        text_format.setFontItalic(True)
    elif style is TextStyle.SIGN:
        text_format.setFontWeight(QFont.Weight.Bold)
    if role is None:
        return text_format

    fill, underline = {
        Role.FAULT: (colours.bad_fill, _Underline.WaveUnderline),
        Role.EVIDENCE: (colours.good_fill, _Underline.SingleUnderline),
        Role.WRAPPER: (colours.hover, _Underline.DotLine),
        Role.FOUND: (colours.found_fill, _Underline.DashUnderline),
    }[role]
    text_format.setBackground(QColor(fill))
    text_format.setUnderlineStyle(underline)
    text_format.setUnderlineColor(role_colour(colours, role))
    if role in (Role.FAULT, Role.WRAPPER) and style is not TextStyle.MARKER:
        text_format.setForeground(role_colour(colours, role))
    return text_format
