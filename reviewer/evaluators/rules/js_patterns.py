"""JavaScript's patterns, as JSON Schema and promptfoo use them, translated for `regex`."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from reviewer.evaluators.rules.patterns import LONGEST_PATTERN, Budget, compile_pattern

if TYPE_CHECKING:
    from regex import Pattern

_Ranges = list[tuple[int, int]]

WHITE_SPACE = (
    "\t\n\v\f\r \xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)
_SETS: dict[str, _Ranges] = {
    "d": [(0x30, 0x39)],
    "w": [(0x30, 0x39), (0x41, 0x5A), (0x5F, 0x5F), (0x61, 0x7A)],
    "s": [(ord(char), ord(char)) for char in WHITE_SPACE],
}
_LINE_ENDS = [(0x0A, 0x0A), (0x0D, 0x0D), (0x2028, 0x2029)]
_CONTROLS = {"b": 8, "t": 9, "n": 10, "v": 11, "f": 12, "r": 13}
_ANCHORS = {"^": r"\A", "$": r"\Z", r"\b": r"(?a:\b)", r"\B": r"(?a:\B)"}
_LAST_CODE_POINT = 0x10FFFF
_ENDLESS = 2**31  # more repetitions than any text has characters

_NAME = r"((?:[^\W\d]|\$)[\w$]*)"
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_CAPTURES = re.compile(rf"\\.|\[(?:\\.|[^\]\\])*+\]?|(\((?!\?)|\(\?<{_NAME}>)", re.DOTALL)
_OPENER = re.compile(rf"\((?:\?(?:[:=!]|<[=!]|<{_NAME}>)|(?!\?))")
_ANCHOR = re.compile(r"[$^]|\\[bB]")
_REPEAT = re.compile(r"(?:[*+?]|\{([0-9]+)(,([0-9]*))?\})(\??)")
_NUMBERED = re.compile(r"\\([1-9][0-9]{0,8})")
_NAMED = re.compile(rf"\\k<{_NAME}>")
_PROPERTY = re.compile(r"[pP]\{[^}]+\}")
_PAIR = re.compile(r"u(d[89ab][0-9a-f]{2})\\u(d[c-f][0-9a-f]{2})", re.IGNORECASE)
_BRACED = re.compile(r"u\{0*(10[0-9a-fA-F]{4}|[0-9a-fA-F]{1,5})\}")
_HEX = re.compile(r"x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}")
_OCTAL = re.compile(r"[0-3][0-7]{0,2}|[4-7][0-7]?")
_CONTROL, _CONTROL_IN_CLASS = re.compile(r"c[A-Za-z]"), re.compile(r"c\w", re.ASCII)

# What JavaScript would take for plain characters, though the author plainly wrote Python.
_PYTHON_ESCAPES = "AGKMNPRUXZaghmpz"
_PYTHON_BRACES = re.compile(r"\{(?:,[0-9]*|[0-9<=+,]*[deis][0-9deis<=+,]*)\}")
_PYTHON_CLASS = re.compile(r"\[\^?\]|\[:\^?\w+:\]")
_PYTHON_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\]|.", re.DOTALL)
_ESCAPE = re.compile(r"\\.", re.DOTALL)
_ASCII_SETS = {r"\d": "0-9", r"\w": "0-9A-Za-z_"}
_IN_PYTHON_SYNTAX = {
    ".": r"[^\n\r\u2028\u2029]",
    **{anchor: _ANCHORS[anchor] for anchor in ("$", r"\b", r"\B")},
    **{escape: f"[{members}]" for escape, members in _ASCII_SETS.items()},
    **{escape.upper(): f"[^{members}]" for escape, members in _ASCII_SETS.items()},
}


class JsPattern:
    """`new RegExp(source)`: without flags, it reads pattern and text in UTF-16 units."""

    def __init__(self, source: str) -> None:
        """Raises ValueError with the reason."""
        self.compiled = compile_pattern(_Translator(utf16_units(source), unicode=False).pattern())

    def search(self, text: str, budget: Budget) -> tuple[int, int] | None:
        """The first match, in code points. Raises TimeoutError."""
        units = utf16_units(text)
        if not (match := budget.run(self.compiled.search, units)):
            return None
        start, end = match.span()
        pairs = [found.start() + count for count, found in enumerate(_ASTRAL.finditer(text))]
        return start - sum(at < start for at in pairs), end - sum(at + 1 < end for at in pairs)


def compile_schema_pattern(source: str) -> "Pattern[str]":
    """As under JavaScript's `u` flag, but with the lenient syntax that it has without the flag.

    A pattern in Python's own syntax, such as `(?i)` or `[[:alpha:]]`, keeps that meaning.
    Raises ValueError with the reason.
    """
    translator = _Translator(source, unicode=True)
    try:
        translated = translator.pattern()
    except ValueError:
        return _compile_python_syntax(source)
    if translator.looks_like_python:
        with suppress(ValueError):
            return _compile_python_syntax(source)
    return compile_pattern(translated)


def _compile_python_syntax(source: str) -> "Pattern[str]":
    def translate(token: re.Match[str]) -> str:
        if token[0].startswith("["):
            return _ESCAPE.sub(lambda escape: _ASCII_SETS.get(escape[0], escape[0]), token[0])
        return _IN_PYTHON_SYNTAX.get(token[0], token[0])

    compile_pattern(source)  # so that an error's position is that in the user's own spelling
    return compile_pattern(_PYTHON_TOKEN.sub(translate, source))


def utf16_units(text: str) -> str:
    """The text as JavaScript counts it: an emoji is two characters."""

    def split(found: re.Match[str]) -> str:
        high, low = divmod(ord(found[0]) - 0x10000, 0x400)
        return chr(0xD800 + high) + chr(0xDC00 + low)

    return text if text.isascii() else _ASTRAL.sub(split, text)


class _Set(NamedTuple):
    ranges: _Ranges
    properties: str = ""


class _Translator:
    """A recursive descent through ECMAScript's grammar, with its Annex B."""

    def __init__(self, source: str, *, unicode: bool) -> None:
        if len(source) > LONGEST_PATTERN:
            raise ValueError("it is too large to compile")
        self._source, self._unicode, self._at = source, unicode, 0
        self._names = [found[2] for found in _CAPTURES.finditer(source) if found[1]]
        self._numbers = {name: number for number, name in enumerate(self._names, 1) if name}
        self._referenced: set[int] = set()
        self._opened = 0
        self._open: list[int] = []
        self._backward = False  # inside a lookbehind
        self._has_python_class = self.looks_like_python = False

    def pattern(self) -> str:
        if len(self._numbers) < len(list(filter(None, self._names))):
            raise ValueError("two groups have the same name")
        try:
            body = self._alternatives()
            if self._at < len(self._source):
                raise self._error("unbalanced parenthesis")
            if self._referenced:  # only now is it known which groups have to capture
                self._at = self._opened = 0
                body = f"(?:{self._alternatives()})"
        except RecursionError:
            raise ValueError("its groups are nested too deeply") from None
        return self._emptied(0) + body

    def _emptied(self, after: int) -> str:
        """A group that has not matched, or not in this repetition, counts as empty."""
        numbers = range(after + 1, self._opened + 1)
        return "".join(f"(?P<g{number}>)" for number in numbers if number in self._referenced)

    def _alternatives(self) -> str:
        parts = []
        while self._peek() not in ("", ")"):
            parts.append("|" if self._skip("|") else self._term())
        return "".join(parts)

    def _term(self) -> str:
        if anchor := self._take(_ANCHOR):
            return _ANCHORS[anchor[0]]
        if _REPEAT.match(self._source, self._at):
            raise self._error("nothing to repeat")
        before, is_lookbehind = self._opened, self._source.startswith(("(?<=", "(?<!"), self._at)
        atom = self._atom()
        if is_lookbehind or not (repeat := self._take(_REPEAT)):
            return atom
        if emptied := self._emptied(before):
            atom = f"(?:{atom}{emptied})" if self._backward else f"(?:{emptied}{atom})"
        if not repeat[1]:
            return atom + repeat[0]
        least = int(repeat[1])
        most = int(repeat[3] or _ENDLESS) if repeat[2] else least
        if most < least:
            raise self._error("a repeat’s numbers are out of order")
        return f"{atom}{{{least},{most if most < _ENDLESS else ''}}}{repeat[4]}"

    def _atom(self) -> str:
        if self._peek() == "(":
            return self._group()
        if self._peek() == "[":
            return self._class()
        if self._skip("."):
            return _spelled(_Set(_LINE_ENDS), negated=True)
        if number := self._reference():
            self._referenced.add(number)
            return "(?:)" if number in self._open else f"(?P=g{number})"
        if (self._has_python_class and self._peek() == "]") or _PYTHON_BRACES.match(
            self._source, self._at
        ):
            self.looks_like_python = True
        member = self._member(_CONTROL)
        return _literal(member) if isinstance(member, int) else _spelled(member)

    def _group(self) -> str:
        if not (found := self._take(_OPENER)):
            raise self._error("unknown kind of group")
        opener, number, backward = found[0], 0, self._backward
        if opener == "(" or found[1]:
            number = self._opened = self._opened + 1
            opener = f"(?P<g{number}>" if number in self._referenced else "(?:"
        elif opener != "(?:":
            self._backward = "<" in opener
        self._open.append(number)
        inner = self._alternatives()
        self._open.pop()
        self._backward = backward
        if not self._skip(")"):
            raise self._error("missing )")
        return f"{opener}{inner})"

    def _reference(self) -> int | None:
        found = _NUMBERED.match(self._source, self._at)
        if found and int(found[1]) <= len(self._names):
            self._at = found.end()
            return int(found[1])
        if self._numbers and (found := self._take(_NAMED)):
            if found[1] not in self._numbers:
                raise self._error("unknown group name")
            return self._numbers[found[1]]
        return None

    def _class(self) -> str:
        start, members = self._at, list[int | _Set]()
        self._at += 1
        negated = self._skip("^")
        while not self._skip("]"):
            if not self._peek():
                raise self._error("missing ]")
            first = self._member(_CONTROL_IN_CLASS)
            if self._peek() != "-" or self._peek(1) in ("", "]"):
                members.append(first)
                continue
            self._at += 1
            last = self._member(_CONTROL_IN_CLASS)
            if not (isinstance(first, int) and isinstance(last, int)):
                members += [first, ord("-"), last]
            elif first <= last:
                members.append(_Set([(first, last)]))
            else:
                raise self._error("a range is out of order")
        self._has_python_class |= bool(_PYTHON_CLASS.search(self._source, start, self._at))
        sets = [_Set([(each, each)]) if isinstance(each, int) else each for each in members]
        ranges = [span for each in sets for span in each.ranges]
        return _spelled(_Set(ranges, "".join(each.properties for each in sets)), negated)

    def _member(self, control: re.Pattern[str]) -> int | _Set:
        """One character or escape, as a code point or a set."""
        if not self._skip("\\"):
            return self._next()
        if self._unicode:
            if found := self._take(_PROPERTY):
                return _Set([], f"\\{found[0]}")
            if found := self._take(_BRACED):
                return int(found[1], 16)
            if found := self._take(_PAIR):
                return 0x10000 + (int(found[1], 16) - 0xD800) * 0x400 + int(found[2], 16) - 0xDC00
        if found := self._take(_HEX):
            return int(found[0][1:], 16)
        if found := self._take(_OCTAL):
            return int(found[0], 8)
        if found := self._take(control):
            return ord(found[0][1]) % 32
        char = self._peek()
        if char == "c":
            return ord("\\")
        if not char or (char == "k" and self._numbers):
            raise self._error("bad escape")
        self._at += 1
        if char in "dswDSW":
            return _Set(_SETS[char] if char.islower() else _complement(_SETS[char.lower()]))
        self.looks_like_python |= char in _PYTHON_ESCAPES
        return _CONTROLS.get(char, ord(char))

    def _peek(self, ahead: int = 0) -> str:
        return self._source[self._at + ahead : self._at + ahead + 1]

    def _next(self) -> int:
        self._at += 1
        return ord(self._source[self._at - 1])

    def _skip(self, char: str) -> bool:
        is_there = self._peek() == char
        self._at += is_there
        return is_there

    def _take(self, token: re.Pattern[str]) -> re.Match[str] | None:
        if found := token.match(self._source, self._at):
            self._at = found.end()
        return found

    def _error(self, reason: str) -> ValueError:
        return ValueError(f"{reason} at character {self._at + 1}")


def _complement(ranges: Iterable[tuple[int, int]]) -> _Ranges:
    gaps, free = [], 0
    for first, last in [*sorted(ranges), (_LAST_CODE_POINT + 1, _LAST_CODE_POINT + 1)]:
        if first > free:
            gaps.append((free, first - 1))
        free = max(free, last + 1)
    return gaps


def _spelled(members: _Set, negated: bool = False) -> str:
    """Never as `[^…]`, which `regex` merges wrongly with a neighbouring alternative."""
    if negated and members.properties:
        return f"(?:(?!{_spelled(members)})(?s:.))"
    outside = _complement(members.ranges)
    ranges = outside if negated else _complement(outside)
    inside = "".join(f"{_literal(first)}-{_literal(last)}" for first, last in ranges)
    return f"[{inside}{members.properties}]" if inside or members.properties else "(?:(?!))"


def _literal(code: int) -> str:
    char = chr(code)
    return char if char.isalnum() or code > 0x7F else f"\\x{code:02x}"
