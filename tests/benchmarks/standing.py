"""An import under ten standing decisions: what they cost, how that grows, and Cancel."""

import time
from contextlib import suppress
from itertools import pairwise

from reviewer import Workspace
from reviewer.model.errors import CancelledError
from reviewer.model.read_options import ReadOptions, Source
from reviewer.services import browse, imports
from reviewer.services.workspaces import OpenWorkspace
from tests.benchmarks import programs

_SPEECH, _LABEL = "reported-speech", "import with ten standing decisions"
# By cause: a line that has it, and what stands for it.
_STANDING = [
    ("Al says [Bo: go]", (" says ", " reports ")),
    ("Alö reports [Bo: go]", ("ö", "o")),
    ("Al reports [Bo: go] please", (" please", "")),
    ("Al reports [Bo: [go]]", "reject"),
    ("Al reports [Bo: go", "escalate"),
    ("Al reports [Bo go]", "accept"),
    ("Al reports [Bo: ]", "reject"),
    ("Al  reports [Bo: go]", "accept"),
    ("Al reports Bo: go", "reject"),
    ("Good morning", "reject"),
]


def measure(cases, folder, count):
    small, large = (_sizes(cases, folder / str(size), size) for size in (count // 10, count))
    seconds = large[f"{_LABEL} (s)"]
    return large | {
        "To the import without them (×)": seconds / large["import without them (s)"],
        f"Growth: {_LABEL} (×)": seconds / small[f"{_LABEL} (s)"],
    }


def _sizes(cases, folder, count):
    folder.mkdir()
    file, first, path = cases(_SPEECH, count), folder / "first.txt", folder / "a.review"
    first.write_text("".join(f"{line}\n" for line, _ in _STANDING), "utf-8")
    with Workspace(path, reviewer="benchmark") as workspace:
        workspace.load(first, _SPEECH)
        for item, (_, what) in zip(list(workspace.items()), _STANDING, strict=True):
            if isinstance(what, str):
                workspace.decide(what, cause=item.reason, standing=True)
            else:
                workspace.repair(replace=what[0], with_=what[1], cause=item.reason, standing=True)
    figures = {
        **programs.reviewer("import without them", "import", file, "-w", folder / "b.review"),
        **_cancelled_late(path, file),
        **programs.reviewer(_LABEL, "import", file, "-w", path),
    }
    with OpenWorkspace(path) as ws:
        if browse.count_cases(ws).open:
            raise SystemExit("The standing decisions left cases open.")
    return figures


def _cancelled_late(path, file):
    reports = []

    def follow(progress):
        if progress.doing == "Applying standing decisions":
            reports.append(time.perf_counter())
            if progress.fraction > 0.9:
                raise CancelledError("Cancelled.")

    with OpenWorkspace(path, "benchmark") as ws:
        with suppress(CancelledError):
            imports.load(ws, Source(str(file), file), ReadOptions(), follow)
        stopping = time.perf_counter() - reports[-1]
        if browse.count_cases(ws).cases != len(_STANDING):
            raise SystemExit("A cancelled import left cases.")
        imports.tidy(ws)
    return {
        "Longest wait for their progress (s)": max(b - a for a, b in pairwise(reports)),
        "Cancel them at 90% (s)": stopping,
    }
