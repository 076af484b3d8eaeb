"""Whether a file that was just opened is a sound workspace, and of which format."""

from pathlib import Path

import apsw

from reviewer.model.errors import StorageError
from reviewer.store import schema, write_ahead_log
from reviewer.store.connections import size_of
from reviewer.store.sqlite_errors import damaged

_CHECKED_WHOLE_UP_TO_BYTES = 24 << 20  # past this, damage is reported when it is met


def inspect(connection: apsw.Connection, path: Path, *, create: bool, checked: bool) -> int:
    """Returns the format version, which is 0 for a file that is yet to be filled."""
    write_ahead_log.keep_on_closing(connection, path)
    connection.execute("PRAGMA trusted_schema = OFF; PRAGMA fullfsync = ON").fetchall()
    version = version_of(connection, path)
    if version == 0 and size_of(path) and (old := write_ahead_log.orphan_beside(path)):
        # Format 1 could keep even its tables in the log, which has no stamp to match it by.
        raise StorageError(
            f"{path}: it is empty. If it was renamed after a crash, its contents are in "
            f"{old.name}-wal: name it {old.name} again, and open it once before you rename it."
        )
    if version == 0 and not create:
        raise _not_a_workspace(path)
    size = connection.pragma("page_count") * connection.pragma("page_size")
    is_due = size <= _CHECKED_WHOLE_UP_TO_BYTES and not checked
    if is_due and connection.pragma("quick_check", 1) != "ok":
        raise damaged(path, connection)
    return version


def version_of(connection: apsw.Connection, path: Path) -> int:
    """Refuses the file of another program, or of a newer Reviewer."""
    application, version, tables = connection.execute(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)"
        " FROM pragma_application_id, pragma_user_version"
    ).get
    if application != schema.APPLICATION_ID and (application or version or tables):
        raise _not_a_workspace(path)
    refuse_if_newer(path, version)
    return int(version)


def refuse_if_newer(path: Path, version: int) -> None:
    if version > len(schema.MIGRATIONS):
        raise StorageError(
            f"{path}: a newer Reviewer wrote this workspace (format {version}; this one "
            f"reads up to {len(schema.MIGRATIONS)}). Update Reviewer. The file is untouched."
        )


def _not_a_workspace(path: Path) -> StorageError:
    return StorageError(f"{path}: this is not a Reviewer workspace.")
