"""Which characters cannot be shown as they are, and the names drawn in their place."""

import json
import re
from collections.abc import Iterator

NAMES = {
    "\x00": "NUL",
    "\x07": "BEL",
    "\x08": "BS",
    "\t": "TAB",
    "\n": "LF",
    "\x0b": "VT",
    "\x0c": "FF",
    "\r": "CR",
    "\x1b": "ESC",
    " ": "SP",
    "\x7f": "DEL",
    "\x85": "NEL",
    "\xa0": "NBSP",
    "\xad": "SHY",
    "\u034f": "CGJ",
    "\u061c": "ALM",
    "\u2002": "ENSP",
    "\u2003": "EMSP",
    "\u2009": "THSP",
    "\u200b": "ZWSP",
    "\u200c": "ZWNJ",
    "\u200d": "ZWJ",
    "\u200e": "LRM",
    "\u200f": "RLM",
    "\u2028": "LS",
    "\u2029": "PS",
    "\u202a": "LRE",
    "\u202b": "RLE",
    "\u202c": "PDF",
    "\u202d": "LRO",
    "\u202e": "RLO",
    "\u202f": "NNBSP",
    "\u2060": "WJ",
    "\u2066": "LRI",
    "\u2067": "RLI",
    "\u2068": "FSI",
    "\u2069": "PDI",
    "\ufe0e": "VS15",
    "\ufe0f": "VS16",
    "\ufeff": "BOM",
}

MARKER = re.compile(rf"⟨(?:{'|'.join(NAMES.values())}|U\+(?:10|[0-9A-F])?[0-9A-F]{{4}})⟩")
"""Finds the markers in a display form. Text that only looks like one has its bracket replaced."""

_INVISIBLE = (
    r"\x00-\x1f\x7f-\xa0\xad"  # controls
    r"\u1680\u2000-\u200f\u2028-\u202f\u205f-\u206f\u3000\ufeff"  # spaces and direction
    r"\u0600-\u0605\u061c\u06dd\u070f\u0890\u0891\u08e2\ufff0-\ufffc"  # other format characters
    r"\U000110bd\U000110cd\U00013430-\U0001343f\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    r"\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0\U0001d159"  # blank fillers
    r"\u180b-\u180f\ufe00-\ufe0f\U000e0000-\U000e0fff"  # variation selectors and tags
    r"\ud800-\uf8ff\U000f0000-\U0010ffff"  # half an emoji, and private use
    r"\ufdd0-\ufdef\ufffe\uffff"  # not characters; Qt builds its documents from some
    r"\u27e8"  # the markers' own bracket
)
_PICTOGRAPH = (
    r"[\xa9\xae\u203c\u2049\u2122\u2139\u2194-\u21aa\u231a-\u23ff\u24c2\u25aa-\u27bf\u2934\u2935"
    r"\u2b05-\u2b55\u3030\u303d\u3297\u3299\U0001f000-\U0001faff]"
)
# Only the flags that exist: any other run of tags is hidden text.
_FLAGS = "|".join(
    "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in region) + "\U000e007f"
    for region in ("gbeng", "gbsct", "gbwls")
)
_EMOJI = rf"{_FLAGS}|[0-9#*]\ufe0f\u20e3|{_PICTOGRAPH}\ufe0f?(?:\u200d{_PICTOGRAPH}\ufe0f?)*"
_TRAILING = r"(?<! ) ++(?=[\r\n]|\Z)"
_IN_CONTEXT = re.compile(rf"[{_INVISIBLE}]+|{_TRAILING}|(?P<emoji>{_EMOJI})")
_INVISIBLE_RUN = re.compile(rf"[{_INVISIBLE}]+")
_LINE_ENDS = re.compile("\n")
_SPACES = re.compile(" {0,256}")


def marker(character: str) -> str:
    return f"⟨{NAMES.get(character) or f'U+{ord(character):04X}'}⟩"


def count_unseen(text: str) -> int:
    """About how many markers and line ends a text has."""
    if _has_only_line_ends(text):
        return text.count("\n")
    return sum(map(len, _INVISIBLE_RUN.findall(text))) + sum(map(len, re.findall(_TRAILING, text)))


def _has_only_line_ends(text: str) -> bool:
    """True of most long texts, and quicker to tell than by the patterns."""
    is_plain = text.isascii() and text.replace("\n", "").isprintable()
    return is_plain and " \n" not in text and not text.endswith(" ")


def escape_unseen(json_text: str) -> str:
    """The same JSON with escapes for what cannot be seen, so that it survives any other program."""
    return _INVISIBLE_RUN.sub(
        lambda run: run[0] if run[0] == "\n" else json.dumps(run[0])[1:-1], json_text
    )


def unseen(text: str, start: int, end: int) -> Iterator[int]:
    """The offsets from `start` to `end` that need a marker, line ends included.

    Trailing spaces need one; the joiners inside an emoji do not.
    """
    spaces = _SPACES.match(text, end)  # the text after `end` decides whether these trail
    window = text[start : (spaces.end() if spaces else end) + 1]
    for match in (_LINE_ENDS if _has_only_line_ends(window) else _IN_CONTEXT).finditer(window):
        if not match.lastgroup:
            yield from range(start + match.start(), min(start + match.end(), end))
