"""What the kinds with a `pattern` share."""

from collections.abc import Iterator
from time import thread_time
from typing import TYPE_CHECKING

from reviewer.evaluators.rules.options import OptionError
from reviewer.evaluators.rules.patterns import Budget, compile_pattern
from reviewer.model.jsonvalue import JsonObject

if TYPE_CHECKING:
    from regex import Match, Pattern

_MATCHES_BETWEEN_CLOCKS = 256


def pattern_of(values: JsonObject) -> "Pattern[str]":
    try:
        return compile_pattern(values["pattern"], ignore_case="ignore-case" in values)
    except ValueError as error:
        raise OptionError("pattern", f"{error}.") from None


def all_matches(pattern: "Pattern[str]", text: str, budget: Budget) -> Iterator["Match[str]"]:
    """Every match, within the case's time for patterns. Raises TimeoutError."""
    if budget.left <= 0:
        raise TimeoutError
    started = thread_time()
    try:
        matches = pattern.finditer(text, concurrent=True, timeout=budget.left)
        for number, match in enumerate(matches, 1):
            if not number % _MATCHES_BETWEEN_CLOCKS and thread_time() - started > budget.left:
                raise TimeoutError
            yield match
    except MemoryError:  # some runaway patterns fill the engine's stack first
        raise TimeoutError from None
    finally:
        budget.left -= thread_time() - started
