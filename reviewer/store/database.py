"""A connection to a workspace: opening it safely, transactions, and errors in plain words."""

import functools
import json
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, cast

import apsw

from reviewer.model.errors import CancelledError, DamagedError, StorageError
from reviewer.store import locks, schema
from reviewer.store.locks import OpenLocks, uri_of, wait_for_lock

P = ParamSpec("P")
T = TypeVar("T")

_ROWS_PER_INSERT = 64
_CACHE_KIB, _STEP_CACHE_KIB = 8000, 32_000
_CHECKED_WHOLE_UP_TO_BYTES = 24 << 20  # past this, damage is reported when it is met
_CHECKPOINT_EVERY_PAGES, _LONGEST_LOG_PAGES = 400, 4000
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
        self._checkpointer = _Checkpointer(uri_of(self.path))
        if not create and not os.path.exists(self.path):  # noqa: PTH110
            raise StorageError(f"{path}: there is no such workspace.")
        self._is_remote = locks.is_remote(self.path.parent)
        if self._is_remote and not locks.shares_locks(self.path.parent):
            raise StorageError(
                f"{path}: this network folder does not share locks between machines, so decisions "
                "could be lost there. Keep the workspace on a local disk, and share exports."
            )
        with self._explained():
            self.connection = self._connect(create)
            try:
                self._open_locks = OpenLocks.join(self.path)
                self._prepare(create)
                if self._has_log:
                    self.value("PRAGMA user_version")  # a new log's files appear at the first read
                    self._open_locks.hold(self.path)
                    self._log = _inode(Path(f"{self.path}-wal"))
            except BaseException:
                self.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._checkpointer.wait()
        held, self._open_locks = self._open_locks, None
        if held:
            held.leave(lambda: self.connection.close(True))
        else:
            self.connection.close(True)

    @property
    def is_read_only(self) -> bool:
        return self.connection.readonly("main")

    def rows(self, sql: str, *values: Any) -> list[Any]:
        try:
            return self.connection.execute(sql, values).fetchall()
        except apsw.Error as error:
            raise self._explain(error) from error
        except (UnicodeDecodeError, json.JSONDecodeError) as error:
            raise self.damaged() from error

    def value(self, sql: str, *values: Any) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def column(self, sql: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def run(self, sql: str, *values: Any) -> int:
        """Returns how many rows the last statement changed."""
        self.rows(sql, *values)
        return self.connection.changes()

    def run_each(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        with self._explained():
            self.connection.executemany(sql, rows)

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
    def writing(self, *, durable: bool = True) -> Iterator[None]:
        """All or nothing. When durable, it is on the disk before the outermost one returns."""
        if self._is_writing:
            yield
            return
        # Without a write-ahead log, anything less than FULL risks the file on a power cut.
        self.run(f"PRAGMA synchronous = {'NORMAL' if self._has_log and not durable else 'FULL'}")
        self.run("BEGIN IMMEDIATE")
        try:
            self._is_writing = True
            if durable:  # a bulk step reaches all over the indexes; an import only appends
                self.run(f"PRAGMA cache_size = -{_STEP_CACHE_KIB}")
            self._refuse_if_changed()
            yield
            self.run("COMMIT")
            if not durable:
                self._checkpointer.keep_log_short()
        finally:
            self._is_writing = False
            if self.connection.in_transaction:
                self.run("ROLLBACK")
            if durable:
                self.run(f"PRAGMA cache_size = -{_CACHE_KIB}")

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Every query inside sees the workspace as it was at one moment."""
        if self.connection.in_transaction:
            yield
            return
        self.run("BEGIN")
        try:
            yield
        finally:
            if self.connection.in_transaction:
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
            self.connection.set_progress_handler(None)

    def data_version(self) -> int:
        """Changes whenever another connection commits."""
        return int(self.value("PRAGMA data_version"))

    def cached(self, read: Callable[[Self], T]) -> T:
        """What `read` returns, read again only after the workspace has changed."""
        if self._is_writing:  # a rollback would go unnoticed
            return read(self)
        moment = self.data_version(), self.connection.total_changes()
        if self._cache.get(read, (None,))[0] != moment:
            self._cache[read] = moment, read(self)
        return cast(T, self._cache[read][1])

    def _refuse_if_changed(self) -> None:
        """Raise if something happened to the open file that would lose the next commit."""
        if self._identity() != self._opened:
            raise StorageError(
                f"{self.path}: it was moved or deleted while it was open. Nothing was saved."
            )
        if self._log and self._log != _inode(Path(f"{self.path}-wal")):
            raise StorageError(
                f"{self.path}: its -wal file was removed while it was open. Nothing was saved. "
                "Close it and open it again, then restore its backup if decisions are missing."
            )
        if self._is_remote and self.value("PRAGMA journal_mode") == "wal":
            raise StorageError(
                f"{self.path}: it was opened on the machine that holds this network folder. "
                "Close it there, and open it again here. Nothing was saved."
            )
        self._refuse_if_newer(self.value("PRAGMA user_version"))

    def _identity(self) -> int | None:
        inode = _inode(self.path)
        return inode and (0 if self._is_remote else inode)  # network inodes can change

    def _connect(self, create: bool) -> apsw.Connection:
        flags = apsw.SQLITE_OPEN_READWRITE | (apsw.SQLITE_OPEN_CREATE if create else 0)
        query = ""
        is_writable = os.access(self.path.parent, os.W_OK) and os.access(self.path, os.W_OK)
        is_whole = not any(Path(f"{self.path}-{log}").exists() for log in ("wal", "journal"))
        if self.path.exists() and not is_writable and is_whole:
            # Create no log here: it could not be written, and would lock out the file's owner.
            flags, query = apsw.SQLITE_OPEN_READONLY, "?immutable=1"
        connection = apsw.Connection(uri_of(self.path) + query, flags | apsw.SQLITE_OPEN_URI)
        connection.set_busy_handler(wait_for_lock)
        return connection

    def _has_unmerged_log(self) -> bool:
        try:
            return Path(f"{self.path}-wal").stat().st_size > 0
        except OSError:
            return False

    def _prepare(self, create: bool) -> None:
        # Closing would merge a left-over log into the file, but a refused file must not change.
        self.connection.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, self._has_unmerged_log())
        self.run("PRAGMA trusted_schema = OFF; PRAGMA fullfsync = ON")
        self.run(f"PRAGMA cache_size = -{_CACHE_KIB}")
        version, self._opened = self._version(create), self._identity()
        size = self.value("PRAGMA page_count") * self.value("PRAGMA page_size")
        is_due = size <= _CHECKED_WHOLE_UP_TO_BYTES and not self._is_checked
        if is_due and self.value("PRAGMA quick_check(1)") != "ok":
            raise self.damaged()
        self.connection.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, False)
        if version == 0:
            self.run("PRAGMA page_size = 8192")
        self._has_log = self._choose_journal()
        if version < len(schema.MIGRATIONS):
            with self.writing():
                for statements in schema.MIGRATIONS[self._version(create) :]:
                    self.run(statements)
                self.run(f"PRAGMA application_id = {schema.APPLICATION_ID}")
                self.run(f"PRAGMA user_version = {len(schema.MIGRATIONS)}")

    def _version(self, create: bool) -> int:
        [(application, version, tables)] = self.rows(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)"
            " FROM pragma_application_id, pragma_user_version"
        )
        is_blank = (application, version, tables) == (0, 0, 0)
        if application != schema.APPLICATION_ID and not (is_blank and create):
            raise StorageError(f"{self.path}: this is not a Reviewer workspace.")
        self._refuse_if_newer(version)
        return int(version)

    def _refuse_if_newer(self, version: int) -> None:
        if version > len(schema.MIGRATIONS):
            raise StorageError(
                f"{self.path}: a newer Reviewer wrote this workspace (format {version}; this one "
                f"reads up to {len(schema.MIGRATIONS)}). Update Reviewer. The file is untouched."
            )

    def _choose_journal(self) -> bool:
        wanted = "delete" if self._is_remote else "wal"
        for attempt in range(1 << 30):
            mode = self.value("PRAGMA journal_mode")
            if mode == wanted or self.is_read_only:
                break
            try:
                mode = self.connection.pragma("journal_mode", wanted)
                break
            except apsw.BusyError:  # SQLite does not wait by itself to change the journal
                if not wait_for_lock(attempt):
                    raise
        self.run("PRAGMA journal_size_limit = 50000000")
        self.connection.set_wal_hook(self._checkpointer.after_commit)
        return bool(mode == "wal")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except apsw.Error as error:
            raise self._explain(error) from error
        except OSError as error:
            raise StorageError(f"{self.path}: {error.strerror}.") from error

    def _explain(self, error: apsw.Error) -> Exception:
        if isinstance(error, apsw.InterruptError):
            return CancelledError("Cancelled.")
        if isinstance(error, apsw.CorruptError | apsw.NotADBError):
            return self.damaged()
        if type(error) in _PROBLEMS:
            return StorageError(f"{self.path}: {_PROBLEMS[type(error)]}. Nothing was saved.")
        if isinstance(error, apsw.SQLError) and self._has_hidden_damage():
            return self.damaged()
        return RuntimeError(f"{type(error).__name__}: {error}")

    def _has_hidden_damage(self) -> bool:
        """A changed byte in a column's name or in stored JSON passes SQLite's own checks."""
        sql = "SELECT CAST(sql AS BLOB) FROM sqlite_schema"
        version = self.connection.pragma("user_version")
        with closing(apsw.Connection(":memory:")) as sound:
            for statements in schema.MIGRATIONS[:version]:
                sound.execute(statements).fetchall()
            if not set(sound.execute(sql)) <= set(self.connection.execute(sql)):
                return True
        is_json = "json_valid(CAST(input AS TEXT)) AND json_valid(CAST(output AS TEXT))"
        return bool(version and self.value(f"SELECT 1 FROM results WHERE NOT ({is_json}) LIMIT 1"))

    def damaged(self) -> DamagedError:
        self.connection.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, self._has_unmerged_log())
        return DamagedError(
            f"{self.path}: this file is damaged, or is not a Reviewer workspace. It was left as it "
            "is. Its decisions can be restored from a backup into a new workspace: in the window, "
            "or with `reviewer restore -w NEW --from` and this file."
        )


class _Checkpointer:
    """Moves the write-ahead log into the workspace from a thread, so that no commit waits."""

    def __init__(self, uri: str) -> None:
        self._uri = uri
        self._thread: threading.Thread | None = None
        self._pages = self._pages_at_start = 0

    def after_commit(self, _connection: apsw.Connection, _name: str, pages: int) -> int:
        if pages < self._pages:  # the log has started again
            self._pages_at_start = 0
        self._pages = pages
        is_busy = self._thread is not None and self._thread.is_alive()
        if pages - self._pages_at_start >= _CHECKPOINT_EVERY_PAGES and not is_busy:
            self._start()
        return apsw.SQLITE_OK

    def keep_log_short(self) -> None:
        """For a writer that never pauses: the log starts again only once all of it is moved."""
        if self._pages >= _LONGEST_LOG_PAGES:
            self.wait()
            self._start()
            self.wait()

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def _start(self) -> None:
        self._pages_at_start = self._pages
        self._thread = threading.Thread(target=self._checkpoint, name="checkpoint")
        self._thread.start()

    def _checkpoint(self) -> None:
        flags = apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_URI
        # What cannot be moved now stays safe in the log. PASSIVE holds up no reader or writer.
        with suppress(apsw.Error), closing(apsw.Connection(self._uri, flags)) as connection:
            connection.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, True)
            connection.execute("PRAGMA fullfsync = ON; PRAGMA wal_checkpoint(PASSIVE)").fetchall()


def decoding(read: Callable[Concatenate[Database, P], T]) -> Callable[Concatenate[Database, P], T]:
    """Report a stored value that cannot be decoded as damage, which SQLite cannot see."""

    @functools.wraps(read)
    def guarded(db: Database, /, *arguments: P.args, **named: P.kwargs) -> T:
        try:
            return read(db, *arguments, **named)
        except (ValueError, KeyError, TypeError) as error:
            raise db.damaged() from error

    return guarded


def _inode(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except OSError:
        return None


def marks(count: int) -> str:
    return ",".join("?" * count)
