"""Adding rows to the queue, together with the totals and zones that follow from them.

A trigger could keep those, as others do on a change, but it would double the cost of each row.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from reviewer.model.case import FLAGGED, Case
from reviewer.store.database import Database
from reviewer.store.encoding import LAST_POSITION, RUN_SHIFT, ZONE_SHIFT, blob, id_range

COLUMNS = 8
_TABLE = "queue (id, key, track, case_id, input_hash, reason, outcome, differs)"
_KIND = "reason, outcome, differs, state, verdict"


def row(id: int, key: bytes, case: Case) -> tuple[Any, ...]:
    case_id = None if case.id is None else blob(case.id)
    reason, differs = blob(case.reason or FLAGGED), case.agrees is False
    return id, key, case.track, case_id, case.input_hash, reason, case.result.outcome, differs


def add(db: Database, rows: Sequence[Any]) -> None:
    """Open rows, given end to end."""
    db.insert(_TABLE, COLUMNS, rows)
    ids, _, _, _, _, *kind = (rows[at::COLUMNS] for at in range(COLUMNS))
    kinds = Counter(zip([id >> RUN_SHIFT for id in ids], *kind, strict=True))
    db.run_each(
        "INSERT INTO tally VALUES (?, ?, ?, ?, 'open', '', ?)"
        " ON CONFLICT DO UPDATE SET cases = cases + excluded.cases",
        [(*kind, cases) for kind, cases in kinds.items()],
    )
    _note_zones(db, ids)


def count_copies(db: Database, run: int) -> None:
    """For a new run, whose rows were copied from the same positions of another."""
    db.run(
        f"INSERT INTO tally SELECT ?, {_KIND}, count(*) FROM queue WHERE id BETWEEN ? AND ?"
        f" GROUP BY {_KIND}",
        *(run, *id_range(run)),
    )


def _note_zones(db: Database, ids: Iterable[int]) -> None:
    zones = {(id & LAST_POSITION) >> ZONE_SHIFT for id in ids}
    db.run_each("INSERT OR IGNORE INTO zones VALUES (?)", zip(zones))
