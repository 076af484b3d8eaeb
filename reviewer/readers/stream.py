"""A source, opened as a stream of records."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, islice

from reviewer.model.read_options import ReadOptions, Source
from reviewer.model.record import Record
from reviewer.readers.content import Content
from reviewer.readers.detection import detect_format, detect_log, typed_value
from reviewer.readers.faults import RECORD_LIMIT
from reviewer.readers.jsonl import FilePart, split_file
from reviewer.readers.registry import CONTAINERS, LOGS, Log

_SAMPLED_RECORDS = 3  # to recognise a log by, since the first may be broken


class RecordStream:
    """Iterated once. `encoding`, `notices` and `blank` are final only after that."""

    def __init__(self, content: Content) -> None:
        self._content = content
        self.format = detect_format(content)
        records = CONTAINERS[self.format].reader.read(content)
        first = list(islice(records, _SAMPLED_RECORDS))
        self._records: Iterator[Record] = chain(first, records)
        if log := detect_log(content, first):
            self.format = log
            self._records = _with_entries(self._records, LOGS[log])
        self.sheet = content.sheet
        self.sheets = content.sheets
        self.notices = content.notices
        self.fraction = content.fraction

    @property
    def encoding(self) -> str | None:
        """None for a binary format."""
        return self._content.encoding

    @property
    def blank(self) -> int:
        """How many blank lines or rows were skipped so far."""
        return self._content.blank

    def parts(self, size: int) -> list[FilePart] | None:
        """The whole file in parts of about `size` bytes, if it is plain UTF-8 JSON Lines."""
        if self.format != "jsonl" or not self._content.is_plain_file:
            return None
        return split_file(self._content.source, self._content.options, size)

    def __iter__(self) -> Iterator[Record]:
        return self._records


@contextmanager
def open_records(source: Source, options: ReadOptions) -> Iterator[RecordStream]:
    """Raises UnusableFileError, here or while the records are being read."""
    with ExitStack() as resources:
        content = Content(source, options, resources)
        try:
            yield RecordStream(content)
        except MemoryError:
            raise content.error(
                f"there is not enough memory to read it. Keep within {RECORD_LIMIT}, "
                "and save a very large file as JSON Lines or CSV, which are read piece by piece"
            ) from None


def _with_entries(records: Iterator[Record], log: Log) -> Iterator[Record]:
    for record in records:
        value = typed_value(record)
        is_valid = record.fault is None and isinstance(value, dict)
        yield log.entry(value).apply_to(record) if is_valid else record
