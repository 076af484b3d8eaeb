"""A file's plan while a person is choosing it. The answer stays when the evaluator changes."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.evaluators import BUILT_IN, Evaluator
from reviewer.model.context import CONTEXT_NAMES
from reviewer.model.fields import key_for
from reviewer.model.read_options import Plan, ReadOptions, Source
from reviewer.pipeline import field_hints, plans
from reviewer.pipeline.mapping import inputs_ignoring_faults
from reviewer.pipeline.mapping_notices import is_one_answer, whole_file_notice
from reviewer.pipeline.suggestions import likely_evaluator
from reviewer.services import previews
from reviewer.services.case_units import CaseUnit
from reviewer.services.opening import OWN_ANSWER, Survey

BESIDE_FIELDS = (*CONTEXT_NAMES, "id", "expected")
_TRIED = 50


class FieldSource(NamedTuple):
    """With neither, the field is as the file gives it."""

    path: str | None = None
    constant: str | None = None


class PlanDraft:
    def __init__(self, reading: ReadOptions, stored: Plan | None, evaluator: Evaluator) -> None:
        self._stored, self.evaluator = stored, evaluator
        self._sources = {name: FieldSource(path) for name, path in reading.paths.items()}
        self._sources |= {name: FieldSource(None, t) for name, t in reading.constants.items()}
        self._answer = self._sources.pop(evaluator.main_field or "", None)
        self._is_answer_chosen = self._answer is not None
        self._survey: Survey | None = None

    @property
    def survey(self) -> Survey:
        assert self._survey
        return self._survey

    @property
    def names(self) -> list[str]:
        """The evaluator's fields, with the answer's first."""
        main = self.evaluator.main_field
        return sorted((field.name for field in self.evaluator.fields), key=lambda n: n != main)

    def set_survey(self, survey: Survey) -> None:
        """The answer is proposed again, unless the person chose a column that is still there."""
        earlier, self._survey = self._survey, survey
        if earlier:
            gone = set(earlier.grid.paths) - set(survey.grid.paths)
            self._sources = {n: s for n, s in self._sources.items() if s.path not in gone}
            is_gone = self._answer is not None and self._answer.path in gone
            if is_gone or not self._is_answer_chosen:
                self._answer, self._is_answer_chosen = None, False

    def set_evaluator(self, evaluator: Evaluator) -> None:
        if self._survey and (main := self.evaluator.main_field):
            shown = self.source_of(main)
            self._answer = shown if shown != FieldSource() else None
        self.evaluator = evaluator

    def choose(self, name: str, source: FieldSource) -> None:
        if name == self.evaluator.main_field:
            self._answer, self._is_answer_chosen = source, True
        else:
            self._sources[name] = source

    def source_of(self, name: str) -> FieldSource:
        if name != self.evaluator.main_field:
            return self._sources.get(name, FieldSource())
        if self._answer:
            return self._answer
        if self.is_found(name) or self._is_per_record:
            return FieldSource(self._own_column(name))
        return FieldSource(self.survey.answer)

    def column_of(self, name: str) -> str | None:
        """The grid's column that a field is read from."""
        source = self.source_of(name)
        return self._own_column(name) if source == FieldSource() else source.path

    def is_found(self, name: str) -> bool:
        """Whether the records give this field with no mapping."""
        if name in CONTEXT_NAMES and name not in self.names:
            return self._own_column(name) is not None
        plan = self._plan_with(self.survey.reading)
        return previews.is_found(plan, self.survey.sample.records[:_TRIED], name)

    def _own_column(self, name: str) -> str | None:
        paths = tuple(self.survey.grid.paths)
        own = [OWN_ANSWER] * (name == self.evaluator.main_field)
        spelled = (key_for(each, paths) for each in (*own, f"input.{name}", name))
        return next((path for path in spelled if path in paths), None)

    @property
    def _is_per_record(self) -> bool:
        stored = self._stored
        return bool(
            stored and stored.per_record and stored.evaluator["name"] == self.evaluator.name
        )

    @property
    def plan(self) -> Plan:
        sources = {name: self.source_of(name) for name in (*self.names, *BESIDE_FIELDS)}
        main = self.evaluator.main_field
        if main and sources[main].path == self._own_column(main) and self.is_found(main):
            sources[main] = sources[main]._replace(path=None)
        if self._is_per_record:  # the other evaluators' fields
            sources = self._sources | sources
        paths = {name: s.path for name, s in sources.items() if s.path}
        constants = {name: s.constant for name, s in sources.items() if s.constant is not None}
        reading = replace(self.survey.reading, evaluator=None, paths=paths, constants=constants)
        return self._plan_with(reading)

    def _plan_with(self, reading: ReadOptions) -> Plan:
        plan = self._stored or Plan(reading, {}, opened_with=self.evaluator.name)
        evaluator = None if self._is_per_record else self.evaluator
        return previews.plan_with(replace(plan, reading=reading), evaluator)

    @property
    def fits(self) -> bool:
        return not self.survey.failed and plans.fits(self.plan, self.survey.sample.records)

    @property
    def missing(self) -> list[str]:
        """The evaluator's fields that none of the first records has."""
        inputs = inputs_ignoring_faults(self.plan, self.survey.sample.records[:_TRIED])
        return [name for name in self.names if not any(name in input for input in inputs)]


def proposed_evaluator(survey: Survey, offered: Sequence[Evaluator]) -> str:
    """The name of one whose fields or texts the records show, or else `none`."""
    records = survey.sample.records[:_TRIED]
    if plans.has_scores(records):
        return "scores"
    for each in offered:
        if each.name not in BUILT_IN and not each.is_editable and len(each.fields) > 1:
            inputs = inputs_ignoring_faults(Plan(survey.reading, each.definition()), records)
            if any(len(input) == len(each.fields) for input in inputs):
                return each.name
    return likely_evaluator(records, survey.reading)


def proposed_unit(source: Source, survey: Survey, evaluator: Evaluator) -> CaseUnit | None:
    """Where the file's records are evidently not its cases."""
    sample, reading = survey.sample, survey.reading
    if reading.format or any(reading.reshaping):
        return None
    if field_hints.is_keyed_by_id(sample.records):
        return next((unit for unit in survey.units if unit.each == "@"), None)
    if sample.format == "text" and whole_file_notice(source, sample.records, evaluator.main_field):
        return survey.units[-1]
    if evaluator.main_field != "line" and is_one_answer(source, sample.format, sample.records):
        return next((unit for unit in survey.units if unit.is_whole), None)
    return None
