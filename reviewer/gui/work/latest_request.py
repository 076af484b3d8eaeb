"""Slow work off the window's thread, where only the newest request matters."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from reviewer.gui.work.tasks import Task
from reviewer.model.errors import ReviewerError
from reviewer.model.progress import ProgressCallback

_POLL_MS = 10
# A pause for work on the current case, whose thread would otherwise slow the drawing of that case.
AFTER_DRAWING_MS = 20


class LatestRequest(QObject):
    """Runs one task at a time, each after a pause in which no other was requested."""

    done = Signal(object)
    failed = Signal(str)
    progressed = Signal(object)

    def __init__(
        self,
        parent: QObject,
        done: Callable[[Any], object] | None = None,
        failed: Callable[[str], object] | None = None,
        *,
        pause_ms: int = 0,
        is_paused: Callable[[], bool] = lambda: False,
    ) -> None:
        """While `is_paused`, no task starts and no result is delivered."""
        super().__init__(parent)
        for signal, slot in ((self.done, done), (self.failed, failed)):
            if slot:
                signal.connect(slot)
        self._is_paused = is_paused
        self._running: Task[object] | None = None
        self._pending: Task[object] | None = None
        self._pause = QTimer(self, singleShot=True, interval=pause_ms)
        self._pause.timeout.connect(self._step)
        self._poll = QTimer(self, interval=_POLL_MS)
        self._poll.timeout.connect(self._step)
        # A task must also stop when its dialog is deleted without being closed.
        tasks = self._tasks = list[Task[object]]()
        self.destroyed.connect(lambda: _cancel_all(tasks))

    @property
    def is_busy(self) -> bool:
        return bool(self._running or self._pending)

    def request(self, work: Callable[[ProgressCallback], object]) -> None:
        self.cancel()
        self._pending = Task(work)
        self._tasks.append(self._pending)
        self._pause.start()

    def wait_briefly(self, seconds: float = 0.025) -> None:
        """Wait a moment, so that a quick answer is on screen before the next key arrives."""
        self._pause.stop()
        self._step()
        if self._running and self._running.is_done_within(seconds) and self._pending:
            self._step()
            self._running.is_done_within(seconds)
        self._step()

    def cancel(self) -> None:
        self._pending = None
        _cancel_all(self._tasks)

    def stop(self) -> None:
        """Cancel, and wait until the thread has closed its files."""
        self.cancel()
        if self._running:
            self._running.thread.join()
            self._step()

    def _step(self) -> None:
        if self._is_paused():
            self._poll.start()
            return
        task = self._running
        if task and task.thread.is_alive():
            if task.is_wanted and task.progress:
                self.progressed.emit(task.progress)
            return
        self._running = None
        self._poll.stop()
        if self._pending and not self._pause.isActive():
            self._running, self._pending = self._pending, None
            self._running.thread.start()
            self._poll.start()
        if task and task.is_wanted:
            self._deliver(task)

    def _deliver(self, task: Task[object]) -> None:
        if task.error is None:
            self.done.emit(task.value)
            return
        self.failed.emit(str(task.error))
        if not isinstance(task.error, ReviewerError):
            raise task.error  # a bug, for the application's exception hook


def _cancel_all(tasks: list[Task[object]]) -> None:
    while tasks:
        tasks.pop().is_wanted = False
