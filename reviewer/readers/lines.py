"""Cutting text into lines, in bounded memory. Only CR and LF can end one."""

from collections.abc import Iterable, Iterator

from reviewer.model.limits import RECORD_BYTES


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
