"""Small pieces of the sentences that users read."""

from collections.abc import Iterable


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def listed(words: Iterable[str], joiner: str = "and", most: int = 12) -> str:
    """As in "a, b and c"."""
    all = list(words)
    if len(all) > most:
        all[most:] = [f"{len(all) - most:,} more"]
    return f"{', '.join(all[:-1])} {joiner} {all[-1]}" if len(all) > 1 else "".join(all)
