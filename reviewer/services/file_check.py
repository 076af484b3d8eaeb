"""Evaluating files without a workspace."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from reviewer.model.case import DIFFERS, QUEUE_REASONS, Case, CaseBatch
from reviewer.model.context import context_of
from reviewer.model.history import Decision, State, Verdict
from reviewer.model.item import Item, with_answer
from reviewer.model.progress import Progress, ProgressCallback, no_progress
from reviewer.model.read_options import ReadOptions, Source
from reviewer.model.report import Report
from reviewer.model.result import Outcome
from reviewer.pipeline.case_stream import CaseStream
from reviewer.pipeline.sources import open_cases
from reviewer.services.user_data import rule_library

if TYPE_CHECKING:
    from reviewer.services.baseline import Baseline

_EXAMPLES = 5
_HELD, _INVALID = Outcome.HELD, Outcome.INVALID  # Python 3.11 is slow to look up a member


@dataclass
class Summary:
    cases: int = 0
    held: int = 0
    invalid: int = 0
    agree: int = 0
    differ: int = 0
    failed: int = 0  # differs, is invalid, or shows an unexpected fault of the answer key
    settled: int = 0  # held, and accepted, rejected or fixed by the baseline
    causes: Counter[tuple[str, str]] = field(default_factory=Counter)  # by code and title
    first_failed: list[Item] = field(default_factory=list)
    first_held: list[Item] = field(default_factory=list)

    def holds_more_than(self, percent: Fraction) -> bool:
        return 100 * self.held > percent * self.cases

    def add(self, other: "Summary") -> None:
        self.cases += other.cases
        self.held += other.held
        self.invalid += other.invalid
        self.agree += other.agree
        self.differ += other.differ
        self.failed += other.failed
        self.settled += other.settled
        self.causes.update(other.causes)
        self.first_failed = (self.first_failed + other.first_failed)[:_EXAMPLES]
        self.first_held = (self.first_held + other.first_held)[:_EXAMPLES]


class FileCheck:
    """One check of any number of files, whose cases are numbered consecutively."""

    def __init__(
        self,
        reading: ReadOptions,
        on_progress: ProgressCallback = no_progress,
        baseline: "Baseline | None" = None,
    ) -> None:
        self._baseline = baseline
        self._reading, self._on_progress = rule_library.resolved(reading), on_progress
        self._repairs: dict[str, frozenset[str]] = {}
        self.summary = Summary()
        self.reports: list[Report] = []
        self.by_file: list[tuple[str, Summary]] = []  # of those that were counted

    def count(self, source: Source, name: str, *, parallel: bool = False) -> None:
        """Add a file to the summary, which is quicker than listing its items."""
        with open_cases(source, self._reading, None, self._on_progress) as stream:
            self._add_repair_causes(stream)
            total = Summary()
            summaries: Iterator[Summary]
            if self._baseline:
                summaries = (each for _, _, each in self._judged(stream, name))
            else:
                summarise = partial(_summarise, self._repairs, name, None)
                summaries = stream.chunks(summarise, parallel=parallel)
            for summary in summaries:
                for items in (summary.first_failed, summary.first_held):
                    items[:] = [_shift_position(item, total.cases) for item in items]
                total.add(summary)
                self._on_progress(Progress(f"Checking {name}", stream.done, stream.fraction()))
            self.summary.add(total)
            self.by_file.append((name, total))
            self.reports.append(stream.report(name))

    def items(self, source: Source, name: str) -> Iterator[Item]:
        with open_cases(source, self._reading, None, self._on_progress) as stream:
            self._add_repair_causes(stream)
            before = self.summary.cases
            for chunk, decisions, summary in self._judged(stream, name):
                self.summary.add(summary)
                for batch in chunk:
                    for case, key in zip(batch, batch.case_keys(), strict=True):
                        item = Item.of(case, before + case.position, name, key)
                        if decisions and (decision := decisions.get(case.position)):
                            item = replace(item, state=State.DECIDED, decision=decision)
                        context = context_of(case.record, stream.plan.reading, case.input)
                        context = with_answer(context, case)
                        yield item if context is None else replace(item, context=context)
                self._on_progress(Progress(f"Checking {name}", stream.done, stream.fraction()))
            self.reports.append(stream.report(name))

    def fails(self, item: Item) -> bool:
        if self._baseline and item.outcome is _HELD:
            return item.agrees is False or not _settles(item.decision)
        return _fails(self._repairs, item)

    def _judged(
        self, stream: CaseStream, name: str
    ) -> Iterator[tuple[list[CaseBatch], dict[int, Decision] | None, Summary]]:
        """Each chunk, with the baseline's decisions on it by position, and its summary."""
        for chunk in stream.chunks(list[CaseBatch]):
            decisions = None
            if self._baseline:
                queued = [case for each in chunk for case in each.notable.values() if case.reason]
                evaluators = stream.evaluation.evaluators
                decisions = self._baseline.decisions(queued, name, stream.plan, evaluators)
            yield chunk, decisions, _summarise(self._repairs, name, decisions, chunk)

    def _add_repair_causes(self, stream: CaseStream) -> None:
        self._repairs |= {name: e.needs_repair for name, e in stream.evaluation.evaluators.items()}


def _fails(repairs: Mapping[str, frozenset[str]], case: Item | Case) -> bool:
    result = case.result if isinstance(case, Case) else case
    needs_repair = case.reason in repairs[case.evaluator] and not case.agrees
    return needs_repair or case.agrees is False or result.outcome is _INVALID


def _settles(decision: Decision | None) -> bool:
    return decision is not None and decision.verdict is not Verdict.ESCALATE


def _summarise(
    repairs: Mapping[str, frozenset[str]],
    file: str,
    baseline: Mapping[int, Decision] | None,
    chunk: Iterable[CaseBatch],
) -> Summary:
    summary = Summary()

    def notable() -> Iterator[tuple[int, Case]]:
        for cases in chunk:
            yield from [(summary.cases + 1 + index, case) for index, case in cases.notable.items()]
            summary.cases += len(cases)

    for position, case in notable():
        cause = case.result.cause
        if case.agrees is not None:
            summary.agree += case.agrees
            summary.differ += not case.agrees
        if cause is None and case.agrees is not False:
            continue
        summary.held += case.result.outcome is _HELD
        summary.invalid += case.result.outcome is _INVALID
        summary.causes[
            (cause.code, cause.title) if cause else (DIFFERS, QUEUE_REASONS[DIFFERS])
        ] += 1
        fails = _fails(repairs, case)
        if baseline is not None and case.result.outcome is _HELD:
            is_settled = _settles(baseline.get(case.position))
            summary.settled += is_settled
            if not (fails := case.agrees is False or not is_settled):
                continue
        summary.failed += fails
        examples = summary.first_failed if fails else summary.first_held
        if len(examples) < _EXAMPLES:
            examples.append(Item.of(replace(case, position=position), position, file))
    return summary


def _shift_position(item: Item, records: int) -> Item:
    return replace(item, source=item.source._replace(record=item.source.record + records))
