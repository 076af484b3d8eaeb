"""The status bar, which never takes the keyboard."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from reviewer.gui.browse_state import BrowseState
from reviewer.gui.messages import Messages
from reviewer.gui.widgets.controls import button, row
from reviewer.gui.widgets.labels import LineLabel, plain_label, sentence
from reviewer.model.progress import Progress
from reviewer.model.words import count, shortened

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
            self._label.setText(f"{sentence(shortened(progress.doing, 40))}…{done}")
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
