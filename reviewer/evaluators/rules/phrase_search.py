"""Looking a phrase up in a text, with the tolerances that a rule allows."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cached_property

from reviewer.evaluators.characters import Bounds, Folded, find_utf16, is_blank, skeleton

# Thai, Hangul, kana and Han. A word in these scripts need not be set apart.
_is_unspaced = re.compile(
    "[\u0e00-\u0e7f\u1100-\u11ff\u2e80-\u2fdf\u3005-\u30ff\u3130-\u318f\u31f0-\u31ff\u3400-\u9fff"
    "\ua960-\ua97f\uac00-\ud7ff\uf900-\ufaff\uff66-\uffdc\U0001aff0-\U0001b16f\U00020000-\U000323af]"
).search
_ACCENTS = re.compile("[\u0300-\u036f]*")
# After decomposition: the rest of a Hangul syllable, and the voicing marks of kana.
_continues_letter = re.compile("[\u1161-\u11ff\u3099\u309a]").match
_LONGEST_DECOMPOSITION = 4


class _PlainForms(dict[int, str | None]):
    """Each character as the plain one that it looks like, in its own letter case."""

    def __missing__(self, point: int) -> str | None:
        char = chr(point)
        category = unicodedata.category(char)
        if category in ("Cn", "Co"):
            return char  # too many to remember
        parts = unicodedata.normalize("NFKD", char)
        if len(parts) > (1 if category[0] == "S" else _LONGEST_DECOMPOSITION):
            parts = char  # “™” must not become part of the word before it
        form = " " if char.isspace() else "".join(map(_plain, _ACCENTS.sub("", parts)))
        self[point] = form or None
        return form or None


def _plain(char: str) -> str:
    if is_blank(char):
        return ""
    bare = skeleton(char)
    if len(bare) != 1 or not bare.isascii():
        return char
    return bare.upper() if char.isupper() else bare


_PLAIN_FORMS = _PlainForms()


class SearchText:
    """Bounds count the original's code points."""

    def __init__(self, text: str, *, ignore_case: bool, look_alikes: bool = False) -> None:
        self._original, self._look_alikes = text, look_alikes
        case: Callable[[str], str] = str.casefold if ignore_case else str
        self._fold = (lambda each: case(each.translate(_PLAIN_FORMS))) if look_alikes else case
        self._text = self._fold(text)

    def find(self, phrase: str, at: str = "anywhere", whole_word: bool = False) -> Bounds | None:
        """`at` is anywhere, start, end or whole."""
        wanted = self._fold(phrase)
        if at == "anywhere" and not (whole_word or self._look_alikes):
            bounds = find_utf16(self._text, wanted)
            return self._origin(*bounds) if bounds else None
        for start in self._starts(wanted, at) if wanted else ():
            end = start + len(wanted)
            if whole_word and (self._splits_word(start) or self._splits_word(end)):
                continue
            if not (self._look_alikes and _continues_letter(self._text, end)):
                return self._origin(start, end)
        return None

    def _starts(self, wanted: str, at: str) -> Iterator[int]:
        text = self._text
        if at == "anywhere":
            start = text.find(wanted)
            while start >= 0:
                yield start
                start = text.find(wanted, start + 1)
        elif at == "end":
            if text.endswith(wanted):
                yield len(text) - len(wanted)
        elif text == wanted or (at == "start" and text.startswith(wanted)):
            yield 0

    def _splits_word(self, at: int) -> bool:
        pair = self._text[at - 1 : at + 1] if at else ""
        is_word = len(pair) == 2 and all(unicodedata.category(char)[0] in "LMN" for char in pair)
        return is_word and not _is_unspaced(pair)

    @cached_property
    def _folded(self) -> Folded:
        return Folded(self._original, self._fold)

    def _origin(self, start: int, end: int) -> Bounds:
        if len(self._text) == len(self._original) and not self._look_alikes:
            return start, end
        start, end = self._folded.origin(start, end)
        accents = _ACCENTS.match(self._original, end) if self._look_alikes else None
        return start, accents.end() if accents else end
