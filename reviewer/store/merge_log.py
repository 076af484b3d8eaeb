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
from reviewer.store.encoding import IDS, chunks, decode_json, id_list
from reviewer.store.results import encode_cases
from reviewer.store.row_ids import id_range, row_id, run_of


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
def count_versions(db: Database, keys: Set[bytes]) -> tuple[Counter[CaseVersion], ...]:
    """The rows with these keys: those read from files here, and those that merges added."""
    read, merged = Counter[CaseVersion](), Counter[CaseVersion]()
    runs = {run.id: run for run in files.live_runs(db)}
    sql = f"SELECT id, key, output, expected FROM results WHERE id IN {IDS}"
    for ids in chunks([id for id, _ in key_search.rows_with(db, keys)], 10_000):
        for id, key, output, expected in db.rows(sql, id_list(ids)):
            if run := runs.get(run_of(id)):
                is_gone = run.state is RunState.GONE
                version = CaseVersion.of(key, loads_own(output), decode_json(expected), is_gone)
                (merged if run.merged else read)[version] += 1
    return read, merged


def add_cases(
    db: Database, new_cases: Sequence[MergedCase], on_progress: ProgressCallback
) -> list[int]:
    """Store each case at its original position, under its file's name. Returns their row ids."""
    runs, taken = defaultdict(list), set()
    for known in files.live_runs(db):
        if known.merged:
            runs[known.name, known.state].append(known.id)
            sql = "SELECT id FROM results WHERE id BETWEEN ? AND ?"
            taken.update(db.column(sql, *id_range(known.id)))
    placed: dict[int, MergedCase] = {}
    for new in new_cases:
        state = RunState.GONE if new.gone else RunState.CURRENT
        fitting, position = runs[new.file, state], new.case.position
        if all(row_id(run, position) in taken for run in fitting):
            file = files.file_for(db, new.file, None, merged=True)
            fitting.append(files.add_run(db, file, state, base=max(0, new.number - position)))
        id = next(filterfalse(taken.__contains__, (row_id(run, position) for run in fitting)))
        taken.add(id)
        placed[id] = new
    for ids in in_parts(sorted(placed), on_progress):
        _insert(db, ids, placed)
    _renumber_overlaps(db)
    return list(placed)


def _insert(db: Database, rows: Sequence[int], placed: Mapping[int, MergedCase]) -> None:
    for (_, evaluator), alike in groupby(rows, lambda id: (run_of(id), placed[id].evaluator)):
        ids = list(alike)
        cases = CaseBatch.of([placed[id].case for id in ids])
        encoded = encode_cases({cases.evaluators[0]: evaluator}, [cases], singly=True)
        run_writer.insert(db, ids, encoded)
        sql = f"INSERT INTO merged_keys SELECT id, key FROM results WHERE id IN {IDS}"
        db.run(sql, id_list(ids))


def _renumber_overlaps(db: Database) -> None:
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


def save_items(
    db: Database,
    step: int,
    brought: Sequence[tuple[bytes, int | None, JsonObject]],
    on_progress: ProgressCallback,
) -> None:
    db.run("DELETE FROM merged WHERE step = ?", step)
    for some in in_parts(brought, on_progress):
        rows = [value for key, added, item in some for value in (step, key, added, dumps(item))]
        db.insert("merged", 4, rows)


def saved_items(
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


def keys_changed_since(db: Database, step: int) -> set[bytes]:
    """The keys of a merge that have a later merge, or a later event that is not undone."""
    later = db.rows(
        """SELECT key, body, is_merge FROM events JOIN steps ON steps.id = step
        WHERE step <> ?1 AND key IN (SELECT key FROM merged WHERE step = ?1)
        AND (step > ?1 OR seq > (SELECT min(seq) FROM events WHERE step = ?1))""",
        step,
    )
    history = events.histories(db, (key for key, *_ in later))

    def is_live(event: Event) -> bool:
        related = DecisionHistory(history[event.key], event.result_hash)
        return not event.is_reversal and not related.undos_of(event.id)

    return {key for key, body, is_merge in later if is_merge or is_live(events.decode(key, body))}


def revert(db: Database, step: int, keys: Collection[bytes], on_progress: ProgressCallback) -> None:
    """Remove what a merge brought for these keys, so that merging it again brings it again."""
    # Later events, all undone, go too: they would supersede the merged ones on their return.
    shelving, deleting, refreshing = stages(on_progress, 1, 2, 1)
    for some in in_parts([(step, key) for key in keys], shelving):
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
    review_queue.refresh(db, keys, refreshing)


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
