"""Keeping the table's rows in step with the query, and the user's place among them.

Rows change only when the query or the files do. A decision leaves its row where it is.
"""

from array import array
from collections import deque
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from reviewer.gui.session import Session
from reviewer.gui.table.view import CaseTable
from reviewer.gui.work.latest_request import LatestRequest
from reviewer.model.progress import Progress
from reviewer.model.query import Query, View
from reviewer.services import browse
from reviewer.services.browse import ListedSoFar, RowChunk

_SEARCH_WAIT, _FILTER_WAIT = 0.02, 0.05  # seconds
_NOTHING = {
    View.QUEUE: "The queue is empty: every case is clear, and none differs from expected.",
    View.OPEN: "Nothing is left to decide.",
    View.DECIDED: "Nothing has been decided yet.",
    View.DIFFERS: "No case differs from its expected value.",
    View.GONE: "No case has gone from its file.",
}


class _Aim(NamedTuple):
    """The row to select when it arrives, unless the user has moved by then."""

    id: int | None = None
    is_open: bool = False  # else the first open case
    lines_above: int | None = None


class Listing(QObject):
    changed = Signal()
    progressed = Signal(object)

    def __init__(self, table: CaseTable, session: Session) -> None:
        super().__init__(table)
        self._table, self._session = table, session
        # A step moves on from its own row, so the rows must outlast it.
        self._work = LatestRequest(self, is_held=lambda: session.is_waiting)
        self._work.progressed.connect(self._follow)
        self._work.done.connect(self._finish)
        self._work.failed.connect(self._fail)
        self._arrived: deque[RowChunk] = deque()
        self._reached: ListedSoFar = {}
        self._asked_of: list[int] = []  # the runs that there were at the latest request
        self._shown = session.query  # the query whose rows are on screen
        self._is_stale = self._is_behind = self._is_placing = False
        self._aim = _Aim()
        self._next_aim: int | None = None
        self.has_moved = False
        table.moved.connect(self._moved)
        session.query_changed.connect(self.start)
        session.runs_changed.connect(self._follow_runs)
        session.refreshed.connect(self._repaint)
        session.closing.connect(self._clear)

    @property
    def is_busy(self) -> bool:
        return self._work.is_busy

    @property
    def is_outdated(self) -> bool:
        """Whether the rows on screen still answer an earlier query."""
        return self._is_stale and self._shown != self._session.query

    def start(self, stay: bool = True) -> None:
        """The old rows stay until the first new ones have come."""
        self._aim_at(self._next_aim or (self._table.current_id if stay else None))
        self._next_aim = None
        self._is_stale, self.has_moved = True, False
        self._request({})
        query = self._session.query
        # A filter is soon done, and drawing half of it first would double the wait.
        self._work.hurry(_SEARCH_WAIT if query.search or query.sort else _FILTER_WAIT)
        if self.is_outdated:
            self.changed.emit()

    def aim_next_at(self, id: int | None) -> None:
        """Select this row when the query next changes."""
        self._next_aim = id

    def cancel(self) -> None:
        self._work.cancel()
        self.progressed.emit(None)
        if self._is_stale:
            self._session.set_query(self._shown)
        else:
            self._session.say("Stopped. The list is not complete.")

    def go_to_id(self, id: int) -> bool:
        with suppress(ValueError):
            self._table.go_to(self._table.cases.ids.index(id))
            return True
        return False

    def _aim_at(self, id: int | None) -> None:
        table = self._table
        lines = table.row - table.rowAt(0) if id and table.row >= 0 else None
        self._aim = _Aim(id, self._session.query.view is not View.ALL, lines)

    def _request(self, reached: ListedSoFar) -> None:
        self._asked_of = [run.id for run in self._session.runs]
        arrived = self._arrived = deque[RowChunk]()
        self._is_behind = False
        work = partial(browse.list_rows, self._session.query, dict(reached), arrived.append)
        self._work.request(self._session.reading(work))

    def _follow_runs(self) -> None:
        session = self._session
        has_same_runs = self._asked_of == [run.id for run in session.runs]
        can_append = not self._is_stale and browse.has_only_grown(
            session.ws, session.query, self._reached
        )
        if self._work.is_busy and (can_append or has_same_runs):
            self._is_behind = True  # begun anew for each batch of an import, it would never end
        elif can_append:
            self._request(self._reached)
            self._work.hurry(0)
        elif not (has_same_runs and self._can_sort_later()):
            self.aim_next_at(self._current_anew())
            self.start(stay=False)

    def _current_anew(self) -> int | None:
        """The case in hand has another id once its file has been read again."""
        current = self._session.current
        return current and browse.row_after_reload(self._session.ws, current)

    def _can_sort_later(self) -> bool:
        """During an import, a sorted list is made again only when the cases have doubled."""
        session = self._session
        is_sorted_early = session.ws.loading_run and session.query.sort and not self._is_stale
        return bool(is_sorted_early) and session.counts.cases < 2 * sum(self._reached.values())

    def _follow(self, progress: Progress) -> None:
        self._take_arrivals()
        self.progressed.emit(progress._replace(doing=_doing(self._session.query)))

    def _finish(self, reached: ListedSoFar) -> None:
        self._reached = reached
        self._take_arrivals()
        if self._is_stale:
            self._show(array("q"))
        self.progressed.emit(None)
        self._repaint()
        self.changed.emit()
        if self._is_behind:
            self._follow_runs()

    def _fail(self, message: str) -> None:
        self.progressed.emit(None)
        self._session.complain(message)

    def _take_arrivals(self) -> None:
        while self._arrived:
            ids, first_open = self._arrived.popleft()
            before = 0 if self._is_stale else len(self._table.cases.ids)
            if self._is_stale:
                if self.has_moved and not self.is_outdated:  # while the same list was made again
                    self._aim_at(self._current_anew())
                self._show(ids)
            else:
                self._table.cases.extend(ids)
            self._place(ids, before, first_open)
            self.changed.emit()

    def _show(self, ids: "array[int]") -> None:
        self._is_stale, self._shown = False, self._session.query
        self._table.cases.replace(ids)
        if not ids:
            self._session.take(None)

    def _place(self, ids: "array[int]", before: int, first_open: int | None) -> None:
        aim, table, row = self._aim, self._table, None
        if aim.id is not None and aim.id in ids:
            row, self._aim = before + ids.index(aim.id), _Aim()
            if aim.lines_above is not None:
                table.updateGeometries()
                table.verticalScrollBar().setValue(row - aim.lines_above)
        elif aim.is_open and first_open is not None:
            row, self._aim = before + first_open, aim._replace(is_open=False)
        elif table.row < 0:
            row = 0
        if row is not None:
            self._is_placing = True
            table.go_to(row)
            self._is_placing = False

    def _moved(self) -> None:
        if not self._is_placing:
            self._aim, self.has_moved = _Aim(), True
        self._session.take(self._table.current_id)

    def _repaint(self) -> None:
        query = self._session.query
        message = _NOTHING.get(query.view, "") if self._session.has_cases else ""
        if self._session.whole.gone and not self._session.runs:
            message = "No file is loaded. The reviewed cases are under “Gone or replaced”."
        if query.is_filtered:
            message = "No case in this view matches the search and filters."
        if self._session.jobs.is_busy:
            message = "Reading…"
        self._table.cases.forget_rows()
        self._table.show_message(message)

    def _clear(self) -> None:
        self._work.stop()
        self._reached, self._is_stale, self._aim = {}, True, _Aim()
        self._table.cases.replace(array("q"))
        self.progressed.emit(None)


def _doing(query: Query) -> str:
    return "Searching" if query.search else "Sorting" if query.sort else "Listing"
