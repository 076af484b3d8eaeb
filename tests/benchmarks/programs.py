"""Whole programs, timed from start to exit: the command line and its baselines."""

import math
import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ORACLE = ROOT.parent / "shared" / "tools" / "oracle.mjs"

_JSON_LOOP = r"""
import json, re, sys
match = re.compile(r"([A-Za-z]+) reports \[([A-Za-z]+): ([^\[\]]+)\]").fullmatch
lines = open(sys.argv[1], encoding="utf-8")
print(sum(match(json.loads(line)["input"]["line"]) is None for line in lines))
"""


def run(label, *command):
    """Its time, and the peak memory of all its processes added up (on Linux only)."""
    peaks, ended = {}, threading.Event()

    def watch_memory():
        while not ended.wait(0.03):
            _note_peaks(process.pid, peaks)

    start = time.perf_counter()
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(list(map(str, command)), cwd=ROOT, **quiet) as process:
        threading.Thread(target=watch_memory, daemon=True).start()
        errors = process.communicate()[1]
    seconds = time.perf_counter() - start
    ended.set()
    if process.returncode:
        raise SystemExit(f"{label} failed:\n{errors.decode(errors='replace')}")
    return {f"{label} (s)": seconds, f"{label} (MiB)": sum(peaks.values()) / 1024 or math.nan}


def _note_peaks(pid, peaks):
    with suppress(OSError, IndexError):
        peaks[pid] = int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0])
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            _note_peaks(int(child), peaks)


def reviewer(label, *arguments):
    return run(label, sys.executable, "-m", "reviewer", *arguments)


def oracle(evaluator, file):
    is_present = ORACLE.exists() and shutil.which("node")
    return run("Oracle", "node", ORACLE, evaluator, file) if is_present else {}


def json_loop(file):
    return run("Python json loop", sys.executable, "-c", _JSON_LOOP, file)


def visidata(file):
    program = os.environ.get("VISIDATA") or shutil.which("vd")
    if not program:
        return {}
    # No message of the day, which it would fetch; no settings or plug-ins of the user's.
    offline = "-N", "--motd-url=", f"--visidata-dir={file.parent / 'visidata'}"
    return run("VisiData load", program, "--batch", *offline, file)
