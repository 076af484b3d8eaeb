"""The two answers of a pair side by side, under what they have in common."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from reviewer.gui import case_text
from reviewer.gui.text import TextPane
from reviewer.gui.widgets.controls import Banner, button, column, row
from reviewer.gui.widgets.labels import LineLabel
from reviewer.model.comparison import ComparedSide
from reviewer.model.display import one_line
from reviewer.services.comparisons import ComparedCase
from reviewer.services.pair_views import AnswerView, pair_view


class _AnswerPane(QWidget):
    def __init__(
        self, parent: QWidget, name: str, reveal: Callable[[ComparedCase], object]
    ) -> None:
        super().__init__(parent)
        self._name, self._heading = name, LineLabel(self, role="section")
        self._case: ComparedCase | None = None
        self._text, self._banner = TextPane(self, f"{name} answer"), Banner(self)
        self._banner.setMinimumHeight(5 * self.fontMetrics().lineSpacing())  # so both sides line up
        self._review = button(self, "Review", lambda: self._case and reveal(self._case))
        self._review.setAccessibleName(f"Review the {name.lower()} case")
        self._review.setToolTip("Close the comparison, and show this case in the window")
        top = row((self._heading, 1), self._review)
        self._heading.setMinimumHeight(self._review.sizeHint().height())
        self.setLayout(column(top, (self._text, 1), self._banner, spacing=6))

    def show_case(self, side: ComparedSide, case: ComparedCase | None, view: AnswerView) -> None:
        self._case = case
        self._review.setVisible(case is not None and not side.is_on_disk)
        self._banner.setVisible(case is not None)
        place = f"  ·  {one_line(str(case.details.item.source))}" if case else ""
        self._heading.setText(self._name.upper() + place)
        if case is None:
            self._text.show_message("Its file no longer has this case.")
            return
        item = case.details.item
        self._text.show_fields(view.fields, view.spans)
        tone, title, text = case_text.item_banner(item)
        if others := "; ".join(dict.fromkeys(each.title for each in item.findings[1:])):
            text = f"{item.findings[0].message} Also: {others}."
        decided = f" {case_text.describe_decision(item.decision)}" if item.decision else ""
        self._banner.set_message(tone, title, text + decided)


class PairedAnswers(QWidget):
    def __init__(self, parent: QWidget, reveal: Callable[[ComparedCase], object]) -> None:
        super().__init__(parent)
        self._common = TextPane(self, "In common")
        self._common.setFixedHeight(6 * self.fontMetrics().lineSpacing())
        self._panes = _AnswerPane(self, "Old", reveal), _AnswerPane(self, "New", reveal)
        panes = row(*((pane, 1) for pane in self._panes), spacing=12)
        self.setLayout(column(self._common, (panes, 1)))

    def show_pair(
        self,
        sides: Sequence[ComparedSide],
        cases: Sequence[ComparedCase | None],
        are_listed: Sequence[bool],
    ) -> None:
        common, *views = pair_view(*cases)
        self._common.setVisible(bool(common.fields))
        self._common.show_fields(common.fields, common.spans)
        for at, pane in enumerate(self._panes):
            pane.setVisible(are_listed[at])
            if are_listed[at]:
                pane.show_case(sides[at], cases[at], views[at])
