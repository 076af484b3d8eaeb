"""What was last done, what is under way, and how far the review has come."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QWidget

from reviewer.gui.session import Session
from reviewer.gui.widgets.controls import button, row
from reviewer.gui.widgets.labels import LineLabel, plain_label, sentence
from reviewer.model.progress import Progress
from reviewer.model.words import count

_STEPS = 1000
_BAR_WIDTH = 140


class Activity(QWidget):
    """Long work, with its progress and Cancel."""

    def __init__(self, parent: QWidget, cancel: Callable[[], None]) -> None:
        super().__init__(parent)
        self._label = plain_label(self, role="dim", wraps=False)
        self._bar = _bar(self, "Progress")
        stop = button(self, "Cancel", cancel, role="link")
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


class Status(QWidget):
    def __init__(
        self, parent: QWidget, session: Session, cancel_listing: Callable[[], None]
    ) -> None:
        super().__init__(parent)
        self._session = session
        self.message = LineLabel(self, role="dim")
        self.message.setAccessibleName("Status")
        self.listing = Activity(self, cancel_listing)
        self.job = Activity(self, session.jobs.cancel)
        self._decided = plain_label(self, role="dim", wraps=False)
        self._bar = _bar(self, "Share of the queue that is decided")
        self._bar.setObjectName("decided")
        parts = (self.message, 1), self.listing, self.job, self._decided, self._bar
        self.setLayout(row(*parts, spacing=10, margins=(14, 0, 14, 0)))
        session.said.connect(lambda text: self.message.setText(sentence(text, 400)))
        session.jobs.progressed.connect(self.job.show_progress)
        session.refreshed.connect(self._show_counts)
        session.query_changed.connect(self._show_counts)
        self._show_counts()
        self.restyle()

    def restyle(self) -> None:
        """As high with a Cancel button as without, so that nothing above it moves."""
        self.setFixedHeight(self.fontMetrics().height() + 13)

    def _show_counts(self) -> None:
        counts = self._session.counts
        self._decided.setText(f"{counts.decided:,} of {counts.queued:,} decided")
        self._bar.setValue(_STEPS * counts.decided // max(1, counts.queued))
        for part in (self._decided, self._bar):
            part.setVisible(counts.queued > 0)


def _bar(parent: QWidget, name: str) -> QProgressBar:
    bar = QProgressBar(parent, textVisible=False, maximum=_STEPS)
    bar.setAccessibleName(name)
    bar.setFixedWidth(_BAR_WIDTH)
    return bar
