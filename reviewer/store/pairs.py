"""The cases of two runs, paired by id, or by test where a tool's ids are only positions."""

from array import array
from collections import Counter
from typing import Any

import msgspec

from reviewer.model.comparison import Comparison, PairChange
from reviewer.model.jsonvalue import same
from reviewer.model.record import Fact
from reviewer.model.run import Run
from reviewer.store import files, records
from reviewer.store.database import Database
from reviewer.store.encoding import decode_json
from reviewer.store.row_ids import id_range, row_id

# Differing from expected or being invalid is worse than being held, which is worse than clear.
_SEVERITY = "iif({0}.agrees = 0 OR {0}.outcome = 'invalid', 2, {0}.outcome = 'held')"
_SAME = "(old.{0} IS new.{0} OR same_json(old.{0}, new.{0}))"
# A test that moved has another id, and so another key.
_SAME_CASE = f"""(old.key = new.key OR (old.case_id IS NOT new.case_id
    AND old.evaluator = new.evaluator AND {_SAME.format("input")}))"""
_BY_TEST = "(SELECT id, coalesce(test, case_id) AS case_id FROM results LEFT JOIN tests USING (id))"
_CHANGE = f"""CASE
    WHEN {_SEVERITY.format("new")} > {_SEVERITY.format("old")} THEN 'regressed'
    WHEN {_SEVERITY.format("new")} < {_SEVERITY.format("old")}
        AND (new.outcome = 'clear' OR new.agrees) THEN 'fixed'
    WHEN {_SAME_CASE} AND {_SAME.format("output")} AND {_SAME.format("expected")}
        THEN 'unchanged'
    ELSE 'changed' END"""


def _same_json(*stored: Any) -> bool:
    return same(*map(decode_json, stored))


def unique_tests(db: Database, run: Run) -> dict[str, int]:
    """The row of each test that occurs once. Empty unless the run's log names its tests."""
    first = [row_id(run.records, position) for position in range(1, min(run.span, 8) + 1)]
    start = records.read(db, first, parse=False).values()
    if not any(Fact.TEST in (record.facts or ()) for record in start):
        return {}
    tests = [(record.facts or {}).get(Fact.TEST) for record in records.of_run(db, run)]
    times, numbered = Counter(tests), enumerate(tests, 1)
    return {test: row_id(run.id, at) for at, test in numbered if test and times[test] == 1}


def _cases_by_name(db: Database, old: int, new: int) -> str:
    """SQL for a table of rows, each with the `case_id` that it pairs on."""
    before, after = (
        {test: row for run in runs for test, row in unique_tests(db, run).items()}
        for runs in (files.runs_where(db, f"runs.id = {id:d}") for id in (old, new))
    )
    shared = before.keys() & after.keys()
    tests = {side[test]: test for side in (before, after) for test in shared}
    db.insert("tests", 2, [value for row in tests.items() for value in row])
    return _BY_TEST if tests else "results"


def compare(db: Database, old: int, new: int) -> Comparison:
    db.connection.create_scalar_function("same_json", _same_json, 2)
    with db.reading():
        db.run(
            """DROP TABLE IF EXISTS temp.ids; DROP TABLE IF EXISTS temp.pairs;
            DROP TABLE IF EXISTS temp.tests;
            CREATE TEMP TABLE pairs (change TEXT, old_row INTEGER, new_row INTEGER);
            CREATE TEMP TABLE tests (id INTEGER PRIMARY KEY, test TEXT)"""
        )
        cases = _cases_by_name(db, old, new)
        sides = "(id BETWEEN ?1 AND ?2 OR id BETWEEN ?3 AND ?4)"
        ranges = (*id_range(old), *id_range(new))
        db.run(
            f"""CREATE TEMP TABLE ids AS SELECT case_id,
                max(id) FILTER (WHERE id BETWEEN ?1 AND ?2) AS old_row,
                max(id) FILTER (WHERE id BETWEEN ?3 AND ?4) AS new_row,
                max(sum(id BETWEEN ?1 AND ?2), sum(id BETWEEN ?3 AND ?4)) > 1 AS repeated
            FROM {cases} WHERE {sides} AND case_id NOTNULL GROUP BY case_id""",
            *ranges,
        )
        db.run(
            f"""INSERT INTO pairs SELECT CASE WHEN old_row ISNULL THEN 'added'
                WHEN new_row ISNULL THEN 'removed' ELSE {_CHANGE} END, old_row, new_row
            FROM ids LEFT JOIN results old ON old.id = old_row
                LEFT JOIN results new ON new.id = new_row
            WHERE NOT repeated ORDER BY coalesce(new_row, old_row)"""
        )
        db.run(
            f"""INSERT INTO pairs SELECT iif(case_id ISNULL, 'missing-id', 'repeated-id'),
                iif(id BETWEEN ?1 AND ?2, id, NULL), iif(id BETWEEN ?3 AND ?4, id, NULL)
            FROM {cases} WHERE {sides}
                AND (case_id ISNULL OR case_id IN (SELECT case_id FROM ids WHERE repeated))
            ORDER BY case_id, id""",
            *ranges,
        )
        pairs = {change: (array("q"), array("q")) for change in PairChange}
        for change, *rows in db.rows(
            "SELECT change, json_group_array(coalesce(old_row, 0) ORDER BY rowid),"
            " json_group_array(coalesce(new_row, 0) ORDER BY rowid) FROM pairs GROUP BY change"
        ):
            for side, listed in zip(pairs[PairChange(change)], rows, strict=True):
                side.extend(msgspec.json.decode(listed))
        db.run("DROP TABLE temp.ids; DROP TABLE temp.pairs; DROP TABLE temp.tests")
    return Comparison(pairs)
