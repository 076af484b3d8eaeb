"""A JSON Lines file in parts that separate processes can read."""

import codecs
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

from msgspec import Struct

from reviewer.model.errors import UnusableFileError
from reviewer.model.read_options import ReadOptions, Source
from reviewer.model.record import Record
from reviewer.readers import jsonl
from reviewer.readers.content import CHUNK_BYTES, Content
from reviewer.readers.lines import line_end


class FilePart(Struct, frozen=True):
    name: str
    path: Path
    start: int
    end: int
    first_line: int
    lines: int  # those that give no record are blank


def cut(source: Source, reading: ReadOptions, size: int) -> list[FilePart] | None:
    """Takes one quick pass over the file, to count its lines and settle its encoding."""
    assert source.path is not None
    with ExitStack() as resources:
        content = Content(source, reading, resources)
        if line_end(content.head) != b"\n":
            return None
        position = 0
        while content.start.startswith(codecs.BOM_UTF8, position):
            position += len(codecs.BOM_UTF8)
        parts = []
        start, first_line, line = position, 1, 1
        for chunk in content.chunks():
            if content.encoding != "utf-8":
                return None
            counted = 0
            while end := chunk.find(b"\n", max(start + size - position - 1, counted)) + 1:
                line += chunk.count(b"\n", counted, end)
                parts.append(
                    FilePart(
                        source.name,
                        source.path,
                        start,
                        position + end,
                        first_line,
                        line - first_line,
                    )
                )
                start, first_line, counted = position + end, line, end
            line += chunk.count(b"\n", counted)
            position += len(chunk)
    if start < position:
        lines = line - first_line + (not chunk.endswith(b"\n"))
        parts.append(FilePart(source.name, source.path, start, position, first_line, lines))
    return parts


def read_part(part: FilePart) -> Iterator[Record]:
    return chain.from_iterable(jsonl.batches(_chunks(part), b"\n", part.first_line))


def _chunks(part: FilePart) -> Iterator[bytes]:
    place = f"{part.name}, from line {part.first_line}"
    try:
        with part.path.open("rb") as file:
            file.seek(part.start)
            while left := part.end - file.tell():
                chunk = file.read(min(left, CHUNK_BYTES))
                if not chunk:
                    raise UnusableFileError(f"{place}: the file changed while it was being read.")
                yield chunk
    except OSError as error:
        raise UnusableFileError(f"{place}: {error.strerror}.") from error
