"""Merged cells. A workbook stores their text only in the first, but shows it for all."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple, TypeAlias

from reviewer.model.record import Record, StoredValue
from reviewer.readers import table
from reviewer.readers.content import Content

_NOTICE = "The text of a merged cell was read for each cell that it covers."


class Merge(NamedTuple):
    last_row: int  # from 1
    first_column: int  # from 0
    last_column: int


Merges: TypeAlias = dict[int, list[Merge]]  # by first row
StoredValues: TypeAlias = dict[int, dict[int, StoredValue]]
"""By row and column, the cells that are not text. A row is taken out once its record is made."""


def fill_merged(
    rows: Iterator[table.Row | Record], merges: Merges, stored: StoredValues, content: Content
) -> Iterator[table.Row | Record]:
    """Titles, the header and a heading that has a row to itself stay as they are."""
    first = table.sample(rows)
    if not first:
        return
    sampled = table.cells_of(first)
    header = table.find_header(sampled, content.options)
    yield from first[: header + 1]
    width = len(sampled[header])
    # By column: the last row, the text, and the value behind it.
    covering: dict[int, tuple[int, str, StoredValue | None]] = {}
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
                merged = last_row, cells[left], stored.get(number, {}).get(left)
                covering |= dict.fromkeys(range(left, after), merged)
        covering = {column: each for column, each in covering.items() if each[0] >= number}
        for column, (_, text, value) in covering.items():
            if not cells[column]:
                cells[column] = text
                if value:
                    stored.setdefault(number, {})[column] = value
                if _NOTICE not in content.notices:
                    content.notices.append(_NOTICE)
        yield number, cells, raw
