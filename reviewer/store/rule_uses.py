"""The rules that this workspace itself has run, as against those that merges brought."""

import os
from pathlib import Path

from reviewer.store.database import Database


def add(db: Database, evaluator: int, path: Path | None) -> None:
    """Make this the latest version that was used. A version keeps the file that it came from."""
    known = db.value("SELECT path FROM rule_uses WHERE evaluator = ?", evaluator)
    stored = os.fsencode(path) if path else known
    db.run("INSERT OR REPLACE INTO rule_uses (evaluator, path) VALUES (?, ?)", evaluator, stored)


def latest_last(db: Database) -> dict[int, Path | None]:
    """Each evaluator's id, and its rule file if that is known."""
    rows = db.rows("SELECT evaluator, path FROM rule_uses ORDER BY seq")
    return {id: path and Path(os.fsdecode(path)) for id, path in rows}
