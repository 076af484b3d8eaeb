"""Whether a folder is on another machine, where SQLite's write-ahead log is not safe."""

import re
import sys
from pathlib import Path

_REMOTE = re.compile(
    r"nfs\d?|cifs|smb\w*|afpfs|webdav|davfs|afs|9p|ceph|lustre|gpfs|vboxsf|virtiofs|drvfs"
    r"|fuse\.(sshfs|glusterfs|rclone|gvfsd-fuse|s3fs|vmhgfs-fuse)"
)
_DRIVE_REMOTE = 4


def is_remote(folder: Path) -> bool:
    if sys.platform == "win32":
        import ctypes

        drive_type: int = ctypes.windll.kernel32.GetDriveTypeW(folder.anchor)
        return folder.anchor.startswith("\\\\") or drive_type == _DRIVE_REMOTE
    holding = [(point, kind) for point, kind in _mounts() if folder.is_relative_to(point)]
    # The deepest mount counts, and of several on one point the last.
    holding.sort(key=lambda mount: len(mount[0]))
    return bool(holding and _REMOTE.fullmatch(holding[-1][1]))


def _mounts() -> list[tuple[str, str]]:
    """Each mount point with its kind of file system."""
    try:
        if sys.platform == "darwin":
            import subprocess

            table = subprocess.run(["/sbin/mount"], capture_output=True, text=True).stdout
            return re.findall(r" on (.+) \((\w+)", table)
        table = Path("/proc/self/mounts").read_text(errors="surrogateescape")
    except OSError:
        return []
    mounts = re.findall(r"^\S+ (\S+) (\S+)", table, re.MULTILINE)
    return [(point.replace("\\040", " "), kind) for point, kind in mounts]
