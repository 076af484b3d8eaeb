"""Repairing open cases in bulk: first what it would do, then doing that as one step of fixes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from time import monotonic
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.evaluators.repairs import TOO_SLOW, Repairer
from reviewer.model.changes import CaseKey, Decide
from reviewer.model.errors import RefusedError
from reviewer.model.history import Origin, State, Verdict
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.progress import Progress, ProgressCallback, no_progress, stages
from reviewer.model.query import Query
from reviewer.model.repair import Repair, RepairAttempt
from reviewer.model.words import count
from reviewer.services import browse, review, selection
from reviewer.services.review import StepResult
from reviewer.services.selection import IS_OPEN, Selector
from reviewer.services.standing import make_named, refuse_unless_cause
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import case_keys, open_inputs, queries
from reviewer.store.open_inputs import OpenInput

_NO_EVALUATOR = "Its evaluator is not installed"
_ROWS_AT_ONCE = 500
_SECONDS_BETWEEN_REPORTS = 0.05
_EXAMPLES_OF_A_KIND, _EXAMPLES = 50, 200
_MOST_TIMEOUTS = 3


class RepairExample(NamedTuple):
    label: str
    field: str
    before: str
    after: str  # the same where nothing was changed
    fault: tuple[int, int]  # where in `before` the cause is
    obstacle: str | None


@dataclass
class RepairPreview:
    """What a repair does to the open cases among some rows."""

    repair: Repair
    cases: int = 0
    clear: int = 0
    held: dict[str, int] = field(default_factory=dict)  # by what holds them, commonest first
    edits: dict[str, int] = field(default_factory=dict)  # in words, of those that become clear
    examples: list[RepairExample] = field(default_factory=list)  # of each kind, the clear first
    fixes: list[tuple[CaseKey, JsonObject]] = field(default_factory=list, repr=False)
    done: StepResult | None = None  # once the fixes are stored

    def __str__(self) -> str:
        if self.done:
            head, tail = f"{self.done.summary}.", "still held, and left open"
        else:
            head = f"{self.clear:,} of {count(self.cases, 'open case')} would become clear."
            tail = "would still be held"
        return f"{head} {self.cases - self.clear:,} {tail}." if self.held else head


def open_rows(
    ws: OpenWorkspace, query: Query, on_progress: ProgressCallback = no_progress
) -> Sequence[int]:
    query = replace(query, sort=None).narrowed(IS_OPEN)
    queries.index_fields(ws.db, query, on_progress=on_progress)
    return queries.select(ws.db, query)


def open_among(
    ws: OpenWorkspace, rows: Sequence[int], on_progress: ProgressCallback = no_progress
) -> Sequence[int]:
    return sorted(queries.in_state(ws.db, rows, State.OPEN))


def attempts(
    ws: OpenWorkspace, rows: Sequence[int], repair: Repair, on_progress: ProgressCallback
) -> Iterator[list[tuple[OpenInput, RepairAttempt]]]:
    """The repair tried on each open case among the rows, part by part."""
    repairer, evaluators, due = Repairer(repair), browse.stored_evaluators(ws), 0.0
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        tried: list[tuple[OpenInput, RepairAttempt]] = []
        for case in open_inputs.read(ws.db, rows[start : start + _ROWS_AT_ONCE]):
            if not tried or monotonic() > due:  # one long text or slow pattern can take a second
                done = start + len(tried)
                on_progress(Progress("Trying the repair", done, done / len(rows)))
                due = monotonic() + _SECONDS_BETWEEN_REPORTS
            if case.is_invalid:
                attempt = RepairAttempt(case.input, obstacle=case.findings[0].title)
            elif evaluator := evaluators.get(case.evaluator):
                attempt = repairer.attempt(evaluator, case.input, case.findings)
            else:
                attempt = RepairAttempt(case.input, obstacle=_NO_EVALUATOR)
            tried.append((case, attempt))
            if attempt.obstacle == TOO_SLOW:  # so that the caller can give up
                yield tried
                tried = []
        yield tried


def fixes(
    ws: OpenWorkspace,
    rows: Sequence[int],
    repair: Repair,
    on_progress: ProgressCallback = no_progress,
) -> list[tuple[CaseKey, JsonObject]]:
    """The fix of each open case that the repair makes clear. Nothing is written."""
    parts = attempts(ws, rows, repair, on_progress)
    return [fix for tried in parts for fix in _fixes_among(ws, tried)]


def _fixes_among(
    ws: OpenWorkspace, tried: Sequence[tuple[OpenInput, RepairAttempt]]
) -> list[tuple[CaseKey, JsonObject]]:
    made = {
        case.row: review.evaluated_fix(attempt.input, None, attempt.result)
        for case, attempt in tried
        if attempt.is_clear and attempt.result
    }
    return [(key, made[row]) for row, key in case_keys.of_rows(ws.db, list(made)).items()]


def preview(
    ws: OpenWorkspace,
    rows: Sequence[int],
    repair: Repair,
    on_progress: ProgressCallback = no_progress,
) -> RepairPreview:
    found, held, edits = RepairPreview(repair), Counter[str](), Counter[str]()
    kinds = defaultdict[object, list[tuple[OpenInput, RepairAttempt]]](list)
    with ws.db.reading():
        for tried in attempts(ws, selection.unsampled(ws, rows), repair, on_progress):
            found.cases += len(tried)
            found.fixes += _fixes_among(ws, tried)
            for case, attempt in tried:
                if attempt.obstacle:
                    held[attempt.obstacle] += 1
                else:
                    edits.update(attempt.steps)
                group = case.findings[0].group if case.findings and attempt.steps else None
                kind = attempt.obstacle, attempt.steps, group
                if len(kinds) < _EXAMPLES and len(kinds[kind]) < _EXAMPLES_OF_A_KIND:
                    kinds[kind].append((case, attempt))
            if held[TOO_SLOW] >= _MOST_TIMEOUTS:
                raise RefusedError(
                    "The pattern takes too long, so nothing was changed. "
                    "Look for repeats that can match the same text in many ways."
                )
        found.examples = _examples(ws, list(kinds.values()))
    found.clear = len(found.fixes)
    found.held, found.edits = dict(held.most_common()), dict(edits.most_common())
    return found


def _examples(
    ws: OpenWorkspace, kinds: list[list[tuple[OpenInput, RepairAttempt]]]
) -> list[RepairExample]:
    """One of each kind, then a second of each, and so on."""
    kinds.sort(key=lambda kind: (not kind[0][1].is_clear, -len(kind)))
    ranked = (kind[at] for at in range(_EXAMPLES_OF_A_KIND) for kind in kinds if at < len(kind))
    chosen, examples = list(ranked)[:_EXAMPLES], []
    keys = case_keys.of_rows(ws.db, [case.row for case, _ in chosen])
    for case, attempt in chosen:
        cause = case.findings[0] if case.findings else None
        changed = [name for name in case.input if case.input[name] != attempt.input[name]]
        texts = [name for name, value in case.input.items() if isinstance(value, str)]
        name = next(iter(changed), None) or (cause and cause.field) or next(iter(texts), "")
        pair = [each[name] if name in texts else "" for each in (case.input, attempt.input)]
        fault = (cause.start or 0, cause.end or 0) if cause and cause.field == name else (0, 0)
        label = keys[case.row].label
        examples.append(RepairExample(label, name, pair[0], pair[1], fault, attempt.obstacle))
    return examples


def apply(
    ws: OpenWorkspace,
    found: RepairPreview,
    note: str | None = None,
    on_progress: ProgressCallback = no_progress,
) -> StepResult:
    """Stores exactly the fixes that were previewed, on the cases that are still open."""
    if not found.fixes:
        raise RefusedError("This repair makes no open case clear.")
    changes = [
        (case, Decide(Verdict.FIX, note, fix, only_open=True, origin=Origin.BULK))
        for case, fix in found.fixes
    ]
    return review.apply(ws, changes, on_progress)


def repair_named(
    ws: OpenWorkspace,
    selector: Selector,
    repair: Repair,
    *,
    dry_run: bool = False,
    note: str | None = None,
    standing: bool = False,
    on_progress: ProgressCallback = no_progress,
) -> RepairPreview:
    """For scripts. Finding nothing to fix is no error, so that a job can be run again."""
    Repairer(repair)  # an unusable pattern is refused even where no case is open
    if standing:
        refuse_unless_cause(selector)
    rows = selection.open_rows_or_none(ws, selector, on_progress)
    trying, saving = stages(on_progress, 1, 0 if dry_run else 1)
    found = preview(ws, rows, repair, trying)
    if standing and not dry_run:
        found.done = make_named(ws, selector, repair, note, saving)
    elif not dry_run:
        found.done = (
            apply(ws, found, note, saving) if found.fixes else StepResult("Fixed 0 cases", 0)
        )
    return found
