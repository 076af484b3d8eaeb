"""The rule's result on the current case, or on a sample that the user types."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QLabel, QVBoxLayout, QWidget

from reviewer.evaluators import Evaluator
from reviewer.gui.rules.starts import InputFor
from reviewer.gui.text import ExactEditor, TextPane
from reviewer.gui.widgets.labels import label_for, plain_label
from reviewer.gui.work.latest_request import LatestRequest
from reviewer.model.display import one_line
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.result import Span
from reviewer.services.highlights import Trial, trial


class TrialPanel(QWidget):
    def __init__(self, parent: QWidget, input_for: InputFor) -> None:
        super().__init__(parent)
        self._input_for = input_for
        self._rule: Evaluator | None = None
        self._input: JsonObject = {}
        self.work = LatestRequest(self)
        self.work.done.connect(self._show_trial)

        self._heading = plain_label(self, "Current case", "heading")
        self._case = TextPane(self, "Current case")
        self._samples = QWidget(self)
        self._samples.hide()
        self._sample_rows = QVBoxLayout(self._samples)
        self._sample_rows.setContentsMargins(0, 0, 0, 0)
        # By position, so that a sample stays while its field's name is being typed.
        self._editors: list[ExactEditor] = []
        self._labels: list[QLabel] = []
        self._output = TextPane(self, "Output")
        self._verdict = plain_label(self, role="heading")
        self._verdict.setObjectName("verdict")
        self._why = plain_label(self)
        self._why.setObjectName("why")
        self._why.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._why.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 6)

        given, output = QVBoxLayout(), QVBoxLayout()
        given.addWidget(self._heading)
        given.addWidget(self._case, 1)
        given.addWidget(self._samples, 1)
        output.addWidget(label_for(self._output, "Output", "heading"))
        output.addWidget(self._output, 1)
        panes = QHBoxLayout()
        panes.addLayout(given, 1)
        panes.addLayout(output, 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(panes, 1)
        layout.addWidget(self._verdict)
        layout.addWidget(self._why)

    def show_rule(self, rule: Evaluator | None) -> None:
        """None while the rule cannot run, when an earlier result would mislead."""
        self._rule = rule
        if rule is None:
            self.work.cancel()
            self._verdict.clear()
            self._why.clear()
            self._show_input(self._input)
            self._output.show_message("No result until the rule is complete.")
            return
        input = self._input_for(rule)
        self._heading.setText("Type a sample" if input is None else "Current case")
        self._case.setVisible(input is not None)
        self._samples.setVisible(input is None)
        if input is None:
            input = self._sample([field.name for field in rule.fields])
        self._verdict.setEnabled(False)  # dimmed until it is this rule's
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
        for row, (label, editor) in enumerate(zip(self._labels, self._editors, strict=True)):
            name = names[row] if row < len(names) else ""
            label.setText(one_line(name))
            label.setVisible(bool(name))
            editor.setAccessibleName(f"Sample {name}")
            editor.setVisible(bool(name))
        return {name: editor.exact() for name, editor in zip(names, self._editors, strict=False)}

    def _try_again(self) -> None:
        self.show_rule(self._rule)

    def _show_trial(self, trial: Trial) -> None:
        cause = trial.result.cause
        outcome = trial.result.outcome.capitalize()
        self._verdict.setText(f"{outcome} · {cause.title}" if cause else outcome)
        self._why.setText(cause.message if cause else "Every check passed.")
        self._verdict.setEnabled(True)
        self._output.show_json(trial.result.output)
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
