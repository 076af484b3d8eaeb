"""The cases that a bulk decision would take, and a few of them to look at first."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.model.history import State
from reviewer.model.item import Row
from reviewer.model.preview import preview
from reviewer.model.query import Query
from reviewer.store import items, views
from reviewer.store.database import Database

_EXAMPLES = 5
_CANDIDATES = 40


class Gathered(NamedTuple):
    ids: Sequence[int]
    decided: int
    examples: list[Row]


def open_in(db: Database, query: Query) -> Gathered:
    is_possible = query.state in (None, State.OPEN)
    ids = views.select(db, replace(query, state=State.OPEN, sort=None)) if is_possible else []
    return Gathered(ids, 0, _examples(db, ids))


def of_rows(db: Database, rows: Sequence[int]) -> Gathered:
    ids = views.in_state(db, rows, *State)
    return Gathered(ids, len(ids) - views.count_states(db, ids)[State.OPEN], _examples(db, ids))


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
