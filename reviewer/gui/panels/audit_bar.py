"""Above the cases of an audit: how far it is, and in the end its result."""

from PySide6.QtWidgets import QWidget

from reviewer.gui.browse_state import BrowseState
from reviewer.gui.widgets.controls import Banner, column


class AuditBar(QWidget):
    def __init__(self, parent: QWidget, state: BrowseState) -> None:
        super().__init__(parent)
        self._state, self._banner = state, Banner(self)
        self.text = ""
        self.setLayout(column(self._banner, margins=(8, 4, 8, 4)))
        state.refreshed.connect(self._show)
        state.query_changed.connect(self._show)
        self.hide()

    def _show(self) -> None:
        result = self._state.audit_result()
        self.text = str(result or "")
        self.setVisible(result is not None)
        if result:
            is_finished = result.upper is not None
            tone = "warn" if result.gone or (is_finished and result.wrong) else "plain"
            tone = "good" if is_finished and not result.wrong else tone
            self._banner.set_message(tone, result.title, f"{result.sentence}.")
