"""Cases saved as other programs save them."""

import csv
import io
import json
import re
import struct
import sys
import zipfile
import zlib
from xml.sax.saxutils import escape, quoteattr

import openpyxl
import xlwt
import yaml

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def grid(cases):
    return [list(cases[0]), *(list(case.values()) for case in cases)]


def jsonl(cases, end="\n", ascii=False):
    return "".join(json.dumps(case, ensure_ascii=ascii) + end for case in cases)


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def yaml_text(value):
    return yaml.dump(value, Dumper=yaml.CSafeDumper, allow_unicode=True, sort_keys=False)


def saved(book):
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def zstd_zipped(members):
    """Each member in two Zstandard frames. `members` are pairs, so a name may repeat."""
    body = directory = b""
    for name, text in members:
        data = text.encode()
        packed = zstd.compress(data[:9]) + zstd.compress(data[9:])
        sizes = (zlib.crc32(data), len(packed), len(data), len(name), 0)
        common = struct.pack("<5H3I2H", 63, 0, 93, 0, 33, *sizes)
        place = struct.pack("<3H2I", 0, 0, 0, 0, len(body))
        directory += b"PK\1\2\x3f\0" + common + place + name.encode()
        body += b"PK\3\4" + common + name.encode() + packed
    end = struct.pack("<4H2IH", 0, 0, len(members), len(members), len(directory), len(body), 0)
    return body + directory + b"PK\5\6" + end


def xlsx(sheets, hidden=()):
    """A cell may be a pair of value and number format."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row, column, value, format in _cells(rows):
            cell = sheet.cell(row + 1, column + 1, value)
            cell.number_format = format
            if isinstance(value, str):
                cell.value = re.sub(r"\r|_(?=x[0-9A-Fa-f]{4}_)", _excel_escape, value)
                cell.data_type = "s"
    book.active = next(index for index, name in enumerate(sheets) if name not in hidden)
    return saved(book)


def parquet(records, **options):
    from arro3.io import infer_json_schema, read_json, write_parquet

    lines, file = jsonl(records).encode(), io.BytesIO()
    schema = infer_json_schema(io.BytesIO(lines))
    write_parquet(read_json(io.BytesIO(lines), schema), file, **options)
    return file.getvalue()


def xlsx_of_markup(rows, texts=""):
    kinds = {"worksheet": "sheet.xml", "sharedStrings": "/xl/texts.xml"}
    links = "".join(
        f'<Relationship Id="{kind}" Type="x/{kind}" Target="{target}"/>'
        for kind, target in kinds.items()
    )
    members = {
        "xl/workbook.xml": '<workbook xmlns:r="r"><sheet name="S" r:id="worksheet"/></workbook>',
        "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
        "xl/sheet.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
        "xl/texts.xml": f"<sst>{texts}</sst>",
    }
    return zipped(members)


def xls(sheets, hidden=()):
    book = xlwt.Workbook()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        sheet.visibility = int(name in hidden)
        for row, column, value, format in _cells(rows):
            sheet.write(row, column, value, xlwt.easyxf(num_format_str=format))
    return saved(book)


def ods(sheets, hidden=()):
    tables = ""
    for name, rows in sheets.items():
        style = "hidden" if name in hidden else "shown"
        tables += f'<table:table table:name={quoteattr(name)} table:style-name="{style}">'
        for row in rows:
            tables += f"<table:table-row>{''.join(map(ods_cell, row))}</table:table-row>"
        tables += "</table:table>"
    return ods_of_markup(tables)


def ods_cell(text):
    marked = escape(text, {"\t": "<text:tab/>", "\r": "&#13;", "\n": "</text:p><text:p>"})
    marked = re.sub(" {2,}", lambda run: f'<text:s text:c="{len(run[0])}"/>', marked)
    return f"<table:table-cell><text:p>{marked}</text:p></table:table-cell>"


def ods_of_markup(tables):
    spaces = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{prefix}:1.0"'
        for prefix in ("office", "table", "text", "style")
    )
    content = (
        f"<office:document-content {spaces}><office:automatic-styles>"
        '<style:style style:name="hidden"><style:table-properties table:display="false"/>'
        "</style:style></office:automatic-styles><office:body><office:spreadsheet>"
        f"{tables}</office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "content.xml": content})


def _excel_escape(found):
    return f"_x{ord(found[0]):04X}_"


def _cells(rows):
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            yield row, column, *(cell if isinstance(cell, tuple) else (cell, "General"))
