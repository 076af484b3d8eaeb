"""The cases that merges add, and the record of each merge from which it is undone."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from reviewer.model.case import Case
from reviewer.model.jsonvalue import JsonObject, dumps, loads_own
from reviewer.store import events, files, filling, reloading
from reviewer.store.database import Database
from reviewer.store.encoding import encode_cases, id_range
from reviewer.store.files import Run, RunState


class Newcomer(NamedTuple):
    case: Case
    number: int  # in the workspace that it came from
    file: str
    gone: bool
    evaluator: int


def rows_per_key(db: Database, keys: Iterable[bytes]) -> Counter[bytes]:
    db.run("DROP TABLE IF EXISTS temp.wanted; CREATE TEMP TABLE wanted (key PRIMARY KEY)")
    db.insert("wanted", 1, sorted(set(keys)))
    found: Counter[bytes] = Counter()
    for run in files.live_runs(db):
        sql = "SELECT key FROM results WHERE id BETWEEN ? AND ? AND key IN wanted"
        found.update(db.column(sql, *id_range(run.id)))
    return found


def add_cases(db: Database, newcomers: Sequence[Newcomer]) -> list[int]:
    """Put each at its own position in a merged file of its own name. Returns their rows."""
    runs = [run for run in files.live_runs(db) if run.merged]
    taken = {
        run.id: set(db.column("SELECT id FROM results WHERE id BETWEEN ? AND ?", *id_range(run.id)))
        for run in runs
    }
    placed: dict[int, Newcomer] = {}
    for newcomer in newcomers:
        state = RunState.GONE if newcomer.gone else RunState.CURRENT
        position = newcomer.case.position
        fitting = (run for run in runs if (run.name, run.state) == (newcomer.file, state))
        run = next((r for r in fitting if id_range(r.id)[0] + position not in taken[r.id]), None)
        if run is None:
            runs.append(run := _new_run(db, newcomer, state))
            taken[run.id] = set()
        id = id_range(run.id)[0] + position
        taken[run.id].add(id)
        placed[id] = newcomer
    _insert(db, placed)
    _keep_numbers_apart(db)
    return list(placed)


def _new_run(db: Database, first: Newcomer, state: RunState) -> Run:
    file = files.file_for(db, first.file, None, merged=True)
    id = files.add_run(db, file, state, base=max(0, first.number - first.case.position))
    return next(run for run in files.all_runs(db) if run.id == id)


def _insert(db: Database, placed: Mapping[int, Newcomer]) -> None:
    in_order = enumerate(sorted(placed))
    for _, neighbours in groupby(in_order, lambda at: (at[1] - at[0], placed[at[1]].evaluator)):
        ids = [id for _, id in neighbours]
        first = placed[ids[0]]
        batch = encode_cases({first.case.evaluator: first.evaluator}, [placed[i].case for i in ids])
        filling.insert(db, ids[0] >> 40, first.case.position, batch, with_records=True)


def _keep_numbers_apart(db: Database) -> None:
    """Merged cases keep the numbers that they came with, unless other cases here have them."""
    for id in [run.id for run in reversed(files.live_runs(db)) if run.merged]:
        db.run(
            "UPDATE workspace SET cases_numbered"
            " = max(cases_numbered, (SELECT max(base + span) FROM runs WHERE state <> 'loading'))"
        )
        if db.value(
            """SELECT 1 FROM runs own JOIN runs other ON other.id <> own.id
            WHERE own.id = ? AND other.state IN ('current', 'gone')
            AND own.base < other.base + other.span AND other.base < own.base + own.span""",
            id,
        ):
            filling.number_cases(db, id)


def remember(
    db: Database, step: int, brought: Iterable[tuple[bytes, int | None, JsonObject]]
) -> None:
    db.run("DELETE FROM merged WHERE step = ?", step)
    rows = [value for key, added, item in brought for value in (step, key, added, dumps(item))]
    db.insert("merged", 4, rows)


def remembered(db: Database, step: int, *, added: bool) -> list[JsonObject]:
    sql = "SELECT item FROM merged WHERE step = ? AND (added NOTNULL) = ? ORDER BY rowid"
    return [loads_own(item) for item in db.column(sql, step, added)]


def keys_of(db: Database, step: int) -> set[bytes]:
    return set(db.column("SELECT key FROM merged WHERE step = ?", step))


def later_steps(db: Database, step: int) -> set[bytes]:
    """The keys that a later step, not itself undone, has built on."""
    return set(
        db.column(
            """SELECT key FROM events JOIN steps ON steps.id = step
            WHERE step > ?1 AND state = 'done' AND key IN (SELECT key FROM merged WHERE step = ?1)
            """,
            step,
        )
    )


def take_back(db: Database, step: int, keys: Collection[bytes]) -> None:
    """Remove what a merge brought for these keys, so that merging it again brings it again."""
    # Later events that were undone go too: an undo could otherwise restore a removed event.
    db.run_each("DELETE FROM events WHERE key = ? AND step >= ?", [(key, step) for key in keys])
    rows = db.rows("SELECT key, added FROM merged WHERE step = ? AND added NOTNULL", step)
    reloading.delete_rows(db, [added for key, added in rows if key in keys])
    events.enqueue_flagged(db, keys)
    events.settle(db, keys)
