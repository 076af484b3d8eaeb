"""A process that does long jobs on a workspace for the window, and ends when the window does."""

import multiprocessing
import os
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from reviewer.model.errors import CancelledError, ReviewerError
from reviewer.model.progress import Progress
from reviewer.pipeline.import_throttle import ImportThrottle
from reviewer.pipeline.worker_pool import become_worker
from reviewer.services.workspaces import WorkspaceRef

Work = Callable[..., object]
"""Is pickled, and then called as `work(ws, on_progress=...)`."""

_REPORT_SECONDS = 0.2  # each report of an import has the window count and draw again
_NICENESS = 5


class JobResult(NamedTuple):
    value: Any
    error: Exception | None = None
    backup_due: int = 0  # how many cases its steps changed


class JobWorker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self.throttle = ImportThrottle()
        # Not a daemon, which could not share an import with processes of its own.
        self._process = context.Process(target=_serve, args=(far_end, self.throttle), name="worker")
        self._process.start()
        far_end.close()
        self._sending: threading.Thread | None = None
        self.is_alive = True

    def begin(self, workspace: WorkspaceRef, work: Work) -> None:
        self._send((workspace, work))

    def cancel(self) -> None:
        self._send(None)

    def news(self) -> JobResult | Progress | None:
        """The answer if it has come, or else the latest progress."""
        latest = None
        try:
            while not isinstance(latest, JobResult) and self._pipe.poll():
                latest = self._pipe.recv()
        except (EOFError, OSError):
            self.is_alive = False
            return JobResult(None, ReviewerError("The worker process stopped unexpectedly."))
        return latest

    def wait(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not isinstance(self.news(), JobResult) and time.monotonic() < deadline:
            time.sleep(0.01)

    def kill(self) -> None:
        self._process.kill()
        self._process.join()
        if self._sending:
            self._sending.join()
        self._pipe.close()

    def _send(self, message: object) -> None:
        """From a thread, since pasted text fills the pipe until the process has started."""
        earlier = self._sending

        def send() -> None:
            if earlier:
                earlier.join()
            with suppress(OSError):  # `news` tells of a process that has died
                self._pipe.send(message)

        self._sending = threading.Thread(target=send, daemon=True)
        self._sending.start()


def _serve(pipe: Connection, way: ImportThrottle) -> None:
    become_worker(way)
    if hasattr(os, "nice"):
        os.nice(_NICENESS)  # the window comes first, and processes that this starts inherit it
    with suppress(EOFError, OSError):
        while True:
            if job := pipe.recv():  # None is a cancellation that came too late
                pipe.send(_do(pipe, *job))


def _do(pipe: Connection, workspace: WorkspaceRef, work: Work) -> JobResult:
    due, doing = 0.0, ""

    def on_progress(progress: Progress) -> None:
        nonlocal due, doing
        if pipe.poll():
            raise CancelledError("Cancelled.")
        if time.monotonic() > due or progress.doing != doing:
            due, doing = time.monotonic() + _REPORT_SECONDS, progress.doing
            pipe.send(progress)

    try:
        with workspace.open() as ws:
            return JobResult(work(ws, on_progress=on_progress), None, ws.take_backup_due())
    except ReviewerError as error:
        return JobResult(None, error)
    except MemoryError:
        return JobResult(None, ReviewerError("There is not enough memory. Nothing was changed."))
    except Exception as error:
        bug = RuntimeError(f"{type(error).__name__}: {error}")
        bug.add_note(traceback.format_exc())
        return JobResult(None, bug)
