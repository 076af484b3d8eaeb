"""Replacing files all at once, so that a crash never leaves half of one."""

import errno
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from reviewer.model.errors import StorageError
from reviewer.model.os_errors import cause_of

# Windows' “access denied” and “sharing violation”. A read-only file or folder is refused earlier.
_IN_USE = (5, 32)
_HELD = "another program probably has it open. Close it there and try again, or choose another name"


class Drafts:
    """Temporary files that replace their targets only once all of them are written."""

    def __init__(self, *, durable: bool) -> None:
        self._durable = durable
        self._pending: list[tuple[Path, Path, Path]] = []

    @contextmanager
    def of(self, path: Path) -> Iterator[BinaryIO]:
        real = Path(os.path.realpath(path))
        draft = real.with_name(f".{real.name[:50]}.{secrets.token_hex(4)}.part")
        with _as_storage_error(path):
            if path.exists() and not path.is_file():  # a pipe or a device has no contents to lose
                with path.open("wb") as file:
                    yield file
                return
            if real.exists() and not os.access(real, os.W_OK):
                raise StorageError(f"{path} was not written: it is read-only.")
            with draft.open("xb", buffering=1 << 18) as file:
                self._pending.append((path, real, draft))
                yield file
                file.flush()
                if self._durable:
                    os.fsync(file.fileno())

    def publish(self) -> None:
        for path, real, draft in self._pending:
            with suppress(OSError):
                shutil.copymode(real, draft)
            with _as_storage_error(path):
                _replace(draft, real)
        if self._durable:
            for folder in {real.parent for _, real, _ in self._pending}:
                _sync_folder(folder)

    def discard(self) -> None:
        for *_, draft in self._pending:
            with suppress(OSError):
                draft.unlink()


@contextmanager
def drafting(*, durable: bool = True) -> Iterator[Drafts]:
    drafts = Drafts(durable=durable)
    try:
        yield drafts
        drafts.publish()
    finally:
        drafts.discard()


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    with drafting(durable=durable) as drafts, drafts.of(path) as file:
        yield file


def _replace(draft: Path, real: Path) -> None:
    """On Windows, a virus scanner may hold a new file for a moment."""
    for _ in range(10):
        try:
            draft.replace(real)
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _IN_USE:
                raise
        time.sleep(0.05)
    raise PermissionError(errno.EACCES, _HELD)


@contextmanager
def _as_storage_error(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"{path} was not written: {cause_of(error)}.") from error


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows cannot open a folder
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
