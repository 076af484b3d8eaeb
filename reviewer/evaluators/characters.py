"""Characters that look alike or cannot be seen, and searches that allow for them."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate

Bounds = tuple[int, int]  # the start and end of a part of a text, in code points

# White space, controls and zero-width characters.
BLANK = (
    "[\0- \x7f-\xa0\xad\u034f\u061c\u115f\u1160\u1680\u17b4\u17b5\u180b-\u180f\u2000-\u200f"
    "\u2028-\u202f\u205f-\u206f\u2800\u3000\u3164\ufe00-\ufe0f\ufeff\uffa0\U000e0000-\U000e01ef]"
)
_ONE_BLANK = re.compile(BLANK)
_BLANKS = re.compile(f"{BLANK}*+")

_BLOCK = 2048
_LONGEST_DECOMPOSITION = 4  # a few ligatures stand for whole phrases

# Applied after case folding, so a letter is here if either of its cases looks Latin.
_LOOK_ALIKES = str.maketrans(
    "авекмнорстухіјѕԁԛԝ" + "αβεζηικμνορτυχ" + "ıɡøł" + "‘’‚‛′ʼ`“”„‟«»" + "‐‒–—―−",
    "abekmhopctyxijsdqw" + "abezhikmnoptyx" + "igol" + "'''''''\"\"\"\"\"\"" + "------",
)

_find_surrogate = re.compile("[\ud800-\udfff]").search
_ASTRAL = re.compile("[\U00010000-\U0010ffff]+")
_UNIT_WIDTH = len("d83d ")


def is_blank(text: str) -> bool:
    return _BLANKS.fullmatch(text) is not None


def is_visible(text: str) -> bool:
    """Whether every character can be shown as it is. A plain space can."""
    return text.isprintable() and (text.isascii() or not _ONE_BLANK.search(text.replace(" ", "")))


def skip_blanks(text: str, start: int) -> int:
    """The first index from `start` that is not blank."""
    run = _BLANKS.match(text, start)
    return run.end() if run else start


def next_blank(text: str, start: int, end: int) -> int:
    """The first blank index from `start`, or else `end`."""
    blank = _ONE_BLANK.search(text, start, end)
    return blank.start() if blank else end


def trim_blanks(text: str, start: int, end: int) -> Bounds:
    """The bounds of a part of the text, without the blanks at its ends."""
    start = min(skip_blanks(text, start), end)
    return start, end - skip_blanks(text[start:end][::-1], 0)


def remove_blanks(text: str) -> str:
    return _ONE_BLANK.sub("", text.replace(" ", ""))


class _Skeletons(dict[int, str | None]):
    def __missing__(self, point: int) -> str | None:
        char = chr(point)
        if unicodedata.category(char) in ("Cn", "Co"):
            return char  # most code points are unassigned or private: too many to remember
        parts = unicodedata.normalize("NFKD", char)
        parts = parts.casefold() if len(parts) <= _LONGEST_DECOMPOSITION else char
        kept = "".join(
            part for part in parts if not (unicodedata.combining(part) or is_blank(part))
        )
        # None rather than "" keeps `translate` on its fast path for ASCII.
        self[point] = bare = kept.translate(_LOOK_ALIKES) or None
        return bare


_SKELETONS = _Skeletons()


def skeleton(text: str) -> str:
    """Text without letter case, blanks or accents, and with look-alikes made the same."""
    return text.translate(_SKELETONS)


class Folded:
    """A looser form of a text, which maps back to it. `fold` must treat each character alone."""

    def __init__(self, original: str, fold: Callable[[str], str]) -> None:
        self._original = original
        self._fold = fold
        blocks = [fold(original[at : at + _BLOCK]) for at in range(0, len(original), _BLOCK)]
        self._block_starts = [0, *accumulate(map(len, blocks))]
        self.text = "".join(blocks)

    def origin(self, start: int, end: int) -> Bounds:
        """The bounds in the original of a non-empty part of `text`."""
        return self._source(start), self._source(end - 1) + 1

    def _source(self, index: int) -> int:
        number = bisect_right(self._block_starts, index) - 1
        offset = number * _BLOCK
        block = self._original[offset : offset + _BLOCK]
        return offset + bisect_right(
            range(1, len(block) + 1),
            index - self._block_starts[number],
            key=lambda length: len(self._fold(block[:length])),
        )


def find_utf16(text: str, part: str) -> Bounds | None:
    """Search as JavaScript does, where half a surrogate pair matches inside an emoji."""
    start = text.find(part)
    if start >= 0:
        return start, start + len(part)
    if part.isascii() or not (_find_surrogate(part) or _find_surrogate(text)):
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
