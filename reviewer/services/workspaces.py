"""Opening a workspace, and finding the one that the window keeps for a file."""

import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple, Self

from xxhash import xxh3_64_hexdigest

from reviewer.model.changes import Author, utc_now
from reviewer.model.errors import StorageError
from reviewer.model.progress import ProgressCallback, no_progress
from reviewer.model.words import shortened
from reviewer.services import backup_folders, backups, upgrades
from reviewer.services.user_data import folders, settings
from reviewer.store import files, location, run_writer
from reviewer.store.database import Database

SUFFIX = ".review"
_PAGE_BYTES = 8192
_on_opening = ContextVar[Callable[["OpenWorkspace"], None] | None]("on_opening", default=None)


class WorkspaceRef(NamedTuple):
    """What another thread or process needs to open a workspace that this one has open."""

    path: Path
    reviewer: str
    loading_run: int | None = None

    def open(self) -> "OpenWorkspace":
        ws = OpenWorkspace(self.path, self.reviewer, defers_backup=True, is_checked=True)
        ws.loading_run = self.loading_run
        return ws


class OpenWorkspace:
    """A connection to a workspace, as one reviewer, for one thread at a time.

    Front ends pass it to services, and only services use its `db`.
    """

    def __init__(
        self,
        path: Path,
        reviewer: str | None = None,
        *,
        create: bool = False,
        defers_backup: bool = False,
        is_checked: bool = False,
    ) -> None:
        """With `defers_backup`, its owner calls `back_up` later, so that no key waits for that."""
        self.db = Database(path, create=create, checked=is_checked)
        self.path, self.reviewer = self.db.path, reviewer or settings.reviewer_name()
        self._defers_backup, self._backup_due = defers_backup, 0
        if not is_checked:
            # Cases that were decided during an import that died come into view, as gone.
            with suppress(StorageError):  # as where it is read-only
                upgrades.complete(self.db)
                run_writer.retire_abandoned(self.db)
            with suppress(StorageError):
                backup_folders.follow_workspace(self.db)
            if callback := _on_opening.get():
                callback(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self, *, remove_if_unused: bool = False) -> None:
        is_unused = remove_if_unused and self.is_unused
        self.db.close()
        # A log that is still there means that another program has it open.
        if is_unused and not Path(f"{self.path}-wal").exists():
            with suppress(OSError):
                self.path.unlink()

    @property
    def is_unused(self) -> bool:
        with suppress(StorageError):
            return files.is_unused(self.db)
        return False

    @property
    def ref(self) -> WorkspaceRef:
        return WorkspaceRef(self.path, self.reviewer, self.loading_run)

    @property
    def identity(self) -> str:
        return location.identity(self.db)

    @property
    def is_read_only(self) -> bool:
        return self.db.is_read_only

    @property
    def loading_run(self) -> int | None:
        """An unfinished import of our own, whose rows are listed as they arrive."""
        return self.db.preview

    @loading_run.setter
    def loading_run(self, run: int | None) -> None:
        self.db.preview = run

    def data_version(self) -> int:
        """Changes whenever another connection commits."""
        return self.db.data_version()

    def snapshot(self) -> AbstractContextManager[None]:
        """Every read inside sees the workspace as it was at one moment."""
        return self.db.reading()

    def interruptible(self, is_cancelled: Callable[[], bool]) -> AbstractContextManager[None]:
        return self.db.stopping_when(is_cancelled)

    def author(self) -> Author:
        return Author(self.reviewer, utc_now())

    def after_step(self, cases: int, on_progress: ProgressCallback) -> None:
        """Start the backup. Every step calls this once it is saved."""
        with suppress(StorageError):  # whoever opens it next will do it
            upgrades.complete(self.db)  # a merge may have brought cases without their checks
        if self._defers_backup:
            self._backup_due += cases
            return
        try:
            self.back_up(on_progress)
        except StorageError as error:  # the step itself is saved
            warnings.warn(str(error), RuntimeWarning, stacklevel=1)

    def take_backup_due(self) -> int:
        """How many cases were changed without a backup since the last call."""
        due, self._backup_due = self._backup_due, 0
        return due

    def back_up(self, on_progress: ProgressCallback = no_progress) -> None:
        """Also makes the file whole, so that a crash followed by a move loses nothing."""
        if not self.is_read_only:
            self.db.flush()
            backups.update(self.db, on_progress)


@contextmanager
def on_opening(callback: Callable[[OpenWorkspace], None]) -> Iterator[None]:
    """Lets a front end look at every workspace that any of its commands opens."""
    token = _on_opening.set(callback)
    try:
        yield
    finally:
        _on_opening.reset(token)


@contextmanager
def open_or_create(path: Path, reviewer: str | None = None) -> Iterator[OpenWorkspace]:
    """A workspace that was created here is removed again if nothing was stored in it."""
    is_new = not os.path.lexists(path)
    try:
        ws = OpenWorkspace(path, reviewer, create=True)
    except StorageError:
        if is_new:
            _remove_if_blank(path)
        raise
    try:
        yield ws
    finally:
        ws.close(remove_if_unused=is_new)


def _remove_if_blank(path: Path) -> None:
    """A full disk leaves a file that is too small to hold any table."""
    with suppress(OSError):
        log = Path(f"{path}-wal")
        if path.stat().st_size <= _PAGE_BYTES and not (log.exists() and log.stat().st_size):
            for leftover in (path, log, Path(f"{path}-shm")):
                leftover.unlink(missing_ok=True)


def default_folder() -> Path:
    return folders.data_folder() / "workspaces"


def default_for(paths: Sequence[Path], name: str) -> Path:
    """The default workspace that holds any of these files, or a free path for a new one."""
    if known := next(filter(None, map(_workspace_with, paths)), None):
        return known
    try:
        default_folder().mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StorageError(f"{default_folder()}: {error.strerror}.") from error
    stem = shortened(name, 60, "~") or "cases"
    names = (stem if n == 1 else f"{stem} ({n})" for n in range(1, 1 << 30))
    return next(p for each in names if not (p := default_folder() / (each + SUFFIX)).exists())


def remember(workspace: Path, path: Path) -> None:
    """Let a file find its default workspace again. The first that still holds it keeps it."""
    if workspace.parent == default_folder().resolve() and not _workspace_with(path):
        with suppress(OSError):
            _pointer(path).parent.mkdir(exist_ok=True)
            _pointer(path).write_bytes(os.fsencode(workspace.name))


def _workspace_with(path: Path) -> Path | None:
    try:
        known = default_folder() / os.fsdecode(_pointer(path).read_bytes())
    except OSError:
        return None
    try:
        with Database(known, checked=True) as db:
            return known if files.has_path(db, path.resolve()) else None
    except StorageError:  # opening it will say what is wrong, where a new one would hide that
        return known if known.exists() else None


def _pointer(path: Path) -> Path:
    return default_folder() / "by-file" / xxh3_64_hexdigest(os.fsencode(path.resolve()))
