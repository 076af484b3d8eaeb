"""Shows a comparison. Its controller makes them, and gives it the result."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from reviewer.gui.dialogs.compare.answers import PairedAnswers
from reviewer.gui.dialogs.compare.choices import ComparisonChoices
from reviewer.gui.dialogs.compare.lists import CaseList, CauseTable
from reviewer.gui.widgets.controls import Banner, button, column, row
from reviewer.gui.widgets.count_list import CountEntry, CountList
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.labels import LineLabel, as_html, readable, sentence
from reviewer.model.comparison import BY_CAUSE, PairKind
from reviewer.model.display import one_line, preview
from reviewer.model.progress import Progress
from reviewer.model.words import count
from reviewer.services.comparisons import OpenComparison

_STEPS = 1000
_ALWAYS_LISTED = (PairKind.NOW_HELD, PairKind.NOW_CLEAR)


class CompareDialog(Dialog):
    cancel_wanted = Signal()
    case_wanted = Signal(object)  # a ComparedCase, to be shown in the window

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Compare")
        self._found: OpenComparison | None = None
        self.choices, self.verdict = ComparisonChoices(self), Banner(self)
        self._warnings = LineLabel(self, role="dim")
        self._bar = QProgressBar(self, textVisible=False)
        self._bar.setAccessibleName("Comparing")
        self._cancel = button(self, "Cancel", self.cancel_wanted.emit)
        body = self._body = QWidget(self)
        self.causes = CauseTable(body)
        self.causes.chosen.connect(self._list)
        self.changes = CountList(body, "Kinds of change", len(PairKind))
        self.changes.chosen.connect(lambda entry: self._show_kind(entry.value))
        self._listed = LineLabel(body, role="section")
        self.cases = CaseList(body, self._describe)
        self.cases.moved.connect(self._show_pair)
        self._answers = PairedAnswers(body, self.case_wanted.emit)
        left = column(self.changes, self._listed, (self.cases, 1))
        body.setLayout(column(self.causes, (row((left, 3), (self._answers, 8), spacing=12), 1)))
        policy = body.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        body.setSizePolicy(policy)
        self.arrange(
            *(self.choices, self.verdict, self._warnings),
            row((self._bar, 1), self._cancel),
            (body, 1),
            buttons=[self.cancel_button("Close")],
            size=(150, 44),
        )

    def show_message(self, text: str, tone: str = "plain") -> None:
        """In place of a comparison."""
        self._found = None
        self.cases.show_places(range(0))
        self.verdict.set_message(tone, "", text)
        for widget in (self._body, self._warnings, self._bar, self._cancel):
            widget.hide()

    def show_progress(self, progress: Progress) -> None:
        self.verdict.set_message("plain", "", f"{progress.doing}…")
        self._bar.setMaximum(0 if progress.fraction is None else _STEPS)
        self._bar.setValue(int((progress.fraction or 0) * _STEPS))
        self._bar.show()
        self._cancel.show()

    def show_comparison(self, found: OpenComparison, fields: Sequence[str]) -> None:
        self.show_message("")
        self._found, result = found, found.result
        is_paired = result.pair_by != BY_CAUSE
        self.choices.show_pairing(result.pair_by, result.proposed, fields)
        paired = f"{result.paired_sentence} {result.unpaired_sentence}".strip()
        self.verdict.set_message("plain", "", paired if is_paired else result.cause_sentence)
        self._warnings.setText(sentence(" ".join(reversed(result.warnings)), 2000))
        self._warnings.setToolTip(as_html(readable("\n".join(result.warnings))))
        self._warnings.setVisible(bool(result.warnings))
        self.changes.setVisible(is_paired)
        self.causes.setVisible(not is_paired)
        self._body.show()
        if is_paired:
            self._show_kind(next(kind for kind in PairKind if result.kinds[kind]))
        else:
            self.causes.show_causes(result)
            self.causes.setFocus()

    def _show_kind(self, shown: PairKind) -> None:
        if self._found:
            kinds = self._found.result.kinds
            self.changes.show_entries(
                CountEntry(kind, kind.title, len(places), kind is shown)
                for kind, places in kinds.items()
                if places or kind in _ALWAYS_LISTED
            )
            self._list(kinds[shown], shown.title)
            self.cases.setFocus()

    def _list(self, places: range, title: str) -> None:
        self._listed.setText(f"{count(len(places), 'case')}  ·  {sentence(title)}")
        self._listed.setVisible(not self.causes.isHidden())
        self.cases.show_places(places)

    def _describe(self, place: int) -> str:
        old, new = (
            next(self._found.items_at([place]), (None, None)) if self._found else (None, None)
        )
        if (item := new or old) is None:
            return "No longer in its file"
        prompt = (item.context or {}).get("prompt")
        text = one_line(prompt, 80) if prompt else preview(item.input, None, item.raw, 80)
        return f"{one_line(item.label, 18)}  ·  {text}"

    def _show_pair(self) -> None:
        found, place = self._found, self.cases.place
        if found:
            refs = (None, None) if place is None else found.refs_at(place)
            cases = [ref and found.case(ref, is_new=bool(at)) for at, ref in enumerate(refs)]
            sides = found.result.old, found.result.new
            self._answers.show_pair(sides, cases, [ref is not None for ref in refs])
