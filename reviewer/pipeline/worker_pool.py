"""An ordered map over spawned processes, which stop when their parent does."""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any, Generic, NamedTuple, TypeVar

from reviewer.model.errors import ReviewerError
from reviewer.pipeline import import_throttle
from reviewer.pipeline.import_throttle import ImportThrottle

Task = TypeVar("Task")
Value = TypeVar("Value")

_MAX_WORKERS = 3  # one process stores what they make, and cannot keep up with more
_QUEUED_TASKS = 4  # tasks to each worker, so that it has work while the parent waits for the disk
# Results that the parent computes while an earlier one is due. With only as many as a worker has
# queued, the parent would be idle a tenth of the time.
_DONE_AHEAD = _QUEUED_TASKS + 2


def spare_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return (cores or 1) - 1


class _Done(NamedTuple, Generic[Value]):
    result: Value


class _Worker:
    def __init__(self, work: Callable[[Any], Any]) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(
            target=_serve, args=(work, far_end, import_throttle.current), daemon=True
        )
        self._process.start()
        far_end.close()
        self._has_started = False

    def has_started(self) -> bool:
        if not self._has_started and self.has_result():
            self._has_started = self.receive()
        return self._has_started

    def submit(self, task: object) -> None:
        with suppress(OSError):  # `receive` reports a process that has died
            self._pipe.send(task)

    def has_result(self) -> bool:
        try:
            return self._pipe.poll()
        except OSError:
            return True

    def receive(self) -> Any:
        try:
            result = self._pipe.recv()
        except (EOFError, OSError):
            raise ReviewerError("A worker process stopped unexpectedly.") from None
        if isinstance(result, Exception):
            raise result
        return result

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()


def parallel_map(
    work: Callable[[Task], Value], tasks: Iterable[Task]
) -> Generator[Value, None, None]:
    """The results in order. This process does a task itself whenever it would have to wait."""
    workers: list[_Worker] = []
    due: deque[_Worker | _Done[Value]] = deque()
    try:
        workers += (_Worker(work) for _ in range(min(spare_cores(), _MAX_WORKERS)))
        waiting = deque(tasks)
        while waiting or due:
            for worker in filter(_Worker.has_started, workers):
                while waiting and due.count(worker) < _QUEUED_TASKS:
                    worker.submit(waiting.popleft())
                    due.append(worker)
            is_ready = due and (isinstance(due[0], _Done) or due[0].has_result())
            if not is_ready and waiting and sum(isinstance(d, _Done) for d in due) < _DONE_AHEAD:
                due.append(_Done(work(waiting.popleft())))
            else:
                next_due = due.popleft()
                yield next_due.result if isinstance(next_due, _Done) else next_due.receive()
    finally:
        for worker in workers:
            worker.stop()


def _serve(work: Callable[[Any], Any], pipe: Connection, throttle: ImportThrottle | None) -> None:
    become_worker(throttle)
    # A thread sends, so that the next task is begun before the parent takes a result.
    outbox: SimpleQueue[bytes] = SimpleQueue()
    sys.setswitchinterval(0.0002)
    threading.Thread(target=_send, args=(outbox, pipe), daemon=True).start()
    outbox.put(pickle.dumps(True))
    with suppress(EOFError, OSError):
        while True:
            task = pipe.recv()
            try:
                outbox.put(pickle.dumps(work(task)))
            except Exception as error:
                outbox.put(pickle.dumps(error))


def _send(outbox: SimpleQueue[bytes], pipe: Connection) -> None:
    with suppress(OSError):
        while True:
            pipe.send_bytes(outbox.get())


def become_worker(throttle: ImportThrottle | None) -> None:
    import_throttle.current = throttle
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl+C means
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    collect_rarely()


def collect_rarely() -> None:
    """Cases form no cycles, and garbage collection after every 700 objects slows a long job."""
    gc.set_threshold(200_000)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
