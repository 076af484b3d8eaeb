"""Delimited text as rows, each with its line and its exact text."""

import csv
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from reviewer.model.limits import RECORD_BYTES
from reviewer.model.record import Record
from reviewer.readers import faults
from reviewer.readers.table import Row


class UnclosedQuoteError(Exception):
    """Everything after `line` would disappear into one cell."""

    def __init__(self, line: int) -> None:
        self.line = line


class _OversizedError(Exception):
    pass


def split_rows(
    chunks: Iterable[bytes], delimiter: str, on_blank: Callable[[], None], skip: int = 0
) -> Iterator[Row | Record]:
    """The rows that are not blank, after the first `skip` lines."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * RECORD_BYTES))
    lines = chain.from_iterable(_lines(chunks))
    for _ in range(skip):
        next(lines, None)
    quoted = _QuotedRows(lines, delimiter)
    line = skip
    for text in lines:
        line += 1
        if 34 in text or len(text) > RECORD_BYTES:  # a double quote; far quicker than b'"'
            row, length = quoted.read(line, text)
            # A lone "" is how a table of one column says that a case is empty.
            if isinstance(row, Record) or any(row[1]) or len(row[1]) == 1:
                yield row
            else:
                on_blank()
            line += length - 1
            continue
        raw = text.rstrip(b"\r\n")
        try:
            cells = raw.decode().split(delimiter)
        except UnicodeDecodeError as error:
            yield faults.undecodable(line, raw, error)
            continue
        if any(cells) and (len(cells) > 1 or raw.strip(b" \t")):
            yield line, cells, raw
        else:
            on_blank()


def _lines(chunks: Iterable[bytes]) -> Iterator[list[bytes]]:
    """Lines with their ends. One past the record limit comes in pieces, which have none."""
    begun = bytearray()
    for chunk in chunks:
        # A final CR waits, since it may be the first half of CRLF.
        cut = max(chunk.rfind(b"\n"), chunk.rfind(b"\r", 0, -1)) + 1
        if cut or begun.endswith(b"\r"):
            yield (bytes(begun) + chunk[:cut]).splitlines(keepends=True)
            begun.clear()
        begun += chunk[cut:]
        if len(begun) > RECORD_BYTES and not begun.endswith(b"\r"):
            yield [bytes(begun)]
            begun.clear()
    yield bytes(begun).splitlines(keepends=True)


class _QuotedRows:
    """Feeds the csv module the lines of one row at a time, and keeps their bytes."""

    def __init__(self, lines: Iterator[bytes], delimiter: str) -> None:
        self._lines = lines
        self._delimiter = delimiter
        self._taken: list[bytes] = []
        self._is_first = self._has_ended = False
        self._size = 0
        self._reader = csv.reader(iter(self._feed, None), delimiter=delimiter, strict=True)
        self._single: list[str] = []
        self._single_reader = csv.reader(iter(self._single.pop, None), self._reader.dialect)

    def read(self, line: int, first: bytes) -> tuple[Row | Record, int]:
        """The row that begins with `first`, and how many lines it has."""
        if len(first) <= RECORD_BYTES:
            try:
                self._single.append(first.decode())
                return (line, next(self._single_reader), first.rstrip(b"\r\n")), 1
            except (IndexError, csv.Error, UnicodeDecodeError):
                pass  # it goes on in the next line, or is broken
        taken = self._taken = [first]
        self._is_first, self._size = True, 0
        try:
            cells = next(self._reader)
        except _OversizedError:
            return faults.oversized(line, b"".join(taken)), self._pass_rest(line)
        except csv.Error:
            cells = None
        raw = b"".join(taken).rstrip(b"\r\n")
        try:
            raw.isascii() or raw.decode()
        except UnicodeDecodeError as error:
            return faults.undecodable(line, raw, error), len(taken)
        return (self._misquoted(line, raw) if cells is None else (line, cells, raw)), len(taken)

    def _feed(self) -> str:
        if self._is_first:
            self._is_first, text = False, self._taken[0]
        elif text := next(self._lines, b""):
            self._taken.append(text)
        else:
            self._has_ended = True
            raise csv.Error
        self._size += len(text)
        if self._size > RECORD_BYTES and (
            self._size - len(text) + len(text.rstrip(b"\r\n")) > RECORD_BYTES
        ):
            raise _OversizedError
        return text.decode("utf-8", "surrogateescape")

    def _misquoted(self, line: int, raw: bytes) -> Row | Record:
        last = line + len(self._taken) - 1
        if self._has_ended and len(raw.splitlines()) > 1:
            raise UnclosedQuoteError(line)
        if self._has_ended:
            message = f"The file ends before the quote on line {line} is closed."
            return faults.broken("cut-off", line, raw, message)
        if self._delimiter == "\t" and last == line:  # many tools write tabs and never quote
            return line, raw.decode().split("\t"), raw
        place = f"Line {line}" if last == line else f"Lines {line} to {last}"
        message = f"{place}: text follows a closing quote. A quote inside a cell is written twice."
        return faults.broken("broken-quotes", line, raw, message)

    def _pass_rest(self, line: int) -> int:
        """Drop what is left of an oversized row, which ends where its quotes are paired."""
        quotes = length = 0
        for text in chain(self._taken, self._lines):
            quotes += text.count(b'"')
            length += text.endswith((b"\r", b"\n"))
            if text.endswith((b"\r", b"\n")) and quotes % 2 == 0:
                return length
        if quotes % 2:
            raise UnclosedQuoteError(line)
        return length + 1
