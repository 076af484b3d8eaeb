import logging
import sys

from reviewer.gui import surprises
from reviewer.workspace.home import places
from reviewer.workspace.review import deciding


def test_an_unexpected_error_is_shown_and_logged_and_nothing_says_saved(user, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(logging.getLogger("reviewer"), "handlers", [])
    surprises.catch(user.window)
    user.press("R")
    monkeypatch.setattr(deciding, "decide", lambda *_, **__: 1 / 0)
    user.press("A")
    user.until(lambda: user.dialog)
    assert f"The details are in {places.log_file()}" in user.dialog.text()
    assert "ZeroDivisionError" in places.log_file().read_text()
    assert (user.status, user.case) == ("", "n1")
    logging.getLogger("reviewer").handlers[0].close()
