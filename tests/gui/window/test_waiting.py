"""Keys that are pressed while slow work is under way."""

from contextlib import contextmanager
from threading import Event

import pytest
from PySide6.QtCore import QTimer

from reviewer.store import views
from reviewer.store.database import Database


@contextmanager
def answering_the_wait(user, key):
    """Another program holds the lock until the window has said so and got this key."""
    other, seen = Database(user.desk.db.path), []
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
    may_go, stretches, before = Event(), views.stretches, user.stored()

    def held_back(*arguments):
        may_go.wait(30)
        return stretches(*arguments)

    monkeypatch.setattr(views, "stretches", held_back)
    user.press("/", "F", "L", "O", "Return", key, wait=False)
    said, dialog = user.status, user.dialog
    may_go.set()
    user.wait()
    assert (user.stored(), dialog) == (before, None)
    assert said == "Nothing was changed: the new list is not ready yet."
    assert user.column("Case") == ["n2", "v3"]
