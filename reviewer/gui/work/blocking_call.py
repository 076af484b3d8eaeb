"""Work whose answer the next key press depends on, such as saving a decision."""

import time
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QCoreApplication, QEventLoop, Qt
from PySide6.QtWidgets import QProgressBar, QWidget

from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.labels import plain_label
from reviewer.gui.work.task import Task
from reviewer.model.progress import ProgressCallback

T = TypeVar("T")

_UNNOTICED_SECONDS = 0.025
_BLINK_SECONDS = 0.5
_STEPS = 1000


def wait_for(parent: QWidget, doing: str, work: Callable[[ProgressCallback], T]) -> T:
    """The window keeps drawing. Keys wait their turn, until progress and Cancel appear."""
    task = Task(work)
    task.thread.start()
    if not task.is_done_within(_UNNOTICED_SECONDS):
        blink = time.monotonic() + _BLINK_SECONDS
        while not task.is_done_within(0.005) and time.monotonic() < blink:
            QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    if task.thread.is_alive():
        _Patience(parent, doing, task).follow()
    if task.error:
        raise task.error
    return task.value


class _Patience(Dialog):
    def __init__(self, parent: QWidget, doing: str, task: Task[T]) -> None:
        super().__init__(parent, "Please wait")
        self._task = task
        self._bar = QProgressBar(self, textVisible=False, maximum=0)
        self._bar.setAccessibleName(doing)
        self._label = plain_label(self, f"{doing}…")
        cancel = self.cancel_button()
        cancel.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Esc cancels; an Enter typed ahead must not
        self.arrange(self._label, self._bar, buttons=[cancel], size=(44, 6))

    def follow(self) -> None:
        self.open()
        while not self._task.is_done_within(0.01):
            if self._task.progress and self._task.progress.fraction is not None:
                self._bar.setMaximum(_STEPS)
                self._bar.setValue(int(self._task.progress.fraction * _STEPS))
            QCoreApplication.processEvents()
        self.accept()
        self.deleteLater()

    def reject(self) -> None:
        """It stays until the work has really stopped, or has turned out to be done."""
        self._task.is_wanted = False
        self._label.setText("Cancelling…")
