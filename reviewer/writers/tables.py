"""Any table as a workbook, CSV or JSON Lines, a row at a time. Text always stays text."""

import codecs
import csv
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from functools import cache
from itertools import chain, islice
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, NamedTuple, TypeAlias

from reviewer.model.errors import RefusedError
from reviewer.model.fields import ABSENT
from reviewer.model.jsonvalue import Json, as_text, dumps
from reviewer.model.markers import marker
from reviewer.model.words import count, listed
from reviewer.writers import sheet_numbers
from reviewer.writers.sheet_numbers import SheetNumber

# Excel's limits. It counts a cell in UTF-16 units, and spills a longer one of a CSV file into the
# following rows, where it could become a formula.
MAX_CELL, MAX_ROWS, MAX_COLUMNS = 32_767, 1_048_576, 16_384
_SIGNED_NUMBER = re.compile(r"[+-][$€£¥]?[0-9][0-9.,]*(?:[eE][+-]?[0-9]+| ?[%€])?")
_FORMULA = re.compile(r"[\t\r\n]|[\s\ufeff\u200b]*[=+\-@＝＋－＠]")
# Where Excel expects semicolons it ignores these quotes, and a cell can begin inside a text.
# Only what could call a function or a program is guarded there, to leave lists readable.
_INNER_CALL = re.compile(
    r'(?<=[;\t\r\n])(?=[ "]*+[=+\-@](?:[^;\t\r\n]*\w\(|[^;\t\r\n|]*+\|[^;\t\r\n!]*+!))'
)
_NOT_IN_CSV = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff]")
_NOT_IN_XLSX = re.compile(r"[\ud800-\udfff]")
_NOT_IN_TITLE = re.compile(r"[\[\]:*?/\\'\x00-\x1f\ud800-\udfff\ufffe-\U0010ffff]")
_CUT = f"Cut at Excel's limit of {MAX_CELL:,} characters"
_NAMED = "Written with names in place of characters that the format cannot hold"
_GUARDED = "Given a ' so that they cannot be formulas"
_PLACES_NAMED, _ROWS_MEASURED = 5, 100

Cell: TypeAlias = Json | SheetNumber  # the second only for a workbook


class Table(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Iterable[Sequence[Cell]]  # JSON Lines leaves out the key of a cell that is `ABSENT`
    guards_numbers: bool = False  # in CSV, even -5 gets the ' that keeps a cell from calculating


class _Alterations:
    """The cells that were not written as they were given."""

    def __init__(self) -> None:
        self._places: dict[str, list[str]] = {}
        self._counts: dict[str, int] = {}
        self.sheet = ""

    def add(self, what: str, row: int, column: int) -> None:
        self._counts[what] = self._counts.get(what, 0) + 1
        if self._counts[what] <= _PLACES_NAMED:
            self._places.setdefault(what, []).append(f"{self.sheet}{_letters(column)}{row + 1}")

    def fitted(self, text: str, unwritable: re.Pattern[str], row: int, column: int) -> str:
        """The text with what cannot be written named, and cut to the size of a cell."""
        shown, named = unwritable.subn(lambda found: marker(found[0]), text[: MAX_CELL + 1])
        if named:
            self.add(_NAMED, row, column)
        if len(shown) > MAX_CELL // 2 and len(units := shown.encode("utf-16-le")) > 2 * MAX_CELL:
            self.add(_CUT, row, column)
            shown = units[: 2 * (MAX_CELL - 100)].decode("utf-16-le", "ignore")
            shown += f"… [cut; the JSON export has all {len(text):,} characters]"
        return shown

    def notices(self) -> list[str]:
        found = []
        for what, places in self._places.items():
            cells = self._counts[what]
            others = [f"{cells - len(places):,} more"] * (cells > len(places))
            found.append(f"{what}: {count(cells, 'cell')} ({listed(places + others)}).")
        return found


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _text(value: Cell) -> str:
    if isinstance(value, SheetNumber):
        return value.text
    return "" if value is None or value is ABSENT else as_text(value)


def _write_lines(file: BinaryIO, table: Table) -> list[str]:
    for row in table.rows:
        cells = zip(table.columns, row, strict=True)
        file.write(dumps({name: cell for name, cell in cells if cell is not ABSENT}) + b"\n")
    return []


def _write_csv(file: BinaryIO, table: Table) -> list[str]:
    altered = _Alterations()

    def cell(value: Cell, row: int, column: int) -> str:
        text = _text(value)
        guarded = _INNER_CALL.sub("'", text[: MAX_CELL + 1]) + text[MAX_CELL + 1 :]
        if _FORMULA.match(_NOT_IN_CSV.sub("?", text[:MAX_CELL])) and (
            table.guards_numbers or not _SIGNED_NUMBER.fullmatch(text)
        ):
            guarded = f"'{guarded}"
        if len(guarded) > len(text):
            altered.add(_GUARDED, row, column)
        return altered.fitted(guarded, _NOT_IN_CSV, row, column)

    file.write(codecs.BOM_UTF8)  # without it, Excel reads the system's old code page
    writer = csv.writer(codecs.getwriter("utf-8")(file), quoting=csv.QUOTE_ALL)
    number = 0
    for number, row in enumerate(chain([table.columns], table.rows)):
        writer.writerow([cell(value, number, at) for at, value in enumerate(row)])
    too_long = f"Excel opens only the first {MAX_ROWS:,} of its {number + 1:,} rows."
    return altered.notices() + [too_long] * (number >= MAX_ROWS)


def write_workbook(file: BinaryIO, *tables: Table) -> list[str]:
    import xlsxwriter

    if (widest := max(len(table.columns) for table in tables)) > MAX_COLUMNS:
        raise RefusedError(
            f"A sheet holds {MAX_COLUMNS:,} columns, and this table has {widest:,}. "
            "Write it as JSON Lines."
        )
    with ExitStack() as resources:
        folder = resources.enter_context(TemporaryDirectory(prefix="reviewer-"))
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        workbook, altered = xlsxwriter.Workbook(file, options), _Alterations()
        sheets = max(_add_sheets(workbook, table, altered, resources) for table in tables)
        try:
            workbook.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from error
    continued = f"A sheet holds {MAX_ROWS:,} rows, so the table takes {sheets} sheets."
    return altered.notices() + [continued] * (sheets > 1)


def _add_sheets(workbook: Any, table: Table, altered: _Alterations, resources: ExitStack) -> int:
    """Returns how many the table takes."""
    title = _NOT_IN_TITLE.sub(" ", table.title).strip()[:31] or "Sheet"
    rows, sheets = iter(table.rows), 0
    while (first := list(islice(rows, min(_ROWS_MEASURED, MAX_ROWS - 1)))) or not sheets:
        if earlier := len(workbook.worksheets()):
            altered.sheet = f"sheet {earlier + 1} "
        sheets += 1
        sheet = workbook.add_worksheet(f"{title[:24]} ({sheets})" if sheets > 1 else title)
        resources.callback(sheet.row_data_fh.close)  # a cancelled export would leave it open
        rest = islice(rows, MAX_ROWS - 1 - len(first))
        _fill_sheet(workbook, sheet, table.columns, first, rest, altered)
    return sheets


def _fill_sheet(
    workbook: Any,
    sheet: Any,
    columns: Sequence[str],
    first: list[Sequence[Cell]],
    rest: Iterable[Sequence[Cell]],
    altered: _Alterations,
) -> None:
    header = workbook.add_format({"bold": True, "bottom": 1, "num_format": "@"})
    widths = []
    for at, name in enumerate(columns):
        widths.append(max([len(name) + 3, 10, *(len(_text(row[at])) for row in first)]))
        sheet.write_string(0, at, altered.fitted(name, _NOT_IN_XLSX, 0, at), header)
    # Excel would take a text for a formula once someone edits it, unless its cell is marked.
    quoted, number = workbook.add_format({"quote_prefix": True}), 0
    style_of = cache(lambda code: workbook.add_format({"num_format": code}))
    for number, row in enumerate(chain(first, rest), 1):
        for at, value in enumerate(row):
            if not (text := _text(value)):
                continue
            if isinstance(value, bool):
                sheet.write_boolean(number, at, value)
            elif cell := _as_number(value, text):
                sheet.write_number(number, at, _AllDigits(cell.value), style_of(cell.format))
                widths[at] = max(widths[at], len(text))  # in a narrower column it shows as ###
            else:
                style = quoted if text[0] in "=+-@'0123456789" else None
                sheet.write_string(
                    number, at, altered.fitted(text, _NOT_IN_XLSX, number, at), style
                )
    for at, width in enumerate(widths):
        sheet.set_column(at, at, min(width + 2, 60))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, number, len(columns) - 1)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})


def _as_number(value: Cell, text: str) -> SheetNumber | None:
    if isinstance(value, int | float):
        return sheet_numbers.of_json(text)
    return value if isinstance(value, SheetNumber) else None


class _AllDigits(float):
    """XlsxWriter formats a number to 16 digits, and some need 17."""

    def __format__(self, _: str) -> str:
        return float.__repr__(self).removesuffix(".0").upper()


TABLE_WRITERS: dict[str, Callable[[BinaryIO, Table], list[str]]] = {
    "xlsx": write_workbook,
    "csv": _write_csv,
    "jsonl": _write_lines,
}
"""By the ending of a file's name. Each returns sentences on what it could not write as given."""
