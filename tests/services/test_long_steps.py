"""Work on many cases grows no faster than they do, tells how far it is, and can be cancelled."""

import itertools
from contextlib import ExitStack
from pathlib import Path

import pytest

from reviewer.model import progress
from reviewer.model.changes import Decide, Flag, Reopen
from reviewer.model.errors import CancelledError
from reviewer.model.history import Verdict
from reviewer.model.progress import no_progress
from reviewer.model.read_options import ReadOptions, Source
from reviewer.pipeline import case_stream
from reviewer.services import browse, imports, merges, restores, review, undo_stack
from reviewer.store import files
from tests.support import CLEAR, Site, assert_sound, write_records

_CASES_IN_A_ZONE = 10


class Scenario:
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
        self.all = self.workspace.keys()
        self.held = [case for case in self.all if case.reason]

    def begin_anew(self, name):
        opened = Site(self.folder / f"{name}.review", "ada")
        self.workspace = self._resources.enter_context(opened)
        self.ws = self._resources.enter_context(opened.ws.ref.open())  # defers its backups
        self.db = self.ws.db
        self.db.run_each("INSERT INTO zones VALUES (?)", zip(range(self._zones)))

    def decide(self, on_progress=no_progress):
        review.apply_to_all(self.ws, self.held, Decide(Verdict.REJECT), on_progress)

    def reopen(self, on_progress):
        review.apply_to_all(self.ws, self.held, Reopen(), on_progress)

    def flag(self, on_progress=no_progress):
        review.apply_to_all(self.ws, self.all, Flag(), on_progress)

    def undo(self, on_progress=no_progress):
        undo_stack.undo(self.ws, on_progress)

    def redo(self, on_progress):
        undo_stack.redo(self.ws, on_progress)

    def remove(self, on_progress):
        imports.remove_file(self.ws, 1, on_progress)

    def reload(self, on_progress):
        imports.load(self.ws, Source("a.jsonl", self.file), ReadOptions(), on_progress)

    def back_up(self, on_progress=no_progress):
        self.ws.back_up(on_progress)

    def hand_over(self):
        self.workspace.export(self.folder / "queue.json")
        self.back_up()
        self.begin_anew("b")

    def merge(self, on_progress=no_progress):
        merges.merge(self.ws, [self.folder / "queue.json"], on_progress)

    def restore(self, on_progress):
        restores.restore(self.ws, self.folder / "a.review", on_progress)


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
            scenario = Scenario(tmp_path / str(cases), cases, resources)
            *earlier, last = (getattr(scenario, step) for step in steps.split())
            for step in earlier:
                step()
            return scenario, last

        yield prepare


@pytest.mark.parametrize("steps", [*STEPS, "decide back_up", "decide flag reload"])
def test_five_times_the_cases_take_sqlite_five_times_the_work(ready_for, steps):
    def work(cases):
        scenario, step = ready_for(steps, cases)
        counted = itertools.count()
        scenario.db.connection.set_progress_handler(lambda: next(counted) < 0, 50, id="count")
        step(no_progress)
        return next(counted)

    assert 3 < work(2000) / work(400) < 6


@pytest.mark.parametrize("steps", STEPS)
def test_a_step_fills_its_bar_and_can_be_cancelled_to_the_end(ready_for, steps):
    def state():
        return (
            browse.count_cases(scenario.ws),
            scenario.db.rows("SELECT * FROM events"),
            list(scenario.workspace.items()),
        )

    def cancelling_at(fraction):
        def on_progress(progress):
            if progress.fraction >= fraction:
                raise CancelledError

        return on_progress

    (scenario, step), told = ready_for(steps, 100), []
    before = state()
    for fraction in (0.3, 0.6, 0.999):
        with pytest.raises(CancelledError):
            step(cancelling_at(fraction))
        assert state() == before
    step(lambda progress: told.append(round(progress.fraction, 6)))
    assert state() != before
    assert told == sorted(told)
    assert (told[-1], len(set(told)) >= 10) == (1, True)
    assert_sound(scenario.db.path)


def test_many_files_are_not_all_looked_at_again_for_each(workspace, tmp_path, monkeypatch):
    made, run = itertools.count(), files.Run
    (folder := tmp_path / "many").mkdir()
    for n in range(100):
        write_records(folder / f"{n}.jsonl", [{"id": n, "line": "Ada says"}])
    monkeypatch.setattr(files, "Run", lambda *fields: (next(made), run(*fields))[1])
    ada, bo = workspace(), workspace("bo")
    ada.load(folder)
    ada.export(tmp_path / "queue.json")
    assert " 100 new cases from " in bo.merge(tmp_path / "queue.json")
    assert next(made) < 10 * 100


def test_importing_a_folder_after_its_export_grows_with_the_folder(workspace, tmp_path):
    def work(size):
        (folder := tmp_path / str(size)).mkdir()
        for n in range(size):
            write_records(folder / f"{n}.jsonl", [{"id": f"{n}.{m}", "line": "A"} for m in (1, 2)])
        (ada := workspace(f"ada-{size}")).load(folder)
        ada.decide("reject", cause=next(ada.items()).reason)
        ada.export(tmp_path / "queue.json")
        (bo := workspace(f"bo-{size}")).merge(tmp_path / "queue.json")
        counted = itertools.count()
        bo.ws.db.connection.set_progress_handler(lambda: next(counted) < 0, 50, id="count")
        for file in sorted(folder.iterdir()):
            imports.load(bo.ws, Source(file.name, file), ReadOptions())
            imports.tidy(bo.ws)
        steps = next(counted)
        assert [item.state for item in bo.items()] == ["decided"] * 2 * size
        return steps

    assert 3 < work(80) / work(16) < 6
