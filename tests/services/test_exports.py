import io
import json
import os

import pytest
from jsonschema import Draft202012Validator

from reviewer import ReviewerError
from reviewer.model.errors import CancelledError
from reviewer.model.query import Query, View
from reviewer.services import exports
from tests.support import (
    CLEAR,
    EXPORT,
    NESTED,
    SCHEMA,
    WORKED,
    exported,
    write_lines,
)


@pytest.fixture
def ada(workspace):
    opened = workspace()
    opened.load(WORKED)
    opened.decide("reject", id="no-status")
    return opened


def test_the_schema_is_one_and_can_fail(ada):
    Draft202012Validator.check_schema(SCHEMA)
    export = exported(ada)
    export["items"][-1]["decision"]["verdict"] = "approve"
    assert not EXPORT.is_valid(export)


@pytest.mark.parametrize(
    ("scope", "counts"),
    [
        ("queue", [5, 4, 1, 0, 0]),
        ("open", [4, 4, 0, 0, 1]),
        ("all", [12, 4, 1, 0, 0]),
        ("gone", [0, 0, 0, 0, 1]),
    ],
)
def test_an_export_states_its_scope_and_counts(ada, scope, counts):
    export = exported(ada, scope)
    assert (export["scope"], export["filter"], len(export["items"])) == (scope, None, counts[0])
    names = "items", "open", "decided", "conflict", "decisions_left_out"
    assert export["counts"] == dict(zip(names, counts, strict=True))


def test_an_export_follows_a_filter_and_says_so(ada):
    query = Query(View.QUEUE, search="ask", sort="id", descending=True).where(
        evaluator="required-phrase"
    )
    assert str(exports.contents(ada.ws, query)) == "2 cases (2 open)"
    exports.export(ada.ws, query, "json", file := io.BytesIO())
    EXPORT.validate(export := json.loads(file.getvalue()))
    assert export["filter"] == {"evaluator": "required-phrase", "search": "ask"}
    assert [item["id"] for item in export["items"]] == ["case-variant", "synonym-only"]
    assert {"name": "required-phrase", "version": 1, "options": {}} in export["evaluators"]


def test_text_and_numbers_are_written_as_they_were_read(workspace, tmp_path):
    record = r'{"id": 12345678901234567890123,  "data": [1.10, "\u00e9\ud83d\u0000"]}'
    (tmp_path / "a.jsonl").write_text(record)
    ada = workspace()
    ada.load(tmp_path / "a.jsonl")
    ada.export(file := io.BytesIO())
    assert r'"input":{"data":[1.10,"é\ud83d\u0000"]}'.encode() in file.getvalue()
    [item] = exported(ada)["items"]
    assert (item["raw"], item["id"]) == (record, "12345678901234567890123")


def test_sources_and_workspaces_are_never_written_over(ada, workspace, tmp_path):
    source = write_lines(tmp_path / "a-2-of-2.jsonl", a=NESTED)
    ada.load(source)
    workspace("bo").close()
    (tmp_path / "bo.review").rename(tmp_path / "renamed.json")
    os.link(source, tmp_path / "linked.json")
    names = [source.name, "linked.json", "renamed.json", "ada.review", "ada.review-wal"]
    names += ["new.review", f"../{tmp_path.name}/{source.name}"]
    if os.name == "posix":
        (tmp_path / "alias.json").symlink_to(source)
        names.append("alias.json")
    before = source.read_bytes(), sorted(tmp_path.iterdir())
    for name, parts in [*((name, 1) for name in names), ("a.jsonl", 2)]:
        with pytest.raises(ReviewerError, match="never written over"):
            ada.export(tmp_path / name, parts=parts)
    assert (source.read_bytes(), sorted(tmp_path.iterdir())) == before


@pytest.mark.parametrize("parts", [1, 2])
def test_a_cancelled_export_leaves_the_last_one(ada, tmp_path, parts):
    def cancel_in_the_last_part(progress):
        if next(calls) == parts:
            raise CancelledError

    calls, folder = iter([1, 2]), tmp_path / "out"
    folder.mkdir()
    ada.export(folder / "a.json", parts=parts)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(CancelledError):
        exports.export(ada.ws, Query(), "json", folder / "a.json", parts, cancel_in_the_last_part)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_an_export_is_of_one_moment(ada, workspace):
    def decide_meanwhile(progress):
        workspace("ada", reviewer="bo").decide("accept", id="trailing-note")

    exports.export(ada.ws, Query(), "json", file := io.BytesIO(), 1, decide_meanwhile)
    assert [item["state"] for item in json.loads(file.getvalue())["items"]].count("decided") == 1


def test_a_missing_folder_is_named(ada, tmp_path):
    with pytest.raises(ReviewerError, match=r"a\.json was not written"):
        ada.export(tmp_path / "nowhere" / "a.json")


def test_more_parts_than_cases(workspace, tmp_path):
    ada = workspace()
    ada.load(write_lines(tmp_path / "a.jsonl", a=NESTED, b=CLEAR))
    ada.export(tmp_path / "p.json", parts=2)
    parts = sorted(tmp_path.glob("p-*"))
    assert [len(json.loads(path.read_bytes())["items"]) for path in parts] == [1, 0]
