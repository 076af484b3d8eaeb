"""Locks that tell other programs a workspace is open, and that this one cannot drop by accident.

POSIX drops all of a process's locks on a file when it closes any handle on it, as a file dialog
does to learn a file's type. The next program to close the workspace would then delete the log that
this one is still writing. Linux has locks that belong to one handle, so SQLite's two standing locks
are repeated with those. Windows locks already work so, and macOS runs its dialogs out of process.
"""

import os
import struct
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

# Where SQLite keeps them: https://sqlite.org/walformat.html and /fileformat.html#the_lock_byte_page
_STANDING_LOCKS = {"": (0x40000002, 510), "-shm": (128, 1)}
_IS_LINUX = sys.platform == "linux"
_turn = threading.Lock()
_presences: dict[tuple[int, int], "Presence"] = {}


class Presence:
    """One for all of this process's connections, since closing its handles drops their locks."""

    def __init__(self, identity: tuple[int, int]) -> None:
        self._identity = identity
        self._connections = 0
        self._handles: dict[str, int] = {}

    @classmethod
    def join(cls, path: Path) -> "Presence":
        status = path.stat()
        with _turn:
            identity = status.st_dev, status.st_ino
            presence = _presences.setdefault(identity, cls(identity))
            presence._connections += 1
        return presence

    def hold(self, path: Path) -> None:
        """For a workspace whose write-ahead log is in use."""
        with _turn, suppress(OSError):  # a file system without such locks still has SQLite's
            for suffix in _STANDING_LOCKS.keys() - self._handles.keys() if _IS_LINUX else ():
                self._handles[suffix] = os.open(f"{path}{suffix}", os.O_RDONLY)
                _lock(self._handles[suffix], _STANDING_LOCKS[suffix], held=True)

    def leave(self, close: Callable[[], None]) -> None:
        with _turn:
            self._connections -= 1
            handles = {} if self._connections else self._handles
            for suffix, handle in handles.items():  # or SQLite could not put the log away
                with suppress(OSError):
                    _lock(handle, _STANDING_LOCKS[suffix], held=False)
            try:
                close()
            finally:
                for handle in handles.values():
                    os.close(handle)
                if not self._connections:
                    del _presences[self._identity]


def _lock(handle: int, span: tuple[int, int], *, held: bool) -> None:
    if sys.platform == "linux":
        import fcntl

        kind = fcntl.F_RDLCK if held else fcntl.F_UNLCK
        fcntl.fcntl(handle, fcntl.F_OFD_SETLK, struct.pack("hhqqq", kind, os.SEEK_SET, *span, 0))
