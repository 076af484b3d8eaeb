"""Deciding the current case, the selected rows or a whole cause, and undoing that."""

from collections.abc import Sequence
from functools import partial

from reviewer.gui.actions import Handler
from reviewer.gui.commands import Command
from reviewer.gui.controllers import Context, Controller
from reviewer.gui.controllers.case_repair import RepairController
from reviewer.gui.controllers.standing import StandingController
from reviewer.gui.dialogs.bulk import VERDICT_COMMANDS, BulkDialog
from reviewer.gui.dialogs.fix import FixDialog
from reviewer.gui.messages import ERROR_TOPIC
from reviewer.gui.panels.detail import DetailPanel
from reviewer.gui.session import Operation
from reviewer.gui.table.row_loader import RowLoader
from reviewer.gui.table.view import CaseTable
from reviewer.gui.widgets import questions
from reviewer.model.changes import AddComment, CaseKey, Change, Decide, Flag, Reopen, SetNote
from reviewer.model.display import one_line
from reviewer.model.errors import RefusedError, ReviewerError
from reviewer.model.history import Origin, State, Verdict
from reviewer.model.item import Item
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.progress import ProgressCallback
from reviewer.model.query import Query, View
from reviewer.model.words import count
from reviewer.services import browse, review, selection, undo_stack
from reviewer.services.browse import CaseDetails
from reviewer.services.review import StepResult
from reviewer.services.selection import BulkSelection
from reviewer.services.workspaces import OpenWorkspace

_SWAP_TOPIC = "swapped"
_BULK_VERDICTS = {
    Command.BULK: None,
    Command.ACCEPT_ALL: Verdict.ACCEPT,
    Command.REJECT_ALL: Verdict.REJECT,
    Command.ESCALATE_ALL: Verdict.ESCALATE,
}


class ReviewController(Controller):
    def __init__(
        self, context: Context, table: CaseTable, row_loader: RowLoader, detail: DetailPanel
    ) -> None:
        super().__init__(context)
        actions, state = context.actions, context.state
        self._table = table
        self._row_loader, self._detail, self._note = row_loader, detail, detail.bar.note
        self._may_lose_note = self._has_announced_swap = False
        for command, verdict in VERDICT_COMMANDS.items():
            self._bind(command, partial(self._decide_current, verdict), self._can_decide)
        for command, default in _BULK_VERDICTS.items():
            self._bind(command, partial(self._decide_in_bulk, default), self._can_decide)
        self._standing = StandingController(context, partial(self._save, move_on=False))
        self._repairs = RepairController(context, table, self._save_bulk, self._standing)
        self._bind(Command.FIX, self._fix, self._can_decide)
        self._bind(Command.REPAIR, self._repair, self._can_decide)
        actions.bind(Command.NOTE, self._note.begin, lambda: state.current)
        self._bind(Command.PRECEDENT, self._follow_precedent, lambda: detail.related.offered)
        self._bind(Command.REOPEN, self._reopen, self._can_reopen)
        self._bind(Command.FLAG, self._flag, lambda: state.current)
        undo = partial(self._reverse, undo_stack.undo, Command.REDO)
        redo = partial(self._reverse, undo_stack.redo, Command.UNDO)
        actions.bind(Command.UNDO, undo, lambda: state.is_open)
        actions.bind(Command.REDO, redo, lambda: state.is_open)
        use_side = actions.guarded(lambda at: self._unless_outdated(partial(self._use_side, at)))
        detail.output.conflict.chosen.connect(use_side)
        self._note.finished.connect(actions.guarded(self.save_note))
        state.current_changed.connect(self._announce_swap)
        state.swap_accepted.connect(self._dismiss_swap)

    def _announce_swap(self) -> None:
        before, now = self._state.swapped_out, self._state.current
        if before is None or now is None:
            if self._has_announced_swap:
                self._dismiss_swap()
            return
        old, new = (one_line(case.item.label, 60) for case in (before, now))
        what = f"{old} has changed" if old == new else f"{new} has taken the place of {old}"
        text = f"The cases were read or checked again, and {what}."
        if self._note.case != now:
            text += " The note that you are typing stays with the case that it was begun on."
        self._has_announced_swap = True
        self._messages.notify(_SWAP_TOPIC, text, "warn")

    def _dismiss_swap(self) -> None:
        self._has_announced_swap = False
        self._messages.dismiss(_SWAP_TOPIC)

    def _bind(self, command: Command, act: Handler, when: Handler) -> None:
        self._actions.bind(command, partial(self._unless_outdated, act), when)

    def _unless_outdated(self, act: Handler) -> None:
        """Ignores the key while a slow search or sort is replacing the rows on screen.

        So is the first key after a reload has swapped the case: it was meant for the other.
        """
        if self._row_loader.is_outdated:
            self._messages.show_status("Nothing was changed: the new list is not ready yet.")
        elif self._state.swapped_out:
            self._state.accept_current()
            self._messages.show_status(
                "Nothing was changed: a reload has put another case on screen. "
                "Read it, then press the key again."
            )
        else:
            act()

    def _can_decide(self) -> bool:
        return self._is_queued() or self._table.selected_count() > 1

    def apply(self, cases: Sequence[CaseKey], change: Change, *, move_on: bool) -> None:
        self._save(lambda ws, report: review.apply_to_all(ws, cases, change, report), move_on)

    def _save(self, step: Operation[StepResult], move_on: bool) -> None:
        session, table = self._session, self._table
        ids, row, view = table.cases.ids, table.row, self._state.query.view

        def work(ws: OpenWorkspace, on_progress: ProgressCallback) -> tuple[StepResult, int | None]:
            done = step(ws, on_progress)
            find = browse.next_escalated if view is View.ESCALATED else browse.next_open
            return done, find(ws, ids, row) if move_on else None

        done, next_row = session.write("Saving", work)
        if move_on:
            table.go_to(row if next_row is None else next_row)
        is_last, has_moved = move_on and next_row is None, table.row != row
        self._show_result(done, Command.UNDO, is_last=is_last, has_moved=has_moved)

    def save_note(self) -> None:
        case, note = self._note.case, self._note.draft
        if case and note is not None and not self._session.is_waiting:
            is_comment = case.own_note(self._state.reviewer) is None
            if note.strip() or not is_comment:
                change = AddComment(note) if is_comment else SetNote(note)
                self.apply([case.key], change, move_on=False)
            self._note.drop_draft(case)

    def may_leave(self, leave: Handler) -> bool:
        """Saves the note that is being typed, or else asks whether to lose it."""
        try:
            if not self._may_lose_note:
                self.save_note()
        except ReviewerError as error:

            def anyway() -> None:
                self._may_lose_note = True
                leave()

            question = f"Your note could not be saved. To keep it, cancel and copy it.\n\n{error}"
            questions.confirm(self._window, "Lose the note?", question, "&Quit anyway", anyway)
            return False
        return True

    def _is_queued(self) -> bool:
        return bool(self._state.current and self._state.current.item.state)

    def _can_reopen(self) -> bool:
        review_state = self._state.current and self._state.current.item.state
        return review_state in (State.DECIDED, State.CONFLICT) or self._table.selected_count() > 1

    def _selected_cases(self) -> Sequence[CaseKey]:
        ids, current = self._table.selected_ids(), self._state.current
        if current and len(ids) <= 1:
            return [current.key]
        return self._session.read("Counting", selection.keys_of, ids)

    def _decide_current(self, verdict: Verdict) -> None:
        if self._table.selected_count() > 1:
            self._decide_in_bulk(verdict)
        elif self._state.current:
            self._decide(self._state.current, verdict, self._note.draft_of(self._state.current))

    def _decide(
        self, on: CaseDetails, verdict: Verdict, note: str | None, fix: JsonObject | None = None
    ) -> None:
        seen = {event.id for event in on.item.history}
        self.apply([on.key], Decide(verdict, note, fix, seen=seen), move_on=True)
        self._note.drop_draft(on)
        if on.item.reason and fix is None and not self._state.query.value("audit"):
            self._standing.offer_after_last(on.item.reason, on.item.reason_title, verdict)
        if self._note.hasFocus():
            self._table.setFocus()

    def _decide_in_bulk(self, verdict: Verdict | None) -> None:
        self.save_note()
        if self._table.selected_count() > 1:
            self._ask_about_selection(verdict)
        elif self._state.current and self._state.current.item.reason:
            self._ask_about_cause(self._state.current.item, verdict)

    def _ask_about_selection(self, verdict: Verdict | None) -> None:
        selected, remarks = self._table.selected_ids(), []
        found = self._session.read("Counting", selection.queued_among, selected)
        if not found.cases:
            text = "None of the selected cases is in the queue. Flag them to review them."
            self._messages.show_status(text)
            return
        if found.decided:
            remarks.append(f"This replaces the decision on {count(found.decided, 'case')}.")
        if left := len(selected) - len(found.cases):
            remarks.append(f"It leaves out {count(left, 'clear case')}.")
        heading = count(len(found.cases), "selected case")
        dialog = BulkDialog(self._window, self._actions, heading, remarks, found, verdict)
        dialog.open_with(partial(self._decide_all, found, None, ""))

    def _ask_about_cause(self, item: Item, verdict: Verdict | None) -> None:
        query, remarks = self._state.query.where(cause=item.reason), self._state.scope_remarks()
        found = self._session.read("Counting", selection.open_in, query)
        if not found.cases:
            self._messages.show_status(f"No open case here has the cause “{item.reason_title}”.")
            return
        heading = f"{count(len(found.cases), 'open case')}: {item.reason_title}"
        why_not = self._standing.why_not(query)
        dialog = BulkDialog(self._window, self._actions, heading, remarks, found, verdict, why_not)
        dialog.open_with(partial(self._decide_all, found, query, item.reason_title))

    def _decide_all(
        self,
        found: BulkSelection,
        query: Query | None,
        title: str,
        verdict: Verdict,
        note: str,
        stands: bool,
    ) -> None:
        """`query` lists the cases of a cause, unless they were selected by hand."""
        if query and stands:
            self._save_bulk(self._standing.step(query, verdict, note), True)
            return
        by_cause = query is not None
        change = Decide(verdict, note or None, only_open=by_cause, origin=Origin.BULK)
        decide = partial(review.apply_to_all, cases=found.cases, change=change, as_of=found.as_of)
        self._save_bulk(lambda ws, report: decide(ws, on_progress=report), by_cause)
        if query:
            self._standing.offer(query, title, verdict, note)

    def _save_bulk(self, step: Operation[StepResult], by_cause: bool) -> None:
        """A cause that has no open case left gives way to the next."""
        self._save(step, move_on=True)
        left = [cause.code for cause in self._state.counts.open_causes]
        shown = self._state.query.value("cause")
        if by_cause and shown and left and shown not in left:
            self._state.update_query(cause=left[0], stay=False)

    def _follow_precedent(self) -> None:
        decision, current = self._detail.related.offered, self._state.current
        if current and decision:
            is_own = decision.reviewer == self._state.reviewer
            note = self._note.draft_of(current) or (decision.note if is_own else "") or None
            self._decide(current, decision.verdict, note, decision.fix)

    def _use_side(self, at: int) -> None:
        """Settle the conflict on screen. The note stays its author's, as their comment."""
        if (current := self._state.current) and at < len(current.item.conflict):
            side = current.item.conflict[at]
            self._table.setFocus()
            self._decide(current, side.verdict, self._note.draft_of(current), side.fix)

    def _fix(self) -> None:
        if self._table.selected_count() > 1:
            self._repair()
        elif current := self._state.current:
            evaluator = current.needed_evaluator()

            def store(note: str, fix: JsonObject) -> None:
                self._decide(current, Verdict.FIX, note, fix)
                self._repairs.look_for_offer(current.item, evaluator, fix["input"])

            note, context = self._note.exact(), self._state.context()
            titles = context.field_titles if context else {}
            questions.show(FixDialog(self._window, current.item, evaluator, titles, note, store))

    def _repair(self) -> None:
        self.save_note()
        self._repairs.repair()

    def _reopen(self) -> None:
        self.apply(self._selected_cases(), Reopen(), move_on=False)

    def _flag(self) -> None:
        is_flagged = self._state.current and self._state.current.item.flagged
        self.apply(self._selected_cases(), Flag(not is_flagged), move_on=False)

    def _reverse(self, reverse: Operation[StepResult], back: Command) -> None:
        session, state = self._session, self._state
        try:
            done = session.write("Saving", reverse)
        except RefusedError as error:
            self._messages.show_status(str(error))
            return
        self._show_result(done, back)
        self._standing.withdraw_offer()
        self._messages.dismiss("merge")  # the merge may be the step that was undone
        ids = browse.rows_with_key(session.ws, done.key) if done.key else []
        if ids and not self._row_loader.go_to_id(ids[0]):
            case = state.case_at(ids[0])
            self._row_loader.select_after_next_query(ids[0])
            cause = case.item.reason if case and state.query.value("cause") else None
            state.update_query(cause=cause)

    def _show_result(
        self, done: StepResult, back: Command, *, is_last: bool = False, has_moved: bool = False
    ) -> None:
        state, key = self._state, self._actions.key(back)
        self._messages.dismiss(ERROR_TOPIC)
        self._repairs.withdraw_offer()
        state.refresh(keep_current=has_moved)  # that case was read after the commit
        parts = [done.summary, "saved", *([f"{key} to {back.words.lower()}"] if key else [])]
        if is_last:
            left = state.totals.of(View.OPEN)
            rest = f"{left:,} still open outside that list"
            waiting = f", {state.totals.escalated:,} escalated" * bool(state.totals.escalated)
            parts.append(rest if left else f"the whole queue is decided{waiting}")
        self._messages.show_status("  ·  ".join(parts))
