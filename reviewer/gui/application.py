"""Starting the window, and what the whole process needs while it runs."""

import gc
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from reviewer.gui import excepthook
from reviewer.gui.theme import Style, application_icon
from reviewer.gui.window import Window
from reviewer.model.read_options import Launch
from reviewer.model.version import __version__
from reviewer.services.user_data import settings

_COLLECT_MS = 500
_YOUNG_OBJECTS = 20_000


def run(launch: Launch) -> int:
    application = QApplication(sys.argv[:1])
    window = start(application, launch)
    excepthook.install(window)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, window.quit_now))
    try:
        return application.exec()
    finally:
        window.session.jobs.stop()


def start(application: QApplication, launch: Launch) -> Window:
    application.setApplicationName("Reviewer")
    application.setApplicationVersion(__version__)
    application.setDesktopFileName("reviewer")
    application.setWindowIcon(application_icon())
    Style.of_application().apply()
    window = Window(launch.reviewer or settings.reviewer_name())
    window.opener.launch(launch)
    window.show()
    if sys.platform == "darwin":
        application.installEventFilter(_FileOpenFilter(window))
    _tune_interpreter(application)
    return window


def _tune_interpreter(application: QApplication) -> None:
    # Drawing enters Python hundreds of times, and would wait 5 ms for a busy thread at each.
    sys.setswitchinterval(0.0001)
    # Automatic garbage collection could free Qt objects on a worker thread.
    gc.freeze()
    gc.disable()
    timer = QTimer(application, interval=_COLLECT_MS)
    timer.timeout.connect(lambda: gc.get_count()[0] > _YOUNG_OBJECTS and gc.collect())
    timer.start()


class _FileOpenFilter(QObject):
    """macOS names a double-clicked file in an event, not on the command line."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self._window.open_files([Path(event.file())])
        return False
