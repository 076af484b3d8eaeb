"""OpenDocument spreadsheets, which store the text that each cell shows."""

from collections.abc import Iterator

from reviewer.model.limits import RECORD_BYTES
from reviewer.model.record import Record, StoredValue
from reviewer.readers import archive
from reviewer.readers.content import Content
from reviewer.readers.sheets import workbook
from reviewer.readers.sheets.merged_cells import Merge, Merges, StoredValues
from reviewer.readers.sheets.workbook import XmlHandler, parse_xml, unprefixed
from reviewer.readers.table import MAX_COLUMNS

_BODY = "content.xml"
_MAX_ROWS = 1 << 24
_CELLS = ("table-cell", "covered-table-cell")
_CHARACTERS = {"tab": "\t", "line-break": "\n"}
_VALUES = ("string-value", "value", "date-value", "time-value", "boolean-value")


def recognises(content: Content) -> bool:
    return _BODY in archive.members(content)


def read(content: Content) -> Iterator[Record]:
    package = archive.Archive(content)
    is_hidden = dict(parse_xml(content, package, _BODY, _Sheets()))
    merges: dict[str, Merges] = {name: {} for name in is_hidden}  # found as the rows are read

    def rows_of(name: str, stored: StoredValues) -> Iterator[tuple[int, list[str]]]:
        merges[name].clear()
        rows = _Rows(name, merges[name])
        for first, times, cells, values in parse_xml(content, package, _BODY, rows):
            for number in range(first, first + times):
                if values:
                    stored[number] = dict(values)
                yield number, cells

    return workbook.records(content, is_hidden, rows_of, merges.__getitem__)


class _Sheets(XmlHandler[tuple[str, bool]]):
    """Finds each sheet's name, and whether it is hidden."""

    def __init__(self) -> None:
        super().__init__()
        self._style = ""
        self._hidden_styles: set[str] = set()
        self._is_spreadsheet = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "style":
            self._style = unprefixed(attributes).get("name", "")
        elif tag == "table-properties" and unprefixed(attributes).get("display") == "false":
            self._hidden_styles.add(self._style)
        elif tag == "spreadsheet":
            self._is_spreadsheet = True
        elif tag == "table" and self._is_spreadsheet:
            table = unprefixed(attributes)
            self.found.append(
                (table.get("name", ""), table.get("style-name") in self._hidden_styles)
            )


class _Rows(XmlHandler[tuple[int, int, list[str], dict[int, StoredValue]]]):
    """Finds each filled row of one sheet: its number, how often it repeats, texts and values."""

    def __init__(self, sheet: str, merges: Merges) -> None:
        super().__init__()
        self._sheet, self._merges = sheet, merges
        self._is_wanted = False
        self._row, self._times, self._column = 1, 1, 0
        self._cells: list[str] = []
        self._values: dict[int, StoredValue] = {}
        self._cell: dict[str, str] | None = None
        self._paragraphs = 0
        self._depth = 0  # within the cell, where a comment or a drawing has paragraphs too

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if self._cell is not None:
            self._depth += 1
            if tag == "p" and self._depth == 1:
                self.is_collecting = True
                self.collect("\n" if self._paragraphs else "")
                self._paragraphs += 1
            elif tag == "s":
                self.collect(" " * min(int(unprefixed(attributes).get("c", 1)), RECORD_BYTES + 1))
            else:
                self.collect(_CHARACTERS.get(tag, ""))
        elif tag == "table":
            self._is_wanted = unprefixed(attributes).get("name", "") == self._sheet
        elif self._is_wanted and tag == "table-row":
            self._times = max(int(unprefixed(attributes).get("number-rows-repeated", 1)), 1)
        elif self._is_wanted and tag in _CELLS:
            self._cell, self._paragraphs = unprefixed(attributes), 0

    def end(self, tag: str) -> None:
        if self._depth:
            self._depth -= 1
            self.is_collecting &= self._depth > 0
        elif self._cell is not None:
            self._add(self._cell)
            self._cell = None
        elif self._is_wanted and tag == "table-row":
            if self._cells:
                if self._row + self._times > _MAX_ROWS + 1:
                    raise ValueError(f"a sheet has more than {_MAX_ROWS:,} rows")
                self.found.append((self._row, self._times, self._cells, self._values))
                self._values = {}
            self._row, self._column, self._cells = self._row + self._times, 0, []

    def _add(self, cell: dict[str, str]) -> None:
        text = self.take_text()
        if not self._paragraphs:
            text = next((cell[name] for name in _VALUES if name in cell), "")
        times = max(int(cell.get("number-columns-repeated", 1)), 1)
        if text:
            if self._column + times > MAX_COLUMNS:
                raise ValueError(f"row {self._row} has over {MAX_COLUMNS:,} columns")
            self._cells += [""] * (self._column - len(self._cells)) + [text] * times
            if value := _stored_value(cell):
                self._values |= dict.fromkeys(range(self._column, self._column + times), value)
            rows, columns = (int(cell.get(f"number-{n}-spanned", 1)) for n in ("rows", "columns"))
            if rows > 1 or columns > 1:
                merge = Merge(self._row + rows - 1, self._column, self._column + columns - 1)
                self._merges.setdefault(self._row, []).append(merge)
        self._column += times


def _stored_value(cell: dict[str, str]) -> StoredValue | None:
    if "boolean-value" in cell:
        return cell["boolean-value"] == "true", None
    spelled = cell.get("value") or cell.get("date-value") or cell.get("time-value")
    return (spelled, None) if spelled else None
