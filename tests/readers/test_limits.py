"""Past a limit the answer names it, within 2 GiB of address space."""

import json
import subprocess
import sys
import zipfile

import pytest

from reviewer.model.limits import KEPT_OF_OVERSIZED_RECORD, RECORD_BYTES
from reviewer.model.read_options import ReadOptions
from reviewer.readers import open_records, read_part
from tests.readers import saving
from tests.readers.opening import read, refusal, source_of

READ_CONFINED = """
import json, resource, sys
from pathlib import Path
from reviewer.model.errors import UnusableFileError
from reviewer.model.read_options import ReadOptions, Source
from reviewer.readers import open_records

resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
try:
    with open_records(Source("file", Path(sys.argv[1])), ReadOptions()) as stream:
        print(json.dumps([(r.line, len(r.raw), r.fault and r.fault.message) for r in stream]))
except UnusableFileError as error:
    print(json.dumps(str(error)))
"""
MEGABYTE = b"x" * 1_000_000
DEEP = "[" * 50_000 + "]" * 50_000


@pytest.fixture
def confined(tmp_path):
    if sys.platform != "linux":
        pytest.skip("only Linux limits address space")

    def answer(name, *pieces):
        path = tmp_path / name
        with path.open("wb") as file:
            file.writelines(each if isinstance(each, bytes) else each.encode() for each in pieces)
        done = subprocess.run([sys.executable, "-c", READ_CONFINED, path], capture_output=True)
        path.unlink()
        assert done.stderr == b""
        return json.loads(done.stdout)

    return answer


@pytest.mark.parametrize(
    ("name", "before", "after", "lines"),
    [
        ("a.jsonl", '{"line": "', '"}\n{"line": "b"}\n', [1, 2]),
        ("a.json", '[{"line": "', '"},\n{"line": "b"}]', [1, 2]),
        ("a.csv", 'id,line\n1,"a\n', '\nc"\n2,b\n', [2, 5]),
        ("a.txt", "", "\nb\n", [1, 2]),
    ],
)
def test_a_line_of_200_megabytes(confined, name, before, after, lines):
    long, next = confined(name, before, *[MEGABYTE] * 200, after)
    assert [long[0], next[0]] == lines
    assert (long[1], next[2]) == (KEPT_OF_OVERSIZED_RECORD, None)
    assert "limit of 32 MiB" in long[2]


@pytest.mark.parametrize(("extra", "fault"), [(0, None), (1, "oversized-record")])
def test_the_record_limit_is_exact_and_the_same_in_parts(tmp_path, extra, fault):
    path = tmp_path / "a.jsonl"
    path.write_bytes(b'{}\r\n"' + b"x" * (RECORD_BYTES - 2 + extra) + b'"\r\n{}\r\n')
    found = read(path)
    assert found.faults == [None, fault, None]
    with open_records(source_of(path), ReadOptions()) as stream:
        in_parts = [record for part in stream.parts(1) for record in read_part(part)]
    path.unlink()
    assert in_parts == found.records


@pytest.mark.parametrize("form", ['{"a": %s}\n{}', '[{"a": %s}, {}]', '{"cases": [{"a": %s}, {}]}'])
def test_50_000_levels_of_json(confined, form):
    deep, next = confined("a.json", form % DEEP)
    assert "limit of 256 levels" in deep[2]
    assert next[2] is None


def test_50_000_levels_of_yaml(confined):
    assert "limit of 256 levels" in confined("a.yaml", f"- a: {DEEP}")


@pytest.mark.parametrize(
    ("name", "form"), [("a.jsonl", "%s\n%s"), ("a.json", "[%s, %s, {}]"), ("a.yaml", "- %s\n- %s")]
)
def test_the_nesting_limit_is_exact(name, form):
    nested = tuple('{"a": ' + "[" * levels + "]" * levels + "}" for levels in (255, 256))
    assert read(name, form % nested).faults[:2] == [None, "too-deep"]


def multiplying(levels):
    steps = (f"  a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(levels))
    return "- a0: &a0 word\n" + "".join(steps) + "- line: b\n"


def test_yaml_aliases_that_multiply(confined):
    assert "aliases expand past the limit of 1 GiB" in confined("a.yaml", multiplying(30))
    assert read("a.yaml", multiplying(7)).faults == ["oversized-record", None]


@pytest.mark.parametrize("member", ["xl/workbook.xml", "content.xml", "header.json"])
def test_a_zip_that_unpacks_to_gigabytes(confined, member):
    data = bytearray(saving.zipped({member: MEGABYTE}))
    size = data.index(b"PK\1\2") + 24
    data[size : size + 4] = (3 << 30).to_bytes(4, "little")
    assert "unpacks to 3,072 MiB, past the limit of 1 GiB" in confined("a.zip", bytes(data))


def test_a_zip_that_understates_its_size_is_not_unpacked_further():
    data = bytearray(saving.zipped({"content.xml": b" " * 5_000_000}))
    size = data.index(b"PK\1\2") + 24
    data[size : size + 4] = (100).to_bytes(4, "little")
    assert "damaged" in refusal("a.ods", bytes(data))
    assert "unsupported compression" in refusal(
        "a.ods", saving.zipped({"content.xml": ""}, zipfile.ZIP_BZIP2)
    )


def test_a_cell_that_multiplies(confined):
    cell = '<table:table-cell><text:p><text:s text:c="999999999999"/></text:p></table:table-cell>'
    rows = (
        f"<table:table-row>{saving.ods_cell('text')}</table:table-row>"
        f'<table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row>'
    )
    data = saving.ods_of_markup(f"<table:table>{rows}</table:table>")
    assert "limit of 1 GiB" in confined("a.ods", data)


def test_millions_of_columns(confined):
    assert "limit of 16,384 columns" in confined("a.csv", "a," * 4_000_000)
    wide, _ = confined("a.csv", "id,line\n", "a," * 4_000_000, "\n1,b")
    assert "4,000,000 cells for 2 headers" in wide[2]


def test_a_large_picture_named_csv(confined):
    assert "a picture" in confined("a.csv", b"\x89PNG\r\n\x1a\n", *[MEGABYTE] * 20)


def test_a_yaml_line_of_millions_of_values(confined):
    answer = confined("a.yaml", "- line: a\n- line: [", "1," * 20_000_000, "1]\n")
    assert "line 2: the line is past the limit of 32 MiB" in answer


def test_a_workbook_with_an_endless_tag():
    def workbook(size):
        rows = f'<row a="{"x" * size}"><c t="str"><v>line</v></c></row><row><c><v>7</v></c></row>'
        return saving.xlsx_of_markup(rows)

    assert read("a.xlsx", workbook(1_000_000)).values == [{"line": "7"}]
    assert "limit of 32 MiB" in refusal("a.xlsx", workbook(45_000_000))


def test_running_out_of_memory_is_a_clear_error(monkeypatch):
    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr("reviewer.readers.archive.Archive.chunks", exhausted)
    assert "not enough memory" in refusal("a.xlsx", saving.xlsx_of_markup(""))
