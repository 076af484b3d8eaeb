"""A whole file as one case. Its id is its path within the folder that the user gave."""

from collections.abc import Iterator

from msgspec.structs import replace

from reviewer.model.limits import RECORD_BYTES
from reviewer.model.record import Record, Shape
from reviewer.readers import faults
from reviewer.readers.content import Content


def recognises(content: Content) -> bool:
    return False  # only the user can know this


def read(content: Content) -> Iterator[Record]:
    raw, source = content.peek(RECORD_BYTES + 1), content.source
    if len(raw) > RECORD_BYTES:
        record = faults.oversized(1, raw)
    else:
        try:
            record = Record(1, raw, raw.decode(), Shape.TEXT)
        except UnicodeDecodeError as error:
            record = faults.undecodable(1, raw, error)
    yield replace(record, id=source.within or (source.path and source.path.name))
