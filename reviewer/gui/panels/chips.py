"""The filters that are in force, each with a way to drop it."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from reviewer.gui.session import Session
from reviewer.gui.widgets.controls import button, empty, row
from reviewer.gui.widgets.labels import LineLabel, as_title
from reviewer.model.query import OUTPUT_PREFIX, Query
from reviewer.model.words import count


def filters_of(session: Session) -> list[tuple[str, Query]]:
    """Each filter in words, and the query without it."""
    query = session.query
    titles: dict[tuple[str, str | int], str] = {
        **{("cause", cause.code): cause.title for cause in session.whole.causes},
        **{("file", run.file): run.name for run in session.runs},
    }
    found = []
    for each in query.filters:
        words = f"{each.name.capitalize()}: {titles.get((each.name, each.value), each.value)}"
        if each.name.startswith(OUTPUT_PREFIX):
            words = f"{each.name.removeprefix(OUTPUT_PREFIX)} {each.operator} {each.value}"
        found.append((words, query.without(each)))
    if query.search:
        found.append((f"Search: “{query.search}”", replace(query, search="")))
    return found


class Chips(QWidget):
    dropped = Signal()

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self._chips = row(spacing=6)
        self._count = LineLabel(self, role="dim")
        self._clear = button(self, "Clear all", self.clear, role="link")
        self.setLayout(row(self._chips, (self._count, 1), self._clear, margins=(8, 6, 8, 2)))
        self.setMinimumWidth(200)  # many filters must not widen the window
        session.query_changed.connect(self._show)
        session.switched.connect(self._show)
        self.hide()

    def clear(self) -> None:
        self._session.set_query(self._session.query.unfiltered())
        self.dropped.emit()

    def show_count(self, rows: int | None) -> None:
        self._count.setText("" if rows is None else count(rows, "case"))

    def _show(self) -> None:
        empty(self._chips)
        filters = filters_of(self._session)
        for words, rest in filters:
            title = as_title(words, max(16, 90 // max(2, len(filters))))
            chip = button(self, title, partial(self._drop, rest), icon="close", role="chip")
            chip.setLayoutDirection(Qt.LayoutDirection.RightToLeft)  # puts the cross last
            chip.setText(f"\N{LEFT-TO-RIGHT EMBEDDING}{title} \N{POP DIRECTIONAL FORMATTING}")
            chip.setAccessibleName(f"Drop the filter {title}")
            self._chips.addWidget(chip)
        self.setVisible(bool(filters))

    def _drop(self, rest: Query) -> None:
        self._session.set_query(rest)
        self.dropped.emit()
