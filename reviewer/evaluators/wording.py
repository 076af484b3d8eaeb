"""Put a piece of a case, and its place, into a sentence that is safe to show anywhere."""

import unicodedata
from itertools import groupby

from reviewer.evaluators.blanks import is_visible
from reviewer.evaluators.folding import skeleton

_QUOTED_LENGTH = 40

_NAMES = {
    "\0": "NUL",
    "\t": "tab",
    "\n": "line feed",
    "\r": "carriage return",
    "\x85": "next-line control",
    "\u200b": "zero-width space",
    "\ufeff": "byte order mark",
}


def quote(text: str) -> str:
    """Text in quotation marks, cut short, with each invisible character named."""
    if len(text) <= _QUOTED_LENGTH and is_visible(text):
        return f"“{text}”"
    shown, taken = "", 0
    for char, run in groupby(text[:_QUOTED_LENGTH]):
        if len(shown) >= _QUOTED_LENGTH:  # names are longer than what they stand for
            break
        count = len(list(run))
        shown += _spell(char, count)
        taken += count
    return f"“{shown}…”" if taken < len(text) else f"“{shown}”"


def describe(text: str) -> str:
    """Like `quote`, but in words where a quotation would seem empty, or seem to be plain ASCII."""
    if not text:
        return "nothing"
    if len(text) == 1:
        return character(text)
    if text[0] == " " and not text.strip(" "):
        return f"{len(text):,} spaces"
    if not text.isascii() and len(text) <= _QUOTED_LENGTH and text.isalpha() and is_visible(text):
        odd = next(char for char in text if not char.isascii())
        if skeleton(text).isascii():
            return f"{quote(text)} (its “{odd}” is U+{ord(odd):04X}, {_name(odd)})"
    return quote(text)


def character(char: str) -> str:
    """One character, told apart from any that looks like it."""
    if char == " ":
        return "a space"
    if char.isascii() and char.isprintable():
        return f"“{char}”"
    number = f"U+{ord(char):04X}"
    name = _name(char)
    if unicodedata.combining(char) or not is_visible(char):
        return f"{'an' if name[0] in 'aeio' else 'a'} {name} ({number})"
    return f"“{char}” ({number}, {name})"


def place(text: str, index: int) -> str:
    """A column, counted in code points from 1, after its line where the text has several."""
    if "\n" not in text:
        return f"column {index + 1:,}"
    line = text.count("\n", 0, index) + 1
    column = index - text.rfind("\n", 0, index)
    return f"line {line:,}, column {column:,}"


def found(text: str, start: int, end: int) -> str:
    """The second half of a cause's sentence."""
    what = "the end of the text" if start == len(text) else describe(text[start:end])
    return f"found {what} at {place(text, start)}"


def _spell(char: str, count: int) -> str:
    if is_visible(char):
        return char * count
    name = _NAMES.get(char) or unicodedata.name(char, "").lower() or f"U+{ord(char):04X}"
    return f"⟨{name}⟩" if count == 1 else f"⟨{name} ×{count}⟩"


def _name(char: str) -> str:
    unnamed = {"Cc": "control character", "Cs": "lone surrogate"}
    return (
        _NAMES.get(char)
        or unicodedata.name(char, "").lower()
        or unnamed.get(unicodedata.category(char), "nameless character")
    )
