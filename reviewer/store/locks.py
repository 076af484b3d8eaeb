"""File locks: waiting for them, holding them, and the network folders where they do not work."""

import os
import re
import secrets
import struct
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import apsw

from reviewer.model.errors import StorageError

LOCK_TIMEOUT_SECONDS = 10.0
_waiting = threading.local()

# For their places, see https://sqlite.org/walformat.html and /fileformat.html#the_lock_byte_page
_SQLITE_LOCKS = {"": (0x40000002, 510), "-shm": (128, 1)}
_IS_LINUX = sys.platform == "linux"
_mutex = threading.Lock()
_open_locks: dict[tuple[int, int], "OpenLocks"] = {}

# Any program can serve a FUSE mount, and WebDAV and bucket mounts do not name themselves. So only
# those known to lie on a local disk count as local; `fuseblk` always does.
_LOCAL_FUSE = (
    "bindfs|cryfs|encfs|fuse-overlayfs|gocryptfs|mergerfs|ntfs-3g|securefs|unionfs(-fuse)?"
)
_FUSE = rf"(osx|mac)?fuse(fs)?|fuse\.(?!({_LOCAL_FUSE})$).*"
_REMOTE = re.compile(
    rf"nfs\d?|cifs|smb\w*|afpfs|webdav|davfs|afs|9p|ceph|lustre|gpfs|vboxsf|virtiofs|drvfs|{_FUSE}"
)
_NO_SHARED_LOCKS = re.compile(
    rf"webdav|davfs|vboxsf|(?!fuse\.(glusterfs|ceph|ceph-fuse|vmhgfs-fuse)$)({_FUSE})"
)
_LOCAL_LOCKS = {"nolock", "nolocks", "locallocks", "nobrl", "local_lock=all", "local_lock=posix"}
_DRIVE_REMOTE = 4
MOUNT_TABLE = Path("/proc/self/mounts")


def uri_of(path: Path) -> str:
    return path.as_uri().replace("file://", "file:////", path.drive[:2] == "\\\\")


def wait_for_lock(attempts: int) -> bool:
    if not attempts:
        _waiting.since = time.monotonic()
    # SQLite's own back-off sleeps so long that a decision would miss the gaps in an import.
    time.sleep(0.0002 if attempts < 1000 else 0.002)
    return bool(time.monotonic() - _waiting.since < LOCK_TIMEOUT_SECONDS)


@contextmanager
def new_owner(workspace: Path) -> Iterator[str]:
    """A name for an import, with a lock beside the workspace that proves it is still running."""
    owner = secrets.token_hex(8)
    path = _lock_file(workspace, owner)
    try:
        lock = _lock_with_sqlite(path, apsw.SQLITE_OPEN_CREATE)
    except apsw.Error as error:
        raise StorageError(f"{workspace}: its folder is read-only or full.") from error
    try:
        yield owner
    finally:
        lock.close()
        with suppress(OSError):
            path.unlink()


@contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """Wait until no other thread or program is inside."""
    try:
        lock = _lock_with_sqlite(path, apsw.SQLITE_OPEN_CREATE, wait=True)
    except apsw.Error as error:
        raise StorageError(f"{path.parent} is in use, read-only or full.") from error
    with closing(lock):
        yield


def owner_has_ended(workspace: Path, owner: str) -> bool:
    path = _lock_file(workspace, owner)
    if not owner.isalnum() or not path.exists():
        return True
    try:
        _lock_with_sqlite(path, 0).close()
    except apsw.Error:
        return False
    with suppress(OSError):
        path.unlink()
    return True


def _lock_file(workspace: Path, owner: str) -> Path:
    return Path(f"{workspace}-import-{owner}")


def _lock_with_sqlite(path: Path, flags: int, *, wait: bool = False) -> apsw.Connection:
    """SQLite can lock a file on every platform and between threads, until its holder dies."""
    flags |= apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_URI
    connection = apsw.Connection(uri_of(path), flags)
    connection.set_busy_handler(wait_for_lock if wait else None)
    try:
        connection.execute("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE").fetchall()
    except apsw.Error:
        connection.close()
        raise
    return connection


class OpenLocks:
    """The locks that tell other programs that a workspace is open, safe from being dropped.

    POSIX drops all of a process's locks on a file when it closes any handle on it, as a file
    dialog does to learn a file's type. The next program to close the workspace would then delete
    the log that this one is still writing. Linux has locks that belong to one handle, so SQLite's
    two are repeated with those. Windows locks already work so, and macOS runs its dialogs out of
    process. All of a process's connections to a workspace share one of these.
    """

    def __init__(self, identity: tuple[int, int]) -> None:
        self._identity = identity
        self._connections = 0
        self._handles: dict[str, int] = {}

    @classmethod
    def join(cls, path: Path) -> "OpenLocks":
        status = path.stat()
        with _mutex:
            identity = status.st_dev, status.st_ino
            shared = _open_locks.setdefault(identity, cls(identity))
            shared._connections += 1
        return shared

    def hold(self, path: Path) -> None:
        """For a workspace whose write-ahead log is in use."""
        with _mutex, suppress(OSError):  # a file system without such locks still has SQLite's
            for suffix in _SQLITE_LOCKS.keys() - self._handles.keys() if _IS_LINUX else ():
                self._handles[suffix] = os.open(f"{path}{suffix}", os.O_RDONLY)
                _lock_range(self._handles[suffix], _SQLITE_LOCKS[suffix], held=True)

    def leave(self, close: Callable[[], None]) -> None:
        with _mutex:
            self._connections -= 1
            handles = {} if self._connections else self._handles
            for suffix, handle in handles.items():  # or SQLite could not remove the log
                with suppress(OSError):
                    _lock_range(handle, _SQLITE_LOCKS[suffix], held=False)
            try:
                close()
            finally:
                for handle in handles.values():
                    os.close(handle)
                if not self._connections:
                    del _open_locks[self._identity]


def _lock_range(handle: int, span: tuple[int, int], *, held: bool) -> None:
    if sys.platform == "linux":
        import fcntl

        kind = fcntl.F_RDLCK if held else fcntl.F_UNLCK
        fcntl.fcntl(handle, fcntl.F_OFD_SETLK, struct.pack("hhqqq", kind, os.SEEK_SET, *span, 0))


class _Mount(NamedTuple):
    point: str
    kind: str
    options: str


def is_remote(folder: Path) -> bool:
    """Whether a folder is on another machine, where SQLite's write-ahead log is not safe."""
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
