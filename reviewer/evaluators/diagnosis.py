"""What findings are made from: kinds of fault, and wording that is safe to show anywhere."""

import unicodedata
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct

from reviewer.evaluators.characters import is_visible, skeleton
from reviewer.model.result import Finding, Role, Span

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


class Fault(NamedTuple):
    """A kind of finding, declared once so that its code always has the same title."""

    code: str
    title: str
    field: str

    def finding(self, message: str, start: int | None = None, end: int | None = None) -> Finding:
        return Finding(self.code, self.title, message, self.field, start, end)


class Subject(Struct, frozen=True, gc=False):
    """The text that a check reads: a whole field, or a payload within one.

    Its methods take indexes into `text`, and report positions in the whole field.
    """

    field: str
    text: str
    raw: str  # the whole field
    offset: int = 0

    def part(self, start: int, end: int) -> "Subject":
        return Subject(self.field, self.text[start:end], self.raw, self.offset + start)

    def trimmed(self) -> "Subject":
        lead = len(self.text) - len(self.text.lstrip())
        return self.part(lead, lead + len(self.text.strip()))

    def location(self, index: int) -> str:
        return location(self.raw, self.offset + index)

    def span(self, start: int, end: int, label: str, role: Role = Role.EVIDENCE) -> Span:
        return Span(self.field, self.offset + start, self.offset + end, role, label)

    def found(self, start: int, end: int) -> str:
        """The second half of a message. An empty range names the character that follows it."""
        if start < len(self.text):
            what = describe(self.text[start : max(end, start + 1)])
        else:
            what = f"the end of the {'text' if len(self.text) == len(self.raw) else 'checked part'}"
        return f"found {what} at {self.location(start)}"

    def finding(self, code: str, title: str, message: str, *bounds: int) -> Finding:
        start, end = (self.offset + bounds[0], self.offset + bounds[1]) if bounds else (None, None)
        return Finding(code, title, message, self.field, start, end)

    def expected(self, code: str, title: str, what: str, start: int, end: int) -> Finding:
        return self.finding(code, title, f"Expected {what}; {self.found(start, end)}.", start, end)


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
            return f"{quote(text)} (its “{odd}” is U+{ord(odd):04X}, {character_name(odd)})"
    return quote(text)


def character(char: str) -> str:
    """One character, told apart from any that looks like it."""
    if char == " ":
        return "a space"
    if char.isascii() and char.isprintable():
        return f"“{char}”"
    number = f"U+{ord(char):04X}"
    name = character_name(char)
    if unicodedata.combining(char) or not is_visible(char):
        return f"{'an' if name[0] in 'aeio' else 'a'} {name} ({number})"
    return f"“{char}” ({number}, {name})"


def location(text: str, index: int) -> str:
    """Counted in code points from 1. Not called a column, which a spreadsheet has too."""
    if "\n" not in text:
        return f"character {index + 1:,}"
    line = text.count("\n", 0, index) + 1
    column = index - text.rfind("\n", 0, index)
    return f"line {line:,}, character {column:,}"


def _spell(char: str, count: int) -> str:
    if is_visible(char):
        return char * count
    name = _NAMES.get(char) or unicodedata.name(char, "").lower() or f"U+{ord(char):04X}"
    return f"⟨{name}⟩" if count == 1 else f"⟨{name} ×{count}⟩"


def character_name(char: str) -> str:
    unnamed = {"Cc": "control character", "Cs": "lone surrogate"}
    return (
        _NAMES.get(char)
        or unicodedata.name(char, "").lower()
        or unnamed.get(unicodedata.category(char), "nameless character")
    )
