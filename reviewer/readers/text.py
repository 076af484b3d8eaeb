"""Plain text with a case on each line."""

from collections.abc import Iterator
from itertools import chain

from reviewer.model.limits import RECORD_BYTES
from reviewer.model.record import Record, Shape
from reviewer.readers import faults
from reviewer.readers.content import Content
from reviewer.readers.lines import line_end, split_lines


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
