import json

import pytest

from tests.support import CLEAR, cli


def checked(tmp_path, name, text, *options):
    (tmp_path / name).write_text(text)
    return cli("check", tmp_path / name, "--format", "jsonl", *options, status=None).lines


@pytest.mark.parametrize("cell", ["true", "TRUE", "True"])
def test_a_spreadsheets_boolean_is_expected_as_one(tmp_path, cell):
    [item] = checked(tmp_path, "a.csv", f"term,draft,expected.matched\nx,x,{cell}\n")
    assert (item["expected"], item["agrees"]) == ({"matched": True}, True)


@pytest.mark.parametrize("cell", ["12", "TRUE", "null"])
def test_an_output_that_is_always_text_is_expected_as_text(tmp_path, cell):
    [item] = checked(tmp_path, "a.csv", f"text,expected.payload,expected.lines\n{cell},{cell},1\n")
    assert item["expected"] == {"payload": cell, "lines": 1}


def test_yaml_keeps_its_types_outside_text_fields(tmp_path):
    [item] = checked(tmp_path, "a.yaml", "- {status: null, data: {n: 1}}\n")
    assert item["input"] == {"status": None, "data": {"n": 1}}


@pytest.mark.parametrize(
    "table", [f"id,input.line\n1,{CLEAR}\n", f'id,Input\n1,"{{""line"": ""{CLEAR}""}}"\n']
)
def test_a_table_may_spell_the_input_as_it_does_the_expected_value(tmp_path, table):
    assert checked(tmp_path, "a.csv", table)[0]["input"] == {"line": CLEAR}


@pytest.mark.parametrize(
    "document",
    [
        [{"columns": ["line"], "index": [0], "data": [[CLEAR]]}],
        [{"id": 1, "data": {"question": "Why?", "answer": "So."}, "annotations": []}],
    ],
)
def test_another_tools_data_key_is_not_taken_for_a_status_record(tmp_path, document):
    (tmp_path / "a.json").write_text(json.dumps(document))
    assert "no evaluator fits" in cli("check", tmp_path / "a.json", status=2).err


def test_a_split_table_of_pandas_is_read_by_its_columns(tmp_path):
    table = {"columns": ["line"], "index": [0], "data": [[CLEAR]]}
    [item] = checked(tmp_path, "a.json", json.dumps(table))
    assert (item["evaluator"], item["input"]) == ("reported-speech", {"line": CLEAR})
