"""Counted filters: views, open cases by cause and group, facets and files. A click applies one."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from reviewer.gui.browse_state import BrowseState
from reviewer.gui.case_text import VIEW_TITLES
from reviewer.gui.field_state import CONFLICTS
from reviewer.gui.widgets.controls import button, column, row
from reviewer.gui.widgets.count_list import INSET, CountEntry, CountList
from reviewer.gui.widgets.labels import LineLabel, sentence
from reviewer.model.audit import Audit
from reviewer.model.display import one_line
from reviewer.model.filter_text import name_title, value_title
from reviewer.model.filters import UNDER_A_CAUSE, Filter
from reviewer.model.history import State
from reviewer.model.query import CauseCount, View
from reviewer.model.words import count
from reviewer.services import audits
from reviewer.services.user_data.field_choices import FieldUse

_MOST_LISTED = 8  # causes, and branches of one, until the rest are asked for
_LEAST_LISTED = 3
_MOST_LINES = 4
_MOST_AUDITS = 3


def _heading(parent: QWidget, text: str, role: str = "section") -> LineLabel:
    label = LineLabel(parent, text, role)
    label.setContentsMargins(INSET + 1, 12 if role == "section" else 0, 0, 4)
    return label


class _FacetSection(QWidget):
    def __init__(self, values: CountList, title: str, remove: Callable[[], object]) -> None:
        super().__init__(values.parentWidget())
        self.values, self.note = values, _heading(self, "", "dim")
        close = button(self, "", remove, icon="close", role="flat")
        close.setAccessibleName(f"Remove {title} from the sidebar")
        close.setToolTip("Remove from the sidebar")
        close.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        top = row((_heading(self, title.upper()), 1), close, spacing=0)
        top.setAlignment(close, Qt.AlignmentFlag.AlignBottom)
        self.setLayout(column(top, self.note, values, spacing=0))


class Sidebar(QScrollArea):
    chosen = Signal()
    file_menu_wanted = Signal(QPoint)
    field_wanted = Signal()
    values_wanted = Signal(str)  # all those of a facet's name

    def __init__(self, parent: QWidget, state: BrowseState) -> None:
        super().__init__(parent, widgetResizable=True)
        self._state, self._fields = state, state.fields
        self._page = page = QWidget(self)
        self._in_full: set[str] = set()  # the causes with every branch listed; "" for the causes
        self._sections: dict[str, _FacetSection] = {}
        self.views = self._list("Views", self._choose_view)
        self.causes = self._list("Open cases by cause", self._choose_cause, lines=_MOST_LINES)
        self.causes.toggled.connect(lambda entry: self._fields.toggle_cause(entry.value[0]))
        self.files = self._list("Files", self._choose_file, rows=5)
        self.files.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.files.customContextMenuRequested.connect(self._offer_file_menu)
        self._no_causes = _heading(page, "", "dim")
        self._facets = column(spacing=0)
        add = button(page, "Add a field…", self.field_wanted.emit, role="link")
        add.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        page.setLayout(
            column(
                *(_heading(page, "VIEWS"), self.views),
                *(_heading(page, "OPEN, BY CAUSE"), self._no_causes, self.causes),
                *(self._facets, row(add, None, margins=(1, 8, 0, 0)), None),
                *(_heading(page, "FILES"), self.files),
                spacing=0,
                margins=(10, 0, 6, 6),
            )
        )
        self.setWidget(page)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(170)
        state.refreshed.connect(self._show)
        for signal in (state.query_changed, self._fields.changed, self._fields.counted):
            signal.connect(self._show)
            signal.connect(self._show_facets)

    @property
    def facets(self) -> dict[str, CountList]:
        return {name: section.values for name, section in self._sections.items()}

    def show_view(self, view: str) -> None:
        if view == View.DECIDED and self._state.counts.escalated:
            view = View.SETTLED
        self._state.set_query(self._fields.query_of_view(view), stay=False)

    def step_cause(self, step: int) -> None:
        """Filter to the next or previous cause of the chart."""
        codes = [cause.code for cause in self._fields.open_causes]
        if codes:
            now = self._state.query.value("cause")
            place = codes.index(now) + step if now in codes else min(0, step)
            self._state.update_query(
                view=View.OPEN, cause=codes[place % len(codes)], state=None, stay=False
            )

    def _list(
        self,
        name: str,
        choose: Callable[[CountEntry], None],
        rows: int | None = None,
        lines: int = 1,
    ) -> CountList:
        widget = CountList(self._page, name, rows, most_lines=lines)
        widget.chosen.connect(self.chosen)
        widget.chosen.connect(choose)
        widget.selectionModel().currentChanged.connect(lambda: self._reveal_current(widget))
        return widget

    def _reveal_current(self, entries: CountList) -> None:
        row = entries.currentIndex().row()
        if row >= 0 and (
            entries.hasFocus() or (entries is self.causes and entries.entries[row].is_active)
        ):
            place = entries.mapTo(self._page, entries.visualRect(entries.currentIndex()).center())
            self.ensureVisible(0, place.y(), 0, 2 * entries.line_height())

    def _show(self) -> None:
        query, counts = self._state.query, self._state.counts
        self.views.show_entries(self._view_entries())
        self.causes.show_entries(self._cause_entries())
        self._no_causes.setText("None under this filter." if counts.open else "Nothing is open.")
        self._no_causes.setVisible(not self.causes.entries)
        labels, file_shown = self._fields.file_labels, query.value("file")
        self.files.show_entries(
            CountEntry(r.file, one_line(labels.get(r.file, r.name)), r.total, r.file == file_shown)
            for r in self._state.runs
        )

    def _view_entries(self) -> Iterator[CountEntry]:
        """Those that have cases. With escalations, Decided is split into Settled and Escalated."""
        query, counts, sizes = self._state.query, self._state.counts, self._fields.view_counts
        audit = query.value("audit")
        on_conflicts = query.view is View.OPEN and query.value("state") == State.CONFLICT
        shown = None if on_conflicts or audit else query.view
        is_split = counts.escalated or shown in (View.SETTLED, View.ESCALATED)
        is_listed = {View.DECIDED: not is_split, View.SETTLED: is_split}
        for view, title in VIEW_TITLES.items():
            has_cases = view is View.ALL or counts.of(view)
            if (has_cases and is_listed.get(view, True)) or view is shown:
                yield CountEntry(view, title, sizes[view], view is shown)
        if counts.conflicts or on_conflicts:
            yield CountEntry(CONFLICTS, "In conflict", sizes[CONFLICTS], on_conflicts)
        for each in self._state.audits:
            if each.number == audit or each in self._state.audits[-_MOST_AUDITS:]:
                yield CountEntry(each, f"Audit {each.number}", each.sampled, each.number == audit)

    def _cause_entries(self) -> Iterator[CountEntry]:
        """An entry's value is its cause and its further filters; a link has None for those."""
        query, causes = self._state.query, self._fields.open_causes
        under = {each for each in query.filters if each.name in UNDER_A_CAUSE}
        most, shown = max((cause.cases for cause in causes), default=1), query.value("cause")
        few = self._causes_that_fit(causes)
        is_in_full = "" in self._in_full
        listed = [c for at, c in enumerate(causes) if is_in_full or at < few or c.code == shown]
        for code, title, cases in listed:
            is_opened = self._fields.is_opened(code)
            is_active = code == shown and not under
            yield CountEntry(
                (code, ()), sentence(title, 160), cases, is_active, cases / most, is_opened
            )
            branches = self._fields.outline.branches.get(code, []) if is_opened else []
            some = branches[: self._listed(code, len(branches))]
            for words, number, filters in some:
                is_active = code == shown and set(filters) == under
                yield CountEntry(
                    (code, filters), sentence(words, 80), number, is_active, is_branch=True
                )
            if more := len(branches) - len(some):
                yield CountEntry((code, None), f"{more:,} more", None, is_branch=True)
        if more := len(causes) - len(listed):
            yield CountEntry(("", None), count(more, "more cause"), None)
        elif is_in_full and few < len(causes):
            yield CountEntry(("", None), "Fewer causes", None)

    def _causes_that_fit(self, causes: Sequence[CauseCount]) -> int:
        """With facets below them, the causes get half of the room that the views leave."""
        most = _MOST_LISTED
        if self._fields.names(FieldUse.FACET):
            room = (self.viewport().height() - self.views.height()) / 2 - self.causes.line_height()
            entries = (
                CountEntry(None, sentence(title, 160), cases, share=1, is_opened=False)
                for _, title, cases in causes[:most]
            )
            feet = accumulate(map(self.causes.height_for, entries))
            most = max(_LEAST_LISTED, sum(foot <= room for foot in feet))
        return len(causes) if len(causes) <= most + 1 else most

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._show()

    def _listed(self, cause: str, entries: int) -> int:
        return entries if cause in self._in_full or entries <= _MOST_LISTED + 1 else _MOST_LISTED

    def _show_facets(self) -> None:
        names = self._fields.names(FieldUse.FACET)
        for name in self._sections.keys() - names:
            self._sections[name].hide()
            self._sections.pop(name).deleteLater()
        for name in names:
            if name not in self._sections:
                title = "Failed checks" if name == "check" else sentence(name_title(name), 60)
                values = self._list(title, partial(self._choose_value, name), lines=_MOST_LINES)
                remove = partial(self._fields.choose, FieldUse.FACET, {name: False})
                self._sections[name] = _FacetSection(values, title, remove)
                self._facets.addWidget(self._sections[name])
            section = self._sections[name]
            section.values.show_entries(self._facet_entries(name))
            section.note.setText(
                "None here." if name in self._fields.outline.facets else "Counting…"
            )
            section.note.setVisible(not section.values.entries)

    def _facet_entries(self, name: str) -> Iterator[CountEntry]:
        if facet := self._fields.outline.facets.get(name):
            titles, filters = self._state.value_titles(), self._state.query.filters
            for _, cases, filter in facet.values:
                title = sentence(value_title(filter, titles), 80)
                yield CountEntry(filter, title, cases, filter in filters)
            if facet.other_values:
                yield CountEntry(None, f"{facet.other_values:,} more…", None)

    def _choose_view(self, entry: CountEntry) -> None:
        if isinstance(entry.value, Audit):
            self._state.set_query(audits.view_of(entry.value.number), stay=False)
        else:
            self.show_view(entry.value)

    def _choose_cause(self, entry: CountEntry) -> None:
        """A second click on a branch goes back to its cause, and on a cause to all of them."""
        cause, filters = entry.value
        if filters is None:
            self._in_full ^= {cause}
            self._show()
            return
        if entry.is_active:
            cause, filters = cause if filters else None, ()
        query = self._state.changed_query(view=View.OPEN, cause=cause, state=None)
        self._state.set_query(query.narrowed(*filters), stay=entry.is_active)

    def _choose_value(self, name: str, entry: CountEntry) -> None:
        chosen: Filter | None = entry.value
        if chosen is None:
            self.values_wanted.emit(name)
        elif entry.is_active:
            self._state.set_query(self._state.query.without(chosen))
        else:
            self._state.set_query(self._state.query.switched_to(chosen), stay=False)

    def _choose_file(self, entry: CountEntry) -> None:
        self._state.update_query(
            file=None if entry.is_active else entry.value, stay=entry.is_active
        )

    def _offer_file_menu(self, place: QPoint) -> None:
        if (index := self.files.indexAt(place)).isValid():
            self._state.update_query(file=self.files.entries[index.row()].value)
            self.file_menu_wanted.emit(self.files.mapToGlobal(place))
