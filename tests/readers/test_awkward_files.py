"""Kinds of fault that are known from similar tools, each followed through to its result."""

import json
import subprocess
import sys

import pytest

from reviewer.evaluators import BUILT_IN
from tests.readers import saving
from tests.readers.opening import cases, read

LONG = "y" * 200_000 + "END"
MADE = {
    "bom.csv": "\ufeffterm,draft\r\nPier 2,Go to Pier 2\r\n",
    "semicolon.csv": "term;draft\n2,5 kg;Add 2,5 kg, then stir\n",
    "multiline.csv": 'id,text\r\nm,"```csv\nx,y\n7,8\n```"\r\n',
    "zeros.csv": "term,draft\n007,locker 7\n4e12,shelf 4e12\n",
    "na.csv": "term,draft\nNA,Sales NA\nnull,null\nNone,empty\n",
    "yesno.yaml": "- {term: no, draft: no parking}\n- {term: 1.10, draft: release 1.1}\n",
    "dupids.jsonl": saving.jsonl({"id": id, "output": f"{n}"} for n, id in enumerate([3, "3", 3])),
    "hugecell.csv": f"term,draft\nEND,{LONG}\n",
    "torn.jsonl": '{"status":"complete"}\n{"status":"pending"}\n{"status":"rej',
    "emoji.jsonl": '{"term": "Gate", "draft": "🌍🌍🌍 Gate 9"}\n',
    "surrogate.jsonl": '{"output":"half \\ud83c"}\n{"output":"whole"}\n',
    "cjk.csv": "词,回答\n南门,南门已开\n",
    "crlf-fence.jsonl": '{"text": "```csv\\r\\na\\r\\n```"}\n',
    "falsy.xlsx": saving.xlsx({"S": [["id", "output"], [1, 0], [2, False], [3]]}),
    "ragged.csv": "id,term,draft\n,,\na,hi,hi, there\nb,go,go\n",
}
OUTPUT = {"evaluator": "csv-fence", "paths": {"text": "output"}}
MAP_OUTPUT = ("-e", "csv-fence", "--map", "text=output")


@pytest.fixture(params=["made", "shared"])
def file(request, tmp_path):
    def path_of(name):
        if request.param == "shared":
            return request.getfixturevalue("shared") / "inputs" / name
        data = MADE[name]
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return tmp_path / name

    return path_of


def check(path, *options):
    command = [sys.executable, "-m", "reviewer", "check", path, "--format", "jsonl", *options]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def matches(found):
    return [(case.input["term"], case.result.output["matched"]) for case in found]


def test_a_byte_order_mark_is_no_part_of_the_first_header(file):
    (case,) = cases(file("bom.csv"))
    assert (list(case.record.value), case.result.output["matched"]) == (["term", "draft"], True)


@pytest.mark.parametrize(
    ("name", "results"),
    [
        ("semicolon.csv", [("2,5 kg", True)]),
        ("zeros.csv", [("007", False), ("4e12", True)]),
        ("na.csv", [("NA", True), ("null", True), ("None", False)]),
        ("yesno.yaml", [("no", True), ("1.10", False)]),
    ],
)
def test_text_is_never_retyped(file, name, results):
    assert matches(cases(file(name))) == results


def test_a_yaml_expected_value_has_the_types_of_json():
    (case,) = cases("a.yaml", '- text: "a\\nb"\n  expected: {payload: "a\\nb", lines: 2}\n')
    assert case.agrees is True
    (case,) = cases("a.yaml", "- {term: no, draft: no, expected: {matched: true}}\n")
    assert case.expected["matched"] is True


def test_a_cell_of_several_lines(file):
    (case,) = cases(file("multiline.csv"))
    assert case.result.output == {"payload": "x,y\n7,8", "lines": 2}


def test_a_very_large_cell(file):
    (case,) = cases(file("hugecell.csv"))
    assert (len(case.input["draft"]), case.result.output["matched"]) == (200_003, True)


def test_repeated_ids_stay_apart_with_a_warning(file):
    found = cases(file("dupids.jsonl"), **OUTPUT)
    assert [case.id for case in found] == ["3"] * 3
    assert len({case.key for case in found}) == 3
    assert "lines 1, 2 and 3" in check(file("dupids.jsonl"), *MAP_OUTPUT).stderr


def test_a_torn_last_line_is_invalid_and_fails_the_check(file):
    done = check(file("torn.jsonl"))
    items = [json.loads(line) for line in done.stdout.splitlines()]
    assert [item["outcome"] for item in items] == ["clear", "clear", "invalid"]
    assert (items[2]["source"]["line"], items[2]["raw"], done.returncode) == (
        3,
        '{"status":"rej',
        1,
    )


def test_emoji_do_not_shift_the_highlight(file):
    (case,) = cases(file("emoji.jsonl"))
    spans = BUILT_IN[case.evaluator].evidence(case.input)
    marked = [case.input["draft"][s.start : s.end] for s in spans if s.field == "draft"]
    assert (marked, case.result.output["matched"]) == (["Gate"], True)


def test_a_lone_surrogate_loads_and_is_written_as_its_escape(file):
    first, second = check(file("surrogate.jsonl"), *MAP_OUTPUT).stdout.splitlines()
    assert json.loads(first)["input"]["text"].endswith(" \ud83c")
    assert json.loads(second)["outcome"] == "clear"


def test_chinese_headers_map_and_are_written_as_characters(file):
    written = check(file("cjk.csv"), "--map", "term=词", "--map", "draft=回答").stdout
    assert json.loads(written)["output"]["matched"] is True
    assert "南门" in written
    assert "\\u" not in written


def test_a_carriage_return_in_a_fence_stays_and_is_named(file):
    (case,) = cases(file("crlf-fence.jsonl"))
    assert case.result.output == {"error": "wrapper"}
    assert "carriage return" in case.result.cause.message


def test_zero_false_and_empty_cells_are_texts(file):
    assert [case.input["text"] for case in cases(file("falsy.xlsx"), **OUTPUT)] == [
        "0",
        "FALSE",
        "",
    ]


def test_a_row_with_too_many_cells_is_invalid_with_nothing_dropped(file):
    ragged, sound = cases(file("ragged.csv"))
    assert read(file("ragged.csv")).blank == 1
    assert ragged.result.outcome == "invalid"
    assert ragged.result.cause.message.startswith("Line 3 has 4 cells for 3 headers")
    assert list(ragged.record.value.values()) == ["a", "hi", "hi", " there"]
    assert (sound.id, sound.result.output["matched"]) == ("b", True)
