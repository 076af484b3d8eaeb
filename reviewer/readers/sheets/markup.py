"""Reading the XML parts of a workbook piece by piece."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Generic, TypeVar
from xml.parsers import expat

from reviewer.model.limits import NESTING_LEVELS, RECORD_BYTES
from reviewer.readers.archive import Archive
from reviewer.readers.content import Content
from reviewer.readers.faults import RECORD_LIMIT

T = TypeVar("T")


@lru_cache(maxsize=512)
def local(name: str) -> str:
    """A tag or attribute without its prefix, which differs between the programs that save."""
    return name.rpartition(":")[2]


class Handler(Generic[T]):
    """Turns tags into what it appends to `found`."""

    def __init__(self) -> None:
        self.found: list[T] = []
        self.is_listening = False
        self._pieces: list[str] = []
        self._size = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        """An element begins."""

    def end(self, tag: str) -> None:
        """An element ends."""

    def hear(self, text: str) -> None:
        """Text past the record limit is dropped; enough stays to show that it was past."""
        if self.is_listening and self._size <= RECORD_BYTES:
            self._pieces.append(text)
            self._size += len(text)

    def take_text(self) -> str:
        text = "".join(self._pieces)
        self._pieces, self._size = [], 0
        return text


def parse(content: Content, archive: Archive, name: str, handler: Handler[T]) -> Iterator[T]:
    depth = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > NESTING_LEVELS:
            raise ValueError(f"nested more than {NESTING_LEVELS} levels deep")
        handler.start(local(tag), attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        handler.end(local(tag))

    def refuse_entity(*_: object) -> None:
        raise ValueError("it defines an XML entity, which no spreadsheet does")

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = handler.hear
    parser.EntityDeclHandler = refuse_entity
    size, waiting = 0, bytearray()
    try:
        for chunk in archive.chunks(name):
            # The parser starts an unfinished tag afresh with each piece, so those pieces grow.
            unfinished = size - max(parser.CurrentByteIndex, 0)
            if unfinished > RECORD_BYTES:
                raise content.error(f"a tag in its part {name} is past {RECORD_LIMIT}")
            waiting += chunk
            if len(waiting) < min(unfinished, RECORD_BYTES // 8):
                continue
            parser.Parse(waiting)
            size += len(waiting)
            waiting.clear()
            content.share_read = size / archive.members[name].file_size
            found, handler.found = handler.found, []
            yield from found
        parser.Parse(waiting, True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise content.error(f"its part {name} is damaged ({error})") from error
    yield from handler.found
