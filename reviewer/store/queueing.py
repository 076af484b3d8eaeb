"""Adding and changing the queue's rows, together with the totals and zones that follow from them.

Triggers could keep those, but would make each change several times as slow.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from reviewer.model.case import FLAGGED, Case
from reviewer.store.database import Database, marks
from reviewer.store.encoding import (
    IDS,
    IN_ANY_ZONE,
    KEYS,
    LAST_POSITION,
    RUN_SHIFT,
    ZONE_SHIFT,
    blob,
    id_list,
    id_range,
    key_list,
)

COLUMNS = 8
_TABLE = "queue (id, key, track, case_id, input_hash, reason, outcome, differs)"
_KIND = "reason, outcome, differs, state, verdict"


Queued = tuple[int, bytes, bytes]
"""A row's id, key and track."""
Standing = tuple[str, str, bytes | None]
"""A row's state, verdict and note."""


def row(id: int, key: bytes, case: Case) -> tuple[Any, ...]:
    case_id = None if case.id is None else blob(case.id)
    reason, differs = blob(case.reason or FLAGGED), case.agrees is False
    return id, key, case.result_hash, case_id, case.input_hash, reason, case.result.outcome, differs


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
    return db.rows(f"SELECT id, key, track FROM queue q WHERE {condition}", *values)


def with_ids(db: Database, ids: Iterable[int]) -> list[Queued]:
    return where(db, f"id IN {IDS}", id_list(ids))


def ids_with(db: Database, keys: Collection[bytes]) -> list[int]:
    """The rows with these keys, in order: by a search of each zone, or one pass if that is less."""
    [(zones, rows)] = db.rows("SELECT (SELECT count(*) FROM zones), total(cases) FROM tally")
    has_key = f"{IN_ANY_ZONE} AND key" if len(keys) * zones <= rows else "+key"
    sql = f"SELECT id FROM queue INDEXED BY queue_by_key WHERE {has_key} IN {KEYS}"
    return sorted(db.column(sql, key_list(keys)))


def update(db: Database, changes: Mapping[Standing, Sequence[int]]) -> None:
    """Give each standing to its rows."""
    kinds = f"""SELECT count(*), id >> {RUN_SHIFT} AS run, {_KIND} FROM queue WHERE id IN {IDS}
        GROUP BY run, {_KIND}"""
    sql = f"UPDATE queue SET state = ?, verdict = ?, note = ? WHERE id IN {IDS}"
    moves: Counter[tuple[Any, ...]] = Counter()
    for (state, verdict, note), ids in changes.items():
        listed = id_list(ids)
        for cases, *kind in db.rows(kinds, listed):
            moves[*kind] -= cases
            moves[*kind[:-2], state, verdict] += cases
        db.run(sql, state, verdict, note, listed)
    _count(db, moves.items())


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
