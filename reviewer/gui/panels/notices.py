"""Messages that wait to be read, and never take the keyboard."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAccessible, QAccessibleEvent
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from reviewer.gui.actions import Actions
from reviewer.gui.icons import set_icon
from reviewer.gui.messages import Messages, Notice
from reviewer.gui.widgets.controls import button, clear_layout, column, row, set_tone
from reviewer.gui.widgets.labels import plain_label, readable

_MOST_SHOWN = 2


class NoticePanel(QWidget):
    closed = Signal()

    def __init__(self, parent: QWidget, messages: Messages, actions: Actions) -> None:
        super().__init__(parent)
        self._actions = actions
        self.pending: dict[str, Notice] = {}
        self._frames = column(spacing=4, margins=(16, 6, 16, 8))
        self.setLayout(self._frames)
        messages.notified.connect(self.add)
        self.hide()

    def add(self, notice: Notice) -> None:
        if self.pending.pop(notice.topic, None) or notice.text:
            self.pending |= {notice.topic: notice} if notice.text else {}
            self._show()

    def close_latest(self) -> None:
        if self.pending:
            self._dismiss(self._in_order()[0].topic)

    def clear(self) -> None:
        self.pending.clear()
        self._show()

    def _in_order(self) -> list[Notice]:
        """Problems first, and then the newest."""
        return sorted(self.pending.values(), key=lambda notice: notice.tone == "bad")[::-1]

    def _show(self) -> None:
        clear_layout(self._frames)
        for notice in self._in_order()[:_MOST_SHOWN]:
            self._frames.addWidget(self._frame(notice))
        if (more := len(self.pending) - _MOST_SHOWN) > 0:
            self._frames.addWidget(button(self, f"Close these and {more:,} more", self.clear))
        self.setVisible(bool(self.pending))

    def _frame(self, notice: Notice) -> QFrame:
        frame = QFrame(self)
        set_tone(frame, notice.tone)
        icon = QLabel(frame)
        set_icon(icon, "invalid" if notice.tone == "bad" else "info")
        text = plain_label(frame, readable(notice.text, 500))
        text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        answer = partial(self._dismiss, notice.topic)
        buttons = [button(frame, title, partial(answer, act)) for title, act in notice.buttons]
        close = button(frame, "", answer, icon="close", role="flat")
        close.setAccessibleName("Close this notice")
        frame.setLayout(row(icon, (text, 1), *buttons, close, margins=(10, 5, 6, 5)))
        QAccessible.updateAccessibility(QAccessibleEvent(text, QAccessible.Event.Alert))
        return frame

    def _dismiss(self, topic: str, act: Callable[[], object] | None = None) -> None:
        self.closed.emit()
        self.add(Notice(topic, ""))
        if act:
            self._actions.guarded(act)()
