"""Where the panes lie and how much room they get: as the files need, or as the user chose."""

import struct
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QByteArray, QEvent, QObject, Qt
from PySide6.QtWidgets import QMainWindow, QMenu, QSplitter

from reviewer.gui.browse_state import BrowseState
from reviewer.gui.panels.detail import DetailPanel
from reviewer.gui.table.header import ColumnController
from reviewer.gui.widgets.splitter import Splitter, dragged_shares, store_shares
from reviewer.services.case_sizes import SAMPLED, CaseSize
from reviewer.services.user_data import settings

FITTED, BELOW, BESIDE = "fitted", "below", "beside"
_TITLES = {FITTED: "&Fit to the cases", BELOW: "Panes &below the table", BESIDE: "Panes be&side it"}
# In characters:
_SIDEBAR = 30
_LEAST_WIDTH_FOR_BESIDE = 150
_TABLE_BESIDE_LONG = 53


class Arrangement(QObject):
    def __init__(
        self,
        window: QMainWindow,
        state: BrowseState,
        splitters: tuple[QSplitter, Splitter],
        detail: DetailPanel,
        header: ColumnController,
    ) -> None:
        """The splitters are the one after the sidebar, and the one after the table."""
        super().__init__(window)
        self._window, self._state, self._detail, self._header = window, state, detail, header
        self._across, self._cases = splitters
        chosen = settings.get("panes", str, FITTED)
        self._chosen = chosen if chosen in _TITLES else FITTED
        self._size = CaseSize()
        self._sampled: object = None
        self._applied: object = None
        self._restore()
        self._apply()
        window.installEventFilter(self)
        for signal in (state.refreshed, state.query_changed):
            signal.connect(self._fit_to_files)

    @property
    def is_beside(self) -> bool:
        has_room = self._window.width() >= _LEAST_WIDTH_FOR_BESIDE * self._character()
        is_fitting = self._chosen == FITTED and self._size.is_long and has_room
        return is_fitting or self._chosen == BESIDE

    def fill_menu(self, menu: QMenu) -> None:
        for name, title in _TITLES.items():
            action = menu.addAction(title)
            action.setCheckable(True)
            action.setChecked(name == self._chosen)
            action.triggered.connect(partial(self._choose, name))
        menu.addSeparator()
        menu.addAction("&Reset the dividers").triggered.connect(self._reset_dividers)

    def save(self) -> None:
        states = {"window": self._window.saveGeometry()}
        if all(self._across.sizes()):  # the sidebar is on show
            states["across"] = self._across.saveState()
        layout = {name: bytes(state.toBase64().data()).decode() for name, state in states.items()}
        settings.put(layout=settings.get("layout", dict[str, str], {}) | layout)
        self._save_dividers()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.FontChange):
            self._apply()
        return False

    def _character(self) -> int:
        return self._window.fontMetrics().horizontalAdvance("0")

    def _choose(self, name: str, *_: object) -> None:
        self._chosen = name
        settings.put(panes=name)
        self._apply()

    def _save_dividers(self) -> None:
        for splitter in self._cases.window().findChildren(Splitter):
            splitter.save()

    def _reset_dividers(self) -> None:
        self._save_dividers()
        store_shares({})
        self._place_sidebar()
        self._applied = None
        self._apply()

    def _place_sidebar(self) -> None:
        width = _SIDEBAR * self._character()
        self._across.setSizes([width, self._window.width() - width - self._across.handleWidth()])

    def _fit_to_files(self) -> None:
        """By the listed files and never by the current case, so that nothing jumps."""
        file = self._state.query.value("file")
        runs = [run for run in self._state.runs if run.total and file in (None, run.file)]
        runs = runs[:SAMPLED]
        sampled = [(run.id, run.name, run.stamp) for run in runs]
        if sampled != self._sampled:
            self._sampled, self._size = sampled, self._state.usual_size(runs)
            self._apply()

    def _apply(self) -> None:
        is_beside, size = self.is_beside, self._size
        if (wanted := (is_beside, size, self._character())) == self._applied:
            return
        self._applied = wanted
        name = _divider_name(is_beside, size.is_long)
        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        self._cases.setOrientation(across if is_beside else down)
        self._header.set_narrow(is_beside)
        self._detail.arrange(name, size, is_beside=is_beside)
        self._cases.arrange(name, self._table_room)

    def _table_room(self, room: int) -> float:
        if self.is_beside:
            least = min(_TABLE_BESIDE_LONG * self._character(), room * 0.4)
            return max(least, room * 0.35) if self._size.is_long else room * 0.52
        if self._size.is_long:
            return room * 0.25
        return max(room - self._detail.height_for(self._size), room * 0.4)

    def _restore(self) -> None:
        window, saved = self._window, settings.get("layout", dict[str, str], {})
        states = {n: QByteArray.fromBase64(s.encode("ascii", "ignore")) for n, s in saved.items()}
        room = window.screen().availableGeometry()
        window.resize(min(1366, room.width()), min(800, room.height() - 30))
        self._place_sidebar()
        window.restoreGeometry(states.get("window", QByteArray()))
        self._across.restoreState(states.get("across", QByteArray()))
        if states.get("down"):
            _keep_released_divider(states["down"])
            settings.put(layout={name: state for name, state in saved.items() if name != "down"})


def _divider_name(is_beside: bool, is_long: bool) -> str:
    return f"{BESIDE if is_beside else BELOW}, {'long' if is_long else 'short'}"


def _keep_released_divider(state: QByteArray) -> None:
    """The first release stored its divider also where nobody had moved it from the middle."""
    with suppress(struct.error, ZeroDivisionError):
        table, panes = struct.unpack_from(">12x2i", state.data())  # as QSplitter.saveState writes
        if abs((share := table / (table + panes)) - 0.5) > 0.03:
            moved = {_divider_name(False, is_long): share for is_long in (False, True)}
            store_shares(moved | dragged_shares())
