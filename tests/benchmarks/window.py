"""The window's figures: the real program, driven by key events from a script inside it."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path

from tests.benchmarks import data

ROOT = Path(__file__).resolve().parents[2]
DECISIONS = 300
BULK = 15_000
HELD_CASES = {
    "20 KB answers": (data.write_held_answers, "answers.jsonl", "json-answer"),
    "a spreadsheet with its own columns": (data.write_held_sheet, "sheet.csv", "reported-speech"),
}
SUMMARIES = {
    "by file and cause": ("file", "cause"),
    "by an indexed field": ("record.input.desk",),
    "by that field and cause": ("record.input.desk", "cause"),
    "by file and check": ("file", "check"),
    "by a field that hardly repeats": ("record.input.score",),
}


def measure(case_file: Path, folder: Path) -> dict[str, float]:
    """Each label ends in its unit. The file holds reported-speech cases, some of them held."""
    folder = folder / "window"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    with case_file.open("rb") as file:
        (folder / "three.jsonl").write_bytes(
            b"".join(islice((n for n in file if b" says " in n), 3))
        )
    with _display(folder) as environment:
        figures = _run(environment, "work", case_file, folder / "many.review")
        for label, (write, name, evaluator) in HELD_CASES.items():
            file = write(folder / name, DECISIONS + 30)
            slow = _run(environment, "keys", _imported(environment, file, "-e", evaluator))["s"]
            figures[f"Key until saved and drawn, {label}, 99th percentile (s)"] = slow
        _imported(environment, folder / "three.jsonl")
        launches = [
            [
                _run(environment, "launch", folder / f"{name}.review")["s"]
                for name in ("many", "three")
            ]
            for _ in range(3)
        ]
    many, three = map(statistics.median, zip(*launches, strict=True))
    shutil.rmtree(folder)
    return figures | {
        "Launch until a first decision (s)": many,
        "Launch until a first decision, three cases (s)": three,
    }


def measure_summary(workspace: Path, folder: Path) -> dict[str, float]:
    with _display(folder) as environment:
        return _run(environment, "summary", workspace)


@contextmanager
def _display(folder):
    environment = os.environ | {"REVIEWER_HOME": str(folder / "home"), "PYTHONPATH": str(ROOT)}
    if not shutil.which("Xvfb"):
        yield environment | {"QT_QPA_PLATFORM": "offscreen"}
        return
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1440x900x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield environment | {
                "DISPLAY": f":{int(server.stdout.readline())}",
                "QT_QPA_PLATFORM": "xcb",
            }
        finally:
            server.terminate()


def _imported(environment, file, *options):
    workspace = file.with_suffix(".review")
    program = [sys.executable, "-m", "reviewer", "import", file, "-w", workspace, *options]
    subprocess.run(program, cwd=file.parent, env=environment, check=True, capture_output=True)
    return workspace


def _run(environment, *arguments):
    command = [sys.executable, "-m", "tests.benchmarks.window", str(time.time()), *arguments]
    with subprocess.Popen(command, env=environment, cwd=ROOT, stdout=subprocess.PIPE) as process:
        peak = 0
        while process.poll() is None:
            peak = max(peak, _resident(process.pid))
            time.sleep(0.1)
        figures = json.loads(process.stdout.read())
    return figures | ({"Peak memory, window and workers (MiB)": peak / 1024} if peak else {})


def _resident(pid):
    """KiB, summed over a process and its descendants. Only Linux tells it this way."""
    total = 0
    with suppress(OSError, IndexError):
        total = int(Path(f"/proc/{pid}/status").read_text().split("VmRSS:")[1].split()[0])
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(map(_resident, children.read_text().split()))
    return total


class Driver:
    def __init__(self, workspace):
        from PySide6.QtCore import QTimer
        from PySide6.QtWidgets import QApplication

        from reviewer.gui.application import start
        from reviewer.model.read_options import Launch

        self.application = QApplication([])
        self.window = start(self.application, Launch(workspace=Path(workspace)))
        self.session, self.state, self.table = (
            self.window.session,
            self.window.state,
            self.window.table,
        )
        self.figures, self._stall, self._tick = {}, 0, time.perf_counter()
        self._heartbeat = QTimer(interval=2, timeout=self._beat)
        self._heartbeat.start()
        self.window.activateWindow()
        self.until(self.window.isActiveWindow)

    def _beat(self):
        now = time.perf_counter()
        self._stall, self._tick = max(self._stall, now - self._tick), now

    def until(self, condition):
        from PySide6.QtCore import QEventLoop

        self.application.processEvents()
        while not condition():
            self.application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def settle(self):
        self.until(lambda: self.session.jobs.is_idle and not self.window.row_loader.is_busy)

    def rest(self, seconds):
        end = time.perf_counter() + seconds
        self.until(lambda: time.perf_counter() > end)

    def press(self, key):
        """Returns the seconds until what it changed has been drawn."""
        from PySide6.QtGui import QKeySequence
        from PySide6.QtTest import QTest

        combination, start = QKeySequence(key)[0], time.perf_counter()
        QTest.keyClick(self.table, combination.key(), combination.keyboardModifiers())
        self.application.processEvents()
        return time.perf_counter() - start

    def decide(self, goes_on):
        times = []
        while goes_on(len(times)) and self.state.totals.open > 20:
            decided = self.state.totals.decided
            times.append(self.press("R"))
            assert self.state.totals.decided > decided
            self.rest(0.04)
        return sorted(times)[int(len(times) * 0.99)] if times else None

    @contextmanager
    def timing(self, label):
        start = time.perf_counter()
        yield
        self.application.processEvents()
        self.figures[f"{label} (s)"] = time.perf_counter() - start

    @contextmanager
    def stalling(self, label):
        self.rest(0.05)
        self._stall = 0
        yield
        self.settle()
        self.rest(0.05)
        self.figures[f"Longest stall, {label} (s)"] = self._stall


def _work(case_file, workspace):
    from reviewer.model.changes import Decide
    from reviewer.model.history import Verdict
    from reviewer.model.query import Query, View
    from reviewer.services import exports, selection

    driver = Driver(workspace)
    session, state, window, table = driver.session, driver.state, driver.window, driver.table
    driver.rest(0.5)
    with driver.stalling("import"):
        with driver.timing("Open until the first rows can be decided"):
            window.opener.open_paths([case_file])
            driver.until(lambda: state.current and state.current.item.state)
        if slow := driver.decide(lambda done: session.jobs.is_busy and done < DECISIONS):
            driver.figures["Key until saved and drawn, during the import, 99th percentile (s)"] = (
                slow
            )
    slow = driver.decide(lambda done: done < DECISIONS)
    driver.figures["Key until saved and drawn, 99th percentile (s)"] = slow
    with driver.timing("Filter to one cause"):
        driver.press("]")
        driver.settle()
    driver.press("5")
    driver.settle()
    with driver.stalling("scrolling"):
        bar = table.verticalScrollBar()
        for step in range(100):
            bar.setValue(bar.maximum() * (step * 37 % 100) // 100)
            driver.rest(0.01)
    with driver.stalling("Select All"):
        driver.press("Ctrl+A")
    with driver.stalling("sort"), driver.timing("Sort by input"):
        state.update_query(sort="input", stay=False)
        driver.settle()
    state.update_query(sort=None, stay=False)
    driver.settle()
    with driver.stalling("search"), driver.timing("First search hits"):
        shown = table.cases.ids
        state.update_query(search="77")
        driver.until(lambda: table.cases.ids is not shown)
    with driver.stalling("search that finds nothing"), driver.timing("Search of every case"):
        state.update_query(search="no such text")
        driver.settle()
    state.set_query(Query(View.OPEN), stay=False)
    driver.settle()
    with driver.stalling("export"):
        target = Path(workspace).with_suffix(".json")
        export = partial(exports.export, query=Query(View.QUEUE), format="json", target=target)
        session.start_job("Exporting", export, id)
    some = table.cases.ids[: min(BULK, len(table.cases.ids) - 10)]
    with driver.timing(f"Decide up to {BULK:,} at once"):
        cases = selection.keys_of(session.ws, some)
        window.review_controller.apply(cases, Decide(Verdict.REJECT), move_on=True)
    window.close()
    return driver.figures


def _press_keys(workspace):
    driver = Driver(workspace)
    driver.until(lambda: driver.state.current)
    driver.rest(0.5)
    slow = driver.decide(lambda done: done < DECISIONS)
    driver.window.close()
    return {"s": slow}


def _summarise(workspace):
    driver = Driver(workspace)
    driver.until(lambda: driver.state.current)
    driver.decide(lambda done: done < 20)
    page = driver.window.summary_page
    with driver.stalling("opening the summary"), driver.timing("Open the summary"):
        driver.press("S")
        driver.until(lambda: page.summary)
    for label, by in SUMMARIES.items():
        driver.rest(0.5)
        with driver.stalling(label), driver.timing(f"Summary {label}"):
            page.names_chosen.emit(by)
            driver.until(lambda by=by: page.summary.by == by)
    driver.window.close()
    return driver.figures


def _launch(started, workspace):
    driver = Driver(workspace)
    driver.until(lambda: driver.state.current)
    driver.press("E")
    seconds = time.time() - started
    assert "saved" in driver.window.status.message.text()
    driver.window.close()
    return {"s": seconds}


if __name__ == "__main__":
    _, started, job, *paths = sys.argv
    jobs = {"work": _work, "keys": _press_keys, "summary": _summarise}
    jobs["launch"] = partial(_launch, float(started))
    print(json.dumps(jobs[job](*paths)))
