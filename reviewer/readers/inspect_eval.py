"""An Inspect AI `.eval` log: a zip file with a JSON member for each sample."""

from collections.abc import Iterator

from reviewer.model.limits import RECORD_BYTES
from reviewer.model.record import Record
from reviewer.readers import archive
from reviewer.readers.content import Content
from reviewer.readers.json_record import json_record
from reviewer.readers.names import natural_order


def recognises(content: Content) -> bool:
    names = archive.members(content)
    return "header.json" in names or "_journal/start.json" in names


def read(content: Content) -> Iterator[Record]:
    content.log = "inspect"
    log = archive.opened(content)
    # They are stored as they finished, which differs from run to run.
    names = sorted(
        (name for name in log.members if name.startswith("samples/") and name.endswith(".json")),
        key=natural_order,
    )
    for number, name in enumerate(names, 1):
        raw = bytearray()
        for chunk in log.chunks(name):
            raw += chunk
            if len(raw) > RECORD_BYTES:
                break
        content.share_read = number / len(names)
        yield json_record(None, bytes(raw))
