"""An import beside other work on the same workspace."""

import itertools
import os

import pytest

from reviewer.model.read_options import ReadOptions, Source
from reviewer.pipeline import case_stream, import_throttle, worker_pool
from reviewer.services import imports
from reviewer.store import run_writer
from tests.support import assert_sound, verdicts, write_held


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setattr(case_stream, "_CHUNK_RECORDS", 10)
    return Source("a.jsonl", write_held(tmp_path / "a.jsonl", 100))


@pytest.fixture
def ada(workspace):
    return workspace()


def test_a_chunk_that_a_pause_interrupts_is_stored_once_afterwards(ada, source, monkeypatch):
    def is_paused():
        looks.append(ada.ws.db.connection.in_transaction)
        return looks[-2:] == [True, True]  # a key is pressed whenever a batch is half stored

    looks = []
    monkeypatch.setattr(run_writer, "_STEPS_BETWEEN_POLLS", 40)
    monkeypatch.setattr(imports, "is_paused", is_paused)
    imports.load(ada.ws, source, ReadOptions())
    assert (True, True) in itertools.pairwise(looks)
    assert [(item.case, item.id) for item in ada.items("queue")] == [
        (n + 1, f"c{n}") for n in range(100)
    ]
    assert_sound(ada.path)


def _is_paused_in(_task):
    return os.getpid(), import_throttle.is_paused()


def test_a_pause_reaches_the_processes_that_share_an_import(monkeypatch):
    throttle = import_throttle.ImportThrottle()
    monkeypatch.setattr(import_throttle, "current", throttle)
    monkeypatch.setattr(worker_pool, "spare_cores", lambda: 1)
    monkeypatch.setattr(worker_pool._Worker, "has_result", lambda self: self._pipe.poll(60))
    seen = set()
    for process, is_paused in worker_pool.parallel_map(_is_paused_in, range(200)):
        throttle.pause(0.08)
        seen |= {is_paused} if process != os.getpid() else set()
    assert True in seen


def test_two_imports_can_take_turns(ada, source, tmp_path):
    def import_another(_progress):
        name = f"{next(numbers)}.jsonl"
        with ada.ws.ref.open() as other:
            imports.load(other, Source(name, write_held(tmp_path / name, 2)), ReadOptions())

    numbers = itertools.count()
    imports.load(ada.ws, source, ReadOptions(), import_another)
    own = [item for item in ada.items() if item.source.file == "a.jsonl"]
    assert [(item.id, item.source.line) for item in own] == [(f"c{n}", n + 1) for n in range(100)]
    assert next(numbers) > 2
    assert_sound(ada.path)


def test_what_is_decided_during_an_import_was_not_carried(ada, source, tmp_path):
    def decide(progress):
        if progress.run:
            ada.decide("reject", id="c3")

    ada.load(write_held(tmp_path / "earlier.jsonl", 4))
    ada.decide("accept", id="c0")
    report = imports.load(ada.ws, source, ReadOptions(), decide)
    assert (report.reload.carried, verdicts(ada)["c3"]) == (1, "reject")
