"""Moving the write-ahead log into the workspace from a thread, so that no commit waits for that."""

import threading
from contextlib import closing, suppress

import apsw

_PAGES_BETWEEN = 400
_MOST_PAGES = 4000


class Checkpointer:
    def __init__(self, uri: str) -> None:
        self._uri = uri
        self._thread: threading.Thread | None = None
        self._pages = self._pages_at_start = 0

    def after_commit(self, _connection: apsw.Connection, _name: str, pages: int) -> int:
        if pages < self._pages:  # the log has started again
            self._pages_at_start = 0
        self._pages = pages
        is_busy = self._thread is not None and self._thread.is_alive()
        if pages - self._pages_at_start >= _PAGES_BETWEEN and not is_busy:
            self._start()
        return apsw.SQLITE_OK

    def keep_log_short(self) -> None:
        """For a writer that never pauses: the log starts again only once all of it is moved."""
        if self._pages >= _MOST_PAGES:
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
