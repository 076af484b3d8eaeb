"""What all spreadsheets share: choosing a sheet, and reading it as a table."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from typing import TypeAlias

from reviewer.model.limits import DOCUMENT_BYTES, RECORD_BYTES
from reviewer.model.record import Record
from reviewer.model.words import listed
from reviewer.readers import faults, table
from reviewer.readers.content import Content

SheetRows: TypeAlias = Callable[[str], Iterator[tuple[int, list[str]]]]
"""Gives the number and cells of a sheet's rows, by its name. Empty rows may be left out."""


def records(content: Content, is_hidden: dict[str, bool], rows_of: SheetRows) -> Iterator[Record]:
    if not is_hidden:
        raise content.error("the workbook has no sheets")
    content.sheets = list(is_hidden)
    content.sheet = _named(content) or _likeliest(content, is_hidden, rows_of)
    if len(is_hidden) > 1 and content.reading.sheet is None:
        others = listed(f"“{name}”" for name in is_hidden if name != content.sheet)
        content.notices.append(f"The sheet “{content.sheet}” was read, and not {others}.")
    content.blank = size = 0
    for record in table.records(_filled(rows_of(content.sheet), content), content, "row"):
        size += RECORD_BYTES if record.value is None else len(record.raw)
        if size > DOCUMENT_BYTES:  # a text is stored once, however many cells show it
            raise content.too_large(f"by row {record.line:,} its cells come to a size")
        yield record


def _named(content: Content) -> str | None:
    wanted = content.reading.sheet
    if wanted is None or wanted in content.sheets:
        return wanted
    for number, name in enumerate(content.sheets, 1):
        if wanted.strip().casefold() in (name.strip().casefold(), str(number)):
            return name
    choices = listed((f"“{name}”" for name in content.sheets), "or")
    raise content.error(f"there is no sheet “{wanted}”. Choose {choices}")


def _likeliest(content: Content, is_hidden: dict[str, bool], rows_of: SheetRows) -> str:
    """The first visible sheet with a familiar header, so that a cover sheet is passed over."""
    names = [name for name, hidden in is_hidden.items() if not hidden] or list(is_hidden)

    def promise(name: str) -> tuple[int, int]:
        with closing(_filled(rows_of(name), content)) as filled:
            rows = table.cells_of(table.sample(filled))
        if not rows:
            return 0, 0
        index = table.find_header(rows, content.reading)
        known = table.known_columns(rows[index], content.reading)
        return min(known, 2) * (index + 1 < len(rows)), min(len(rows), 2)

    return max(names, key=promise) if len(names) > 1 else names[0]


def _filled(
    rows: Iterator[tuple[int, list[str]]], content: Content
) -> Generator[table.Row | Record]:
    """Empty rows count as blank only above a filled one, since every sheet ends in them."""
    last = 0
    for number, cells in rows:
        if any(cells):
            content.blank += max(number - last - 1, 0)
            last = number
            if sum(map(len, cells)) > RECORD_BYTES:
                yield faults.oversized(number, "\t".join(cell[:4096] for cell in cells).encode())
            else:
                yield number, cells, None
