"""The cases of two runs, paired by id."""

from array import array
from typing import Any

import msgspec

from reviewer.model.comparison import Comparison, PairChange
from reviewer.model.jsonvalue import same
from reviewer.store.database import Database
from reviewer.store.encoding import decode_json
from reviewer.store.row_ids import id_range

# Differing from expected or being invalid is worse than being held, which is worse than clear.
_SEVERITY = "iif({0}.agrees = 0 OR {0}.outcome = 'invalid', 2, {0}.outcome = 'held')"
_SAME = "(old.{0} IS new.{0} OR same_json(old.{0}, new.{0}))"
_CHANGE = f"""CASE
    WHEN {_SEVERITY.format("new")} > {_SEVERITY.format("old")} THEN 'regressed'
    WHEN {_SEVERITY.format("new")} < {_SEVERITY.format("old")}
        AND (new.outcome = 'clear' OR new.agrees) THEN 'fixed'
    WHEN old.key = new.key AND {_SAME.format("output")} AND {_SAME.format("expected")}
        THEN 'unchanged'
    ELSE 'changed' END"""


def _same_json(*stored: Any) -> bool:
    return same(*map(decode_json, stored))


def compare(db: Database, old: int, new: int) -> Comparison:
    db.connection.create_scalar_function("same_json", _same_json, 2)
    with db.reading():
        db.run(
            """DROP TABLE IF EXISTS temp.ids; DROP TABLE IF EXISTS temp.pairs;
            CREATE TEMP TABLE pairs (change TEXT, old_row INTEGER, new_row INTEGER)"""
        )
        sides = "(id BETWEEN ?1 AND ?2 OR id BETWEEN ?3 AND ?4)"
        ranges = (*id_range(old), *id_range(new))
        db.run(
            f"""CREATE TEMP TABLE ids AS SELECT case_id,
                max(id) FILTER (WHERE id BETWEEN ?1 AND ?2) AS old_row,
                max(id) FILTER (WHERE id BETWEEN ?3 AND ?4) AS new_row,
                max(sum(id BETWEEN ?1 AND ?2), sum(id BETWEEN ?3 AND ?4)) > 1 AS repeated
            FROM results WHERE {sides} AND case_id NOTNULL GROUP BY case_id""",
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
            FROM results WHERE {sides}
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
        db.run("DROP TABLE temp.ids; DROP TABLE temp.pairs")
    return Comparison(pairs)
