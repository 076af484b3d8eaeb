"""Opening a workspace, and finding the one that the window keeps for a file."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from reviewer.model.errors import StorageError
from reviewer.services.user_data import folders
from reviewer.store import files, run_writer
from reviewer.store.database import Database

SUFFIX = ".review"
_PAGE_BYTES = 8192


def opened(path: Path, *, create: bool = False) -> Database:
    """Cases that were decided during an import that died come into view here, as gone."""
    db = Database(path, create=create)
    with suppress(StorageError):  # as where it is read-only
        run_writer.retire_abandoned(db)
    return db


@contextmanager
def opened_or_made(path: Path) -> Iterator[Database]:
    """A workspace that was made here is removed again if nothing came to be stored in it."""
    is_new = not os.path.lexists(path)
    try:
        db = opened(path, create=True)
    except StorageError:
        if is_new:
            _remove_if_blank(path)
        raise
    try:
        yield db
    finally:
        close(db, remove_if_unused=is_new)


def _remove_if_blank(path: Path) -> None:
    """A full disk leaves a file that is too small to hold any table."""
    with suppress(OSError):
        log = Path(f"{path}-wal")
        if path.stat().st_size <= _PAGE_BYTES and not (log.exists() and log.stat().st_size):
            for leftover in (path, log, Path(f"{path}-shm")):
                leftover.unlink(missing_ok=True)


def close(db: Database, *, remove_if_unused: bool) -> None:
    is_unused = False
    with suppress(StorageError):
        is_unused = remove_if_unused and files.is_unused(db)
    db.close()
    # A log that is still there means that another program has it open.
    if is_unused and not Path(f"{db.path}-wal").exists():
        with suppress(OSError):
            db.path.unlink()


def default_folder() -> Path:
    return folders.data_folder() / "workspaces"


def default_for(paths: Sequence[Path], name: str) -> Path:
    """The default workspace that holds any of these files, or a free path for a new one."""
    if known := next(filter(None, map(_holder, paths)), None):
        return known
    try:
        default_folder().mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StorageError(f"{default_folder()}: {error.strerror}.") from error
    stem = name[:60] or "cases"
    names = (stem if n == 1 else f"{stem} ({n})" for n in range(1, 1 << 30))
    return next(p for each in names if not (p := default_folder() / (each + SUFFIX)).exists())


def remember(workspace: Path, path: Path) -> None:
    """Let a file find its default workspace again. The first that still holds it keeps it."""
    if workspace.parent == default_folder().resolve() and not _holder(path):
        with suppress(OSError):
            _pointer(path).parent.mkdir(exist_ok=True)
            _pointer(path).write_bytes(os.fsencode(workspace.name))


def _holder(path: Path) -> Path | None:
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
