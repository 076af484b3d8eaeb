"""The `-wal` file: moving it into the workspace, and keeping the two together.

SQLite pairs them by name alone. After a crash, a rename would hide the log's decisions, and an
older copy that is put back would be damaged by it. So each commit leaves a random stamp in the
table `commits`, beside the one before: a log continues a file only if it holds the file's stamp.
"""

import itertools
import os
import shutil
import struct
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import apsw

from reviewer.model.errors import StorageError
from reviewer.store.connections import log_of, peek, size_of
from reviewer.store.locks import wait_for_lock

STAMP_COMMIT = "UPDATE commits SET previous = latest, latest = randomblob(16)"

_CHECKPOINT_EVERY_PAGES, _LONGEST_LOG_PAGES = 400, 4000
# See https://sqlite.org/fileformat.html#the_write_ahead_log
_LOG_HEADER, _FRAME_HEADER = struct.Struct(">8xI4x8s8x"), struct.Struct(">I4x8s8x")


class Checkpointer:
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


def choose_journal(connection: apsw.Connection, is_remote: bool) -> bool:
    """Returns whether it is a write-ahead log, which cannot be shared between machines."""
    wanted = "delete" if is_remote else "wal"
    for attempt in itertools.count():
        mode = connection.pragma("journal_mode")
        if mode == wanted or connection.readonly("main"):
            break
        try:
            mode = connection.pragma("journal_mode", wanted)
            break
        except apsw.BusyError:  # SQLite does not wait by itself to change the journal
            if not wait_for_lock(attempt):
                raise
    connection.pragma("journal_size_limit", 50_000_000)
    return bool(mode == "wal")


def keep_on_closing(connection: apsw.Connection, path: Path) -> None:
    """Closing would merge a left-over log into the file, but a refused file must not change."""
    connection.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, size_of(log_of(path)) > 0)


def empty(connection: apsw.Connection) -> bool:
    """Move the whole log into the file, unless that means waiting. Returns whether it is empty."""
    connection.set_busy_handler(None)
    try:
        # The first does the work, so that the second locks out writers only for a moment.
        connection.wal_checkpoint("main", apsw.SQLITE_CHECKPOINT_PASSIVE)
        connection.wal_checkpoint("main", apsw.SQLITE_CHECKPOINT_TRUNCATE)
    except apsw.Error:
        return False
    finally:
        connection.set_busy_handler(wait_for_lock)
    return True


def remove(path: Path) -> None:
    """Tidy up after a workspace that has left this path."""
    for leftover in (log_of(path), Path(f"{path}-shm")):
        with suppress(OSError):
            leftover.unlink()


def match(path: Path) -> None:
    """Before opening: set aside a log that is another file's, and fetch one left by a rename."""
    if size_of(log_of(path)):
        with suppress(OSError), _alone_with(path) as is_alone:
            if is_alone and _continues(log_of(path), path) is False:
                log_of(path).replace(f"{path}-wal-set-aside")
                remove(path)
    if size_of(log_of(path)) or not (found := peek(path, "SELECT home FROM workspace")):
        return
    old = Path(os.fsdecode(found[0] or path))
    if os.path.lexists(old) or not _continues(log_of(old), path):
        return
    try:
        with _alone_with(path) as is_alone:
            if is_alone:
                _move_log(old, path)
    except OSError as error:
        raise StorageError(
            f"{path}: its latest decisions are in {log_of(old)}, which cannot be moved beside it "
            f"({error.strerror}). Give the workspace its earlier name again."
        ) from error
    if not is_alone and size_of(log_of(old)):
        raise StorageError(f"{path}: it is still open as {old}. Close it there first.")


def orphan_beside(path: Path) -> Path | None:
    """The name of a missing file in the same folder, whose log is still there."""
    logs = (log for log in sorted(path.parent.glob("*-wal")) if size_of(log))
    owners = (log.with_name(log.name.removesuffix("-wal")) for log in logs if log.name != "-wal")
    return next((owner for owner in owners if not os.path.lexists(owner)), None)


def _move_log(old: Path, new: Path) -> None:
    draft = Path(f"{new}-wal-arriving")  # half a log, copied from another disk, must not count
    try:
        log_of(old).replace(log_of(new))
    except OSError:
        shutil.copyfile(log_of(old), draft)
        draft.replace(log_of(new))
    remove(old)


@contextmanager
def _alone_with(path: Path) -> Iterator[bool]:
    """Whether no connection has the file open, under any name. None can open it meanwhile."""
    flags = apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_MAIN_DB
    file = None
    try:
        try:
            file = apsw.VFSFile("", str(path), [flags, 0])
            for level in ("SHARED", "RESERVED", "EXCLUSIVE"):
                file.xLock(getattr(apsw, f"SQLITE_LOCK_{level}"))
        except (apsw.Error, UnicodeError):
            yield False
        else:
            yield True
    finally:
        if file:
            file.xClose()


def _continues(log: Path, path: Path) -> bool | None:
    """Whether a log was written to this very file. None where there are no stamps to tell by."""
    sql = "SELECT latest, rootpage FROM commits, sqlite_schema WHERE name = 'commits'"
    if not size_of(log) or not (found := peek(path, sql)):
        return None
    (stamp, page), verdict = found, None
    with suppress(OSError, struct.error), log.open("rb") as file:
        page_bytes, salt = _LOG_HEADER.unpack(file.read(_LOG_HEADER.size))
        while True:
            number, own_salt = _FRAME_HEADER.unpack(file.read(_FRAME_HEADER.size))
            if own_salt != salt:  # left from before the log started again
                break
            if number != page:
                file.seek(page_bytes, os.SEEK_CUR)
            elif verdict := stamp in file.read(page_bytes):
                break
    return verdict
