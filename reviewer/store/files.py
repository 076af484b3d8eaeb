"""The files of a workspace, the runs that read them, and the evaluators that those used."""

import os
from collections import Counter
from collections.abc import Iterable
from itertools import chain, count
from pathlib import Path
from typing import TypeVar

import msgspec

from reviewer.model.jsonvalue import JsonObject, dumps, loads_own
from reviewer.model.read_options import Plan
from reviewer.model.report import Report
from reviewer.model.run import Run, RunState
from reviewer.store import location
from reviewer.store.database import Database, decoding
from reviewer.store.encoding import blob, text

T = TypeVar("T")


_STATES = {state.value: state for state in RunState}
# Python 3.11 is slow to look up a member.
_CURRENT, _LOADING, _GONE = RunState.CURRENT, RunState.LOADING, RunState.GONE
_IS_SHOWN = "state = 'current' AND total"


def all_runs(db: Database) -> list[Run]:
    """In the order of their files."""
    return db.cached(runs_where)


@decoding
def runs_where(db: Database, condition: str = "1", *values: object) -> list[Run]:
    """Use this in per-file work: reading all runs each time would slow a large folder."""
    rows = db.rows(
        "SELECT runs.id, file, name, path, merged, state, evaluators,"
        " records, base, total, span, stamp"
        f" FROM runs JOIN files ON files.id = file WHERE {condition} ORDER BY file, runs.id",
        *values,
    )
    return [
        Run(id, file, text(name), path, merged, _STATES[state], loads_own(used), *rest)
        for id, file, name, path, merged, state, used, *rest in rows
    ]


def shown_runs(db: Database) -> list[Run]:
    """The current run of each file, or in its place the one that this program is importing."""
    runs = all_runs(db)
    shown = {run.file: run for run in runs if run.state is _CURRENT}
    if db.preview:
        shown |= {run.file: run for run in runs if run.id == db.preview and run.state is _LOADING}
    return [shown[file] for file in sorted(shown) if shown[file].total]


def gone_runs(db: Database) -> list[Run]:
    return [run for run in all_runs(db) if run.state is _GONE]


def live_runs(db: Database) -> list[Run]:
    return [run for run in all_runs(db) if run.state in (_CURRENT, _GONE)]


def labels(db: Database) -> dict[int, str]:
    """By file: its name, with as many of its folders as tell it from others of that name."""
    return db.cached(_labels)


def _labels(db: Database) -> dict[int, str]:
    runs = {run.file: run for run in all_runs(db) if run.state is not RunState.DISCARDED}
    names = {file: run.name for file, run in runs.items()}
    # Most names are unique, and making a `Path` of each would slow the import of a large folder.
    ends = {file: os.path.split(run.stored_path or b"")[1] for file, run in runs.items()}
    sharing = Counter(ends.values())
    paths = {file: runs[file].path for file, end in ends.items() if sharing[end] > 1}
    alike = {file: path.parts for file, path in paths.items() if path}
    for depth in range(1, max(map(len, alike.values()), default=0)):
        uses = Counter(parts[-depth:] for parts in alike.values())
        alike = {file: parts for file, parts in alike.items() if uses[parts[-depth:]] > 1}
        names |= {file: Path(*parts[-depth - 1 :]).as_posix() for file, parts in alike.items()}
    taken, told_apart = set(), {}
    for file, run in sorted(runs.items(), key=lambda each: each[1].stored_path is None):
        name = f"{names[file]} (merged)" if run.merged and names[file] in taken else names[file]
        numbered = (f"{name} ({number})" for number in count(2))
        told_apart[file] = next(each for each in chain([name], numbered) if each not in taken)
        taken.add(told_apart[file])
    return {run.file: told_apart.get(run.file, run.name) for run in all_runs(db)}


def current_run(db: Database, file: int) -> Run | None:
    return next(iter(runs_where(db, "file = ? AND state = 'current'", file)), None)


def run_of_path(db: Database, path: Path) -> Run | None:
    return next(iter(runs_where(db, f"path = ? AND {_IS_SHOWN}", os.fsencode(path))), None)


def run_named(db: Database, name: str) -> Run | None:
    return next(iter(runs_where(db, f"name = ? AND {_IS_SHOWN}", blob(name))), None)


def file_for(db: Database, name: str, path: Path | None, *, merged: bool = False) -> int:
    """The file at this path, or else a new one."""
    stored_path = path and os.fsencode(path)
    known = db.value("SELECT id FROM files WHERE path = ?", stored_path)
    sql = "INSERT INTO files (name, path, merged) VALUES (?, ?, ?) RETURNING id"
    return int(known or db.value(sql, blob(name), stored_path, merged))


def add_run(
    db: Database, file: int, state: RunState, *, base: int | None = None, owner: str | None = None
) -> int:
    id = db.value(
        "INSERT INTO runs (file, state, owner, base)"
        " SELECT ?, ?, ?, coalesce(?, cases_numbered) FROM workspace RETURNING id",
        *(file, state, owner, base),
    )
    db.run("UPDATE runs SET records = id WHERE id = ?", id)
    return int(id)


def add_to_totals(db: Database, run: int, added: int, span: int, evaluators: Iterable[int]) -> None:
    used = {*loads_own(db.value("SELECT evaluators FROM runs WHERE id = ?", run)), *evaluators}
    db.run(
        "UPDATE runs SET total = total + ?, span = max(span, ?), evaluators = ? WHERE id = ?",
        *(added, span, dumps(sorted(used)), run),
    )


@decoding
def plan_of(db: Database, run: int) -> Plan | None:
    return _decode(db.value("SELECT plan FROM runs WHERE id = ?", run), Plan)


@decoding
def report_of(db: Database, run: int) -> Report | None:
    return _decode(db.value("SELECT report FROM runs WHERE id = ?", run), Report)


def encode(value: Plan | Report) -> bytes:
    return dumps(msgspec.to_builtins(value, enc_hook=float))


def _decode(stored: bytes | None, kind: type[T]) -> T | None:
    return None if stored is None else msgspec.convert(loads_own(stored), kind)


def evaluator_id(db: Database, definition: JsonObject, fields: Iterable[str]) -> int:
    """The id of the workspace's copy of an evaluator, which is stored if it is not there yet."""
    stored = dumps(definition)
    known = db.value("SELECT id FROM evaluators WHERE definition = ?", stored)
    sql = "INSERT INTO evaluators (name, definition, fields) VALUES (?, ?, ?) RETURNING id"
    return int(known or db.value(sql, definition["name"], stored, dumps(list(fields))))


@decoding
def definitions(db: Database) -> dict[int, JsonObject]:
    rows = db.rows("SELECT id, definition FROM evaluators ORDER BY id")
    return {id: loads_own(definition) for id, definition in rows}


@decoding
def definition_of_row(db: Database, id: int) -> JsonObject | None:
    sql = "SELECT definition FROM results r, evaluators e WHERE e.id = r.evaluator AND r.id = ?"
    stored = db.value(sql, id)
    return None if stored is None else dict(loads_own(stored))


def has_path(db: Database, path: Path) -> bool:
    return bool(db.value("SELECT 1 FROM files WHERE path = ?", os.fsencode(path)))


def source_paths(db: Database) -> list[Path]:
    """Where the sources were read, where they are if they have moved, and what they joined."""
    plans = filter(None, (plan_of(db, run.id) for run in live_runs(db)))
    joined = {Path(plan.reading.join) for plan in plans if plan.reading.join}
    return [*location.sources(db).values(), *location.moved_sources(db).values(), *joined]


@decoding
def field_names(db: Database, evaluators: Iterable[int]) -> list[str]:
    sql = "SELECT fields FROM evaluators WHERE id = ?"
    names = (name for id in sorted(evaluators) for name in loads_own(db.value(sql, id)))
    return list(dict.fromkeys(names))


def is_unused(db: Database) -> bool:
    sql = "SELECT 1 FROM runs WHERE state <> 'discarded' UNION ALL SELECT 1 FROM steps LIMIT 1"
    return not db.value(sql)
