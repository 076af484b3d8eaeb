"""Exports as they arrive from colleagues, their shells and their scripts."""

import gzip
import io
import json
import random
import shutil

import pytest

from reviewer import ReviewerError, Workspace
from reviewer.readers import content, json_stream
from reviewer.writers import WRITERS
from tests.support import CLEAR, NESTED, assert_sound, exported, write_lines


@pytest.fixture
def export(workspace, tmp_path):
    ada = workspace()
    ada.load(write_lines(tmp_path / "a.jsonl", a=NESTED, b="café"))
    ada.decide("fix", id="a", input={"line": CLEAR}, note="é\u2028")
    export = exported(ada)
    for made in (export["items"][0]["decision"], export["items"][0]["history"][0]):
        made["at"] = "2026-03-04T09:30:00Z"
    return export


def text(value, **options):
    return json.dumps(value, ensure_ascii=False, **options)


def lines(export, end):
    return end.join(map(text, export["items"]))


SAVED_AS = {
    "indented, with a mark": lambda e: text(e, indent=2).encode("utf-8-sig"),
    "sorted and escaped": lambda e: json.dumps(e, sort_keys=True).encode(),
    "with the items first": lambda e: text(dict(reversed(e.items()))).encode(),
    "by PowerShell": lambda e: text(e, indent=2).replace("\n", "\r\n").encode("utf-16"),
    "gzipped": lambda e: gzip.compress(text(e).encode()),
    "only the items": lambda e: text(e["items"], indent=1).encode(),
    "lines with CR": lambda e: lines(e, "\r").encode(),
    "lines with blanks": lambda e: lines(e, "\r\n\r\n").encode(),
    "in local time": lambda e: text(e).replace("T09:30:00Z", " 15:00:00.000+05:30").encode(),
    "with later keys": lambda e: text(e).replace('"cause"', '"mood": 1, "cause"', 1).encode(),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_the_same_export_saved_another_way(export, workspace, tmp_path, monkeypatch, way):
    monkeypatch.setattr(content, "CHUNK_BYTES", 64)  # so that values are cut everywhere
    (tmp_path / "a.json").write_bytes(SAVED_AS[way](export))
    (bo := workspace("bo")).merge(tmp_path / "a.json")
    assert exported(bo)["items"] == export["items"]


def edited(old, new):
    return lambda export: text(export).replace(old, new, 1).encode()


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda e: b"", "this file is empty"),
        (lambda e: text(e).encode()[:-40], "not a whole JSON"),
        (
            lambda e: lines(e, "\n").encode()[:-40],
            "line 2: this is not a whole JSON.*ends too early",
        ),
        (lambda e: b'"case","id"\r\n"1","a"', "Ask for the JSON export"),
        (lambda e: b"case;id;file\r\n1;caf\xe9;a", "Ask for the JSON export"),
        (lambda e: b"PK\x03\x04\x14\x00\x00\x00", "Ask for the JSON export"),
        (lambda e: b"Dear Bo,", "not a whole JSON or JSON Lines export"),
        (lambda e: text(e).encode() * 2, "more follows its end"),
        (lambda e: b"[" * 100_000, "not a whole JSON"),
        (lambda e: b'{"id": 1}', "not a Reviewer export"),
        (lambda e: text(e).encode("cp1252", "replace"), "old encoding"),
        (edited('"version": 1', '"version": 3'), "a newer Reviewer wrote this export"),
        (edited('"version": 1', '"version": "1"'), 'in “version”; found "1"'),
        (lambda e: text(e["items"][0] | {"version": 3}).encode(), "a newer Reviewer"),
        (lambda e: text(e | {"version": 3, "items": [1]}, sort_keys=True).encode(), "a newer"),
        (edited('{"line": "café"}', '{"line": "cafe"}'), "item 2.*one of them was edited"),
        (edited('"verdict": "fix"', '"verdict": "accept"'), "item 1.*not in its history"),
        (edited('"held"', '"HELD"'), "item 1.*HELD.*outcome"),
        (lambda e: text(e).replace(":00Z", ":00").encode(), "a time with its zone"),
    ],
)
def test_a_spoiled_export_is_refused_whole(export, workspace, tmp_path, spoil, said):
    (good := tmp_path / "good.json").write_bytes(text(export).encode())
    (bad := tmp_path / "bad.json").write_bytes(data := spoil(export))
    with pytest.raises(ReviewerError, match=rf"bad\.json.*{said}"):
        (bo := workspace("bo")).merge(good, bad)
    assert (list(bo.items()), bad.read_bytes()) == ([], data)


def test_what_unpacks_past_the_limit_is_refused(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(json_stream, "DOCUMENT_BYTES", 1000)
    (tmp_path / "a.json").write_bytes(gzip.compress(b'["' + b" " * 2000))
    with pytest.raises(ReviewerError, match="one value runs past the limit"):
        workspace().merge(tmp_path / "a.json")


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def test_any_wrong_value_is_refused_or_harmless(export, workspace, tmp_path):
    workspace("empty").close()
    chance, merged = random.Random(1), 0
    wrong = [None, True, -1, 2**70, 1.5, "", "\ud83d\x00", [], [[]], {}, {"\ud83d": {}}]
    for holder, key in list(places(export)):
        for value in chance.sample(wrong, 2):
            right, holder[key] = holder[key], value
            (file := tmp_path / "wrong.json").write_text(json.dumps(export))
            holder[key] = right
            with Workspace(shutil.copy(tmp_path / "empty.review", tmp_path / "bo.review")) as bo:
                try:
                    bo.merge(file)
                except ReviewerError:
                    continue
                for step in (bo.undo, bo.redo) * bool(list(bo.items())):
                    step()
                for format in WRITERS:
                    bo.export(io.BytesIO(), format=format)
            assert_sound(tmp_path / "bo.review")
            merged += 1
    assert merged > 20
