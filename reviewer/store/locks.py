"""Locks on small files, which the system frees when their holder dies.

One beside the workspace proves that the program which began an import is still running.
SQLite takes the lock, because it knows how on every platform and between threads.
"""

import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import apsw

from reviewer.model.errors import StorageError
from reviewer.store.database import uri_of, wait_for_lock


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


@contextmanager
def taking_turns(path: Path) -> Iterator[None]:
    """Wait until no other thread or program is inside."""
    try:
        lock = _lock(path, apsw.SQLITE_OPEN_CREATE, wait=True)
    except apsw.Error as error:
        raise StorageError(f"{path.parent} is in use, read-only or full.") from error
    with closing(lock):
        yield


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


def _lock(path: Path, flags: int, *, wait: bool = False) -> apsw.Connection:
    flags |= apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_URI
    connection = apsw.Connection(uri_of(path), flags)
    connection.set_busy_handler(wait_for_lock if wait else None)
    try:
        connection.execute("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE").fetchall()
    except apsw.Error:
        connection.close()
        raise
    return connection
