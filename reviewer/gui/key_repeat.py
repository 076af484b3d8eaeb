"""Repeats of a held key that Qt takes for new presses, as it does on a busy X11 machine."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QWidget

_CONFIRMING = Qt.Key.Key_Return, Qt.Key.Key_Enter


class KeyRepeatFilter(QObject):
    """X11 sends a repeat as a release and a press at the same instant, which no finger can."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._released = (0, 0)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        # Filtering the whole application would send every repaint through Python.
        application.focusChanged.connect(self._follow)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or not event.nativeScanCode():
            return False
        stroke = event.nativeScanCode(), event.timestamp()
        if event.type() is QEvent.Type.KeyRelease:
            self._released = stroke
        elif stroke == self._released and not event.isAutoRepeat():
            event.accept()  # as an override, this keeps it from being a shortcut
            return event.type() is QEvent.Type.ShortcutOverride or event.key() in _CONFIRMING
        return False

    def _follow(self, old: QWidget | None, new: QWidget | None) -> None:
        if old:
            old.removeEventFilter(self)
        if new:
            new.installEventFilter(self)
