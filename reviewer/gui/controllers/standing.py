"""Listing and withdrawing standing decisions, and offering one for a cause that keeps coming."""

from collections.abc import Callable
from functools import partial

from reviewer.gui.commands import Command
from reviewer.gui.controllers import Context, Controller
from reviewer.gui.dialogs.standing import StandingDialog
from reviewer.gui.session import Operation
from reviewer.gui.widgets import questions
from reviewer.model.display import one_line
from reviewer.model.history import Verdict
from reviewer.model.query import Query
from reviewer.model.repair import Repair
from reviewer.services import standing
from reviewer.services.review import StepResult

_OFFER_TOPIC = "standing"


class StandingController(Controller):
    def __init__(self, context: Context, save: Callable[[Operation[StepResult]], None]) -> None:
        super().__init__(context)
        self._save = save
        self._actions.bind(Command.STANDING, self._list, lambda: self._state.is_open)
        self._session.closing.connect(self.withdraw_offer)

    def why_not(self, query: Query | None, *, is_repair: bool = False) -> str | None:
        """As `StandingBox` takes it. Rows that were picked by hand have no query."""
        return standing.why_it_cannot_stand(query, is_repair=is_repair) if query else ""

    def step(self, query: Query, what: Verdict | Repair, note: str) -> Operation[StepResult]:
        """The file on screen is no part of it, or it would never meet the next file."""
        everywhere = query.where(file=None)
        # The person has seen only what the standing repairs left, and their verdict is on that.
        is_rest = isinstance(what, Verdict) and standing.has_repair(
            self._session.ws, query.value("cause")
        )
        return lambda ws, report: standing.make(
            ws, everywhere, what, note, report, after_repairs=is_rest
        )

    def offer(self, query: Query, title: str, what: Verdict | Repair, note: str = "") -> None:
        """After deciding a cause in bulk."""
        if self.why_not(query, is_repair=isinstance(what, Repair)) is None:
            earlier = standing.earlier_file_with(self._session.ws, query.value("cause"))
            self._offer(earlier, query, title, what, note)

    def offer_after_last(self, cause: str, title: str, verdict: Verdict) -> None:
        """After a single decision: only if it was the cause's last, and all had this verdict."""
        if all(each.code != cause for each in self._state.totals.open_causes):
            earlier = standing.earlier_file_with(self._session.ws, cause, verdict)
            self._offer(earlier, Query().where(cause=cause), title, verdict, "")

    def withdraw_offer(self) -> None:
        self._messages.dismiss(_OFFER_TOPIC)

    def _offer(
        self, earlier: str | None, query: Query, title: str, what: Verdict | Repair, note: str
    ) -> None:
        if earlier is None:
            return

        def take() -> None:
            self._save(self.step(query, what, note))
            self.withdraw_offer()

        verb = "Repair" if isinstance(what, Repair) else what.capitalize()
        text = (
            f"“{one_line(title, 120)}” was decided in {one_line(earlier, 80)} too. "
            f"{verb} such cases from now on?"
        )
        buttons = [("Make it stand", self._actions.guarded(take))]
        self._messages.notify(_OFFER_TOPIC, text, buttons=buttons)

    def _list(self) -> None:
        session = self._session

        def withdraw(number: int, reopen: bool) -> None:
            self._save(lambda ws, report: standing.withdraw(ws, number, reopen, report))

        listing = partial(session.read, "Counting", lambda ws, *_: standing.listing(ws), None)
        can_change = not session.ws.is_read_only
        questions.show(StandingDialog(self._window, listing, withdraw if can_change else None))
