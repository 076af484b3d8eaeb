"""Moving an import's log into the workspace from a thread, so that nobody waits for the disk."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from reviewer.model.errors import StorageError
from reviewer.store.database import Database

_PAGES_BETWEEN = 400
_MOST_PAGES = 4000
_CHECKPOINT = "PRAGMA wal_checkpoint(PASSIVE)"  # holds up no writer


class _Checkpointer:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._thread: threading.Thread | None = None
        self._pages_before = 0

    def after_commit(self, _connection: object, _name: str, pages: int) -> int:
        if pages >= _MOST_PAGES:
            # The log starts again only if it is wholly moved between two writes. Little is left.
            self.wait()
            self._start(pages)
            self.wait()
        elif abs(pages - self._pages_before) >= _PAGES_BETWEEN and not self._is_busy():
            self._start(pages)
        return 0

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def _is_busy(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def _start(self, pages: int) -> None:
        self._pages_before = pages
        self._thread = threading.Thread(target=self._checkpoint)
        self._thread.start()

    def _checkpoint(self) -> None:
        # What cannot be moved now stays safe in the log.
        with suppress(StorageError), Database(self._db.path, checked=True) as own:
            own.run(_CHECKPOINT)


@contextmanager
def in_background(db: Database) -> Iterator[None]:
    checkpointer, usual = _Checkpointer(db), db.value("PRAGMA wal_autocheckpoint")
    db.connection.set_wal_hook(checkpointer.after_commit)
    try:
        yield
    finally:
        checkpointer.wait()
        db.connection.set_wal_hook(None)
        db.run(f"PRAGMA wal_autocheckpoint = {usual}")
