"""What applying the rule would do to the loaded cases."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QTreeWidgetItem, QVBoxLayout, QWidget

from reviewer.evaluators import Evaluator
from reviewer.gui.widgets.controls import listing
from reviewer.gui.widgets.labels import as_html, label_for, plain_label, sentence
from reviewer.gui.work.latest_request import LatestRequest
from reviewer.model.progress import Progress, ProgressCallback
from reviewer.model.rule_impact import OutcomeChange, RuleImpact
from reviewer.model.words import count

Preview = Callable[[Evaluator, ProgressCallback], RuleImpact]

_PAUSE_MS = 350
_WORKING = "Trying the rule on the loaded cases…"
_COLUMN_CHARACTERS = {"Case": 12, "Change": 15, "Cause": 22, "Text": 10}


class PreviewPanel(QWidget):
    def __init__(self, parent: QWidget, preview: Preview | None) -> None:
        super().__init__(parent)
        self._preview = preview
        self.work = LatestRequest(self, _PAUSE_MS)
        self.work.done.connect(self._show_effect)
        self.work.progressed.connect(self._show_progress)
        self._summary = plain_label(self)
        self._summary.setObjectName("effect")
        self.work.failed.connect(self._summary.setText)

        self._changes = listing(self, "Changes", _COLUMN_CHARACTERS)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(label_for(self._changes, "Cases that would chan&ge", "heading"))
        layout.addWidget(self._summary)
        layout.addWidget(self._changes, 1)
        self.setHidden(preview is None)

    def show_rule(self, rule: Evaluator | None) -> None:
        self.work.cancel()
        self._changes.clear()
        self._summary.setText(_WORKING if rule else "Not known until the rule is complete.")
        if rule and self._preview:
            self.work.request(partial(self._preview, rule))

    def _show_progress(self, progress: Progress) -> None:
        done = f"{progress.done:,}" if progress.fraction is None else f"{progress.fraction:.0%}"
        self._summary.setText(f"{_WORKING} {done}")

    def _show_effect(self, effect: RuleImpact) -> None:
        self._summary.setText(_summary(effect))
        self._changes.addTopLevelItems([_row(change) for change in effect.changes])


def _summary(effect: RuleImpact) -> str:
    changed = effect.cleared + effect.held + effect.invalid
    if not (changed or effect.changes):
        return f"No outcome changes in {count(effect.cases, 'case')}."
    listed = f" The first {len(effect.changes):,} are listed." * (changed > len(effect.changes))
    return (
        f"Of {count(effect.cases, 'case')}, {effect.cleared:,} would become clear, "
        f"{effect.held:,} held and {effect.invalid:,} invalid.{listed}"
    )


def _row(change: OutcomeChange) -> QTreeWidgetItem:
    cells = (change.label, f"{change.before} → {change.after}", change.cause, change.text)
    row = QTreeWidgetItem([sentence(cell) for cell in cells])
    for column in range(len(cells)):
        row.setToolTip(column, as_html(row.text(column)))
    return row
