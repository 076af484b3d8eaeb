"""What the cases of a run are paired on: their id, a field, or their test in a tool's log."""

from collections import Counter
from collections.abc import Iterator, Sequence

from reviewer.model.record import Fact
from reviewer.model.run import Run
from reviewer.store import records
from reviewer.store.database import Database
from reviewer.store.encoding import IDS, id_list, text
from reviewer.store.field_index import text_of
from reviewer.store.field_reader import FieldReader
from reviewer.store.row_ids import position_of, row_id


def unique_tests(db: Database, run: Run) -> dict[str, int]:
    """The row of each test that occurs once. Empty unless the run's log names its tests."""
    first = [row_id(run.records, position) for position in range(1, min(run.span, 8) + 1)]
    start = records.read(db, first, parse=False).values()
    if not any(Fact.TEST in (record.facts or ()) for record in start):
        return {}
    tests = [(record.facts or {}).get(Fact.TEST) for record in records.of_run(db, run)]
    times, numbered = Counter(tests), enumerate(tests, 1)
    return {test: row_id(run.id, at) for at, test in numbered if test and times[test] == 1}


def ids_of(db: Database, rows: Sequence[int]) -> Iterator[tuple[int, str]]:
    sql = f"SELECT id, case_id FROM results WHERE id IN {IDS} AND case_id NOTNULL"
    return ((row, text(id)) for row, id in db.rows(sql, id_list(rows)))


def values_of(db: Database, run: Run, rows: Sequence[int], field: str) -> Iterator[tuple[int, str]]:
    """For rows of one run, in order. It makes no index, so that the workspace stays as it is."""
    wanted = set(rows)
    first, last = (row_id(run.records, position_of(row)) for row in (rows[0], rows[-1]))
    for id, values in FieldReader(db, run, field).between(first, last):
        for row, value in enumerate(values, row_id(run.id, position_of(id))):
            if row in wanted:
                yield row, text_of(value)
