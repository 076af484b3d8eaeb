"""The outcome of one case: a few bold words, and a sentence on where and why."""

from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from reviewer.gui.widgets.controls import row, set_tone
from reviewer.gui.widgets.labels import plain_label, sentence


class Banner(QFrame):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._label = plain_label(self)
        self._label.setTextFormat(Qt.TextFormat.RichText)
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._label.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(row(self._label, margins=(14, 8, 14, 8)))
        self.tell("plain", "", "")

    def tell(self, tone: str, title: str, text: str) -> None:
        title, text = sentence(f"{title}." if title else "", 160), sentence(text, 420)
        bold = f"<span style='font-weight: 600'>{escape(title)}</span> " if title else ""
        self._label.setText(f"<span style='white-space: pre-wrap'>{bold}{escape(text)}</span>")
        self._label.setAccessibleName(f"{title} {text}".strip())
        set_tone(self, tone)

    @property
    def text(self) -> str:
        return self._label.accessibleName()
