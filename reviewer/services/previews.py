"""What an evaluator or mapping would make of a file, without storing anything."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from reviewer.evaluators import Evaluator
from reviewer.model.carry import Version
from reviewer.model.case import Case
from reviewer.model.display import preview
from reviewer.model.fields import fields_of
from reviewer.model.item import label_of
from reviewer.model.jsonvalue import as_text
from reviewer.model.progress import Progress, ProgressCallback
from reviewer.model.read_options import Plan, ReadOptions
from reviewer.model.record import Record, raw_text
from reviewer.model.result import Outcome
from reviewer.model.run import Run
from reviewer.model.words import count
from reviewer.pipeline.case_stream import take_sample
from reviewer.pipeline.evaluation import Evaluation
from reviewer.pipeline.mapping import Mapper
from reviewer.pipeline.sources import Sample
from reviewer.services import browse, carrying
from reviewer.services.imports import plan_of, run_with_records
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import case_pairs, items, records, row_ids

MOST_CHANGES = 1000
_MOST_COLUMNS, _MOST_VALUES, _LONGEST_VALUE = 300, 30, 2000


class OutcomeChange(Struct, frozen=True):
    label: str  # the case's id or number
    text: str
    before: Outcome
    after: Outcome
    cause: str  # empty where the case becomes clear


class RuleImpact(Struct, frozen=True):
    """How many cases change to clear, held and invalid, the first of them, and the totals."""

    before: dict[Outcome, int]
    after: dict[Outcome, int]
    cleared: int
    held: int
    invalid: int
    changes: list[OutcomeChange]
    decided: int = 0
    reopened: int = 0  # of the decided cases, those that would need a decision again

    @property
    def cases(self) -> int:
        return sum(self.before.values())

    @property
    def changed(self) -> int:
        return self.cleared + self.held + self.invalid

    def __str__(self) -> str:
        return " ".join(self.sentences())

    def sentences(self) -> list[str]:
        before, after = (
            ", ".join(f"{number:,} {outcome}" for outcome, number in totals.items())
            for totals in (self.before, self.after)
        )
        text = f"{self.changed:,} of {count(self.cases, 'case')} would change."
        if self.decided:
            text += f" {self.reopened:,} of {count(self.decided, 'decision')} would reopen."
        return [f"Now: {before}.", f"With this rule: {after}.", text]


def plan_with(plan: Plan, evaluator: Evaluator | None) -> Plan:
    """The same file under another evaluator. None lets each record name its own."""
    if evaluator is None:
        return replace(plan, per_record=True)
    return replace(plan, evaluator=evaluator.definition(), per_record=False)


def stored_plan(ws: OpenWorkspace, file: int) -> Plan:
    plan = plan_of(ws.db, run_with_records(ws.db, file))
    if plan is None:
        raise ws.db.damaged()
    return plan


def column_values(sample: Sequence[Record]) -> dict[str, list[str]]:
    """Each path that a rule can read, with its first few different values."""
    columns: dict[str, dict[str, None]] = {}
    for record in sample:
        for path, value in fields_of(record).items():
            if path != "@" and (path in columns or len(columns) < _MOST_COLUMNS):
                values = columns.setdefault(path, {})
                if len(values) < _MOST_VALUES and isinstance(value, str | int | float):
                    values[as_text(value)[:_LONGEST_VALUE]] = None
    return {path: list(filter(None, values)) for path, values in columns.items()}


def is_found(plan: Plan, sample: Sequence[Record], name: str) -> bool:
    """Whether a field, `id` or `expected` occurs in the records without a mapping."""
    mapped = Mapper(replace(plan, reading=ReadOptions())).map(sample)
    columns = {"id": mapped.ids, "expected": mapped.expected}
    values = columns.get(name, [input.get(name) for input in mapped.inputs])
    return any(value is not None for value in values)


def cases_of(plan: Plan, sample: Sequence[Record], on_progress: ProgressCallback) -> list[Case]:
    found = []
    for case in Evaluation(plan).cases(sample):
        on_progress(Progress("Evaluating", case.position))
        found.append(case)
    return found


def stored_sample(ws: OpenWorkspace, file: int) -> Sample:
    stored = records.of_run(ws.db, run_with_records(ws.db, file))
    return Sample(take_sample(stored), "", None, None, [], [])


def stored_record(ws: OpenWorkspace, row: int) -> Record | None:
    return records.of_case(ws.db, row)


def rule_impact(
    ws: OpenWorkspace, file: int, evaluator: Evaluator, on_progress: ProgressCallback
) -> RuleImpact:
    changes: list[OutcomeChange] = []
    changed_to: Counter[Outcome] = Counter()
    now, then = dict.fromkeys(Outcome, 0), dict.fromkeys(Outcome, 0)
    db = ws.db
    with db.reading():
        run = run_with_records(db, file)
        evaluation = Evaluation(plan_with(stored_plan(ws, file), evaluator))
        pairs = zip(evaluation.cases(records.of_run(db, run)), items.outcomes(db, run), strict=True)
        reopening = _Reopening(ws, run, evaluator)
        for position, (case, before) in enumerate(pairs, 1):
            reopening.add(case)
            on_progress(Progress("Trying the rule", position, position / run.total))
            after, cause = case.result.outcome, case.result.cause
            now[before] += 1
            then[after] += 1
            changed_to[after] += after is not before
            if after is not before and len(changes) < MOST_CHANGES:
                text = preview(case.input, cause, raw_text(case.record.raw[:400]), 120)
                label, why = label_of(case.id, position), cause.title if cause else ""
                changes.append(OutcomeChange(label, text, before, after, why))
    cleared, held, invalid = (changed_to[outcome] for outcome in Outcome)
    return RuleImpact(
        now, then, cleared, held, invalid, changes, reopening.decided, reopening.cases
    )


class _Reopening:
    """Counts the decisions that a rule would reopen, as its cases go by in file order."""

    def __init__(self, ws: OpenWorkspace, run: Run, evaluator: Evaluator) -> None:
        self._ws, self._evaluator, self._author = ws, evaluator, ws.author()
        self._rows = case_pairs.decided(ws.db, run)
        self._stored = {e.name: e for e in browse.stored_evaluators(ws, run.evaluators).values()}
        self._positions = {row_ids.position_of(row): at for at, row in enumerate(self._rows)}
        self._ahead: dict[int, Version] = {}
        self.decided, self.cases = len(self._rows), 0

    def add(self, case: Case) -> None:
        if (at := self._positions.get(case.position)) is None:
            return
        if self._rows[at] not in self._ahead:
            self._ahead = carrying.versions_at(self._ws, self._rows[at : at + 200])
        old = self._ahead[self._rows[at]]
        evaluators = self._stored.get(old.case.evaluator), self._evaluator
        self.cases += carrying.would_reopen(self._ws, old, case, evaluators, self._author)
