"""A source's bytes, unpacked and decoded, and what its reader notes about them."""

import codecs
import io
import os
import stat
import sys
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property
from itertools import chain
from pathlib import PurePath
from typing import IO

from reviewer.model.errors import UnusableFileError
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.limits import DOCUMENT_BYTES
from reviewer.model.os_errors import cause_of
from reviewer.model.read_options import ReadOptions, Source
from reviewer.readers.encoding import codec_name, detect_unicode, to_utf8, utf8_or_windows

CHUNK_BYTES = 128 << 10


class Content:
    """A reader calls `chunks`, `read_all` or `file`, once. `head` and `peek` consume nothing."""

    def __init__(self, source: Source, options: ReadOptions, resources: ExitStack) -> None:
        self.source = source
        self.options = options
        self.resources = resources
        name = (source.path or PurePath(source.name)).name.lower().removesuffix(".gz")
        self.suffix = PurePath(name).suffix
        self.encoding: str | None = None
        self.sheet: str | None = None
        self.sheets: list[str] = []
        self.notices: list[str] = []
        self.blank = 0
        self.log: str | None = None  # the tool that wrote it, where the container says so
        self.header: JsonObject = {}  # what a log says of the whole run
        self.progress: float | None = None  # set by readers that do not go from start to end
        self._size: int | None = None
        self._position = 0
        self._file = self._open()
        self._peeked: deque[bytes] = deque()
        self._bytes = self._read()
        self.start = next(self._bytes, b"")
        is_gzip = self.start.startswith(b"\x1f\x8b")
        if is_gzip:
            self._bytes = self._gunzip(chain([self.start], self._bytes))
            self.start = next(self._bytes, b"")
        self._is_seekable = self._size is not None and not is_gzip
        self.is_plain_file = self._is_seekable and source.path is not None

    def error(self, cause: str, line: int | None = None) -> UnusableFileError:
        return UnusableFileError.at(self.source.name, cause, line)

    def too_large(self, what: str) -> UnusableFileError:
        limit = f"the limit of {DOCUMENT_BYTES >> 30} GiB for a document that is read whole"
        return self.error(f"{what} past {limit}")

    def fraction(self) -> float | None:
        """The share of the file that has been read, where its size is known."""
        if self.progress is not None or not self._size:
            return self.progress
        return min(self._position / self._size, 1.0)

    def note_position(self) -> None:
        """For a library that reads `file` mostly from start to end."""
        self.progress = self._size and min(self._file.tell() / self._size, 1.0)

    @cached_property
    def head(self) -> bytes:
        """The first part of the text, by which its format is recognised."""
        return self.peek(CHUNK_BYTES)

    @property
    def is_head_whole(self) -> bool:
        return len(self.head) < CHUNK_BYTES

    def peek(self, size: int) -> bytes:
        peeked = sum(map(len, self._peeked))
        while peeked < size and (chunk := next(self._text, None)) is not None:
            self._peeked.append(chunk)
            peeked += len(chunk)
        return b"".join(self._peeked)[:size]

    def chunks(self) -> Iterator[bytes]:
        """The text as UTF-8, without a byte-order mark."""
        while self._peeked:
            yield self._peeked.popleft()
        yield from self._text

    def read_all(self) -> bytearray:
        """The whole text as UTF-8, up to the limit for a document."""
        self.refuse_if_too_large()
        data = bytearray()
        for chunk in self.chunks():
            data += chunk
            if len(data) > DOCUMENT_BYTES:
                raise self.too_large("this file unpacks to a size")
        return data

    def replace_head(self, text: bytes) -> None:
        """Read `text` in place of a file that fits into its head."""
        self._peeked, self.head, self.is_plain_file = deque([text]), text, False

    def file(self) -> IO[bytes]:
        """The bytes with random access, for a format that is read whole."""
        if not self._is_seekable:
            import tempfile

            self._file = self.resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            for chunk in chain([self.start], self._bytes):
                if self._file.write(chunk) and self._file.tell() > DOCUMENT_BYTES:
                    raise self.too_large("this file unpacks to a size")
            self._is_seekable = True
        self._file.seek(0)
        return self._file

    def refuse_if_too_large(self) -> None:
        if self._size and self._size > DOCUMENT_BYTES:
            raise self.too_large("this file's size is")

    def _open(self) -> IO[bytes]:
        if self.source.path is None and self.source.data is not None:
            self._size = len(self.source.data)
            return io.BytesIO(self.source.data)
        if self.source.path is None:
            if sys.stdin is None:
                raise self.error("there is no standard input")
            return sys.stdin.buffer
        try:
            file = self.resources.enter_context(self.source.path.open("rb"))
            status = os.fstat(file.fileno())
        except OSError as error:
            raise self.error(cause_of(error)) from error
        self._size = status.st_size if stat.S_ISREG(status.st_mode) else None
        return file

    def _read(self) -> Iterator[bytes]:
        try:
            while chunk := self._file.read(CHUNK_BYTES):
                self._position += len(chunk)
                yield chunk
        except OSError as error:
            raise self.error(f"{error.strerror or error} at byte {self._position:,}") from error
        if self._position < (self._size or 0):
            raise self.error("the file changed while it was being read")

    def _gunzip(self, packed: Iterator[bytes]) -> Iterator[bytes]:
        import gzip

        try:
            with gzip.open(io.BufferedReader(ChunkFile(packed))) as file:
                while chunk := file.read(CHUNK_BYTES):
                    yield chunk
        except (OSError, EOFError, zlib.error) as error:
            place = f"within the first {self._position:,} bytes"
            raise self.error(f"the gzip data is damaged or cut off {place} ({error})") from error

    @cached_property
    def _text(self) -> Iterator[bytes]:
        data = chain([self.start], self._bytes)
        try:
            chosen = self.options.encoding and codec_name(self.options.encoding)
        except LookupError:
            raise self.error(f"there is no text encoding “{self.options.encoding}”") from None
        detected = detect_unicode(self.start)
        if chosen == "utf-16" and detected in ("utf-16-le", "utf-16-be"):
            chosen = detected
        known = chosen or detected
        self.encoding = known or "utf-8"
        return self._without_bom(
            to_utf8(data, known) if known else utf8_or_windows(data, self._note_windows)
        )

    def _without_bom(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        try:
            first = next(chunks, b"")
            while first.startswith(codecs.BOM_UTF8):
                first = first.removeprefix(codecs.BOM_UTF8)
            yield from filter(None, chain([first], chunks))
        except UnicodeError as error:
            raise self.error(f"this file is not {self.encoding} text ({error})") from error

    def _note_windows(self) -> None:
        self.encoding = "windows-1252"
        self.notices.append(
            "The text is not UTF-8, so it was read as Windows-1252. "
            "If letters look wrong, choose its encoding."
        )


class ChunkFile(io.RawIOBase):
    """Chunks as a file, for a library that wants to read."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size] = self._rest[:size]
        self._rest = self._rest[size:]
        return size
