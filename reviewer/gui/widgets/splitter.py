"""Two widgets with a divider that stays where the user drags it."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtWidgets import QSplitter, QWidget

from reviewer.services.user_data import settings

_SAVE_MS = 300
_PARTS = 10_000


def dragged_shares() -> dict[str, float]:
    """By a divider's name, the part of the room that lies before it."""
    stored = settings.get("dividers", dict[str, int], {})
    return {name: parts / _PARTS for name, parts in stored.items() if 0 < parts < _PARTS}


def store_shares(shares: Mapping[str, float]) -> None:
    settings.put(dividers={name: round(share * _PARTS) for name, share in shares.items()})


class Splitter(QSplitter):
    def __init__(self, parent: QWidget, handle_width: int) -> None:
        super().__init__(parent, childrenCollapsible=False, handleWidth=handle_width)
        self._name = ""
        self._needs: object = None
        self._usual: Callable[[int], float] = lambda room: room / 2
        self._share: float | None = None
        self._unsaved = QTimer(self, singleShot=True, interval=_SAVE_MS)
        self._unsaved.timeout.connect(self._store)
        self.splitterMoved.connect(self._moved)

    def arrange(self, name: str, usual: Callable[[int], float]) -> None:
        """Each name has a place of its own. Until it is dragged, `usual` finds it from the room."""
        self.save()
        self._name, self._usual, self._share = name, usual, dragged_shares().get(name)
        self._place_divider()

    def save(self) -> None:
        if self._unsaved.isActive():
            self._store()

    def _place_divider(self) -> None:
        is_across = self.orientation() is Qt.Orientation.Horizontal
        room = (self.width() if is_across else self.height()) - self.handleWidth()
        first = round(self._usual(room) if self._share is None else room * self._share)
        self.setSizes([max(1, first), max(1, room - first)])

    def event(self, event: QEvent) -> bool:
        """Every new text in a label asks for a layout, which Qt would pass up to the window."""
        kind = event.type()
        if kind is QEvent.Type.LayoutRequest:
            widgets = filter(None, map(self.widget, range(self.count())))
            needs = [(w.isHidden(), w.minimumSize(), w.minimumSizeHint()) for w in widgets]
            if needs == self._needs:
                return True
            self._needs = needs
        is_handled = super().event(event)
        if kind in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._place_divider()  # also back again, once a widget needs less room
        return is_handled

    def _moved(self) -> None:
        self._share = self.sizes()[0] / sum(self.sizes())
        self._unsaved.start()

    def _store(self) -> None:
        self._unsaved.stop()
        if self._share is not None:
            store_shares(dragged_shares() | {self._name: self._share})
