"""Deciding the case in hand, and taking it back."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from reviewer.gui.actions import Actions
from reviewer.gui.commands import Do
from reviewer.gui.dialogs.fix import FixDialog
from reviewer.gui.panels.detail import Detail
from reviewer.gui.session import Current, Notice, Session
from reviewer.gui.table.listing import Listing
from reviewer.gui.table.view import CaseTable
from reviewer.gui.widgets import questions
from reviewer.model.errors import RefusedError, ReviewerError
from reviewer.model.history import State, Verdict
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.progress import ProgressCallback
from reviewer.model.query import View
from reviewer.services import browse, review, undo_stack
from reviewer.services.review import StepResult
from reviewer.store import items, queries
from reviewer.store.database import Database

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

    def save(
        self, change: Callable[[Database, ProgressCallback], StepResult], *, move_on: bool
    ) -> StepResult:
        """The one way in which a review changes the workspace."""
        session, table = self._session, self._table
        ids, row = table.cases.ids, table.row

        def work(db: Database, on_progress: ProgressCallback) -> tuple[StepResult, int | None]:
            return change(db, on_progress), browse.next_open(db, ids, row) if move_on else None

        done, next_row = session.write("Saving", work)
        if move_on:
            table.go_to(row if next_row is None else next_row)
        self._tell(done, Do.UNDO, is_last=move_on and next_row is None)
        return done

    def save_note(self) -> None:
        current, note, reviewer = self._session.current, self._note.draft, self._session.reviewer
        if current is None or note is None or self._session.is_waiting:
            return

        def change(db: Database, on_progress: ProgressCallback) -> StepResult:
            if current.item.state is None:  # only the queue keeps notes
                review.flag(db, [current.id], reviewer, on_progress=on_progress)
            return review.set_note(db, current.id, note, reviewer, on_progress=on_progress)

        self.save(change, move_on=False)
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

    def _chosen(self) -> Sequence[int]:
        ids, current = self._table.selected_ids(), self._session.current
        return ids if len(ids) > 1 or current is None else [current.id]

    def _give(self, verdict: Verdict) -> None:
        if self._table.selected_count() > 1:
            self.several_chosen.emit(verdict)
        elif self._session.current:
            self._decide(self._session.current, verdict, self._note.draft)

    def _decide(
        self, on: Current, verdict: Verdict, note: str | None, fix: JsonObject | None = None
    ) -> None:
        seen, reviewer = {event.id for event in on.item.history}, self._session.reviewer

        def change(db: Database, on_progress: ProgressCallback) -> StepResult:
            return review.decide(
                db,
                [on.id],
                verdict,
                reviewer,
                note=note,
                fix=fix,
                seen=seen,
                on_progress=on_progress,
            )

        self.save(change, move_on=True)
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
            if current.evaluator is None:
                raise RefusedError(f"A fix needs {current.item.evaluator}, which is not installed.")
            store = partial(self._decide, current, Verdict.FIX)
            note = self._note.exact()
            questions.show(
                FixDialog(self._session.window, current.item, current.evaluator, note, store)
            )

    def _reopen(self) -> None:
        ids, reviewer = self._chosen(), self._session.reviewer
        self.save(
            lambda db, on_progress: review.reopen(db, ids, reviewer, on_progress=on_progress),
            move_on=False,
        )

    def _flag(self) -> None:
        ids, reviewer, current = self._chosen(), self._session.reviewer, self._session.current
        flagged = not (current and current.item.flagged)

        def change(db: Database, on_progress: ProgressCallback) -> StepResult:
            return review.flag(db, ids, reviewer, flagged=flagged, on_progress=on_progress)

        self.save(change, move_on=False)

    def _reverse(
        self, reverse: Callable[[Database, str, ProgressCallback], StepResult], back: Do
    ) -> None:
        session, reviewer = self._session, self._session.reviewer
        try:
            done = session.write(
                "Saving", lambda db, on_progress: reverse(db, reviewer, on_progress)
            )
        except RefusedError as nothing_there:
            session.say(str(nothing_there))
            return
        self._tell(done, back)
        session.notify(Notice("merge", ""))  # it may be the step that was taken back
        ids = queries.with_key(session.db, done.key) if done.key else []
        if ids and not self._listing.go_to_id(ids[0]):
            item = items.item(session.db, ids[0])
            self._listing.aim_next_at(ids[0])
            session.ask(cause=item.reason if item and session.query.cause else None)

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
        session.written.emit(done.cases)
