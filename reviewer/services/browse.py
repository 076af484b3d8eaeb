"""Finding rows for a table, and the way from one to the next."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.evaluators import Evaluator, rebuild
from reviewer.model.errors import ReviewerError
from reviewer.model.history import State
from reviewer.model.item import Item
from reviewer.model.progress import Progress, ProgressCallback
from reviewer.model.query import Query, View
from reviewer.store import files, queries
from reviewer.store.counts import counts
from reviewer.store.database import Database
from reviewer.store.encoding import LAST_POSITION, id_range

Reached = dict[int, int]
"""How many positions of each run a listing has covered."""


class RowChunk(NamedTuple):
    ids: "array[int]"
    first_open: int | None  # looked for only until one has been found


def list_rows(
    query: Query,
    reached: Reached,
    deliver: Callable[[RowChunk], None],
    db: Database,
    on_progress: ProgressCallback,
) -> Reached:
    """Deliver the rows beyond what was `reached`, piece by piece. Returns how far that is now."""
    found, first_open = 0, None
    on_progress(Progress("Listing", 0))
    with db.reading():
        runs = queries.runs_of(db, query)
        pieces = _added(db, query, reached) if reached else queries.stretches(db, query)
        expected = 0 if reached or query.sort else queries.count_stretches(runs)
        for number, ids in enumerate(pieces, 1):
            if ids:
                is_wanted = first_open is None and query.view not in (View.ALL, View.DECIDED)
                first_open = next_open(db, ids, -1) if is_wanted else first_open
                deliver(RowChunk(ids, first_open if is_wanted else None))
            found += len(ids)
            on_progress(Progress("Listing", found, number / expected if expected else None))
    return {run.id: run.span for run in runs}


def _added(db: Database, query: Query, reached: Reached) -> Iterator["array[int]"]:
    for run in queries.runs_of(db, query):
        if run.span > (done := reached.get(run.id, 0)):
            after = id_range(run.id)[0] + done
            yield from queries.stretches(db, replace(query, file=run.file), after)


def has_only_grown(db: Database, query: Query, reached: Reached) -> bool:
    """Whether the rows that have come since belong after those that were listed."""
    runs = queries.runs_of(db, query)
    if {run.id: run.span for run in runs} == reached and not any(run.merged for run in runs):
        return True
    if query.sort or query.view is View.GONE or any(run.merged for run in runs):
        return False
    is_whole = all(run.span == reached.get(run.id) for run in runs[: max(0, len(reached) - 1)])
    return is_whole and [run.id for run in runs[: len(reached)]] == list(reached)


def next_open(db: Database, ids: Sequence[int], row: int) -> int | None:
    """The next row that needs a decision, going round to the top after the last."""
    whole = counts(db)
    if whole.queued + whole.gone == whole.decided + whole.gone_decided:
        return None
    for start, end in ((row + 1, len(ids)), (0, row)):
        size = 8
        while start < end:
            some = ids[start : min(start + size, end)]
            if waiting := queries.in_state(db, some, State.OPEN, State.CONFLICT):
                return start + some.index(waiting[0])
            start, size = start + size, min(size * 8, 10_000)
    return None


def row_like(db: Database, id: int, item: Item) -> int | None:
    """The row that stands for this one after its file was read or evaluated again."""
    runs = files.shown_runs(db)
    if item.gone or any(id in range(*id_range(run.id)) for run in runs):
        return id
    same_place = (
        id_range(r.id)[0] + (id & LAST_POSITION) for r in runs if r.name == item.source[0]
    )
    return next(iter(queries.with_key(db, bytes.fromhex(item.key))), None) or next(same_place, None)


def unfiltered(query: Query) -> Query:
    return Query(query.view, sort=query.sort, descending=query.descending)


def is_filtered(query: Query) -> bool:
    """Beyond its view and its file."""
    return replace(query, file=None) != unfiltered(query)


def covers_whole_causes(query: Query) -> bool:
    """Whether every open case of a cause is listed if one is."""
    is_queue = query.view in (View.QUEUE, View.OPEN, View.ALL)
    return is_queue and not is_filtered(replace(query, cause=None))


def evaluators_in_use(db: Database) -> list[Evaluator]:
    used = {id for run in files.shown_runs(db) for id in run.evaluators}
    return _rebuilt(db, lambda id: id in used)


def kept_rules(db: Database) -> list[Evaluator]:
    """The latest version of each rule that the workspace has a copy of."""
    rules = (each for each in _rebuilt(db, lambda _: True) if each.is_editable)
    return list({rule.name: rule for rule in rules}.values())


def _rebuilt(db: Database, is_wanted: Callable[[int], bool]) -> list[Evaluator]:
    found = []
    for id, definition in files.definitions(db).items():
        with suppress(ReviewerError):  # a plug-in that is not installed here
            found += [rebuild(definition)] if is_wanted(id) else []
    return found


def output_fields(db: Database) -> list[str]:
    fields = (field for evaluator in evaluators_in_use(db) for field in evaluator.output_fields)
    return list(dict.fromkeys(fields))
