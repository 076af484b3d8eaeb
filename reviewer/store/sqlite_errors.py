"""SQLite's errors in plain words, and the damage that it does not report as such."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import apsw

from reviewer.model.errors import CancelledError, DamagedError, StorageError
from reviewer.store import schema, write_ahead_log

UNWRITABLE = apsw.FullError, apsw.IOError, apsw.CantOpenError, apsw.ReadOnlyError
_PROBLEMS = {
    apsw.BusyError: "another program has it locked",
    apsw.LockedError: "another program has it locked",
    apsw.FullError: "the disk is full",
    apsw.ReadOnlyError: "it or its folder is read-only",
    apsw.PermissionsError: "access to it is denied",
    apsw.CantOpenError: "it cannot be opened; check that its folder exists and can be written to",
    apsw.IOError: "the disk failed to read or write it, and may be full",
    apsw.ProtocolError: "its folder does not support locking",
    apsw.TooBigError: "a value is too large to store",
}


@contextmanager
def explained(path: Path, connection: apsw.Connection | None = None) -> Iterator[None]:
    """There is no `connection` while one is being made."""
    try:
        yield
    except apsw.Error as error:
        raise explain(error, path, connection) from error
    except UnicodeDecodeError as error:
        raise damaged(path, connection) from error
    except OSError as error:
        raise StorageError(f"{path}: {error.strerror}.") from error


def explain(error: apsw.Error, path: Path, connection: apsw.Connection | None = None) -> Exception:
    if isinstance(error, apsw.InterruptError):
        return CancelledError("Cancelled.")
    if isinstance(error, apsw.CorruptError | apsw.NotADBError):
        return damaged(path, connection)
    if type(error) in _PROBLEMS:
        return StorageError(f"{path}: {_PROBLEMS[type(error)]}. Nothing was saved.")
    if isinstance(error, apsw.SQLError) and connection:
        with explained(path):
            if _has_hidden_damage(connection):
                return damaged(path, connection)
    return RuntimeError(f"{type(error).__name__}: {error}")


def _has_hidden_damage(connection: apsw.Connection) -> bool:
    """A changed byte in a column's name or in stored JSON passes SQLite's own checks."""
    sql = "SELECT CAST(sql AS BLOB) FROM sqlite_schema"
    version = connection.pragma("user_version")
    with closing(apsw.Connection(":memory:")) as sound:
        for statements in schema.MIGRATIONS[:version]:
            sound.execute(statements).fetchall()
        if not set(sound.execute(sql)) <= set(connection.execute(sql)):
            return True
    is_json = "json_valid(CAST(input AS TEXT)) AND json_valid(CAST(output AS TEXT))"
    sql = f"SELECT 1 FROM results WHERE NOT ({is_json}) LIMIT 1"
    return bool(version and connection.execute(sql).get)


def damaged(path: Path, connection: apsw.Connection | None) -> DamagedError:
    if connection:
        write_ahead_log.keep_on_closing(connection, path)
    return DamagedError(
        f"{path}: this file is damaged, or is not a Reviewer workspace. It was left as it "
        "is. Its decisions can be restored from a backup into a new workspace: in the window, "
        "or with `reviewer restore -w NEW --from` and this file."
    )
