"""Which names are columns, facets and searched, and the counts that take a thread."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace
from PySide6.QtCore import QObject, QTimer, Signal

from reviewer.gui.case_text import VIEW_TITLES
from reviewer.gui.messages import Messages
from reviewer.gui.session import Session
from reviewer.gui.work.latest_request import LatestRequest
from reviewer.model.filters import FIELD_PREFIX, field_of
from reviewer.model.history import State
from reviewer.model.progress import Progress
from reviewer.model.query import CauseCount, Query, View
from reviewer.services import browse, fields, outline
from reviewer.services.counts import Facet
from reviewer.services.outline import Outline
from reviewer.services.user_data import field_choices
from reviewer.services.user_data.field_choices import FieldUse

if TYPE_CHECKING:
    from reviewer.gui.browse_state import BrowseState

CONFLICTS = "conflicts"  # listed with the views

_REST_MS = 300  # after a decision, so that counting does not compete with the next key
_MOST_SEARCHED_UNASKED = 100_000  # cases; with more, a first search would wait for the index


class FieldState(QObject):
    changed = Signal()  # other columns or facets
    counted = Signal()
    progressed = Signal(object)

    def __init__(self, state: "BrowseState", session: Session, messages: Messages) -> None:
        super().__init__(state)
        self._state, self._session, self._messages = state, session, messages
        # The rows come first, and two threads must not index one field.
        self.is_listing: Callable[[], bool] = lambda: False
        self._work = LatestRequest(
            self,
            self._take_counts,
            self._fail,
            is_paused=lambda: session.is_waiting or self.is_listing(),
        )
        self._work.progressed.connect(self._show_progress)
        self.rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self.rest.timeout.connect(self._count)
        self._reset()
        state.switched.connect(self._switch)
        state.refreshed.connect(self._refresh)
        state.query_changed.connect(self._count)
        session.closing.connect(self._stop)

    def _reset(self) -> None:
        self.outline = Outline()
        self.check_titles: dict[str, str] = {}
        self.file_labels: dict[int, str] = {}
        self.has_expected = False
        self._choices = field_choices.of_workspace("")
        self._own_columns: list[str] = []
        self._opened: dict[str, bool] = {}  # the causes that were opened or closed by hand
        self._runs_read: object = None
        self._counted_for: object = None
        self._totals_counted: object = None

    def names(self, use: FieldUse) -> list[str]:
        """As a query spells them."""
        chosen = dict.fromkeys(self.unasked(use), True) | self._choices[use]
        return [name for name, is_on in chosen.items() if is_on]

    def unasked(self, use: FieldUse) -> list[str]:
        state = self._state
        if use is FieldUse.COLUMN:
            files = ["file"] * (len(state.runs) > 1)
            return [*files, *self._own_columns, *self.outline.deciders.telling_names]
        if use is FieldUse.FACET:
            return ["check"] * bool(self.check_titles)
        is_small = state.totals.cases <= _MOST_SEARCHED_UNASKED
        return [name for name in self.names(FieldUse.COLUMN) if is_small and field_of(name)]

    @property
    def searched(self) -> tuple[str, ...]:
        return tuple(filter(None, map(field_of, self.names(FieldUse.SEARCH))))

    def choose(self, use: FieldUse, names: Mapping[str, bool]) -> None:
        self._choices[use] |= names
        field_choices.remember(self._session.ws.identity, self._choices)
        self.changed.emit()
        query = self._state.query
        if query.search and query.search_fields != self.searched:
            self._state.set_query(query)
        elif use is FieldUse.FACET:
            self._count()

    @property
    def open_causes(self) -> list[CauseCount]:
        """Largest first, under the filters in force."""
        causes, counted = self._state.counts.open_causes, self.outline.causes
        if counted is None or not outline.narrows_causes(self._state.query):
            return causes
        left = (each._replace(cases=counted[each.code]) for each in causes if each.code in counted)
        return sorted(left, key=lambda cause: -cause.cases)

    def query_of_view(self, view: str) -> Query:
        own, state = (View.OPEN, State.CONFLICT) if view == CONFLICTS else (View(view), None)
        return self._state.changed_query(view=own, cause=None, state=state, audit=None)

    @property
    def view_counts(self) -> dict[str, int]:
        """How many cases a click on each view would list."""
        counted = self.outline.views if self._narrows_views else {}
        return {view: cases and counted.get(view, cases) for view, cases in self._whole_views()}

    @property
    def _narrows_views(self) -> bool:
        return outline.is_narrowed(self.query_of_view(View.ALL))

    def _whole_views(self) -> list[tuple[str, int]]:
        counts = self._state.counts
        return [*((view, counts.of(view)) for view in VIEW_TITLES), (CONFLICTS, counts.conflicts)]

    def is_opened(self, cause: str) -> bool:
        return self._opened.get(cause, cause == self._state.query.value("cause"))

    def toggle_cause(self, cause: str) -> None:
        self._opened[cause] = not self.is_opened(cause)
        self.counted.emit()
        self._count()

    def cancel(self) -> None:
        """The facets that were waiting for their first count leave the sidebar."""
        self._work.cancel()
        self.progressed.emit(None)
        self.choose(FieldUse.FACET, dict.fromkeys(self._awaited(), False))

    def _awaited(self) -> list[str]:
        return [
            n for n in self.names(FieldUse.FACET) if field_of(n) and n not in self.outline.facets
        ]

    def _switch(self) -> None:
        self._reset()
        if self._session.is_open:
            self._choices = field_choices.of_workspace(self._session.ws.identity)
            self._read_files()
        self.changed.emit()

    def _refresh(self) -> None:
        if not self._session.is_open:
            return
        if self._read_files():
            self.changed.emit()
            self._count()
            return
        # A saved index or a backup also leads here, and must not stop a count that is awaited.
        if self._state.totals != self._totals_counted and not self._awaited():
            self._work.cancel()
        self.rest.start()

    def _read_files(self) -> bool:
        """What follows from the files alone, if they have changed."""
        ws = self._session.ws
        runs = [(run.id, run.name, run.total > 0) for run in self._state.runs], ws.loading_run
        if runs == self._runs_read:
            return False
        self._runs_read = runs
        with self._messages.showing_errors():
            self._own_columns = [FIELD_PREFIX + path for path in fields.own_columns(ws)]
            self.has_expected = browse.has_expected(ws, self._state.runs)
            self.check_titles, self.file_labels = outline.check_titles(ws), fields.file_labels(ws)
        return True

    def _count(self) -> None:
        self.rest.stop()
        if not self._session.is_open:
            return
        query, facets = self._state.query, self.names(FieldUse.FACET)
        opened = [c.code for c in self._state.counts.open_causes if self.is_opened(c.code)]
        # A field may have a million values, so its counts are kept while they cannot change.
        state = self._state
        self._totals_counted = state.totals
        basis = None if query.reads_decisions else (query, state.runs, state.totals.queued)
        known = self.outline.facets if basis and basis == self._counted_for else {}
        kept = {name: known[name] for name in facets if name in known and field_of(name)}
        wanted = [name for name in facets if name not in kept]
        narrowed = self._whole_views() if self._narrows_views else []
        views = {view: self.query_of_view(view) for view, cases in narrowed if cases}
        count = partial(outline.outline, query=query, opened=opened, facets=wanted, views=views)
        self._work.request(
            self._session.for_thread(lambda ws, tell: (count(ws, on_progress=tell), kept, basis))
        )

    def _take_counts(self, result: tuple[Outline, dict[str, Facet], object]) -> None:
        counted, kept, self._counted_for = result
        before, self.outline = self.outline, replace(counted, facets=kept | counted.facets)
        self.progressed.emit(None)
        if before.deciders.telling_names != counted.deciders.telling_names:
            self.changed.emit()
        self.counted.emit()

    def _show_progress(self, progress: Progress) -> None:
        if self._awaited():
            self.progressed.emit(progress)

    def _fail(self, message: str) -> None:
        self.progressed.emit(None)
        self._messages.show_status(f"The sidebar's counts are not up to date. {message}")

    def _stop(self) -> None:
        self.rest.stop()
        self._work.stop()
        self.progressed.emit(None)
