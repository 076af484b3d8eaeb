"""Deciding the case in hand, and taking it back."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from reviewer.gui.actions import Actions
from reviewer.gui.commands import Do
from reviewer.gui.dialogs.fix import FixDialog
from reviewer.gui.panels.detail import Detail
from reviewer.gui.session import Notice, Session
from reviewer.gui.table.listing import Listing
from reviewer.gui.table.view import CaseTable
from reviewer.gui.widgets import questions
from reviewer.model.changes import CaseKey, Change, Decide, Flag, Reopen, SetNote
from reviewer.model.errors import RefusedError, ReviewerError
from reviewer.model.history import State, Verdict
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.progress import ProgressCallback
from reviewer.model.query import View
from reviewer.services import browse, review, selection, undo_stack
from reviewer.services.browse import CaseDetails
from reviewer.services.review import StepResult
from reviewer.services.workspaces import OpenWorkspace

VERDICTS = {Do.ACCEPT: Verdict.ACCEPT, Do.REJECT: Verdict.REJECT, Do.ESCALATE: Verdict.ESCALATE}


class Reviewing(QObject):
    several_chosen = Signal(object)  # the verdict that was asked for while several rows were

    def __init__(
        self, session: Session, actions: Actions, table: CaseTable, listing: Listing, detail: Detail
    ) -> None:
        super().__init__(session)
        self._session, self._actions, self._table = session, actions, table
        self._listing, self._detail, self._note = listing, detail, detail.bar.note
        self._may_lose_note = False
        for do, verdict in VERDICTS.items():
            self.bind(do, partial(self._give, verdict), self.can_decide)
        self.bind(Do.FIX, self._fix, self._is_queued)
        actions.bind(Do.NOTE, self._note.begin, lambda: session.current)
        self.bind(Do.PRECEDENT, self._follow_precedent, lambda: detail.related.precedent)
        self.bind(Do.REOPEN, self._reopen, self._can_reopen)
        self.bind(Do.FLAG, self._flag, lambda: session.current)
        actions.bind(
            Do.UNDO, partial(self._reverse, undo_stack.undo, Do.REDO), lambda: session.is_open
        )
        actions.bind(
            Do.REDO, partial(self._reverse, undo_stack.redo, Do.UNDO), lambda: session.is_open
        )
        self._note.finished.connect(lambda: actions.attempt(self.save_note))

    def bind(self, do: Do, act: Callable[[], object], when: Callable[[], object]) -> None:
        """A key that follows a slow search or sort was not meant for the rows that it replaces."""

        def unless_outdated() -> None:
            if self._listing.is_outdated:
                self._session.say("Nothing was changed: the new list is not ready yet.")
            else:
                act()

        self._actions.bind(do, unless_outdated, when)

    def can_decide(self) -> bool:
        return self._is_queued() or self._table.selected_count() > 1

    def apply(self, cases: Sequence[CaseKey], change: Change, *, move_on: bool) -> None:
        session, table = self._session, self._table
        ids, row = table.cases.ids, table.row

        def work(ws: OpenWorkspace, on_progress: ProgressCallback) -> tuple[StepResult, int | None]:
            done = review.apply_to_all(ws, cases, change, on_progress)
            return done, browse.next_open(ws, ids, row) if move_on else None

        done, next_row = session.write("Saving", work)
        if move_on:
            table.go_to(row if next_row is None else next_row)
        self._tell(done, Do.UNDO, is_last=move_on and next_row is None)

    def save_note(self) -> None:
        current, note = self._session.current, self._note.draft
        if current and note is not None and not self._session.is_waiting:
            self.apply([current.key], SetNote(note), move_on=False)
            self._note.drop_draft(current.item.key)

    def may_leave(self, leave: Callable[[], object]) -> bool:
        """Saves the note that is being typed, or else asks whether to lose it."""
        try:
            if not self._may_lose_note:
                self.save_note()
        except ReviewerError as error:

            def anyway() -> None:
                self._may_lose_note = True
                leave()

            asked = f"Your note could not be saved. {error}"
            questions.confirm(self._session.window, "Lose the note?", asked, "&Quit anyway", anyway)
            return False
        return True

    def _is_queued(self) -> bool:
        return bool(self._session.current and self._session.current.item.state)

    def _can_reopen(self) -> bool:
        state = self._session.current and self._session.current.item.state
        return state in (State.DECIDED, State.CONFLICT) or self._table.selected_count() > 1

    def _chosen(self) -> Sequence[CaseKey]:
        ids, current = self._table.selected_ids(), self._session.current
        if current and len(ids) <= 1:
            return [current.key]
        return self._session.find("Counting", lambda ws, told: selection.keys_of(ws, ids, told))

    def _give(self, verdict: Verdict) -> None:
        if self._table.selected_count() > 1:
            self.several_chosen.emit(verdict)
        elif self._session.current:
            self._decide(self._session.current, verdict, self._note.draft)

    def _decide(
        self, on: CaseDetails, verdict: Verdict, note: str | None, fix: JsonObject | None = None
    ) -> None:
        seen = {event.id for event in on.item.history}
        self.apply([on.key], Decide(verdict, note, fix, seen=seen), move_on=True)
        self._note.drop_draft(on.item.key)
        if self._note.hasFocus():
            self._table.setFocus()

    def _follow_precedent(self) -> None:
        precedent, current = self._detail.related.precedent, self._session.current
        if current and precedent and (decision := precedent.decision):
            note = self._note.draft or decision.note or None
            self._decide(current, decision.verdict, note, decision.fix)

    def _fix(self) -> None:
        if current := self._session.current:
            evaluator = current.needed_evaluator()
            store = partial(self._decide, current, Verdict.FIX)
            note = self._note.exact()
            questions.show(FixDialog(self._session.window, current.item, evaluator, note, store))

    def _reopen(self) -> None:
        self.apply(self._chosen(), Reopen(), move_on=False)

    def _flag(self) -> None:
        current = self._session.current
        self.apply(self._chosen(), Flag(not (current and current.item.flagged)), move_on=False)

    def _reverse(
        self, reverse: Callable[[OpenWorkspace, ProgressCallback], StepResult], back: Do
    ) -> None:
        session = self._session
        try:
            done = session.write("Saving", reverse)
        except RefusedError as nothing_there:
            session.say(str(nothing_there))
            return
        self._tell(done, back)
        session.notify(Notice("merge", ""))  # it may be the step that was taken back
        ids = browse.rows_with_key(session.ws, done.key) if done.key else []
        if ids and not self._listing.go_to_id(ids[0]):
            case = browse.case_at(session.ws, ids[0])
            self._listing.aim_next_at(ids[0])
            session.ask(cause=case.item.reason if case and session.query.value("cause") else None)

    def _tell(self, done: StepResult, back: Do, *, is_last: bool = False) -> None:
        session, key = self._session, self._actions.key(back)
        session.notify(Notice("problem", ""))
        session.refresh()
        parts = [done.summary, "saved", *([f"{key} to {back.words.lower()}"] if key else [])]
        if is_last:
            left = session.whole.of(View.OPEN)
            rest = f"{left:,} still open outside that list"
            parts.append(rest if left else "the whole queue is decided")
        session.say("  ·  ".join(parts))
