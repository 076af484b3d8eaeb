import logging
import sys

from reviewer.gui import excepthook
from reviewer.services import review
from reviewer.services.user_data import folders


def test_an_unexpected_error_is_shown_and_logged_and_nothing_says_saved(user, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(logging.getLogger("reviewer"), "handlers", [])
    excepthook.install(user.window)
    user.press("R")
    monkeypatch.setattr(review, "apply", lambda *_, **__: 1 / 0)
    user.press("A")
    user.until(lambda: user.dialog)
    assert f"The details are in {folders.log_file()}" in user.dialog.text()
    assert "ZeroDivisionError" in folders.log_file().read_text("utf-8")
    assert (user.status, user.case) == ("", "n1")
    logging.getLogger("reviewer").handlers[0].close()
