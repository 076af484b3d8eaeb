"""Zip files, which hold workbooks and Inspect AI logs."""

import copy
import sys
import zlib
from collections.abc import Collection, Iterator
from functools import partial
from typing import TYPE_CHECKING

from reviewer.model.limits import DOCUMENT_BYTES
from reviewer.readers.content import CHUNK_BYTES, Content

if TYPE_CHECKING:
    from zipfile import ZipInfo

_STORED, _DEFLATED, _ZSTANDARD = 0, 8, 93
_DAMAGE = (OSError, EOFError, ValueError, OverflowError, NotImplementedError, zlib.error)


class Archive:
    def __init__(self, content: Content) -> None:
        import zipfile

        if not _is_zip(content):
            raise content.error("this is not a zip file, which the chosen format needs")
        self._content = content
        try:
            self._zip = content.resources.enter_context(zipfile.ZipFile(content.file()))
        except (zipfile.BadZipFile, *_DAMAGE) as error:
            raise content.error(f"the zip file is damaged or cut off ({error})") from error
        # Of members with the same name, the last counts.
        self.members = {each.filename.replace("\\", "/"): each for each in self._zip.infolist()}
        size = sum(member.file_size for member in self.members.values())
        if size > DOCUMENT_BYTES:
            raise content.too_large(f"this file unpacks to {size >> 20:,} MiB,")

    def chunks(self, name: str) -> Iterator[bytes]:
        import zipfile

        member = self.members.get(name)
        if member is None:
            raise self._content.error(f"the inner file {name} is missing")
        if member.flag_bits & 0x41:
            raise self._content.error(
                "this file is protected by a password. Save a copy without one"
            )
        if member.compress_type not in (_STORED, _DEFLATED, _ZSTANDARD):
            raise self._content.error(f"the inner file {name} has an unsupported compression")
        try:
            if member.compress_type == _ZSTANDARD:
                yield from self._unpack_frames(member)
            else:
                with self._zip.open(member) as file:
                    yield from iter(partial(file.read, CHUNK_BYTES), b"")
        except (zipfile.BadZipFile, *_DAMAGE) as error:
            raise self._content.error(f"the inner file {name} is damaged ({error})") from error

    def _unpack_frames(self, member: "ZipInfo") -> Iterator[bytes]:
        """zipfile stops after a member's first Zstandard frame, so the frames are decoded here."""
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd

        packed = copy.copy(member)
        packed.compress_type, packed.file_size = _STORED, member.compress_size
        del packed.CRC
        size = checksum = 0
        try:
            with self._zip.open(packed) as frames, zstd.ZstdFile(frames) as file:
                for chunk in iter(partial(file.read, CHUNK_BYTES), b""):
                    size, checksum = size + len(chunk), zlib.crc32(chunk, checksum)
                    if size > member.file_size:
                        break
                    yield chunk
        except zstd.ZstdError as error:
            raise ValueError(error) from error
        if (size, checksum) != (member.file_size, member.CRC):
            raise ValueError("its size or checksum is wrong")


def members(content: Content) -> Collection[str]:
    """The names in a zip file; none for any other file."""
    return Archive(content).members if _is_zip(content) else ()


def _is_zip(content: Content) -> bool:
    return content.start.startswith((b"PK\x03\x04", b"PK\x05\x06"))
