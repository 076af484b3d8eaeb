"""One line under the cause, where a suggested edit would make the current case clear."""

from PySide6.QtWidgets import QLabel, QWidget

from reviewer.gui.actions import Actions
from reviewer.gui.commands import Command
from reviewer.gui.theme import set_icon
from reviewer.gui.widgets.controls import row
from reviewer.gui.widgets.labels import LineLabel
from reviewer.gui.work.latest_request import AFTER_DRAWING_MS, LatestRequest
from reviewer.model.history import State
from reviewer.model.repair import RepairAttempt
from reviewer.services import repair_offers
from reviewer.services.browse import CaseDetails

_QUICK = 2000  # characters


class RepairHint(QWidget):
    def __init__(self, parent: QWidget, actions: Actions) -> None:
        super().__init__(parent)
        self._actions = actions
        self._case: CaseDetails | None = None
        self._search = LatestRequest(self, self._show, pause_ms=AFTER_DRAWING_MS)
        self._icon, self.label = QLabel(self), LineLabel(self)
        set_icon(self._icon, "fix")
        self._link = actions.button(self, Command.REPAIR, "Repair all like this…")
        self._link.setProperty("role", "link")
        self.setLayout(
            row(self._icon, (self.label, 1), self._link, spacing=6, margins=(4, 0, 0, 0))
        )
        self.hide()

    def show_case(self, case: CaseDetails | None) -> None:
        if case is self._case:
            return
        self._case = case
        self._search.cancel()
        if case and case.evaluator and case.item.state is State.OPEN:
            item, evaluator = case.item, case.evaluator
            self._search.request(lambda _: repair_offers.suggestion(item, evaluator))
            if len(item.raw) <= _QUICK:
                self._search.wait_briefly(0.003)  # a user's pattern may take a second
            if self._search.is_busy:
                self.label.clear()  # its line stays, or the panes would jump up and down again
        else:
            self.hide()

    def _show(self, attempt: RepairAttempt | None) -> None:
        if attempt and attempt.is_clear:
            self.label.setText(f"{'. '.join(attempt.steps)}, and this case is clear.")
            self._link.setText(self._actions.with_key("Repair all like this…", Command.REPAIR))
        self.setVisible(bool(attempt and attempt.is_clear))
