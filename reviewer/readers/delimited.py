"""CSV and TSV, as spreadsheets and scripts save them."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from reviewer.model.limits import RECORD_BYTES
from reviewer.model.record import Record
from reviewer.readers import faults, table
from reviewer.readers.content import Content
from reviewer.readers.table import MAIN_FIELDS, Row

SUFFIXES = (".csv", ".tsv", ".tab")
_SEP_LINE = re.compile(rb'"?sep=([\t -!#-~])"?[,;\t]*(?:[\r\n]|$)', re.IGNORECASE)
_HEADER_LIKE = re.compile(r"[\w .()/#-]{0,40}")


class _Fit(NamedTuple):
    """How well a delimiter fits the first rows. A greater tuple is a better fit."""

    known_columns: int
    has_columns: bool
    share_of_even_rows: float


class _UnclosedQuoteError(Exception):
    """Everything after `line` would disappear into one cell."""

    def __init__(self, line: int) -> None:
        self.line = line


class _OversizedError(Exception):
    """The row is past the record limit."""


class _CutOffError(Exception):
    """The file ends inside a quoted cell."""


def recognises(content: Content) -> bool:
    if content.suffix in SUFFIXES or _SEP_LINE.match(content.head):
        return True
    delimiter = _detect_delimiter(content)
    fit, rows = _measure_fit(delimiter, content)
    if fit.has_columns and 2 * sum(len(cells) > 1 for cells in rows[1:]) < len(rows) - 1:
        return False  # one sentence among others that happens to read like a header
    if fit.has_columns and fit.known_columns > 1:
        return True
    if not fit.has_columns:  # one column, copied from a sheet together with its header
        return not content.suffix and len(rows) > 1 and rows[0][0].strip().lower() in MAIN_FIELDS
    is_even = len(rows) > 1 and fit.share_of_even_rows == 1
    if not (is_even and all(map(_HEADER_LIKE.fullmatch, rows[0]))):
        return fit.known_columns > 0 and delimiter == "\t"
    # Sentences have commas too, but with a space after them.
    is_tight = not content.suffix and not any(" " in cell for cell in rows[0])
    return fit.known_columns > 0 or delimiter == "\t" or is_tight


def read(content: Content) -> Iterator[Record]:
    declared = _SEP_LINE.match(content.head)
    delimiter = declared[1].decode() if declared else _detect_delimiter(content)
    rows = _split_rows(content.chunks(), delimiter, content, skip=1 if declared else 0)
    if delimiter == "\t":
        rows = _noting_joined_rows(rows, content)
    try:
        yield from table.records(rows, content, "line")
    except _UnclosedQuoteError as error:
        cause = "a quote opens here and is never closed, so the rows after it cannot be told apart"
        raise content.error(cause, error.line) from None


def _noting_joined_rows(rows: Iterator[Row | Record], content: Content) -> Iterator[Row | Record]:
    """Many tools write tabs and never quote, so two quotes in their texts can pair by chance."""
    for row in rows:
        yield row
        if isinstance(row, Record):
            continue
        line, cells, raw = row
        parts = raw.splitlines() if raw and b'"' in raw else []
        if len(parts) > 1 and all(part.count(b"\t") == len(cells) - 1 > 0 for part in parts):
            content.notices.append(
                f"Quotes join lines {line} to {line + len(parts) - 1} into one row, although each "
                "has the cells of a row. If they are separate cases, save the file with quoting."
            )
            break
    yield from rows


def _detect_delimiter(content: Content) -> str:
    candidates = "\t,;|" if content.suffix in (".tsv", ".tab", ".txt", "") else ",;\t|"
    return max(candidates, key=lambda delimiter: _measure_fit(delimiter, content)[0])


def _measure_fit(delimiter: str, content: Content) -> tuple[_Fit, list[list[str]]]:
    """How well the delimiter fits, and the first rows from the header on."""
    sample: list[Row | Record] = []
    with suppress(_UnclosedQuoteError):  # the head may end in the middle of a cell
        sample += islice(_split_rows([content.head], delimiter), table.SAMPLED_ROWS)
    if len(sample) > 1 and not content.is_head_whole:
        sample.pop()
    if not sample:
        return _Fit(0, False, 0), []
    rows = table.cells_of(sample)
    index = table.find_header(rows, content.options)
    width = len(rows[index])
    even = sum(not isinstance(row, Record) and len(row[1]) == width for row in sample[index:])
    known = table.known_columns(rows[index], content.options)
    return _Fit(known, width > 1, even / len(rows)), rows[index:]


def _split_rows(
    chunks: Iterable[bytes], delimiter: str, content: Content | None = None, skip: int = 0
) -> Iterator[Row | Record]:
    """The rows that are not blank, after the first `skip` lines. A broken one is a Record."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * RECORD_BYTES))
    lines = islice(chain.from_iterable(_lines(chunks)), skip, None)
    taken: list[bytes] = []  # the lines of the current row
    line = skip + 1
    while True:  # after a broken row, a fresh reader goes on with the next line
        try:
            for cells in csv.reader(_decoded(lines, taken), delimiter=delimiter, strict=True):
                raw = b"".join(taken).rstrip(b"\r\n")
                if not raw.isascii() and (fault := _undecodable(line, raw)):
                    yield fault
                # A lone "" is how a table of one column says that a case is empty.
                elif any(cells) if len(cells) > 1 else raw.strip(b" \t"):
                    yield line, cells, raw
                elif content:
                    content.blank += 1
                line += len(taken)
                taken.clear()
            return
        except _OversizedError:
            length = _skip_row(chain(taken, lines), line)
            yield faults.oversized(line, b"".join(taken))
            line += length
        except (csv.Error, _CutOffError) as error:
            yield _misquoted(line, taken, delimiter, isinstance(error, _CutOffError))
            line += len(taken)
        taken.clear()


def _decoded(lines: Iterator[bytes], taken: list[bytes]) -> Iterator[str]:
    """Lines for the csv module. Their bytes go into `taken`, which is emptied after each row."""
    size = 0
    for text in lines:
        before = size if taken else 0
        size = before + len(text)
        taken.append(text)
        if size > RECORD_BYTES and before + len(text.rstrip(b"\r\n")) > RECORD_BYTES:
            raise _OversizedError
        yield text.decode("utf-8", "surrogateescape")
    if taken:
        raise _CutOffError


def _undecodable(line: int, raw: bytes) -> Record | None:
    try:
        raw.decode()
    except UnicodeDecodeError as error:
        return faults.undecodable(line, raw, error)
    return None


def _misquoted(line: int, taken: list[bytes], delimiter: str, is_cut_off: bool) -> Row | Record:
    raw, last = b"".join(taken).rstrip(b"\r\n"), line + len(taken) - 1
    if fault := _undecodable(line, raw):
        return fault
    if is_cut_off and len(raw.splitlines()) > 1:
        raise _UnclosedQuoteError(line)
    if is_cut_off:
        message = f"The file ends before the quote on line {line} is closed."
        return faults.broken("cut-off", line, raw, message)
    if delimiter == "\t" and last == line:  # many tools write tabs and never quote
        return line, raw.decode().split("\t"), raw
    place = f"Line {line}" if last == line else f"Lines {line} to {last}"
    message = f"{place}: text follows a closing quote. A quote inside a cell is written twice."
    return faults.broken("broken-quotes", line, raw, message)


def _skip_row(lines: Iterable[bytes], line: int) -> int:
    """Count the lines of an oversized row, which ends where its quotes are paired."""
    quotes = length = 0
    for text in lines:
        quotes += text.count(b'"')
        length += text.endswith((b"\r", b"\n"))
        if text.endswith((b"\r", b"\n")) and quotes % 2 == 0:
            return length
    if quotes % 2:
        raise _UnclosedQuoteError(line)
    return length + 1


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
