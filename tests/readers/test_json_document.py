import json

import pytest

from tests.readers.opening import read, refusal

CASES = [
    {"id": 1, "line": 'é "}, {"id" \\'},
    {"id": 2, "line": "]", "more": [{"id": 3}, {"id": [[[[[4]]]]]}]},
    {"id": 5, "line": "😀"},
    {"line": "", "id": 6},
]
LIST = json.dumps(CASES, ensure_ascii=False)


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.txt", "pasted"])
@pytest.mark.parametrize(
    "text",
    [
        LIST,
        json.dumps(CASES, indent=2).replace("\n", "\r\n"),
        "[\n" + ",\n".join(map(json.dumps, CASES)) + "\n]",
        "\n\n".join(json.dumps(case, indent=1) for case in CASES),
        "".join(map(json.dumps, CASES)),
        f'{{"name": "x", "tags": [1], "cases": {LIST}, "count": 4}}',
        json.dumps({"status": "ok", "results": CASES}, indent=2),
    ],
    ids=["array", "pretty", "lined", "objects", "joined", "cases", "results"],
)
def test_the_shapes_that_people_save(name, text, any_chunks):
    found = read(name, text)
    assert (found.format, found.values) == ("json", CASES)
    starts = [text.index(record.raw.decode()) for record in found.records]
    assert found.lines == [text.count("\n", 0, start) + 1 for start in starts]


def test_lines_and_text_stay_right_across_many_chunks():
    text = json.dumps({"cases": [{"id": n, "line": "é" * 30} for n in range(30_000)]}, indent=1)
    found = read("a.json", text.replace("\\u00e9", "é"))
    assert found.lines == list(range(3, 120_003, 4))
    assert [value["id"] for value in found.values] == list(range(30_000))


def test_bare_strings_and_a_trailing_comma(any_chunks):
    found = read("a.json", '["a", "b\\"\\\\", null, 1.10, "",]')
    assert found.values == ["a", 'b"\\', None, 1.1, ""]
    assert found.faults == [None, None, "not-a-record", "not-a-record", None]


@pytest.mark.parametrize(
    "case",
    [
        {"status": "pending", "data": [{"status": "complete"}]},
        {"input": {"line": "x"}, "examples": ["y"]},
        {"output": "x", "tags": ["y"]},
        {"reply": "x", "items": [{"a": 1}]},
    ],
)
def test_one_case_with_a_list_in_it_is_no_wrapper(case):
    assert read("a.json", json.dumps(case), paths={"text": "reply"}).values == [case]


def test_a_lone_list_may_be_under_any_key():
    found = read("a.json", json.dumps({"name": "x", "batch": CASES}))
    assert (found.values, found.notices) == (CASES, "The records are those under “batch”.")


def test_of_several_lists_the_others_are_named_and_can_be_chosen():
    text = '{"train": ["a"], "cases": ["b"]}'
    found = read("a.json", text)
    assert (found.values, found.sheets) == (["b"], ["train", "cases"])
    assert "“train”" in found.notices
    assert read("a.json", text, sheet="train").values == ["a"]


def test_a_list_after_a_long_one_is_not_passed_over_in_silence():
    found = read("a.json", json.dumps({"cases": ["x" * 1000] * 2000, "more": [{"line": "y"}]}))
    assert len(found.values) == 2000
    assert "“more” at line 1 was not read" in found.notices


def test_a_broken_element_is_a_record_and_the_rest_load(any_chunks):
    found = read("a.json", '[{"a": 1},\n{"a":\n "x\ny"},\n{"a": 3}]')
    assert found.faults == [None, "broken-json", None]
    assert found.records[1].raw == b'{"a":\n "x\ny"}'
    assert found.records[1].fault.message.startswith("Line 3: invalid control character")


@pytest.mark.parametrize("cut", range(20, 42))
def test_a_file_that_is_cut_off_anywhere_says_so(cut):
    found = read("a.json", '{"cases": [{"a": 1}, {"a": [true, "\\n"]}]}'[:cut])
    assert (found.values[0], found.faults[-1]) == ({"a": 1}, "cut-off")


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ('[{"a": 1},\n{"a": 2,\n{"a": 3}]', "line 3"),
        ('[{"a": 1},\n{"a": "x},\n{"a": "y"}]', "line 2"),
        ('[{"a": 1}\n{"a": 2}]', "line 2"),
        ('{"cases": ["a"]\n"more": 1}', "line 2"),
        ('["a"]\n\nThanks', "line 3"),
    ],
)
def test_damage_that_would_hide_later_records_is_refused(text, place, any_chunks):
    assert f"{place}: broken JSON" in refusal("a.json", text)


def test_pretty_objects_after_one_that_fits_on_a_line():
    text = "\n".join([json.dumps(CASES[0]), *(json.dumps(case, indent=2) for case in CASES[1:])])
    assert read("a.json", text).values == CASES


@pytest.mark.parametrize("name", ["a.json", "a.yaml"])
@pytest.mark.parametrize("outer", ["data", "suite"])
def test_records_one_level_further_down(name, outer):
    found = read(name, json.dumps({"name": "x", outer: {"cases": [{"line": "a"}]}}))
    assert (found.values, f"“{outer}.cases”" in found.notices) == ([{"line": "a"}], True)
    case = {"status": "pending", outer: {"items": ["a"]}}
    assert read(name, json.dumps(case)).values == [case]
