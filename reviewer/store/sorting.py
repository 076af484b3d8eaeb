"""The rows of a query in another order than that of their files."""

import heapq
from array import array
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

from reviewer.model.errors import RefusedError
from reviewer.model.filters import OUTPUT_PREFIX, field_of, sort_key
from reviewer.model.progress import ProgressCallback, each, in_parts
from reviewer.model.query import Query
from reviewer.model.run import Run
from reviewer.model.words import natural_order
from reviewer.store import files
from reviewer.store.database import Database
from reviewer.store.field_index import FieldIndex
from reviewer.store.row_ids import run_sql
from reviewer.store.row_selection import (
    CHUNK,
    Ids,
    Selection,
    decode_ids,
    json_path,
    positions,
    stretches,
)

_ID = "CAST(r.case_id AS TEXT)"
_TITLE = "coalesce((SELECT title FROM causes WHERE code = reason), reason)"
_GROUP = "(SELECT CAST(body AS TEXT) ->> '$[1][0][2]' FROM patterns WHERE id = r.pattern)"
_ORDERS = {
    # Numbers at the end count as numbers, so case-9 comes before case-10.
    "id": [
        f"rtrim({_ID}, '0123456789') COLLATE NOCASE",
        "length(r.case_id)",
        f"{_ID} COLLATE NOCASE",
    ],
    "outcome": ["r.outcome"],
    "input": ["substr(CAST(input AS TEXT), 1, 120) COLLATE NOCASE"],
    "cause": ["reason ISNULL", f"CAST({_TITLE} AS TEXT) COLLATE NOCASE"],
    "group": [f"{_GROUP} ISNULL", f"{_GROUP} COLLATE NOCASE"],
    "agrees": ["agrees ISNULL", "agrees"],
    "decision": ["q.state ISNULL", "q.state", "verdict"],
    "state": ["q.state ISNULL", "q.state"],
    "verdict": ["coalesce(verdict, '') = ''", "verdict"],
    "reviewer": ["reviewer ISNULL", "CAST(reviewer AS TEXT) COLLATE NOCASE"],
    "origin": ["origin ISNULL", "origin"],
}
SORT_NAMES = ("file", *_ORDERS)


def sorted_ids(
    db: Database, query: Query, runs: Sequence[Run], on_progress: ProgressCallback
) -> Ids:
    """Rows that are equal in the sort stay in file order."""
    selection = Selection(db, query)
    if (field := field_of(query.sort or "")) is not None:
        return _by_field(db, selection, runs, field, query.descending, on_progress)
    if query.sort != "file":
        return _by_sql(db, selection, query, runs)
    labels, ids = files.labels(db), array("q")
    for run in sorted(runs, key=lambda r: natural_order(labels[r.file]), reverse=query.descending):
        for first, last in stretches(run):
            ids += selection.ids(run, first, last)
    return ids


def _by_sql(db: Database, selection: Selection, query: Query, runs: Sequence[Run]) -> Ids:
    sort = query.sort or ""
    values = []
    if sort.startswith(OUTPUT_PREFIX):
        terms = ["CAST(output AS TEXT) ->> ?"]
        values = [json_path(sort.removeprefix(OUTPUT_PREFIX))]
    elif sort in _ORDERS:
        terms = _ORDERS[sort]
    else:
        raise RefusedError(f"Cases cannot be sorted by “{sort}”.")
    order = ", ".join(f"{term} {'DESC' if query.descending else 'ASC'}" for term in terms)
    in_runs = f"{run_sql(selection.id)} IN ({','.join(str(run.id) for run in runs)})"
    # Through a table, so that millions of ids never exist as Python objects all at once.
    db.run("DROP TABLE IF EXISTS temp.sorted")
    db.run(
        f"CREATE TEMP TABLE sorted AS SELECT {selection.id} AS id"
        f" FROM {selection.tables(with_results=True)} WHERE {selection.where(in_runs)}"
        f" ORDER BY {order}, 1",
        *(*selection.values, *values),
    )
    ids, done = array("q"), 0
    sql = "SELECT json_group_array(id) FROM sorted WHERE rowid > ? AND rowid <= ?"
    while some := decode_ids(db.value(sql, done, done + CHUNK)):
        ids += selection.masked_in_any_order(runs, some)
        done += CHUNK
    db.run("DROP TABLE temp.sorted")
    return ids


def _by_field(
    db: Database,
    selection: Selection,
    runs: Sequence[Run],
    field: str,
    descending: bool,
    on_progress: ProgressCallback,
) -> Ids:
    """Rows without a value come last in both directions."""
    known = {"": 0}
    rows: dict[int, Ids] = defaultdict(lambda: array("q"))
    for run in runs:
        codes = FieldIndex(db, run, field).codes(known)
        for first, last in stretches(run):
            some = selection.ids(run, first, last)
            for id, position in zip(some, positions(run, some), strict=True):
                rows[codes[position]].append(id)
    texts, blank = list(known), rows.pop(0, array("q"))
    # In parts, since one long sort would keep the interpreter from the window's thread.
    parts = [
        sorted(((sort_key(texts[code]), code) for code in some), reverse=descending)
        for some in in_parts(list(rows), on_progress, "Sorting")
    ]
    merged, ids = heapq.merge(*parts, reverse=descending), array("q")
    ticks = each(range(len(rows)), on_progress, "Sorting")
    for (_, alike), _ in zip(groupby(merged, itemgetter(0)), ticks, strict=False):
        one, *others = (rows[code] for _, code in alike)
        ids.extend(heapq.merge(one, *others) if others else one)
    return ids + blank
