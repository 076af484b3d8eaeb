"""Looser forms of a text, in which a near miss can be found and traced back to the original.

Each fold treats every character alone, so the fold of a text is the folds of its pieces, joined.
"""

import unicodedata
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate

from reviewer.evaluators.blanks import is_blank

_BLOCK = 2048
_LONGEST_DECOMPOSITION = 4  # a few ligatures stand for whole phrases

# Applied after case folding, so a letter is here if either of its cases looks Latin.
_LOOK_ALIKES = str.maketrans(
    "авекмнорстухіјѕԁԛԝ" + "αβεζηικμνορτυχ" + "ıɡøł" + "‘’‚‛′ʼ`“”„‟«»" + "‐‒–—―−",
    "abekmhopctyxijsdqw" + "abezhikmnoptyx" + "igol" + "'''''''\"\"\"\"\"\"" + "------",
)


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
    """A folded text that knows where each of its characters came from."""

    def __init__(self, original: str, fold: Callable[[str], str]) -> None:
        self._original = original
        self._fold = fold
        blocks = [fold(original[at : at + _BLOCK]) for at in range(0, len(original), _BLOCK)]
        self._block_starts = [0, *accumulate(map(len, blocks))]
        self.text = "".join(blocks)

    def origin(self, start: int, end: int) -> tuple[int, int]:
        """The stretch of the original that a stretch of `text`, not empty, came from."""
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
