"""Messages that wait to be read, and never take the keyboard."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAccessible, QAccessibleEvent
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from reviewer.gui.actions import Actions
from reviewer.gui.icons import set_icon
from reviewer.gui.session import Notice, Session
from reviewer.gui.widgets.controls import button, column, empty, row, set_tone
from reviewer.gui.widgets.labels import plain_label, readable

_MOST_SHOWN = 2


class Notices(QWidget):
    closed = Signal()

    def __init__(self, parent: QWidget, session: Session, actions: Actions) -> None:
        super().__init__(parent)
        self._actions = actions
        self.waiting: dict[str, Notice] = {}
        self._frames = column(spacing=4, margins=(16, 6, 16, 8))
        self.setLayout(self._frames)
        session.noticed.connect(self.add)
        session.closing.connect(self._clear)
        self.hide()

    def add(self, notice: Notice) -> None:
        if self.waiting.pop(notice.subject, None) or notice.text:
            self.waiting |= {notice.subject: notice} if notice.text else {}
            self._show()

    def close_latest(self) -> None:
        if self.waiting:
            self._answer(self._in_order()[0].subject)

    def _clear(self) -> None:
        self.waiting.clear()
        self._show()

    def _in_order(self) -> list[Notice]:
        """Problems first, and then the newest."""
        return sorted(self.waiting.values(), key=lambda notice: notice.tone == "bad")[::-1]

    def _show(self) -> None:
        empty(self._frames)
        for notice in self._in_order()[:_MOST_SHOWN]:
            self._frames.addWidget(self._frame(notice))
        if (more := len(self.waiting) - _MOST_SHOWN) > 0:
            self._frames.addWidget(button(self, f"Close these and {more:,} more", self._clear))
        self.setVisible(bool(self.waiting))

    def _frame(self, notice: Notice) -> QFrame:
        frame = QFrame(self)
        set_tone(frame, notice.tone)
        icon = QLabel(frame)
        set_icon(icon, "invalid" if notice.tone == "bad" else "info")
        text = plain_label(frame, readable(notice.text, 500))
        text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        answer = partial(self._answer, notice.subject)
        offers = [button(frame, title, partial(answer, act)) for title, act in notice.offers]
        close = button(frame, "", answer, icon="close", role="flat")
        close.setAccessibleName("Close this notice")
        frame.setLayout(row(icon, (text, 1), *offers, close, margins=(10, 5, 6, 5)))
        QAccessible.updateAccessibility(QAccessibleEvent(text, QAccessible.Event.Alert))
        return frame

    def _answer(self, subject: str, act: Callable[[], object] | None = None) -> None:
        self.closed.emit()
        self.add(Notice(subject, ""))
        if act:
            self._actions.attempt(act)
