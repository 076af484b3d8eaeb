import csv
import datetime
import json

import openpyxl
import pytest

from reviewer.model.errors import CancelledError
from reviewer.writers import tables
from tests.support import AWKWARD, CLEAR, NESTED, OTHER_VERB, cli, write_lines, write_records

OURS = ["Outcome", "Cause", "Verdict", "Corrected", "Note", "Reviewer"]


def cells(path, sheet=0):
    rows = openpyxl.load_workbook(path).worksheets[sheet].iter_rows(values_only=True)
    return [["" if cell is None else cell for cell in row] for row in rows]


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@pytest.fixture
def reviewed(workspace, tmp_path):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Calls"
    sheet.append(["id", "Day", "Share", "line", "Balance"])
    for number, line in enumerate([CLEAR, OTHER_VERB, NESTED, "=1+1"], 7):
        sheet.append([number, datetime.date(2026, 3, number), 0.5, line, -5])
        sheet.cell(number - 5, 1).number_format, sheet.cell(number - 5, 3).number_format = (
            "000",
            "0%",
        )
    sheet["D5"].data_type = "s"
    book.save(tmp_path / "calls.xlsx")
    ada = workspace()
    ada.load(tmp_path / "calls.xlsx")
    ada.decide("fix", id="008", input={"line": CLEAR})
    ada.decide("reject", id="009", note="nested")
    return ada


def test_a_sheet_comes_back_whole_and_as_it_was_seen(reviewed, tmp_path):
    cli("export", "-w", reviewed.path, "--format", "source", "-o", tmp_path / "back.xlsx")
    header, *rows = cells(tmp_path / "back.xlsx")
    assert header == ["id", "Day", "Share", "line", "Balance", *OURS]
    assert rows[0] == [7, datetime.datetime(2026, 3, 7), 0.5, CLEAR, -5, "clear", *[""] * 5]
    assert [row[7:] for row in rows[1:]] == [
        ["fix", CLEAR, "", "ada"],
        ["reject", "", "nested", "ada"],
        ["", "", "", ""],
    ]
    assert (rows[1][3], rows[1][6]) == (OTHER_VERB, next(reviewed.items("queue")).cause.title)
    sheet = openpyxl.load_workbook(tmp_path / "back.xlsx")["Calls"]
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:K5")
    assert (sheet["D5"].value, sheet["D5"].data_type) == ("=1+1", "s")


def test_the_name_chooses_the_kind_of_file_and_csv_has_no_formula(reviewed, tmp_path):
    said = [reviewed.export(tmp_path / f"b.{end}", format="source") for end in tables.TABLE_WRITERS]
    header, *rows = cells(tmp_path / "b.xlsx")
    for number, row in enumerate(rows, 7):
        row[:5] = f"{number:03}", f"2026-03-{number:02}", "50%", row[3], "-5"
    assert lines(tmp_path / "b.jsonl") == [dict(zip(header, row, strict=True)) for row in rows]
    rows[3][3] = "'=1+1"
    assert csv_rows(tmp_path / "b.csv") == [header, *rows]
    assert "formulas: 1 cell (D5)" in said[1]


def test_a_scope_or_filter_chooses_the_records(reviewed):
    export = "export", "-w", reviewed.path, "--format", "source"
    assert [row["id"] for row in cli(*export, "--scope", "open").lines] == ["010"]
    assert [row["id"] for row in cli(*export, "--filter", "outcome=clear").lines] == ["007"]


def test_it_is_one_file_of_several(reviewed, tmp_path):
    reviewed.load(write_lines(tmp_path / "more.jsonl", m=CLEAR))
    export = "export", "-w", reviewed.path, "--format", "source"
    assert "“calls.xlsx” or “more.jsonl” with --filter file=" in cli(*export, status=2).err
    ran = cli(*export, "--filter", "file=more.jsonl")
    assert ([row["id"] for row in ran.lines], "leaves out" in ran.err) == (["m"], False)


def test_an_export_named_xlsx_is_a_workbook(reviewed, tmp_path):
    reviewed.export(tmp_path / "queue.xlsx")
    header, *rows = cells(tmp_path / "queue.xlsx")
    found = [[row[header.index(name)] for name in ("id", "verdict", "origin")] for row in rows]
    assert found == [["008", "fix", "single"], ["009", "reject", "single"], ["010", "", ""]]
    for format, name in [
        ("json", "a.xlsx"),
        ("xlsx", "a.csv"),
        ("source", "a.txt"),
        ("csv", "a.xls"),
    ]:
        ran = cli(
            "export", "-w", reviewed.path, "--format", format, "-o", tmp_path / name, status=2
        )
        assert ".xlsx" in ran.err
        assert not (tmp_path / name).exists()


def test_own_columns_are_never_overwritten_and_broken_records_stay(workspace, tmp_path):
    path = write_records(tmp_path / "a.jsonl", [{"line": CLEAR, "Note": "mine", "n": None}])
    path.write_text(
        path.read_text("utf-8") + '{"line": "cut\n' + json.dumps({"line": CLEAR, "x": [1]})
    )
    ada = workspace()
    ada.load(path)
    said = ada.export(tmp_path / "b.jsonl", format="source")
    first, broken, last = lines(tmp_path / "b.jsonl")
    assert (first["Note"], first["Note (2)"], first["n"], "x" in first) == ("mine", "", None, False)
    assert (broken["Unread record"], broken["Outcome"]) == ('{"line": "cut', "invalid")
    assert last["x"] == [1]
    assert "added one “Note (2)”" in said
    assert "1 that could not be read" in said


def test_split_joined_and_left_out_records_are_told(workspace, tmp_path):
    records = [{"id": "a", "lines": [{"line": CLEAR, "k": 1}, {"line": NESTED, "k": 2}]}]
    other = write_records(tmp_path / "o.jsonl", [{"k": 1, "secret": 1}, {"k": 2, "secret": 2}])
    ada = workspace()
    how = {"each": "lines", "join": other, "on": "k", "where": "secret == `2`"}
    ada.load(write_records(tmp_path / "a.jsonl", records), "reported-speech", **how)
    said = ada.export(tmp_path / "b.xlsx", format="source")
    header, row = cells(tmp_path / "b.xlsx")
    assert header == ["parent.id", "parent.lines", "line", "k", "element", *OURS]
    assert row[2:6] == [NESTED, 2, 2, "held"]
    assert "lacks 1 record" in said
    assert "Each element of “lines”" in said


def test_awkward_text_survives_a_workbook(workspace, tmp_path):
    texts = [f"a{each}b" for each in AWKWARD[2:]] + ["<r><t>a</t></r>", "_x000D_", " a ", "{=A1}"]
    records = [{"line": text, "n": 12345678901234567890} for text in texts]
    ada, bo = workspace(), workspace("bo")
    ada.load(write_records(tmp_path / "a.jsonl", records))
    assert "cell" not in ada.export(tmp_path / "b.xlsx", format="source")
    bo.load(tmp_path / "b.xlsx")
    assert [item.input["line"] for item in bo.items()] == texts
    assert {item.columns["n"] for item in bo.items()} == {"12345678901234567890"}


@pytest.mark.parametrize("name", ["b.xlsx", "b.csv"])
def test_what_excel_would_cut_is_reported(workspace, tmp_path, monkeypatch, name):
    monkeypatch.setattr(tables, "MAX_ROWS", 3)
    ada = workspace()
    ada.load(write_lines(tmp_path / "a.jsonl", a="x" * 32_767, b="😀" * 16_384, c="\ud83d"))
    said = ada.export(tmp_path / name, format="source")
    assert "32,767 characters: 1 cell (B3)" in said
    assert "cannot hold: 1 cell" in said
    if name.endswith("csv"):
        assert "only the first 3 of its 4 rows" in said
    else:
        assert "takes 2 sheets" in said
        assert [row[0] for row in cells(tmp_path / name, 1)] == ["id", "c"]


def test_a_cancelled_workbook_leaves_no_temporary_file(tmp_path, monkeypatch):
    def rows():
        yield from [["a"]] * 200
        raise CancelledError("Cancelled.")

    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with (tmp_path / "b").open("wb") as file, pytest.raises(CancelledError):
        tables.TABLE_WRITERS["xlsx"](file, tables.Table("t", ["a"], rows()))
    assert [path.name for path in tmp_path.iterdir()] == ["b"]


def test_outputs_are_the_clear_cases_and_clear_corrections(workspace, tmp_path):
    clear = dict.fromkeys(["plain", "flagged", "confirmed", "doubted"], CLEAR)
    held = dict.fromkeys(["open", "accepted", "fixed", "unfixed"], NESTED)
    ada = workspace()
    ada.load(write_lines(tmp_path / "a.jsonl", **clear, **held))
    for id in ("flagged", "confirmed", "doubted"):
        ada.flag(id=id)
    for verdict, id in [("accept", "confirmed"), ("reject", "doubted"), ("accept", "accepted")]:
        ada.decide(verdict, id=id)
    ada.decide("fix", id="fixed", input={"line": CLEAR})
    ada.decide("fix", id="unfixed", input={"line": OTHER_VERB}, confirm=True)
    ran = cli("export", "-w", ada.path, "--format", "outputs")
    output = next(ada.items()).output
    ids = "plain", "confirmed", "fixed"
    assert ran.lines == [{"id": id, "input": {"line": CLEAR}, "output": output} for id in ids]
    assert "without 2 open, 1 rejected, 1 accepted but held and 1 fixed but still held" in ran.err
