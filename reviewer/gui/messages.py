"""What the window tells the user: the status line, and notices."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from reviewer.model.errors import CancelledError, ReviewerError

ERROR_TOPIC = "error"

Buttons = Sequence[tuple[str, Callable[[], object]]]


class Notice(NamedTuple):
    topic: str  # never shown; a notice replaces the earlier one with the same topic
    text: str  # empty removes that one
    tone: str = "plain"
    buttons: Buttons = ()
    asks: bool = True  # False where its buttons only lead to more on what was done

    @property
    def needs_answer(self) -> bool:
        """A question or a problem stays. Any other notice leaves by itself."""
        return self.tone != "plain" or bool(self.buttons and self.asks)


class Messages(QObject):
    status_changed = Signal(object)
    notified = Signal(object)

    def show_status(self, text: str) -> None:
        self.status_changed.emit(text)

    def notify(self, topic: str, text: str, tone: str = "plain", buttons: Buttons = ()) -> None:
        self.notified.emit(Notice(topic, text, tone, buttons))

    def inform(self, topic: str, text: str, buttons: Buttons = ()) -> None:
        """A notice that leaves by itself, although it has buttons."""
        self.notified.emit(Notice(topic, text, "plain", buttons, asks=False))

    def dismiss(self, topic: str) -> None:
        self.notify(topic, "")

    def show_error(self, error: object, buttons: Buttons = ()) -> None:
        if isinstance(error, CancelledError):
            self.show_status(str(error))
        else:
            self.show_status("")
            self.notify(ERROR_TOPIC, str(error), "bad", buttons)

    @contextmanager
    def showing_errors(self) -> Iterator[None]:
        try:
            yield
        except ReviewerError as error:
            self.show_error(error)
