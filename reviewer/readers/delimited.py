"""CSV and TSV, as spreadsheets and scripts save them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from reviewer.model.record import Record
from reviewer.readers import table
from reviewer.readers.content import Content
from reviewer.readers.csv_rows import UnclosedQuoteError, split_rows
from reviewer.readers.names import MAIN_FIELDS

SUFFIXES = (".csv", ".tsv", ".tab")
_SEP_LINE = re.compile(rb'"?sep=([\t -!#-~])"?[,;\t]*(?:[\r\n]|$)', re.IGNORECASE)
_HEADER_LIKE = re.compile(r"[\w .()/#-]{0,40}")


class _Fit(NamedTuple):
    """How well a delimiter fits the first rows. The greater fits better."""

    known_columns: int
    has_columns: bool
    share_of_even_rows: float


def recognises(content: Content) -> bool:
    if content.suffix in SUFFIXES or _SEP_LINE.match(content.head):
        return True
    delimiter = _delimiter(content)
    fit, rows = _try(delimiter, content)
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
    def count_blank() -> None:
        content.blank += 1

    declared = _SEP_LINE.match(content.head)
    delimiter = declared[1].decode() if declared else _delimiter(content)
    rows = split_rows(content.chunks(), delimiter, count_blank, skip=1 if declared else 0)
    if delimiter == "\t":
        rows = _noting_joined_rows(rows, content)
    try:
        yield from table.records(rows, content, "line")
    except UnclosedQuoteError as error:
        cause = "a quote opens here and is never closed, so the rows after it cannot be told apart"
        raise content.error(cause, error.line) from None


def _noting_joined_rows(
    rows: Iterator[table.Row | Record], content: Content
) -> Iterator[table.Row | Record]:
    """Many tools write tabs and never quote, so two quotes in their texts can pair by chance."""
    for row in rows:
        yield row
        if isinstance(row, Record):
            continue
        line, cells, raw = row
        parts = raw.splitlines() if raw and 34 in raw else []
        if len(parts) > 1 and all(part.count(b"\t") == len(cells) - 1 > 0 for part in parts):
            content.notices.append(
                f"Quotes join lines {line} to {line + len(parts) - 1} into one row, although each "
                "has the cells of a row. If they are separate cases, save the file with quoting."
            )
            break
    yield from rows


def _delimiter(content: Content) -> str:
    candidates = "\t,;|" if content.suffix in (".tsv", ".tab", ".txt", "") else ",;\t|"
    return max(candidates, key=lambda delimiter: _try(delimiter, content)[0])


def _try(delimiter: str, content: Content) -> tuple[_Fit, list[list[str]]]:
    """How it fits, and the first rows from the header on."""
    sample: list[table.Row | Record] = []
    with suppress(UnclosedQuoteError):  # the head may end in the middle of a cell
        sample += islice(split_rows([content.head], delimiter, lambda: None), table.SAMPLED_ROWS)
    if len(sample) > 1 and not content.is_head_whole:
        sample.pop()
    if not sample:
        return _Fit(0, False, 0), []
    rows = table.cells_of(sample)
    index = table.find_header(rows, content.reading)
    width = len(rows[index])
    even = sum(not isinstance(row, Record) and len(row[1]) == width for row in sample[index:])
    known = table.known_columns(rows[index], content.reading)
    return _Fit(known, width > 1, even / len(rows)), rows[index:]
