"""Proof that the program which began an import is still running.

It holds a lock on a small file beside the workspace, which the system frees when it dies.
SQLite takes the lock, because it knows how on every platform and between threads.
"""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import apsw

from reviewer.model.errors import StorageError


@contextmanager
def new_owner(workspace: Path) -> Iterator[str]:
    owner = secrets.token_hex(8)
    path = _lock_file(workspace, owner)
    try:
        lock = _lock(path, apsw.SQLITE_OPEN_CREATE)
    except apsw.Error as error:
        raise StorageError(f"{workspace}: its folder is read-only or full.") from error
    try:
        yield owner
    finally:
        lock.close()
        with suppress(OSError):
            path.unlink()


def is_gone(workspace: Path, owner: str) -> bool:
    path = _lock_file(workspace, owner)
    if not owner.isalnum() or not path.exists():
        return True
    try:
        _lock(path, 0).close()
    except apsw.Error:
        return False
    with suppress(OSError):
        path.unlink()
    return True


def _lock_file(workspace: Path, owner: str) -> Path:
    return Path(f"{workspace}-import-{owner}")


def _lock(path: Path, flags: int) -> apsw.Connection:
    uri = path.as_uri().replace("file://", "file:////", path.drive[:2] == "\\\\")
    connection = apsw.Connection(uri, apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_URI | flags)
    try:
        connection.execute("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE").fetchall()
    except apsw.Error:
        connection.close()
        raise
    return connection
