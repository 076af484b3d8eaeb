"""Work in a thread, and waiting for it when the next key depends on its result."""

import time
from collections.abc import Callable
from threading import Thread
from typing import Generic, TypeVar

from PySide6.QtCore import QCoreApplication, QEventLoop, Qt
from PySide6.QtWidgets import QProgressBar, QWidget

from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.labels import plain_label
from reviewer.model.errors import CancelledError
from reviewer.model.progress import Progress, ProgressCallback

T = TypeVar("T")


class Task(Generic[T]):
    """Holds no Qt object, so that none is used or freed off the window's thread."""

    value: T

    def __init__(self, work: Callable[[ProgressCallback], T]) -> None:
        self._work = work
        self.is_wanted = True
        self.progress: Progress | None = None
        self.error: Exception | None = None
        self.thread = Thread(target=self._run, name="task", daemon=True)

    def is_done_within(self, seconds: float) -> bool:
        self.thread.join(seconds)
        return not self.thread.is_alive()

    def _run(self) -> None:
        try:
            self.value = self._work(self._on_progress)
        except Exception as error:
            self.error = error

    def _on_progress(self, progress: Progress) -> None:
        if not self.is_wanted:
            raise CancelledError("Cancelled. Nothing was changed.")
        self.progress = progress


_BLOCKING_SECONDS = 0.025
_DIALOG_DELAY_SECONDS = 0.5
_STEPS = 1000


def wait_for(parent: QWidget, title: str, work: Callable[[ProgressCallback], T]) -> T:
    """The window keeps drawing. Keys are queued until the progress dialog appears."""
    task = Task(work)
    task.thread.start()
    if not task.is_done_within(_BLOCKING_SECONDS):
        dialog_due = time.monotonic() + _DIALOG_DELAY_SECONDS
        while not task.is_done_within(0.005) and time.monotonic() < dialog_due:
            QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    if task.thread.is_alive():
        _ProgressDialog(parent, title, task).run_until_done()
    if task.error:
        raise task.error
    return task.value


class _ProgressDialog(Dialog):
    def __init__(self, parent: QWidget, title: str, task: Task[T]) -> None:
        super().__init__(parent, "Please wait")
        self._task = task
        self._bar = QProgressBar(self, textVisible=False, maximum=0)
        self._bar.setAccessibleName(title)
        self._label = plain_label(self, f"{title}…")
        cancel = self.cancel_button()
        cancel.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Esc cancels; an Enter typed ahead must not
        self.arrange(self._label, self._bar, buttons=[cancel], size=(44, 6))

    def run_until_done(self) -> None:
        self.open()
        while not self._task.is_done_within(0.01):
            if self._task.progress and self._task.progress.fraction is not None:
                self._bar.setMaximum(_STEPS)
                self._bar.setValue(int(self._task.progress.fraction * _STEPS))
            QCoreApplication.processEvents()
        self.accept()
        self.deleteLater()

    def reject(self) -> None:
        """The dialog stays open until the task has stopped or finished."""
        self._task.is_wanted = False
        self._label.setText("Cancelling…")
