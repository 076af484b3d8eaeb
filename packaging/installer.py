"""The bundle as a Windows installer. NSIS makes it, on Windows or on Linux."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

SCRIPT = Path(__file__).resolve().parent / "windows" / "reviewer.nsi"
TARGET = "x86-unicode"  # all that NSIS's own release can make; the program inside is 64-bit


def compiler() -> str:
    """NSIS does not add itself to the PATH."""
    usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
    found = shutil.which("makensis") or shutil.which("makensis", path=usual)
    return found or sys.exit("The installer needs NSIS 3. Install it, and run the build again.")


def pack(
    bundle: Path, version: str, folder: Path, icon: Path | None = None, target: str = TARGET
) -> Path:
    setup = folder / f"reviewer-{version}-setup.exe"
    size = sum(path.stat().st_size for path in bundle.rglob("*") if path.is_file())
    with TemporaryDirectory() as scratch:
        removals = Path(scratch, "removals.nsh")
        removals.write_text("\n".join(_removals(bundle)), "utf-8")
        values = {
            "TARGET": target,
            "VERSION": version,
            "NUMBERS": ".".join([*re.findall(r"\d+", version), "0", "0", "0"][:4]),
            "KIBIBYTES": size // 1024,
            "BUNDLE": bundle.resolve(),
            "REMOVALS": removals,
            "OUTPUT": setup.resolve(),
            **({"ICON": icon.resolve()} if icon else {}),
        }
        defined = [f"-D{name}={value}" for name, value in values.items()]
        subprocess.run([compiler(), "-V2", "-WX", *defined, SCRIPT], check=True)
    return setup


def pack_older(folder: Path, target: str = TARGET) -> Path:
    """An installer for the smoke test to upgrade from. It has a file that no later one has."""
    with TemporaryDirectory() as scratch:
        for name in ("Reviewer.exe", "_internal/dropped/since.dll"):
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).write_bytes(b"older")
        return pack(Path(scratch), "0.0.1", folder, target=target)


def _removals(bundle: Path) -> list[str]:
    """In reverse order, so that a folder comes after what it holds."""
    lines = []
    for path in sorted(bundle.rglob("*"), reverse=True):
        name = str(PureWindowsPath(path.relative_to(bundle))).replace("$", "$$")
        lines.append(f'{"RMDir" if path.is_dir() else "Delete"} "$INSTDIR\\{name}"')
    return lines
