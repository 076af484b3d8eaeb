"""Deciding the case in hand, and taking it back."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from reviewer.gui.actions import Actions
from reviewer.gui.commands import Do
from reviewer.gui.desk import Current, Desk, Notice
from reviewer.gui.dialogs.fix import FixDialog
from reviewer.gui.panels.detail import Detail
from reviewer.gui.table.listing import Listing
from reviewer.gui.table.view import CaseTable
from reviewer.gui.widgets import questions
from reviewer.model.errors import RefusedError, ReviewerError
from reviewer.model.history import State, Verdict
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.report import Watch
from reviewer.store import items, views
from reviewer.store.database import Database
from reviewer.workspace.review import browsing, deciding, undoing
from reviewer.workspace.review.deciding import Change

VERDICTS = {Do.ACCEPT: Verdict.ACCEPT, Do.REJECT: Verdict.REJECT, Do.ESCALATE: Verdict.ESCALATE}


class Reviewing(QObject):
    several_chosen = Signal(object)  # the verdict that was asked for while several rows were

    def __init__(
        self, desk: Desk, actions: Actions, table: CaseTable, listing: Listing, detail: Detail
    ) -> None:
        super().__init__(desk)
        self._desk, self._actions, self._table = desk, actions, table
        self._listing, self._detail, self._note = listing, detail, detail.bar.note
        self._may_lose_note = False
        for do, verdict in VERDICTS.items():
            self.bind(do, partial(self._give, verdict), self.can_decide)
        self.bind(Do.FIX, self._fix, self._is_queued)
        actions.bind(Do.NOTE, self._note.begin, lambda: desk.current)
        self.bind(Do.PRECEDENT, self._follow_precedent, lambda: detail.related.precedent)
        self.bind(Do.REOPEN, self._reopen, self._can_reopen)
        self.bind(Do.FLAG, self._flag, lambda: desk.current)
        actions.bind(Do.UNDO, partial(self._reverse, undoing.undo, Do.REDO), lambda: desk.is_open)
        actions.bind(Do.REDO, partial(self._reverse, undoing.redo, Do.UNDO), lambda: desk.is_open)
        self._note.finished.connect(lambda: actions.attempt(self.save_note))

    def bind(self, do: Do, act: Callable[[], object], when: Callable[[], object]) -> None:
        """A key that follows a slow search or sort was not meant for the rows that it replaces."""

        def unless_outdated() -> None:
            if self._listing.is_outdated:
                self._desk.say("Nothing was changed: the new list is not ready yet.")
            else:
                act()

        self._actions.bind(do, unless_outdated, when)

    def can_decide(self) -> bool:
        return self._is_queued() or self._table.selected_count() > 1

    def save(self, change: Callable[[Database, Watch], Change], *, move_on: bool) -> Change:
        """The one way in which a review changes the workspace."""
        desk, table = self._desk, self._table
        ids, row = table.cases.ids, table.row

        def work(db: Database, watch: Watch) -> tuple[Change, int | None]:
            return change(db, watch), browsing.next_open(db, ids, row) if move_on else None

        done, next_row = desk.write("Saving", work)
        if move_on:
            table.go_to(row if next_row is None else next_row)
        self._tell(done, Do.UNDO, is_last=move_on and next_row is None)
        return done

    def save_note(self) -> None:
        current, note, reviewer = self._desk.current, self._note.draft, self._desk.reviewer
        if current is None or note is None or self._desk.is_waiting:
            return

        def change(db: Database, watch: Watch) -> Change:
            if current.item.state is None:  # only the queue keeps notes
                deciding.flag(db, [current.id], reviewer, watch=watch)
            return deciding.set_note(db, current.id, note, reviewer, watch=watch)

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
            questions.confirm(self._desk.window, "Lose the note?", asked, "&Quit anyway", anyway)
            return False
        return True

    def _is_queued(self) -> bool:
        return bool(self._desk.current and self._desk.current.item.state)

    def _can_reopen(self) -> bool:
        state = self._desk.current and self._desk.current.item.state
        return state in (State.DECIDED, State.CONFLICT) or self._table.selected_count() > 1

    def _chosen(self) -> Sequence[int]:
        ids, current = self._table.selected_ids(), self._desk.current
        return ids if len(ids) > 1 or current is None else [current.id]

    def _give(self, verdict: Verdict) -> None:
        if self._table.selected_count() > 1:
            self.several_chosen.emit(verdict)
        elif self._desk.current:
            self._decide(self._desk.current, verdict, self._note.draft)

    def _decide(
        self, on: Current, verdict: Verdict, note: str | None, fix: JsonObject | None = None
    ) -> None:
        seen, reviewer = {event.id for event in on.item.history}, self._desk.reviewer

        def change(db: Database, watch: Watch) -> Change:
            return deciding.decide(
                db, [on.id], verdict, reviewer, note=note, fix=fix, seen=seen, watch=watch
            )

        self.save(change, move_on=True)
        self._note.drop_draft(on.item.key)
        if self._note.hasFocus():
            self._table.setFocus()

    def _follow_precedent(self) -> None:
        precedent, current = self._detail.related.precedent, self._desk.current
        if current and precedent and (decision := precedent.decision):
            note = self._note.draft or decision.note or None
            self._decide(current, decision.verdict, note, decision.fix)

    def _fix(self) -> None:
        if current := self._desk.current:
            if current.evaluator is None:
                raise RefusedError(f"A fix needs {current.item.evaluator}, which is not installed.")
            store = partial(self._decide, current, Verdict.FIX)
            note = self._note.exact()
            questions.show(
                FixDialog(self._desk.window, current.item, current.evaluator, note, store)
            )

    def _reopen(self) -> None:
        ids, reviewer = self._chosen(), self._desk.reviewer
        self.save(lambda db, watch: deciding.reopen(db, ids, reviewer, watch=watch), move_on=False)

    def _flag(self) -> None:
        ids, reviewer, current = self._chosen(), self._desk.reviewer, self._desk.current
        flagged = not (current and current.item.flagged)

        def change(db: Database, watch: Watch) -> Change:
            return deciding.flag(db, ids, reviewer, flagged=flagged, watch=watch)

        self.save(change, move_on=False)

    def _reverse(self, reverse: Callable[[Database, str, Watch], Change], back: Do) -> None:
        desk, reviewer = self._desk, self._desk.reviewer
        try:
            done = desk.write("Saving", lambda db, watch: reverse(db, reviewer, watch))
        except RefusedError as nothing_there:
            desk.say(str(nothing_there))
            return
        self._tell(done, back)
        desk.notify(Notice("merge", ""))  # it may be the step that was taken back
        ids = views.with_key(desk.db, done.key) if done.key else []
        if ids and not self._listing.go_to_id(ids[0]):
            item = items.item(desk.db, ids[0])
            self._listing.aim_next_at(ids[0])
            desk.ask(cause=item.reason if item and desk.query.cause else None)

    def _tell(self, done: Change, back: Do, *, is_last: bool = False) -> None:
        desk, key = self._desk, self._actions.key(back)
        desk.notify(Notice("problem", ""))
        desk.refresh()
        parts = [done.summary, "saved", *([f"{key} to {back.words.lower()}"] if key else [])]
        if is_last:
            is_done = desk.whole.queued == desk.whole.decided
            parts.append(
                "the whole queue is decided"
                if is_done
                else f"{desk.whole.queued - desk.whole.decided:,} still open outside that list"
            )
        desk.say("  ·  ".join(parts))
        desk.written.emit(done.cases)
