"""Reviewer's own JSON of any length, a value at a time.

Unlike a case file, an export is whole or refused, and an item may exceed the limits of a record.
"""

import codecs
import json
import re
from collections.abc import Iterable, Iterator

from reviewer.model.jsonvalue import Json, loads_own_at
from reviewer.model.limits import DOCUMENT_BYTES
from reviewer.readers.json_parser import ends_early

_MARK = re.compile(r"[^ \t\r\n\ufeff]")
_LOOKAHEAD = 32  # a value that ends nearer than this to the end of the buffer may go on


class BrokenJsonError(Exception):
    def __init__(self, cause: str, line: int) -> None:
        super().__init__(cause)
        self.line = line


class JsonStream:
    """Each method raises BrokenJsonError."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._texts = codecs.iterdecode(chunks, "utf-8")
        self._text, self._at, self._line = "", 0, 1

    def peek(self) -> str:
        """The next character that is not white space; empty at the end."""
        while not (mark := _MARK.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._fill():
                return ""
        self._at = mark.start()
        return mark[0]

    def value(self) -> Json:
        self.peek()
        while True:
            try:
                value, end = loads_own_at(self._text, self._at)
            except json.JSONDecodeError as error:
                is_at_end = error.pos + _LOOKAHEAD > len(self._text) or ends_early(error)
                if is_at_end and self._fill():
                    continue
                cause = "it ends too early" if ends_early(error) else error.msg.removesuffix(" at")
                raise self.error(cause, error.pos) from error
            except RecursionError as error:
                raise self.error("it is nested too deeply") from error
            if end + _LOOKAHEAD <= len(self._text) or not self._fill():
                self._at = end
                return value

    def elements(self) -> Iterator[Json]:
        """The values of the array that comes next."""
        return (self.value() for _ in self._members("[", "]"))

    def keys(self) -> Iterator[str]:
        """The keys of the object that comes next. The caller takes the value after each."""
        for _ in self._members("{", "}"):
            if self.peek() != '"':
                raise self._unexpected("a key in double quotes")
            key = self.value()
            self._expect(":")
            yield key

    def error(self, cause: str, at: int | None = None) -> BrokenJsonError:
        return BrokenJsonError(cause, self._line + self._text.count("\n", 0, at or self._at))

    def _members(self, opener: str, closer: str) -> Iterator[None]:
        self._expect(opener)
        if self.peek() != closer:
            yield
            while self.peek() == ",":
                self._at += 1
                yield
        self._expect(closer)

    def _expect(self, mark: str) -> None:
        if self.peek() != mark:
            raise self._unexpected(f"“{mark}”")
        self._at += 1

    def _unexpected(self, wanted: str) -> BrokenJsonError:
        return self.error(f"expected {wanted}" if self.peek() else "it ends too early")

    def _fill(self) -> bool:
        """Doubles what is left of the buffer, so that a long value is tried only a few times."""
        left, added, parts = len(self._text) - self._at, 0, []
        if left > DOCUMENT_BYTES:
            raise self.error(f"one value runs past the limit of {DOCUMENT_BYTES >> 30} GiB")
        wanted = min(left, DOCUMENT_BYTES - left)
        try:
            while added <= wanted and (text := next(self._texts, None)) is not None:
                parts.append(text)
                added += len(text)
        except UnicodeDecodeError as error:
            raise self.error("it is not UTF-8 text") from error
        if added:
            self._line += self._text.count("\n", 0, self._at)
            self._text, self._at = "".join([self._text[self._at :], *parts]), 0
        return bool(added)
