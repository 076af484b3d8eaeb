"""The stored standing decisions. Whether one is in force follows from its undo steps."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.model.jsonvalue import dumps, loads_own
from reviewer.model.standing import StandingDecision
from reviewer.store.database import Database, decoding
from reviewer.store.encoding import IDS, blob, id_list, text
from reviewer.store.row_ids import id_range, run_sql

_IS_DONE = "EXISTS (SELECT 1 FROM steps WHERE id = {} AND state = 'done')"


class Stored(NamedTuple):
    standing: StandingDecision
    step: int  # that made it. What it decides later joins this step, so one undo takes all back
    is_in_force: bool


@decoding
def all_ever(db: Database) -> list[Stored]:
    in_force = f"{_IS_DONE.format('step')} AND NOT {_IS_DONE.format('withdrawal')}"
    rows = db.rows(f"SELECT body, step, {in_force} FROM standing ORDER BY number")
    return [Stored(StandingDecision.from_json(loads_own(b)), step, bool(f)) for b, step, f in rows]


def in_force(db: Database) -> list[StandingDecision]:
    return [each.standing for each in all_ever(db) if each.is_in_force]


def add(db: Database, standing: StandingDecision, step: int) -> StandingDecision:
    """It keeps its number if that is free. No number is used twice."""
    taken = db.column("SELECT number FROM standing")
    if standing.number < 1 or standing.number in taken:
        standing = replace(standing, number=max(taken, default=0) + 1)
    body = dumps(standing.to_json())
    db.run("INSERT INTO standing VALUES (?, ?, ?, NULL)", standing.number, body, step)
    return standing


def withdraw(db: Database, standing: StandingDecision, step: int) -> None:
    db.run("UPDATE standing SET withdrawal = ? WHERE number = ?", step, standing.number)


def is_about_one(db: Database, step: int) -> bool:
    """Whether a step made or withdrew a standing decision."""
    return bool(db.value("SELECT 1 FROM standing WHERE ? IN (step, withdrawal)", step))


def count_decided(db: Database, runs: Collection[int]) -> Counter[str]:
    """By the id of a standing decision, the rows on which it is in force."""
    sql = f"""SELECT standing, count(*) FROM queue INDEXED BY decided_by_id
        WHERE state <> 'open' AND standing NOTNULL AND {run_sql("id")} IN {IDS} GROUP BY 1"""
    return Counter(dict(db.rows(sql, id_list(runs))))


def rows_decided_by(db: Database, standing: StandingDecision) -> list[int]:
    return db.column("SELECT id FROM queue WHERE standing = ?", standing.id)


class CauseTally(NamedTuple):
    run: int
    cause: str
    title: str
    state: str
    verdict: str
    cases: int


def tallies(db: Database, runs: Collection[int], cause: str | None = None) -> list[CauseTally]:
    sql = f"""SELECT run, reason, coalesce(title, reason), state, verdict, sum(cases)
        FROM tally LEFT JOIN causes ON code = reason
        WHERE cases > 0 AND run IN {IDS} AND reason = coalesce(?, reason)
        GROUP BY run, reason, state, verdict"""
    rows = db.rows(sql, id_list(runs), None if cause is None else blob(cause))
    return [CauseTally(run, text(code), text(title), *rest) for run, code, title, *rest in rows]


def evaluators_of(db: Database, rows: Sequence[int]) -> list[int]:
    return db.column(f"SELECT DISTINCT evaluator FROM results WHERE id IN {IDS}", id_list(rows))


def was_decided_before(db: Database, run: int, cause: str, step: int) -> bool:
    """Whether a run has a case of this cause that was decided, and not by this step."""
    sql = """SELECT 1 FROM queue q WHERE id BETWEEN ? AND ? AND reason = ? AND verdict <> ''
        AND NOT EXISTS (SELECT 1 FROM events WHERE key = q.key AND +step = ?) LIMIT 1"""
    return bool(db.value(sql, *id_range(run), blob(cause), step))
