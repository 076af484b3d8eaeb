"""Replacing a file all at once, so that a crash never leaves half of one."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from reviewer.model.errors import StorageError


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    real = Path(os.path.realpath(path))
    draft = real.with_name(f".{real.name[:60]}.{secrets.token_hex(4)}.part")
    try:
        if path.exists() and not path.is_file():  # a pipe or a device has no contents to lose
            with path.open("wb") as file:
                yield file
            return
        if real.exists() and not os.access(real, os.W_OK):
            raise StorageError(f"{path} was not written: it is read-only.")
        with draft.open("xb", buffering=1 << 18) as file:
            yield file
            file.flush()
            if durable:
                os.fsync(file.fileno())
        with suppress(OSError):
            shutil.copymode(real, draft)
        draft.replace(real)
        if durable:
            _sync_folder(real.parent)
    except OSError as error:
        raise StorageError(f"{path} was not written: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows cannot open a folder
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
