"""Reading a workspace: counts, rows for a table, and whole cases.

A row is an opaque number from the store. It lasts until its file is read again.
"""

from array import array
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.evaluators import Evaluator, rebuild
from reviewer.model.changes import CaseKey
from reviewer.model.errors import RefusedError, ReviewerError, StorageError
from reviewer.model.history import Decision, DecisionHistory, State
from reviewer.model.item import Item, TableRow
from reviewer.model.progress import Progress, ProgressCallback, in_parts, no_progress
from reviewer.model.query import Counts, Query, View
from reviewer.model.run import Run
from reviewer.services import fields
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import (
    audits,
    case_keys,
    files,
    items,
    queries,
    review_queue,
    row_ids,
    rule_uses,
)

_WITHOUT_A_FIRST_OPEN = (View.ALL, View.DECIDED, View.SETTLED, View.ESCALATED)
_LOOKED_AT = 5000  # cases

ListedSoFar = dict[int, int]
"""How many positions of each run a listing has covered."""


class RowChunk(NamedTuple):
    ids: "array[int]"
    first_open: int | None  # looked for only until one has been found


class CaseDetails(NamedTuple):
    row: int
    run: int
    key: CaseKey
    item: Item
    evaluator: Evaluator | None  # None for a plug-in that is not installed here

    def is_same_record(self, other: "CaseDetails") -> bool:
        return (self.item.id, self.item.raw) == (other.item.id, other.item.raw)

    def own_note(self, reviewer: str) -> str | None:
        """The note that this reviewer can edit. None where typing makes a comment instead."""
        history = DecisionHistory(self.item.history, self.key.result_hash)
        if self.item.state is None:
            return ""
        return None if history.is_decided_by_other(reviewer) else history.note_of(reviewer)

    def needed_evaluator(self) -> Evaluator:
        if self.evaluator is None:
            raise RefusedError(f"A fix needs {self.item.evaluator}, which is not installed.")
        return self.evaluator


class RelatedCases(NamedTuple):
    """Hints for a reviewer, which are never applied by themselves."""

    earlier_version: Item | None = None  # the same id, decided when its input was different
    precedent: Item | None = None  # the same input and result, decided under another id
    copies: int = 0  # other queued cases with the same key, which share its decision
    audit: int | None = None  # the number of the latest that has drawn it
    audited: Decision | None = None  # the decision which that audit tests

    @property
    def offered(self) -> Decision | None:
        """The decision that one key repeats."""
        return self.audited or (self.precedent.decision if self.precedent else None)


def overview(ws: OpenWorkspace) -> tuple[list[Run], Counts]:
    """The current run of each file, and the counts of them all."""
    with ws.db.reading():
        return files.shown_runs(ws.db), count_cases(ws)


def count_cases(ws: OpenWorkspace, file: int | None = None) -> Counts:
    return review_queue.counts(ws.db, file)


def case_at(ws: OpenWorkspace, row: int) -> CaseDetails | None:
    with ws.db.reading():
        if (item := items.item(ws.db, row)) is None:
            return None
        key = case_keys.of_rows(ws.db, [row])[row]
        evaluator = stored_evaluators(ws, [key.evaluator]).get(key.evaluator)
        return CaseDetails(row, row_ids.run_of(row), key, item, evaluator)


def related_cases(ws: OpenWorkspace, case: CaseDetails) -> RelatedCases:
    db, row = ws.db, case.row
    with db.reading():
        copies = max(0, len(rows_with_key(ws, case.key.key)) - 1)
        if found := audits.latest_with(db, case.key.key, case.key.result_hash):
            number, event = found  # a precedent is left out, since each is judged by itself
            return RelatedCases(None, None, copies, number, event.decision if event else None)
        return RelatedCases(items.earlier_version(db, row), items.same_input(db, row), copies)


def table_rows(
    ws: OpenWorkspace, rows: Sequence[int], paths: Sequence[str] = ()
) -> dict[int, TableRow]:
    """With the start of these fields' values."""
    found = items.table_rows(ws.db, rows)
    for row, texts in fields.field_values(ws, list(found), paths).items() if paths else ():
        found[row] = replace(found[row], fields=dict(zip(paths, texts, strict=True)))
    return found


def revisions(ws: OpenWorkspace, rows: Sequence[int]) -> dict[int, object]:
    """Much quicker than `table_rows`, and tells which of those must be read again."""
    return items.revisions(ws.db, rows)


def has_expected(ws: OpenWorkspace, runs: Sequence[Run]) -> bool:
    """By the first cases of each file, since reading a million would hold up the window."""
    first = max(_LOOKED_AT // max(1, len(runs)), 1)
    return any(items.has_expected(ws.db, run, first) for run in runs)


def rows_with_key(ws: OpenWorkspace, key: bytes) -> list[int]:
    return queries.with_key(ws.db, key)


def items_at(
    ws: OpenWorkspace, rows: Sequence[int], on_progress: ProgressCallback = no_progress
) -> Iterator[Item]:
    """No transaction is held, so that the caller can decide as it goes."""
    missing = len(rows)
    for some in in_parts(rows, on_progress, "Reading cases"):
        for _, item in items.items(ws.db, some):
            missing -= 1
            yield item
    if missing:
        raise StorageError(f"{ws.path}: a file was reloaded or removed meanwhile.")


def select_rows(ws: OpenWorkspace, query: Query) -> Sequence[int]:
    return queries.select(ws.db, query)


def list_rows(
    query: Query,
    listed: ListedSoFar,
    deliver: Callable[[RowChunk], None],
    ws: OpenWorkspace,
    on_progress: ProgressCallback,
) -> ListedSoFar:
    """Deliver the rows beyond those `listed`, chunk by chunk. Returns how far that got."""
    found, first_open = 0, None
    on_progress(Progress("Listing", 0))
    queries.index_fields(ws.db, query, on_progress=on_progress)
    with ws.db.reading():
        runs = queries.runs_of(ws.db, query)
        expected = 0 if listed or query.sort else queries.count_chunks(runs)
        chunks = queries.select_chunks(ws.db, query, listed, on_progress)
        for number, ids in enumerate(chunks, 1):
            if ids:
                is_wanted = first_open is None and query.view not in _WITHOUT_A_FIRST_OPEN
                first_open = next_open(ws, ids, -1) if is_wanted else first_open
                deliver(RowChunk(ids, first_open if is_wanted else None))
            found += len(ids)
            on_progress(Progress("Listing", found, number / expected if expected else None))
    return {run.id: run.span for run in runs}


def has_only_grown(ws: OpenWorkspace, query: Query, listed: ListedSoFar) -> bool:
    """Whether all rows that have arrived since belong after those that were listed."""
    runs = queries.runs_of(ws.db, query)
    if any(run.merged for run in runs):
        return False
    if {run.id: run.span for run in runs} == listed:
        return True
    if query.sort or query.view is View.GONE:
        return False
    is_complete = all(run.span == listed.get(run.id) for run in runs[: max(0, len(listed) - 1)])
    return is_complete and [run.id for run in runs[: len(listed)]] == list(listed)


def next_open(ws: OpenWorkspace, rows: Sequence[int], index: int) -> int | None:
    """The index of the next row that needs a decision, going round to the top after the last."""
    total = count_cases(ws)
    if total.queued + total.gone == total.decided + total.gone_decided:
        return None
    for start, end in ((index + 1, len(rows)), (0, index)):
        size = 8
        while start < end:
            some = rows[start : min(start + size, end)]
            if waiting := queries.in_state(ws.db, some, State.OPEN, State.CONFLICT):
                return start + some.index(waiting[0])
            start, size = start + size, min(size * 8, 10_000)
    return None


def next_escalated(ws: OpenWorkspace, rows: Sequence[int], index: int) -> int | None:
    """Likewise, for the next row that waits for an answer."""
    waiting = set(queries.select(ws.db, Query(View.ESCALATED)))
    later = chain(range(index + 1, len(rows)), range(index))
    return next((at for at in later if rows[at] in waiting), None)


def row_after_reload(ws: OpenWorkspace, case: CaseDetails) -> int | None:
    """The row with this case's key, or else in its place, after its file was read again."""
    runs, item = files.shown_runs(ws.db), case.item
    if item.gone or any(run.id == case.run for run in runs):
        return case.row
    own = [run for run in runs if run.name == item.source.file]
    ids = {run.id for run in own}
    rows = sorted(rows_with_key(ws, case.key.key), key=lambda row: row_ids.run_of(row) not in ids)
    same_place = (queries.moved_to(run, case.row) for run in own)
    return next(iter(rows), None) or next(same_place, None)


def stored_evaluators(ws: OpenWorkspace, ids: Container[int] | None = None) -> dict[int, Evaluator]:
    found = {}
    for id, definition in files.definitions(ws.db).items():
        if ids is None or id in ids:
            with suppress(ReviewerError):  # a plug-in that is not installed here
                found[id] = rebuild(definition)
    return found


def evaluators_in_use(ws: OpenWorkspace) -> list[Evaluator]:
    used = {id for run in files.shown_runs(ws.db) for id in run.evaluators}
    return list(stored_evaluators(ws, used).values())


def stored_rules(ws: OpenWorkspace) -> list[Evaluator]:
    """The version of each rule that was run here last, or else the latest that was merged."""
    stored, own = stored_evaluators(ws), rule_uses.latest_last(ws.db)
    rules = (stored[id] for id in [*stored, *own] if id in stored and stored[id].is_editable)
    return list({rule.name: rule for rule in rules}.values())


def output_fields(ws: OpenWorkspace) -> list[str]:
    names = (field for evaluator in evaluators_in_use(ws) for field in evaluator.output_fields)
    return list(dict.fromkeys(names))


def output_values(ws: OpenWorkspace, field: str) -> list[str]:
    return queries.output_values(ws.db, field)
