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
    title: str
    work: Work
    done: Callable[[Any], object]
    failed: Callable[[ReviewerError], object]
    is_background: bool = False  # unseen, and dropped as soon as there is something else to do


class Jobs(QObject):
    progressed = Signal(object)  # a Progress, or None when there is nothing to show
    finished = Signal()  # the last job that is not in the background has ended
    saved = Signal(int)  # how many cases a job's steps changed

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._worker: JobWorker | None = None
        self._pending: deque[tuple[WorkspaceRef, Job]] = deque()
        self._running: Job | None = None
        self._deadline: float | None = None
        self._poll = QTimer(self)
        self._poll.timeout.connect(self._step)

    @property
    def is_busy(self) -> bool:
        jobs = chain([self._running], (job for _, job in self._pending))
        return any(job and not job.is_background for job in jobs)

    @property
    def title(self) -> str:
        return self._running.title if self._running else ""

    @property
    def is_idle(self) -> bool:
        return not (self._running or self._pending)

    def add(self, workspace: WorkspaceRef, job: Job) -> None:
        if self._running and self._running.is_background:
            self._end_worker()
        self._pending.append((workspace, job))
        self._start_next()

    def pause_import(self, seconds: float) -> None:
        if self._worker:
            self._worker.throttle.pause(seconds)

    def cancel(self) -> None:
        self._pending.clear()
        if self._worker and self._running and not self._deadline:
            self._worker.cancel()
            self._deadline = time.monotonic() + _GRACE_SECONDS

    def stop(self) -> None:
        """End all jobs without calling back. Each is one transaction, so none is left half done."""
        self._pending.clear()
        if self._worker and self.is_busy:
            self._worker.cancel()
            self._worker.wait(_GRACE_SECONDS)
        self._end_worker()
        self.progressed.emit(None)

    def _start_next(self) -> None:
        if self._running:
            return
        if not self._pending:
            self._end_worker()
            return
        workspace, self._running = self._pending.popleft()
        self._worker = self._worker or JobWorker()
        self._worker.begin(workspace, self._running.work)
        self._poll.start(1)  # soon at first, since each small file of a folder is a job
        if not self._running.is_background:
            self.progressed.emit(Progress(self._running.title, 0))

    def _step(self) -> None:
        self._poll.setInterval(min(self._poll.interval() + 1, _POLL_MS))
        if self._worker and self._worker.throttle.is_paused:
            return  # drawing its progress would delay the decision
        job, message = self._running, self._worker and self._worker.news()
        if job is None:
            return
        if (
            not isinstance(message, JobResult)
            and self._deadline
            and time.monotonic() > self._deadline
        ):
            self._end_worker()
            message = JobResult(None, CancelledError("Cancelled."))
        if isinstance(message, JobResult):
            self._finish(job, message)
        elif message and not job.is_background:
            self.progressed.emit(message)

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
            if not job.is_background and not self.is_busy:
                self.progressed.emit(None)
                self.finished.emit()
            self._start_next()

    def _end_worker(self) -> None:
        if self._worker:
            self._worker.kill()
        self._worker = self._running = self._deadline = None
        self._poll.stop()
