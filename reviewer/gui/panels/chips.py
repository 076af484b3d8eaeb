"""The filters that are in force, each with a way to drop it."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from reviewer.gui.session import Session
from reviewer.gui.widgets.controls import button, empty, row
from reviewer.gui.widgets.labels import LineLabel, as_title
from reviewer.model.words import count
from reviewer.services import browse


def filters_of(session: Session) -> list[tuple[str, dict[str, Any]]]:
    """Each filter in words, and the change to the query that drops it."""
    query = session.query
    titles = {cause.code: cause.title for cause in session.whole.causes}
    described = {
        "file": next((f"File: {run.name}" for run in session.runs if run.file == query.file), None),
        "cause": query.cause and f"Cause: {titles.get(query.cause, query.cause)}",
        "outcome": query.outcome and f"Outcome: {query.outcome}",
        "state": query.state and f"State: {query.state}",
        "verdict": query.verdict and f"Verdict: {query.verdict}",
        "evaluator": query.evaluator and f"Evaluator: {query.evaluator}",
    }
    found: list[tuple[str, dict[str, Any]]] = [
        (words, {name: None}) for name, words in described.items() if words
    ]
    for field, value in query.outputs.items():
        others = {name: each for name, each in query.outputs.items() if name != field}
        found.append((f"{field} = {value}", {"outputs": others}))
    if query.search:
        found.append((f"Search: “{query.search}”", {"search": ""}))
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
        self._session.set_query(browse.unfiltered(self._session.query))
        self.dropped.emit()

    def show_count(self, rows: int | None) -> None:
        self._count.setText("" if rows is None else count(rows, "case"))

    def _show(self) -> None:
        empty(self._chips)
        filters = filters_of(self._session)
        for words, change in filters:
            title = as_title(words, max(16, 90 // max(2, len(filters))))
            chip = button(self, title, partial(self._drop, change), icon="close", role="chip")
            chip.setLayoutDirection(Qt.LayoutDirection.RightToLeft)  # puts the cross last
            chip.setText(f"\N{LEFT-TO-RIGHT EMBEDDING}{title} \N{POP DIRECTIONAL FORMATTING}")
            chip.setAccessibleName(f"Drop the filter {title}")
            self._chips.addWidget(chip)
        self.setVisible(bool(filters))

    def _drop(self, change: dict[str, Any]) -> None:
        self._session.ask(**change)
        self.dropped.emit()
