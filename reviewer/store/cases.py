"""Stored cases and records, read back by the ids of their rows."""

from collections.abc import Iterable, Iterator, Sequence

from reviewer.model.case import Case
from reviewer.model.jsonvalue import loads_own
from reviewer.model.record import Record
from reviewer.model.result import Outcome, Result
from reviewer.model.run import Run
from reviewer.store import records as blocks
from reviewer.store.database import Database, decoding, marks
from reviewer.store.encoding import (
    LAST_POSITION,
    RUN_SHIFT,
    chunks,
    decode_cause,
    decode_json,
    text,
)

JOINED = f"""results r JOIN runs ON runs.id = r.id >> {RUN_SHIFT}
    JOIN evaluators e ON e.id = r.evaluator LEFT JOIN queue q ON q.id = r.id"""
RECORD_ID = f"(runs.records << {RUN_SHIFT}) + (r.id & {LAST_POSITION})"
_BYTES_AT_ONCE = 4 << 20
_OUTCOMES = {outcome.value: outcome for outcome in Outcome}


@decoding
def read(db: Database, ids: Sequence[int]) -> dict[int, tuple[Case, bytes, bytes | None]]:
    """Each case that still exists, with its key, and its track if it is queued."""
    found = {}
    for some in chunks(ids, 1000):
        with db.reading():
            rows = db.rows(
                f"SELECT {RECORD_ID}, r.id, e.name, r.case_id, r.key, track, input, expected,"
                f" output, r.outcome, cause, agrees FROM {JOINED}"
                f" WHERE r.id IN ({marks(len(some))})",
                *some,
            )
            stored = blocks.read(db, (row[0] for row in rows), parse=False)
        for record, id, evaluator, case_id, key, track, input, expected, *judged in rows:
            output, outcome, cause, agrees = judged
            if record not in stored:  # its run is being swept away
                continue
            case = Case(
                stored[record],
                id & LAST_POSITION,
                evaluator,
                None if case_id is None else text(case_id),
                loads_own(input),
                decode_json(expected),
                Result(loads_own(output), _OUTCOMES[outcome], decode_cause(cause)),
                None if agrees is None else bool(agrees),
            )
            found[id] = case, key, track
    return found


def record(db: Database, id: int) -> Record | None:
    ids = db.column(f"SELECT {RECORD_ID} FROM {JOINED} WHERE r.id = ?", id)
    return next(iter(_parsed(db, ids)), None)


def records(db: Database, run: Run) -> Iterator[Record]:
    """The records of a run in file order, a bounded number in memory at a time."""
    first, size = (run.records << RUN_SHIFT) + 1, 16
    done = 0
    while done < run.span:
        some = _parsed(db, range(first + done, first + min(done + size, run.span)))
        done += size
        size = next_size(size, sum(len(record.raw) for record in some))
        yield from some


@decoding
def _parsed(db: Database, ids: Iterable[int]) -> list[Record]:
    return list(blocks.read(db, ids, parse=True).values())


def next_size(size: int, bytes_read: int) -> int:
    """How many rows to read next, so that large ones do not fill the memory."""
    return max(1, min(2 * size, 1000, size * _BYTES_AT_ONCE // max(bytes_read, 1)))
