import gzip
import pickle

import pytest

from reviewer.model.errors import UnusableFileError
from reviewer.model.read_options import ReadOptions
from reviewer.readers import open_records, read_part
from tests.readers.opening import read, source_of

MIXED = (
    b'\xef\xbb\xbf{"a": 1.10}\r\n\r\n \t\n"bare"\n{"a": tru}\n42\n{"a": "\xff \xc3\xa9"}\n'
    b'\xef\xbb\xbf{"a": NaN}\n{"a": "\\ud83c\xe2\x80\xa8"}\n'
    + b"[" * 300
    + b"]" * 300
    + b'\n{"a": "x'
)


def parts_of(path, size=1, **choices):
    with open_records(source_of(path), ReadOptions(**choices)) as stream:
        return stream.parts(size)


def test_each_broken_line_is_a_record_and_the_rest_load(any_chunks):
    found = read("a.jsonl", MIXED)
    assert list(zip(found.lines, found.faults, strict=True)) == [
        *((1, None), (4, None), (5, "broken-json"), (6, "not-a-record")),
        *((7, "undecodable-bytes"), (8, None), (9, None), (10, "too-deep"), (11, "broken-json")),
    ]
    assert found.blank == 2
    assert found.records[0].raw == b'{"a": 1.10}'
    assert found.records[2].fault.message == "Line 5: expected value at “tru}”."
    assert found.records[4].raw == b'{"a": "\xff \xc3\xa9"}'
    assert found.values[6] == {"a": "\ud83c\u2028"}


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.txt", "a.csv", "pasted"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_it_is_recognised_under_any_name(name, end):
    found = read(name, f'{{"a": [1]}}{end}{{"a": 2}}{end}')
    assert (found.format, found.values) == ("jsonl", [{"a": [1]}, {"a": 2}])


@pytest.mark.parametrize("first", ['{"a": "to', '{"a": 1,', "[INFO] started", "# note"])
def test_a_broken_first_line_does_not_hide_the_format(first):
    assert read("a.jsonl", first + '\n{"a": 1}' * 3).faults == ["broken-json", None, None, None]


def test_a_single_line_with_a_list_is_one_record():
    assert read("a.jsonl", '{"name": "n", "tags": ["x"]}\n').values == [
        {"name": "n", "tags": ["x"]}
    ]


@pytest.mark.parametrize("size", [1, 40, 1000, 200_000, 1 << 30])
def test_parts_give_what_iterating_gives(tmp_path, size):
    path = tmp_path / "a.jsonl"
    path.write_bytes(MIXED + b"\n" + (b'{"a": "%s"}\n\n' % (b"x" * 900)) * 400 + MIXED)
    parts = pickle.loads(pickle.dumps(parts_of(path, size)))
    answers = [list(read_part(part)) for part in parts]
    whole = read(path)
    assert repr([record for records in answers for record in records]) == repr(whole.records)
    assert sum(part.lines for part in parts) - sum(map(len, answers)) == whole.blank == 404
    assert all(size <= part.end - part.start < size + 1000 for part in parts[:-1])


@pytest.mark.parametrize(
    "data",
    [
        gzip.compress(b'{"a": 1}\n' * 2),
        ('{"a": 1}\n' * 2).encode("utf-16"),
        b'{"a": 1}\n' * 50_000 + b'{"a": "caf\xe9"}\n',
        b'{"a": 1}\r' * 2,
        b'[{"a": 1}]',
        b'```\n{"a": 1}\n{"a": 1}\n```',
        b'{"custom_id": "a", "response": null, "error": "x"}\n' * 2,
    ],
    ids=["gzip", "utf-16", "late windows-1252", "cr", "array", "fenced", "log"],
)
def test_only_plain_files_have_parts(tmp_path, data):
    path = tmp_path / "a.jsonl"
    path.write_bytes(data)
    assert parts_of(path) is None


def test_a_part_of_a_file_that_shrank_is_refused(tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_bytes(b'{"a": 1}\n' * 3)
    last = parts_of(path)[-1]
    path.write_bytes(b"")
    with pytest.raises(UnusableFileError, match="line 3: the file changed"):
        list(read_part(last))
