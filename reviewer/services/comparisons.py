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
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import files, items, pairs
from reviewer.store.encoding import chunks


def compare_runs(ws: OpenWorkspace, old: int, new: int) -> Comparison:
    return pairs.compare(ws.db, old, new)


@contextmanager
def compare_files(
    old: Source, new: Source, reading: ReadOptions, on_progress: ProgressCallback
) -> Iterator[tuple[OpenWorkspace, Comparison, list[Report]]]:
    """Through a temporary workspace, so that neither file has to fit into memory."""
    with (
        TemporaryDirectory() as folder,
        OpenWorkspace(Path(folder, "compare.review"), create=True) as ws,
    ):
        reports = [
            imports.load(ws, each, reading, on_progress, parallel=True) for each in (old, new)
        ]
        runs = files.shown_runs(ws.db)  # only one, if both are the same file
        yield ws, compare_runs(ws, runs[0].id, runs[-1].id), reports


def paired_items(
    ws: OpenWorkspace, comparison: Comparison, change: PairChange
) -> Iterator[tuple[Item | None, Item | None]]:
    olds, news = comparison.rows[change]
    for old, new in zip(chunks(olds, 100), chunks(news, 100), strict=True):
        found = dict(items.items(ws.db, [*old, *new]))
        yield from zip(map(found.get, old), map(found.get, new), strict=True)
