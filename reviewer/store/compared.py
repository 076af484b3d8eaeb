"""The two sides of a comparison and the list of its cases, in a scratch workspace's own tables.

They name cases by file and key, so the workspace that a side came from is free to change.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from xxhash import xxh3_128_digest

from reviewer.model.case import DIFFERS, QUEUE_REASONS
from reviewer.model.comparison import CaseRef, PairKind
from reviewer.model.jsonvalue import canonical, loads_own
from reviewer.model.result import NOT_RUN, NOTHING_CHECKED
from reviewer.model.run import Run
from reviewer.store import files, key_search
from reviewer.store.database import Database, decoding
from reviewer.store.encoding import IDS, blob, decode_cause, decode_json, id_list, text
from reviewer.store.row_ids import position_of, row_id, run_of

_TABLES = """
DROP TABLE IF EXISTS compared; DROP TABLE IF EXISTS names; DROP TABLE IF EXISTS listed;
CREATE TABLE compared (
    id INTEGER PRIMARY KEY, is_new INTEGER, file INTEGER, position INTEGER, key BLOB,
    severity INTEGER, is_right INTEGER, is_unchecked INTEGER, content BLOB, cause BLOB
);
CREATE TABLE names (id INTEGER PRIMARY KEY, name BLOB);  -- what each case pairs on
CREATE TABLE listed (place INTEGER PRIMARY KEY, kind INTEGER, old INTEGER, new INTEGER);
"""
_NAME_BYTES = 48
_KINDS = list(PairKind)
_KIND = """CASE WHEN old.id ISNULL THEN {ADDED} WHEN new.id ISNULL THEN {REMOVED}
    WHEN new.severity > old.severity THEN CASE WHEN old.severity THEN {WORSE}
        WHEN new.is_unchecked THEN {NOW_UNCHECKED} ELSE {NOW_HELD} END
    WHEN new.severity < old.severity AND new.is_right THEN CASE WHEN new.severity THEN {NOW_AGREES}
        WHEN old.is_unchecked THEN {NOW_CHECKED} ELSE {NOW_CLEAR} END
    WHEN old.content = new.content THEN {UNCHANGED}
    WHEN new.severity THEN {STILL_HELD} ELSE {STILL_CLEAR} END""".format(
    **{kind.name: number for number, kind in enumerate(_KINDS)}
)
_GROUPS = """SELECT name, max(id) FILTER (WHERE id <= ?1) AS old_id,
    max(id) FILTER (WHERE id > ?1) AS new_id, max(sum(id <= ?1), sum(id > ?1)) > 1 AS is_repeated
    FROM names WHERE name NOTNULL GROUP BY name"""


class CauseGroup(NamedTuple):
    is_new: bool
    code: str | None  # None for the clear cases, which come last on their side
    places: range


def reset(scratch: Database) -> None:
    scratch.run(_TABLES)


@decoding
def add_cases(
    db: Database, run: Run, rows: Sequence[int], scratch: Database, is_new: bool
) -> dict[str, str]:
    """They are numbered in the order of adding, from 1. Returns the titles of their causes."""
    sql = f"""SELECT r.id, key, name, input, output, expected, outcome, agrees, cause
        FROM results r JOIN evaluators e ON e.id = evaluator WHERE r.id IN {IDS} ORDER BY r.id"""
    values: list[object] = []
    titles = {}
    for row, key, name, input, output, expected, outcome, agrees, stored in db.rows(
        sql, id_list(rows)
    ):
        code = None
        if cause := decode_cause(stored):
            titles[code := cause.code] = cause.title
        elif agrees == 0:
            titles[code := DIFFERS] = QUEUE_REASONS[DIFFERS]
        # Being invalid or differing from expected is worse than being held.
        severity = 2 if agrees == 0 or outcome == "invalid" else int(outcome == "held")
        # Without a usable input, only the key covers the raw text.
        given = key.hex() if outcome == "invalid" or input == b"{}" else loads_own(input)
        content = canonical([name, given, loads_own(output), decode_json(expected)])
        is_unchecked = severity == 1 and code in (NOT_RUN, NOTHING_CHECKED)
        values += is_new, run.file, position_of(row), key, severity, bool(agrees) or not cause
        values += is_unchecked, xxh3_128_digest(content), code and blob(code)
    columns = "is_new, file, position, key, severity, is_right, is_unchecked, content, cause"
    scratch.insert(f"compared ({columns})", 9, values)
    return titles


def set_names(scratch: Database, names: Iterable[Sequence[str | None]]) -> None:
    """What each case pairs on, in the order of their numbers."""
    scratch.run("DELETE FROM names")
    for some in names:
        scratch.insert("names (name)", 1, [_shortened(blob(n)) if n else None for n in some])


def _shortened(name: bytes) -> bytes:
    return name if len(name) <= _NAME_BYTES else name[:_NAME_BYTES] + xxh3_128_digest(name)


def count_pairs(scratch: Database, olds: int) -> int:
    sql = f"SELECT count(*) FROM ({_GROUPS}) WHERE old_id AND new_id AND NOT is_repeated"
    return int(scratch.value(sql, olds))


def list_pairs(scratch: Database, olds: int) -> dict[PairKind, range]:
    """`olds` is the number of cases on the old side."""
    scratch.run(f"CREATE TEMP TABLE named AS {_GROUPS}", olds)
    scratch.run(
        f"""INSERT INTO listed (kind, old, new) SELECT {_KIND} AS kind, old_id, new_id FROM named
        LEFT JOIN compared old ON old.id = old_id LEFT JOIN compared new ON new.id = new_id
        WHERE NOT is_repeated ORDER BY kind, coalesce(new_id, old_id)"""
    )
    alone = "INSERT INTO listed (kind, old, new) SELECT ?2, iif(id <= ?1, id, NULL),"
    alone += " iif(id > ?1, id, NULL) FROM names"
    repeated = "JOIN named USING (name) WHERE is_repeated ORDER BY name, id"
    scratch.run(f"{alone} {repeated}", olds, _KINDS.index(PairKind.REPEATED))
    scratch.run(f"{alone} WHERE name ISNULL ORDER BY id", olds, _KINDS.index(PairKind.MISSING))
    scratch.run("DROP TABLE temp.named")
    rows = scratch.rows("SELECT kind, min(place), max(place) FROM listed GROUP BY kind")
    found = {_KINDS[kind]: range(first, last + 1) for kind, first, last in rows}
    return dict.fromkeys(PairKind, range(0)) | found


def list_causes(scratch: Database) -> list[CauseGroup]:
    order = "ORDER BY is_new, cause NULLS LAST"
    place = scratch.value("SELECT coalesce(max(place), 0) + 1 FROM listed")
    scratch.run(
        f"""INSERT INTO listed (old, new) SELECT iif(is_new, NULL, id), iif(is_new, id, NULL)
        FROM compared {order}, id"""
    )
    groups = []
    sql = f"SELECT is_new, cause, count(*) FROM compared GROUP BY is_new, cause {order}"
    for is_new, code, cases in scratch.rows(sql):
        groups.append(CauseGroup(bool(is_new), code and text(code), range(place, place + cases)))
        place += cases
    return groups


def in_file_order(scratch: Database, places: range) -> list[int]:
    sql = "SELECT place FROM listed WHERE place >= ? AND place < ? ORDER BY coalesce(new, old)"
    return scratch.column(sql, places.start, places.stop)


def cases_at(
    scratch: Database, places: Sequence[int]
) -> Iterator[tuple[CaseRef | None, CaseRef | None]]:
    sql = """SELECT old.file, old.position, old.key, new.file, new.position, new.key
        FROM json_each(?) wanted CROSS JOIN listed ON place = wanted.value
        LEFT JOIN compared old ON old.id = listed.old
        LEFT JOIN compared new ON new.id = listed.new"""
    for row in scratch.rows(sql, id_list(places)):
        yield row[0] and CaseRef(*row[:3]), row[3] and CaseRef(*row[3:])


def rows_of(db: Database, cases: Iterable[CaseRef]) -> dict[CaseRef, int]:
    """Where these cases are now. One that its file no longer has is left out."""
    runs = {run.file: run.id for run in files.shown_runs(db)}
    likely = {case: row_id(runs[case.file], case.position) for case in cases if case.file in runs}
    keys = dict(db.rows(f"SELECT id, key FROM results WHERE id IN {IDS}", id_list(likely.values())))
    found = {case: row for case, row in likely.items() if keys.get(row) == case.key}
    if moved := likely.keys() - found.keys():
        rows = key_search.rows_with(db, {case.key for case in moved})
        now = {(run_of(row), key): row for row, key in reversed(rows)}
        found |= {c: row for c in moved if (row := now.get((runs[c.file], c.key)))}
    return found
