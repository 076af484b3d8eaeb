"""Above the cases of an audit: how far it is, and in the end its result."""

from PySide6.QtWidgets import QWidget

from reviewer.gui.browse_state import BrowseState
from reviewer.gui.widgets.controls import Banner, column
from reviewer.model.audit import AuditResult

_MOST_COUNTED_AT_ONCE = 300  # a larger sample is counted with the sidebar, so that no key waits


class AuditBar(QWidget):
    def __init__(self, parent: QWidget, state: BrowseState) -> None:
        super().__init__(parent)
        self._state, self._banner = state, Banner(self)
        self.text = ""
        self.setLayout(column(self._banner, margins=(8, 4, 8, 4)))
        self._shown: AuditResult | None = None
        state.refreshed.connect(self._follow)
        state.query_changed.connect(self._follow)
        state.fields.counted.connect(self._catch_up)
        self.hide()

    @property
    def _lags(self) -> bool:
        shown = self._shown and self._shown.audit
        is_large = shown and shown.sampled > _MOST_COUNTED_AT_ONCE
        return bool(is_large) and shown == self._state.shown_audit()

    def _follow(self) -> None:
        if not self._lags:
            self._show(self._state.audit_result())

    def _catch_up(self) -> None:
        counted = self._state.fields.outline.audit
        if self._lags and counted and counted.audit == self._state.shown_audit():
            self._show(counted)

    def _show(self, result: AuditResult | None) -> None:
        self._shown, self.text = result, str(result or "")
        self.setVisible(result is not None)
        if result:
            is_finished = result.upper is not None
            tone = "warn" if result.gone or (is_finished and result.wrong) else "plain"
            tone = "good" if is_finished and not result.wrong else tone
            words = f"{result.sentence}. {result.about_copies}".strip()
            self._banner.set_message(tone, result.title, words)
