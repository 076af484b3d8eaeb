"""Long jobs, one after another in a worker process, so that they never slow the window."""

import time
from collections import deque
from collections.abc import Callable
from itertools import chain
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from reviewer.model.errors import CancelledError, ReviewerError
from reviewer.model.progress import Progress
from reviewer.services.job_worker import JobResult, JobWorker, Work
from reviewer.services.workspaces import WorkspaceRef

_POLL_MS = 15
_GRACE_SECONDS = 1.5  # for a cancelled job to stop by itself


class Job(NamedTuple):
    doing: str
    work: Work
    done: Callable[[Any], object]
    failed: Callable[[ReviewerError], object]
    is_chore: bool = False  # unseen, and dropped as soon as there is something else to do


class Jobs(QObject):
    progressed = Signal(object)  # a Progress, or None when there is nothing to show
    finished = Signal()  # the last job that is not a chore has ended
    saved = Signal(int)  # how many cases a job's steps changed

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._worker: JobWorker | None = None
        self._waiting: deque[tuple[WorkspaceRef, Job]] = deque()
        self._running: Job | None = None
        self._deadline: float | None = None
        self._poll = QTimer(self, interval=_POLL_MS)
        self._poll.timeout.connect(self._step)

    @property
    def is_busy(self) -> bool:
        jobs = chain([self._running], (job for _, job in self._waiting))
        return any(job and not job.is_chore for job in jobs)

    @property
    def doing(self) -> str:
        return self._running.doing if self._running else ""

    @property
    def is_idle(self) -> bool:
        return not (self._running or self._waiting)

    def add(self, workspace: WorkspaceRef, job: Job) -> None:
        if self._running and self._running.is_chore:
            self._end_worker()
        self._waiting.append((workspace, job))
        self._start_next()

    def hold_back(self, seconds: float) -> None:
        if self._worker:
            self._worker.throttle.pause(seconds)

    def cancel(self) -> None:
        self._waiting.clear()
        if self._worker and self._running and not self._deadline:
            self._worker.cancel()
            self._deadline = time.monotonic() + _GRACE_SECONDS

    def stop(self) -> None:
        """End everything, and tell nobody. Every job is all or nothing."""
        self._waiting.clear()
        if self._worker and self.is_busy:
            self._worker.cancel()
            self._worker.wait(_GRACE_SECONDS)
        self._end_worker()
        self.progressed.emit(None)

    def _start_next(self) -> None:
        if self._running:
            return
        if not self._waiting:
            self._end_worker()
            return
        workspace, self._running = self._waiting.popleft()
        self._worker = self._worker or JobWorker()
        self._worker.begin(workspace, self._running.work)
        self._poll.start()
        if not self._running.is_chore:
            self.progressed.emit(Progress(self._running.doing, 0))

    def _step(self) -> None:
        if self._worker and self._worker.throttle.is_paused:
            return  # its news would be drawn before the decision
        job, news = self._running, self._worker and self._worker.news()
        if job is None:
            return
        if not isinstance(news, JobResult) and self._deadline and time.monotonic() > self._deadline:
            self._end_worker()
            news = JobResult(None, CancelledError("Cancelled."))
        if isinstance(news, JobResult):
            self._finish(job, news)
        elif news and not job.is_chore:
            self.progressed.emit(news)

    def _finish(self, job: Job, answer: JobResult) -> None:
        self._running = self._deadline = None
        if self._worker and not self._worker.is_alive:
            self._end_worker()
        if answer.backup_due:
            self.saved.emit(answer.backup_due)
        try:
            if answer.error is None:
                job.done(answer.value)
            elif isinstance(answer.error, ReviewerError):
                job.failed(answer.error)
            else:
                raise answer.error  # a bug, for the application's exception hook
        finally:
            if not job.is_chore and not self.is_busy:
                self.progressed.emit(None)
                self.finished.emit()
            self._start_next()

    def _end_worker(self) -> None:
        if self._worker:
            self._worker.kill()
        self._worker = self._running = self._deadline = None
        self._poll.stop()
