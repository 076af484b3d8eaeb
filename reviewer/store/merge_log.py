"""The cases that merges add, and the record of each merge from which it is undone."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from itertools import filterfalse, groupby
from typing import NamedTuple, Self

from reviewer.model.case import Case, CaseBatch, hash_result
from reviewer.model.history import DecisionHistory, Event
from reviewer.model.jsonvalue import Json, JsonObject, dumps, loads_own
from reviewer.model.progress import ProgressCallback, in_parts, stages
from reviewer.model.run import RunState
from reviewer.store import events, files, key_search, reloading, review_queue, run_writer
from reviewer.store.database import Database, decoding
from reviewer.store.encoding import IDS, RUN_SHIFT, chunks, decode_json, id_list, id_range
from reviewer.store.results import encode_cases


class Newcomer(NamedTuple):
    case: Case
    number: int  # in the workspace that it came from
    file: str
    gone: bool
    evaluator: int


class Variant(NamedTuple):
    """Rows that are alike in this are copies of one case."""

    key: bytes
    result: bytes
    gone: bool

    @classmethod
    def of(cls, key: bytes, output: Json, expected: Json, gone: bool) -> Self:
        return cls(key, hash_result(output, expected), gone)


@decoding
def variants(db: Database, keys: Set[bytes]) -> tuple[Counter[Variant], Counter[Variant]]:
    """The rows with these keys: those read from files here, and those that merges added."""
    read, merged = Counter[Variant](), Counter[Variant]()
    runs = {run.id: run for run in files.live_runs(db)}
    sql = f"SELECT id, key, output, expected FROM results WHERE id IN {IDS}"
    for ids in chunks([id for id, _ in key_search.rows_with(db, keys)], 10_000):
        for id, key, output, expected in db.rows(sql, id_list(ids)):
            if run := runs.get(id >> RUN_SHIFT):
                is_gone = run.state is RunState.GONE
                variant = Variant.of(key, loads_own(output), decode_json(expected), is_gone)
                (merged if run.merged else read)[variant] += 1
    return read, merged


def add_cases(
    db: Database, newcomers: Sequence[Newcomer], on_progress: ProgressCallback
) -> list[int]:
    """Put each at its own position in a merged file of its own name. Returns their rows."""
    runs, taken = defaultdict(list), set()
    for known in files.live_runs(db):
        if known.merged:
            runs[known.name, known.state].append(known.id)
            sql = "SELECT id FROM results WHERE id BETWEEN ? AND ?"
            taken.update(db.column(sql, *id_range(known.id)))
    placed: dict[int, Newcomer] = {}
    for newcomer in newcomers:
        state = RunState.GONE if newcomer.gone else RunState.CURRENT
        fitting, position = runs[newcomer.file, state], newcomer.case.position
        if all(id_range(run)[0] + position in taken for run in fitting):
            fitting.append(_new_run(db, newcomer, state))
        id = next(filterfalse(taken.__contains__, (id_range(run)[0] + position for run in fitting)))
        taken.add(id)
        placed[id] = newcomer
    for ids in in_parts(sorted(placed), on_progress):
        _insert(db, ids, placed)
    _keep_numbers_apart(db)
    return list(placed)


def _new_run(db: Database, first: Newcomer, state: RunState) -> int:
    file = files.file_for(db, first.file, None, merged=True)
    return files.add_run(db, file, state, base=max(0, first.number - first.case.position))


def _insert(db: Database, rows: Sequence[int], placed: Mapping[int, Newcomer]) -> None:
    for (_, evaluator), alike in groupby(rows, lambda id: (id >> RUN_SHIFT, placed[id].evaluator)):
        ids = list(alike)
        cases = CaseBatch.of([placed[id].case for id in ids])
        run_writer.insert(
            db, ids, encode_cases({cases.evaluators[0]: evaluator}, [cases], singly=True)
        )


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
            run_writer.number_cases(db, id)


def remember(
    db: Database,
    step: int,
    brought: Sequence[tuple[bytes, int | None, JsonObject]],
    on_progress: ProgressCallback,
) -> None:
    db.run("DELETE FROM merged WHERE step = ?", step)
    for some in in_parts(brought, on_progress):
        rows = [value for key, added, item in some for value in (step, key, added, dumps(item))]
        db.insert("merged", 4, rows)


def remembered(
    db: Database, step: int, on_progress: ProgressCallback, *, added: bool
) -> Iterator[JsonObject]:
    sql = "SELECT item FROM merged WHERE step = ? AND (added NOTNULL) = ? ORDER BY rowid"
    for some in in_parts(db.column(sql, step, added), on_progress):
        yield from _decoded(db, some)


@decoding
def _decoded(db: Database, items: Iterable[bytes]) -> list[JsonObject]:
    return list(map(loads_own, items))


def keys_of(db: Database, step: int) -> set[bytes]:
    return set(db.column("SELECT key FROM merged WHERE step = ?", step))


def built_on(db: Database, step: int) -> set[bytes]:
    """The keys of a merge on which a later merge, or a later event that is not undone, rests."""
    later = db.rows(
        """SELECT key, body, is_merge FROM events JOIN steps ON steps.id = step
        WHERE step <> ?1 AND key IN (SELECT key FROM merged WHERE step = ?1)
        AND (step > ?1 OR seq > (SELECT min(seq) FROM events WHERE step = ?1))""",
        step,
    )
    history = events.histories(db, (key for key, *_ in later))

    def stands(event: Event) -> bool:
        track = DecisionHistory(history[event.key], event.result_hash)
        return not event.is_reversal and not track.undos_of(event.id)

    return {key for key, body, is_merge in later if is_merge or stands(events.decode(key, body))}


def take_back(
    db: Database, step: int, keys: Collection[bytes], on_progress: ProgressCallback
) -> None:
    """Remove what a merge brought for these keys, so that merging it again brings it again."""
    # Later events, all undone, go too: they would supersede the merged ones on their return.
    unsaying, deleting, resettling = stages(on_progress, 1, 2, 1)
    for some in in_parts([(step, key) for key in keys], unsaying):
        db.run_each(
            "INSERT INTO shelved SELECT ?1, key, step, body FROM events"
            " WHERE step > ?1 AND key = ?2 ORDER BY seq",
            some,
        )
        db.run_each("DELETE FROM events WHERE step >= ? AND key = ?", some)
    # A row that a file has since replaced may have left its place to another case.
    sql = """SELECT m.key, added FROM merged m JOIN results r ON r.id = added AND r.key = m.key
             WHERE step = ?"""
    reloading.delete_rows(db, [added for key, added in db.rows(sql, step) if key in keys], deleting)
    review_queue.settle(db, keys, resettling)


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
