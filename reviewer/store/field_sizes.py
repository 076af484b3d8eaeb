"""How many of a query's cases have each value of one field, which may have a million values."""

from collections import Counter
from collections.abc import Iterable, Mapping
from heapq import nlargest
from itertools import compress

from reviewer.model.progress import Progress, ProgressCallback
from reviewer.model.run import Run
from reviewer.store.database import Database
from reviewer.store.field_index import FieldIndex
from reviewer.store.row_selection import Selection, positions, stretches


def sizes(
    db: Database,
    selection: Selection,
    runs: Iterable[Run],
    field: str,
    on_progress: ProgressCallback,
) -> Counter[str]:
    found: Counter[str] = Counter()
    for run in runs:
        wanted, first = _wanted(selection, run, on_progress), 1
        for block in FieldIndex(db, run, field).blocks():
            end = first + len(block.codes)
            found.update(compress(block.spread(block.texts), wanted[first:end]))
            first = end
            on_progress(Progress("Counting", 0, 0.0))
    return found


def _wanted(selection: Selection, run: Run, on_progress: ProgressCallback) -> bytes | bytearray:
    """By position: 1 for each selected row."""
    if selection.wants_all(run):
        return b"\1" * (run.span + 1)
    wanted = bytearray(run.span + 1)
    for first, last in stretches(run):
        for position in positions(run, selection.ids(run, first, last)):
            wanted[position] = 1
        on_progress(Progress("Counting", 0, 0.0))
    return wanted


def has_more_values(db: Database, runs: Iterable[Run], field: str, most: int) -> bool:
    """Among all records of the runs. It stops as soon as it knows."""
    seen: set[str] = set()
    for run in runs:
        for block in FieldIndex(db, run, field).blocks():
            seen.update(block.texts)
            if len(seen) > most:
                return True
    return False


def largest(sizes: Mapping[str, int], most: int) -> list[str]:
    """Of equally large values, those that come first in the files."""
    least = nlargest(most, sizes.values())[-1]
    large = compress(sizes, map(least.__le__, sizes.values()))
    return nlargest(most, large, key=sizes.__getitem__)
