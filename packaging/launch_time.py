"""Launch times on Linux of the bundle, beside `reviewer` from the environment it was built from.

build/environment/bin/python packaging/launch_time.py
"""

import os
import subprocess
import time
from contextlib import chdir
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import desktops
from build import BUILD, ENVIRONMENT
from smoke import EXAMPLES

ROUNDS = 9
PROGRAMS = [BUILD / "frozen/reviewer/reviewer", ENVIRONMENT / "bin/reviewer"]


def command(program: Path) -> float:
    start = time.perf_counter()
    checking = [program, "check", EXAMPLES / "worked-cases.jsonl"]
    subprocess.run(checking, capture_output=True, check=True)
    return time.perf_counter() - start


def window(program: Path) -> float:
    start = time.perf_counter()
    with subprocess.Popen([program, "--examples"], stderr=subprocess.DEVNULL) as process:
        desktops.wait_for("the window", lambda: desktops.x11_window(process.pid, "Reviewer"), 0.02)
        seconds = time.perf_counter() - start
        time.sleep(1)  # for the examples to load, the first time
        desktops.press(process.pid, "Reviewer", "ctrl+q")
    return seconds


def main() -> None:
    with TemporaryDirectory() as folder, chdir(folder), desktops.screen():
        os.environ["REVIEWER_HOME"] = folder
        for measure in (window, command):
            # Alternate, so that both run under the same load. The first round warms the caches.
            rounds = [[measure(program) for program in PROGRAMS] for _ in range(1 + ROUNDS)][1:]
            frozen, installed = map(median, zip(*rounds, strict=True))
            print(
                f"{measure.__name__:8} bundle {frozen:.2f} s, environment {installed:.2f} s,"
                f" ratio {frozen / installed:.2f}"
            )


if __name__ == "__main__":
    main()
