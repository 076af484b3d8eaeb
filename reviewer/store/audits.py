"""The stored audits and their samples. Whether one is in force follows from its undo steps."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.model.audit import Audit, SampledCase
from reviewer.model.history import Event
from reviewer.model.jsonvalue import dumps, loads_own
from reviewer.store import events, files, review_queue
from reviewer.store.database import Database, decoding
from reviewer.store.encoding import IDS, id_list
from reviewer.store.row_ids import run_of

_IS_DONE = "EXISTS (SELECT 1 FROM steps WHERE id = {} AND state = 'done')"
_IN_FORCE = f"{_IS_DONE.format('step')} AND NOT {_IS_DONE.format('withdrawal')}"
_OF_ONE_IN_FORCE = f"audit IN (SELECT number FROM audits WHERE {_IN_FORCE})"


class QueuedVerdict(NamedTuple):
    verdict: str  # empty while it is open or in conflict
    origin: str | None


@decoding
def all_ever(db: Database) -> list[tuple[Audit, bool]]:
    """Each with whether it is in force."""
    rows = db.rows(f"SELECT body, {_IN_FORCE} FROM audits ORDER BY number")
    return [(Audit.from_json(loads_own(body)), bool(in_force)) for body, in_force in rows]


def in_force(db: Database) -> list[Audit]:
    return [audit for audit, is_in_force in all_ever(db) if is_in_force]


def add(db: Database, audit: Audit, sample: Sequence[SampledCase], step: int) -> Audit:
    """It keeps its number if that is free. No number is used twice."""
    taken = db.column("SELECT number FROM audits")
    if audit.number < 1 or audit.number in taken:
        audit = replace(audit, number=max(taken, default=0) + 1)
    db.run("INSERT INTO audits VALUES (?, ?, ?, NULL)", audit.number, dumps(audit.to_json()), step)
    rows = [(audit.number, key, hashed, event and event.encode()) for key, hashed, event in sample]
    db.run_each("INSERT INTO sampled VALUES (?, ?, ?, ?)", rows)
    return audit


def withdraw(db: Database, audit: Audit, step: int) -> None:
    db.run("UPDATE audits SET withdrawal = ? WHERE number = ?", step, audit.number)


def is_about_one(db: Database, step: int) -> bool:
    """Whether a step drew or discarded an audit."""
    return bool(db.value("SELECT 1 FROM audits WHERE ? IN (step, withdrawal)", step))


@decoding
def sample_of(db: Database, audit: Audit) -> list[SampledCase]:
    rows = db.rows("SELECT key, track, audited FROM sampled WHERE audit = ?", audit.number)
    return [
        SampledCase(key, hashed, body and events.decode(key, body)) for key, hashed, body in rows
    ]


def sampled_cases(db: Database) -> set[tuple[bytes, bytes]]:
    """The key and result hash of each case in any audit."""
    return set(db.rows(f"SELECT key, track FROM sampled WHERE {_OF_ONE_IN_FORCE}"))


def sampled_rows(db: Database) -> set[int]:
    cases = sampled_cases(db)
    ids = review_queue.ids_with(db, {key for key, _ in cases}) if cases else []
    return {row[0] for row in review_queue.with_ids(db, ids) if row[1:] in cases}


@decoding
def latest_with(db: Database, key: bytes, result_hash: bytes) -> tuple[int, Event | None] | None:
    """The number of the latest audit that has this case, and the decision that it tests."""
    sql = f"""SELECT audit, audited FROM sampled WHERE key = ? AND track = ? AND {_OF_ONE_IN_FORCE}
        ORDER BY audit DESC LIMIT 1"""
    found = db.rows(sql, key, result_hash)
    return next(((number, body and events.decode(key, body)) for number, body in found), None)


def shown_rows(db: Database, keys: Collection[bytes]) -> list[int]:
    """The queued cases with these keys that a file still has."""
    shown = {run.id for run in files.shown_runs(db)}
    return [id for id in review_queue.ids_with(db, keys) if run_of(id) in shown]


def verdicts(db: Database, ids: Sequence[int]) -> dict[tuple[bytes, bytes], QueuedVerdict]:
    """By key and result hash."""
    rows = db.rows(f"SELECT key, track, verdict, origin FROM queue WHERE id IN {IDS}", id_list(ids))
    return {(key, hashed): QueuedVerdict(*rest) for key, hashed, *rest in rows}
