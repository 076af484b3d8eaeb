"""Choosing a file's evaluator, fields and format, with a preview of its first records."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QTreeWidgetItem, QWidget

from reviewer.evaluators import Evaluator, find, rebuild
from reviewer.gui.theme import mono_font
from reviewer.gui.widgets import questions
from reviewer.gui.widgets.controls import ComboBox, button, row, short_table
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.labels import LineLabel, label_for, plain_label, sentence
from reviewer.gui.work.latest_request import LatestRequest
from reviewer.model.case import Case
from reviewer.model.display import one_line, preview
from reviewer.model.errors import ReviewerError
from reviewer.model.item import columns_of, label_of
from reviewer.model.progress import ProgressCallback
from reviewer.model.read_options import Plan, ReadOptions, Source
from reviewer.model.record import Record, raw_text
from reviewer.model.result import Outcome
from reviewer.model.words import count
from reviewer.pipeline import plans, sources
from reviewer.pipeline.sources import Sample
from reviewer.readers import FORMATS
from reviewer.readers.registry import CONTAINERS
from reviewer.services import previews
from reviewer.services.user_data import saved_mappings

_ITSELF, _PATH, _CONSTANT = range(3)  # the other choices are texts: columns and keys
_ENCODINGS = {
    "UTF-8": "utf-8",
    "UTF-16": "utf-16",
    "Western (Windows-1252)": "cp1252",
    "Central European (Windows-1250)": "cp1250",
    "Cyrillic (Windows-1251)": "cp1251",
    "Western (Mac)": "mac-roman",
    "Japanese (Shift JIS)": "cp932",
    "Chinese (GB 18030)": "gb18030",
    "Chinese (Big5)": "big5",
    "Korean (EUC-KR)": "cp949",
}


class FieldRow(QWidget):
    changed = Signal()

    def __init__(
        self,
        parent: QWidget,
        name: str,
        meaning: str,
        examples: Mapping[str, str],
        was: ReadOptions,
    ) -> None:
        super().__init__(parent)
        self._name = name
        columns = [
            (f"{path}    “{one_line(text, 40)}”" if text else path, path)
            for path, text in examples.items()
        ]
        typed = [("A nested path…", _PATH), ("The same text for every case…", _CONSTANT)]
        self._where = ComboBox(self, [("", _ITSELF), *columns, *typed])
        self._where.setAccessibleName(f"Source of {name}")
        self._text = QLineEdit(self)
        self._text.setAccessibleName(f"Path or text for {name}")
        self._meaning = LineLabel(self, one_line(meaning), "dim")
        self.tab_stops: list[QWidget] = [self._where, self._text]
        if name in was.constants:
            self._where.choose(_CONSTANT)
            self._text.setText(was.constants[name])
        elif path := was.paths.get(name):
            self._where.choose(path if path in examples else _PATH)
            self._text.setText("" if path in examples else path)
        self.setLayout(row((self._where, 1), (self._text, 1), (self._meaning, 1)))
        self._where.activated.connect(self._chosen)
        self._text.textEdited.connect(self.changed)
        self._arrange()

    @property
    def path(self) -> str | None:
        where = self._where.value
        return self._text.text() if where == _PATH else where if isinstance(where, str) else None

    @property
    def constant(self) -> str | None:
        return self._text.text() if self._where.value == _CONSTANT else None

    def show_found(self, is_found: bool) -> None:
        self._where.setItemText(
            0, f"As the file gives “{one_line(self._name, 30)}”" if is_found else "Not chosen"
        )

    def _chosen(self) -> None:
        self._arrange()
        self.changed.emit()

    def _arrange(self) -> None:
        is_typed = self._where.value in (_PATH, _CONSTANT)
        self._text.setVisible(is_typed)
        self._meaning.setHidden(is_typed)
        self._text.setPlaceholderText("choices[0].text" if self._where.value == _PATH else "")


class ContainerRow(QWidget):
    changed = Signal()

    def __init__(self, parent: QWidget, reading: ReadOptions) -> None:
        super().__init__(parent)
        encodings = dict(_ENCODINGS)
        if reading.encoding and reading.encoding not in encodings.values():
            encodings[reading.encoding] = reading.encoding
        self._format = ComboBox(self, [("As found", None), *((FORMATS[n], n) for n in CONTAINERS)])
        self._encoding = ComboBox(self, [("As found", None), *encodings.items()])
        self._sheet = ComboBox(self, [(reading.sheet or "", reading.sheet)])
        self._format.choose(reading.format)
        self._encoding.choose(reading.encoding)
        self._sheet_label = label_for(self._sheet, "&Sheet")
        self.setLayout(
            row(
                *(label_for(self._format, "&Format"), (self._format, 1)),
                *(label_for(self._encoding, "En&coding"), (self._encoding, 1)),
                *(self._sheet_label, (self._sheet, 1)),
            )
        )
        for choice in (self._format, self._encoding, self._sheet):
            choice.activated.connect(self.changed)
        self._show_sheets(False)

    def applied_to(self, reading: ReadOptions) -> ReadOptions:
        chosen = self._format.value, self._encoding.value, self._sheet.value
        return replace(reading, format=chosen[0], encoding=chosen[1], sheet=chosen[2])

    def show_found(self, sample: Sample) -> None:
        if self._format.value is None:
            self._format.setItemText(0, f"As found: {FORMATS.get(sample.format, sample.format)}")
        if self._encoding.value is None and sample.encoding:
            self._encoding.setItemText(0, f"As found: {sample.encoding}")
        self._encoding.setEnabled(sample.encoding is not None)
        if self._sheet.count() == 1 and len(sample.sheets) > 1:
            chosen = self._sheet.value
            sheets = [(name, chosen if name == sample.sheet else name) for name in sample.sheets]
            self._sheet.set_options(sheets, chosen)
            self._show_sheets(True)

    def _show_sheets(self, shown: bool) -> None:
        self._sheet.setVisible(shown)
        self._sheet_label.setVisible(shown)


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
        self._sampling = LatestRequest(self, self._set_sample, self._show_unreadable)
        self._previewing = LatestRequest(self, self._show_cases, self.show_error)

        self._evaluator = ComboBox(self)
        self._evaluator.activated.connect(self._make_rows)
        choose_rule = partial(questions.choose_rule_file, self, self._use_rule_file)
        rule_file = button(self, "&Rule file…", choose_rule)
        self._form = QFormLayout()
        self._form.addRow(
            label_for(self._evaluator, "&Evaluator"), row((self._evaluator, 1), rule_file)
        )
        self._container = ContainerRow(self, reading)
        self._container.setVisible(isinstance(source, Source))
        self._container.changed.connect(self._read)
        self._summary = plain_label(self, "Reading…", "dim", name="summary")
        self._cases = short_table(self, "First records", {"Case": 17, "Result": 34, "Input": 30})
        self._accept = self.main_button("Apply" if stored else "Open")
        parts = self._form, self._container, self._summary, (self._cases, 1)
        self.arrange(*parts, buttons=[self.cancel_button(), self._accept], size=(116, 37))
        self._offer_evaluators(self._named_evaluator())
        self._evaluator.setFocus()
        self._read()

    @property
    def is_busy(self) -> bool:
        return self._sampling.is_busy or self._previewing.is_busy

    @property
    def is_read_differently(self) -> bool:
        return self._container.applied_to(self._reading) != self._reading

    @property
    def plan(self) -> Plan:
        rows, evaluator = self._rows.items(), self._evaluator.value
        context = sources.only_context(self._reading)
        reading = replace(
            self._container.applied_to(self._reading),
            evaluator=None,
            paths=context.paths | {name: path for name, each in rows if (path := each.path)},
            constants=context.constants
            | {name: text for name, each in rows if (text := each.constant) is not None},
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
            self.show_error(error)
            return None

    def _offer_evaluators(self, chosen: Evaluator | None) -> None:
        self._is_chosen = chosen is not None
        by_name = {each.name: each for each in (*self._evaluators, *([chosen] if chosen else []))}
        self._evaluators = list(by_name.values())
        self._evaluator.set_options([(each.title, each) for each in self._evaluators], chosen)

    def _use_rule_file(self, path: Path) -> None:
        try:
            self._offer_evaluators(find(str(path)))
        except ReviewerError as error:
            self.show_error(error)
        else:
            self._make_rows()

    def _read(self) -> None:
        source, reading = self._source, self._container.applied_to(self._reading)
        self._sample = None
        self._accept.setEnabled(False)
        self._previewing.cancel()
        if isinstance(source, Source):
            self._sampling.request(partial(sources.sample_of, source, reading))
        else:
            self._sampling.request(source)
        self._sampling.wait_briefly(0.1)

    def _set_sample(self, sample: Sample) -> None:
        self._sample = sample
        self._container.show_found(sample)
        if not self._is_chosen and not self._rows:
            fitting = plans.fitting_evaluators(sample.records, self._reading)
            self._evaluator.choose(next(iter(fitting), None))
        self._make_rows()

    def _show_unreadable(self, message: str) -> None:
        self._cases.clear()
        self._summary.clear()
        self.show_error(message)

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
            each.changed.connect(self._update_preview)
            for stop in each.tab_stops:
                self.setTabOrder(last or self._evaluator, last := stop)
        self._update_preview()

    def _update_preview(self) -> None:
        if self._sample:
            plan, records = self.plan, self._sample.records
            fits = plans.fits(plan, records)
            self._accept.setEnabled(fits)
            for name, each in self._rows.items():
                each.show_found(previews.is_found(plan, records[:_SHOWN], name))
            self._previewing.request(
                lambda on_progress: previews.cases_of(plan, records[:_SHOWN], on_progress)
            )
            self._previewing.wait_briefly()

    def _show_cases(self, cases: list[Case]) -> None:
        self.show_error()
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
        message = f"{count(len(cases), 'record')} tried: {tally}."
        if not self._accept.isEnabled():
            message = "Choose where each field is. The records are shown as the file has them."
        message += " Records that name their own evaluator keep it." * self.plan.per_record
        notices = self._sample.notices if self._sample else []
        self._summary.setText(sentence(" ".join([message, *notices]), 400))


def _as_found(record: Record) -> str:
    if columns := columns_of(record):
        return "  ·  ".join(f"{header}: {cell[:60]}" for header, cell in columns.items())[:400]
    return raw_text(record.raw[:400])
