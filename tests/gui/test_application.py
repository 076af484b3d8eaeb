"""The real program in a real window, which the offscreen platform of the other tests hides."""

import json
import os
import shutil
import subprocess
import time
from contextlib import contextmanager

import pytest

from tests.support import PROGRAM, ROOT, cli, write_lines

LINES = {"first": "Zoé\xa0says [Bo: 😀]\r", "second": " Ada reports [Bo: go] "}


@pytest.fixture
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        number = int(server.stdout.readline())
        yield os.environ | {"DISPLAY": f":{number}", "QT_QPA_PLATFORM": "xcb"}
        server.terminate()


@contextmanager
def window(display, *arguments):
    def xdotool(*words):
        done = subprocess.run(["xdotool", *words], env=display, capture_output=True, timeout=60)
        return done.stdout.decode().strip()

    with subprocess.Popen([*PROGRAM, *arguments], env=display, cwd=ROOT) as process:
        try:
            id = xdotool("search", "--sync", "--onlyvisible", "--name", "Reviewer$")
            xdotool("windowfocus", "--sync", id)
            time.sleep(1)  # nothing outside the program can tell when it has taken the focus
            yield xdotool
        finally:
            process.kill()


def decisions(workspace, wanted=None):
    for _ in range(300):
        items = json.loads(cli("export", "-w", workspace).out)["items"]
        found = {i["input"]["line"]: i["decision"]["verdict"] for i in items if i["decision"]}
        if wanted in (None, len(found)):
            break
        time.sleep(0.1)
    return found


def test_decisions_outlive_a_kill(display, tmp_path):
    workspace = tmp_path / "w.review"
    cli("import", write_lines(tmp_path / "f.jsonl", **LINES), "-w", workspace)
    with window(display, "-w", workspace) as xdotool:
        xdotool("key", "r", "a")
        decisions(workspace, 2)
    assert decisions(workspace) == {LINES["first"]: "reject", LINES["second"]: "accept"}
    cli("undo", "-w", workspace)
    assert decisions(workspace) == {LINES["first"]: "reject"}


def test_a_key_that_is_held_down_decides_once(display, tmp_path):
    workspace = tmp_path / "w.review"
    cli("import", write_lines(tmp_path / "f.jsonl", **LINES), "-w", workspace)
    with window(display, "-w", workspace) as xdotool:
        xdotool("keydown", "r", "sleep", "2", "keyup", "r")
        assert decisions(workspace, 1) == {LINES["first"]: "reject"}


def test_keys_typed_while_a_dialog_opens_decide_nothing_behind_it(display, tmp_path):
    workspace = tmp_path / "w.review"
    cli("import", write_lines(tmp_path / "f.jsonl", **LINES), "-w", workspace)
    with window(display, "-w", workspace) as xdotool:
        xdotool("key", "--delay", "0", "e", "f", "a", "r", "sleep", "1")
        assert decisions(workspace, 1) == {LINES["first"]: "escalate"}
