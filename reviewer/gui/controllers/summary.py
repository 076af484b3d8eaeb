"""Showing the summary, going from a figure to its cases and back, and saving a report."""

from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QDesktopServices

from reviewer.gui.commands import Command
from reviewer.gui.controllers import Context, Controller
from reviewer.gui.dialogs.report import ReportDialog
from reviewer.gui.summary.page import SummaryPage
from reviewer.gui.widgets import questions
from reviewer.gui.work.latest_request import LatestRequest
from reviewer.model.audit import AuditResult
from reviewer.model.filters import FIELD_PREFIX
from reviewer.model.progress import Progress, ProgressCallback
from reviewer.model.query import Query
from reviewer.model.summary import Figure, Summary
from reviewer.services import audits, fields, summary, summary_exports
from reviewer.services.user_data import recent
from reviewer.services.workspaces import OpenWorkspace

_ABOUT_CASES = (
    *(Command.QUEUE, Command.STILL_OPEN, Command.DECIDED, Command.DIFFERS, Command.ALL),
    *(Command.NEXT, Command.PREVIOUS, Command.NEXT_OPEN),
    *(Command.NEXT_CAUSE, Command.PREVIOUS_CAUSE),
)


class SummaryController(Controller):
    """It counts only while the summary is on show, so that no decision waits for it."""

    changed = Signal()  # whether it is on show, or can be returned to
    counted = Signal()

    def __init__(self, context: Context, page: SummaryPage) -> None:
        super().__init__(context)
        actions, state, session = context.actions, context.state, context.session
        self._page = page
        self._work = LatestRequest(
            self, self._take, self._fail, is_paused=lambda: session.is_waiting
        )
        self._work.progressed.connect(self._show_progress)
        self._reset()
        actions.bind(Command.SUMMARY, lambda: self.show(not self.is_shown), lambda: state.has_cases)
        actions.bind(Command.SAVE_REPORT, self._ask_for_report, lambda: state.has_cases)
        for command in _ABOUT_CASES:
            actions[command].triggered.connect(lambda: self.show(False))
        page.opened.connect(self.open)
        page.names_chosen.connect(self._choose)
        state.query_changed.connect(self._follow_query)
        state.refreshed.connect(self._refresh)
        state.switched.connect(self._reset)
        session.closing.connect(self._work.stop)

    def _reset(self) -> None:
        self.is_shown = self._is_outdated = False
        self._by: tuple[str, ...] = ()
        self._trip: tuple[Query, Query] | None = None  # the query before a figure, and its own
        self._page.clear()
        self.changed.emit()

    @property
    def can_return(self) -> bool:
        return self._trip is not None

    def show(self, is_shown: bool) -> None:
        if is_shown == self.is_shown:
            return
        trip, now = self._trip, self._state.query
        if trip and (now.filters, now.search) == (trip[1].filters, trip[1].search):
            self.go_back()  # or the summary would shrink to the figure that was opened
            return
        self.is_shown, self._trip = is_shown, None
        self._work.cancel()
        self.changed.emit()
        self._count()
        self._work.wait_briefly()

    def open(self, figure: Figure) -> None:
        before = self._state.query
        self.show(False)
        self._state.set_query(replace(figure.query, sort=before.sort), stay=False)
        self._trip = before, self._state.query
        self.changed.emit()
        self._messages.show_status(f"From the summary: {figure}.")

    def go_back(self) -> None:
        if trip := self._trip:
            self._trip = None
            self._state.set_query(trip[0])
            self._messages.show_status("")
            self.show(True)

    def _follow_query(self) -> None:
        if self._trip and not set(self._trip[1].filters) <= set(self._state.query.filters):
            self._trip = None
            self.changed.emit()
        self._count()

    def _choose(self, by: tuple[str, ...]) -> None:
        self._by = by
        self._count()

    def _refresh(self) -> None:
        if not self._state.has_cases:
            self._reset()
        elif self._work.is_busy:  # it goes on, since saving its own index also leads here
            self._is_outdated = True
        else:
            self._count()

    def _count(self) -> None:
        self._is_outdated = False
        if self.is_shown and self._session.is_open:
            work = partial(_page_contents, self._state.query, self._by)
            self._work.request(self._session.for_thread(work))

    def _take(self, result: tuple[Summary, list[str], list[AuditResult]]) -> None:
        self._page.status.clear()
        self._page.show_summary(*result[:2])
        self._page.audits.show_results(result[2])
        self.counted.emit()
        if self._is_outdated:
            self._count()

    def _show_progress(self, progress: Progress) -> None:
        self._page.status.setText(f"{progress.doing or 'Counting'}… {progress.fraction or 0:.0%}")

    def _fail(self, message: str) -> None:
        self._page.status.clear()
        self._page.clear()
        self._messages.show_error(f"The summary could not be counted. {message}")

    def _ask_for_report(self) -> None:
        dialog = ReportDialog(self._window)

        def ask_for_place() -> None:
            format = dialog.format
            # A workspace is named after its first file, which says nothing of the others.
            name = "summary" if len(self._state.runs) > 1 else self._session.ws.path.stem
            start = recent.folder() / f"{name}-report.{format}"
            save = self._actions.guarded(partial(self._save_report, format, dialog.has_examples))
            kinds = f"{format.upper()} (*.{format})"
            questions.choose_destination(self._window, "Save as a report", start, kinds, save)

        questions.show(dialog, ask_for_place)

    def _save_report(self, format: str, examples: bool, path: Path) -> None:
        def saved(notices: list[str]) -> None:
            opener = "Open it", partial(QDesktopServices.openUrl, QUrl.fromLocalFile(path))
            text = " ".join([f"Saved {path}.", *notices])
            if notices:
                self._messages.notify("report", text, "warn", [opener])
            else:
                self._messages.inform("report", text, [opener])

        shown = self._page.summary
        by = shown.by if shown and self.is_shown else self._by
        recent.note_folder(path.parent)
        work = partial(summary_exports.export, query=self._state.query, by=by, format=format)
        work = partial(work, target=path, examples=examples)
        self._session.start_job("Saving the report", work, saved)


def _page_contents(
    query: Query, by: tuple[str, ...], ws: OpenWorkspace, on_progress: ProgressCallback
) -> tuple[Summary, list[str], list[AuditResult]]:
    sampled = sorted(fields.list_fields(ws), key=lambda each: not each.suits_a_facet)
    names = [*summary.NAMES, *(FIELD_PREFIX + each.path for each in sampled)]
    return summary.summarise(ws, query, by, on_progress), names, audits.results(ws)
