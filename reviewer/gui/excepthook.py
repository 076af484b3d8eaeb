"""An exception in a slot reaches no caller, so it is logged and shown here."""

import logging
import platform
import sys
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMessageBox

from reviewer.gui.widgets import questions
from reviewer.gui.window import Window
from reviewer.model.errors import ReviewerError
from reviewer.model.version import __version__
from reviewer.services.user_data import folders

_LOG_BYTES = 1 << 20
_NAME = "unexpected_error"


def install(window: Window) -> None:
    log = _start_log()

    def hook(kind: type[BaseException], error: BaseException, _: TracebackType | None) -> None:
        # Later, since this may be the middle of a repaint.
        if isinstance(error, ReviewerError):
            QTimer.singleShot(0, window, lambda: window.messages.show_error(error))
            return
        system = f"Reviewer {__version__} on {platform.platform()}"
        logging.getLogger("reviewer").error("Unexpected error in %s", system, exc_info=error)
        QTimer.singleShot(0, window, lambda: _show_error(window, error, log))

    sys.excepthook = hook


def _start_log() -> Path | None:
    with suppress(OSError):
        folders.log_folder().mkdir(parents=True, exist_ok=True)
        path = folders.log_file()
        handler = RotatingFileHandler(path, "a", _LOG_BYTES, 2, "utf-8", errors="backslashreplace")
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
        logging.getLogger("reviewer").addHandler(handler)
        return path
    return None


def _show_error(window: Window, error: BaseException, log: Path | None) -> None:
    if window.findChild(QMessageBox, _NAME):
        return
    window.messages.show_status("")
    box = questions.message(
        window,
        "Unexpected error",
        "Reviewer met an error that it did not expect, and the last thing you asked for may not "
        "have been done. Decisions that were shown as saved are safe.\n\n"
        f"{type(error).__name__}: {str(error)[:300]}\n\n"
        + (f"The details are in {log}" if log else "No log could be written."),
    )
    box.setObjectName(_NAME)
    questions.show(box)
