"""The decisions of the installer and of the Wine script. installer_smoke.py tests the result."""

import shutil
import subprocess
from types import SimpleNamespace

import pytest

from tests.support import ROOT


@pytest.mark.skipif(not shutil.which("makensis"), reason="needs NSIS")
def test_the_installer_compiles_and_does_not_ask_for_an_administrator(script, tmp_path):
    (bundle := tmp_path / "café 1" / "_internal").mkdir(parents=True)
    (bundle / "zoë $1.txt").touch()
    setup = script("installer").pack(bundle.parent, "1.2rc1", tmp_path)
    assert setup.name == "reviewer-1.2rc1-setup.exe"
    assert b'level="asInvoker"' in setup.read_bytes()


@pytest.mark.parametrize(
    ("arguments", "steps", "for_pytest"),
    [
        ("", ["tests", "kills", "build", "smoke"], []),
        ("smoke --prefix p build", ["build", "smoke"], []),
        ("tests -- tests/cli -k build", ["tests"], ["tests/cli", "-k", "build"]),
    ],
)
def test_steps_can_be_chosen(script, arguments, steps, for_pytest):
    asked = script("wine").parse(arguments.split())
    assert (asked.steps, asked.for_pytest) == (steps, for_pytest)


@pytest.mark.parametrize(
    ("failing", "run"),
    [
        (None, ["prepare", "tests", "kills", "build", "smoke"]),
        ("tests", ["prepare", "tests", "kills", "build", "smoke"]),
        ("build", ["prepare", "tests", "kills", "build"]),
        ("prepare", ["prepare"]),
    ],
)
def test_a_failed_step_stops_only_those_that_need_it(script, failing, run):
    wine, seen = script("wine"), []

    def step(name):
        seen.append(name)
        if name == failing:
            raise subprocess.CalledProcessError(1, name)

    steps = {name: lambda name=name: step(name) for name in ("prepare", *wine.STEPS)}
    status = wine.attempt(SimpleNamespace(**steps), wine.STEPS)
    assert (seen, status) == (run, 1 if failing else 0)


def test_wine_gets_an_older_qt_and_the_other_pins_as_they_are(script):
    pins = (ROOT / "packaging/pins.txt").read_text("utf-8")
    changed = set(pins.splitlines()) - set(script("wine").with_older_pins(pins).splitlines())
    assert {line.partition("==")[0] for line in changed} == {"PySide6_Essentials", "shiboken6"}
