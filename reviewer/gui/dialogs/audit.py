"""The dialogs that draw an audit, and that list the audits with their results."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import (
    QDoubleSpinBox,
    QFormLayout,
    QHeaderView,
    QSpinBox,
    QTreeWidgetItem,
    QWidget,
)

from reviewer.gui import case_text
from reviewer.gui.widgets.controls import ComboBox, button, row, short_table
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.labels import as_html, label_for, plain_label, sentence
from reviewer.model.audit import AuditResult, describe_bound, rounded_up
from reviewer.model.errors import ReviewerError
from reviewer.model.query import Query
from reviewer.model.statistics import upper_bound
from reviewer.services import audits
from reviewer.services.audits import Population

_HOW = (
    "The sample is drawn at random and is then fixed. Its cases join the queue as open cases, "
    "to be decided one at a time."
)
_LISTED = "Each is a random sample. It gives a bound once a person has reviewed all of it."
_NONE = (
    "There is no audit yet. An audit checks a random sample of clear cases, or of bulk or standing "
    "decisions, and says how many of them all can be wrong."
)


class DrawDialog(Dialog):
    def __init__(self, parent: QWidget, populations: Sequence[Population], shown: Query) -> None:
        super().__init__(parent, "Draw an audit")
        choices = [("The current list: " * p.is_shown + p.words, p) for p in populations]
        self._from = ComboBox(self, choices)
        self._from.choose(audits.likeliest(populations, shown))
        self._bound = QDoubleSpinBox(self, decimals=1, minimum=0.1, maximum=50, suffix="%")
        self._bound.setValue(audits.USUAL_BOUND)
        self._size = QSpinBox(self, minimum=1, maximum=1_000_000)
        self._outlook = plain_label(self, name="outlook")
        self._outlook.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        form = QFormLayout()
        form.addRow(label_for(self._from, "Draw &from"), self._from)
        for box, title, remark in (
            (self._bound, "&Wanted bound", "The most that may be wrong, with 95% confidence."),
            (self._size, "&Size", "Proposed for that bound. A larger sample allows for faults."),
        ):
            box.setFixedWidth(13 * self.fontMetrics().horizontalAdvance("0"))
            form.addRow(label_for(box, title), row(box, (plain_label(self, remark, "dim"), 1)))
        self._from.currentIndexChanged.connect(self._propose_size)
        self._bound.valueChanged.connect(self._propose_size)
        self._size.valueChanged.connect(self._show_outlook)
        parts = form, self._outlook, plain_label(self, _HOW, "dim")
        self.arrange(*parts, buttons=self.ok_cancel("Draw"), size=(84, 12))
        self._propose_size()
        self._from.setFocus()

    @property
    def choice(self) -> tuple[Query, int]:
        return self._from.value.query, self._size.value()

    def _propose_size(self) -> None:
        self._size.setMaximum(self._from.value.cases)
        self._size.setValue(audits.size_for(self._bound.value()))
        self._show_outlook()

    def _show_outlook(self) -> None:
        size = self._size.value()
        best = describe_bound(0, size, upper_bound(0, size))
        whole = "That is all of them. " * (size == self._from.value.cases)
        self._outlook.setText(f"{whole}If none is wrong, the result will be “{best}”.")


class AuditsDialog(Dialog):
    """It is accepted to show the cases of the `current` audit."""

    def __init__(
        self,
        parent: QWidget,
        results: Callable[[], Sequence[AuditResult]],
        discard: Callable[[int], None] | None,
    ) -> None:
        """`discard` takes a number. It is None where nothing can change."""
        super().__init__(parent, "Audits")
        self._results, self._discard = results, discard
        self._shown: Sequence[AuditResult] = ()
        columns = {"No.": 5, "Drawn from": 24, "By": 10, "Drawn": 19, "Reviewed": 12}
        columns |= {"Wrong": 8, "At most": 9}
        self._list = short_table(self, "Audits", columns)
        self._list.header().setStretchLastSection(False)
        self._list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self._list.itemDoubleClicked.connect(self.accept)
        self._list.currentItemChanged.connect(self._follow_current)
        self._how = plain_label(self, role="dim", name="how")
        self._details = plain_label(self, name="details")
        self._details.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self._end = button(self, "&Discard", self._discard_current)
        self._end.setToolTip("Its cases stay in the queue as they are.")
        self._open = self.main_button("&Show its cases")
        buttons = [self._end, self.cancel_button("Close"), self._open]
        self.arrange(self._how, (self._list, 1), self._details, buttons=buttons, size=(108, 20))
        self._fill()

    @property
    def current(self) -> AuditResult | None:
        at = self._list.currentIndex().row()
        return self._shown[at] if 0 <= at < len(self._shown) else None

    def _fill(self) -> None:
        self._list.clear()
        self._shown = self._results()[::-1]
        for each in self._shown:
            audit = each.audit
            signed = audit.reviewer, case_text.format_time(audit.at)
            texts = [*map(sentence, (str(audit.number), audit.subject, *signed))]
            texts += [f"{each.reviewed:,} of {each.sampled:,}", f"{each.wrong:,}"]
            texts.append("–" if each.upper is None else rounded_up(each.upper))
            line = QTreeWidgetItem(self._list, texts)
            for at in (1, 2):
                line.setToolTip(at, as_html(texts[at]))
        self._how.setText(_LISTED if self._shown else _NONE)
        if first := self._list.topLevelItem(0):
            self._list.setCurrentItem(first)
            self._list.setFocus()
        self._follow_current()

    def _follow_current(self) -> None:
        current = self.current
        self._open.setEnabled(current is not None)
        self._end.setEnabled(bool(current and self._discard))
        self._details.setText(sentence(str(current or "")))

    def _discard_current(self) -> None:
        self.show_error()
        try:
            if self.current and self._discard:
                self._discard(self.current.number)
            self._fill()
        except ReviewerError as error:
            self.show_error(error)
