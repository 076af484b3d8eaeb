"""What spreadsheet formats share: choosing a sheet, reading it as a table, and streaming XML."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import lru_cache
from typing import Generic, TypeAlias, TypeVar
from xml.parsers import expat

from msgspec.structs import replace

from reviewer.model.limits import DOCUMENT_BYTES, NESTING_LEVELS, RECORD_BYTES
from reviewer.model.record import Record
from reviewer.model.words import listed
from reviewer.readers import faults, table
from reviewer.readers.archive import Archive
from reviewer.readers.content import Content
from reviewer.readers.sheets.merged_cells import Merges, StoredValues, fill_merged

T = TypeVar("T")
SheetRows: TypeAlias = Callable[[str, StoredValues], Iterator[tuple[int, list[str]]]]
"""Gives the number and cells of a sheet's rows by its name, and notes the values behind them.

Empty rows may be left out.
"""


def records(
    content: Content,
    is_hidden: dict[str, bool],
    rows_of: SheetRows,
    merges_of: Callable[[str], Merges],
) -> Iterator[Record]:
    if not is_hidden:
        raise content.error("the workbook has no sheets")
    content.sheets = list(is_hidden)
    content.sheet = _chosen_sheet(content) or _default_sheet(content, is_hidden, rows_of)
    if len(is_hidden) > 1 and content.options.sheet is None:
        others = listed(f"“{name}”" for name in is_hidden if name != content.sheet)
        content.notices.append(f"The sheet “{content.sheet}” was read, and not {others}.")
    content.blank = size = 0
    merges = merges_of(content.sheet)
    stored: StoredValues = {}
    filled = _filled_rows(rows_of(content.sheet, stored), content)
    rows = fill_merged(filled, merges, stored, content)
    for record in table.records(rows, content, "row"):
        size += RECORD_BYTES if record.value is None else len(record.raw)
        if size > DOCUMENT_BYTES:  # a text is stored once, however many cells show it
            raise content.too_large(f"by row {record.line:,} the cells add up to a size")
        if (values := stored.pop(record.line or 0, None)) and isinstance(record.value, dict):
            names = list(record.value)
            behind = {names[at]: value for at, value in values.items() if at < len(names)}
            record = replace(record, stored=behind)
        yield record


def _chosen_sheet(content: Content) -> str | None:
    wanted = content.options.sheet
    if wanted is None or wanted in content.sheets:
        return wanted
    for number, name in enumerate(content.sheets, 1):
        if wanted.strip().casefold() in (name.strip().casefold(), str(number)):
            return name
    choices = listed((f"“{name}”" for name in content.sheets), "or")
    raise content.error(f"there is no sheet “{wanted}”. Choose {choices}")


def _default_sheet(content: Content, is_hidden: dict[str, bool], rows_of: SheetRows) -> str:
    """The first visible sheet with a familiar header, so that a cover sheet is passed over."""
    names = [name for name, hidden in is_hidden.items() if not hidden] or list(is_hidden)

    def score(name: str) -> tuple[int, int]:
        with closing(_filled_rows(rows_of(name, {}), content)) as filled:
            rows = table.cells_of(table.sample(filled))
        if not rows:
            return 0, 0
        index = table.find_header(rows, content.options)
        known = table.known_columns(rows[index], content.options)
        return min(known, 2) * (index + 1 < len(rows)), min(len(rows), 2)

    return max(names, key=score) if len(names) > 1 else names[0]


def _filled_rows(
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


@lru_cache(maxsize=512)
def local_name(name: str) -> str:
    """A tag or attribute without its prefix, which differs between the programs that save."""
    return name.rpartition(":")[2]


def unprefixed(attributes: dict[str, str]) -> dict[str, str]:
    return {local_name(name): value for name, value in attributes.items()}


class XmlHandler(Generic[T]):
    """Turns tags into what it appends to `found`."""

    def __init__(self) -> None:
        self.found: list[T] = []
        self.is_collecting = False
        self._pieces: list[str] = []
        self._size = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        """An element begins."""

    def end(self, tag: str) -> None:
        """An element ends."""

    def collect(self, text: str) -> None:
        """Text past the record limit is dropped; enough stays to show that it was past."""
        if self.is_collecting and self._size <= RECORD_BYTES:
            self._pieces.append(text)
            self._size += len(text)

    def take_text(self) -> str:
        text = "".join(self._pieces)
        self._pieces, self._size = [], 0
        return text


def parse_xml(content: Content, archive: Archive, name: str, handler: XmlHandler[T]) -> Iterator[T]:
    depth = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > NESTING_LEVELS:
            raise ValueError(f"nested more than {NESTING_LEVELS} levels deep")
        handler.start(local_name(tag), attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        handler.end(local_name(tag))

    def refuse_entity(*_: object) -> None:
        raise ValueError("it defines an XML entity, which no spreadsheet does")

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = handler.collect
    parser.EntityDeclHandler = refuse_entity
    size, waiting = 0, bytearray()
    try:
        for chunk in archive.chunks(name):
            # The parser starts an unfinished tag afresh with each piece, so those pieces grow.
            unfinished = size - max(parser.CurrentByteIndex, 0)
            if unfinished > RECORD_BYTES:
                raise content.error(f"an XML tag in {name} is past {faults.RECORD_LIMIT}")
            waiting += chunk
            if len(waiting) < min(unfinished, RECORD_BYTES // 8):
                continue
            parser.Parse(waiting)
            size += len(waiting)
            waiting.clear()
            content.progress = size / archive.members[name].file_size
            found, handler.found = handler.found, []
            yield from found
        parser.Parse(waiting, True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise content.error(f"the inner file {name} is damaged ({error})") from error
    yield from handler.found
