"""The time that a rule's patterns may take on one case."""

from collections.abc import Callable
from time import thread_time
from typing import Any, TypeVar

PATTERN_SECONDS = 1.0

_T = TypeVar("_T")


class Budget:
    """Counts only time spent matching, so neither a busy machine nor a long text uses it up."""

    def __init__(self, seconds: float = PATTERN_SECONDS) -> None:
        self.left = seconds

    def run(self, match: Callable[..., _T], text: str, **options: Any) -> _T:
        """Call a method of a `regex` pattern. Raises TimeoutError."""
        if self.left <= 0:
            raise TimeoutError
        started = thread_time()
        try:
            return match(text, timeout=self.left, concurrent=True, **options)
        except MemoryError:  # some runaway patterns fill the engine's stack first
            raise TimeoutError from None
        finally:
            self.left -= thread_time() - started
