"""Deciding a whole cause, or the selected rows, in one step."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QObject

from reviewer.gui.actions import Actions
from reviewer.gui.commands import Do
from reviewer.gui.desk import Desk
from reviewer.gui.dialogs.bulk import BulkDialog
from reviewer.gui.flows.reviewing import Reviewing
from reviewer.gui.panels.chips import filters_of
from reviewer.gui.table.view import CaseTable
from reviewer.gui.widgets import questions
from reviewer.model.history import Verdict
from reviewer.model.report import Watch
from reviewer.model.words import count
from reviewer.store.database import Database
from reviewer.workspace.review import deciding, gathering
from reviewer.workspace.review.deciding import Change

_VERDICTS = {
    Do.BULK: None,
    Do.ACCEPT_ALL: Verdict.ACCEPT,
    Do.REJECT_ALL: Verdict.REJECT,
    Do.ESCALATE_ALL: Verdict.ESCALATE,
}


class Bulk(QObject):
    def __init__(
        self, desk: Desk, actions: Actions, table: CaseTable, reviewing: Reviewing
    ) -> None:
        super().__init__(desk)
        self._desk, self._table, self._reviewing = desk, table, reviewing
        self._dialog = partial(BulkDialog, desk.window, actions)
        for do, verdict in _VERDICTS.items():
            reviewing.bind(do, partial(self._offer, verdict), reviewing.can_decide)
        reviewing.several_chosen.connect(lambda by: actions.attempt(partial(self._offer, by)))

    def _offer(self, verdict: Verdict | None) -> None:
        self._reviewing.save_note()
        if self._table.selected_count() > 1:
            self._offer_selection(verdict)
        elif self._desk.current and self._desk.current.item.reason:
            item = self._desk.current.item
            self._offer_cause(item.reason or "", item.reason_title, verdict)

    def _offer_selection(self, verdict: Verdict | None) -> None:
        desk, selected = self._desk, self._table.selected_ids()
        found = desk.find("Counting", lambda db, _: gathering.of_rows(db, selected))
        if not found.ids:
            desk.say("None of the selected cases is in the queue. Flag them to review them.")
            return
        remarks = []
        if found.decided:
            remarks.append(f"This replaces the decision on {count(found.decided, 'case')}.")
        if left := len(selected) - len(found.ids):
            remarks.append(f"It leaves out {count(left, 'clear case')}.")
        what = count(len(found.ids), "selected case")
        store = partial(self._decide, found.ids, False)
        questions.show(self._dialog(what, " ".join(remarks), found, verdict, store))

    def _offer_cause(self, code: str, title: str, verdict: Verdict | None) -> None:
        desk, query = self._desk, replace(self._desk.query, cause=code)
        found = desk.find("Counting", lambda db, _: gathering.open_in(db, query))
        if not found.ids:
            desk.say(f"No open case here has the cause “{title}”.")
            return
        remarks = []
        if desk.db.preview:
            remarks.append("A file is still being read. Cases that come later stay open.")
        if filters := [words for words, change in filters_of(desk) if "cause" not in change]:
            remarks.append(f"Only within the current filter. {'; '.join(filters)}")
        what = f"{count(len(found.ids), 'open case')}: {title}"
        store = partial(self._decide, found.ids, True)
        questions.show(self._dialog(what, " ".join(remarks), found, verdict, store))

    def _decide(self, ids: Sequence[int], by_cause: bool, verdict: Verdict, note: str) -> None:
        desk, reviewer = self._desk, self._desk.reviewer

        def change(db: Database, watch: Watch) -> Change:
            return deciding.decide(
                db, ids, verdict, reviewer, note=note or None, only_open=by_cause, watch=watch
            )

        self._reviewing.save(change, move_on=True)
        left = [cause.code for cause in desk.counts.open_causes]
        if by_cause and desk.query.cause and left and desk.query.cause not in left:
            desk.ask(cause=left[0], stay=False)
