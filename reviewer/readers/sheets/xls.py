"""Excel 97–2003 workbooks."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

from reviewer.model.record import Record, StoredValue
from reviewer.readers.content import Content
from reviewer.readers.sheets import workbook
from reviewer.readers.sheets.merged_cells import Merge, Merges, StoredValues
from reviewer.readers.sheets.number_format import FIRST_CUSTOM_FORMAT, NumberFormats


def recognises(content: Content) -> bool:
    return content.start.startswith(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")


def read(content: Content) -> Iterator[Record]:
    import xlrd

    content.refuse_if_too_large()
    data = content.file().read()
    if "EncryptedPackage".encode("utf-16-le") in data:
        raise content.error("this file is protected by a password. Save a copy without one")
    with _reporting_damage(content):
        _refuse_loops(data)
        book = xlrd.open_workbook(
            file_contents=data, logfile=io.StringIO(), formatting_info=True, ragged_rows=True
        )
        sheets = {sheet.name: sheet for sheet in book.sheets()}
    formats = NumberFormats(content.notices, from_1904=book.datemode == 1)
    for key, format in book.format_map.items():
        if format.format_str and (key >= FIRST_CUSTOM_FORMAT or key not in formats.codes):
            formats.codes[key] = format.format_str

    def shown(cell: xlrd.sheet.Cell) -> str:
        if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
            return formats.show(f"{cell.value:.15g}", book.xf_list[cell.xf_index].format_key)
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return "TRUE" if cell.value else "FALSE"
        is_error = cell.ctype == xlrd.XL_CELL_ERROR
        return str(xlrd.error_text_from_code[cell.value] if is_error else cell.value)

    def value_of(cell: xlrd.sheet.Cell) -> StoredValue:
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value), None
        return formats.stored_value(repr(cell.value), book.xf_list[cell.xf_index].format_key)

    not_text = xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE, xlrd.XL_CELL_BOOLEAN

    def rows_of(name: str, stored: StoredValues) -> Iterator[tuple[int, list[str]]]:
        sheet = sheets[name]
        for index in range(sheet.nrows):
            with _reporting_damage(content):
                row = sheet.row(index)
                cells = list(map(shown, row))
                if values := {at: value_of(c) for at, c in enumerate(row) if c.ctype in not_text}:
                    stored[index + 1] = values
            content.progress = (index + 1) / sheet.nrows
            yield index + 1, cells

    def merges_of(name: str) -> Merges:
        merges: Merges = {}
        for top, below, left, after in sheets[name].merged_cells:
            merges.setdefault(top + 1, []).append(Merge(below, left, after - 1))
        return merges

    is_hidden = {name: sheet.visibility != 0 for name, sheet in sheets.items()}
    return workbook.records(content, is_hidden, rows_of, merges_of)


def _refuse_loops(data: bytes) -> None:
    """xlrd follows a small file's chain of sectors for ever if it leads back to itself."""
    from xlrd.compdoc import CompDoc

    container = CompDoc(data, logfile=io.StringIO())
    for entry in container.dirlist:
        is_short = entry.tot_size < container.min_size_std_stream
        if is_short and entry.name.lower() in ("workbook", "book"):
            sector, seen = entry.first_SID, set()
            while sector >= 0:
                if sector in seen:
                    raise ValueError(f"sector {sector} leads back to itself")
                seen.add(sector)
                sector = container.SSAT[sector]


@contextmanager
def _reporting_damage(content: Content) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # xlrd raises errors of any type for a damaged file
        cause = f"{error}" or type(error).__name__
        raise content.error(
            f"this file is damaged, or not an Excel workbook ({cause[:200]})"
        ) from error
