"""An import beside other work on the same workspace."""

import itertools
import os

import pytest

from reviewer.model.read_options import ReadOptions, Source
from reviewer.pipeline import case_stream, import_throttle, worker_pool
from reviewer.services import imports
from reviewer.store import run_writer
from reviewer.store.database import Database
from tests.support import assert_sound, verdicts, write_held


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setattr(case_stream, "_BATCH_RECORDS", 10)
    return Source("a.jsonl", write_held(tmp_path / "a.jsonl", 100))


def test_a_batch_that_gives_way_is_stored_once_afterwards(workspace, source, monkeypatch):
    def is_claimed():
        looks.append(ada._db.connection.in_transaction)
        return looks[-2:] == [True, True]  # a key is pressed whenever a batch is half stored

    ada, looks, tries = workspace(), [], []
    add = run_writer.RunWriter.add
    monkeypatch.setattr(run_writer, "_STEPS_BETWEEN_LOOKS", 40)
    monkeypatch.setattr(run_writer.RunWriter, "add", lambda *a: tries.append(add(*a)) or tries[-1])
    monkeypatch.setattr(imports, "is_claimed", is_claimed)
    imports.load(ada._db, source, ReadOptions())
    assert tries[:4] == [False, True, False, True]
    assert [(item.case, item.id) for item in ada.items("queue")] == [
        (n + 1, f"c{n}") for n in range(100)
    ]
    assert_sound(ada._db.path)


def _is_claimed_in(_task):
    return os.getpid(), import_throttle.is_claimed()


def test_a_claim_reaches_the_processes_that_share_an_import(monkeypatch):
    way = import_throttle.ImportThrottle()
    monkeypatch.setattr(import_throttle, "respected", way)
    monkeypatch.setattr(worker_pool, "spare_cores", lambda: 1)
    monkeypatch.setattr(worker_pool._Worker, "has_answered", lambda self: self._pipe.poll(60))
    seen = set()
    for process, is_claimed in worker_pool.shared_map(_is_claimed_in, range(200)):
        way.claim(0.08)
        seen |= {is_claimed} if process != os.getpid() else set()
    assert True in seen


def test_two_imports_can_take_turns(workspace, source, tmp_path):
    def import_another(_progress):
        name = f"{next(numbers)}.jsonl"
        with Database(ada._db.path) as other:
            imports.load(other, Source(name, write_held(tmp_path / name, 2)), ReadOptions())

    ada, numbers = workspace(), itertools.count()
    imports.load(ada._db, source, ReadOptions(), import_another)
    own = [item for item in ada.items() if item.source.file == "a.jsonl"]
    assert [(item.id, item.source.line) for item in own] == [(f"c{n}", n + 1) for n in range(100)]
    assert next(numbers) > 2
    assert_sound(ada._db.path)


def test_what_is_decided_during_an_import_was_not_carried(workspace, source, tmp_path):
    def decide(progress):
        if progress.run:
            other._db.preview = progress.run
            other.decide("reject", id="c3")

    ada, other = workspace(), workspace()
    ada.load(write_held(tmp_path / "earlier.jsonl", 1))
    ada.decide("accept", id="c0")
    report = imports.load(ada._db, source, ReadOptions(), decide)
    assert (report.reload.carried, verdicts(ada)["c3"]) == (1, "reject")
