import datetime
import io

import openpyxl
import pytest
import xlwt
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from reviewer.writers.sheet_numbers import of_cell
from tests.readers.saving import ods_cell, ods_of_markup
from tests.support import CLEAR

DAY = datetime.datetime(2026, 3, 4)
CELLS = [
    (7, "000"),
    (1234.567, '"€"#,##0.00'),
    (0.5, "0%"),
    (-2.5, "General"),
    (DAY, "dd/mm/yyyy"),
    (datetime.time(9, 5), "h:mm"),
    (True, "General"),
    ("007", "General"),
    ("TRUE", "General"),
]
HEADER = ["line", *(f"c{at}" for at in range(len(CELLS)))]


def returned(workspace, path, data, **reading):
    """The cells of the rows that come back. The file is gone by then."""
    path.write_bytes(data)
    ada = workspace()
    ada.load(path, **reading)
    path.unlink()
    ada.export(path.with_name("back.xlsx"), format="source")
    return list(openpyxl.load_workbook(path.with_name("back.xlsx")).active.iter_rows(min_row=2))


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("from_1904", [False, True])
def test_a_workbooks_values_keep_their_types_and_formats(workspace, tmp_path, from_1904):
    book = openpyxl.Workbook()
    if from_1904:
        book.epoch = CALENDAR_MAC_1904
    for row in (["A title"], HEADER, [CLEAR, *(value for value, _ in CELLS)], [CLEAR, 1]):
        book.active.append(row)
    for at, (_, code) in enumerate(CELLS, 2):
        book.active.cell(3, at).number_format = code
    book.active.merge_cells("F3:F4")
    first, second = returned(workspace, tmp_path / "a.xlsx", saved(book))
    assert [(cell.value, cell.number_format) for cell in first[1 : len(HEADER)]] == CELLS
    assert (first[7].data_type, second[5].value) == ("b", DAY)


def test_so_do_those_of_an_old_workbook(workspace, tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("a")
    for at, (value, code) in enumerate([(CLEAR, "General"), *CELLS]):
        sheet.write(0, at, HEADER[at])
        sheet.write(1, at, value, xlwt.easyxf(num_format_str=code))
    [row] = returned(workspace, tmp_path / "a.xls", saved(book))
    assert [(cell.value, cell.number_format) for cell in row[1 : len(HEADER)]] == CELLS


@pytest.mark.parametrize(
    ("spelled", "text", "code"),
    [
        ("7", "007", "000"),
        ("0.5", "50%", "0%"),
        ("-1234.567", "-€1,234.57", '"€"#,##0.00'),
        ("1234.5", "1.234,50 €", '#,##0.00" €"'),
        ("2026-03-04", "03/04/26", r"mm\/dd\/yy"),
        ("2026-03-04T13:05:00", "4 Mar 2026 1:05 PM", r"d\ mmm\ yyyy\ h\:mm\ AM/PM"),
        ("PT30H05M00S", "30:05", r"[hh]\:mm"),
    ],
)
def test_a_format_is_found_from_the_text_where_the_file_has_no_code(spelled, text, code):
    assert of_cell((spelled, None), text).format == code


def test_a_number_that_shows_as_a_boolean_is_one():
    assert of_cell(("0", None), "FALSE") is False


def test_a_cell_stays_text_where_a_number_would_differ():
    assert of_cell(("2026-03-04", None), "4 mars") == "4 mars"
    assert of_cell(("1" * 19, "General"), "1" * 19) == "1" * 19


def test_an_open_document_sheet_gives_numbers_too(workspace, tmp_path):
    share = '<table:table-cell office:value="0.5"><text:p>50%</text:p></table:table-cell>'
    rows = [ods_cell("line") + ods_cell("Share"), ods_cell(CLEAR) + share]
    markup = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    data = ods_of_markup(f'<table:table table:name="a">{markup}</table:table>')
    [row] = returned(workspace, tmp_path / "a.ods", data)
    assert (row[1].value, row[1].number_format) == (0.5, "0%")


def test_json_numbers_are_numbers_where_excel_holds_them_exactly(workspace, tmp_path):
    wanted = {
        "1.10": (1.1, "0.00"),
        "1767225600000": (1767225600000, "0"),
        "0.30000000000000004": (0.1 + 0.2, "General"),
        "1e-7": (1e-7, "General"),
        "9007199254740991": ("9007199254740991", "General"),
        "0.12345678901234567890123": ("0.12345678901234567890123", "General"),
        '"12"': ("12", "General"),
    }
    data = "".join(f'{{"n": {each}, "line": "{CLEAR}"}}\n' for each in wanted).encode()
    rows = returned(workspace, tmp_path / "a.jsonl", data)
    assert [(row[0].value, row[0].number_format) for row in rows] == list(wanted.values())
