"""Plain SQLite connections to a workspace, also one that cannot be written or migrated."""

import atexit
import os
import shutil
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import apsw

from reviewer.store import schema
from reviewer.store.locks import uri_of, wait_for_lock

Fingerprint = tuple[object, ...]

_READ, _WRITE = apsw.SQLITE_OPEN_READONLY, apsw.SQLITE_OPEN_READWRITE
_WITHOUT_LOCKS = "win32-none" if os.name == "nt" else "unix-none"
_private_copies: dict[Path, tuple[Fingerprint, Path]] = {}


def log_of(path: Path) -> Path:
    return Path(f"{path}-wal")


def size_of(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0


def inode_of(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except OSError:
        return None


def fingerprint(path: Path) -> Fingerprint:
    """Of the file and of its log. It changes when anyone commits."""

    def of(file: Path) -> object:
        with suppress(OSError):
            status = file.stat()
            return (status.st_ino, status.st_size, status.st_mtime_ns) if status.st_size else None
        return None

    return of(path), of(log_of(path))


def connect(path: Path, flags: int, query: str = "") -> apsw.Connection:
    connection = apsw.Connection(uri_of(path) + query, flags | apsw.SQLITE_OPEN_URI)
    connection.set_busy_handler(wait_for_lock)
    return connection


def peek(path: Path, sql: str) -> Any:
    """One row from the file alone, without locks or its log. None if it cannot be read."""
    with suppress(apsw.Error), closing(connect(path, _READ, "?immutable=1")) as connection:
        # Makes SQLite bear with a file that a crash left shorter than its header says.
        connection.config(apsw.SQLITE_DBCONFIG_WRITABLE_SCHEMA, True)
        connection.config(apsw.SQLITE_DBCONFIG_TRUSTED_SCHEMA, False)
        return connection.execute(sql).fetchone()
    return None


def snapshot(path: Path) -> apsw.Connection:
    """Creates no file and takes no lock, so it is right only until the `fingerprint` changes."""
    if not size_of(log_of(path)):
        return connect(path, _READ, "?immutable=1")
    connection = connect(path, _READ, f"?vfs={_WITHOUT_LOCKS}")
    connection.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, True)
    connection.pragma("locking_mode", "exclusive")  # keeps the log's index in memory
    return connection


def migrate(connection: apsw.Connection) -> None:
    """Inside a transaction."""
    for statements in schema.MIGRATIONS[connection.pragma("user_version") :]:
        connection.execute(statements).fetchall()
    connection.pragma("application_id", schema.APPLICATION_ID)
    connection.pragma("user_version", len(schema.MIGRATIONS))


def private_copy(path: Path, original: apsw.Connection, seen: Fingerprint) -> apsw.Connection:
    """A migrated copy of an older workspace, shared by the connections of this process."""
    from tempfile import mkdtemp

    known, file = _private_copies.get(path, (None, None))
    if file and known == seen:
        return connect(file, _WRITE)
    folder = None
    try:
        folder = Path(mkdtemp(prefix="reviewer-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        copy = _filled(connect(folder / "copy", _WRITE | apsw.SQLITE_OPEN_CREATE), original)
    except (OSError, apsw.FullError, apsw.IOError, apsw.CantOpenError):
        if folder:  # temporary files are on the same full disk
            shutil.rmtree(folder, ignore_errors=True)
        return _filled(apsw.Connection(":memory:"), original)
    _private_copies[path] = seen, folder / "copy"
    return copy


def _filled(copy: apsw.Connection, original: apsw.Connection) -> apsw.Connection:
    try:
        copy.execute("PRAGMA synchronous = OFF; PRAGMA trusted_schema = OFF")
        copy.pragma("page_size", original.pragma("page_size"))
        with copy.backup("main", original, "main") as backup:
            backup.step()
        with copy:
            migrate(copy)
    except BaseException:
        copy.close(True)
        raise
    return copy
