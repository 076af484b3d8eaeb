"""Whether a folder is on another machine, where SQLite's write-ahead log is not safe."""

import os
import re
import sys
from pathlib import Path
from typing import NamedTuple

_REMOTE = re.compile(
    r"nfs\d?|cifs|smb\w*|afpfs|webdav|davfs|afs|9p|ceph|lustre|gpfs|vboxsf|virtiofs|drvfs"
    r"|fuse\.(sshfs|glusterfs|rclone|gvfsd-fuse|s3fs|vmhgfs-fuse)"
)
_NO_SHARED_LOCKS = re.compile(r"webdav|davfs|vboxsf|fuse\.(sshfs|rclone|gvfsd-fuse|s3fs)")
_LOCAL_LOCKS = {"nolock", "nolocks", "locallocks", "nobrl", "local_lock=all", "local_lock=posix"}
_DRIVE_REMOTE = 4
MOUNT_TABLE = Path("/proc/self/mounts")


class _Mount(NamedTuple):
    point: str
    kind: str
    options: str


def is_remote(folder: Path) -> bool:
    if sys.platform == "win32":
        import ctypes

        drive_type: int = ctypes.windll.kernel32.GetDriveTypeW(folder.anchor)
        return folder.anchor.startswith("\\\\") or drive_type == _DRIVE_REMOTE
    return bool(_REMOTE.fullmatch(_mount_of(folder).kind))


def shares_locks(folder: Path) -> bool:
    """False where a lock is known to keep out only programs on this machine."""
    _, kind, options = _mount_of(folder)
    return not _NO_SHARED_LOCKS.fullmatch(kind) and _LOCAL_LOCKS.isdisjoint(
        re.split(", ?", options)
    )


def _mount_of(folder: Path) -> _Mount:
    holding = [mount for mount in _mounts() if folder.is_relative_to(mount.point)]
    # The deepest mount counts, and of several on one point the last.
    return max(reversed(holding), key=lambda mount: len(mount.point), default=_Mount("", "", ""))


def _mounts() -> list[_Mount]:
    try:
        if sys.platform == "darwin":
            import subprocess

            table = os.fsdecode(subprocess.run(["/sbin/mount"], capture_output=True).stdout)
            return [_Mount(*found) for found in re.findall(r" on (.+) \((\w+)(.*)\)", table)]
        table = os.fsdecode(MOUNT_TABLE.read_bytes())
    except OSError:
        return []
    return [
        _Mount(re.sub(r"\\([0-7]{3})", lambda octal: chr(int(octal[1], 8)), point), kind, options)
        for point, kind, options in re.findall(r"(?m)^[^ ]+ ([^ ]+) ([^ ]+) ([^ ]+)", table)
    ]
