"""Comparing two runs by id."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from reviewer.model.comparison import Comparison, PairChange
from reviewer.model.item import Item
from reviewer.model.progress import ProgressCallback
from reviewer.model.read_options import ReadOptions, Source
from reviewer.model.report import Report
from reviewer.services import imports
from reviewer.store import files, items, pairs
from reviewer.store.database import Database
from reviewer.store.encoding import chunks


@contextmanager
def compare_files(
    old: Source, new: Source, reading: ReadOptions, on_progress: ProgressCallback
) -> Iterator[tuple[Database, Comparison, list[Report]]]:
    """Through a passing workspace, so that neither file has to fit into memory."""
    with (
        TemporaryDirectory() as folder,
        Database(Path(folder, "compare.review"), create=True) as db,
    ):
        reports = [
            imports.load(db, source, reading, on_progress, share=True) for source in (old, new)
        ]
        runs = files.shown_runs(db)  # only one, if both are the same file
        yield db, pairs.compare(db, runs[0].id, runs[-1].id), reports


def paired_items(
    db: Database, comparison: Comparison, shift: PairChange
) -> Iterator[tuple[Item | None, Item | None]]:
    olds, news = comparison.rows[shift]
    for old, new in zip(chunks(olds, 100), chunks(news, 100), strict=True):
        found = dict(items.items(db, [*old, *new]))
        yield from zip(map(found.get, old), map(found.get, new), strict=True)
