"""Deciding a whole cause, or the selected rows, in one step."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject

from reviewer.gui.actions import Actions
from reviewer.gui.commands import Do
from reviewer.gui.controllers.case_review import Reviewing
from reviewer.gui.dialogs.bulk import BulkDialog
from reviewer.gui.panels.chips import filters_of
from reviewer.gui.session import Session
from reviewer.gui.table.view import CaseTable
from reviewer.gui.widgets import questions
from reviewer.model.changes import CaseKey, Decide
from reviewer.model.history import Verdict
from reviewer.model.words import count
from reviewer.services import selection

_VERDICTS = {
    Do.BULK: None,
    Do.ACCEPT_ALL: Verdict.ACCEPT,
    Do.REJECT_ALL: Verdict.REJECT,
    Do.ESCALATE_ALL: Verdict.ESCALATE,
}


class Bulk(QObject):
    def __init__(
        self, session: Session, actions: Actions, table: CaseTable, reviewing: Reviewing
    ) -> None:
        super().__init__(session)
        self._session, self._table, self._reviewing = session, table, reviewing
        self._dialog = partial(BulkDialog, session.window, actions)
        for do, verdict in _VERDICTS.items():
            reviewing.bind(do, partial(self._offer, verdict), reviewing.can_decide)
        reviewing.several_chosen.connect(lambda by: actions.attempt(partial(self._offer, by)))

    def _offer(self, verdict: Verdict | None) -> None:
        self._reviewing.save_note()
        if self._table.selected_count() > 1:
            self._offer_selection(verdict)
        elif self._session.current and self._session.current.item.reason:
            item = self._session.current.item
            self._offer_cause(item.reason or "", item.reason_title, verdict)

    def _offer_selection(self, verdict: Verdict | None) -> None:
        session, selected = self._session, self._table.selected_ids()
        found = session.find(
            "Counting", lambda ws, told: selection.queued_among(ws, selected, told)
        )
        if not found.cases:
            session.say("None of the selected cases is in the queue. Flag them to review them.")
            return
        remarks = []
        if found.decided:
            remarks.append(f"This replaces the decision on {count(found.decided, 'case')}.")
        if left := len(selected) - len(found.cases):
            remarks.append(f"It leaves out {count(left, 'clear case')}.")
        what = count(len(found.cases), "selected case")
        store = partial(self._decide, found.cases, False)
        questions.show(self._dialog(what, " ".join(remarks), found, verdict, store))

    def _offer_cause(self, code: str, title: str, verdict: Verdict | None) -> None:
        session, query = self._session, self._session.query.where(cause=code)
        found = session.find("Counting", lambda ws, told: selection.open_in(ws, query, told))
        if not found.cases:
            session.say(f"No open case here has the cause “{title}”.")
            return
        remarks, shown = [], session.query.value("cause")
        if session.ws.loading_run:
            remarks.append("A file is still being read. Cases that come later stay open.")
        if filters := [
            words for words, rest in filters_of(session) if rest.value("cause") == shown
        ]:
            remarks.append(f"Only within the current filter. {'; '.join(filters)}")
        what = f"{count(len(found.cases), 'open case')}: {title}"
        store = partial(self._decide, found.cases, True)
        questions.show(self._dialog(what, " ".join(remarks), found, verdict, store))

    def _decide(
        self, cases: Sequence[CaseKey], by_cause: bool, verdict: Verdict, note: str
    ) -> None:
        session, change = self._session, Decide(verdict, note or None, only_open=by_cause)
        self._reviewing.apply(cases, change, move_on=True)
        left = [cause.code for cause in session.counts.open_causes]
        if (
            by_cause
            and session.query.value("cause")
            and left
            and session.query.value("cause") not in left
        ):
            session.ask(cause=left[0], stay=False)
