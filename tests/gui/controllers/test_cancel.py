"""Cancel stops whatever the window is waiting for, and nothing is changed."""

import time

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from reviewer import Workspace
from reviewer.gui.work import tasks


@pytest.fixture
def cancel(user, monkeypatch):
    """Presses a key, and Esc in the dialog that waits. The work stands still until then."""

    def stalling(task, progress):
        deadline = time.monotonic() + 10
        while task.is_wanted and time.monotonic() < deadline:
            time.sleep(0.005)
        report(task, progress)

    def press_escape():
        if user.dialog:
            user.press("Esc", wait=False)

    def cancel(key):
        timer = QTimer(interval=10, timeout=press_escape)
        with monkeypatch.context() as patch:
            patch.setattr(tasks, "_DIALOG_DELAY_SECONDS", 0)
            patch.setattr(tasks.Task, "_on_progress", stalling)
            timer.start()
            user.press(key, wait=False)
            timer.stop()
        user.wait()
        assert (user.dialog, "Cancelled" in user.status) == (None, True)

    report = tasks.Task._on_progress
    return cancel


@pytest.mark.parametrize("key", ["A", "Shift+R", "O", "Ctrl+C"])
def test_counting_and_copying_are_cancelled(user, cancel, key):
    QApplication.clipboard().setText("kept")
    user.press("Ctrl+A")
    cancel(key)
    assert (user.verdicts(), QApplication.clipboard().text()) == ({}, "kept")


def test_undoing_a_merge_is_cancelled(user, cancel, monday, tmp_path):
    with Workspace(tmp_path / "bo.review", reviewer="bo") as bo:
        bo.load(monday)
        bo.decide("reject", id="v1")
        bo.export(tmp_path / "bo.json")
    user.drop(tmp_path / "bo.json")
    cancel("Ctrl+Z")
    assert user.verdicts() == {"v1": "reject"}
    user.press("Ctrl+Z")
    assert user.verdicts() == {}
