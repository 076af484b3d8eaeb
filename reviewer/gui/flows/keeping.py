"""What is kept without being asked: backups of decisions, and the user's place."""

import logging

from PySide6.QtCore import QObject, QTimer

from reviewer.gui.desk import Desk, Notice
from reviewer.gui.table.listing import Listing
from reviewer.gui.work.jobs import Job, Jobs
from reviewer.gui.work.newest import Newest
from reviewer.model.errors import ReviewerError
from reviewer.model.query import Query
from reviewer.store import files
from reviewer.workspace import jobs
from reviewer.workspace.home import recent

_BACKUP_MS = 2000
_TOO_MANY_FOR_A_THREAD = 1000


class Keeping(QObject):
    def __init__(self, desk: Desk, listing: Listing) -> None:
        super().__init__(desk)
        self._desk, self._listing = desk, listing
        self._unsaved = 0  # cases that have changed since the last backup began
        self._due = QTimer(self, singleShot=True, interval=_BACKUP_MS)
        self._due.timeout.connect(self._back_up)
        self._thread, self._worker = Newest(self), Jobs(self)
        self._thread.failed.connect(self._warn)
        desk.written.connect(self._plan_backup)
        desk.switched.connect(self._return_to_place)
        desk.jobs.finished.connect(self._note_place)
        desk.closing.connect(self._finish)

    def _return_to_place(self) -> None:
        desk = self._desk
        if not desk.is_open:
            return
        self._identity = files.workspace_uuid(desk.db)
        visit = recent.last_visit(desk.db.path, self._identity)
        usual = Query(desk.usual_view)
        desk.query = visit.query if visit and visit.query and desk.has_cases else usual
        desk.refresh()  # drops a filter on a file that has gone
        self._listing.aim_next_at(visit.row if visit else None)
        desk.set_query(desk.query, stay=False)
        if desk.has_cases:
            recent.note(visit or recent.Visit(str(desk.db.path), self._identity))
            self._plan_backup(0)  # for what a crash may have cut short

    def _note_place(self) -> None:
        desk = self._desk
        if desk.has_cases:
            row = desk.current.id if desk.current else None
            recent.note(recent.Visit(str(desk.db.path), self._identity, desk.query, row))

    def _plan_backup(self, cases: int) -> None:
        self._unsaved += cases
        if not self._due.isActive():
            self._due.start()

    def _back_up(self) -> None:
        if self._thread.is_busy or self._worker.is_busy:
            self._due.start()
            return
        if self._unsaved > _TOO_MANY_FOR_A_THREAD:
            job = Job("Backing up", jobs.back_up, lambda _: None, self._warn)
            self._worker.add(self._desk.db.path, job)
        else:
            self._thread.request(self._desk.reading(jobs.back_up))
        self._unsaved = 0

    def _warn(self, problem: object) -> None:
        self._desk.notify(Notice("backup", f"Decisions are not being backed up. {problem}", "warn"))

    def _finish(self) -> None:
        self._note_place()
        is_due = self._due.isActive() or self._thread.is_busy or self._worker.is_busy
        self._due.stop()
        self._thread.stop()
        self._worker.stop()
        if is_due:
            try:
                self._desk.write("Backing up", jobs.back_up)  # works even on a deleted file
            except ReviewerError as error:  # the workspace itself has the decisions
                logging.getLogger(__name__).warning("No backup was made: %s", error)
