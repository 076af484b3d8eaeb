"""A Wine prefix with a Windows Python, and a screen of its own to run programs on."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import desktops

PYTHON = r"C:\python\python.exe"
PYTHON_VERSION = "3.11"  # 3.12 aborts under Wine 8

_VARIABLES = {
    "WINEARCH": "win64",
    "WINEDEBUG": "-all",
    # No offers to download .NET or Gecko, no debugger that waits, no entries in the user's menus.
    "WINEDLLOVERRIDES": "mscoree=;mshtml=;winedbg.exe=d;winemenubuilder.exe=d",
    "LANG": "C.UTF-8",
}
# Libraries built with Rust need this function, which Wine 8 has only under its older name.
_RANDOM_BYTES = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"
# conda keeps these where PyInstaller does not look.
_PYTHON_DLLS = ["ffi-8.dll", "libexpat.dll", "libbz2.dll", "liblzma.dll", "zlib.dll"]


class Prefix:
    def __init__(self, folder: Path) -> None:
        self.drive = folder / "drive_c"
        self._folder = folder
        # Nothing else of this system's settings, such as PYTHONPATH or pip's, suits Windows.
        kept = {name: os.environ[name] for name in ("PATH", "HOME", "USER") if name in os.environ}
        self.variables = kept | _VARIABLES | {"WINEPREFIX": str(folder)}

    @contextmanager
    def running(self) -> Iterator[None]:
        """Everything that was started in the prefix ends with this."""
        import fcntl

        self._folder.mkdir(parents=True, exist_ok=True)
        with (self._folder / "in-use").open("w") as lock, desktops.screen():
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                sys.exit(f"Another run is using {self._folder}.")
            self.variables["DISPLAY"] = os.environ["DISPLAY"]
            self._quietly("wineserver", "--kill", check=False)  # left by a run that was killed
            try:
                # First and apart, or Wine's services would hold the first program's pipe open.
                self._quietly("wineserver", "--persistent")
                self._quietly("wineboot", "--init")
                if not (self.drive / "python").exists():
                    self._quietly("wine", "winecfg", "-v", "win10")
                    self._add_random_bytes()
                    self._add_python()
                yield
            finally:
                self._quietly("wineserver", "--kill", check=False)

    def run(self, *command: str | Path, cwd: Path, **variables: str) -> None:
        """Through a pipe, because Python there dies when its output is a Unix file."""
        with subprocess.Popen(
            ["wine", *command],
            cwd=cwd,
            env=self.variables | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as program:
            program.stdin.close()
            while said := program.stdout.read1():
                sys.stdout.buffer.write(said.replace(b"\r\n", b"\n"))
                sys.stdout.flush()
        if program.returncode:
            raise subprocess.CalledProcessError(program.returncode, command)

    def forget(self, program: str) -> None:
        """Remove what an interrupted test left of an installed program."""
        entry = rf"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\{program}"
        self._quietly("wine", "reg", "delete", entry, "/f", check=False)
        for folder in list(self.drive.glob(f"users/*/AppData/Local/**/{program}")):
            shutil.rmtree(folder, ignore_errors=True)

    def _add_random_bytes(self) -> None:
        exports = self._folder / "bcryptprimitives.def"
        exports.write_text(_RANDOM_BYTES, "ascii")
        library = self.drive / "windows/system32/bcryptprimitives.dll"
        link = ["ld", "-m", "i386pep", "--shared", "--entry", "0", "-o", library, exports]
        subprocess.run(link, check=True)

    def _add_python(self) -> None:
        if not shutil.which("micromamba"):
            sys.exit("Set-up needs micromamba on the PATH, to fetch a Python for Windows.")
        draft = self._folder / "python"
        shutil.rmtree(draft, ignore_errors=True)
        create = ["micromamba", "create", "--quiet", "--yes", "--prefix", draft]
        source = ["--platform", "win-64", "--override-channels", "--channel", "conda-forge"]
        subprocess.run([*create, *source, f"python={PYTHON_VERSION}"], check=True)
        for name in ("lib", "bin"):  # laid out for Linux, and `lib` would hide `Lib`
            shutil.rmtree(draft / name, ignore_errors=True)
        shutil.copy(draft / "LICENSE_PYTHON.txt", draft / "LICENSE.txt")
        for name in _PYTHON_DLLS:
            shutil.copy(draft / "Library/bin" / name, draft / "DLLs")
        self.run(draft / "python.exe", "-m", "ensurepip", cwd=self.drive)
        draft.rename(self.drive / "python")

    def _quietly(self, *command: str, check: bool = True) -> None:
        nowhere = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        subprocess.run(command, env=self.variables, check=check, **nowhere)
