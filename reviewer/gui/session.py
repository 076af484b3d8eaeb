"""The open workspace, and the ways to run work on it. Only controllers hold this."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from reviewer.gui.messages import Messages
from reviewer.gui.work.jobs import Job, Jobs
from reviewer.gui.work.tasks import wait_for
from reviewer.model.errors import CancelledError, RefusedError, ReviewerError
from reviewer.model.progress import Progress, ProgressCallback
from reviewer.services import browse, imports
from reviewer.services.user_data import settings
from reviewer.services.workspaces import OpenWorkspace, WorkspaceRef

A = TypeVar("A")
T = TypeVar("T")
Operation = Callable[[OpenWorkspace, ProgressCallback], T]

_SAVING_SECONDS, _DRAWING_SECONDS = 0.08, 0.04  # for which a decision pauses an import


class Session(QObject):
    switched = Signal()  # to another workspace, or to none
    closing = Signal()
    job_ended = Signal()  # before the job's own callback
    rows_arrived = Signal()  # from a file that is still being imported
    saved = Signal(int)  # how many cases we changed

    def __init__(self, window: QWidget, reviewer: str, messages: Messages) -> None:
        super().__init__(window)
        self._window, self.reviewer, self._messages = window, reviewer, messages
        self.jobs = Jobs(self)
        self.jobs.progressed.connect(self._follow_import)
        self.jobs.saved.connect(self.saved)
        self.writes = 0  # the changes that the person has made, as against those of jobs
        self.is_waiting = False
        self._reader: OpenWorkspace | None = None
        self._writer: OpenWorkspace | None = None

    @property
    def is_open(self) -> bool:
        return self._reader is not None

    @property
    def path(self) -> Path | None:
        return self._reader.path if self._reader else None

    @property
    def ws(self) -> OpenWorkspace:
        """For quick reads on the window's thread."""
        if self._reader is None:
            raise RefusedError("No workspace is open.")
        return self._reader

    @property
    def ref(self) -> WorkspaceRef:
        return self.ws.ref._replace(reviewer=self.reviewer)

    def sign_as(self, name: str) -> None:
        """From now on, and after a restart."""
        self.reviewer = settings.keep_name(name)
        if self._reader:
            self._reader.reviewer = self.reviewer

    def open(self, path: Path, *, create: bool = False) -> None:
        """If it cannot be opened, the earlier workspace stays open."""
        if self.path == path.resolve():
            if path.exists():
                return
            self.close()  # it was deleted, and a new file must not meet its write-ahead log
        is_new = not path.exists()
        reader = OpenWorkspace(path, self.reviewer, create=create)
        browse.overview(reader)  # damage must reach the caller, which an error in a slot cannot
        writer = reader.ref.open()
        self.close()
        self._reader, self._writer, self._is_new = reader, writer, is_new
        self.switched.emit()
        if reader.is_read_only:
            text = f"{path.name} is read-only. You can browse and export it, but not decide."
            self._messages.notify("read-only", text, "warn")

    def close(self) -> None:
        if self._reader and self._writer:
            if self.jobs.is_busy:
                self._messages.show_status(f"Stopped before it was done: {self.jobs.title}")
            self.jobs.stop()
            self.closing.emit()
            self._writer.close()
            self._reader.close(remove_if_unused=self._is_new)
            self._reader = self._writer = None
            self.switched.emit()

    def write(self, title: str, operation: Operation[T]) -> T:
        """Returns once the change is on the disk. The caller then refreshes what is shown."""
        if self._writer is None:
            raise RefusedError("No workspace is open.")
        self._writer.loading_run, self._writer.reviewer = self.ws.loading_run, self.reviewer
        self.jobs.pause_import(_SAVING_SECONDS)
        result = self._wait(title, partial(operation, self._writer))
        self.writes += 1
        self.jobs.pause_import(_DRAWING_SECONDS)
        if due := self._writer.take_backup_due():
            self.saved.emit(due)
        return result

    def read(
        self, title: str, service: Callable[[OpenWorkspace, A, ProgressCallback], T], argument: A
    ) -> T:
        """Wait for a slow read that a command needs before it can go on."""
        return self._wait(title, self.for_thread(lambda ws, report: service(ws, argument, report)))

    def for_thread(self, operation: Operation[T]) -> Callable[[ProgressCallback], T]:
        """The operation on a connection of its own, whose SQL stops when it is cancelled."""
        ref = self.ref

        def work(on_progress: ProgressCallback) -> T:
            latest = Progress("", 0)

            def is_cancelled() -> bool:
                with suppress(CancelledError):
                    on_progress(latest)
                    return False
                return True

            def report(progress: Progress) -> None:
                nonlocal latest
                on_progress(latest := progress)

            with ref.open() as ws, ws.interruptible(is_cancelled):
                result = operation(ws, report)
            on_progress(latest)  # or Cancel would be lost on work that was nearly done
            return result

        return work

    def start_job(
        self,
        title: str,
        work: Callable[..., T],
        done: Callable[[T], object],
        failed: Callable[[ReviewerError], object] | None = None,
    ) -> None:
        """Run long work in the worker process."""

        def finish(callback: Callable[[Any], object], outcome: object) -> None:
            self.ws.loading_run = None
            self.job_ended.emit()
            callback(outcome)

        def fail(error: ReviewerError) -> None:
            handler = None if isinstance(error, CancelledError) else failed
            finish(handler or self._messages.show_error, error)

        self.jobs.add(self.ref, Job(title, work, partial(finish, done), fail))

    def _wait(self, title: str, work: Callable[[ProgressCallback], T]) -> T:
        if self.is_waiting:
            raise RefusedError("The last change is still being saved. Nothing was changed.")
        self.is_waiting = True
        try:
            return wait_for(self._window, title, work)
        finally:
            self.is_waiting = False

    def _follow_import(self, progress: Progress | None) -> None:
        """A new file's rows show as they arrive. A reloaded one keeps its old rows to the end."""
        if progress is None or progress.run is None or self.is_waiting:
            return
        if self.ws.loading_run == progress.run or imports.is_first_reading(self.ws, progress.run):
            self.ws.loading_run = progress.run
            self.rows_arrived.emit()
