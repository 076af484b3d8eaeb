import codecs
import csv
import io
import re

import pytest

from reviewer import Workspace
from tests.support import AWKWARD, NESTED, write_records

FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", "\n=1", "  =1", "\ufeff=1", "＝1"]


@pytest.fixture
def as_csv(tmp_path):
    """The export of these texts, each used wherever a user's text can go."""

    def export(*texts):
        records = [{"id": text, "line": text, "expected": text} for text in texts]
        with Workspace(tmp_path / "a.review", reviewer=texts[0]) as workspace:
            workspace.load(write_records(tmp_path / "=a.jsonl", records))
            for text in texts:
                workspace.decide("reject", id=text, note=text)
            workspace.export(tmp_path / "a.csv")
        data = (tmp_path / "a.csv").read_bytes()
        assert data.startswith(codecs.BOM_UTF8)
        return io.StringIO(data.decode("utf-8-sig"), newline="")

    return export


def test_a_row_holds_the_case_and_its_decision(as_csv):
    text = f'{NESTED} "é", 😀\r\n- a list'
    [row] = csv.DictReader(as_csv(text))
    assert (row["id"], row["input.line"], row["note"]) == (text, text, text)
    assert (row["output"], row["verdict"], row["agrees"]) == (
        '{"error":"grammar"}',
        "reject",
        "false",
    )


def test_no_cell_can_become_a_formula(as_csv):
    rows = list(csv.reader(as_csv(*FORMULAS, *AWKWARD)))
    assert {len(row) for row in rows} == {len(rows[0])}
    assert [row[1] for row in rows[1 : len(FORMULAS) + 1]] == [f"'{text}" for text in FORMULAS]
    assert not [cell for row in rows for cell in row if re.match(r"\s*[=+\-@]|[\t\r]", cell)]


def test_no_call_appears_where_excel_splits_at_semicolons(as_csv):
    text = as_csv("a;=SUM(A1)", "a\n@SUM(A1)", 'a;"=SUM(A1)', "a;=b|c!A1").read()
    assert not [cell for cell in re.split(r"[;\r\n]", text) if re.match(r'"*[=@]', cell)]


def test_a_cell_stays_within_the_limit_of_excel(as_csv):
    [row] = csv.DictReader(as_csv("😀" * 20_000))
    assert max(len(cell.encode("utf-16-le")) // 2 for cell in row.values()) <= 32_767
    assert row["input.line"].endswith("[cut; the JSON export has all 20,000 characters]")
