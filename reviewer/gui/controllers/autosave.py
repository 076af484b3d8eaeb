"""Automatic backups of decisions, and saving the user's query and position."""

import logging

from PySide6.QtCore import QTimer

from reviewer.gui.controllers import Context, Controller
from reviewer.gui.table.row_loader import RowLoader
from reviewer.gui.work.jobs import Job, Jobs
from reviewer.gui.work.latest_request import LatestRequest
from reviewer.model.errors import ReviewerError
from reviewer.model.query import Query
from reviewer.services.user_data import recent
from reviewer.services.workspaces import OpenWorkspace

_BACKUP_MS = 2000
_TOO_MANY_FOR_A_THREAD = 1000


class AutosaveController(Controller):
    def __init__(self, context: Context, row_loader: RowLoader) -> None:
        super().__init__(context)
        session, state = context.session, context.state
        self._row_loader = row_loader
        self._unsaved = 0  # cases that have changed since the last backup began
        self._due = QTimer(self, singleShot=True, interval=_BACKUP_MS)
        self._due.timeout.connect(self._back_up)
        self._thread, self._worker = LatestRequest(self, failed=self._warn), Jobs(self)
        session.saved.connect(self._schedule_backup)
        state.switched.connect(self._restore_position)
        session.jobs.finished.connect(self._save_position)
        session.closing.connect(self._finish)

    def _restore_position(self) -> None:
        session, state = self._session, self._state
        if not session.is_open:
            return
        self._identity = session.ws.identity
        visit = recent.last_visit(session.ws.path, self._identity)

        last = visit.last_query if visit and state.has_cases else None
        state.query = last or Query(state.default_view)
        state.refresh()  # drops a filter on a file that has gone
        self._row_loader.select_after_next_query(visit.row if visit else None)
        state.set_query(state.query, stay=False)
        if state.has_cases:
            recent.note(visit or recent.Visit(str(session.ws.path), self._identity))
            self._schedule_backup(0)  # a crash may have prevented the last one

    def _save_position(self) -> None:
        if self._state.has_cases:
            row = self._state.current.row if self._state.current else None
            query = self._state.query.to_json()
            recent.note(recent.Visit(str(self._session.path), self._identity, query, row))

    def _schedule_backup(self, cases: int) -> None:
        self._unsaved += cases
        if not self._due.isActive():
            self._due.start()

    def _back_up(self) -> None:
        if self._thread.is_busy or self._worker.is_busy:
            self._due.start()
            return
        if self._unsaved > _TOO_MANY_FOR_A_THREAD:
            job = Job("Backing up", OpenWorkspace.back_up, lambda _: None, self._warn)
            self._worker.add(self._session.ref, job)
        else:
            self._thread.request(self._session.for_thread(OpenWorkspace.back_up))
        self._unsaved = 0

    def _warn(self, problem: object) -> None:
        self._messages.notify("backup", f"Decisions are not being backed up. {problem}", "warn")

    def _finish(self) -> None:
        self._save_position()
        is_due = self._due.isActive() or self._thread.is_busy or self._worker.is_busy
        self._due.stop()
        self._thread.stop()
        self._worker.stop()
        if is_due:
            try:  # the open connection works even on a deleted file
                self._session.write("Backing up", OpenWorkspace.back_up)
            except ReviewerError as error:  # the workspace itself has the decisions
                logging.getLogger(__name__).warning("No backup was made: %s", error)
