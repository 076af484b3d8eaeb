"""Plain text with a case on each line. Only CR and LF end a line."""

from collections.abc import Iterable, Iterator
from itertools import chain

from reviewer.model.limits import RECORD_BYTES
from reviewer.model.record import Record, Shape
from reviewer.readers import faults
from reviewer.readers.content import Content


def recognises(content: Content) -> bool:
    return True


def read(content: Content) -> Iterator[Record]:
    shape = Shape.TEXT
    lines = chain.from_iterable(split_lines(content.chunks(), line_end(content.head)))
    for line, raw in enumerate(lines, 1):
        if len(raw) > RECORD_BYTES:
            yield faults.oversized(line, raw)
        elif not raw.strip(b" \t"):
            content.blank += 1
        else:
            try:
                yield Record(line, raw, raw.decode(), shape)
            except UnicodeDecodeError as error:
                yield faults.undecodable(line, raw, error)


def line_end(head: bytes) -> bytes:
    """A lone CR is content, except in a file that has no LF."""
    return b"\r" if b"\r" in head and b"\n" not in head else b"\n"


def split_lines(chunks: Iterable[bytes], end: bytes = b"\n") -> Iterator[list[bytes]]:
    """Batches of lines without their ends. One past the record limit is cut, but stays past it."""
    begun: list[bytes] = []
    size = 0
    for chunk in chunks:
        lines = chunk.split(end)
        if size <= RECORD_BYTES + 1:
            begun.append(lines[0])
            size += len(lines[0])
        if len(lines) > 1:
            lines[0] = b"".join(begun)
            begun = [lines.pop()]
            size = len(begun[0])
            if b"\r" in chunk or lines[0].endswith(b"\r"):
                lines = [line.removesuffix(b"\r") for line in lines]
            yield lines
    if size:
        yield [b"".join(begun).removesuffix(b"\r")]
