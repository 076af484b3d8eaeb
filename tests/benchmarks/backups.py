"""The memory that backups and restores take, and how backups grow."""

import json
import sys

from reviewer import Workspace
from reviewer.services import backup_folders
from tests.benchmarks import programs

_MIB = 1 << 20
_BACK_UP = """
import pathlib, sys
from reviewer.services.workspaces import OpenWorkspace
with OpenWorkspace(pathlib.Path(sys.argv[1])) as ws:
    ws.back_up()
"""


def _size(workspace):
    return sum(backup.file.stat().st_size for backup in backup_folders.available(workspace)) / _MIB


def _write(path, lines):
    with path.open("w") as file:
        file.writelines(json.dumps({"id": n, "line": line}) + "\n" for n, line in enumerate(lines))
    return path


def _restoring(folder, count):
    """Every case is held and decided. The backup is made afresh, and the workspace then lost."""
    file = _write(folder / "held.jsonl", (f"Ada says [Bo: go {n}]" for n in range(count)))
    workspace = folder / f"{count}.review"
    programs.reviewer("import", "import", file, "-w", workspace)
    programs.reviewer("decide", "decide", "reject", "--cause", "other-verb", "-w", workspace)
    for backup in backup_folders.available(workspace):
        backup.file.unlink()
    figures = programs.run("Back up all", sys.executable, "-c", _BACK_UP, workspace)
    figures["Backup on disk (MiB)"] = _size(workspace)
    figures |= programs.reviewer("restore with nothing missing", "restore", "-w", workspace)
    workspace.unlink()
    return figures | programs.reviewer("restore of all", "restore", "-w", workspace)


def _deciding_again(folder, line, times):
    with Workspace(path := folder / f"again-{times}.review") as workspace:
        workspace.load(_write(folder / "one.jsonl", [line]))
        for turn in range(times):
            workspace.decide(("accept", "reject")[turn % 2], case=1)
    return _size(path)


def measure(cases, folder, count):
    """A fifth as many cases as elsewhere, since all of them are decided."""
    few, many = _restoring(folder, count // 25), _restoring(folder, count // 5)
    growth = {
        f"Growth from a fifth: {label.removesuffix(' (s)').replace(' (MiB)', ', size')} (×)": (
            many[label] / few[label]
        )
        for label in many
    }
    return {
        **many,
        **growth,
        "Backup of 500 decisions on one case (MiB)": _deciding_again(folder, "Ada says", 500),
        "Backup of six decisions on a 20 MB answer (MiB)": _deciding_again(
            folder, "Ada says " + "x" * 20_000_000, 6
        ),
    }
