"""Choosing a file's answer, its check and what a case is, over a grid of its first records."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QWidget

from reviewer.evaluators import Evaluator, find, rebuild
from reviewer.gui.dialogs.opening.checks import CheckList
from reviewer.gui.dialogs.opening.container import ContainerRow
from reviewer.gui.dialogs.opening.fields import FieldForm, role_of
from reviewer.gui.dialogs.opening.grid import RecordGrid
from reviewer.gui.dialogs.opening.reshaping import ReshapingPanel
from reviewer.gui.widgets import questions
from reviewer.gui.widgets.controls import button, column, row
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.labels import LineLabel, label_for, plain_label, sentence
from reviewer.gui.work.latest_request import LatestRequest
from reviewer.model.case import Case
from reviewer.model.display import one_line
from reviewer.model.errors import ReviewerError
from reviewer.model.progress import Progress, ProgressCallback
from reviewer.model.read_options import Plan, ReadOptions, Source
from reviewer.model.result import Outcome
from reviewer.model.words import count, listed
from reviewer.pipeline.sources import Sample
from reviewer.services import case_units, opening, plan_drafts, previews
from reviewer.services.opening import CaseCount, Grid, Survey
from reviewer.services.plan_drafts import BESIDE_FIELDS, FieldSource, PlanDraft
from reviewer.services.user_data import rule_library, saved_mappings

Sampler = Callable[[ProgressCallback], Sample]

_TYPING_MS = 150


class OpeningDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        name: str,
        source: Source | Sampler,
        reading: ReadOptions,
        stored: Plan | None,
        evaluators: Sequence[Evaluator],
        alike: int,
        in_folder: int = 0,
    ) -> None:
        """A Sampler gives records that a workspace holds.

        `alike` counts the other files like this one, and `in_folder` all others of its folder.
        """
        super().__init__(parent, f"{'Fields of' if stored else 'Open'} {one_line(name, 60)}")
        self._source, self._reading = source, reading
        self._survey: Survey | None = None
        self._titles: dict[str, str] = {}
        self._may_propose_unit = stored is None
        self._is_accepted_early = False
        self._others_alike, self._others_in_folder = alike, in_folder
        self._surveying = LatestRequest(
            self, self._show_survey, self._show_unreadable, pause_ms=_TYPING_MS
        )
        self._previewing = LatestRequest(self, self._show_cases, self.show_error)
        self._counting = LatestRequest(
            self, self._show_count, self._show_uncountable, pause_ms=_TYPING_MS
        )
        self._counting.progressed.connect(self._show_counting)
        self._make_widgets(evaluators, stored is None)

        named = self._named_evaluator(stored)
        self._is_check_chosen = named is not None
        self._checks.select(named or self._checks.browsing)
        self._draft = PlanDraft(reading, stored, self._checks.evaluator)
        self._checks.setFocus()
        self._read()
        self._surveying.wait_briefly(0.15)

    def _make_widgets(self, evaluators: Sequence[Evaluator], is_new: bool) -> None:
        file = self._source if isinstance(self._source, Source) else None
        self._checks = CheckList(self, evaluators, can_write=is_new)
        self._checks.picked.connect(self._pick_check)
        choose_rule = partial(questions.choose_rule_file, self, self._use_rule_file)
        rule_file = button(self, "&Rule file…", choose_rule, role="link")
        self._rule = plain_label(self, role="dim", name="rule")
        self._rule.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._rule.setFixedHeight(4 * self.fontMetrics().lineSpacing())
        self._hint = LineLabel(self, "Reading…", "heading")
        self._grid = RecordGrid(self)
        self._grid.chosen.connect(self._choose_column)
        self._fields = FieldForm(self, across=2)
        self._reshaping = ReshapingPanel(self, file, self._reading)
        self._reshaping.hide()

        self._more = button(self, "&More options", role="link")
        self._more.setCheckable(True)
        self._advanced = QWidget(self, visible=False)
        self._beside = FieldForm(self._advanced, across=3)
        self._container = ContainerRow(self._advanced, self._reading)
        self._reshaping.first_row.insertWidget(0, self._container.sheet_label)
        self._reshaping.first_row.insertWidget(1, self._container.sheet)
        expression = self._reshaping.expression
        where = label_for(expression, "Keep where (JMES&Path)")
        last_row = row((self._container, 3), where, (expression, 2))
        self._advanced.setLayout(column(self._beside, last_row))
        for each in (self._container, where, expression):
            each.setVisible(file is not None)
        self._more.toggled.connect(self._advanced.setVisible)
        for form in (self._fields, self._beside):
            form.changed.connect(self._update_preview)
        for panel in (self._container, self._reshaping):
            panel.changed.connect(self._read)

        self._count = plain_label(self, role="heading", wraps=False, name="count")
        self._summary = LineLabel(self, role="dim")
        self._summary.setObjectName("summary")
        self._notices = plain_label(self, role="dim", name="notices")
        self._alike = QCheckBox(self)
        self._alike.setChecked(is_new)
        self._show_other_files()
        cancel, self._accept = self.ok_cancel("Open" if is_new else "Apply")

        records = column(self._hint, (self._grid, 1), self._fields, self._reshaping)
        heading = row(label_for(self._checks, "C&heck with", "heading"), None, rule_file)
        self._hint.setFixedHeight(rule_file.sizeHint().height())
        checks = column(heading, (self._checks, 1), self._rule)
        self.arrange(
            (row((records, 4), (checks, 1), spacing=16), 1),
            self._advanced,
            row(self._count, (self._summary, 1), self._alike, self._more),
            self._notices,
            buttons=[cancel, self._accept],
            size=(150, 44),
        )

    @property
    def is_read_differently(self) -> bool:
        old, new = self._reading, self.plan.reading
        return (old.format, old.encoding, old.sheet) != (new.format, new.encoding, new.sheet)

    @property
    def plan(self) -> Plan:
        return self._draft.plan

    @property
    def covers_alike(self) -> bool:
        return self._alike.isChecked() and not self._alike.isHidden()

    @property
    def covers_folder(self) -> bool:
        return self.covers_alike and self._is_folder_of_answers

    @property
    def _is_folder_of_answers(self) -> bool:
        is_whole = self._survey is not None and self._survey.reading.format == case_units.WHOLE
        return is_whole and self._others_in_folder > 0

    def _show_other_files(self) -> None:
        others, which = self._others_alike, "like this one"
        if self._is_folder_of_answers:
            others, which = self._others_in_folder, "in the folder"
        self._alike.setText(f"&Also for {count(others, 'other file')} {which}")
        self._alike.setVisible(others > 0)

    @property
    def wants_rule(self) -> bool:
        return self._checks.wants_rule

    def accept(self) -> None:
        """Enter that follows a change at once takes effect when the file has been read again."""
        self._is_accepted_early = self._surveying.is_busy
        if self._survey and not self._is_accepted_early and self._draft.fits:
            saved_mappings.remember(self._survey.sample.records, self.plan)
            super().accept()

    def done(self, result: int) -> None:
        for request in (self._surveying, self._previewing, self._counting):
            request.cancel()
        super().done(result)

    def _named_evaluator(self, stored: Plan | None) -> Evaluator | None:
        try:
            if stored:
                return rebuild(stored.evaluator)
            name = self._reading.evaluator
            return rule_library.find(name) if name else None
        except ReviewerError as error:
            self.show_error(error)
            return None

    def _use_rule_file(self, path: Path) -> None:
        try:
            if not rule_library.would_replace(rule := find(str(path))):
                rule_library.keep(rule)
        except ReviewerError as error:
            self.show_error(error)
        else:
            self._checks.select(rule)
            self._pick_check()
            self._checks.setFocus()

    def _pick_check(self) -> None:
        self._is_check_chosen = True
        self._draft.set_evaluator(self._checks.evaluator)
        self._show_fields()

    def _choose_column(self, index: int) -> None:
        if self._survey and (names := self._draft.names):
            self._draft.choose(names[0], FieldSource(self._survey.grid.paths[index]))
            self._fields.choices[names[0]].show_source()
            self._update_preview()

    def _read(self) -> None:
        source, reading = self._source, self._reading
        self._previewing.cancel()
        self._counting.cancel()
        self._is_accepted_early = False
        if isinstance(source, Source):
            self._count.setText("Counting…")
            reading = self._reshaping.applied_to(self._container.applied_to(reading))
            self._surveying.request(partial(opening.survey, source, reading))
        else:
            self._surveying.request(lambda progress: opening.survey_of(source(progress), reading))

    def _show_survey(self, survey: Survey) -> None:
        source, offered = self._source, self._checks.offered
        self._survey = survey
        self._container.show_found(survey.sample)
        self._show_other_files()
        self._draft.set_survey(survey)
        if not self._is_check_chosen:
            name = plan_drafts.proposed_evaluator(survey, list(offered.values()))
            self._checks.select(offered[name])
            self._draft.evaluator = self._checks.evaluator
        if isinstance(source, Source):
            self._reshaping.show_survey(survey)
            self._reshaping.show()
            may_propose, self._may_propose_unit = self._may_propose_unit, False
            unit = may_propose and plan_drafts.proposed_unit(source, survey, self._draft.evaluator)
            if unit:
                self._reshaping.choose(unit)
                self._read()
                return
            if survey.failed:
                self._count.clear()
            else:
                self._counting.request(partial(opening.count_cases, source, survey.reading))
        self._titles = case_units.titles_of(survey.grid.paths, survey.sample.records)
        self._grid.show_grid(survey.grid, self._titles)
        self._show_notices(survey.sample.notices)
        if self._reshaping.expression.text():
            self._more.setChecked(True)
        self._show_fields()
        if self._is_accepted_early:
            self.accept()

    def _show_unreadable(self, message: str) -> None:
        self._survey = None
        self._grid.show_grid(Grid([], [], {}), {})
        self._grid.show_cases([])
        self._hint.setText("Choose the file's format or encoding.")
        self._count.clear()
        self._summary.clear()
        self._show_notices([])
        self._fields.hide()
        self._beside.hide()
        self._more.setChecked(True)
        self._accept.setEnabled(False)
        self.show_error(message)

    def _show_fields(self) -> None:
        self._rule.setText(sentence(self._checks.description, 130))
        if self._survey:
            draft, names = self._draft, self._draft.names
            beside = [name for name in BESIDE_FIELDS if name not in names]
            self._fields.show_fields(draft, names, self._titles, self._grid)
            self._beside.show_fields(draft, beside, self._titles, self._more)
            self._fields.show()
            self._beside.show()
            self._update_preview()

    def _update_preview(self) -> None:
        if (survey := self._survey) is None:
            return
        draft, names = self._draft, self._draft.names
        columns = {name: draft.column_of(name) for name in [*BESIDE_FIELDS, *reversed(names)]}
        roles = {path: role_of(draft, name) for name, path in columns.items() if path is not None}
        first = columns[names[0]] if names else None
        self._grid.mark(roles, first)
        role = role_of(draft, names[0]).lower() if names else "answer"
        is_marked = first in self._titles
        self._hint.setText(
            f"The {role} is the tinted column. If it is another, click that one."
            if is_marked
            else f"Click the column that holds the {role}."
        )
        self._accept.setEnabled(fits := draft.fits)
        self.show_error(self._reshaping.problem_in(survey))
        self._previewing.cancel()
        if fits and draft.evaluator.is_checking:
            records = survey.sample.records[: len(survey.grid.rows)]
            self._previewing.request(partial(previews.cases_of, self.plan, records))
            self._previewing.wait_briefly()
        else:
            self._show_cases([])

    def _show_cases(self, cases: list[Case]) -> None:
        self._grid.show_cases(cases)
        outcomes, sentences = [case.result.outcome for case in cases], []
        if cases:
            tally = ", ".join(f"{outcomes.count(each)} {each}" for each in Outcome)
            sentences.append(f"{count(len(cases), 'record')} tried: {tally}.")
        is_stuck = not self._accept.isEnabled() or set(outcomes) == {Outcome.INVALID}
        if is_stuck and (missing := self._draft.missing):
            roles = listed(f"“{role_of(self._draft, name)}”" for name in missing)
            sentences = [f"Choose a column for {roles}, or join the file that has it."]
        if self.plan.per_record:
            sentences.append("Records that name their own evaluator keep it.")
        self._summary.setText(" ".join(sentences))

    def _show_counting(self, progress: Progress) -> None:
        if progress.doing == opening.COUNTING:
            self._count.setText(f"{count(progress.done, 'case')} so far…")

    def _show_count(self, counted: CaseCount) -> None:
        parts = [count(counted.cases, "case")]
        parts += [f"{counted.broken:,} of them invalid"] * bool(counted.broken)
        parts += [f"{counted.left_out:,} left out"] * bool(counted.left_out)
        self._count.setText(f"{', '.join(parts)}.")
        self._show_notices(counted.notices)

    def _show_uncountable(self, message: str) -> None:
        self._count.clear()
        self.show_error(message)

    def _show_notices(self, notices: Sequence[str]) -> None:
        self._notices.setText(sentence(" ".join(notices), 300))
        self._notices.setVisible(bool(notices))
