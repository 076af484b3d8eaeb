"""A connection to a workspace: its queries and transactions, kept safe if the file changes."""

import functools
import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, cast

import apsw

from reviewer.model.errors import DamagedError, StorageError
from reviewer.store import connections, file_format, locks, schema, sqlite_errors, write_ahead_log
from reviewer.store.connections import Fingerprint, fingerprint, inode_of, log_of, size_of
from reviewer.store.locks import OpenLocks, uri_of
from reviewer.store.sqlite_errors import UNWRITABLE, explain, explained

P = ParamSpec("P")
T = TypeVar("T")

_ROWS_PER_INSERT = 64
_CACHE_KIB, _STEP_CACHE_KIB = 8000, 32_000


class Database:
    """For one thread at a time. Open another for each thread or process."""

    def __init__(self, path: Path, *, create: bool = False, checked: bool = False) -> None:
        """`checked` says that this program has just opened it, and found no damage."""
        self._is_checked = checked
        self.path = Path(os.path.realpath(path))
        self.preview: int | None = None  # a run that this program is still importing, yet shows
        self._is_writing = False
        self._cache: dict[object, tuple[tuple[int, int], object]] = {}
        self._open_locks: OpenLocks | None = None
        self._log: int | None = None
        self._checkpointer = write_ahead_log.Checkpointer(uri_of(self.path))
        self._seen: Fingerprint | None = None  # only of a snapshot, which sees no later commit
        self._version_offset = 0
        if not create and not os.path.exists(self.path):  # noqa: PTH110
            raise StorageError(f"{path}: there is no such workspace.")
        self._is_remote = locks.is_remote(self.path.parent)
        if self._is_remote and not locks.shares_locks(self.path.parent):
            raise StorageError(
                f"{path}: this network folder does not share locks between machines, so decisions "
                "could be lost there. Keep the workspace on a local disk, and share exports."
            )
        if not checked:
            write_ahead_log.match(self.path)
        self._open(create)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._checkpointer.wait()
        held, self._open_locks = self._open_locks, None
        if not held:
            self._connection.close(True)
            return
        # SQLite would leave the log of a renamed file under the old name.
        if not os.path.lexists(self.path) and self.flush():
            write_ahead_log.remove(self.path)
        self._log = None
        held.leave(lambda: self._connection.close(True))

    def flush(self) -> bool:
        """Make the file whole without its log, so that it can be moved or copied alone."""
        self._checkpointer.wait()
        # If another file has taken its place, the log under that name may be the other's.
        is_ours = self._log and inode_of(self.path) in (None, self._opened)
        return bool(is_ours) and write_ahead_log.empty(self._connection)

    @property
    def connection(self) -> apsw.Connection:
        """Do not keep it: a snapshot is replaced once someone has changed the workspace."""
        if self._seen and not self._connection.in_transaction:
            now = fingerprint(self.path)
            if now != self._seen and now[0]:
                self._reopen()
        return self._connection

    @property
    def is_read_only(self) -> bool:
        return self._seen is not None or self._connection.readonly("main")

    def rows(self, sql: str, *values: Any) -> list[Any]:
        connection = self.connection
        try:
            return connection.execute(sql, values).fetchall()
        except apsw.Error as error:
            raise explain(error, self.path, connection) from error
        except (UnicodeDecodeError, json.JSONDecodeError) as error:
            raise self.damaged() from error
        finally:
            if self._seen and sql not in ("BEGIN", "COMMIT", "ROLLBACK"):
                self._refuse_if_torn()

    def value(self, sql: str, *values: Any) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def column(self, sql: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def run(self, sql: str, *values: Any) -> int:
        """Returns how many rows the last statement changed."""
        self.rows(sql, *values)
        return self._connection.changes()

    def run_each(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        with explained(self.path, self._connection):
            self._connection.executemany(sql, rows)

    def insert(self, table: str, width: int, values: Sequence[Any], row: str = "") -> None:
        """Insert rows given end to end. Many to a statement is twice as fast as one.

        `row` is the SQL for one of them, where that is more than a mark for each value.
        """
        row, step = f"({row or marks(width)})", width * _ROWS_PER_INSERT
        whole = len(values) - len(values) % step
        # OR FAIL can spare each statement its journal: an error ends the whole transaction anyway.
        many = f"INSERT OR FAIL INTO {table} VALUES {','.join([row] * _ROWS_PER_INSERT)}"
        self.run_each(many, [values[at : at + step] for at in range(0, whole, step)])
        if rest := [values[at : at + width] for at in range(whole, len(values), width)]:
            self.run_each(f"INSERT OR FAIL INTO {table} VALUES {row}", rest)

    @contextmanager
    def writing(self, *, durable: bool = True, derived: bool = False) -> Iterator[None]:
        """All or nothing. When durable, it is on the disk before the outermost one returns.

        What is `derived` from stored data may also be written to the private copy through which
        an older workspace is read, where that cannot be migrated itself.
        """
        if self._is_writing:
            yield
            return
        if self._seen and not (derived and self._is_private):
            if not self._connection.in_transaction:
                self._reopen()  # there may be room again
            if self._seen:
                raise StorageError(self._why_unwritable)
        # Without a write-ahead log, anything less than FULL risks the file on a power cut.
        self.run(f"PRAGMA synchronous = {'NORMAL' if self._has_log and not durable else 'FULL'}")
        if durable:  # or pages of a file that a copy has overwritten would be written back
            self._connection.release_memory()
        self.run("BEGIN IMMEDIATE")
        try:
            self._is_writing = True
            if durable:  # a bulk step reaches all over the indexes; an import only appends
                self.run(f"PRAGMA cache_size = -{_STEP_CACHE_KIB}")
            self._refuse_if_changed()
            changes = self._connection.total_changes()
            yield
            if self._connection.total_changes() != changes:
                self.run(write_ahead_log.STAMP_COMMIT)
            self.run("COMMIT")
            if not durable:
                self._checkpointer.keep_log_short()
        finally:
            self._is_writing = False
            if self._connection.in_transaction:
                self.run("ROLLBACK")
            if durable:
                self.run(f"PRAGMA cache_size = -{_CACHE_KIB}")

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Every query inside sees the workspace as it was at one moment."""
        if self._connection.in_transaction:
            yield
            return
        self.run("BEGIN")
        try:
            yield
        finally:
            if self._connection.in_transaction:
                self.run("COMMIT")

    @contextmanager
    def stopping_when(
        self, is_unwanted: Callable[[], bool], steps: int = 200_000
    ) -> Iterator[None]:
        """A running query raises CancelledError once it is no longer wanted."""
        self.connection.set_progress_handler(is_unwanted, steps)
        try:
            yield
        finally:
            self._connection.set_progress_handler(None)

    def data_version(self) -> int:
        """Changes whenever another connection commits."""
        return int(self.value("PRAGMA data_version")) + self._version_offset

    def cached(self, read: Callable[[Self], T]) -> T:
        """What `read` returns, read again only after the workspace has changed."""
        if self._is_writing:  # a rollback would go unnoticed
            return read(self)
        moment = self.data_version(), self._connection.total_changes()
        if self._cache.get(read, (None,))[0] != moment:
            self._cache[read] = moment, read(self)
        return cast(T, self._cache[read][1])

    def _refuse_if_changed(self) -> None:
        """Raise if something happened to the open file that would lose the next commit."""
        if self._identity() != self._opened:
            raise StorageError(
                f"{self.path}: it was moved or deleted while it was open. Nothing was saved. "
                "Earlier decisions are kept: open it where it is, or restore its backup."
            )
        if self._log and self._log != inode_of(log_of(self.path)):
            raise StorageError(
                f"{self.path}: its -wal file was removed while it was open. Nothing was saved. "
                "Close it and open it again, then restore its backup if decisions are missing."
            )
        if self._is_remote and self.value("PRAGMA journal_mode") == "wal":
            raise StorageError(
                f"{self.path}: it was opened on the machine that holds this network folder. "
                "Close it there, and open it again here. Nothing was saved."
            )
        file_format.refuse_if_newer(self.path, self.value("PRAGMA user_version"))

    def _identity(self) -> int | None:
        inode = inode_of(self.path)
        return inode and (0 if self._is_remote else inode)  # network inodes can change

    def _open(self, create: bool) -> None:
        self._seen, self._is_private, self._has_log = None, False, False
        self._why_unwritable = str(explain(apsw.ReadOnlyError(), self.path))
        is_writable = os.access(self.path.parent, os.W_OK) and os.access(self.path, os.W_OK)
        is_whole = not any(Path(f"{self.path}-{log}").exists() for log in ("wal", "journal"))
        # Create no log for a read-only file: it would lock out the file's owner.
        if is_writable or not is_whole or not self.path.exists():
            try:
                return self._open_shared(create)
            except StorageError as error:
                is_readable = size_of(self.path) and not size_of(Path(f"{self.path}-journal"))
                if not (is_readable and isinstance(error.__cause__, UNWRITABLE)):
                    raise
                self._why_unwritable = str(error)
        return self._open_snapshot(create)

    def _open_shared(self, create: bool) -> None:
        flags = apsw.SQLITE_OPEN_READWRITE | (apsw.SQLITE_OPEN_CREATE if create else 0)
        with explained(self.path):
            self._connection = connections.connect(self.path, flags)
        try:
            with explained(self.path, self._connection):
                self._open_locks = OpenLocks.join(self.path)
                version = self._inspect(create)
                self._connection.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, False)
                if version == 0:
                    self.run("PRAGMA page_size = 8192")
                self._has_log = write_ahead_log.choose_journal(self._connection, self._is_remote)
                self._connection.set_wal_hook(self._checkpointer.after_commit)
                if version < len(schema.MIGRATIONS):
                    with self.writing():
                        # Another program may have come first.
                        file_format.version_of(self._connection, self.path)
                        connections.migrate(self._connection)
                if self._has_log:
                    self.value("PRAGMA user_version")  # a new log's files appear at the first read
                    self._open_locks.hold(self.path)
                    self._log = inode_of(log_of(self.path))
        except BaseException:
            self.close()
            raise

    def _open_snapshot(self, create: bool) -> None:
        seen, self._has_log = fingerprint(self.path), False
        with explained(self.path):
            self._connection = connections.snapshot(self.path)
        try:
            with explained(self.path, self._connection):
                version = self._inspect(create)
                if version == 0:
                    raise StorageError(self._why_unwritable)
                if version < len(schema.MIGRATIONS):
                    copy = connections.private_copy(self.path, self._connection, seen)
                    self._connection.close(True)
                    self._connection, self._is_private = copy, True
                if os.access(self.path, os.W_OK) and os.access(self.path.parent, os.W_OK):
                    self.run("PRAGMA temp_store = MEMORY")  # so the disk is full
        except BaseException:
            self.close()
            raise
        self._seen = seen

    def _reopen(self) -> None:
        self._version_offset += 1 << 32
        before = self._connection, self._seen, self._is_private
        try:
            self._open(create=False)
        except BaseException:
            self._connection, self._seen, self._is_private = before
            raise
        before[0].close(True)

    def _refuse_if_torn(self) -> None:
        """A snapshot holds no lock, so a writer can change pages that it has yet to read."""
        now = fingerprint(self.path)[0]
        if self._seen and not self._is_private and now not in (None, self._seen[0]):
            raise StorageError(f"{self.path}: it changed while it was being read. Try again.")

    def _inspect(self, create: bool) -> int:
        checked = self._is_checked
        version = file_format.inspect(self._connection, self.path, create=create, checked=checked)
        self._opened = self._identity()
        self.run(f"PRAGMA cache_size = -{_CACHE_KIB}")
        return version

    def damaged(self) -> DamagedError:
        return sqlite_errors.damaged(self.path, self._connection)


def decoding(read: Callable[Concatenate[Database, P], T]) -> Callable[Concatenate[Database, P], T]:
    """Report a stored value that cannot be decoded as damage, which SQLite cannot see."""

    @functools.wraps(read)
    def guarded(db: Database, /, *arguments: P.args, **named: P.kwargs) -> T:
        try:
            return read(db, *arguments, **named)
        except (ValueError, KeyError, TypeError) as error:
            raise db.damaged() from error

    return guarded


def marks(count: int) -> str:
    return ",".join("?" * count)
