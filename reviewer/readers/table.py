"""Rows of cells become records: which row is the header, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TypeAlias

from reviewer.model.jsonvalue import dumps
from reviewer.model.limits import RECORD_BYTES
from reviewer.model.read_options import ReadOptions
from reviewer.model.record import Record, Shape
from reviewer.model.words import count, listed
from reviewer.readers import faults
from reviewer.readers.content import Content

Row: TypeAlias = tuple[int, list[str], bytes | None]
"""Its line, its cells (none if it is blank), and its text if the file is text."""

SAMPLED_ROWS = 30
MAX_COLUMNS = 16_384
_SAMPLED_BYTES = 1 << 20

# Familiar names tell a header from a title, and a record from the object around a list of them.
MAIN_FIELDS = frozenset({"line", "draft", "text"})
CASE_FIELDS = MAIN_FIELDS | {"term", "status", "data", "input", "expected", "evaluator"}
COMMON_COLUMNS = CASE_FIELDS | {"id", "prompt", "output", "response", "answer", "completion"}


def mapped_names(options: ReadOptions) -> set[str]:
    """The keys or columns at which the user's paths begin."""
    paths = [*options.paths.values(), *filter(None, [options.each, options.on])]
    return {*paths, *(re.split(r"[.\[]", path)[0].strip('"') for path in paths)}


def known_columns(cells: Sequence[str], options: ReadOptions) -> int:
    """How many of these cells read like the header of a column that is wanted."""
    names = {cell.strip().casefold() for cell in cells if len(cell) < 200}
    wanted = COMMON_COLUMNS | {name.strip().casefold() for name in mapped_names(options)}
    return sum(name in wanted or name.startswith("expected.") for name in names if name)


def find_header(rows: Sequence[list[str]], options: ReadOptions) -> int:
    """The index of the header among a table's first rows, none of which is blank."""
    known = [known_columns(cells, options) for cells in rows]
    filled = [sum(map(bool, cells)) for cells in rows]
    first_known = next((index for index, number in enumerate(known) if number), None)
    if first_known is not None:
        # A title may itself be “Status” or “Draft”, and a case may be the word “text”.
        best = known.index(max(known))
        for index in (best, first_known):
            is_wider = all(width < filled[index] for width in filled[:index])
            if is_wider or (known[index] > 1 and index == first_known):
                return index
    usual = max(filled, key=lambda width: (filled.count(width), width))
    if usual == 1:
        return 0
    return next(index for index, cells in enumerate(rows) if filled[index] > 1 or not cells[0])


def sample(rows: Iterator[Row | Record]) -> list[Row | Record]:
    """Take as many rows as it needs to find the header."""
    taken: list[Row | Record] = []
    size = 0
    for row in rows:
        taken.append(row)
        size += len(row.raw) if isinstance(row, Record) else sum(map(len, row[1]))
        if len(taken) >= SAMPLED_ROWS or size > _SAMPLED_BYTES:
            break
    return taken


def cells_of(rows: Sequence[Row | Record]) -> list[list[str]]:
    return [[""] if isinstance(row, Record) else row[1] for row in rows]


def records(rows: Iterator[Row | Record], content: Content, unit: str) -> Iterator[Record]:
    """`rows` leaves out blank rows, and gives a broken one as a finished record."""
    first = sample(rows)
    if not first:
        return
    index = find_header(cells_of(first), content.options)
    header = first[index]
    if isinstance(header, Record):
        assert header.fault
        cause = f"the header cannot be read. {header.fault.message.removesuffix('.')}"
        raise content.error(cause, header.line)
    if len(header[1]) > MAX_COLUMNS:
        raise content.error(f"the header is past the limit of {MAX_COLUMNS:,} columns", header[0])
    if index:
        titles = listed((f"“{_title(row)[:40]}”" for row in first[:index]), most=3)
        content.notices.append(
            f"The header is {unit} {header[0]}. "
            f"{count(index, 'row')} above it gave no case: {titles}."
        )
    columns = _Columns(header[1], content, unit)
    names, width, shape = columns.names, len(columns.names), Shape.ROW
    for row in chain(first[index + 1 :], rows):
        if isinstance(row, Record):
            yield row
            continue
        line, cells, raw = row
        if raw is not None and len(cells) == width and cells != names:
            yield Record(line, raw, dict(zip(names, cells)), shape)  # noqa: B905 (strict= is slow)
        else:
            yield columns.record(line, cells, raw)


def _title(row: Row | Record) -> str:
    if isinstance(row, Record):
        return row.raw[:160].decode("utf-8", "replace")
    return next(filter(None, row[1]), "")


class _Columns:
    def __init__(self, header: list[str], content: Content, unit: str) -> None:
        self._content = content
        self._unit = unit
        self._noted: set[str] = set()
        self._written_width = len(header)
        self._all: dict[str, None] = {}
        self._repeats: dict[str, int] = {}
        self._given = set(header)
        for name in _without_empty_end(header):
            self._add(name)
        self.names = list(self._all)
        if len(header) > 1 and all(name.startswith(" ") for name in header[1:]) and unit == "line":
            content.notices.append("A space follows each separator, and is read as part of a cell.")
        if repeated := [f"“{name}”" for name in self._repeats]:
            content.notices.append(f"Repeated headers were numbered: {listed(repeated)}.")
        spellings = Counter(name.strip().casefold() for name in self.names)
        if alike := [f"“{name}”" for name in self.names if spellings[name.strip().casefold()] > 1]:
            content.notices.append(
                f"The headers {listed(alike)} differ only in letter case or padding. "
                "A field is read from the one spelled exactly like it, or else from the first."
            )

    def record(self, line: int, cells: list[str], raw: bytes | None) -> Record:
        """The record of a sheet's row, or of any row that does not simply fit the header."""
        width, fault = len(self.names), None
        place = f"{self._unit.capitalize()} {line}"
        if len(cells) > width:
            cells = cells[: max(width, len(_without_empty_end(cells)))]
        if raw is None:
            cells = cells + [""] * (width - len(cells))
        elif len(cells) > self._written_width:
            fault = faults.cause(
                "extra-cells",
                f"{place} has {len(cells):,} cells for {count(self._written_width, 'header')}. "
                "A cell that holds the separator needs quotes around it.",
            )
        elif len(cells) < width:
            self._note(place, "is the first with fewer cells than headers")
        if cells == self.names:
            self._note(place, "repeats the header, and was read as a case")
        while len(self._all) < min(len(cells), MAX_COLUMNS):
            self._add("")
        value = dict(zip(self._all, cells, strict=False))
        raw = dumps(value) if raw is None else raw
        if len(raw) > RECORD_BYTES:
            return faults.oversized(line, raw)
        return Record(line, raw, value, Shape.ROW, fault)

    def _add(self, header: str) -> None:
        name = base = header if header.strip() else f"column {len(self._all) + 1}"
        while name in self._all or (name != header and name in self._given):
            self._repeats[base] = self._repeats.get(base, 1) + 1
            name = f"{base} ({self._repeats[base]})"
        self._all[name] = None

    def _note(self, place: str, what: str) -> None:
        if what not in self._noted:
            self._noted.add(what)
            self._content.notices.append(f"{place} {what}.")


def _without_empty_end(cells: list[str]) -> list[str]:
    end = len(cells)
    while end > 1 and not cells[end - 1]:
        end -= 1
    return cells[:end]
