"""Small helpers for text: counting, listing, sorting and comparing."""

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


def shortened(name: str, most: int, gap: str = "…") -> str:
    """Without its middle, since long names of files mostly differ at their ends."""
    if len(name) <= most:
        return name
    return f"{name[: most // 2]}{gap}{name[len(name) - (most - 1) // 2 :]}"


def natural_order(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts “day 2” before “day 10”."""
    parts = re.split(r"([0-9]{1,30})", name.casefold())
    return [int(part) if odd % 2 else part for odd, part in enumerate(parts)], name


def common_prefix_length(left: str, right: str) -> int:
    """How many characters two texts have in common at their start. Quick for long texts."""
    low, high = 0, min(len(left), len(right)) if left[:1] == right[:1] else 0
    while low < high:
        middle = (low + high + 1) // 2
        if left[low:middle] == right[low:middle]:
            low = middle
        else:
            high = middle - 1
    return low
