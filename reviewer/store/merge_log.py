"""The cases that merges add, and the record of each merge from which it is undone."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import filterfalse, groupby
from typing import Any, NamedTuple, Self

from reviewer.model.case import Case, CaseBatch, hash_result
from reviewer.model.history import DecisionHistory, Event
from reviewer.model.jsonvalue import Json, JsonObject, loads_own
from reviewer.model.progress import ProgressCallback, in_parts, stages
from reviewer.model.run import RunState
from reviewer.store import events, files, key_search, reloading, review_queue, run_writer
from reviewer.store.database import Database, decoding
from reviewer.store.encoding import IDS, KEYS, chunks, decode_json, id_list, key_list, next_size
from reviewer.store.results import encode_cases
from reviewer.store.row_ids import row_id, run_of

KEYS_AT_ONCE = 50_000  # each lot costs a search of the workspace


class MergedCase(NamedTuple):
    """A case that a merge adds."""

    case: Case
    number: int  # in the workspace that it came from
    file: str
    gone: bool
    evaluator: int


class CaseVersion(NamedTuple):
    """A case with one result. Rows with the same version are copies of each other."""

    key: bytes
    result_hash: bytes
    gone: bool

    @classmethod
    def of(cls, key: bytes, output: Json, expected: Json, gone: bool) -> Self:
        return cls(key, hash_result(output, expected), gone)


@decoding
def count_versions(
    db: Database, keys: Set[bytes]
) -> tuple[Counter[bytes], Counter[CaseVersion], Counter[CaseVersion]]:
    """The rows with these keys: read from files here, by key and by version, and merged."""
    by_key, read, merged = Counter[bytes](), Counter[CaseVersion](), Counter[CaseVersion]()
    runs = {run.id: run for run in files.live_runs(db)}
    sql = f"SELECT id, key, output, expected FROM results WHERE id IN {IDS}"
    ids = [id for id, _ in key_search.rows_with(db, keys)]
    for id, key, output, expected in _in_portions(db, sql, ids):
        if run := runs.get(run_of(id)):
            is_gone = run.state is RunState.GONE
            version = CaseVersion.of(key, loads_own(output), decode_json(expected), is_gone)
            (merged if run.merged else read)[version] += 1
            by_key[key] += not run.merged
    return by_key, read, merged


def _in_portions(db: Database, sql: str, ids: Sequence[int]) -> Iterator[Any]:
    """The rows of a query for some ids, of which only a few megabytes are held at a time."""
    done, size = 0, 1
    while some := ids[done : done + size]:
        rows = db.rows(sql, id_list(some))
        yield from rows
        read = sum(len(value) for row in rows for value in row if isinstance(value, bytes))
        done, size = done + size, next_size(size, read)


class CaseAdder:
    """Stores each case at its original position, under its file's name, and leaves it open."""

    def __init__(self, db: Database) -> None:
        self._db, self._has_added = db, False
        self._runs = defaultdict(list)
        for run in files.live_runs(db):
            if run.merged:
                self._runs[run.name, run.state].append(run.id)

    def add(self, new_cases: Sequence[MergedCase]) -> list[int]:
        """Returns their row ids."""
        db = self._db
        placed: dict[int, MergedCase] = {}

        def is_taken(id: int) -> bool:
            return id in placed or bool(db.value("SELECT 1 FROM results WHERE id = ?", id))

        for new in new_cases:
            state = RunState.GONE if new.gone else RunState.CURRENT
            fitting, position = self._runs[new.file, state], new.case.position
            id = next(filterfalse(is_taken, (row_id(run, position) for run in fitting)), None)
            if id is None:
                file = files.file_for(db, new.file, None, merged=True)
                fitting.append(files.add_run(db, file, state, base=max(0, new.number - position)))
                id = row_id(fitting[-1], position)
            placed[id], self._has_added = new, True
        _insert(db, sorted(placed), placed)
        return list(placed)

    def finish(self) -> None:
        if self._has_added:
            _renumber_overlaps(self._db)


def _insert(db: Database, rows: Sequence[int], placed: Mapping[int, MergedCase]) -> None:
    for (_, evaluator), alike in groupby(rows, lambda id: (run_of(id), placed[id].evaluator)):
        ids = list(alike)
        cases = CaseBatch.of([placed[id].case for id in ids])
        encoded = encode_cases({cases.evaluators[0]: evaluator}, [cases], singly=True)
        run_writer.insert(db, ids, encoded, refresh=False)
        sql = f"INSERT INTO merged_keys SELECT id, key FROM results WHERE id IN {IDS}"
        db.run(sql, id_list(ids))


def _renumber_overlaps(db: Database) -> None:
    """Merged cases keep the numbers that they came with, unless other cases here have them."""
    db.run(
        "UPDATE workspace SET cases_numbered"
        " = max(cases_numbered, (SELECT max(base + span) FROM runs WHERE state <> 'loading'))"
    )
    runs = files.live_runs(db)
    starts, ends = sorted(run.base for run in runs), sorted(run.base + run.span for run in runs)
    for run in reversed(runs):
        start, end = run.base, run.base + run.span
        if run.merged and bisect_left(starts, end) - bisect_right(ends, start) > 1:
            run_writer.number_cases(db, run.id)  # past all others, where it overlaps none
            del starts[bisect_left(starts, start)], ends[bisect_left(ends, end)]


def with_events(db: Database, keys: Iterable[bytes]) -> list[bytes]:
    return db.column(f"SELECT DISTINCT key FROM events WHERE key IN {KEYS}", key_list(keys))


def histories_with_several(db: Database, keys: Iterable[bytes]) -> Iterator[list[Event]]:
    """The events of each key that has more than one, as a conflict needs."""
    sql = f"SELECT key FROM events WHERE key IN {KEYS} GROUP BY key HAVING count(*) > 1"
    for some in chunks(db.column(sql, key_list(keys)), 100):
        yield from events.histories(db, some).values()


def save_items(db: Database, step: int, brought: Iterable[tuple[bytes, int | None, bytes]]) -> None:
    """The key of each item that a merge took something from, the row it made, and its JSON."""
    db.insert("merged", 4, [value for item in brought for value in (step, *item)])


def forget_items(db: Database, step: int) -> None:
    db.run("DELETE FROM merged WHERE step = ?", step)


def _saved_rows(db: Database, step: int) -> range:
    """The rowids between which a merge's items lie."""
    first, last = (
        db.value(f"SELECT {end}(rowid) FROM merged WHERE step = ?", step) for end in ("min", "max")
    )
    return range(first, last + 1) if first else range(0)


def saved_items(
    db: Database, step: int, on_progress: ProgressCallback, *, added: bool
) -> Iterator[JsonObject]:
    sql = f"""SELECT item FROM merged WHERE rowid IN {IDS} AND +step = {step}
        AND (added NOTNULL) = {int(added)} ORDER BY rowid"""
    for some in in_parts(_saved_rows(db, step), on_progress):
        for (item,) in _in_portions(db, sql, some):
            yield _decoded(db, item)


@decoding
def _decoded(db: Database, item: bytes) -> JsonObject:
    return dict(loads_own(item))


def keys_of(db: Database, step: int) -> list[bytes]:
    return db.column("SELECT key FROM merged WHERE step = ? ORDER BY rowid", step)


def keys_to_revert(
    db: Database, step: int, on_progress: ProgressCallback
) -> tuple[list[bytes], int]:
    """A merge's keys in order, and how many are left out for a later merge or a later event."""
    keys: set[bytes] = set()
    kept: set[bytes] = set()
    first = db.value("SELECT min(seq) FROM events WHERE step = ?", step)
    for part in in_parts(_saved_rows(db, step), on_progress):
        sql = "SELECT key FROM merged WHERE step = ? AND rowid BETWEEN ? AND ?"
        some = db.column(sql, step, part[0], part[-1])
        keys.update(some)
        kept |= _changed_since(db, step, first, some)
    keys -= kept
    return sorted(keys), len(kept)


@decoding
def _changed_since(db: Database, step: int, seq: int | None, keys: Iterable[bytes]) -> set[bytes]:
    later = db.rows(
        f"""SELECT key, body, is_merge FROM events INDEXED BY events_by_key
        JOIN steps ON steps.id = step
        WHERE key IN {KEYS} AND step <> ?2 AND (step > ?2 OR seq > ?3)""",
        *(key_list(keys), step, seq),
    )
    history = events.histories(db, (key for key, *_ in later))

    def is_live(event: Event) -> bool:
        related = DecisionHistory(history[event.key], event.result_hash)
        return not event.is_reversal and not related.undos_of(event.id)

    return {key for key, body, is_merge in later if is_merge or is_live(events.decode(key, body))}


def revert(db: Database, step: int, keys: Sequence[bytes], on_progress: ProgressCallback) -> None:
    """Remove what a merge brought for these keys, so that merging it again brings it again.

    The keys are in order.
    """
    shelving, finding, deleting, refreshing = stages(on_progress, 2, 1, 4, 2)
    for some in in_parts(keys, shelving):
        # Later events, all undone, go too: they would supersede the merged ones on their return.
        pairs = [(step, key) for key in some]
        db.run_each(
            "INSERT INTO shelved SELECT ?1, key, step, body FROM events"
            " WHERE +step > ?1 AND key = ?2 ORDER BY seq",
            pairs,
        )
        db.run_each("DELETE FROM events WHERE +step >= ? AND key = ?", pairs)
    # A row that a file has since replaced may have left its place to another case.
    sql = """SELECT m.key, added FROM merged m JOIN results r ON r.id = added AND r.key = m.key
             WHERE step = ? AND m.rowid BETWEEN ? AND ?"""
    rows = [
        added
        for part in in_parts(_saved_rows(db, step), finding)
        for key, added in db.rows(sql, step, part[0], part[-1])
        if bisect_left(keys, key) < bisect_right(keys, key)
    ]
    reloading.delete_rows(db, rows, deleting)
    lots = list(chunks(keys, KEYS_AT_ONCE)) or [keys]
    for some, stage in zip(lots, stages(refreshing, *[1] * len(lots)), strict=True):
        review_queue.refresh(db, some, stage)


def unshelve(db: Database, merge: int) -> None:
    """Bring back the undone steps that built on a merge, so that they can be redone too."""
    rows = db.rows("SELECT key, step, body FROM shelved WHERE merge = ? ORDER BY rowid", merge)
    history = events.histories(db, (key for key, *_ in rows))
    known = {event.id for some in history.values() for event in some}
    steps = defaultdict(list)
    for key, step, body in rows:
        if (event := events.decode(key, body)).id not in known:
            steps[step].append(event)
    for step, some in steps.items():
        review_queue.append(db, step, some)
    db.run("DELETE FROM shelved WHERE merge = ?", merge)
