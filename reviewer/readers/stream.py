"""A source, opened as a stream of records."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, islice

from reviewer.model.jsonvalue import Json
from reviewer.model.read_options import ReadOptions, Source
from reviewer.model.record import Record, Shape
from reviewer.model.words import listed
from reviewer.readers.content import Content
from reviewer.readers.faults import RECORD_LIMIT
from reviewer.readers.fenced import unfence
from reviewer.readers.parts import FilePart, cut
from reviewer.readers.registry import BINARY, CONTAINERS, FORMATS, LOGS, TEXTUAL, LogReader
from reviewer.readers.unsupported import refuse_foreign

_RECOGNISED_BY = 3  # records, since the first may be broken


class RecordStream:
    """Iterated once. `encoding`, `notices` and `blank` are final only after that."""

    def __init__(self, content: Content) -> None:
        self._content = content
        self.format = _container(content)
        records = CONTAINERS[self.format].reader.read(content)
        first = list(islice(records, _RECOGNISED_BY))
        self._records: Iterator[Record] = chain(first, records)
        if log := _log(content, first):
            self.format = log
            self._records = _with_entries(self._records, LOGS[log].reader)
        self.sheet = content.sheet
        self.sheets = content.sheets
        self.notices = content.notices

    @property
    def encoding(self) -> str | None:
        """None for a binary format."""
        return self._content.encoding

    @property
    def blank(self) -> int:
        """How many blank lines or rows were skipped so far."""
        return self._content.blank

    def fraction(self) -> float | None:
        """The share of the file that has been read, where its size is known."""
        return self._content.fraction()

    def parts(self, size: int) -> list[FilePart] | None:
        """The whole file in parts of about `size` bytes, if it is plain UTF-8 JSON Lines."""
        if self.format != "jsonl" or not self._content.is_plain_file:
            return None
        return cut(self._content.source, self._content.reading, size)

    def __iter__(self) -> Iterator[Record]:
        return self._records


@contextmanager
def open_records(source: Source, reading: ReadOptions) -> Iterator[RecordStream]:
    """Raises UnusableFileError, here or while the records are being read."""
    with ExitStack() as resources:
        content = Content(source, reading, resources)
        try:
            yield RecordStream(content)
        except MemoryError:
            raise content.error(
                f"there is not enough memory to read it. Keep within {RECORD_LIMIT}, "
                "and save a very large file as JSON Lines or CSV, which are read piece by piece"
            ) from None


def _container(content: Content) -> str:
    chosen = content.reading.format
    if chosen is not None and chosen not in FORMATS:
        choices = listed(FORMATS, "or", most=len(FORMATS))
        raise content.error(f"there is no format “{chosen}”. Choose {choices}")
    if chosen in BINARY and chosen not in LOGS:
        return chosen
    for key, format in BINARY.items():
        if format.reader.recognises(content):
            if chosen in TEXTUAL:
                raise content.error(f"its format is {format.title}, not {FORMATS[chosen]}")
            return key
    refuse_foreign(content)
    if chosen != "text":
        unfence(content)
    if chosen in TEXTUAL:
        return chosen
    found = next(key for key, format in TEXTUAL.items() if format.reader.recognises(content))
    for format in BINARY.values():
        if found == "text" and content.suffix in format.suffixes:
            raise content.error(f"it is no {format.title}, although it is named as one")
    return found


def _log(content: Content, first: list[Record]) -> str | None:
    chosen = content.reading.format
    if chosen in LOGS or chosen in TEXTUAL:  # naming a plain format turns recognition off
        return chosen if chosen in LOGS else None
    values = [_as_written(record) for record in first if record.shape is not Shape.ROW]
    rows = [value for value in values if isinstance(value, dict)]
    recognised = (key for key, log in LOGS.items() if any(map(log.reader.recognises, rows)))
    return content.log or next(recognised, None)


def _with_entries(records: Iterator[Record], log: LogReader) -> Iterator[Record]:
    for record in records:
        value = _as_written(record)
        is_sound = record.fault is None and isinstance(value, dict)
        yield log.entry(value).onto(record) if is_sound else record


def _as_written(record: Record) -> Json:
    return record.value if record.typed is None else record.typed
