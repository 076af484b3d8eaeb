"""Test and build Reviewer for Windows, on Linux, under Wine.

python3 packaging/wine.py                          every step
python3 packaging/wine.py build smoke              some steps
python3 packaging/wine.py tests -- tests/cli -x    with arguments for pytest
"""

import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("This script needs Python 3.11 or newer.")

import argparse
import re
import shutil
import signal
import subprocess
import time
import tomllib
from pathlib import Path

import build
import installer
import system_packages
from wine_prefix import PYTHON, PYTHON_VERSION, Prefix

RESULTS = build.BUILD / "wine"
STEPS = ["tests", "kills", "build", "smoke"]
# Later versions need what Wine 8 lacks: Windows' own ICU, and C's functions on complex numbers.
OLDER_PINS = {
    "PySide6_Essentials": "6.8.3",
    "shiboken6": "6.8.3",
    "numpy": "1.26.4",
    "scipy": "1.11.4",  # only tests use these
}
# pip picks dependencies for the system that it runs on, whatever --platform says.
_WINDOWS_ONLY = ["colorama", "pefile", "pywin32-ctypes"]
_TARGET = "amd64-unicode"  # without its 32-bit half, Wine cannot start NSIS's usual program
_FONTS = "/usr/share/fonts/truetype/dejavu"
_LINTERS = re.compile("mypy|ruff|types-")
_VARIABLES = {
    "PIP_NO_INDEX": "1",
    "PIP_FIND_LINKS": r"C:\wheels",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
}
# Qt asks Windows for its accent colour in a way that aborts under Wine. Only Wine's build has this.
_WITHOUT_THEME = """\
import sys
if sys.executable.endswith("Reviewer.exe"):
    from PySide6.QtGui import QGuiApplication
    QGuiApplication.setDesktopSettingsAware(False)
"""


class Steps:
    """They work on a copy of the checkout on drive C, so editing it meanwhile is safe."""

    def __init__(self, prefix: Prefix, for_pytest: list[str]) -> None:
        self._prefix, self._for_pytest = prefix, for_pytest
        self._copy = prefix.drive / "reviewer"
        self._pins = prefix.drive / "pins.txt"

    def prepare(self) -> None:
        shutil.rmtree(self._copy, ignore_errors=True)
        left_out = shutil.ignore_patterns(".git", ".venv", ".*_cache", "build", "dist")
        shutil.copytree(build.CHECKOUT, self._copy, ignore=left_out)
        shared = self._prefix.drive / "shared"
        shared.unlink(missing_ok=True)
        shared.symlink_to(build.CHECKOUT.parent / "shared")
        self._pins.write_text(with_older_pins(build.PINS.read_text("utf-8")), "utf-8")
        self._install(self._pins)
        shutil.copytree(_FONTS, self._prefix.drive / "windows/Fonts", dirs_exist_ok=True)

    def tests(self) -> None:
        self._python("-m", "pytest", *self._for_pytest)

    def kills(self) -> None:
        self._python("-m", "tests.benchmarks.kills", "70")

    def build(self) -> None:
        for old in RESULTS.glob("*-setup.exe"):
            old.unlink()
        shutil.copy(self._pins, self._copy / "packaging")
        start = self._copy / "packaging/frozen_main.py"
        start.write_text(_WITHOUT_THEME + start.read_text("utf-8"), "utf-8")
        self._python("packaging/build.py", "--freeze-only")
        (wheel,) = (self._copy / "build/packages").glob("*.whl")
        bundle, version = self._copy / "build/frozen/reviewer", wheel.name.split("-")[1]
        icon = self._copy / build.ICON.relative_to(build.CHECKOUT)
        setup = installer.pack(bundle, version, RESULTS, icon, _TARGET)
        print(f"{setup.stat().st_size / 1e6:.1f} MB  {setup}")

    def smoke(self) -> None:
        setup = next(RESULTS.glob("*-setup.exe"), None)
        if not setup:
            sys.exit(f"There is no installer in {RESULTS}. Run the build step first.")
        shutil.copy(setup, self._copy)
        older = installer.pack_older(self._copy, _TARGET)
        self._prefix.forget("Reviewer")
        self._python("packaging/installer_smoke.py", setup.name, older.name)

    def _install(self, pins: Path) -> None:
        """Again only when the dependencies or their pins have changed."""
        project = tomllib.loads((self._copy / "pyproject.toml").read_text("utf-8"))["project"]
        dev = [each for each in project["optional-dependencies"]["dev"] if not _LINTERS.match(each)]
        needs = [*project["dependencies"], *dev, *build.TOOLS, *_WINDOWS_ONLY, "editables"]
        stamp = self._prefix.drive / "python/installed.txt"
        wanted = "\n".join([*needs, pins.read_text("utf-8")])
        if stamp.is_file() and stamp.read_text("utf-8") == wanted:
            return
        for_windows = ["--platform", "win_amd64", "--python-version", PYTHON_VERSION]
        options = ["--quiet", "--only-binary", ":all:", "--constraint", pins, *for_windows]
        system_packages.provide_venv()
        fetcher = self._prefix.drive.parent / "pip"  # the system's Python may have no pip
        build.run(sys.executable, "-m", "venv", "--clear", fetcher)
        wheels = self._prefix.drive / "wheels"
        build.run(fetcher / "bin/pip", "download", *options, "--dest", wheels, *needs)
        pip = ["-m", "pip", "install", "--quiet", "--no-warn-script-location"]
        self._python(*pip, "--no-compile", "--constraint", r"C:\pins.txt", *needs)
        self._python(*pip, "--no-deps", "--no-build-isolation", "--editable", ".")
        stamp.write_text(wanted, "utf-8")

    def _python(self, *arguments: str) -> None:
        self._prefix.run(PYTHON, "-u", *arguments, cwd=self._copy, **_VARIABLES)


def with_older_pins(pins: str) -> str:
    kept = [line for line in pins.splitlines() if line.partition("==")[0] not in OLDER_PINS]
    return "\n".join([*kept, *map("==".join, OLDER_PINS.items())])


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("steps", nargs="*", metavar="STEP", help=f"default: {' '.join(STEPS)}")
    parser.add_argument(
        "--prefix",
        type=Path,
        default=RESULTS / "prefix",
        help="the Wine prefix to make or reuse; default: build/wine/prefix",
    )
    end = arguments.index("--") if "--" in arguments else len(arguments)
    asked = parser.parse_intermixed_args(arguments[:end])
    if unknown := set(asked.steps) - set(STEPS):
        parser.error(f"there is no step {min(unknown)}. Choose from {', '.join(STEPS)}.")
    asked.steps = [step for step in STEPS if step in asked.steps or not asked.steps]
    asked.for_pytest = arguments[end + 1 :]
    return asked


def attempt(steps: Steps, names: list[str]) -> int:
    """A failed step stops only the steps that need it. Returns the exit status."""
    failed, summary = [], []
    for name in ("prepare", *names):
        if "prepare" in failed or (name == "smoke" and "build" in failed):
            summary.append(f"{name:8} not run")
            continue
        build.say(name.capitalize())
        start = time.monotonic()
        try:
            getattr(steps, name)()
        except subprocess.CalledProcessError:
            failed.append(name)
        outcome = "FAILED" if name in failed else "passed"
        summary.append(f"{name:8} {outcome} in {time.monotonic() - start:.0f} s")
    build.say("Under Wine")
    print(*summary, sep="\n")
    return 1 if failed else 0


def main() -> int:
    asked = parse(sys.argv[1:])
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that Wine is stopped too
    system_packages.provide_for_wine()
    RESULTS.mkdir(parents=True, exist_ok=True)
    prefix = Prefix(asked.prefix.resolve())
    with prefix.running():
        return attempt(Steps(prefix, asked.for_pytest), asked.steps)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as error:
        failed = " ".join(map(str, error.cmd))[:300]
        sys.exit(f"Set-up stopped because this command failed:\n\n    {failed}")
    except KeyboardInterrupt:
        sys.exit(130)
