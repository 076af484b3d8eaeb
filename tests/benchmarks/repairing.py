"""A repair of held cases: its time, how that grows, and how soon it reports and can be stopped."""

import json
import time
from contextlib import suppress
from itertools import pairwise

from reviewer.model.errors import CancelledError
from reviewer.model.repair import SUGGESTED
from reviewer.services import browse, repairs
from reviewer.services.selection import Selector
from reviewer.services.workspaces import OpenWorkspace
from tests.benchmarks import programs


def measure(cases, folder, count):
    """A tenth of `count` cases, all held and all repaired, against a tenth of that."""
    small, large = (_sizes(folder / str(size), size) for size in (count // 100, count // 10))
    grown = ("repair (s)", "undo the repair (s)")
    return large | {f"Growth: {name[:-4]} (×)": large[name] / small[name] for name in grown}


def _sizes(folder, count):
    folder.mkdir()
    file, workspace = folder / "held.jsonl", folder / "a.review"
    with file.open("w") as lines:
        for number in range(count):
            line = f"Ada\xa0reports [Bo: ship order {number}]"
            print(json.dumps({"id": f"case-{number}", "line": line}), file=lines)
    programs.reviewer("import", "import", file, "-w", workspace)
    command = "repair", "-w", workspace, "--suggested"
    return {
        **programs.reviewer("repair --dry-run", *command, "--dry-run"),
        **_cancelled_late(workspace),
        **programs.reviewer("repair", *command),
        **programs.reviewer("undo the repair", "undo", "-w", workspace),
    }


def _cancelled_late(workspace):
    reports = [time.perf_counter()]

    def follow(progress):
        reports.append(time.perf_counter())
        if progress.fraction > 0.9:
            raise CancelledError("Cancelled.")

    with OpenWorkspace(workspace, "benchmark") as ws:
        with suppress(CancelledError):
            repairs.repair_named(ws, Selector(), SUGGESTED, on_progress=follow)
        stopping = time.perf_counter() - reports[-1]
        if browse.count_cases(ws).decided:
            raise SystemExit("A cancelled repair left fixes.")
    return {
        "Longest wait for progress (s)": max(b - a for a, b in pairwise(reports)),
        "Cancel it at 90% (s)": stopping,
    }
