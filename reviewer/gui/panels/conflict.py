"""The decisions of a conflict side by side, each with a way to use it."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from reviewer.gui import case_text
from reviewer.gui.actions import Actions
from reviewer.gui.text import TextPane
from reviewer.gui.widgets.controls import button, column, row
from reviewer.gui.widgets.labels import LineLabel, as_html, sentence
from reviewer.model.display import one_line
from reviewer.model.history import Decision
from reviewer.model.item import Item
from reviewer.services import highlights


class ConflictSide(QWidget):
    def __init__(self, parent: QWidget, actions: Actions) -> None:
        super().__init__(parent)
        self.heading, self.remark = LineLabel(self), LineLabel(self, role="dim")
        self.pane = TextPane(self, "Correction")
        self.use = button(self, "Use this one")
        self.use.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.use.installEventFilter(actions)  # against a double click
        words = column(self.heading, self.remark, spacing=0)
        self.setLayout(column(row((words, 1), self.use), (self.pane, 1), spacing=3))
        self.setMinimumWidth(30 * self.fontMetrics().horizontalAdvance("0"))

    def show_decision(self, decision: Decision, item: Item) -> None:
        name = one_line(decision.reviewer, 60)
        self.heading.setText(sentence(f"{decision.verdict.past} by {name}"))
        self.heading.setToolTip(as_html(case_text.describe_decision(decision)))
        self.remark.setText(case_text.format_time(decision.at))
        self.use.setAccessibleName(f"Use the decision of {name}")
        if not (fix := decision.fix):
            self.pane.show_message(sentence(f"“{decision.note}”") if decision.note else "No note.")
            return
        others = [e.fix["input"] for e in item.conflict if e.fix and e.fix["input"] != fix["input"]]
        held = None if fix["outcome"] == "clear" else fix["outcome"]
        more = {"new expected value": fix["expected"], "still": held, "note": decision.note or None}
        fields = fix["input"] | {name: value for name, value in more.items() if value is not None}
        marked = highlights.differing_spans(fix["input"], others or [item.input])
        self.pane.show_fields(fields, marked)


class ConflictPanel(QScrollArea):
    chosen = Signal(int)  # an index in the item's `conflict`

    def __init__(self, parent: QWidget, actions: Actions) -> None:
        super().__init__(parent, widgetResizable=True)
        self._actions, self._page, self._row = actions, QWidget(self), row(spacing=12)
        self.sides: list[ConflictSide] = []
        self._page.setObjectName("surface")
        self._page.setLayout(self._row)
        self.setWidget(self._page)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName("Conflict")
        self.hide()

    def show_conflict(self, item: Item) -> None:
        for at in range(len(self.sides), len(item.conflict)):
            self.sides.append(side := ConflictSide(self._page, self._actions))
            side.use.clicked.connect(partial(self._choose, at))
            self._row.addWidget(side, 1)
        for at, side in enumerate(self.sides):
            side.setVisible(at < len(item.conflict))
        for side, decision in zip(self.sides, item.conflict, strict=False):
            side.show_decision(decision, item)

    def _choose(self, at: int, *_: object) -> None:
        self.chosen.emit(at)
