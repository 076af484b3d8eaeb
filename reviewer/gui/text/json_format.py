"""Indented JSON, and the syntax styles of any range of it."""

import re
from collections.abc import Collection, Iterator

import msgspec

from reviewer.gui.text.formats import TextStyle
from reviewer.model.jsonvalue import Json, dumps, dumps_text

_KEY = re.compile(r' *+(?:("(?:[^"\\]++|\\.)*+"): )?')
_LONGEST_KEY = 2_000
_SURROGATE, _MASKED = b"\\ud", b"\xffud"


def pretty(value: Json) -> str:
    compact = dumps(value)
    try:
        return msgspec.json.format(compact, indent=2).decode()
    except msgspec.DecodeError:
        # msgspec refuses the escape of half an emoji, but passes on a byte that UTF-8 never has.
        compact = re.sub(rb"(\\\\)|\\ud", lambda found: found[1] or _MASKED, compact)
        return msgspec.json.format(compact, indent=2).replace(_MASKED, _SURROGATE).decode()


def members(text: str, keys: Collection[str]) -> list[tuple[int, int]]:
    """The lines that these top-level keys take up in the indented form of an object."""
    ranges = []
    for key in keys:
        if start := text.find(f"\n  {dumps_text(key)}: ") + 1:
            end = text.find('\n  "', start)
            ranges.append((start, end if end >= 0 else len(text) - 2))
    return sorted(ranges)


def styles(text: str, start: int, end: int) -> Iterator[tuple[int, int, TextStyle]]:
    """The keys and values on the lines from `start` to `end`, of which each has at most one."""
    line = text.rfind("\n", 0, start) + 1
    while line < end:
        stop = text.find("\n", line)
        stop = len(text) if stop < 0 else stop
        head = _KEY.match(text, line, min(stop, line + _LONGEST_KEY))
        assert head
        if head[1]:
            yield *head.span(1), TextStyle.KEY
        if (first := text[head.end()]) not in "[]{}":
            last = stop - (text[stop - 1] == ",")
            yield head.end(), last, TextStyle.STRING if first == '"' else TextStyle.LITERAL
        line = stop + 1
