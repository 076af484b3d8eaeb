"""Work in a thread. It holds no Qt object, so none is touched or freed there."""

from collections.abc import Callable
from threading import Thread
from typing import Generic, TypeVar

from reviewer.model.errors import CancelledError
from reviewer.model.progress import Progress, ProgressCallback

T = TypeVar("T")


class Task(Generic[T]):
    value: T

    def __init__(self, work: Callable[[ProgressCallback], T]) -> None:
        self._work = work
        self.is_wanted = True
        self.progress: Progress | None = None
        self.error: Exception | None = None
        self.thread = Thread(target=self._run, name="task", daemon=True)

    def is_done_within(self, seconds: float) -> bool:
        self.thread.join(seconds)
        return not self.thread.is_alive()

    def _run(self) -> None:
        try:
            self.value = self._work(self._watch)
        except Exception as error:
            self.error = error

    def _watch(self, progress: Progress) -> None:
        if not self.is_wanted:
            raise CancelledError("Cancelled. Nothing was changed.")
        self.progress = progress
