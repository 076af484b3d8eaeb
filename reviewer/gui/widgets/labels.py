"""Labels, tooltips and titles that never take users' text for markup."""

from functools import lru_cache
from html import escape

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QToolTip, QWidget

from reviewer.model.display import one_line
from reviewer.model.markers import marker


def plain_label(
    parent: QWidget, text: str = "", role: str = "", *, wraps: bool = True, name: str = ""
) -> QLabel:
    label = QLabel(text, parent, textFormat=Qt.TextFormat.PlainText, wordWrap=wraps)
    label.setObjectName(name)
    label.setProperty("role", role)
    if wraps:  # a long word must not widen the window
        policy = label.sizePolicy()
        policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
        label.setSizePolicy(policy)
    return label


def label_for(buddy: QWidget, text: str, role: str = "") -> QLabel:
    """The label's mnemonic leads to the widget, and its words are the widget's accessible name."""
    label = QLabel(text, buddy.parentWidget(), textFormat=Qt.TextFormat.PlainText)
    label.setProperty("role", role)
    if not role:
        label.setMargin(2)  # or a form would set it higher than its field's text
    label.setBuddy(buddy)
    buddy.setAccessibleName(text.replace("&", ""))
    return label


class LineLabel(QLabel):
    """One line that takes the room it is given. What is cut off shows in a tooltip."""

    def __init__(self, parent: QWidget, text: str = "", role: str = "") -> None:
        super().__init__(text, parent, textFormat=Qt.TextFormat.PlainText)
        self.brief = ""  # said instead, where the text does not fit
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.sizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        room, metrics, text = self.contentsRect(), self.fontMetrics(), self.text()
        if self.brief and metrics.horizontalAdvance(text) > room.width():
            text = self.brief
        shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room.width())
        with QPainter(self) as painter:
            painter.drawText(room, self.alignment(), shown)

    def event(self, event: QEvent) -> bool:
        is_tip = isinstance(event, QHelpEvent) and event.type() is QEvent.Type.ToolTip
        if is_tip and self.fontMetrics().horizontalAdvance(self.text()) > self.width():
            assert isinstance(event, QHelpEvent)
            QToolTip.showText(event.globalPos(), as_html(self.text()), self)
            return True
        return super().event(event)


def elide_mode(title: str) -> Qt.TextElideMode:
    """Ids and a rule's causes ("check: fault") differ at their ends, so those must show."""
    differs_at_end = ": " in title or " " not in title
    return Qt.TextElideMode.ElideMiddle if differs_at_end else Qt.TextElideMode.ElideRight


def as_html(text: str) -> str:
    """For tooltips and other places that guess whether text is HTML."""
    return f"<span style='white-space: pre-wrap'>{escape(text)}</span>"


def as_title(text: str, limit: int = 60) -> str:
    """For menus and buttons, where & would mark a mnemonic."""
    return sentence(text, limit).replace("&", "&&")


def readable(text: str, limit: int = 1000) -> str:
    """A message of several lines that may quote any file name or case."""
    return "\n".join(sentence(line, limit) for line in text.split("\n"))


@lru_cache(maxsize=256)
def sentence(text: str, limit: int = 400) -> str:
    """One line of a message. Markers that it already contains are not escaped again."""
    return one_line(text, limit).replace(marker("⟨"), "⟨")
