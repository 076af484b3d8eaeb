"""The cases that a script means by an id, a number or a cause."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.model.display import preview
from reviewer.model.errors import RefusedError
from reviewer.model.history import State
from reviewer.model.item import Row
from reviewer.model.query import Query, View
from reviewer.model.words import listed
from reviewer.store import items, queries
from reviewer.store.counts import counts
from reviewer.store.database import Database


def choose(
    db: Database, id: str | None, case: int | None, cause: str | None = None
) -> Sequence[int]:
    if [id, case, cause].count(None) != 2:
        raise RefusedError("Name the cases in exactly one way: by id, by case number or by cause.")
    if id is not None:
        return _with_id(db, id)
    if cause is not None:
        return _with_cause(db, cause)
    if case is None or (row := queries.with_number(db, case)) is None:
        raise RefusedError(f"{db.path.name} has no case number {case}.")
    return [row]


def _with_id(db: Database, id: str) -> Sequence[int]:
    rows = queries.select(db, Query(id=id)) or queries.select(db, Query(View.GONE, id=id))
    found = [item for _, item in items.items(db, rows)]
    if not found:
        raise RefusedError(f"{db.path.name} has no case with the id “{id}”.")
    if len({item.key for item in found}) > 1:
        numbers = listed(f"{item.case} ({item.source})" for item in found)
        raise RefusedError(f"The id “{id}” names different cases. Choose by number: {numbers}.")
    return rows


def _with_cause(db: Database, cause: str) -> Sequence[int]:
    if rows := queries.select(db, Query(cause=cause, state=State.OPEN)):
        return rows
    codes = listed((each.code for each in counts(db).open_causes), most=30)
    left = f"The open causes are {codes}." if codes else "No case is open."
    raise RefusedError(f"No open case has the cause “{cause}”. {left}")


_EXAMPLES = 5
_CANDIDATES = 40


class Gathered(NamedTuple):
    ids: Sequence[int]
    decided: int
    examples: list[Row]


def open_in(db: Database, query: Query) -> Gathered:
    is_possible = query.state in (None, State.OPEN)
    ids = queries.select(db, replace(query, state=State.OPEN, sort=None)) if is_possible else []
    return Gathered(ids, 0, _examples(db, ids))


def of_rows(db: Database, rows: Sequence[int]) -> Gathered:
    ids = queries.in_state(db, rows, *State)
    return Gathered(ids, len(ids) - queries.count_states(db, ids)[State.OPEN], _examples(db, ids))


def _examples(db: Database, ids: Sequence[int]) -> list[Row]:
    rows = list(items.table_rows(db, ids[:: -(-len(ids) // _CANDIDATES) or 1]).values())
    texts = [row.reason_title + preview(row.input, row.cause, row.raw, 120) for row in rows]
    return [rows[place] for place in _varied(texts, _EXAMPLES)]


def _varied(texts: Sequence[str], most: int) -> list[int]:
    """The places of a few texts that are as unlike each other as can be, the first among them."""
    grams = [{text[at : at + 3] for at in range(len(text))} for text in texts]
    nearest = dict.fromkeys(range(len(texts)), 0.0)
    chosen: list[int] = []
    while nearest and len(chosen) < most:
        chosen.append(last := min(nearest, key=nearest.__getitem__))
        del nearest[last]
        for other in nearest:
            shared = len(grams[last] & grams[other]) / (len(grams[last] | grams[other]) or 1)
            nearest[other] = max(nearest[other], shared)
    return sorted(chosen)
