"""The parts of the store that only a large workspace reaches, at a small size."""

import json
from contextlib import suppress

import pytest

from reviewer import Workspace
from reviewer.model.errors import CancelledError, DamagedError
from reviewer.pipeline import case_stream
from reviewer.services import imports
from reviewer.store import checkpoints, files, key_search, reloading
from tests.support import CLEAR, assert_sound, exported, verdicts, write_held, write_records


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setattr(case_stream, "_CHUNK_RECORDS", 50)
    with Workspace(tmp_path / "a.review", reviewer="ada") as opened:
        yield opened


@pytest.mark.parametrize("most_singly", [0, 8])
def test_a_flag_reaches_every_copy_of_a_case(workspace, tmp_path, monkeypatch, most_singly):
    monkeypatch.setattr(key_search, "_MOST_SEARCHED_SINGLY", most_singly)
    monkeypatch.setattr(key_search, "_ROWS_AT_ONCE", 100)
    records = [{"id": n % 300, "line": CLEAR} for n in range(900)]
    for name in ("a.jsonl", "b.jsonl"):
        workspace.load(write_records(tmp_path / name, records))
    workspace.flag(case=300)
    assert [item.case for item in workspace.items("queue")] == list(range(300, 1801, 300))
    assert_sound(tmp_path / "a.review")


def test_a_decision_reaches_copies_in_far_apart_zones(workspace, tmp_path):
    workspace.load(write_held(tmp_path / "a.jsonl", 1))
    export = exported(workspace)
    [item] = export["items"]
    export["items"] += [
        {**item, "case": far, "source": {**item["source"], "record": far}}
        for far in (300_000, 9_000_000)
    ]
    (tmp_path / "far.json").write_text(json.dumps(export))
    workspace.merge(tmp_path / "far.json")
    workspace.decide("reject", case=1)
    assert [item.state for item in workspace.items()] == ["decided"] * 3
    workspace.undo()
    assert [item.state for item in workspace.items()] == ["open"] * 3
    assert_sound(tmp_path / "a.review")


def test_a_case_flagged_at_the_end_of_a_reload_is_kept(workspace, tmp_path, monkeypatch):
    def compare_and_flag(*arguments):
        compared = compare(*arguments)
        with Workspace(tmp_path / "a.review") as other:
            other.flag(id="late")
        return compared

    workspace.load(write_records(tmp_path / "a.jsonl", [{"id": "late", "line": CLEAR}]))
    compare = reloading.compare
    monkeypatch.setattr(reloading, "compare", compare_and_flag)
    workspace.load(write_held(tmp_path / "a.jsonl", 1))
    assert verdicts(workspace, "gone") == {"late": "open"}


def test_the_log_stays_short_during_an_import(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "_MOST_PAGES", 20)
    monkeypatch.setattr(checkpoints, "_PAGES_BETWEEN", 1 << 30)
    workspace.load(write_records(tmp_path / "a.jsonl", [{"line": "x" * 400 + CLEAR}] * 8000))
    assert 4 * (tmp_path / "a.review-wal").stat().st_size < (tmp_path / "a.review").stat().st_size


def test_a_changed_byte_among_the_records_is_noticed(workspace, tmp_path):
    workspace.load(write_held(tmp_path / "a.jsonl", 1))
    block = workspace._db.value("SELECT block FROM records")
    workspace._db.run("UPDATE records SET block = ?", block.replace(b"Ada", b"Ida"))
    with pytest.raises(DamagedError):
        list(workspace.items())


def test_the_files_are_read_again_after_any_change(workspace, tmp_path):
    def names():
        return [run.name for run in files.shown_runs(db)]

    db = workspace._db
    assert files.all_runs(db) is files.all_runs(db)
    workspace.load(write_held(tmp_path / "a.jsonl", 1))
    assert names() == ["a.jsonl"]
    with Workspace(db.path) as other:
        other.load(write_held(tmp_path / "b.jsonl", 1))
    with suppress(CancelledError), db.writing():
        imports.remove_file(db, 1)
        assert names() == ["b.jsonl"]
        raise CancelledError
    assert names() == ["a.jsonl", "b.jsonl"]
