"""Work on many cases grows no faster than they do, tells how far it is, and can be cancelled."""

import itertools
from contextlib import ExitStack
from pathlib import Path

import pytest

from reviewer import Workspace
from reviewer.model import progress
from reviewer.model.errors import CancelledError
from reviewer.model.history import Verdict
from reviewer.model.progress import ignore_progress
from reviewer.model.query import Query, View
from reviewer.model.read_options import ReadOptions, Source
from reviewer.pipeline import case_stream
from reviewer.services import backups, imports, jobs, review, undo_stack
from reviewer.store import files, queries
from reviewer.store.counts import counts
from tests.support import CLEAR, assert_sound, write_records

_CASES_IN_A_ZONE = 10


class Desk:
    """A workspace whose cases are half clear and half held, with as many zones as a large one."""

    def __init__(self, folder: Path, cases: int, resources: ExitStack):
        folder.mkdir()
        self.folder, self._resources = folder, resources
        lines = (CLEAR if n % 2 else f"Ada says [Bo: go {n}]" for n in range(cases))
        self.file = write_records(
            folder / "a.jsonl", [{"id": n, "line": line} for n, line in enumerate(lines)]
        )
        self._zones = cases // _CASES_IN_A_ZONE
        self.begin_anew("a")
        self.workspace.load(self.file)
        self.held, self.all = (queries.select(self.db, Query(v)) for v in (View.QUEUE, View.ALL))

    def begin_anew(self, name):
        opened = Workspace(self.folder / f"{name}.review", reviewer="ada")
        self.workspace = self._resources.enter_context(opened)
        self.db = opened._db
        self.db.run_each("INSERT INTO zones VALUES (?)", zip(range(self._zones)))

    def decide(self, on_progress=ignore_progress):
        review.decide(self.db, self.held, Verdict.REJECT, "ada", on_progress=on_progress)

    def reopen(self, on_progress):
        review.reopen(self.db, self.held, "ada", on_progress=on_progress)

    def flag(self, on_progress=ignore_progress):
        review.flag(self.db, self.all, "ada", on_progress=on_progress)

    def undo(self, on_progress=ignore_progress):
        undo_stack.undo(self.db, "ada", on_progress)

    def redo(self, on_progress):
        undo_stack.redo(self.db, "ada", on_progress)

    def remove(self, on_progress):
        imports.remove_file(self.db, 1, on_progress)

    def reload(self, on_progress):
        imports.load(self.db, Source("a.jsonl", self.file), ReadOptions(), on_progress)

    def back_up(self, on_progress=ignore_progress):
        backups.update(self.db, on_progress)

    def hand_over(self):
        self.workspace.export(self.folder / "queue.json")
        self.back_up()
        self.begin_anew("b")

    def merge(self, on_progress=ignore_progress):
        jobs.merge(self.db, [self.folder / "queue.json"], "ada", on_progress)

    def restore(self, on_progress):
        jobs.restore(self.db, backups.newest(self.folder / "a.review").file, "ada", on_progress)


STEPS = [
    *("decide", "decide undo", "decide undo redo", "decide reopen", "flag", "flag undo"),
    *("decide remove", "decide hand_over merge", "decide hand_over restore"),
    *("decide hand_over merge undo", "decide hand_over merge undo redo"),
]


@pytest.fixture
def ready_for(tmp_path, monkeypatch):
    """Takes all steps but the last, which it returns."""
    monkeypatch.setattr(progress, "_AT_ONCE", 10)
    monkeypatch.setattr(case_stream, "_CHUNK_RECORDS", 10)
    with ExitStack() as resources:

        def prepare(steps, cases):
            desk = Desk(tmp_path / str(cases), cases, resources)
            *earlier, last = (getattr(desk, step) for step in steps.split())
            for step in earlier:
                step()
            return desk, last

        yield prepare


@pytest.mark.parametrize("steps", [*STEPS, "decide back_up", "decide flag reload"])
def test_five_times_the_cases_take_sqlite_five_times_the_work(ready_for, steps):
    def work(cases):
        desk, step = ready_for(steps, cases)
        counted = itertools.count()
        desk.db.connection.set_progress_handler(lambda: next(counted) < 0, 50, id="count")
        step(ignore_progress)
        return next(counted)

    assert 3 < work(2000) / work(400) < 6


@pytest.mark.parametrize("steps", STEPS)
def test_a_step_fills_its_bar_and_can_be_cancelled_to_the_end(ready_for, steps):
    def state():
        return (
            counts(desk.db),
            desk.db.rows("SELECT * FROM events"),
            list(desk.workspace.items()),
        )

    def cancelling_at(fraction):
        def on_progress(progress):
            if progress.fraction >= fraction:
                raise CancelledError

        return on_progress

    (desk, step), told = ready_for(steps, 100), []
    before = state()
    for fraction in (0.3, 0.6, 0.999):
        with pytest.raises(CancelledError):
            step(cancelling_at(fraction))
        assert state() == before
    step(lambda progress: told.append(round(progress.fraction, 6)))
    assert state() != before
    assert told == sorted(told)
    assert (told[-1], len(set(told)) >= 10) == (1, True)
    assert_sound(desk.db.path)


def test_many_files_are_not_all_looked_at_again_for_each(workspace, tmp_path, monkeypatch):
    made, run = itertools.count(), files.Run
    (folder := tmp_path / "many").mkdir()
    for n in range(100):
        write_records(folder / f"{n}.jsonl", [{"id": n, "line": "Ada says"}])
    monkeypatch.setattr(files, "Run", lambda *fields: (next(made), run(*fields))[1])
    ada, bo = workspace(), workspace("bo")
    ada.load(folder)
    ada.export(tmp_path / "queue.json")
    assert bo.merge(tmp_path / "queue.json").startswith("Merged 100 new cases")
    assert next(made) < 10 * 100
