"""Keys that are pressed while slow work is under way."""

from contextlib import contextmanager
from functools import partial
from threading import Event

import pytest
from PySide6.QtCore import QTimer

from reviewer.evaluators import BUILT_IN
from reviewer.model.progress import Progress
from reviewer.model.read_options import ReadOptions, Source
from reviewer.pipeline import case_stream, evaluation, sources
from reviewer.services import browse, imports, review, selection
from reviewer.store import queries, run_writer
from reviewer.store.database import Database
from reviewer.store.results import encode_cases
from tests.support import write_held


@contextmanager
def answering_the_wait(user, key):
    """Another program holds the lock until the window has said so and got this key."""
    other, seen = Database(user.session.path), []
    other.run("BEGIN IMMEDIATE")

    def answer():
        if user.dialog and user.dialog.windowTitle() == "Please wait":
            timer.stop()
            user.dialog.activateWindow()
            user.until(user.dialog.isActiveWindow)
            user.press(key, wait=False)
            seen.append(key)
            other.close()

    timer = QTimer(interval=20, timeout=answer)
    timer.start()
    yield
    assert seen


@pytest.mark.parametrize("typed_ahead", ["Return", "Space", "A"])
def test_a_key_that_was_typed_ahead_does_not_cancel_a_save(user, typed_ahead):
    with answering_the_wait(user, typed_ahead):
        user.press("R")
    assert user.verdicts() == {"v1": "reject"}


@pytest.mark.parametrize("key", ["A", "O", "G", "Ctrl+Z", "Ctrl+Shift+Z"])
def test_escape_cancels_any_step(user, key):
    user.press("R", "R", "Ctrl+Z", "Home")
    before = user.stored()
    with answering_the_wait(user, "Esc"):
        user.press(key)
    assert (user.stored(), user.status) == (before, "Cancelled. Nothing was changed.")
    user.press(key)
    assert user.stored() != before


@pytest.mark.parametrize("key", ["R", "Shift+R", "B", "F", "G"])
def test_a_key_does_not_act_on_rows_that_a_search_is_replacing(user, monkeypatch, key):
    may_go, select_chunks, before = Event(), queries.select_chunks, user.stored()

    def held_back(*arguments):
        may_go.wait(30)
        return select_chunks(*arguments)

    monkeypatch.setattr(queries, "select_chunks", held_back)
    user.press("/", "F", "L", "O", "Return", key, wait=False)
    said, dialog = user.status, user.dialog
    may_go.set()
    user.wait()
    assert (user.stored(), dialog) == (before, None)
    assert said == "Nothing was changed: the new list is not ready yet."
    assert user.column("Case") == ["n2", "v3"]


@pytest.mark.parametrize(
    ("key", "owner", "slow"),
    [("B", selection, "open_in"), ("Ctrl+C", browse, "items_at"), ("Shift+J", browse, "next_open")],
)
def test_escape_cancels_a_slow_read(user, monkeypatch, key, owner, slow):
    def endless(ws, *_):
        ws.db.rows("WITH RECURSIVE n AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT sum(1) FROM n")

    monkeypatch.setattr(owner, slow, endless)
    with answering_the_wait(user, "Esc"):
        user.press(key)
    assert (user.status, user.dialog, user.case) == ("Cancelled.", None, "v1")


@pytest.fixture
def importing(launch, tmp_path, monkeypatch):
    """A window on a file that gains a few rows each time that `more` is called."""
    monkeypatch.setattr(case_stream, "_CHUNK_RECORDS", 1)
    user = launch(write_held(tmp_path / "first.jsonl", 1))
    source = Source("more.jsonl", write_held(tmp_path / "more.jsonl", 1000))
    with (
        Database(user.session.path) as db,
        sources.open_cases(source, ReadOptions()) as cases,
        run_writer.new_run(db, source.name, source.path, cases.plan) as run,
    ):
        chunks = cases.chunks(partial(encode_cases, dict.fromkeys(BUILT_IN, 1)))

        def more():
            run.add(next(chunks))
            user.session.jobs.progressed.emit(Progress("Reading", cases.done, None, run.id))

        monkeypatch.setattr(evaluation, "_BATCH_RECORDS", 4)
        more()
        user.wait()
        yield user, more


def test_a_sort_is_not_begun_anew_for_each_batch_of_an_import(importing, monkeypatch):
    (user, more), may_go, select_chunks, begun = importing, Event(), queries.select_chunks, []

    def held_back(*arguments):
        begun.append(arguments)
        may_go.wait(30)
        return select_chunks(*arguments)

    for _ in range(4):
        more()
    user.wait()
    monkeypatch.setattr(queries, "select_chunks", held_back)
    user.state.update_query(sort="id", descending=True)
    user.until(lambda: begun)
    more()
    may_go.set()
    user.wait()
    more()
    user.press("Home", "R")
    assert (len(begun), user.status.split("  ")[0]) == (1, "Rejected c19")
    for _ in range(6):
        more()
        user.wait()
    assert (len(begun), user.column("Case")[0], user.case) == (2, "c43", "c18")


def test_a_list_that_is_made_again_keeps_the_place_to_which_the_user_moved(user, monkeypatch):
    may_go, select_chunks = Event(), queries.select_chunks
    monkeypatch.setattr(
        queries, "select_chunks", lambda *given: may_go.wait(30) and select_chunks(*given)
    )
    user.press("F5", "Down", "Down", wait=False)
    may_go.set()
    user.wait()
    assert user.case == "v2"


def _reload_unseen(user):
    """As the worker does, before the window has heard of it."""
    with user.session.ref.open() as ws:
        imports.load(ws, Source("held.jsonl", user.state.file.path), ReadOptions())


def test_a_list_that_is_made_again_keeps_the_place_among_reloaded_rows(
    launch, tmp_path, monkeypatch
):
    user = launch(write_held(tmp_path / "held.jsonl", 6))
    may_go, select_chunks = Event(), queries.select_chunks
    monkeypatch.setattr(
        queries, "select_chunks", lambda *given: may_go.wait(30) and select_chunks(*given)
    )
    _reload_unseen(user)
    user.state.refresh()
    user.press("Down", "Down", "R", wait=False)
    may_go.set()
    user.wait()
    assert (user.verdicts(), user.case) == ({"c2": "reject"}, "c3")


def test_a_verdict_moves_on_though_a_reload_ends_while_it_is_saved(launch, tmp_path, monkeypatch):
    user, decide = launch(write_held(tmp_path / "held.jsonl", 6)), review.apply
    has_ended = Event()

    def end_the_reload():
        _reload_unseen(user)
        user.state.refresh()
        user.qtbot.wait(100)  # time for the new list to arrive
        has_ended.set()

    user.press("Down", "Down")
    monkeypatch.setattr(review, "apply", lambda *a, **k: has_ended.wait(30) and decide(*a, **k))
    QTimer.singleShot(0, end_the_reload)
    user.press("R")
    user.press("E")
    assert (user.verdicts(), user.case) == ({"c2": "reject", "c3": "escalate"}, "c4")
