"""Evaluating files without a workspace."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial

from msgspec.structs import replace

from reviewer.model.case import DIFFERS, QUEUE_REASONS, Case, CaseBatch
from reviewer.model.context import context_of
from reviewer.model.item import Item, with_answer
from reviewer.model.progress import Progress, ProgressCallback, no_progress
from reviewer.model.read_options import ReadOptions, Source
from reviewer.model.report import Report
from reviewer.model.result import Outcome
from reviewer.pipeline.case_stream import CaseStream
from reviewer.pipeline.sources import open_cases
from reviewer.services.user_data import rule_library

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
    causes: Counter[tuple[str, str]] = field(default_factory=Counter)  # by code and title
    first_failed: list[Item] = field(default_factory=list)
    first_held: list[Item] = field(default_factory=list)

    def add(self, other: "Summary") -> None:
        self.cases += other.cases
        self.held += other.held
        self.invalid += other.invalid
        self.agree += other.agree
        self.differ += other.differ
        self.failed += other.failed
        self.causes.update(other.causes)
        self.first_failed = (self.first_failed + other.first_failed)[:_EXAMPLES]
        self.first_held = (self.first_held + other.first_held)[:_EXAMPLES]


class FileCheck:
    """One check of any number of files, whose cases are numbered consecutively."""

    def __init__(self, reading: ReadOptions, on_progress: ProgressCallback = no_progress) -> None:
        self._reading, self._on_progress = rule_library.resolved(reading), on_progress
        self._repairs: dict[str, frozenset[str]] = {}
        self.summary = Summary()
        self.reports: list[Report] = []

    def count(self, source: Source, name: str, *, parallel: bool = False) -> None:
        """Add a file to the summary, which is quicker than listing its items."""
        with open_cases(source, self._reading, None, self._on_progress) as stream:
            self._add_repair_causes(stream)
            total = Summary()
            for summary in stream.chunks(
                partial(_summarise, self._repairs, name), parallel=parallel
            ):
                for items in (summary.first_failed, summary.first_held):
                    items[:] = [_shift_position(item, total.cases) for item in items]
                total.add(summary)
                self._on_progress(Progress(f"Checking {name}", stream.done, stream.fraction()))
            self.summary.add(total)
            self.reports.append(stream.report(name))

    def items(self, source: Source, name: str) -> Iterator[Item]:
        with open_cases(source, self._reading, None, self._on_progress) as stream:
            self._add_repair_causes(stream)
            before = self.summary.cases
            for chunk in stream.chunks(list[CaseBatch]):
                self.summary.add(_summarise(self._repairs, name, chunk))
                for batch in chunk:
                    for case, key in zip(batch, batch.case_keys(), strict=True):
                        item = Item.of(case, before + case.position, name, key)
                        context = context_of(case.record, stream.plan.reading, case.input)
                        context = with_answer(context, case)
                        yield item if context is None else replace(item, context=context)
                self._on_progress(Progress(f"Checking {name}", stream.done, stream.fraction()))
            self.reports.append(stream.report(name))

    def fails(self, item: Item) -> bool:
        return _fails(self._repairs, item)

    def _add_repair_causes(self, stream: CaseStream) -> None:
        self._repairs |= {name: e.needs_repair for name, e in stream.evaluation.evaluators.items()}


def _fails(repairs: Mapping[str, frozenset[str]], case: Item | Case) -> bool:
    result = case.result if isinstance(case, Case) else case
    needs_repair = case.reason in repairs[case.evaluator] and not case.agrees
    return needs_repair or case.agrees is False or result.outcome is _INVALID


def _summarise(
    repairs: Mapping[str, frozenset[str]], file: str, chunk: Iterable[CaseBatch]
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
        summary.failed += fails
        examples = summary.first_failed if fails else summary.first_held
        if len(examples) < _EXAMPLES:
            examples.append(Item.of(replace(case, position=position), position, file))
    return summary


def _shift_position(item: Item, records: int) -> Item:
    return replace(item, source=item.source._replace(record=item.source.record + records))
