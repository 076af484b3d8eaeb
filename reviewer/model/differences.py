"""Where two texts differ, as a reader would mark it, in bounded time."""

import re
from difflib import Match, SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

from reviewer.model.words import common_prefix_length

Ranges = list[tuple[int, int]]

_LETTER = r"[^\W\u2e80-\u9fff]"  # Chinese and Japanese have no spaces to tell words by
_WORD = re.compile(rf"(?:{_LETTER}+|.) ?", re.DOTALL)
_LETTERS = re.compile(rf"{_LETTER}*")
_LONGEST_WORD = 40
_SHORT = 1_500  # characters; longer texts are first split where they agree
_ANCHOR_LENGTH = 32
_BUDGET = 1_500_000  # pairs of words compared; what is left after that is marked whole
_CHARACTERS_PER_PAIR = 200


class _Span(NamedTuple):
    old_start: int
    old_end: int
    new_start: int
    new_end: int


def differences(old: str, new: str) -> tuple[Ranges, Ranges]:
    """The code-point ranges that differ in each text, in pairs.

    A range is empty where only the other text has something. What lies between them is equal.
    """
    changes = _Differ(old, new).split(_Span(0, len(old), 0, len(new)))
    changes = _whole_words(old, changes)
    return [change[:2] for change in changes], [change[2:] for change in changes]


def _whole_words(old: str, changes: list[_Span]) -> list[_Span]:
    """Mark all of a word that is mostly new: "says" and "reports" share an "s" only by chance."""
    widened: list[_Span] = []
    for index, (start, end, new_start, new_end) in enumerate(changes):
        floor = widened[-1].old_end if widened else 0
        ceiling = changes[index + 1].old_start if index + 1 < len(changes) else len(old)
        head = _letters(old[max(floor, start - _LONGEST_WORD) : start][::-1])
        tail = _letters(old[end : min(ceiling, end + _LONGEST_WORD)])
        if head + tail >= min(end - start, new_end - new_start):
            head = tail = 0
        widened.append(_Span(start - head, end + tail, new_start - head, new_end + tail))
    return widened


def _letters(text: str) -> int:
    return len(_LETTERS.findall(text)[0])


class _Differ(SequenceMatcher[str]):
    def __init__(self, old: str, new: str) -> None:
        super().__init__(autojunk=False)
        self._old, self._new = old, new
        self._budget = _BUDGET

    def split(self, change: _Span) -> list[_Span]:
        change = self._trim(change)
        old, new = self._texts(change)
        if not (old and new) or self._budget <= 0:
            return [change] if old or new else []
        self._budget -= 1_000 + (len(old) + len(new)) // _CHARACTERS_PER_PAIR
        if max(len(old), len(new)) > _SHORT and (shared := self._common_anchor(old, new)):
            in_old, in_new = change.old_start + shared[0], change.new_start + shared[1]
            before = change._replace(old_end=in_old, new_end=in_new)
            after = change._replace(
                old_start=in_old + _ANCHOR_LENGTH, new_start=in_new + _ANCHOR_LENGTH
            )
            return self.split(before) + self.split(after)
        return self._by_word(change) if max(len(old), len(new)) <= 4 * _SHORT else [change]

    def find_longest_match(
        self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None
    ) -> Match:
        """As in difflib, whose worst case is cubic, until the budget is spent."""
        if self._budget <= 0:
            return Match(alo, blo, 0)
        self._budget -= ((ahi or 0) - alo) * ((bhi or 0) - blo) // 2
        return super().find_longest_match(alo, ahi, blo, bhi)

    def _texts(self, change: _Span) -> tuple[str, str]:
        return (
            self._old[change.old_start : change.old_end],
            self._new[change.new_start : change.new_end],
        )

    def _common_anchor(self, old: str, new: str) -> tuple[int, int] | None:
        for eighth in (4, 3, 5, 2, 6, 1, 7):
            at = len(old) * eighth // 8
            probe = old[at : at + _ANCHOR_LENGTH]
            if len(probe) < _ANCHOR_LENGTH or self._budget <= 0:
                continue
            self._budget -= len(new) // _CHARACTERS_PER_PAIR
            places = [new.find(probe, at), new.rfind(probe, 0, at + _ANCHOR_LENGTH)]
            if found := [place for place in places if place >= 0]:
                return at, min((abs(place - at), place) for place in found)[1]
        return None

    def _by_word(self, change: _Span) -> list[_Span]:
        old, new = map(_WORD.findall, self._texts(change))
        in_old = [*accumulate(map(len, old), initial=change.old_start)]
        in_new = [*accumulate(map(len, new), initial=change.new_start)]
        self.set_seqs(old, new)
        return [
            self._trim(_Span(in_old[a], in_old[b], in_new[c], in_new[d]))
            for kind, a, b, c, d in self.get_opcodes()
            if kind != "equal"
        ]

    def _trim(self, change: _Span) -> _Span:
        old, new = self._texts(change)
        head = common_prefix_length(old, new)
        tail = common_prefix_length(old[head:][::-1], new[head:][::-1])
        return _Span(
            change.old_start + head,
            change.old_end - tail,
            change.new_start + head,
            change.new_end - tail,
        )
