"""Work shared between two spawned processes, which end when their parent does."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from reviewer.model.errors import ReviewerError

Task = TypeVar("Task")
Answer = TypeVar("Answer")

_WORKERS = 2  # one process stores what they make, and cannot keep up with more


def can_share() -> bool:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return (cores or 1) > 1


def shared_map(
    work: Callable[[Task], Answer], tasks: Sequence[Task]
) -> Generator[Answer, None, None]:
    """The answers in order. The first is made here, while the workers start."""
    context = multiprocessing.get_context("spawn")
    workers = []
    try:
        for turn in range(_WORKERS):
            receiver, sender = context.Pipe(duplex=False)
            share = tasks[1 + turn :: _WORKERS]
            process = context.Process(target=_serve, args=(work, share, sender), daemon=True)
            process.start()
            sender.close()
            workers.append((process, receiver))
        yield work(tasks[0])
        for index in range(len(tasks) - 1):
            try:
                answer = workers[index % _WORKERS][1].recv()
            except (EOFError, OSError):
                raise ReviewerError("A worker process stopped unexpectedly.") from None
            if isinstance(answer, Exception):
                raise answer
            yield answer
    finally:
        for process, receiver in workers:
            process.kill()
            process.join()
            receiver.close()


def _serve(work: Callable[[Any], Any], tasks: Sequence[Any], sender: Connection) -> None:
    become_worker()
    with suppress(BrokenPipeError):
        try:
            for task in tasks:
                sender.send(work(task))
        except Exception as error:
            sender.send(error)


def become_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl+C means
    threading.Thread(target=_follow_parent, daemon=True).start()
    collect_rarely()


def collect_rarely() -> None:
    """Cases form no cycles, and looking for some after every 700 objects slows a long job."""
    gc.set_threshold(200_000)


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
