"""Decisions on related cases, which are shown as hints and never applied by themselves."""

from reviewer.model.item import Item
from reviewer.store import items
from reviewer.store.database import Database
from reviewer.store.row_ids import run_sql


def earlier_version(db: Database, id: int) -> Item | None:
    """A case with the same id in another run, decided when its input was different."""
    other_run = f"other.case_id = q.case_id AND {run_sql('other.id')} <> {run_sql('q.id')}"
    return _latest(db, id, f"{other_run} AND other.input_hash IS NOT q.input_hash")


def same_input(db: Database, id: int) -> Item | None:
    """A case with the same input and result, decided under another id."""
    return _latest(db, id, "other.input_hash = q.input_hash AND other.track = q.track")


def _latest(db: Database, id: int, relation: str) -> Item | None:
    found = db.value(
        f"""SELECT other.id FROM queue q CROSS JOIN queue other ON {relation}
            CROSS JOIN runs ON runs.id = {run_sql("other.id")}
            WHERE q.id = ? AND q.state = 'open' AND other.key <> q.key
            AND other.state <> 'open' AND other.verdict <> '' AND runs.state <> 'discarded'
            AND (SELECT name FROM results r JOIN evaluators e ON e.id = evaluator WHERE r.id = q.id)
              = (SELECT name FROM results r JOIN evaluators e ON e.id = evaluator
                 WHERE r.id = other.id)
            ORDER BY other.id DESC LIMIT 1""",
        id,
    )
    return found and items.item(db, found)
