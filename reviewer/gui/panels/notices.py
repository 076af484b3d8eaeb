"""The notices under the table. They never take the keyboard."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QAccessible, QAccessibleEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QFrame, QLabel, QWidget

from reviewer.gui.actions import Actions
from reviewer.gui.messages import Messages, Notice
from reviewer.gui.theme import set_icon
from reviewer.gui.widgets.controls import button, clear_layout, column, row, set_tone
from reviewer.gui.widgets.labels import plain_label, readable

_MOST_SHOWN = 2
_MOST_ROOM = 0.25  # of the table's height, unless a single notice needs more
_MARGIN = 12
_TICK_MS = 500
_LEAST_MS, _MS_A_CHARACTER = 8000, 60  # to notice a notice, and to read it
_WIDTH_FOR_ONE_ROW = 85  # characters


class NoticePanel(QWidget):
    closed = Signal()

    def __init__(self, parent: QWidget, messages: Messages, actions: Actions) -> None:
        super().__init__(parent)
        self._actions = actions
        self.pending: dict[str, Notice] = {}
        self._ms_left: dict[str, int] = {}  # of those that leave by themselves
        self.clock = QTimer(self, interval=_TICK_MS)
        self.clock.timeout.connect(self._count_down)
        self._area, self._shown = parent, list[Notice]()
        self._is_narrow, self._turned = False, 0
        self._frames = column(spacing=4, margins=(_MARGIN, 6, _MARGIN, 8))
        self.setLayout(self._frames)
        self.setMinimumWidth(200)  # its buttons must not move a divider
        messages.notified.connect(self.add)
        self.hide()

    def add(self, notice: Notice) -> None:
        if self.pending.pop(notice.topic, None) or notice.text:
            self.pending |= {notice.topic: notice} if notice.text else {}
            self._turned = 0
            self._ms_left[notice.topic] = _LEAST_MS + _MS_A_CHARACTER * len(notice.text)
            self._show()

    def close_latest(self) -> None:
        if self.pending:
            self._dismiss(self._in_order()[0].topic)

    def clear(self) -> None:
        self.pending.clear()
        self._show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_narrow = self.width() < _WIDTH_FOR_ONE_ROW * self.fontMetrics().horizontalAdvance("0")
        if is_narrow != self._is_narrow:
            self._is_narrow = is_narrow
            self._show()

    def _count_down(self) -> None:
        """Only while a notice can be seen, and nobody is reaching for it."""
        is_in_use = self.underMouse() or self.isAncestorOf(
            self.window().focusWidget() or self.window()
        )
        if is_in_use or not self.isActiveWindow() or QApplication.activeModalWidget():
            return
        for notice in self._shown:
            if not notice.needs_answer:
                self._ms_left[notice.topic] -= _TICK_MS
                if self._ms_left[notice.topic] <= 0:
                    self.add(Notice(notice.topic, ""))

    def _in_order(self) -> list[Notice]:
        """Problems first and then the newest, from the one that the user has turned to."""
        notices = sorted(self.pending.values(), key=lambda notice: notice.tone == "bad")[::-1]
        first = self._turned % max(1, len(notices))
        return notices[first:] + notices[:first]

    def _show_next(self) -> None:
        self.closed.emit()
        self._turned += len(self._shown)
        self._show()

    def _show(self) -> None:
        clear_layout(self._frames)
        self._shown = self._in_order()[:_MOST_SHOWN]
        frames, area = self._make_frames(), self._area.size()
        height = sum(frame.heightForWidth(area.width() - 2 * _MARGIN) for frame in frames)
        if len(frames) > 1 and height > area.height() * _MOST_ROOM:
            clear_layout(self._frames)
            self._shown = self._shown[:1]
            self._make_frames()
        self.setVisible(bool(self.pending))
        if all(notice.needs_answer for notice in self.pending.values()):
            self.clock.stop()
        else:
            self.clock.start()

    def _make_frames(self) -> list[QFrame]:
        frames = [self._frame(notice) for notice in self._shown]
        for frame in frames:
            self._frames.addWidget(frame)
        return frames

    def _frame(self, notice: Notice) -> QFrame:
        frame = QFrame(self)
        set_tone(frame, notice.tone)
        icon = QLabel(frame)
        set_icon(icon, "invalid" if notice.tone == "bad" else "info")
        text = plain_label(frame, readable(notice.text, 500))
        text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        answer = partial(self._dismiss, notice.topic)
        buttons = [button(frame, title, partial(answer, act)) for title, act in notice.buttons]
        if notice is self._shown[-1] and (more := len(self.pending) - len(self._shown)):
            buttons.insert(0, button(frame, f"{more:,} more", self._show_next, role="link"))
            buttons[0].setAccessibleName("Show the next notice")
            buttons[0].setFocusPolicy(Qt.FocusPolicy.TabFocus)
        close = button(frame, "", answer, icon="close", role="flat")
        close.setAccessibleName("Close this notice")
        beside, under = ([], buttons) if self._is_narrow else (buttons, [])
        rows = [row(icon, (text, 1), *beside, close), *[row(None, *under)] * bool(under)]
        frame.setLayout(column(*rows, spacing=4, margins=(10, 5, 6, 5)))
        QAccessible.updateAccessibility(QAccessibleEvent(text, QAccessible.Event.Alert))
        return frame

    def _dismiss(self, topic: str, act: Callable[[], object] | None = None) -> None:
        self.closed.emit()
        self.add(Notice(topic, ""))
        if act:
            self._actions.guarded(act)()
