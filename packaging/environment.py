"""The checkout's virtual environment: made once, and refreshed only when it is out of date."""

import hashlib
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import system_packages

UNFINISHED = "unfinished"


class Environment:
    def __init__(self, checkout: Path, *, lowest: bool = False) -> None:
        """With `lowest`, a separate environment that has each dependency at its lower bound."""
        windows = sys.platform == "win32"
        self.checkout = checkout
        self.folder = checkout / ("build/lowest" if lowest else ".venv")
        self.scripts = self.folder / ("Scripts" if windows else "bin")
        self.python = self.scripts / ("python.exe" if windows else "python")
        self._lowest = lowest
        self._stamp = self.folder / "reviewer-install.txt"

    def prepare(self, *, dev: bool) -> None:
        """Install the checkout, editable, with the `dev` extra if asked for now or before."""
        try:
            stamp = self._read_stamp()
            dev = dev or "dev" in stamp
            extras = ["dev"] if dev else []
            if self.python.exists() and stamp == self._fingerprint() + extras:
                return
            print(f"Installing Reviewer into {self.folder} ...", file=sys.stderr, flush=True)
            if not self._has_pip():
                self._create()
            self._stamp.write_text(" ".join([UNFINISHED, *extras]), "ascii")
            # A killed pip can leave a package that looks installed and lacks files, and the
            # scripts in a moved environment still name the old Python.
            force = ["--force-reinstall"] if stamp and stamp[0] != self._place() else []
            pip = [str(self.python), "-m", "pip", "install", "--disable-pip-version-check"]
            pins = self._lower_bounds() if self._lowest else []
            self._run([*pip, "--quiet", *force, "--editable", ".[dev]" if dev else ".", *pins])
            self._stamp.write_text(" ".join(self._fingerprint() + extras), "ascii")
        except OSError as error:
            sys.exit(f"Cannot set up {self.folder}: {error}")

    def _lower_bounds(self) -> list[str]:
        """The product's dependencies, with each `>=` version as an exact one."""
        project = tomllib.loads((self.checkout / "pyproject.toml").read_text("utf-8"))["project"]
        return [re.sub(r"^([^;]*?)>=", r"\1==", each) for each in project["dependencies"]]

    def _read_stamp(self) -> list[str]:
        """The last install's fingerprint, or UNFINISHED, and then its extras."""
        return self._stamp.read_text("ascii", "replace").split() if self._stamp.is_file() else []

    def _fingerprint(self) -> list[str]:
        project = (self.checkout / "pyproject.toml").read_bytes()
        return [self._place(), hashlib.sha256(project).hexdigest()]

    def _place(self) -> str:
        """Changes when the checkout moves or the system's Python is replaced."""
        return hashlib.sha256(bytes(self.checkout) + bytes(self.python.resolve())).hexdigest()

    def _has_pip(self) -> bool:
        command = [str(self.python), "-m", "pip", "--version"]
        return self.python.exists() and subprocess.run(command, capture_output=True).returncode == 0

    def _create(self) -> None:
        system_packages.provide_venv()
        # venv cannot repair links to a Python that has gone; anything else it keeps.
        orphaned = self.python.is_symlink() and not self.python.exists()
        clear = ["--clear"] if orphaned else []
        self._run([sys.executable, "-m", "venv", *clear, str(self.folder)])

    def _run(self, command: list[str]) -> None:
        # Standard input and output may be carrying the data of `reviewer check`.
        if subprocess.call(command, cwd=self.checkout, stdin=subprocess.DEVNULL, stdout=sys.stderr):
            sys.exit(
                f"Set-up stopped because this command failed:\n\n    {' '.join(command)}\n\n"
                "Run the script again to retry."
            )
