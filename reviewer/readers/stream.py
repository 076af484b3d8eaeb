"""A source, opened as a stream of records."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, islice

from msgspec.structs import replace

from reviewer.model.read_options import ReadOptions, Source
from reviewer.model.record import Fact, Record
from reviewer.readers.content import Content
from reviewer.readers.detection import detect_format, detect_log, typed_value
from reviewer.readers.faults import RECORD_LIMIT
from reviewer.readers.jsonl import FilePart, split_file
from reviewer.readers.logs.inspect_ai import why_unfinished
from reviewer.readers.registry import CONTAINERS, LOGS, Log

_SAMPLED_RECORDS = 3  # to recognise a log by, since the first may be broken
_CHOICE = re.compile(r"\b(choices|candidates)\[(?!0\])")


class RecordStream:
    """Iterated once. `encoding`, `notices`, `blank` and `is_unfinished` are final after that."""

    def __init__(self, content: Content) -> None:
        self._content = content
        self.is_unfinished = False  # the log is of a run that did not reach its end
        self.format = detect_format(content)
        records = CONTAINERS[self.format].reader.read(content)
        first = list(islice(records, _SAMPLED_RECORDS))
        self._records: Iterator[Record] = chain(first, records)
        if log := detect_log(content, first):
            self.format = log
            self._records = self._with_entries(self._records, LOGS[log])
        elif default := content.header.get(Fact.DEFAULT_TEST):
            facts = {Fact.DEFAULT_TEST.value: default}
            self._records = (replace(r, typed=typed_value(r), facts=facts) for r in self._records)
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

    def _with_entries(self, records: Iterator[Record], log: Log) -> Iterator[Record]:
        options, done = self._content.options, 0
        # The user has chosen among the answers by splitting records, or by naming a later one.
        every_choice = not (options.each or any(map(_CHOICE.search, options.paths.values())))
        for record in records:
            done += 1
            value = typed_value(record)
            if record.fault or not isinstance(value, dict):
                yield record
                continue
            entry = log.entry(value)
            if entry.notice and entry.notice not in self.notices and not options.each:
                self.notices.append(entry.notice)
            yield from entry.records(record, is_fallback=log.is_fallback, every_choice=every_choice)
        if warning := why_unfinished(self._content.header, done):
            self.notices.append(warning)
            self.is_unfinished = True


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
