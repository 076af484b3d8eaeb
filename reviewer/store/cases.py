"""Stored cases and records, read back by the ids of their rows."""

from collections.abc import Iterator, Sequence

from reviewer.model.case import Case
from reviewer.model.jsonvalue import loads_own
from reviewer.model.record import Record
from reviewer.model.result import Outcome, Result
from reviewer.store.database import Database, decoding, marks
from reviewer.store.encoding import (
    LAST_POSITION,
    RUN_SHIFT,
    chunks,
    decode_cause,
    decode_json,
    decode_record,
    text,
)
from reviewer.store.files import Run

JOINED = f"""results r JOIN runs ON runs.id = r.id >> {RUN_SHIFT}
    JOIN cases c ON c.id = (runs.records << {RUN_SHIFT}) + (r.id & {LAST_POSITION})
    JOIN evaluators e ON e.id = r.evaluator LEFT JOIN queue q ON q.id = r.id"""
_BYTES_AT_ONCE = 4 << 20


@decoding
def read(db: Database, ids: Sequence[int]) -> dict[int, tuple[Case, bytes | None]]:
    """Each case that still exists, with its track if it is queued."""
    found = {}
    for some in chunks(ids):
        rows = db.rows(
            "SELECT r.id, line, raw, detail, e.name, r.case_id, input, expected, output,"
            f" r.outcome, cause, agrees, track FROM {JOINED} WHERE r.id IN ({marks(len(some))})",
            *some,
        )
        for id, line, raw, detail, evaluator, case_id, input, expected, *judged in rows:
            output, outcome, cause, agrees, track = judged
            case = Case(
                decode_record(line, raw, detail, parse=False),
                id & LAST_POSITION,
                evaluator,
                None if case_id is None else text(case_id),
                loads_own(input),
                decode_json(expected),
                Result(loads_own(output), Outcome(outcome), decode_cause(cause)),
                None if agrees is None else bool(agrees),
            )
            found[id] = case, track
    return found


@decoding
def record(db: Database, id: int) -> Record | None:
    rows = db.rows(f"SELECT line, raw, detail FROM {JOINED} WHERE r.id = ?", id)
    return next((decode_record(*row, parse=True) for row in rows), None)


def records(db: Database, run: Run) -> Iterator[Record]:
    """The records of a run in file order, a bounded number in memory at a time."""
    first, size = run.records << RUN_SHIFT, 16
    done = 0
    while done < run.span:
        some = _records_after(db, first + done, size)
        done += size
        size = next_size(size, sum(len(record.raw) for record in some))
        yield from some


@decoding
def _records_after(db: Database, id: int, size: int) -> list[Record]:
    rows = db.rows("SELECT line, raw, detail FROM cases WHERE id > ? AND id <= ?", id, id + size)
    return [decode_record(*row, parse=True) for row in rows]


def next_size(size: int, bytes_read: int) -> int:
    """How many rows to read next, so that large ones do not fill the memory."""
    return max(1, min(2 * size, 1000, size * _BYTES_AT_ONCE // max(bytes_read, 1)))
