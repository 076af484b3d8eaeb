"""Exact text on the clipboard. It travels as bytes, since a QString drops some characters."""

import atexit
import re
from contextlib import suppress

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication

_EXACT = "application/x-reviewer-text"
_PLAIN = "text/plain"


def copy_text(text: str) -> None:
    QGuiApplication.clipboard().setMimeData(mime_of(text))


def pasted_text() -> str | None:
    """None when the clipboard holds no text."""
    return text_of(QGuiApplication.clipboard().mimeData())


def mime_of(text: str) -> QMimeData:
    mime = QMimeData()
    mime.setData(_EXACT, text.encode("utf-8", "surrogatepass"))
    try:
        mime.setData(_PLAIN, text.encode())
    except UnicodeEncodeError:  # other programs cannot take half an emoji
        mime.setData(_PLAIN, re.sub(r"[\ud800-\udfff]", "\ufffd", text).encode())
    return mime


def text_of(mime: QMimeData | None) -> str | None:
    if mime is None:
        return None
    for kind in (_EXACT, _PLAIN):
        if mime.hasFormat(kind):
            with suppress(UnicodeDecodeError):
                return bytes(mime.data(kind).data()).decode("utf-8", "surrogatepass")
    return mime.text() if mime.hasText() else None


@atexit.register
def _release_clipboard() -> None:
    """Leave the text with Qt, which would crash freeing Python's data after Python has gone."""
    if not isinstance(QGuiApplication.instance(), QGuiApplication):
        return
    clipboard = QGuiApplication.clipboard()
    # The offscreen clipboard denies owning what it holds, and has no other program to ask.
    ours = clipboard.ownsClipboard() or QGuiApplication.platformName() == "offscreen"
    if ours and (mime := clipboard.mimeData()) and mime.hasFormat(_EXACT):
        clipboard.setText(mime.text())
