"""Keeping the table's rows in step with the query, and the user's place among them.

Rows change only when the query or the files do. A decision leaves its row where it is.
"""

from array import array
from collections import deque
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from reviewer.gui.browse_state import BrowseState
from reviewer.gui.messages import Messages
from reviewer.gui.session import Session
from reviewer.gui.table.view import CaseTable
from reviewer.gui.work.latest_request import LatestRequest
from reviewer.model.progress import Progress
from reviewer.model.query import Query, View
from reviewer.services import browse
from reviewer.services.browse import ListedSoFar, RowChunk

_SEARCH_WAIT, _FILTER_WAIT = 0.02, 0.05  # seconds
_EMPTY_MESSAGES = {
    View.QUEUE: "The queue is empty: every case is clear, and none differs from expected.",
    View.OPEN: "Nothing is left to decide.",
    View.DECIDED: "Nothing has been decided yet.",
    View.SETTLED: "Nothing has been settled yet.",
    View.ESCALATED: "No escalation is waiting for an answer.",
    View.DIFFERS: "No case differs from its expected value.",
    View.GONE: "No case has gone from its file.",
}


class _RowTarget(NamedTuple):
    """The row to select when it arrives, unless the user has moved by then."""

    id: int | None = None
    is_open: bool = False  # without that id, select the first open case
    lines_above: int | None = None


class RowLoader(QObject):
    changed = Signal()
    progressed = Signal(object)

    def __init__(
        self, table: CaseTable, session: Session, state: BrowseState, messages: Messages
    ) -> None:
        super().__init__(table)
        self._table, self._session, self._state, self._messages = table, session, state, messages
        # A decision moves on from its own row, so rows are not replaced while one is saved.
        self._work = LatestRequest(
            self, self._finish, self._fail, is_paused=lambda: session.is_waiting
        )
        self._work.progressed.connect(self._show_progress)
        self._chunks: deque[RowChunk] = deque()
        self._reached: ListedSoFar = {}
        self._requested_runs: list[int] = []  # the runs that the latest request covered
        self._shown = state.query  # the query whose rows are on screen
        self._is_stale = self._is_behind = self._is_selecting = False
        self._target = _RowTarget()
        self._next_target_id: int | None = None
        self.has_moved = False
        table.moved.connect(self._moved)
        state.query_changed.connect(self.start)
        state.runs_changed.connect(table.cases.clear_cache)
        state.runs_changed.connect(self._update_for_runs)
        state.refreshed.connect(self._repaint)
        session.closing.connect(self._clear)

    @property
    def is_busy(self) -> bool:
        return self._work.is_busy

    @property
    def is_outdated(self) -> bool:
        """Whether the rows on screen still answer an earlier query."""
        return self._is_stale and self._shown != self._state.query

    def start(self, stay: bool = True) -> None:
        """The old rows stay until the first new ones have come."""
        self._set_target(self._next_target_id or (self._table.current_id if stay else None))
        self._next_target_id = None
        self._is_stale, self.has_moved = True, False
        self._request({})
        query = self._state.query
        # A filter is soon done, and drawing half of it first would double the wait.
        self._work.wait_briefly(_SEARCH_WAIT if query.search or query.sort else _FILTER_WAIT)
        if self.is_outdated:
            self.changed.emit()

    def select_after_next_query(self, id: int | None) -> None:
        """Select this row when the query next changes."""
        self._next_target_id = id

    def cancel(self) -> None:
        self._work.cancel()
        self.progressed.emit(None)
        if self._is_stale:
            self._state.set_query(self._shown)
        else:
            self._messages.show_status("Stopped. The list is not complete.")

    def go_to_id(self, id: int) -> bool:
        with suppress(ValueError):
            self._table.go_to(self._table.cases.ids.index(id))
            return True
        return False

    def _set_target(self, id: int | None) -> None:
        table = self._table
        lines = table.row - table.rowAt(0) if id and table.row >= 0 else None
        self._target = _RowTarget(id, self._state.query.view is not View.ALL, lines)

    def _request(self, reached: ListedSoFar) -> None:
        self._requested_runs = [run.id for run in self._state.runs]
        chunks = self._chunks = deque[RowChunk]()
        self._is_behind = False
        work = partial(browse.list_rows, self._state.query, dict(reached), chunks.append)
        self._work.request(self._session.for_thread(work))

    def _update_for_runs(self) -> None:
        session, state = self._session, self._state
        has_same_runs = self._requested_runs == [run.id for run in state.runs]
        can_append = not self._is_stale and browse.has_only_grown(
            session.ws, state.query, self._reached
        )
        if self._work.is_busy and (can_append or has_same_runs):
            self._is_behind = True  # restarted for each batch of an import, it would never end
        elif can_append:
            self._request(self._reached)
            self._work.wait_briefly(0)
        elif not (has_same_runs and self._can_sort_later()):
            self.select_after_next_query(self._current_row_id())
            self.start(stay=False)

    def _current_row_id(self) -> int | None:
        """The current case has another id once its file has been read again."""
        current = self._state.current
        return current and browse.row_after_reload(self._session.ws, current)

    def _can_sort_later(self) -> bool:
        """During an import, a sorted list is made again only when the cases have doubled."""
        session, state = self._session, self._state
        is_sorted_early = session.ws.loading_run and state.query.sort and not self._is_stale
        return bool(is_sorted_early) and state.counts.cases < 2 * sum(self._reached.values())

    def _show_progress(self, progress: Progress) -> None:
        self._add_chunks()
        self.progressed.emit(progress._replace(doing=_progress_title(self._state.query)))

    def _finish(self, reached: ListedSoFar) -> None:
        self._reached = reached
        self._add_chunks()
        if self._is_stale:
            self._show(array("q"))
        self.progressed.emit(None)
        self._repaint()
        self.changed.emit()
        if self._is_behind:
            self._update_for_runs()

    def _fail(self, message: str) -> None:
        self.progressed.emit(None)
        self._messages.show_error(message)

    def _add_chunks(self) -> None:
        while self._chunks:
            ids, first_open = self._chunks.popleft()
            before = 0 if self._is_stale else len(self._table.cases.ids)
            if self._is_stale:
                if self.has_moved and not self.is_outdated:  # while the same list was made again
                    self._set_target(self._current_row_id())
                self._show(ids)
            else:
                self._table.cases.extend(ids)
            self._select_target(ids, before, first_open)
            self.changed.emit()

    def _show(self, ids: "array[int]") -> None:
        self._is_stale, self._shown = False, self._state.query
        self._is_selecting = True
        self._table.cases.replace(ids)
        self._is_selecting = False
        if not ids:
            self._state.set_current(None)

    def _select_target(self, ids: "array[int]", before: int, first_open: int | None) -> None:
        target, table, row = self._target, self._table, None
        if target.id is not None and target.id in ids:
            row, self._target = before + ids.index(target.id), _RowTarget()
            if target.lines_above is not None:
                table.updateGeometries()
                table.verticalScrollBar().setValue(row - target.lines_above)
        elif target.is_open and first_open is not None:
            row, self._target = before + first_open, target._replace(is_open=False)
        elif table.row < 0:
            row = 0
        if row is not None:
            self._is_selecting = True
            table.go_to(row)
            self._is_selecting = False

    def _moved(self) -> None:
        if not self._is_selecting:
            self._target, self.has_moved = _RowTarget(), True
            self._state.accept_current()
        self._state.set_current(self._table.current_id)

    def _repaint(self) -> None:
        query = self._state.query
        message = _EMPTY_MESSAGES.get(query.view, "") if self._state.has_cases else ""
        if self._state.totals.gone and not self._state.runs:
            message = "No file is loaded. The reviewed cases are under “Gone or replaced”."
        if query.is_filtered:
            message = "No case in this view matches the search and filters."
        if self._session.jobs.is_busy:
            message = "Reading…"
        self._table.cases.drop_changed(self._table.rows_in_view())
        self._table.show_message(message)

    def _clear(self) -> None:
        self._work.stop()
        self._reached, self._is_stale, self._target = {}, True, _RowTarget()
        self._table.cases.replace(array("q"))
        self.progressed.emit(None)


def _progress_title(query: Query) -> str:
    return "Searching" if query.search else "Sorting" if query.sort else "Listing"
