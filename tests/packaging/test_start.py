import ast
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def start(script):
    return script("start")


@pytest.fixture
def steps(start, monkeypatch, tmp_path):
    """What the script would have done, in order."""
    steps = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.environ["PATH"])
    monkeypatch.setattr(
        start.Environment, "prepare", lambda _, dev: steps.append("dev" if dev else "app")
    )
    monkeypatch.setattr(start.system_packages, "provide_for_window", lambda _: steps.append("qt"))
    monkeypatch.setattr(start.system_packages, "provide_for_tests", lambda: steps.append("tools"))
    monkeypatch.setattr(start, "become", lambda command: steps.append(" ".join(command[1:])))
    return steps


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        ([], ["app", "qt", "-P -m reviewer --examples"]),
        (["a.jsonl"], ["app", "qt", "-P -m reviewer a.jsonl"]),
        (["check", "a.jsonl"], ["app", "-P -m reviewer check a.jsonl"]),
        (["--help"], ["app", "-P -m reviewer --help"]),
    ],
)
def test_only_the_window_asks_for_system_libraries(start, steps, tmp_path, args, expected):
    start.main(args)
    assert steps == expected
    assert Path.cwd() == tmp_path


def test_tests_run_in_the_checkout_with_the_callers_options(start, steps):
    start.main(["test", "-k", "fence"])
    assert steps == ["tools", "dev", "-m pytest -n 2 -k fence"]
    assert Path.cwd() == start.CHECKOUT


def test_tests_at_the_lower_bounds_leave_the_usual_environment_alone(start, steps, monkeypatch):
    monkeypatch.setattr(start, "become", steps.extend)
    start.main(["test", "--lowest", "-k", "fence"])
    assert Path(steps[2]).is_relative_to(start.CHECKOUT / "build" / "lowest")
    assert steps[3:] == ["-m", "pytest", "-n", "2", "-k", "fence"]


def test_lint_runs_every_tool_and_fails_if_one_does(start, steps, monkeypatch):
    def call(command, cwd):
        steps.append(Path(command[0]).name)
        return int(steps[-1] == "mypy")

    monkeypatch.setattr(subprocess, "call", call)
    assert start.main(["lint"]) == 1
    assert steps == ["dev", "ruff", "ruff", "mypy", "lint-imports"]


def test_an_old_python_gets_a_message(start, monkeypatch):
    ast.parse(Path(start.__file__).read_text("utf-8"), feature_version=(3, 6))
    with monkeypatch.context() as patch:
        patch.setattr(sys, "version_info", (3, 10, 0))
        with pytest.raises(SystemExit, match=r"needs Python 3\.11 or newer"):
            runpy.run_path(start.__file__)
