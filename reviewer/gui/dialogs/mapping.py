"""Choosing a file's evaluator and fields, with the results on its first records in view."""

from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtWidgets import QFormLayout, QTreeWidgetItem, QWidget

from reviewer.evaluators import Evaluator, find, rebuild
from reviewer.gui.dialogs.mapping_rows import ContainerRow, FieldRow
from reviewer.gui.theme import mono_font
from reviewer.gui.widgets import questions
from reviewer.gui.widgets.controls import Choice, button, listing, row
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.labels import label_for, plain_label, sentence
from reviewer.gui.work.latest_request import LatestRequest
from reviewer.model.case import Case
from reviewer.model.display import one_line, preview
from reviewer.model.errors import ReviewerError
from reviewer.model.item import label_of
from reviewer.model.progress import ProgressCallback
from reviewer.model.read_options import Plan, ReadOptions, Source
from reviewer.model.record import Record, Shape, raw_text
from reviewer.model.result import Outcome
from reviewer.model.words import count
from reviewer.pipeline import plans, sources
from reviewer.pipeline.sources import Sample
from reviewer.services import previews
from reviewer.services.user_data import recent, saved_mappings

Sampler = Callable[[ProgressCallback], Sample]

_SHOWN = 50
_BESIDE_FIELDS = {"id": "Names the case", "expected": "The output that it should give, as JSON"}


class MappingDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        name: str,
        source: Source | Sampler,
        reading: ReadOptions,
        stored: Plan | None,
        evaluators: Sequence[Evaluator],
    ) -> None:
        """A Sampler gives records that a workspace holds, whose format is settled."""
        super().__init__(parent, f"Fields of {one_line(name, 60)}")
        self._source, self._reading, self._stored = source, reading, stored
        self._evaluators = list(evaluators)
        self._sample: Sample | None = None
        self._rows: dict[str, FieldRow] = {}
        self._sampling, self._trying = LatestRequest(self), LatestRequest(self)
        self._sampling.done.connect(self._take_sample)
        self._sampling.failed.connect(self._show_unreadable)
        self._trying.done.connect(self._show_cases)
        self._trying.failed.connect(self.complain)

        self._evaluator = Choice(self)
        self._evaluator.activated.connect(self._make_rows)
        rule_file = button(self, "&Rule file…", self._choose_rule)
        self._form = QFormLayout()
        self._form.addRow(
            label_for(self._evaluator, "&Evaluator"), row((self._evaluator, 1), rule_file)
        )
        self._container = ContainerRow(self, reading)
        self._container.setVisible(isinstance(source, Source))
        self._container.changed.connect(self._read)
        self._summary = plain_label(self, "Reading…", "dim")
        self._summary.setObjectName("summary")
        self._cases = listing(self, "First records", {"Case": 17, "Result": 34, "Input": 30})
        self._accept = self.main_button("Apply" if stored else "Open")
        parts = self._form, self._container, self._summary, (self._cases, 1)
        self.arrange(*parts, buttons=[self.cancel_button(), self._accept], size=(116, 37))
        self._offer_evaluators(self._named_evaluator())
        self._evaluator.setFocus()
        self._read()

    @property
    def is_busy(self) -> bool:
        return self._sampling.is_busy or self._trying.is_busy

    @property
    def is_read_differently(self) -> bool:
        return self._container.applied_to(self._reading) != self._reading

    @property
    def plan(self) -> Plan:
        rows, evaluator = self._rows.items(), self._evaluator.value
        reading = replace(
            self._container.applied_to(self._reading),
            evaluator=None,
            paths={name: path for name, each in rows if (path := each.path)},
            constants={name: text for name, each in rows if (text := each.constant) is not None},
        )
        plan = self._stored or Plan(reading, {}, opened_with=evaluator.name)
        is_same = plan.per_record and evaluator.name == plan.evaluator["name"]
        return previews.plan_with(replace(plan, reading=reading), None if is_same else evaluator)

    def accept(self) -> None:
        if self._sample and plans.fits(self.plan, self._sample.records):
            saved_mappings.remember(self._sample.records, self.plan)
            super().accept()

    def _named_evaluator(self) -> Evaluator | None:
        try:
            if self._stored:
                return rebuild(self._stored.evaluator)
            return find(self._reading.evaluator) if self._reading.evaluator else None
        except ReviewerError as error:
            self.complain(error)
            return None

    def _offer_evaluators(self, chosen: Evaluator | None) -> None:
        self._is_chosen = chosen is not None
        by_name = {each.name: each for each in (*self._evaluators, *([chosen] if chosen else []))}
        self._evaluators = list(by_name.values())
        self._evaluator.offer([(each.title, each) for each in self._evaluators], chosen)

    def _choose_rule(self) -> None:
        def chosen(path: Path) -> None:
            try:
                self._offer_evaluators(find(str(path)))
            except ReviewerError as error:
                self.complain(error)
            else:
                self._make_rows()

        questions.choose_file(
            self, "Use a rule file", recent.folder(), questions.RULE_FILES, chosen
        )

    def _read(self) -> None:
        source, reading = self._source, self._container.applied_to(self._reading)
        self._sample = None
        self._accept.setEnabled(False)
        self._trying.cancel()
        if isinstance(source, Source):
            self._sampling.request(lambda _: sources.sample_of(source, reading))
        else:
            self._sampling.request(source)
        self._sampling.hurry(0.1)

    def _take_sample(self, sample: Sample) -> None:
        self._sample = sample
        self._container.show_found(sample)
        if not self._is_chosen and not self._rows:
            fitting = plans.fitting_evaluators(sample.records, self._reading)
            self._evaluator.choose(next(iter(fitting), None))
        self._make_rows()

    def _show_unreadable(self, message: str) -> None:
        self._cases.clear()
        self._summary.clear()
        self.complain(message)

    def _make_rows(self) -> None:
        if self._sample is None:
            return
        evaluator, records = self._evaluator.value, self._sample.records
        reading = self.plan.reading if self._rows else self._reading
        while self._form.rowCount() > 1:
            self._form.removeRow(1)
        meanings = {field.name: field.meaning for field in evaluator.fields} | _BESIDE_FIELDS
        examples = previews.example_values(records)
        self._rows = {
            name: FieldRow(self, name, meaning, examples, reading)
            for name, meaning in meanings.items()
        }
        last = self._evaluator.nextInFocusChain()
        for name, each in self._rows.items():
            self._form.addRow(plain_label(self, one_line(name, 30), wraps=False), each)
            each.changed.connect(self._try)
            for stop in each.tab_stops:
                self.setTabOrder(last or self._evaluator, last := stop)
        self._try()

    def _try(self) -> None:
        if self._sample:
            plan, records = self.plan, self._sample.records
            fits = plans.fits(plan, records)
            self._accept.setEnabled(fits)
            for name, each in self._rows.items():
                each.show_found(previews.is_found(plan, records[:_SHOWN], name))
            self._trying.request(
                lambda on_progress: previews.cases_of(plan, records[:_SHOWN], on_progress)
            )
            self._trying.hurry()

    def _show_cases(self, cases: list[Case]) -> None:
        self.complain()
        self._cases.clear()
        for case in cases:
            cause, outcome = case.result.cause, case.result.outcome.capitalize()
            result = f"{outcome}: {cause.title}" if cause else outcome
            result += "; differs from expected" * (case.agrees is False)
            text = preview(case.input, cause, _as_found(case.record), 64)
            cells = [one_line(label_of(case.id, case.position)), sentence(result), text]
            QTreeWidgetItem(self._cases, cells).setFont(2, mono_font())
        outcomes = [case.result.outcome for case in cases]
        tally = ", ".join(f"{outcomes.count(each)} {each}" for each in Outcome)
        said = f"{count(len(cases), 'record')} tried: {tally}."
        if not self._accept.isEnabled():
            said = "Choose where each field is. The records are shown as the file has them."
        said += " Records that name their own evaluator keep it." * self.plan.per_record
        notices = self._sample.notices if self._sample else []
        self._summary.setText(sentence(" ".join([said, *notices]), 400))


def _as_found(record: Record) -> str:
    if record.shape is Shape.ROW and record.value:
        return "  ·  ".join(f"{header}: {cell[:60]}" for header, cell in record.value.items())[:400]
    return raw_text(record.raw[:400])
