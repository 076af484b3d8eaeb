"""Repairing a cause or the selected rows, and offering that after a fix by hand."""

from collections.abc import Callable, Sequence
from functools import partial

from reviewer.evaluators import Evaluator
from reviewer.evaluators.repairs import describe
from reviewer.gui.commands import Command
from reviewer.gui.controllers import Context, Controller
from reviewer.gui.controllers.standing import StandingController
from reviewer.gui.dialogs.repair import RepairDialog
from reviewer.gui.session import Operation
from reviewer.gui.table.view import CaseTable
from reviewer.gui.widgets import questions
from reviewer.gui.work.latest_request import LatestRequest
from reviewer.model.item import Item
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.progress import ProgressCallback
from reviewer.model.query import Query
from reviewer.model.repair import SUGGESTED, Repair
from reviewer.model.words import count
from reviewer.services import repair_offers, repairs
from reviewer.services.repair_offers import Offer
from reviewer.services.repairs import RepairPreview
from reviewer.services.review import StepResult

_OFFER_TOPIC = "repair"


class RepairController(Controller):
    def __init__(
        self,
        context: Context,
        table: CaseTable,
        save_step: Callable[[Operation[StepResult], bool], None],
        standing: StandingController,
    ) -> None:
        """`save_step` runs a change, and is told whether that was for a whole cause."""
        super().__init__(context)
        self._table, self._save_step, self._standing = table, save_step, standing
        self._take_offer: Callable[[], None] | None = None
        self._fixed: Item | None = None  # the case that the offer follows
        self._offer_row = 0
        self._search = LatestRequest(self, self._offer, is_paused=lambda: self._session.is_waiting)
        self._state.current_changed.connect(self._follow_current)
        self._session.closing.connect(self._search.stop)

    def repair(self) -> None:
        current = self._state.current
        if self._table.selected_count() > 1:
            self._ask_about_selection()
        elif self._take_offer:
            self._take_offer()
        elif current:
            self._ask_about_cause(current.item, None)

    def look_for_offer(self, item: Item, evaluator: Evaluator, fixed: JsonObject) -> None:
        if item.cause and (current := self._state.current):
            self._fixed, self._offer_row = item, current.row
            query = self._state.query.where(cause=item.reason)
            find = partial(repair_offers.after_fix, item, evaluator, fixed, query)
            self._search.request(self._session.for_thread(find))

    def withdraw_offer(self) -> None:
        self._search.cancel()
        self._take_offer = self._fixed = None
        self._messages.dismiss(_OFFER_TOPIC)

    def _follow_current(self) -> None:
        """The key for the offer must mean the case on screen again once the user moves on."""
        current = self._state.current
        if self._fixed and (current is None or current.row != self._offer_row):
            self.withdraw_offer()

    def _offer(self, offer: Offer | None) -> None:
        if offer and self._fixed:
            self._take_offer = partial(self._ask_about_cause, self._fixed, offer.repair)
            cases = f"{'at least ' * offer.is_sample}{count(offer.clear, 'other case')}"
            text = f"The same change makes {cases} clear"
            text += "." if offer.repair == SUGGESTED else f". {describe(offer.repair)}?"
            title = self._actions.with_key("Preview…", Command.REPAIR)
            self._messages.notify(_OFFER_TOPIC, text, buttons=[(title, self._take_offer)])

    def _ask_about_selection(self) -> None:
        selected = self._table.selected_ids()
        rows = self._session.read("Counting", repairs.open_among, selected)
        if not rows:
            self._messages.show_status("None of the selected cases is open.")
            return
        left = len(selected) - len(rows)
        remarks = [f"It leaves out {count(left, 'case')}: only open ones are repaired."] * bool(
            left
        )
        heading = f"Repair {count(len(rows), 'selected case')}"
        item = self._state.current.item if self._state.current else None
        self._ask(heading, remarks, rows, item, None, None)

    def _ask_about_cause(self, item: Item, start: Repair | None) -> None:
        query = self._state.query.where(cause=item.reason)
        rows = self._session.read("Counting", repairs.open_rows, query)
        if not rows:
            self._messages.show_status(f"No open case here has the cause “{item.reason_title}”.")
            return
        heading = f"Repair {count(len(rows), 'open case')}: {item.reason_title}"
        self._ask(heading, self._state.scope_remarks(), rows, item, start, query)

    def _ask(
        self,
        heading: str,
        remarks: list[str],
        rows: Sequence[int],
        item: Item | None,
        start: Repair | None,
        query: Query | None,
    ) -> None:
        """`query` lists the rows, unless they were selected by hand."""
        session = self._session
        if start is None and session.read("Counting", repair_offers.has_suggestions, rows):
            start = SUGGESTED

        def preview(repair: Repair) -> Callable[[ProgressCallback], RepairPreview]:
            return session.for_thread(lambda ws, report: repairs.preview(ws, rows, repair, report))

        def save(found: RepairPreview, stands: bool) -> None:
            if query and stands:
                self._save_step(self._standing.step(query, found.repair, ""), True)
                return
            self._save_step(lambda ws, report: repairs.apply(ws, found, None, report), bool(query))
            if query and item:
                self._standing.offer(query, item.reason_title, found.repair)

        marked = repair_offers.marked_text(item) if item else ""
        why_not = self._standing.why_not(query, is_repair=True)
        questions.show(
            RepairDialog(self._window, heading, remarks, start, marked, preview, save, why_not)
        )
