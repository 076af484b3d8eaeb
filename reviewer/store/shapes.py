"""Finding the runs of files that have the same fields, or that were joined to another."""

from collections.abc import Iterator

from reviewer.model.run import Run
from reviewer.store import files
from reviewer.store.database import Database

# Plans are compact JSON, in which a quote inside a text is escaped. Format 1 stored no shape.
_CANDIDATE = """SELECT max(id) FROM runs WHERE id < ?1 AND state = 'current' AND total
    AND (instr(plan, ?2) OR NOT instr(plan, CAST('"shape":"' AS BLOB)))"""


def candidates(db: Database, shape: str) -> Iterator[Run]:
    """The current runs of this shape, and those of unknown shape, with the latest first."""
    before, stored = 1 << 62, f'"shape":"{shape}"'.encode()
    while before := db.value(_CANDIDATE, before, stored):
        yield from files.runs_where(db, "runs.id = ?", before)


def joined(db: Database) -> list[Run]:
    return files.runs_where(db, "state = 'current' AND total AND instr(plan, ?)", b'"join_stamp":"')
