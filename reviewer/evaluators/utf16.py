"""Substring search as JavaScript does it, where half a surrogate pair matches inside an emoji."""

import re

_find_surrogate = re.compile("[\ud800-\udfff]").search
_ASTRAL = re.compile("[\U00010000-\U0010ffff]+")
_UNIT_WIDTH = len("d83d ")


def includes(text: str, part: str) -> bool:
    return part in text or (not part.isascii() and find(text, part) is not None)


def find(text: str, part: str) -> tuple[int, int] | None:
    """The code points of `text` that a match of `part` touches."""
    start = text.find(part)
    if start >= 0:
        return start, start + len(part)
    if not (_find_surrogate(part) or _find_surrogate(text)):
        return None
    wanted = _units(part)
    start = _units(text).find(wanted)
    if start < 0:
        return None
    first, last = start // _UNIT_WIDTH, (start + len(wanted)) // _UNIT_WIDTH
    return _point_at(text, first), _point_at(text, last) + 1


def _units(text: str) -> str:
    """Each UTF-16 unit in hex, set apart. Searching the bytes could match across two units."""
    return text.encode("utf-16-be", "surrogatepass").hex(" ", 2)


def _point_at(text: str, unit: int) -> int:
    """The index of the code point that holds a unit."""
    pairs = 0
    for run in _ASTRAL.finditer(text):
        into_run = unit - pairs - run.start()
        if into_run < 0:
            break
        if into_run < 2 * len(run[0]):
            return run.start() + into_run // 2
        pairs += len(run[0])
    return unit - pairs
