"""The parts of the store that only a large workspace reaches, at a small size."""

import json
from contextlib import closing, suppress
from itertools import count

import apsw
import pytest

from reviewer import Workspace
from reviewer.model.errors import CancelledError, DamagedError
from reviewer.pipeline import case_stream
from reviewer.services import imports
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import files, key_search, write_ahead_log
from tests.support import CLEAR, assert_sound, exported, verdicts, write_held, write_records


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setattr(case_stream, "_CHUNK_RECORDS", 50)
    with Workspace(tmp_path / "a.review", reviewer="ada") as opened:
        yield opened


def test_a_flag_reaches_every_copy_of_a_case(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(key_search, "_ROWS_AT_ONCE", 100)
    records = [{"id": n % 300, "line": CLEAR} for n in range(900)]
    for name in ("a.jsonl", "b.jsonl"):
        workspace.load(write_records(tmp_path / name, records))
    workspace.flag(case=300)
    assert [item.case for item in workspace.items("queue")] == list(range(300, 1801, 300))

    with Workspace(tmp_path / "bo.review") as bo:  # many keys at once are searched another way
        bo.load(tmp_path / "a.jsonl")
        for case in range(25, 300, 25):
            bo.flag(case=case)
        bo.export(tmp_path / "bo.json")
    workspace.merge(tmp_path / "bo.json")
    assert [item.case for item in workspace.items("queue")] == list(range(25, 1801, 25))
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


@pytest.mark.parametrize("moment", range(3))
def test_a_case_flagged_during_a_reload_is_kept(tmp_path, connections, moment):
    """Someone flags it just before the reload begins its run, adds rows, or finishes."""

    def flag_before_a_write(_cursor, sql, _values):
        if sql == "BEGIN IMMEDIATE" and next(writes) == moment:
            other.flag(id="late")
        return True

    path, writes = tmp_path / "a.review", count()
    with Workspace(path) as workspace, Workspace(path) as other:
        workspace.load(write_records(tmp_path / "a.jsonl", [{"id": "late", "line": CLEAR}]))
        connections[0].exec_trace = flag_before_a_write
        workspace.load(write_held(tmp_path / "a.jsonl", 1))
        assert verdicts(workspace, "gone") == {"late": "open"}


def test_the_log_stays_short_during_an_import(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(write_ahead_log, "_LONGEST_LOG_PAGES", 20)
    monkeypatch.setattr(write_ahead_log, "_CHECKPOINT_EVERY_PAGES", 1 << 30)
    workspace.load(write_records(tmp_path / "a.jsonl", [{"line": "x" * 400 + CLEAR}] * 8000))
    assert 4 * (tmp_path / "a.review-wal").stat().st_size < (tmp_path / "a.review").stat().st_size


def test_a_changed_byte_among_the_records_is_noticed(workspace, tmp_path):
    workspace.load(write_held(tmp_path / "a.jsonl", 1))
    with closing(apsw.Connection(str(tmp_path / "a.review"))) as other:
        block = other.execute("SELECT block FROM records").get
        other.execute("UPDATE records SET block = ?", [block.replace(b"Ada", b"Ida")])
    with pytest.raises(DamagedError):
        list(workspace.items())


def test_the_files_are_read_again_after_any_change(workspace, tmp_path):
    def names():
        return [run.name for run in files.shown_runs(db)]

    with OpenWorkspace(tmp_path / "a.review") as ws:
        db = ws.db
        assert files.all_runs(db) is files.all_runs(db)
        for name in ("a.jsonl", "b.jsonl", "c.jsonl"):
            workspace.load(write_held(tmp_path / name, 1))
            assert names()[-1] == name
        imports.remove_file(ws, 3)
        assert names() == ["a.jsonl", "b.jsonl"]
        with suppress(CancelledError), db.writing():
            imports.remove_file(ws, 1)
            assert names() == ["b.jsonl"]
            raise CancelledError
        assert names() == ["a.jsonl", "b.jsonl"]
