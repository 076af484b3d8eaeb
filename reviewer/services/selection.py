"""Choosing the cases for a change: those that a script names, or a bulk decision would take."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.model.changes import CaseKey
from reviewer.model.display import preview
from reviewer.model.errors import RefusedError
from reviewer.model.history import State
from reviewer.model.item import TableRow
from reviewer.model.progress import ProgressCallback, in_parts, no_progress
from reviewer.model.query import Query, View
from reviewer.model.words import listed
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import case_keys, items, queries
from reviewer.store.database import Database
from reviewer.store.review_queue import counts

_EXAMPLES = 5
_CANDIDATES = 40


class Selector(NamedTuple):
    """How a script names cases. Exactly one is set."""

    id: str | None = None
    case: int | None = None
    cause: str | None = None

    @property
    def is_bulk(self) -> bool:
        return self.cause is not None


class BulkSelection(NamedTuple):
    cases: Sequence[CaseKey]
    decided: int  # how many of them have a decision that would be replaced
    examples: list[TableRow]


def keys_of(
    ws: OpenWorkspace, rows: Sequence[int], on_progress: ProgressCallback = no_progress
) -> list[CaseKey]:
    parts = in_parts(rows, on_progress, "Counting")
    return [case for some in parts for case in case_keys.of_rows(ws.db, some).values()]


def rows(ws: OpenWorkspace, selector: Selector) -> Sequence[int]:
    id, case, cause = selector
    if selector.count(None) != 2:
        raise RefusedError("Name the cases in exactly one way: by id, by case number or by cause.")
    if id is not None:
        return _with_id(ws.db, id)
    if cause is not None:
        return _with_cause(ws.db, cause)
    if case is None or (row := queries.with_number(ws.db, case)) is None:
        raise RefusedError(f"{ws.path.name} has no case number {case}.")
    return [row]


def _with_id(db: Database, id: str) -> Sequence[int]:
    query = Query().where(id=id)
    rows = queries.select(db, query) or queries.select(db, replace(query, view=View.GONE))
    found = [item for _, item in items.items(db, rows)]
    if not found:
        raise RefusedError(f"{db.path.name} has no case with the id “{id}”.")
    if len({item.key for item in found}) > 1:
        numbers = listed(f"{item.case} ({item.source})" for item in found)
        raise RefusedError(f"The id “{id}” names different cases. Choose by number: {numbers}.")
    return rows


def _with_cause(db: Database, cause: str) -> Sequence[int]:
    if rows := queries.select(db, Query().where(cause=cause, state=State.OPEN)):
        return rows
    codes = listed((each.code for each in counts(db).open_causes), most=30)
    left = f"The open causes are {codes}." if codes else "No case is open."
    raise RefusedError(f"No open case has the cause “{cause}”. {left}")


def open_in(
    ws: OpenWorkspace, query: Query, on_progress: ProgressCallback = no_progress
) -> BulkSelection:
    """The open cases that a query lists."""
    can_be_open = query.value("state") in (None, State.OPEN)
    with ws.db.reading():
        query = replace(query, sort=None).where(state=State.OPEN)
        rows = queries.select(ws.db, query) if can_be_open else []
        return BulkSelection(keys_of(ws, rows, on_progress), 0, _examples(ws.db, rows))


def queued_among(
    ws: OpenWorkspace, rows: Sequence[int], on_progress: ProgressCallback = no_progress
) -> BulkSelection:
    with ws.db.reading():
        rows = queries.in_state(ws.db, rows, *State)
        decided = len(rows) - queries.count_states(ws.db, rows)[State.OPEN]
        return BulkSelection(keys_of(ws, rows, on_progress), decided, _examples(ws.db, rows))


def _examples(db: Database, ids: Sequence[int]) -> list[TableRow]:
    rows = list(items.table_rows(db, ids[:: -(-len(ids) // _CANDIDATES) or 1]).values())
    texts = [row.reason_title + preview(row.input, row.cause, row.raw, 120) for row in rows]
    return [rows[index] for index in _most_varied(texts, _EXAMPLES)]


def _most_varied(texts: Sequence[str], most: int) -> list[int]:
    """The indexes of the first text, and of those that share the fewest trigrams."""
    trigrams = [{text[at : at + 3] for at in range(len(text))} for text in texts]
    likeness = dict.fromkeys(range(len(texts)), 0.0)
    chosen: list[int] = []
    while likeness and len(chosen) < most:
        chosen.append(last := min(likeness, key=likeness.__getitem__))
        del likeness[last]
        for other in likeness:
            one, two = trigrams[last], trigrams[other]
            likeness[other] = max(likeness[other], len(one & two) / (len(one | two) or 1))
    return sorted(chosen)
