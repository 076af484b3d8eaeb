"""Install, upgrade, use and remove Reviewer on Windows, in the account that runs this.

build\\environment\\Scripts\\python packaging\\installer_smoke.py SETUP OLDER_SETUP
"""

import argparse
import os
import shutil
import subprocess
import sys
import winreg
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import desktops
import smoke
from desktops import PATIENCE_SECONDS, press, wait_for
from smoke import expect

ENTRY = r"Software\Microsoft\Windows\CurrentVersion\Uninstall\Reviewer"
FILE_TYPE = r"Software\Classes\.review"
USUAL_FOLDER = Path(os.environ["LOCALAPPDATA"], "Programs", "Reviewer")
USER_DATA = Path(os.environ["LOCALAPPDATA"], "Reviewer")
SHORTCUT = Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/Reviewer.lnk")
IN_USE = 3


def exercise(setup: Path, older: Path, folder: Path) -> None:
    version = setup.name.split("-")[1]
    expect(install(older), 0, "an older version installs silently")
    expect(registered(ENTRY, "InstallLocation"), str(USUAL_FOLDER), "it is in the user's folder")
    expect(install(older, folder), 0, "it installs in another folder")
    expect(USUAL_FOLDER.exists(), False, "the first folder is gone")

    (note := folder / "_internal" / "mine.txt").write_bytes(b"a user's file")
    expect(install(setup), 0, "the upgrade installs")
    expect(registered(ENTRY, "DisplayVersion"), version, "the list of programs has the new version")
    expect(list(folder.rglob("dropped")), [], "no file of the older version is left")
    program, windowed = folder / "reviewer-cli.exe", folder / "Reviewer.exe"
    test = [sys.executable, smoke.__file__, "--expect-version", version, program, windowed]
    subprocess.run(test, check=True)

    workspace = folder / "café week.review"
    for command in (["import", smoke.EXAMPLES], ["decide", "reject", "--cause", "other-verb"]):
        subprocess.run([program, *command, "-w", workspace], check=True, capture_output=True)
    os.startfile(SHORTCUT)
    with_window_open("Reviewer", "the Start menu entry", setup, folder)
    # By hand, because Wine's shell does not look at a user's own file types.
    opening = registered(rf"Software\Classes\{registered(FILE_TYPE)}\shell\open\command")
    subprocess.Popen(opening.replace("%1", str(workspace)))
    with_window_open(f"{workspace.stem} – Reviewer", "the .review type", setup, folder)

    kept = files_in(USER_DATA) | {path: path.read_bytes() for path in (note, workspace)}
    kinds = {path.suffix for path in files_in(USER_DATA)}
    expect({".json", ".jsonl"} <= kinds, True, "there are settings and backups")
    uninstall()
    wait_for("the uninstaller to end", lambda: not (folder / "uninstall.exe").exists())
    left = files_in(USER_DATA) | files_in(folder)
    expect(sorted(left), sorted(kept), "removing it leaves the user's files, and no others")
    expect(left == kept, True, "they are unchanged")
    expect((SHORTCUT.exists(), registered(FILE_TYPE)), (False, None), "its entries are gone")


def with_window_open(title: str, opener: str, setup: Path, folder: Path) -> None:
    pid = wait_for(f"{opener} to open the window", lambda: desktops.owner_on_windows(title))
    try:
        before = set(folder.rglob("*"))
        expect(install(setup), IN_USE, f"{opener} opens the window, and Setup then stops")
        expect(uninstall_in_place(folder), IN_USE, "so does the uninstaller")
        expect(before - set(folder.rglob("*")), set(), "neither removes a file")
    finally:
        press(pid, title, "ctrl+q")
        wait_for("the window to end", lambda: is_writable(folder / "Reviewer.exe"))


def install(setup: Path, folder: Path | None = None) -> int:
    # As one line, because NSIS wants the folder last and without quotes.
    command = f'"{setup}" /S' + (f" /D={folder}" if folder else "")
    return subprocess.call(command, timeout=5 * PATIENCE_SECONDS)


def uninstall_in_place(folder: Path) -> int:
    """Otherwise the uninstaller starts a copy of itself, whose exit status nobody gets."""
    return subprocess.call(f'"{folder / "uninstall.exe"}" /S _?={folder}', timeout=PATIENCE_SECONDS)


def uninstall() -> None:
    if command := registered(ENTRY, "QuietUninstallString"):
        subprocess.run(command, check=True)
        wait_for("it to leave the list of programs", lambda: not registered(ENTRY, "DisplayName"))


def registered(key: str, name: str = "") -> str | None:
    with suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, key) as opened:
        return winreg.QueryValueEx(opened, name)[0]
    return None


def files_in(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def is_writable(program: Path) -> bool:
    with suppress(PermissionError), program.open("r+b"):
        return True
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("setup", type=Path)
    parser.add_argument("older", type=Path, help="made by installer.pack_older")
    asked = parser.parse_args()
    if registered(ENTRY, "DisplayName") or USER_DATA.exists():
        sys.exit("This test installs and removes Reviewer. Use an account that has never had it.")
    os.environ.pop("REVIEWER_HOME", None)
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        try:
            exercise(asked.setup.resolve(), asked.older.resolve(), Path(scratch, "café 1"))
        finally:
            uninstall()
            shutil.rmtree(USER_DATA, ignore_errors=True)
    print("The installer's smoke test passed.")


if __name__ == "__main__":
    main()
