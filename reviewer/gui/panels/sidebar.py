"""Views, the open queue charted by cause, and files. A click on any of them filters."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QWidget

from reviewer.gui.browse_state import BrowseState
from reviewer.gui.case_text import VIEW_TITLES
from reviewer.gui.widgets.controls import column
from reviewer.gui.widgets.count_list import INSET, CountEntry, CountList
from reviewer.gui.widgets.labels import LineLabel, sentence
from reviewer.model.display import one_line
from reviewer.model.history import State
from reviewer.model.query import View

_CONFLICTS = "conflicts"


class Sidebar(QWidget):
    chosen = Signal()
    file_menu_wanted = Signal(QPoint)

    def __init__(self, parent: QWidget, state: BrowseState) -> None:
        super().__init__(parent)
        self._state = state
        self.views = self._list("Views", 7, self._choose_view)
        self.causes = self._list("Open cases by cause", None, self._choose_cause)
        self.files = self._list("Files", 5, self._choose_file)
        self.files.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.files.customContextMenuRequested.connect(self._offer_file_menu)
        self._no_causes = self._heading("Nothing is open.", "dim")
        self.setLayout(
            column(
                *(self._heading("VIEWS"), self.views),
                *(self._heading("OPEN, BY CAUSE"), self._no_causes, (self.causes, 1)),
                *(self._heading("FILES"), self.files),
                spacing=0,
                margins=(10, 0, 6, 6),
            )
        )
        self.setMinimumWidth(170)
        state.refreshed.connect(self._show)
        state.query_changed.connect(self._show)

    def show_view(self, view: View) -> None:
        self._state.update_query(view=view, cause=None, state=None, stay=False)

    def step_cause(self, step: int) -> None:
        """Filter to the next or previous cause of the chart."""
        codes = [cause.code for cause in self._state.counts.open_causes]
        if codes:
            now = self._state.query.value("cause")
            place = codes.index(now) + step if now in codes else min(0, step)
            self._state.update_query(
                view=View.OPEN, cause=codes[place % len(codes)], state=None, stay=False
            )

    def _list(self, name: str, rows: int | None, choose: Callable[[CountEntry], None]) -> CountList:
        widget = CountList(self, name, rows)
        widget.chosen.connect(choose)
        widget.chosen.connect(self.chosen)
        return widget

    def _heading(self, text: str, role: str = "section") -> LineLabel:
        label = LineLabel(self, text, role)
        label.setContentsMargins(INSET + 1, 12, 0, 4)
        return label

    def _show(self) -> None:
        query, counts = self._state.query, self._state.counts
        on_conflicts = query.view is View.OPEN and query.value("state") == State.CONFLICT
        views = [
            CountEntry(view, title, counts.of(view), query.view is view and not on_conflicts)
            for view, title in VIEW_TITLES.items()
            if view is not View.GONE or counts.gone or query.view is view
        ]
        if counts.conflicts or on_conflicts:
            views.append(CountEntry(_CONFLICTS, "In conflict", counts.conflicts, on_conflicts))
        self.views.show_entries(views)
        cause_shown, file_shown = query.value("cause"), query.value("file")
        most = max((cause.cases for cause in counts.open_causes), default=1)
        self.causes.show_entries(
            CountEntry(code, sentence(title, 120), cases, code == cause_shown, cases / most)
            for code, title, cases in counts.open_causes
        )
        self._no_causes.setVisible(not counts.open_causes)
        self.files.show_entries(
            CountEntry(run.file, one_line(run.name), run.total, run.file == file_shown)
            for run in self._state.runs
        )

    def _choose_view(self, entry: CountEntry) -> None:
        if entry.value == _CONFLICTS:
            self._state.update_query(view=View.OPEN, cause=None, state=State.CONFLICT, stay=False)
        else:
            self.show_view(entry.value)

    def _choose_cause(self, entry: CountEntry) -> None:
        cause = None if entry.is_active else entry.value
        self._state.update_query(view=View.OPEN, cause=cause, state=None, stay=entry.is_active)

    def _choose_file(self, entry: CountEntry) -> None:
        self._state.update_query(
            file=None if entry.is_active else entry.value, stay=entry.is_active
        )

    def _offer_file_menu(self, place: QPoint) -> None:
        if (index := self.files.indexAt(place)).isValid():
            self._state.update_query(file=self.files.entries[index.row()].value)
            self.file_menu_wanted.emit(self.files.mapToGlobal(place))
