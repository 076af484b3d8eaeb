"""An import stands still for the moment in which the window saves and draws a decision.

A low priority is not enough: busy cores slow each other, and the two take turns at one lock.
"""

import multiprocessing
import time
from typing import Any

_LONGEST_SECONDS = 0.1  # whatever the clocks of two processes make of each other


class ImportThrottle:
    """Made by the window, and handed to each process as that is started."""

    def __init__(self) -> None:
        self._until: Any = multiprocessing.get_context("spawn").RawValue("d", 0.0)

    def claim(self, seconds: float) -> None:
        self._until.value = time.monotonic() + seconds

    @property
    def is_claimed(self) -> bool:
        return bool(0 < self._until.value - time.monotonic() <= _LONGEST_SECONDS)


respected: ImportThrottle | None = None
"""Set once, in a process that works for a window."""


def is_claimed() -> bool:
    return respected is not None and respected.is_claimed


def give_way() -> None:
    """Never inside a transaction, which the window would then be waiting for."""
    while is_claimed():
        time.sleep(0.002)
