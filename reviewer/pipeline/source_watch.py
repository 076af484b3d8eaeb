"""Noticing that a file was rewritten or cut while it was read. One that only grew is fine."""

import sys
from pathlib import Path
from stat import S_ISREG
from types import TracebackType
from typing import Self

from xxhash import xxh3_64

from reviewer.model.errors import UnusableFileError
from reviewer.model.read_options import Source

_BLOCK_BYTES = 256 << 10
# Windows has no time of last change, and may put off the time of writing until the writer closes.
_TIMES_TELL = sys.platform != "win32"


class SourceWatch:
    """Hashes the file before it is read, and again afterwards if it may have been written to.

    That covers every reader and worker process alike, wherever in the file they read.
    """

    def __init__(self, source: Source) -> None:
        self._name, self._path = source.name, source.path
        self._status = _status(self._path) if self._path else None
        self._hash = self._path and self._status and _hash(self._path, self._status[0])

    def verify(self) -> None:
        if self._path is None or self._status is None:
            return
        if _TIMES_TELL and _status(self._path) == self._status:
            return
        if _hash(self._path, self._status[0]) != self._hash:
            cause = "the file changed while it was being read. Try again once it is written"
            raise UnusableFileError.at(self._name, cause)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: TracebackType | None) -> None:
        if isinstance(error, UnusableFileError):  # the change may be why it looked damaged
            self.verify()


def _status(path: Path) -> tuple[int, ...] | None:
    """None for a pipe, which can be read only once, and for a file that the reader will refuse."""
    try:
        status = path.stat()
    except OSError:
        return None
    times = status.st_mtime_ns, status.st_ctime_ns
    return (status.st_size, status.st_ino, *times) if S_ISREG(status.st_mode) else None


def _hash(path: Path, size: int) -> bytes | None:
    """Of the first `size` bytes, or as many as are there."""
    hashed = xxh3_64()
    try:
        with path.open("rb", buffering=0) as file:
            while size and (block := file.read(min(size, _BLOCK_BYTES))):
                hashed.update(block)
                size -= len(block)
    except OSError:
        return None
    return hashed.digest()
