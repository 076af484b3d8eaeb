"""What the window asks of a workspace, timed without the window."""

import statistics
import subprocess
import sys
import time
from contextlib import suppress

from reviewer.model.changes import Decide, Flag
from reviewer.model.history import Verdict
from reviewer.model.query import Query, View
from reviewer.model.read_options import ReadOptions, Source
from reviewer.services import browse, counts, filters, imports, review, selection, undo_stack
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import files, queries
from tests.benchmarks.programs import ROOT


def _opened(path):
    return OpenWorkspace(path, "benchmark", create=True, defers_backup=True)


def _change(ws, rows, change):
    review.apply_to_all(ws, selection.keys_of(ws, rows), change)


class _Figures(dict):
    def time(self, label, act, *arguments, **named):
        start = time.perf_counter()
        answer = act(*arguments, **named)
        self[f"{label} (s)"] = time.perf_counter() - start
        return answer


def browsing(workspace):
    figures = _Figures()
    with workspace.open("rb") as file:  # or what comes first pays for reading the disk
        while file.read(1 << 24):
            pass
    with _opened(workspace) as ws:
        whole = browse.count_cases(ws)
        one_cause = Query(View.QUEUE).where(cause=whole.causes[0].code)
        figures.time("Filter to one cause", browse.select_rows, ws, one_cause)
        hits = filter(None, queries.select_chunks(ws.db, Query(search="renew permit")))
        figures.time("First search hits", next, hits)
        figures.time("Search that finds nothing", browse.select_rows, ws, Query(search="nowhere"))
        figures.time(
            "Sort the queue by text", browse.select_rows, ws, Query(View.QUEUE, sort="input")
        )
        figures.time("Sort all by text", browse.select_rows, ws, Query(sort="input"))
        queue = browse.select_rows(ws, Query(View.QUEUE))
        some = queue[: whole.cases * 15 // 1000]
        figures.time("Decide 1.5% at once", _change, ws, some, Decide(Verdict.REJECT))
        figures.time("Undo that", undo_stack.undo, ws)
        clear = next(id for id in range(queue[-1], 0, -1) if id not in queue[-50:])
        figures.time("Flag a clear case", _change, ws, [clear], Flag())
    return figures


def reject_the_queue(workspace):
    with _opened(workspace) as ws:
        if queue := browse.select_rows(ws, Query(View.QUEUE)):
            _change(ws, queue, Decide(Verdict.REJECT))


def using_fields(workspace):
    """A desk is one of four, and nearly every score is different."""
    figures = _Figures()

    def listed(*written, **more):
        with _opened(workspace) as ws:
            query = filters.narrowed(ws, Query(), filters.parse(written), **more)
            return browse.select_rows(ws, query)

    figures.time("First filter on a field", listed, "input.desk=Help Desk")
    figures.time("Later filter on it", listed, "input.desk!=Mail Room")
    figures.time("The same, among clear cases", listed, "input.desk~bay", "outcome=clear")
    figures.time("First filter on distinct numbers", listed, "input.score<10")
    figures.time("Later filter on those", listed, "input.score>50")
    figures.time("Filter by a failed check", listed, "check=reported-speech")
    figures.time("Sort by the field", listed, sort="input.desk")
    figures.time("Sort by the numbers", listed, sort="input.score")
    with _opened(workspace) as ws:
        for label, *names in (
            ("file and cause", "file", "cause"),
            ("an indexed field", "record.input.desk"),
            ("file and check", "file", "check"),
        ):
            figures.time(f"Count by {label}", counts.count_by, ws, Query(), names)
        figures.time("Count open groups", counts.groups_by_cause, ws, Query(View.OPEN))
    return figures


def with_decisions(workspace):
    """Leaves every queued case decided."""
    figures = _Figures()
    with _opened(workspace) as ws:
        queue = browse.select_rows(ws, Query(View.QUEUE))
        figures.time("Decide the whole queue", _change, ws, queue, Decide(Verdict.REJECT))
        figures.time("Back up all of it", ws.back_up)
        seconds = [_seconds_to_decide(ws, id) for id in queue[:: len(queue) // 200 or 1]]
        figures["One more decision, 99th percentile (s)"] = _percentile_99(seconds)
        figures.time("Back up those", ws.back_up)

    def reopen():
        with _opened(workspace) as ws:
            browse.count_cases(ws)
            browse.table_rows(ws, browse.select_rows(ws, Query(View.QUEUE))[:100])

    figures.time("Open, count and list the queue", reopen)
    return figures


def first_rows(file, workspace):
    class CommittedError(Exception):
        pass

    def stop(_):
        figures["Start of an import until rows are committed (s)"] = time.perf_counter() - start
        raise CommittedError

    figures, start = {}, time.perf_counter()
    with _opened(workspace) as ws, suppress(CommittedError):
        imports.load(ws, Source(file.name, file), ReadOptions(), stop, parallel=True)
    return figures


def decide_during_import(file, workspace):
    """Another program imports, while this one decides its first rows, fifty times a second."""
    command = [sys.executable, "-m", "reviewer", "import", file, "-w", workspace]
    seconds, queue = [], []
    with (
        _opened(workspace) as ws,
        subprocess.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL) as importer,
    ):
        while importer.poll() is None or len(seconds) < 2:
            if importer.returncode:
                raise SystemExit("The import failed.")
            if len(queue) <= len(seconds):
                ws.loading_run = next((run.id for run in files.all_runs(ws.db)), None)
                queue = browse.select_rows(ws, Query(View.QUEUE))
            if queue:
                seconds.append(_seconds_to_decide(ws, queue[len(seconds) % len(queue)]))
            time.sleep(0.02)
    return {"A decision during an import, 99th percentile (s)": _percentile_99(seconds)}


def _seconds_to_decide(ws, id):
    start = time.perf_counter()
    _change(ws, [id], Decide(Verdict.ESCALATE))
    return time.perf_counter() - start


def _percentile_99(seconds):
    return statistics.quantiles(seconds, n=100, method="inclusive")[-1]
