"""Choosing the cases for a change: those that a script names, or a bulk decision would take."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.model.changes import CaseKey
from reviewer.model.errors import RefusedError
from reviewer.model.filters import Filter, Operator
from reviewer.model.history import State
from reviewer.model.progress import ProgressCallback, in_parts, no_progress
from reviewer.model.query import Query, View
from reviewer.model.words import listed
from reviewer.services import bulk_examples, filters
from reviewer.services.bulk_examples import BulkExamples
from reviewer.services.counts import groups_by_cause
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import audits, case_keys, events, items, queries
from reviewer.store.database import Database

IS_OPEN = Filter("state", Operator.EQUALS, State.OPEN)


class Selector(NamedTuple):
    """How a script names cases. By id, by number, or else by any of the rest."""

    id: str | None = None
    case: int | None = None
    cause: str | None = None
    group: str | None = None
    filters: tuple[Filter, ...] = ()  # as typed

    @property
    def is_bulk(self) -> bool:
        return self.cause is not None or bool(self.filters)


class BulkSelection(NamedTuple):
    cases: Sequence[CaseKey]
    decided: int  # how many of them have a decision that would be replaced
    examples: BulkExamples
    as_of: int | None = None  # the latest event when they were counted


def keys_of(
    ws: OpenWorkspace, rows: Sequence[int], on_progress: ProgressCallback = no_progress
) -> list[CaseKey]:
    parts = in_parts(rows, on_progress, "Counting")
    return [case for some in parts for case in case_keys.of_rows(ws.db, some).values()]


def rows(ws: OpenWorkspace, selector: Selector) -> Sequence[int]:
    id, case = selector.id, selector.case
    if selector.group is not None and selector.cause is None:
        raise RefusedError("A group is part of a cause. Name its cause too.")
    if (id is not None) + (case is not None) + selector.is_bulk != 1:
        raise RefusedError(
            "Name the cases in exactly one way: by id, by case number, or by cause and filters."
        )
    if id is not None:
        return _with_id(ws.db, id)
    if selector.is_bulk:
        return _open_rows(ws, selector)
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


def query_of(
    ws: OpenWorkspace, selector: Selector, on_progress: ProgressCallback = no_progress
) -> Query:
    """The open cases that a cause, group and filters name, with their fields indexed."""
    query = Query().where(cause=selector.cause, group=selector.group).narrowed(IS_OPEN)
    return filters.narrowed(ws, query, selector.filters, on_progress=on_progress)


def open_rows_or_none(
    ws: OpenWorkspace, selector: Selector, on_progress: ProgressCallback = no_progress
) -> Sequence[int]:
    """Without a cause or filter, all. Only a cause or group that no case has is refused."""
    if selector.group is not None and selector.cause is None:
        raise RefusedError("A group is part of a cause. Name its cause too.")
    rows = queries.select(ws.db, query_of(ws, selector, on_progress))
    if rows or selector.cause is None:
        return rows
    is_known = queries.select(ws.db, Query().where(cause=selector.cause, group=selector.group))
    return rows if is_known else _open_rows(ws, selector)


def _open_rows(ws: OpenWorkspace, selector: Selector) -> Sequence[int]:
    if rows := queries.select(ws.db, query_of(ws, selector)):
        return rows
    cause, group = selector.cause, selector.group
    groups = groups_by_cause(ws, Query(filters=(IS_OPEN,)))
    if cause is not None and cause not in groups:
        codes = listed(groups, most=30)
        left = f"The open causes are {codes}." if codes else "No case is open."
        raise RefusedError(f"No open case has the cause “{cause}”. {left}")
    if cause is not None and group not in (None, *(each.group for each in groups[cause])):
        names = listed((f"“{each.group}”" for each in groups[cause] if each.group), most=30)
        left = f"Its open groups are {names}." if names else "Its open cases have no groups."
        raise RefusedError(f"No open case of “{cause}” has the group “{group}”. {left}")
    raise RefusedError(f"No open case fits {listed(f'“{each}”' for each in selector.filters)}.")


def unsampled(ws: OpenWorkspace, rows: Sequence[int]) -> Sequence[int]:
    """Without those that an audit has drawn, which nothing decides in bulk."""
    sampled = audits.sampled_rows(ws.db)
    return [row for row in rows if row not in sampled] if sampled else rows


def open_in(
    ws: OpenWorkspace, query: Query, on_progress: ProgressCallback = no_progress
) -> BulkSelection:
    """The open cases that a query lists, and that can be decided in bulk."""
    query = replace(query, sort=None).narrowed(IS_OPEN)
    queries.index_fields(ws.db, query, on_progress=on_progress)
    with ws.db.reading():
        found = queries.select(ws.db, query)
        if not (rows := unsampled(ws, found)) and found:
            raise RefusedError("An audit has drawn these cases, so they are decided one at a time.")
        return BulkSelection(
            keys_of(ws, rows, on_progress), 0, bulk_examples.of_rows(ws, rows, on_progress)
        )


def queued_among(
    ws: OpenWorkspace, rows: Sequence[int], on_progress: ProgressCallback = no_progress
) -> BulkSelection:
    with ws.db.reading():
        rows = queries.in_state(ws.db, rows, *State)
        decided = len(rows) - queries.count_states(ws.db, rows)[State.OPEN]
        cases = keys_of(ws, rows, on_progress)
        return BulkSelection(
            cases, decided, bulk_examples.of_rows(ws, rows, on_progress), events.latest(ws.db)
        )
