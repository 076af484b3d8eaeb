import gzip
import io
import random
import sqlite3
import sys
from contextlib import closing

import pytest

from reviewer.model.read_options import ReadOptions, Source
from reviewer.readers import expand, open_records
from tests.readers import saving
from tests.readers.opening import read, refusal


def test_windows_1252_is_noticed_however_late_it_shows():
    found = read("a.txt", b"plain\n" * 100_000 + "“café” €5".encode("cp1252"))
    assert (found.values[-1], found.encoding) == ("“café” €5", "windows-1252")
    assert "Windows-1252" in found.notices


def test_one_bad_byte_does_not_turn_utf8_into_windows_1252():
    found = read("a.txt", "é\n".encode() + b"\xe9\n")
    assert (found.values[0], found.faults, found.notices) == ("é", [None, "undecodable-bytes"], "")


@pytest.mark.parametrize("before", range(131_069, 131_073))
def test_a_character_divided_between_chunks_is_still_utf8(before):
    assert read("a.txt", "x" * before + "😀").values == ["x" * before + "😀"]


def test_a_chosen_encoding_comes_first():
    found = read("a.txt", "南門".encode("shift_jis"), encoding="Shift-JIS")
    assert (found.values, found.notices) == (["南門"], "")
    assert read("a.txt", b"caf\xe9", encoding="utf-8").faults == ["undecodable-bytes"]
    assert read("a.txt", "abc".encode("utf-16-be"), encoding="utf-16").values == ["abc"]


def test_half_a_utf16_pair_spoils_only_its_record():
    data = "a\ud83d\nb".encode("utf-16", "surrogatepass")
    assert read("a.txt", data).faults == ["undecodable-bytes", None]


@pytest.mark.parametrize("name", ["nothing", "base64", "\0"])
def test_an_unknown_encoding_or_format_is_refused(name):
    assert "no text encoding" in refusal("a.txt", "a", encoding=name)
    assert "Choose jsonl, json" in refusal("a.txt", "a", format=name)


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
    assert "is no Excel workbook" in refusal("a.xlsx", "Access denied")


def test_a_workspace_a_folder_and_a_missing_file_are_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.review")) as database:
        database.execute("CREATE TABLE cases (id)")
    assert "a workspace" in refusal(tmp_path / "a.review")
    assert "No such file" in refusal(tmp_path / "b.csv")
    refusal(tmp_path)


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.csv", "a.yaml", "a.txt"])
def test_an_empty_file_has_no_records(name):
    assert read(name, b"").records == []


@pytest.mark.parametrize(
    "data",
    [gzip.compress(b"id,line\n1,a\n"), saving.xlsx({"S": [["id", "line"], [1, "a"]]})],
    ids=["gzip", "xlsx"],
)
def test_standard_input(monkeypatch, data):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert read("standard input").values == [{"id": "1", "line": "a"}]
    assert not sys.stdin.closed


@pytest.mark.parametrize(
    ("name", "start", "record"),
    [
        ("a.jsonl", b"", b'{"line": "%s"}\n'),
        ("a.json", b"[", b'{"line": "%s"},'),
        ("a.json", b'{"cases": [', b'"%s",'),
        ("a.csv", b"id,line\n", b'1,"%s"\n'),
        ("a.txt", b"", b"%s\n"),
    ],
)
def test_the_first_record_comes_before_the_file_is_read(name, start, record):
    source = Source(name, data=start + record % (b"x" * 4000) * 4000)
    with open_records(source, ReadOptions()) as stream:
        records = iter(stream)
        next(records)
        assert 0 < stream.fraction() < 0.1
        assert sum(1 for each in records if not each.fault) == 3999
        assert stream.fraction() == 1


def test_a_folder_stands_for_its_case_files_in_natural_order(tmp_path):
    (tmp_path / "more").mkdir()
    taken = ["day2.CSV", "day10.jsonl.gz", "more/log.eval"]
    for name in (*taken, "photo.png", "~$day.xlsx", ".hidden.csv"):
        (tmp_path / name).touch()
    files, notices = expand([tmp_path])
    assert files == [tmp_path / name for name in taken]
    assert notices == [f"Passed over in {tmp_path}: photo.png, ~$day.xlsx."]
