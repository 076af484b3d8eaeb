"""Adding and changing the queue's rows, together with the totals and zones that follow from them.

Triggers could keep those, but would make each change several times as slow.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from reviewer.model.case import FLAGGED, Case
from reviewer.store.database import Database, marks
from reviewer.store.encoding import (
    IN_ANY_ZONE,
    LAST_POSITION,
    RUN_SHIFT,
    ZONE_SHIFT,
    blob,
    id_range,
)

COLUMNS = 8
_TABLE = "queue (id, key, track, case_id, input_hash, reason, outcome, differs)"
_KIND = "reason, outcome, differs, state, verdict"


class Queued(NamedTuple):
    id: int
    key: bytes
    track: bytes
    reason: bytes
    outcome: str
    differs: int
    state: str
    verdict: str


Settled = tuple[Queued, str, str, bytes | None]
"""A row, with the state, verdict and note that it is to have."""


def row(id: int, key: bytes, case: Case) -> tuple[Any, ...]:
    case_id = None if case.id is None else blob(case.id)
    reason, differs = blob(case.reason or FLAGGED), case.agrees is False
    return id, key, case.track, case_id, case.input_hash, reason, case.result.outcome, differs


def add(db: Database, rows: Sequence[Any]) -> None:
    """Open rows, given end to end."""
    columns = [rows[at::COLUMNS] for at in range(COLUMNS)]
    # One to a statement. Several would copy each page of the index that they touch to a journal.
    db.run_each(f"INSERT INTO {_TABLE} VALUES ({marks(COLUMNS)})", zip(*columns, strict=True))
    ids, _, _, _, _, *kind = columns
    kinds = Counter(zip([id >> RUN_SHIFT for id in ids], *kind, strict=True))
    _count(db, (((*kind, "open", ""), cases) for kind, cases in kinds.items()))
    zones = {(id & LAST_POSITION) >> ZONE_SHIFT for id in ids}
    db.run_each("INSERT OR IGNORE INTO zones VALUES (?)", zip(zones))


def where(db: Database, condition: str, *values: object) -> list[Queued]:
    sql = f"SELECT id, key, track, {_KIND} FROM queue q WHERE {condition}"
    return list(map(Queued._make, db.rows(sql, *values)))


def has_key_in(keys: Sequence[bytes]) -> str:
    return f"{IN_ANY_ZONE} AND key IN ({marks(len(keys))})"


def update(db: Database, changes: Sequence[Settled]) -> None:
    db.run_each(
        "UPDATE OR FAIL queue SET state = ?2, verdict = ?3, note = ?4 WHERE id = ?1",
        sorted((old.id, state, verdict, note) for old, state, verdict, note in changes),
    )
    moves = Counter(
        (old.id >> RUN_SHIFT, old[3:], state, verdict) for old, state, verdict, _ in changes
    )
    for (run, kind, *settled), cases in moves.items():
        _count(db, [((run, *kind), -cases), ((run, *kind[:-2], *settled), cases)])


def count_copies(db: Database, run: int) -> None:
    """For a new run, whose rows were copied from the same positions of another."""
    db.run(
        f"INSERT INTO tally SELECT ?, {_KIND}, count(*) FROM queue WHERE id BETWEEN ? AND ?"
        f" GROUP BY {_KIND}",
        *(run, *id_range(run)),
    )


def _count(db: Database, changes: Iterable[tuple[tuple[Any, ...], int]]) -> None:
    db.run_each(
        f"INSERT INTO tally VALUES ({marks(7)})"
        " ON CONFLICT DO UPDATE SET cases = cases + excluded.cases",
        [(*kind, cases) for kind, cases in changes],
    )
