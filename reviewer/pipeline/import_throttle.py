"""Pauses an import while the window saves and draws a decision.

A low priority is not enough: busy cores slow each other, and both processes need the write lock.
"""

import multiprocessing
import time
from typing import Any

_MAX_PAUSE_SECONDS = 0.1  # limits a pause even if the clocks of two processes differ


class ImportThrottle:
    """Made by the window, and handed to each process as that is started."""

    def __init__(self) -> None:
        self._until: Any = multiprocessing.get_context("spawn").RawValue("d", 0.0)

    def pause(self, seconds: float) -> None:
        self._until.value = time.monotonic() + seconds

    @property
    def is_paused(self) -> bool:
        return bool(0 < self._until.value - time.monotonic() <= _MAX_PAUSE_SECONDS)


current: ImportThrottle | None = None
"""Set once, in a process that works for a window."""


def is_paused() -> bool:
    return current is not None and current.is_paused


def wait_while_paused() -> None:
    """Never call this inside a transaction, since the window may be waiting for the lock."""
    while is_paused():
        time.sleep(0.002)
