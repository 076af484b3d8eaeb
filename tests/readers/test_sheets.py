import struct

import pytest

from reviewer.readers.sheets.number_format import show_number
from tests.readers import saving
from tests.readers.opening import read, refusal

EVERY_KIND = pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
SHEETS = {
    "Old": [["term", "draft"], ["old", "old"]],
    "Cover": [["Weekly check"], ["See the next sheet"]],
    "Cases": [["Monday"], [], ["term", "draft"], ["a", " b\n  c"], [], ["d"]],
}


@EVERY_KIND
def test_the_visible_sheet_with_cases_is_read_and_the_others_named(kind):
    found = read("any.name", getattr(saving, kind)(SHEETS, hidden=["Old"]))
    assert (found.format, found.sheet, found.sheets) == (kind, "Cases", list(SHEETS))
    assert found.values == [{"term": "a", "draft": " b\n  c"}, {"term": "d", "draft": ""}]
    assert (found.lines, found.blank, found.encoding) == ([4, 6], 2, None)
    assert found.records[1].raw == b'{"term":"d","draft":""}'
    assert "and not “Old” and “Cover”" in found.notices


@EVERY_KIND
def test_a_sheet_is_chosen_by_name_or_number(kind):
    data = getattr(saving, kind)(SHEETS)
    assert [read("a", data, sheet=each).sheet for each in ("cases", "2")] == ["Cases", "Cover"]
    assert "no sheet “New”. Choose “Old”, “Cover” or “Cases”" in refusal("a", data, sheet="New")


@pytest.mark.parametrize("kind", ["xlsx", "xls"])
def test_a_cell_gives_what_it_shows(kind):
    shown = {
        "007": (7, "000"),
        "1.10": (1.1, "0.00"),
        "50%": (0.5, "0%"),
        "04.03.2026": (46085, "dd.mm.yyyy"),
        "0.3": 0.1 + 0.2,
        "4000000000000": 4e12,
        "TRUE": True,
        "0.5": (0.5, "# ?/?"),
    }
    found = read(
        "a", getattr(saving, kind)({"S": [["text"], *([cell] for cell in shown.values())]})
    )
    assert [value["text"] for value in found.values] == list(shown)
    assert "The format # ?/? could not be applied to 0.5" in found.notices


@pytest.mark.parametrize(
    ("stored", "code", "shown"),
    [
        ("-1234.567", "#,##0.00", "-1,234.57"),
        ("2.5", "0", "3"),
        ("-0.001", "0.00", "0.00"),
        ("7", "0.0#", "7.0"),
        ("123456789", "000-00-0000", "123-45-6789"),
        ("123456789", '#,##0,"k"', "123,457k"),
        ("-5", '#,##0;[Red](#,##0);"-"', "(5)"),
        ("0", '#,##0;(#,##0);"-"', "-"),
        ("2.5", "#,##0.00\\ [$€-407]", "2.50 €"),
        ("2.5", '_("$"* #,##0.00_);_(@_)', "$2.50"),
        ("0.000012", "0.00E+00", "1.20E-05"),
        ("99999", "0.0E+00", "1.0E+05"),
        ("2.5", 'General" days"', "2.5 days"),
        ("1.2E-5", "General", "0.000012"),
        ("12345678901234567", "General", "12345678901234567"),
        ("46085.75", "dddd, mmmm d, yyyy h:mm AM/PM", "Wednesday, March 4, 2026 6:00 PM"),
        ("1.5", "[h]:mm:ss", "36:00:00"),
        ("0.00001", "mm:ss.0", "00:00.9"),
        ("1", "yyyy-mm-dd", "1900-01-01"),
    ],
)
def test_number_formats(stored, code, shown):
    assert show_number(stored, code) == shown


def test_dates_may_count_from_1904():
    assert show_number("1", "yyyy-mm-dd", from_1904=True) == "1904-01-02"


def test_xlsx_escapes_runs_errors_and_formulas():
    texts = (
        "<si><t>text</t></si><si><r><t>a_x000D_</t></r><r><t> _x005F_x0041_</t></r>"
        "<rPh><t>aid</t></rPh></si>"
    )
    cells = ['t="s"><v>0</v>', 't="s"><v>1</v>', 't="e"><f>1/0</f><v>#DIV/0!</v>', "><f>1+1</f>"]
    rows = "".join(f'<row><c r="C1" {cell}</c></row>' for cell in cells)
    found = read("a.xlsx", saving.xlsx_of_markup(rows, texts))
    assert [value["text"] for value in found.values] == ["a\r _x0041_", "#DIV/0!", "=1+1"]
    assert "without a result" in found.notices


def test_a_cell_in_the_far_corner_costs_no_more_than_its_row():
    rows = (
        '<row><c t="str"><v>text</v></c></row><row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'
    )
    found = read("a.xlsx", saving.xlsx_of_markup(rows))
    assert (found.lines, found.values[0]["column 16384"]) == ([1_048_576], "1")


def test_ods_repeats_and_comments():
    rows = (
        f"<table:table-row>{saving.ods_cell('term')}{saving.ods_cell('draft')}</table:table-row>"
        '<table:table-row table:number-rows-repeated="2">'
        '<table:table-cell table:number-columns-repeated="2" office:value="7">'
        "<office:annotation><text:p>aside</text:p></office:annotation>"
        "<text:p>0<text:span>0</text:span>7</text:p></table:table-cell></table:table-row>"
        '<table:table-row table:number-rows-repeated="1048000">'
        '<table:table-cell table:number-columns-repeated="16384"/></table:table-row>'
    )
    found = read("a.ods", saving.ods_of_markup(f'<table:table table:name="S">{rows}</table:table>'))
    assert (found.values, found.blank) == ([{"term": "007", "draft": "007"}] * 2, 0)


@EVERY_KIND
def test_half_a_workbook_is_refused(kind):
    data = getattr(saving, kind)(SHEETS)
    assert "damaged" in refusal(f"a.{kind}", data[: len(data) // 2])


def test_damage_within_a_sheet_names_its_part():
    assert "xl/sheet.xml is damaged" in refusal("a.xlsx", saving.xlsx_of_markup("<row><c>"))
    entities = saving.zipped({"content.xml": '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'})
    assert "XML entity" in refusal("a.ods", entities)


def test_an_xls_whose_sectors_form_a_loop_is_refused():
    def entry(name, kind, child, first, size):
        named = struct.pack("<64sHBB", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1)
        return named + struct.pack("<3i36x2i4x", -1, -1, child, first, size)

    def table(*sectors):
        return struct.pack(f"<{len(sectors)}i", *sectors).ljust(512, b"\xff")

    header = struct.pack("<5H6x10i", 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, 2, 1, -2, 0, 0)
    header = (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(16) + header).ljust(512, b"\xff")
    names = (entry("Root Entry", 5, 1, 3, 512) + entry("Workbook", 2, -1, 0, 128)).ljust(512, b"\0")
    data = header + table(-3, -2, -2, -2) + names + table(1, 0) + bytes(512)
    assert "sector 0 leads back to itself" in refusal("a.xls", data)
