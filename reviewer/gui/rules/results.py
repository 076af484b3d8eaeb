"""The draft rule's result on one case, and its impact on all cases of the file."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLabel, QTreeWidgetItem, QWidget

from reviewer.evaluators import Evaluator
from reviewer.gui.panels.checklist import Checklist
from reviewer.gui.text import ExactEditor, TextPane
from reviewer.gui.widgets.controls import column, row, short_table
from reviewer.gui.widgets.labels import as_html, label_for, plain_label, sentence
from reviewer.gui.work.latest_request import LatestRequest
from reviewer.model.checklist import ChecklistLine, checklist
from reviewer.model.display import one_line
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.progress import Progress, ProgressCallback
from reviewer.model.result import Span
from reviewer.services.highlights import Trial, absent_fields, line_spans, trial
from reviewer.services.previews import OutcomeChange, RuleImpact
from reviewer.services.rule_drafts import InputFor


class TrialPanel(QWidget):
    def __init__(self, parent: QWidget, input_for: InputFor, input: JsonObject) -> None:
        super().__init__(parent)
        self._input_for = input_for
        self._rule: Evaluator | None = None
        self._input = input  # shown until there is a rule to say what it reads
        self.work = LatestRequest(self, self._show_trial)

        self._heading = plain_label(self, "Current case", "heading")
        self._case = TextPane(self, "Current case")
        self._samples = QWidget(self)
        self._samples.hide()
        self._sample_rows = column(spacing=-1)
        self._samples.setLayout(self._sample_rows)
        # By position, so that a sample stays while its field's name is being typed.
        self._editors: list[ExactEditor] = []
        self._labels: list[QLabel] = []
        self._as_json = QCheckBox("&JSON", self)
        self._checklist = Checklist(self)
        self._checklist.chosen.connect(self._show_check)
        self.place = LatestRequest(self, self._show_place)
        self._output = TextPane(self, "Output")
        self._as_json.toggled.connect(self._choose_pane)
        self._outcome = plain_label(self, role="heading", name="verdict")
        self._explanation = plain_label(self, name="why")
        self._explanation.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._explanation.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 6)

        given = column(self._heading, (self._case, 1), (self._samples, 1), spacing=-1)
        heading = row(label_for(self._checklist, "Result", "heading"), None, self._as_json)
        self._heading.setMinimumHeight(heading.sizeHint().height())
        output = column(heading, (self._checklist, 1), (self._output, 1), spacing=-1)
        panes = row((given, 1), (output, 1), spacing=-1)
        self.setLayout(column((panes, 1), self._outcome, self._explanation, spacing=-1))
        self._choose_pane()

    def show_rule(self, rule: Evaluator | None) -> None:
        """None while the rule cannot run, when an earlier result would mislead."""
        self._rule = rule
        self.place.cancel()
        if rule is None:
            self.work.cancel()
            self._outcome.clear()
            self._explanation.clear()
            self._show_input(self._input)
            self._output.show_message("No result until the rule is complete.")
            self._checklist.show_lines([])
            self._choose_pane()
            return
        input = self._input_for(rule)
        self._heading.setText("Type a sample" if input is None else "Current case")
        self._case.setVisible(input is not None)
        self._samples.setVisible(input is None)
        if input is None:
            input = self._sample([field.name for field in rule.fields])
        self._outcome.setEnabled(False)  # dimmed until it is this rule's
        self.work.request(lambda _: trial(rule, input))

    def _sample(self, names: list[str]) -> JsonObject:
        while len(self._editors) < len(names):
            editor = ExactEditor(self._samples, "Sample")
            editor.edited.connect(self._try_again)
            self.setTabOrder(self._editors[-1] if self._editors else self._case, editor)
            self._labels.append(plain_label(self._samples, role="dim"))
            self._sample_rows.addWidget(self._labels[-1])
            self._sample_rows.addWidget(editor, 1)
            self._editors.append(editor)
        for index, (label, editor) in enumerate(zip(self._labels, self._editors, strict=True)):
            name = names[index] if index < len(names) else ""
            label.setText(one_line(name))
            label.setVisible(bool(name))
            editor.setAccessibleName(f"Sample {name}")
            editor.setVisible(bool(name))
        return {name: editor.exact() for name, editor in zip(names, self._editors, strict=False)}

    def _choose_pane(self) -> None:
        is_list = bool(self._checklist.lines) and not self._as_json.isChecked()
        self._checklist.setVisible(is_list)
        self._output.setVisible(not is_list)

    def _show_check(self, line: ChecklistLine) -> None:
        if not self.work.is_busy:  # or the line is an earlier rule's
            find = partial(line_spans, self._rule, self._input, line)
            self.place.request(lambda _: find())
            self.place.wait_briefly()

    def _show_place(self, spans: list[Span]) -> None:
        absent = absent_fields(self._rule, self._input) if self._rule else []
        self._show_input(self._input, spans, absent)

    def _try_again(self) -> None:
        self.show_rule(self._rule)

    def _show_trial(self, trial: Trial) -> None:
        cause = trial.result.cause
        outcome = trial.result.outcome.capitalize()
        self._outcome.setText(f"{outcome} · {cause.title}" if cause else outcome)
        self._explanation.setText(cause.message if cause else "No check failed.")
        self._outcome.setEnabled(True)
        if trial.result.output is None:
            self._output.show_message("No result: the rule cannot be applied to this case.")
        else:
            self._output.show_json(trial.result.output)
        self._checklist.show_lines(checklist(trial.result))
        self._choose_pane()
        self._show_input(trial.input, trial.spans, trial.absent)

    def _show_input(
        self, input: JsonObject, spans: Sequence[Span] = (), absent: Sequence[str] = ()
    ) -> None:
        self._input = input
        if self._samples.isHidden():
            self._case.show_fields(input, spans, absent)
            return
        for (name, text), editor in zip(input.items(), self._editors, strict=False):
            if editor.exact() == text:
                editor.mark([span for span in spans if span.field == name])


ImpactFinder = Callable[[Evaluator, ProgressCallback], RuleImpact]

_PAUSE_MS = 350
_WORKING = "Trying the rule on the loaded cases…"
_COLUMN_CHARACTERS = {"Case": 8, "Change": 14, "Cause": 18, "Text": 10}


class PreviewPanel(QWidget):
    def __init__(self, parent: QWidget, preview: ImpactFinder | None) -> None:
        super().__init__(parent)
        self._preview = preview
        self.work = LatestRequest(self, self._show_impact, pause_ms=_PAUSE_MS)
        self.work.progressed.connect(self._show_progress)
        self._summary = plain_label(self, name="effect")

        self.work.failed.connect(self._summary.setText)
        self._changes = short_table(self, "Changes", _COLUMN_CHARACTERS)
        heading = label_for(self._changes, "Cases that would chan&ge", "heading")
        self.setLayout(column(heading, self._summary, (self._changes, 1), spacing=-1))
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

    def _show_impact(self, impact: RuleImpact) -> None:
        self._summary.setText(_summary(impact))
        self._changes.addTopLevelItems([_row(change) for change in impact.changes])


def _summary(impact: RuleImpact) -> str:
    shown = len(impact.changes)
    listed = f" The first {shown:,} are listed." * (impact.changed > shown)
    return "\n".join(impact.sentences()) + listed


def _row(change: OutcomeChange) -> QTreeWidgetItem:
    cells = (change.label, f"{change.before} → {change.after}", change.cause, change.text)
    item = QTreeWidgetItem([sentence(cell) for cell in cells])
    for index in range(len(cells)):
        item.setToolTip(index, as_html(item.text(index)))
    return item
