from xml.etree import ElementTree

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support import CLEAR, NESTED, awkward_text, cli, write_records


def report(*arguments):
    return ElementTree.fromstring(cli("check", *arguments, "--format", "junit", status=None).data)


def test_a_suite_for_each_file_with_true_counts(tmp_path):
    records = [
        {"id": "clear", "line": CLEAR},
        {"id": "held", "line": NESTED},
        {"id": 'differs <&">\n', "line": NESTED, "expected": {}},
        {"line": None},
    ]
    root = report(*(write_records(tmp_path / name, records) for name in ("a.jsonl", "b&.jsonl")))
    assert all(float(each.attrib.pop("time")) >= 0 for each in [root, *root, *root[0]])
    assert root.attrib == {"name": "reviewer check", "tests": "8", "failures": "2", "errors": "2"}
    assert root[1].attrib == {"name": "b&.jsonl", "tests": "4", "failures": "1", "errors": "1"}
    assert [(case.get("name"), *(child.tag for child in case)) for case in root[0]] == [
        *(("clear",), ("held", "system-out"), ('differs <&">\n', "failure"), ("#4", "error"))
    ]
    assert f'a.jsonl, line 3\ninput: {{"line":"{NESTED}"}}' in root[0][2][0].text


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(text=awkward_text | st.text())
def test_any_text_gives_valid_xml(tmp_path, text):
    records = [
        {"id": text, "status": text},
        {"id": text, "status": [text], "expected": {text: text}},
    ]
    file = write_records(tmp_path / "a.jsonl", records)
    file.write_bytes(file.read_bytes() + b"{\xff" + ascii(text).encode())
    root = report(file)
    assert [case[0].tag for case in root[0]] == ["system-out", "failure", "error"]
    if text and text.isprintable():
        assert root[0][0].get("name") == text


def test_a_huge_text_is_cut(tmp_path):
    root = report(write_records(tmp_path / "a.jsonl", [{"line": "x" * 10**6, "expected": 1}]))
    assert len(root[0][0][0].text) < 11_000


def test_an_unusable_file_is_named_with_the_line_of_its_fault(tmp_path):
    (tmp_path / "a.csv").write_text('line\n"open\nmore\n')
    assert report(tmp_path / "a.csv")[0][0].get("name").endswith("a.csv, line 2")


def test_names_are_unique_across_files(tmp_path):
    records = [{"id": id, "line": CLEAR} for id in ("x (a.jsonl, record 3)", "x", "x", None)]
    root = report(*(write_records(tmp_path / name, records) for name in ("a.jsonl", "b.jsonl")))
    names = [case.get("name") for case in root.iter("testcase")]
    assert len(set(names)) == 8
    assert names[1:4] == ["x", "x (a.jsonl, record 3, 2)", "#4"]


def test_the_body_explains_every_fault(tmp_path):
    checks = '[[check]]\nname="a"\nkind="json"\n[[check]]\nname="b"\nkind="phrase"\nphrases=["x"]'
    (tmp_path / "r.toml").write_text(f'name="r"\n{checks}')
    (tmp_path / "b.csv").write_text('text\n"open\nmore\n')
    files = write_records(tmp_path / "a.jsonl", [{"text": "no"}]), tmp_path / "b.csv"
    root = report(*files, "-e", tmp_path / "r.toml", "--fail-on-held")
    first, second, *_ = root[0][0][0].text.splitlines()
    assert "Expected a JSON value" in first
    assert "Expected “x”" in second
    assert root[1][0][0].text == root[1][0][0].get("message")
