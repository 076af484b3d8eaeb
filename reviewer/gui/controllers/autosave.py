"""What is kept without being asked: backups of decisions, and the user's place."""

import logging

from PySide6.QtCore import QObject, QTimer

from reviewer.gui.session import Notice, Session
from reviewer.gui.table.listing import Listing
from reviewer.gui.work.jobs import Job, Jobs
from reviewer.gui.work.latest_request import LatestRequest
from reviewer.model.errors import ReviewerError
from reviewer.model.query import Query
from reviewer.services.user_data import recent
from reviewer.services.workspaces import OpenWorkspace

_BACKUP_MS = 2000
_TOO_MANY_FOR_A_THREAD = 1000


class Keeping(QObject):
    def __init__(self, session: Session, listing: Listing) -> None:
        super().__init__(session)
        self._session, self._listing = session, listing
        self._unsaved = 0  # cases that have changed since the last backup began
        self._due = QTimer(self, singleShot=True, interval=_BACKUP_MS)
        self._due.timeout.connect(self._back_up)
        self._thread, self._worker = LatestRequest(self), Jobs(self)
        self._thread.failed.connect(self._warn)
        session.written.connect(self._plan_backup)
        session.switched.connect(self._return_to_place)
        session.jobs.finished.connect(self._note_place)
        session.closing.connect(self._finish)

    def _return_to_place(self) -> None:
        session = self._session
        if not session.is_open:
            return
        self._identity = session.ws.identity
        visit = recent.last_visit(session.ws.path, self._identity)
        usual = Query(session.usual_view)
        last = visit.last_query if visit and session.has_cases else None
        session.query = last or usual
        session.refresh()  # drops a filter on a file that has gone
        self._listing.aim_next_at(visit.row if visit else None)
        session.set_query(session.query, stay=False)
        if session.has_cases:
            recent.note(visit or recent.Visit(str(session.ws.path), self._identity))
            self._plan_backup(0)  # for what a crash may have cut short

    def _note_place(self) -> None:
        session = self._session
        if session.has_cases:
            row = session.current.row if session.current else None
            recent.note(
                recent.Visit(str(session.ws.path), self._identity, session.query.to_json(), row)
            )

    def _plan_backup(self, cases: int) -> None:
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
            self._thread.request(self._session.reading(OpenWorkspace.back_up))
        self._unsaved = 0

    def _warn(self, problem: object) -> None:
        self._session.notify(
            Notice("backup", f"Decisions are not being backed up. {problem}", "warn")
        )

    def _finish(self) -> None:
        self._note_place()
        is_due = self._due.isActive() or self._thread.is_busy or self._worker.is_busy
        self._due.stop()
        self._thread.stop()
        self._worker.stop()
        if is_due:
            try:
                self._session.write(
                    "Backing up", OpenWorkspace.back_up
                )  # works even on a deleted file
            except ReviewerError as error:  # the workspace itself has the decisions
                logging.getLogger(__name__).warning("No backup was made: %s", error)
