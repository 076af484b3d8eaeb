"""Counting, listing and sorting words as people do."""

import re
from collections.abc import Iterable


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def listed(words: Iterable[str], joiner: str = "and", most: int = 12) -> str:
    """As in "a, b and c"."""
    all = list(words)
    if len(all) > most:
        all[most:] = [f"{len(all) - most:,} more"]
    return f"{', '.join(all[:-1])} {joiner} {all[-1]}" if len(all) > 1 else "".join(all)


def natural_order(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts “day 2” before “day 10”."""
    parts = re.split(r"([0-9]{1,30})", name.casefold())
    return [int(part) if odd % 2 else part for odd, part in enumerate(parts)], name
