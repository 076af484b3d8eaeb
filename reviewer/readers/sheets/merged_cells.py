"""Merged cells. A workbook stores their text only in the first, but shows it for all."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple, TypeAlias

from reviewer.model.record import Record
from reviewer.readers import table
from reviewer.readers.content import Content

_NOTICE = "The text of a merged cell was read for each cell that it covers."


class Merge(NamedTuple):
    last_row: int  # from 1
    first_column: int  # from 0
    last_column: int


Merges: TypeAlias = dict[int, list[Merge]]  # by first row


def fill_merged(
    rows: Iterator[table.Row | Record], merges: Merges, content: Content
) -> Iterator[table.Row | Record]:
    """Titles, the header and a heading that has a row to itself stay as they are."""
    first = table.sample(rows)
    if not first:
        return
    sampled = table.cells_of(first)
    header = table.find_header(sampled, content.options)
    yield from first[: header + 1]
    width = len(sampled[header])
    covering: dict[int, tuple[int, str]] = {}  # by column: the last row, and the text
    for row in chain(first[header + 1 :], rows):
        if isinstance(row, Record) or not (covering or row[0] in merges):
            yield row
            continue
        number, cells, raw = row
        cells = cells + [""] * (width - len(cells))
        is_heading = sum(map(bool, cells)) == 1
        for last_row, left, right in merges.get(number, ()):
            if left < width and cells[left]:
                after = left + 1 if is_heading and not left else min(right + 1, width)
                covering |= dict.fromkeys(range(left, after), (last_row, cells[left]))
        covering = {column: each for column, each in covering.items() if each[0] >= number}
        for column, (_, text) in covering.items():
            if not cells[column]:
                cells[column] = text
                if _NOTICE not in content.notices:
                    content.notices.append(_NOTICE)
        yield number, cells, raw
