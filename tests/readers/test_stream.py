import gzip
import io
import sys

import pytest

from reviewer.model.read_options import ReadOptions, Source
from reviewer.readers import expand, open_records
from tests.readers import saving
from tests.readers.opening import read, refusal


@pytest.mark.parametrize("name", ["nothing", "base64", "\0"])
def test_an_unknown_encoding_or_format_is_refused(name):
    assert "no text encoding" in refusal("a.txt", "a", encoding=name)
    assert "Choose jsonl, json" in refusal("a.txt", "a", format=name)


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
