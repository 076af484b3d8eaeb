"""Packing the bundle as an archive, and unpacking any package for the smoke test."""

import platform
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path


def pack(bundle: Path, version: str, folder: Path) -> Path:
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    stem = folder / f"reviewer-{version}-{system}-{platform.machine().lower()}"
    if sys.platform == "win32":
        return Path(shutil.make_archive(str(stem), "zip", bundle.parent, bundle.name))
    if sys.platform == "darwin":  # ditto keeps the links and attributes that the signature covers
        subprocess.run(["ditto", "-c", "-k", "--keepParent", bundle, f"{stem}.zip"], check=True)
        return Path(f"{stem}.zip")
    with tarfile.open(f"{stem}.tar.gz", "w:gz", compresslevel=6) as archive:
        archive.add(bundle, bundle.name, filter=_for_anyone)
    return Path(f"{stem}.tar.gz")


def _for_anyone(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid, member.gid, member.uname, member.gname = 0, 0, "root", "root"
    member.mode = 0o755 if member.mode & 0o100 else 0o644
    return member


def unpack(package: Path, folder: Path) -> list[Path]:
    """Returns the command-line program, then the window's program if it is a separate one."""
    folder.mkdir(parents=True)
    if package.suffix == ".deb":
        subprocess.run(["dpkg-deb", "--extract", package, folder], check=True)
        return [folder / "usr/bin/reviewer"]
    if sys.platform == "win32":
        shutil.unpack_archive(package, folder)
        return [folder / "reviewer/reviewer-cli.exe", folder / "reviewer/Reviewer.exe"]
    if sys.platform == "darwin":
        subprocess.run(["ditto", "-x", "-k", package, folder], check=True)
        return [folder / "Reviewer.app/Contents/MacOS/reviewer"]
    subprocess.run(["tar", "-xf", package, "-C", folder], check=True)
    return [folder / "reviewer/reviewer"]
