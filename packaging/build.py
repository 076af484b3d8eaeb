"""Build the packaged app for this system into dist/, and smoke-test what was built.

python3 packaging/build.py
"""

import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("The build needs Python 3.11 or newer.")

import argparse
import json
import re
import shutil
import subprocess
from pathlib import Path

import archives
import debian
import installer
import system_packages

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parent
BUILD, DIST = CHECKOUT / "build", CHECKOUT / "dist"
ENVIRONMENT = BUILD / "environment"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
ICON = BUILD / "work/reviewer/reviewer.ico"
PINS = HERE / "pins.txt"
# The last three are for the smoke test.
TOOLS = ["hatchling", "pyinstaller", "setuptools", "openpyxl", "psutil", "xlwt"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--freeze-only", action="store_true", help="stop at build/frozen")
    asked = parser.parse_args()
    if sys.platform == "win32" and not asked.freeze_only:
        installer.compiler()  # now, and not after minutes of work
    if sys.platform == "linux":
        system_packages.provide_for_build()
    # A package appears in dist/ only once it has passed.
    staged = BUILD / "packages"
    frozen, work, unpacked = BUILD / "frozen", BUILD / "work", BUILD / "unpacked"
    for folder in (ENVIRONMENT, staged, frozen, work, unpacked):
        shutil.rmtree(folder, ignore_errors=True)
    version = install(staged).name.split("-")[1]

    say("Freezing")
    options = ["--log-level", "WARN", "--distpath", frozen, "--workpath", work]
    # -P, so that `reviewer` is the installed wheel and not the checkout.
    run(PYTHON, "-P", "-m", "PyInstaller", *options, HERE / "reviewer.spec")
    bundle = frozen / ("Reviewer.app" if sys.platform == "darwin" else "reviewer")
    if asked.freeze_only:
        return

    say("Packing")
    packages = [archives.pack(bundle, version, staged)]
    if sys.platform == "linux":
        packages.append(debian.pack(bundle, version, staged))

    for number, package in enumerate(packages):
        say(f"Testing {package.name}")
        # Users' folders have spaces and accents in their names.
        programs = archives.unpack(package, unpacked / f"café {number}")
        run(PYTHON, HERE / "smoke.py", "--expect-version", version, *programs)
    if sys.platform == "win32":
        say("Making and testing the installer")
        setup = installer.pack(bundle, version, staged, ICON)
        run(PYTHON, HERE / "installer_smoke.py", setup, installer.pack_older(work))

    DIST.mkdir(exist_ok=True)
    say("Built")
    for file in sorted(staged.iterdir()):
        kept = file.replace(DIST / file.name)
        print(f"{kept.stat().st_size / 1e6:6.1f} MB  {kept.relative_to(CHECKOUT)}")


def install(folder: Path) -> Path:
    """Make the wheel, and an environment that holds it. The bundle is frozen from that."""
    say("Making the environment")
    system_packages.provide_venv()
    run(sys.executable, "-m", "venv", ENVIRONMENT)
    pip = [PYTHON, "-m", "pip", "--disable-pip-version-check"]
    run(*pip, "install", "--quiet", "--constraint", PINS, *TOOLS)
    run(PYTHON, "-P", "-m", "hatchling", "build", "--target", "wheel", "--directory", folder)
    (wheel,) = folder.glob("*.whl")
    run(*pip, "install", "--quiet", "--constraint", PINS, wheel)
    installed = json.loads(subprocess.check_output([*pip, "list", "--format", "json"]))
    if loose := unpinned([package["name"] for package in installed]):
        sys.exit(f"{PINS} has no version for: {', '.join(loose)}")
    return wheel


def unpinned(names: list[str]) -> list[str]:
    pinned = re.findall(r"(?m)^([\w.-]+)==", PINS.read_text("utf-8"))
    known = {_normal(name) for name in (*pinned, "pip", "reviewer")}
    return [name for name in names if _normal(name) not in known]


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def say(step: str) -> None:
    print(f"\n== {step}", flush=True)


def run(*command: str | Path) -> None:
    subprocess.run(command, cwd=CHECKOUT, stdin=subprocess.DEVNULL, check=True)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        failed = " ".join(map(str, error.cmd))[:300]
        sys.exit(f"The build stopped because this command failed:\n\n    {failed}")
    except KeyboardInterrupt:
        sys.exit(130)
