"""The filters that are in force, each with a way to drop it."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from reviewer.gui.browse_state import BrowseState
from reviewer.gui.widgets.controls import button, clear_layout, row
from reviewer.gui.widgets.labels import LineLabel, as_title
from reviewer.model.query import Query
from reviewer.model.words import count


class FilterChips(QWidget):
    dropped = Signal()
    back_wanted = Signal()

    def __init__(self, parent: QWidget, state: BrowseState) -> None:
        super().__init__(parent)
        self._state = state
        self._chips = row(spacing=6)
        self._count = LineLabel(self, role="dim")
        self._clear = button(self, "Clear all", self.clear, role="link")
        self._back = button(self, "← Back to the summary", self.back_wanted.emit, role="link")
        self._back.hide()
        parts = self._back, self._chips, (self._count, 1), self._clear
        self.setLayout(row(*parts, margins=(8, 6, 8, 2)))
        self.setMinimumWidth(200)  # many filters must not widen the window
        state.query_changed.connect(self._show)
        state.switched.connect(self._show)
        self.hide()

    def clear(self) -> None:
        self._state.set_query(self._state.query.unfiltered())
        self.dropped.emit()

    def offer_way_back(self, key: str | None) -> None:
        """To the summary, with this key. None takes the offer away."""
        self._back.setText(f"← Back to the summary   {key}".strip())
        self._back.setHidden(key is None)
        self._show()

    def show_count(self, rows: int | None) -> None:
        self._count.setText("" if rows is None else count(rows, "case"))

    def _show(self) -> None:
        clear_layout(self._chips)
        filters = self._state.filter_labels()
        for words, rest in filters:
            title = as_title(words, max(16, 90 // max(2, len(filters))))
            chip = button(self, title, partial(self._drop, rest), icon="close", role="chip")
            chip.setLayoutDirection(Qt.LayoutDirection.RightToLeft)  # puts the cross last
            chip.setText(f"\N{LEFT-TO-RIGHT EMBEDDING}{title} \N{POP DIRECTIONAL FORMATTING}")
            chip.setAccessibleName(f"Drop the filter {title}")
            self._chips.addWidget(chip)
        self._clear.setVisible(bool(filters))
        self.setVisible(bool(filters) or not self._back.isHidden())

    def _drop(self, rest: Query) -> None:
        self._state.set_query(rest)
        self.dropped.emit()
