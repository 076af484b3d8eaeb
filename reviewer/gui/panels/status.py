"""The status bar, and the notices above it. Neither ever takes the keyboard."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QAccessible, QAccessibleEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QFrame, QLabel, QProgressBar, QWidget

from reviewer.gui.actions import Actions
from reviewer.gui.browse_state import BrowseState
from reviewer.gui.messages import Messages, Notice
from reviewer.gui.theme import set_icon
from reviewer.gui.widgets.controls import button, clear_layout, column, row, set_tone
from reviewer.gui.widgets.labels import LineLabel, plain_label, readable, sentence
from reviewer.model.progress import Progress
from reviewer.model.words import count

_STEPS = 1000
_BAR_WIDTH = 140


class ProgressIndicator(QWidget):
    """Long work, with its progress and Cancel."""

    cancelled = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._label = plain_label(self, role="dim", wraps=False)
        self._bar = _bar(self, "Progress")
        stop = button(self, "Cancel", self.cancelled.emit, role="link")
        stop.setToolTip("Esc")
        stop.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setLayout(row(self._label, self._bar, stop))
        self.hide()

    def show_progress(self, progress: Progress | None) -> None:
        self.setVisible(progress is not None)
        if progress:
            done = f"  {count(progress.done, 'case')}" if progress.done else ""
            self._label.setText(f"{sentence(progress.doing, 40)}…{done}")
            self._bar.setMaximum(0 if progress.fraction is None else _STEPS)
            self._bar.setValue(int((progress.fraction or 0) * _STEPS))


class StatusBar(QWidget):
    def __init__(self, parent: QWidget, state: BrowseState, messages: Messages) -> None:
        super().__init__(parent)
        self._state = state
        self.message = LineLabel(self, role="dim")
        self.message.setAccessibleName("Status")
        self.list_progress, self.job_progress = ProgressIndicator(self), ProgressIndicator(self)
        self.count_progress = ProgressIndicator(self)
        self._decided = plain_label(self, role="dim", wraps=False)
        self._bar = _bar(self, "Share of the queue that is settled")
        self._bar.setObjectName("decided")
        progress = self.list_progress, self.count_progress, self.job_progress
        parts = (self.message, 1), *progress, self._decided, self._bar
        self.setLayout(row(*parts, spacing=10, margins=(14, 0, 14, 0)))
        messages.status_changed.connect(lambda text: self.message.setText(sentence(text, 400)))

        state.refreshed.connect(self._show_counts)
        state.query_changed.connect(self._show_counts)
        self._show_counts()
        self.restyle()

    def restyle(self) -> None:
        """As high with a Cancel button as without, so that nothing above it moves."""
        self.setFixedHeight(self.fontMetrics().height() + 13)

    def _show_counts(self) -> None:
        counts = self._state.counts
        done = f"settled, {counts.escalated:,} escalated" if counts.escalated else "decided"
        self._decided.setText(f"{counts.settled:,} of {counts.queued:,} {done}")
        # Or the bar would at once repaint the whole window, with the case half shown.
        self._bar.setUpdatesEnabled(False)
        self._bar.setValue(_STEPS * counts.settled // max(1, counts.queued))
        self._bar.setUpdatesEnabled(True)
        for part in (self._decided, self._bar):
            part.setVisible(counts.queued > 0)


def _bar(parent: QWidget, name: str) -> QProgressBar:
    bar = QProgressBar(parent, textVisible=False, maximum=_STEPS)
    bar.setAccessibleName(name)
    bar.setFixedWidth(_BAR_WIDTH)
    return bar


_MOST_SHOWN = 2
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
        self._is_narrow = False
        self._frames = column(spacing=4, margins=(12, 6, 12, 8))
        self.setLayout(self._frames)
        self.setMinimumWidth(200)  # its buttons must not move a divider
        messages.notified.connect(self.add)
        self.hide()

    def add(self, notice: Notice) -> None:
        if self.pending.pop(notice.topic, None) or notice.text:
            self.pending |= {notice.topic: notice} if notice.text else {}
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
        for notice in self._in_order()[:_MOST_SHOWN]:
            if not notice.needs_answer:
                self._ms_left[notice.topic] -= _TICK_MS
                if self._ms_left[notice.topic] <= 0:
                    self.add(Notice(notice.topic, ""))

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
        if all(notice.needs_answer for notice in self.pending.values()):
            self.clock.stop()
        else:
            self.clock.start()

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
