"""The list of standing decisions, and the box that makes one."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QCheckBox, QHeaderView, QTreeWidgetItem, QWidget

from reviewer.evaluators.standing import describe_action
from reviewer.gui import case_text
from reviewer.gui.widgets.controls import button, column, short_table
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.labels import as_html, plain_label, sentence
from reviewer.model.display import one_line
from reviewer.model.errors import ReviewerError
from reviewer.model.words import count
from reviewer.services.standing import ListedStanding

_HOW = "Each also decides the cases of its cause that arrive later, under its author's name."
_NONE = (
    "No standing decision is in force. When you decide or repair all cases of a cause, "
    "tick “Make it stand”, and the later ones are decided in the same way."
)
_SUSPENDED = "It is suspended, because its check was edited."
_SCOPE = "It holds in every file, now and later. A case that has other causes too stays open."


class StandingBox(QWidget):
    def __init__(self, parent: QWidget, why_not: str | None) -> None:
        """An empty `why_not` hides it, as for rows that were picked by hand."""
        super().__init__(parent)
        self.box = QCheckBox(
            "&Make it stand: decide later cases of this cause in the same way", self
        )
        self.box.setAccessibleName("Make it stand")
        self.box.setEnabled(why_not is None)
        remark = plain_label(self, sentence(why_not or _SCOPE), "dim", name="standing")
        remark.setVisible(bool(why_not))
        self.box.toggled.connect(remark.setVisible)
        self.setLayout(column(self.box, remark, spacing=2))
        self.setHidden(why_not == "")


class StandingDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        listing: Callable[[], Sequence[ListedStanding]],
        withdraw: Callable[[int, bool], None] | None,
    ) -> None:
        """`withdraw` takes a number and whether to reopen. It is None where nothing can change."""
        super().__init__(parent, "Standing decisions")
        self._listing, self._withdraw = listing, withdraw
        self._shown: Sequence[ListedStanding] = ()
        columns = {"No.": 5, "Decision": 48, "For": 30, "By": 12, "Made": 19, "Cases": 9}
        self._list = short_table(self, "Standing decisions", columns)
        self._list.header().setStretchLastSection(False)
        self._list.header().setSectionResizeMode(2, QHeaderView.ResizeMode.Stretch)
        self._list.currentItemChanged.connect(self._follow_current)
        self._how = plain_label(self, name="how")
        self._details = plain_label(self, role="dim", name="details")
        self._details.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self._keep = button(self, "&Withdraw", partial(self._end, reopen=False))
        self._keep.setToolTip("The cases that it has decided stay decided.")
        self._reopen = button(self, "", partial(self._end, reopen=True))
        self._reopen.setAccessibleName("Withdraw and reopen")
        buttons = [self._keep, self._reopen, self.main_button("Close")]
        self.arrange(self._how, (self._list, 1), self._details, buttons=buttons, size=(140, 22))
        self._fill()

    def _fill(self) -> None:
        self._list.clear()
        self._shown = self._listing()
        for each in self._shown:
            action = "Suspended: " * each.is_suspended + describe_action(each.decision)
            signed = one_line(each.reviewer, 60), case_text.format_time(each.at)
            texts = [str(each.number), action, each.decision.scope, *signed, f"{each.cases:,}"]
            line = QTreeWidgetItem(self._list, list(map(sentence, texts)))
            for at in (1, 2, 3):
                line.setToolTip(at, as_html(texts[at]))
        self._how.setText(_HOW if self._shown else _NONE)
        if first := self._list.topLevelItem(0):
            self._list.setCurrentItem(first)
            self._list.setFocus()
        self._follow_current()

    @property
    def _current(self) -> ListedStanding | None:
        row = self._list.currentIndex().row()
        return self._shown[row] if 0 <= row < len(self._shown) else None

    def _follow_current(self) -> None:
        current, details = self._current, []
        cases = current.cases if current else 0
        self._keep.setEnabled(bool(current and self._withdraw))
        self._reopen.setEnabled(bool(cases and self._withdraw))
        self._reopen.setText("Withdraw and &reopen" + f" {count(cases, 'case')}" * bool(cases))
        if current:
            note = current.decision.note
            details = [f"{current.description}.", *[_SUSPENDED] * current.is_suspended]
            details += [f"Note: “{one_line(note, 200)}”"] * bool(note)
        self._details.setText(sentence(" ".join(details), 600))

    def _end(self, *, reopen: bool) -> None:
        self.show_error()
        try:
            if self._current and self._withdraw:
                self._withdraw(self._current.number, reopen)
            self._fill()
        except ReviewerError as error:
            self.show_error(error)
