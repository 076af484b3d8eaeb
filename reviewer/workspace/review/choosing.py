"""The cases that a script means by an id, a number or a cause."""

from collections.abc import Sequence

from reviewer.model.errors import RefusedError
from reviewer.model.history import State
from reviewer.model.query import Query, View
from reviewer.model.words import listed
from reviewer.store import items, views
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
    if case is None or (row := views.with_number(db, case)) is None:
        raise RefusedError(f"{db.path.name} has no case number {case}.")
    return [row]


def _with_id(db: Database, id: str) -> Sequence[int]:
    rows = views.select(db, Query(id=id)) or views.select(db, Query(View.GONE, id=id))
    found = [item for _, item in items.items(db, rows)]
    if not found:
        raise RefusedError(f"{db.path.name} has no case with the id “{id}”.")
    if len({item.key for item in found}) > 1:
        numbers = listed(f"{item.case} ({item.source})" for item in found)
        raise RefusedError(f"The id “{id}” names different cases. Choose by number: {numbers}.")
    return rows


def _with_cause(db: Database, cause: str) -> Sequence[int]:
    if rows := views.select(db, Query(cause=cause, state=State.OPEN)):
        return rows
    codes = listed((each.code for each in counts(db).open_causes), most=30)
    left = f"The open causes are {codes}." if codes else "No case is open."
    raise RefusedError(f"No open case has the cause “{cause}”. {left}")
