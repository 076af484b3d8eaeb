"""Set up this checkout, then run Reviewer, its tests or its linters.

python3 packaging/start.py                       open the window on the examples
python3 packaging/start.py ARGS                  run `reviewer ARGS`
python3 packaging/start.py test [PYTEST ARGS]    run the tests
python3 packaging/start.py test --lowest [...]   run them with the oldest dependencies allowed
python3 packaging/start.py lint                  check style, types and import rules
"""

import sys

# This file keeps to syntax that Python 3.6 parses, so that an old Python gets this far.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(
        f"Reviewer needs Python 3.11 or newer, and this is {sys.version.split()[0]}.\n"
        "Install a newer one and run this script with it, for example:\n\n"
        f"    python3.11 {sys.argv[0]}"
    )

import os
import subprocess
from pathlib import Path
from typing import NoReturn

import system_packages
from environment import Environment

CHECKOUT = Path(__file__).resolve().parents[1]
LINTERS = [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]]


def main(args: list[str]) -> int:
    environment = Environment(CHECKOUT)
    if args[:1] == ["lint"]:
        return lint(environment)
    if args[:2] == ["test", "--lowest"]:
        return test(Environment(CHECKOUT, lowest=True), args[2:])
    if args[:1] == ["test"]:
        return test(environment, args[1:])
    return launch(environment, args or ["--examples"])


def lint(environment: Environment) -> int:
    environment.prepare(dev=True)
    failed = []
    for tool, *options in LINTERS:
        print("$", tool, *options, flush=True)
        if subprocess.call([str(environment.scripts / tool), *options], cwd=CHECKOUT):
            failed.append(" ".join([tool, *options]))
    if failed:
        print("Failed:", ", ".join(failed), file=sys.stderr)
    return 1 if failed else 0


def test(environment: Environment, args: list[str]) -> int:
    system_packages.provide_for_tests()
    environment.prepare(dev=True)
    os.chdir(CHECKOUT)
    os.environ["PATH"] = os.pathsep.join([str(environment.scripts), *os.get_exec_path()])
    # The caller's options come last and so win: `-n 0` runs in one process.
    become([str(environment.python), "-m", "pytest", "-n", "2", *args])


def launch(environment: Environment, args: list[str]) -> int:
    # First, so that the command line works even where the window cannot.
    environment.prepare(dev=False)
    if opens_window(args):
        system_packages.provide_for_window(environment.scripts)
    # -P: a file such as csv.py in the user's folder must not shadow a module.
    become([str(environment.python), "-P", "-m", "reviewer", *args])


def opens_window(args: list[str]) -> bool:
    """False for help and for commands such as `check`, which need no system library."""
    if {"-h", "--help", "--version"} & set(args):
        return False
    is_command = args[0].isalpha() and not Path(args[0]).is_file()
    return not is_command


def become(command: list[str]) -> NoReturn:
    """Hand this process over, so that signals and the exit status are the command's own."""
    if sys.platform == "win32":  # exec there returns to the shell at once
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
