import pytest

from tests.readers.opening import read, refusal


@pytest.mark.parametrize(
    "text", ["no", "1.10", "007", "null", "~", "1:30", "2026-03-04", "1e3", "="]
)
def test_a_scalar_stays_its_text(text):
    assert read("a.yaml", f"- term: {text}\n").values == [{"term": text}]


def test_the_typed_record_reads_as_json_would():
    (record,) = read("a.yml", "e: [true, 2, 1.5, null, no, '2', !!str 3, 007]\nterm:\n").records
    assert record.typed == {"e": [True, 2, 1.5, None, "no", "2", "3", "007"], "term": None}


@pytest.mark.parametrize("name", ["a.yaml", "pasted"])
@pytest.mark.parametrize(
    "text",
    [
        "- line: é\n- line: b\n",
        "# Monday\ncases:\n  - line: é\n  - {line: b}\n",
        "---\nline: é\n---\nline: b\n---\n",
    ],
)
def test_the_shapes_that_people_save(name, text):
    found = read(name, text)
    assert (found.format, found.values) == ("yaml", [{"line": "é"}, {"line": "b"}])


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_record_keeps_its_line_and_its_own_text(end):
    found = read("a.yaml", end.join(["- a: 😀é", "  b: [1]", "# note", "-", "- x", "- a: 2", ""]))
    assert (found.lines, found.blank) == ([1, 5, 6], 1)
    assert [each.raw.decode() for each in found.records] == [f"a: 😀é{end}  b: [1]", "x", "a: 2"]


def test_aliases_and_merges():
    text = "base: &base {term: a, draft: b}\ncases:\n- *base\n- <<: *base\n  draft: c\n"
    assert read("a.yaml", text).values == [{"term": "a", "draft": "b"}, {"term": "a", "draft": "c"}]


def test_a_tag_is_never_obeyed():
    assert read("a.yaml", "- line: !!python/name:os.getcwd x\n").values == [{"line": "x"}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("- a: 1\n\tb: 2\n", "line 2: broken YAML"),
        ("- a: 1\n- b: \0\n", "line 2: broken YAML"),
        ("- line: a\n  line: b\n", "line 2: the key “line” occurs twice"),
        ("- &a [*a]\n", "line 1: *a names no anchor"),
        ("- line: {{name}}\n", "line 1: a key is itself a list or mapping"),
    ],
)
def test_broken_yaml_names_its_line(text, message):
    assert message in refusal("a.yaml", text)


def test_a_colon_in_an_unquoted_text_is_explained():
    assert "needs quotes" in refusal("a.yaml", "- line: Ada reports [Bo: go]\n")
