"""A source, opened as a stream of records."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from reviewer.model import jsonvalue
from reviewer.model.errors import UnusableFileError
from reviewer.model.reading import Reading, Source
from reviewer.model.record import Record, Shape, raw_text
from reviewer.model.result import Cause


class RecordStream:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self.format = {b"[": "json", b"{": "jsonl"}.get(data.lstrip()[:1], "text")
        self.encoding: str | None = "utf-8"
        self.sheet: str | None = None
        self.sheets: list[str] = []
        self.notices: list[str] = []
        self.blank = 0

    def fraction(self) -> float | None:
        return None

    def __iter__(self) -> Iterator[Record]:
        _, sheet, rest = self._data.partition(b"\nconst cases = ")
        if sheet or self.format == "json":
            for value in json.JSONDecoder().raw_decode((rest or self._data).decode().strip())[0]:
                yield Record(None, jsonvalue.dumps(value), value)
            return
        for number, line in enumerate(self._data.removesuffix(b"\n").split(b"\n"), 1):
            raw = line.removesuffix(b"\r")
            if not raw:
                self.blank += 1
            elif self.format == "text":
                yield Record(number, raw, raw_text(raw), Shape.TEXT)
            else:
                try:
                    yield Record(number, raw, jsonvalue.loads(raw))
                except ValueError as error:
                    fault = Cause("broken-json", "Broken JSON", f"Line {number}: {error}.")
                    yield Record(number, raw, None, Shape.OTHER, fault)


@contextmanager
def open_records(source: Source, reading: Reading) -> Iterator[RecordStream]:
    try:
        data = source.path.read_bytes() if source.path else source.data
    except OSError as error:
        raise UnusableFileError(f"{source.name}: {error.strerror}.") from error
    yield RecordStream(sys.stdin.buffer.read() if data is None else data)
