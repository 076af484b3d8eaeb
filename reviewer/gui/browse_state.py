"""What the user is looking at: the query, its counts and the current case.

Panels get this and no connection. Each read here is quick enough for the window's thread.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QObject, QTimer, Signal

from reviewer.evaluators import Evaluator
from reviewer.gui.field_state import FieldState
from reviewer.gui.messages import Messages
from reviewer.gui.session import Session
from reviewer.model.audit import Audit, AuditResult
from reviewer.model.errors import ReviewerError
from reviewer.model.filter_text import ValueTitles, describe_filters
from reviewer.model.filters import FILTER_NAMES, UNDER_A_CAUSE
from reviewer.model.item import TableRow
from reviewer.model.query import Counts, Query, View
from reviewer.model.read_options import Plan
from reviewer.model.run import Run
from reviewer.model.share import Share
from reviewer.services import audits, browse, case_sizes, imports, shares
from reviewer.services.browse import CaseDetails, RelatedCases
from reviewer.services.case_context import CaseContext, context_at
from reviewer.services.case_sizes import CaseSize

_POLL_MS = 400  # for changes by other programs


class BrowseState(QObject):
    switched = Signal()  # to another workspace, or to none
    closing = Signal()
    query_changed = Signal(bool)  # whether to stay on the current case
    runs_changed = Signal()  # cases were added or removed
    refreshed = Signal()  # counts and decisions may differ
    current_changed = Signal()
    swap_accepted = Signal()

    def __init__(self, session: Session, messages: Messages) -> None:
        super().__init__(session)
        self._session, self._messages = session, messages
        self._reset()
        self.fields = FieldState(self, session, messages)
        session.switched.connect(self._switch)
        session.closing.connect(self.closing)
        session.job_ended.connect(self.refresh)
        session.rows_arrived.connect(lambda: self.refresh(keep_current=True))
        poll = QTimer(self, interval=_POLL_MS)
        poll.timeout.connect(self._check_for_changes)
        poll.start()

    def _reset(self) -> None:
        self.query = Query(View.QUEUE)
        self.runs: list[Run] = []
        self.audits: list[Audit] = []
        self.shares: list[Share] = []
        self.totals = self.counts = Counts()  # of the workspace, and of the query's file
        self.current: CaseDetails | None = None
        # The current case from before its list was made again, until the user moves on.
        self._before_relisting: CaseDetails | None = None
        self._is_outside_change = False
        self._version: int | None = None

    @property
    def is_open(self) -> bool:
        return self._session.is_open

    @property
    def has_cases(self) -> bool:
        return bool(self.runs or self.totals.gone)

    @property
    def default_view(self) -> View:
        """The queue, unless there are cases and none of them is in it."""
        return View.ALL if self.totals.cases and not self.totals.queued else View.QUEUE

    @property
    def file(self) -> Run | None:
        """The file that commands act on: the filter's, else the current case's, else the first."""
        file, run = self.query.value("file"), self.current and self.current.run
        chosen = (each for each in self.runs if each.file == file or each.id == run)
        return next(chosen, self.runs[0] if self.runs else None)

    def set_query(self, query: Query, *, stay: bool = True) -> None:
        self.query = replace(query, search_fields=self.fields.searched if query.search else ())
        self.accept_current()
        self._count()
        self.query_changed.emit(stay)

    def update_query(self, *, stay: bool = True, **changes: Any) -> None:
        self.set_query(self.changed_query(**changes), stay=stay)

    def changed_query(self, **changes: Any) -> Query:
        """Naming a cause drops the filters that narrowed the earlier one."""
        filters: dict[str, Any] = dict.fromkeys(UNDER_A_CAUSE if "cause" in changes else ())
        filters |= {name: changes.pop(name) for name in FILTER_NAMES if name in changes}
        return replace(self.query, **changes).where(**filters)

    def value_titles(self) -> ValueTitles:
        return {
            **{("cause", cause.code): cause.title for cause in self.totals.causes},
            **{("file", file): label for file, label in self.fields.file_labels.items()},
            **{("share", share.number): share.name for share in self.shares},
            **{("check", name): title for name, title in self.fields.check_titles.items()},
        }

    def filter_labels(self) -> list[tuple[str, Query]]:
        """Each filter in words, and the query without it."""
        query, titles = self.query, self.value_titles()
        described = describe_filters(query.filters, titles)
        labels = [(words, query.without(*some)) for words, some in described]
        if query.search:
            labels.append((f"Search: “{query.search}”", replace(query, search="")))
        return labels

    def scope_remarks(self) -> list[str]:
        """What “all with this cause” would leave out."""
        remarks, cause = [], self.query.value("cause")
        if self._session.ws.loading_run:
            remarks.append("A file is still being read. Cases that come later stay open.")
        if others := [text for text, rest in self.filter_labels() if rest.value("cause") == cause]:
            remarks.append(f"Only within the current filter. {'; '.join(others)}")
        return remarks

    @property
    def reviewer(self) -> str:
        return self._session.ws.reviewer

    @property
    def swapped_out(self) -> CaseDetails | None:
        """The case that the user was looking at, if a reload has put another in its place."""
        before, now = self._before_relisting, self.current
        if before is None or now is None:
            return None
        if (before.key.key, before.key.result_hash) == (now.key.key, now.key.result_hash):
            return None
        is_own_rule_edit = not self._is_outside_change and before.is_same_record(now)
        return None if is_own_rule_edit else before

    def accept_current(self) -> None:
        """The user has chosen the current case, or has been stopped and told about it."""
        was_swapped = self.swapped_out
        self._before_relisting, self._is_outside_change = None, False
        if was_swapped:
            self.swap_accepted.emit()

    def set_current(self, row: int | None) -> None:
        self._show_case(self.case_at(row) if row and self.is_open else None)

    def _show_case(self, current: CaseDetails | None) -> None:
        if current != self.current:
            self.current = current
            self.current_changed.emit()

    def refresh(self, *, keep_current: bool = False) -> None:
        if not self.is_open:
            return
        before, query = self.runs, self.query
        self._read()
        if self.runs != before:
            self._before_relisting = self.swapped_out or self.current
        if self.query != query:
            self.query_changed.emit(True)
        elif self.runs != before or self.query.view is View.GONE:
            self.runs_changed.emit()
        if self.current and not keep_current:
            # A row that has gone stays on screen until the new list comes. With no current case
            # the note would lose the focus, and its letters would be taken for commands.
            self._show_case(self.case_at(self.current.row) or self.current)
        self.refreshed.emit()

    def case_at(self, row: int) -> CaseDetails | None:
        with self._messages.showing_errors():
            return browse.case_at(self._session.ws, row)
        return None

    def related_cases(self) -> RelatedCases:
        with self._messages.showing_errors():
            if self.current:
                return browse.related_cases(self._session.ws, self.current)
        return RelatedCases()

    def audit_result(self) -> AuditResult | None:
        """Of the audit whose cases are listed."""
        with self._messages.showing_errors():
            if audit := self.shown_audit():
                return audits.result(self._session.ws, audit)
        return None

    def context(self) -> CaseContext | None:
        with self._messages.showing_errors():
            if self.current:
                return context_at(self._session.ws, self.current.row, self.current.item)
        return None

    def table_rows(self, rows: Sequence[int], paths: Sequence[str] = ()) -> dict[int, TableRow]:
        with self._messages.showing_errors():
            return browse.table_rows(self._session.ws, rows, paths)
        return {}

    def revisions(self, rows: Sequence[int]) -> dict[int, object]:
        with self._messages.showing_errors():
            if self.is_open:
                return browse.revisions(self._session.ws, rows)
        return {}

    def usual_size(self, runs: Sequence[Run]) -> CaseSize:
        with suppress(ReviewerError):  # a damaged case is reported when it is shown
            if runs:
                return case_sizes.usual_size(self._session.ws, runs)
        return CaseSize()

    def output_fields(self) -> list[str]:
        return browse.output_fields(self._session.ws) if self.is_open else []

    def stored_rules(self) -> list[Evaluator]:
        return browse.stored_rules(self._session.ws) if self.is_open else []

    def plan_of(self, run: Run) -> Plan | None:
        return imports.file_details(self._session.ws, run).plan

    def _switch(self) -> None:
        self._reset()
        if self.is_open:
            self._read()
        for signal in (self.switched, self.current_changed, self.refreshed):
            signal.emit()

    def _read(self) -> None:
        ws = self._session.ws
        with self._messages.showing_errors():
            self._version = ws.data_version()
            with ws.snapshot():
                self.runs, self.totals = browse.overview(ws)
                if self.query.value("file") not in {run.file for run in self.runs}:
                    self.query = self.query.where(file=None)
                self.audits, self.shares = audits.listing(ws), shares.listing(ws)
                if self.query.value("audit") and not self.shown_audit():
                    self.query = self.query.where(audit=None)
                self._count()

    def shown_audit(self) -> Audit | None:
        number = self.query.value("audit")
        return next((audit for audit in self.audits if audit.number == number), None)

    def _count(self) -> None:
        file = self.query.value("file")
        self.counts = self.totals if file is None else browse.count_cases(self._session.ws, file)

    def _check_for_changes(self) -> None:
        session = self._session
        if not session.is_open or session.is_waiting or session.ws.loading_run:
            return  # a save and an import each end in a refresh
        with suppress(ReviewerError):  # or every poll would show it again
            if session.ws.data_version() != self._version:
                decided = self.totals.decided
                self._is_outside_change |= not session.jobs.is_busy
                self.refresh()
                if self.totals.decided != decided and not session.jobs.is_busy:
                    text = "Another program has changed decisions in this workspace."
                    self._messages.show_status(text)
