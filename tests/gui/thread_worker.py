"""A job worker that saves a test the start of a process for each job."""

import threading

from reviewer.model.progress import no_progress
from reviewer.pipeline.import_throttle import ImportThrottle
from reviewer.services.job_worker import JobResult


class ThreadWorker:
    """Its jobs show no progress and cannot be cancelled."""

    is_alive = True

    def __init__(self):
        self.throttle = ImportThrottle()
        self._result = None

    def begin(self, workspace, work):
        self._result = None
        self._thread = threading.Thread(target=self._do, args=(workspace, work))
        self._thread.start()

    def _do(self, workspace, work):
        try:
            with workspace.open() as ws:
                result = JobResult(work(ws, on_progress=no_progress), None, ws.take_backup_due())
        except Exception as error:
            result = JobResult(None, error)
        self._result = result

    def news(self):
        return self._result

    def cancel(self):
        pass

    def wait(self, seconds):
        self._thread.join(seconds)

    def kill(self):
        self._thread.join()
