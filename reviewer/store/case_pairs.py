"""Finding the rows of a new run that may be later versions of reviewed cases."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import ne

from xxhash import xxh3_128_digest

from reviewer.model.run import Run
from reviewer.store import files, records
from reviewer.store.database import Database
from reviewer.store.encoding import IDS, IN_ANY_ZONE, chunks, id_list
from reviewer.store.pairs import unique_tests
from reviewer.store.row_ids import id_range, position_of, row_id, run_of, run_sql

Pair = tuple[int, int]
"""The earlier row, and the new one."""

_IS_LIVE = "IN (SELECT id FROM runs WHERE state IN ('current', 'gone'))"
_REVIEWED = """SELECT id FROM queue q WHERE id BETWEEN ?1 AND ?2
    AND EXISTS (SELECT 1 FROM events WHERE key = q.key)"""


def reviewed(db: Database, run: Run) -> list[int]:
    return db.column(_REVIEWED, *id_range(run.id))


def reviewed_under_other_results(db: Database, run: Run) -> list[int]:
    sql = f"""{_REVIEWED} AND state = 'open'
        AND NOT EXISTS (SELECT 1 FROM events WHERE key = q.key AND track = q.track)"""
    return db.column(sql, *id_range(run.id))


def decided(db: Database, run: Run) -> list[int]:
    sql = "SELECT id FROM queue WHERE id BETWEEN ? AND ? AND state <> 'open' ORDER BY id"
    return db.column(sql, *id_range(run.id))


def in_same_file(db: Database, old: Run, new: Run, *, is_unchanged: bool) -> list[Pair]:
    """By place where the records are the same, else by id, else by key or raw text."""
    if old.evaluators != new.evaluators:
        rows = reviewed(db, old)
    else:  # NOT IN with two columns would read the whole list for each row that is not in it
        kept = "(key, track) IN (SELECT key, track FROM queue WHERE id BETWEEN ?3 AND ?4)"
        sql = f"{_REVIEWED} AND iif({kept}, 0, 1)"
        rows = db.column(sql, *id_range(old.id), *id_range(new.id))
    if not rows:
        return []
    if old.records == new.records or (is_unchanged and old.span == new.span):
        return [(row, row_id(new.id, position_of(row))) for row in rows]
    named = dict(db.rows(f"SELECT id, case_id FROM queue WHERE id IN {IDS}", id_list(rows)))
    sql = f"""SELECT id, case_id FROM results WHERE id BETWEEN ? AND ?
        AND case_id IN (SELECT case_id FROM queue WHERE id IN {IDS})"""
    pairs = _matching(named.items(), db.rows(sql, *id_range(new.id), id_list(rows)))
    if unnamed := [row for row, name in named.items() if name is None]:
        sql = "SELECT id FROM queue WHERE id BETWEEN ? AND ? AND case_id ISNULL"
        others = db.column(sql, *id_range(new.id))
        sql = f"SELECT id, key FROM queue WHERE id IN {IDS}"
        pairs += _matching(db.rows(sql, id_list(unnamed)), db.rows(sql, id_list(others)))
        pairs += _matching(_raw_hashes(db, old, unnamed), _raw_hashes(db, new, others))
    return sorted(set(pairs))


def _raw_hashes(db: Database, run: Run, rows: Sequence[int]) -> Iterator[tuple[int, bytes]]:
    for some in chunks(rows, 1000):
        stored = (row_id(run.records, position_of(row)) for row in some)
        for id, record in records.read(db, stored, parse=False).items():
            yield row_id(run.id, position_of(id)), xxh3_128_digest(record.raw)


_MOST_CANDIDATES = 16


def _matching(old: Iterable[tuple[int, object]], new: Iterable[tuple[int, object]]) -> list[Pair]:
    """Rows with equal values. Where a value is on very many, they pair in order."""
    before, after = defaultdict[object, list[int]](list), defaultdict[object, list[int]](list)
    for groups, rows in ((before, old), (after, new)):
        for row, value in rows:
            if value is not None:
                groups[value].append(row)
    pairs: list[Pair] = []
    for value, some in before.items():
        if len(others := after.get(value, [])) <= _MOST_CANDIDATES:
            pairs += [(row, other) for row in some for other in others]
        else:
            pairs += zip(some, others, strict=False)
    return pairs


def under_other_rules(db: Database, old: Run | None, new: Run) -> list[Pair]:
    """Decided cases of other runs with the id of an open one. The latest comes first."""
    return db.rows(
        f"""SELECT other.id, q.id FROM queue q CROSS JOIN queue other ON other.case_id = q.case_id
        WHERE q.id BETWEEN ?1 AND ?2 AND q.state = 'open' AND other.state <> 'open'
        AND {run_sql("other.id")} {_IS_LIVE} AND {run_sql("other.id")} <> ?3
        AND (SELECT evaluator FROM results WHERE id = q.id)
            <> (SELECT evaluator FROM results WHERE id = other.id)
        ORDER BY other.id DESC""",
        *(*id_range(new.id), old.id if old else 0),
    )


def decided_under_other_keys(db: Database, key: bytes) -> list[int]:
    """The decided rows with the id of this case, and another input."""
    return db.column(
        f"""SELECT id FROM queue WHERE state <> 'open' AND key <> ?1 AND {run_sql("id")} {_IS_LIVE}
        AND case_id IN (SELECT case_id FROM queue WHERE {IN_ANY_ZONE} AND key = ?1)""",
        key,
    )


def same_tests(db: Database, new: Run) -> list[Pair]:
    """For a tool whose ids are only positions: the tests that are unique in both files."""
    if not (tests := unique_tests(db, new)):
        return []
    sql = "SELECT DISTINCT run FROM tally WHERE state <> 'open' AND cases > 0"
    condition = f"runs.id IN ({sql}) AND state = 'current' AND NOT merged"
    pairs = []
    for run in reversed(files.runs_where(db, condition)):
        if earlier := unique_tests(db, run):
            rows = set(reviewed(db, run))
            pairs += [
                (row, tests[test]) for test, row in earlier.items() if row in rows and test in tests
            ]
    return pairs


def with_fixes(db: Database, new: Run) -> list[Pair]:
    """Each fixed row with itself, since a fix may have been made under another rule."""
    if not db.value("SELECT 1 FROM tally WHERE run = ? AND verdict = 'fix' AND cases", new.id):
        return []
    sql = "SELECT id, id FROM queue WHERE id BETWEEN ? AND ? AND verdict = 'fix'"
    return db.rows(sql, *id_range(new.id))


def evaluator_ids(db: Database, rows: Iterable[int]) -> dict[int, int]:
    return dict(db.rows(f"SELECT id, evaluator FROM results WHERE id IN {IDS}", id_list(rows)))


def changed_keys(db: Database, old: Run, new: Run) -> int:
    """How many places have another key in the new run."""
    sql = "SELECT starts FROM key_starts WHERE id BETWEEN ? AND ? ORDER BY id"
    before, after = (b"".join(db.column(sql, *id_range(run.id))) for run in (old, new))
    if before == after:
        return 0
    if len(before) == len(after):
        return sum(map(ne, array("I", before), array("I", after)))
    return len(set(array("I", before)).difference(array("I", after)))


def follows(db: Database, later: int, earlier: int) -> bool:
    """Whether the runs of two rows share so many queued cases that they are one series."""
    sql = f"""SELECT count(*), total(EXISTS (SELECT 1 FROM queue WHERE {IN_ANY_ZONE}
            AND key = sample.key AND +id BETWEEN ? AND ?))
        FROM (SELECT key FROM queue WHERE id BETWEEN ? AND ? LIMIT 100) sample"""
    [(cases, shared)] = db.rows(sql, *id_range(run_of(earlier)), *id_range(run_of(later)))
    return bool(4 * shared >= cases)
