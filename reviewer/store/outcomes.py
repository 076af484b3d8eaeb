"""The stored outcome of each case of a run, to hold a new rule's against."""

from collections.abc import Iterator

from reviewer.model.result import Outcome
from reviewer.model.run import Run
from reviewer.store.database import Database
from reviewer.store.encoding import id_range

_AT_ONCE = 5000


def of_run(db: Database, run: Run) -> Iterator[Outcome]:
    first = id_range(run.id)[0]
    for after in range(first, first + run.span, _AT_ONCE):
        sql = "SELECT outcome FROM results WHERE id > ? AND id <= ?"
        yield from map(Outcome, db.column(sql, after, after + _AT_ONCE))
