"""What the window asks of a workspace, timed without the window."""

import statistics
import subprocess
import sys
import time
from contextlib import suppress

from reviewer.model.history import Verdict
from reviewer.model.query import Query, View
from reviewer.model.read_options import ReadOptions, Source
from reviewer.services import backups, imports, review, undo_stack
from reviewer.store import files, items, queries
from reviewer.store.counts import counts
from reviewer.store.database import Database
from tests.benchmarks.programs import ROOT

_BY = "benchmark"


class _Figures(dict):
    def time(self, label, act, *arguments, **named):
        start = time.perf_counter()
        answer = act(*arguments, **named)
        self[f"{label} (s)"] = time.perf_counter() - start
        return answer


def browse(workspace):
    figures = _Figures()
    with workspace.open("rb") as file:  # or what comes first pays for reading the disk
        while file.read(1 << 24):
            pass
    with Database(workspace) as db:
        whole = counts(db)
        one_cause = Query(View.QUEUE, cause=whole.causes[0].code)
        figures.time("Filter to one cause", queries.select, db, one_cause)
        hits = filter(None, queries.stretches(db, Query(search="renew permit")))
        figures.time("First search hits", next, hits)
        figures.time("Search that finds nothing", queries.select, db, Query(search="nowhere"))
        figures.time("Sort the queue by text", queries.select, db, Query(View.QUEUE, sort="input"))
        figures.time("Sort all by text", queries.select, db, Query(sort="input"))
        queue = queries.select(db, Query(View.QUEUE))
        some = queue[: whole.cases * 15 // 1000]
        figures.time("Decide 1.5% at once", review.decide, db, some, Verdict.REJECT, _BY)
        figures.time("Undo that", undo_stack.undo, db, _BY)
        clear = next(id for id in range(queue[-1], 0, -1) if id not in queue[-50:])
        figures.time("Flag a clear case", review.flag, db, [clear], _BY)
    return figures


def with_decisions(workspace):
    """Leaves every queued case decided."""
    figures = _Figures()
    with Database(workspace) as db:
        queue = queries.select(db, Query(View.QUEUE))
        figures.time("Decide the whole queue", review.decide, db, queue, Verdict.REJECT, _BY)
        figures.time("Back up all of it", backups.update, db)
        seconds = [_seconds_to_decide(db, id) for id in queue[:: len(queue) // 200 or 1]]
        figures["One more decision, 99th percentile (s)"] = _percentile_99(seconds)
        figures.time("Back up those", backups.update, db)

    def reopen():
        with Database(workspace) as db:
            counts(db)
            items.table_rows(db, queries.select(db, Query(View.QUEUE))[:100])

    figures.time("Open, count and list the queue", reopen)
    return figures


def first_rows(file, workspace):
    class CommittedError(Exception):
        pass

    def stop(_):
        figures["Start of an import until rows are committed (s)"] = time.perf_counter() - start
        raise CommittedError

    figures, start = {}, time.perf_counter()
    with Database(workspace, create=True) as db, suppress(CommittedError):
        imports.load(db, Source(file.name, file), ReadOptions(), stop, share=True)
    return figures


def decide_during_import(file, workspace):
    """Another program imports, while this one decides its first rows, fifty times a second."""
    command = [sys.executable, "-m", "reviewer", "import", file, "-w", workspace]
    seconds, queue = [], []
    with (
        Database(workspace, create=True) as db,
        subprocess.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL) as importer,
    ):
        while importer.poll() is None or len(seconds) < 2:
            if importer.returncode:
                raise SystemExit("The import failed.")
            if len(queue) <= len(seconds):
                db.preview = next((run.id for run in files.all_runs(db)), None)
                queue = queries.select(db, Query(View.QUEUE))
            if queue:
                seconds.append(_seconds_to_decide(db, queue[len(seconds) % len(queue)]))
            time.sleep(0.02)
    return {"A decision during an import, 99th percentile (s)": _percentile_99(seconds)}


def _seconds_to_decide(db, id):
    start = time.perf_counter()
    review.decide(db, [id], Verdict.ESCALATE, _BY)
    return time.perf_counter() - start


def _percentile_99(seconds):
    return statistics.quantiles(seconds, n=100, method="inclusive")[-1]
