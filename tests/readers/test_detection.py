import gzip
import random
import sqlite3
from contextlib import closing

import pytest

from tests.readers import saving
from tests.readers.opening import read, refusal


def test_a_chosen_format_comes_first():
    assert read("a.csv", "a,b\n1,2", format="text").values == ["a,b", "1,2"]
    assert "not a zip file" in refusal("a.csv", "a,b", format="xlsx")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "a picture"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF", "a picture"),
        (b"%PDF-1.7\n", "a PDF"),
        (b"<!DOCTYPE html><title>Sign in</title>", "a web page"),
        (saving.zipped({"a.csv": "a"}), "Unpack it first"),
        (random.Random(1).randbytes(4000), "binary data"),
        (bytes(4000), "binary data"),
        (gzip.compress(b"line\na\n" * 99)[:-9], "gzip data is damaged or cut off"),
    ],
    ids=["png", "jpeg", "pdf", "html", "zip", "noise", "zeros", "torn gzip"],
)
def test_what_only_has_the_name_of_a_case_file_is_refused(data, cause):
    assert cause in refusal("a.csv", data)


def test_text_named_as_a_workbook_is_read_only_if_it_is_a_table():
    assert read("a.xls", "term\tdraft\na\tb").values == [{"term": "a", "draft": "b"}]
    assert "name of an Excel workbook, but is not one" in refusal("a.xlsx", "Access denied")


def test_a_workspace_a_folder_and_a_missing_file_are_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.review")) as database:
        database.execute("CREATE TABLE cases (id)")
    assert "a workspace" in refusal(tmp_path / "a.review")
    assert "No such file" in refusal(tmp_path / "b.csv")
    refusal(tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "Ada reports [Bo: go, now]\nCal reports [Di: stay, please]",
        "Yes, please\nNo, thanks",
        "Note: call Bo\nNote: call Cal",
        "- milk\n- eggs",
        "[1] first\n[2] second",
        "{name} reports\n{name} again",
    ],
)
def test_pasted_sentences_stay_lines(text):
    assert read("pasted", text).values == text.split("\n")


@pytest.mark.parametrize(
    ("label", "body"),
    [
        ("json", '[{"line": "a"}]'),
        ("csv", "line\na"),
        ("YAML", "- line: a"),
        ("jsonl", '{"line": "a"}'),
    ],
)
def test_a_code_fence_around_pasted_cases_is_left_out(label, body):
    found = read("pasted", f"```{label}\n{body}\n```\n")
    assert (found.values, found.lines) == ([{"line": "a"}], [body.count("\n") + 2])
    assert "code fence" in found.notices


@pytest.mark.parametrize("name", ["a.txt", "pasted"])
@pytest.mark.parametrize("odd", ["line, text", "text\tmore", '{"line": "a"}'])
@pytest.mark.parametrize("place", [0, 1])
def test_one_line_that_looks_like_another_format_is_still_a_line(name, odd, place):
    lines = ["Ada reports [Bo: go]", "Cal reports [Di: stay]", "Thanks"]
    lines.insert(place, odd)
    assert read(name, "\n".join(lines)).values == lines
