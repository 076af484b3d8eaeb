"""Slow work off the window's thread, where only the newest request matters."""

from collections.abc import Callable
from threading import Thread

from PySide6.QtCore import QObject, QTimer, Signal

from reviewer.model.errors import CancelledError, ReviewerError
from reviewer.model.report import Progress, Watch

_POLL_MS = 15

Work = Callable[[Watch], object]


class _Job:
    """All that the thread sees. It holds no Qt object, so none is touched or freed there."""

    def __init__(self, work: Work) -> None:
        self._work = work
        self.is_wanted = True
        self.progress: Progress | None = None
        self.value: object = None
        self.error: Exception | None = None
        self.thread = Thread(target=self._run, name="rule editor", daemon=True)

    def _run(self) -> None:
        try:
            self.value = self._work(self._watch)
        except Exception as error:
            self.error = error

    def _watch(self, progress: Progress) -> None:
        if not self.is_wanted:
            raise CancelledError("A newer request replaced this one.")
        self.progress = progress


class Newest(QObject):
    """Runs one job at a time, each after a pause in which no other was requested."""

    done = Signal(object)
    failed = Signal(str)
    progressed = Signal(object)

    def __init__(self, parent: QObject, pause_ms: int = 0) -> None:
        super().__init__(parent)
        self._running: _Job | None = None
        self._waiting: _Job | None = None
        self._pause = QTimer(self, singleShot=True, interval=pause_ms)
        self._pause.timeout.connect(self._step)
        self._poll = QTimer(self, interval=_POLL_MS)
        self._poll.timeout.connect(self._step)
        # A job must also stop when its dialog is deleted without being closed.
        jobs = self._jobs = list[_Job]()
        self.destroyed.connect(lambda: _abandon(jobs))

    @property
    def is_busy(self) -> bool:
        return bool(self._running or self._waiting)

    def request(self, work: Work) -> None:
        self.cancel()
        self._waiting = _Job(work)
        self._jobs.append(self._waiting)
        self._pause.start()

    def cancel(self) -> None:
        self._waiting = None
        _abandon(self._jobs)

    def _step(self) -> None:
        job = self._running
        if job and job.thread.is_alive():
            if job.is_wanted and job.progress:
                self.progressed.emit(job.progress)
            return
        self._running = None
        self._poll.stop()
        if self._waiting and not self._pause.isActive():
            self._running, self._waiting = self._waiting, None
            self._running.thread.start()
            self._poll.start()
        if job and job.is_wanted:
            self._deliver(job)

    def _deliver(self, job: _Job) -> None:
        if job.error is None:
            self.done.emit(job.value)
            return
        self.failed.emit(str(job.error))
        if not isinstance(job.error, ReviewerError):
            raise job.error  # a bug, for the application's exception hook


def _abandon(jobs: list[_Job]) -> None:
    while jobs:
        jobs.pop().is_wanted = False
