"""JSON Lines: a record on each line. A large file splits into parts for worker processes."""

import codecs
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import chain, count, pairwise
from pathlib import Path

from msgspec import Struct

from reviewer.model.errors import UnusableFileError
from reviewer.model.jsonvalue import is_too_deep
from reviewer.model.limits import RECORD_BYTES
from reviewer.model.read_options import ReadOptions, Source
from reviewer.model.record import Record
from reviewer.readers.content import CHUNK_BYTES, Content
from reviewer.readers.json_parser import DECODE_ERRORS, SHALLOW_BYTES, decode_object, json_record
from reviewer.readers.text import line_end, split_lines

SUFFIXES = (".jsonl", ".ndjson", ".jsonlines")
_ARRAY = re.compile(rb'\[\s*[\[\]{"]')
_SAMPLED_LINES = 20
_BATCH_LINES = 512


class FilePart(Struct, frozen=True):
    name: str
    path: Path
    start: int
    end: int
    first_line: int
    lines: int  # those that give no record are blank


def recognises(content: Content) -> bool:
    is_named = content.suffix in SUFFIXES
    text = content.head.strip()
    if content.suffix == ".jsonc" or (not is_named and text.startswith((b"//", b"/*"))):
        return False
    lines = [line for line in text.split(line_end(text), 200) if line.strip()][:_SAMPLED_LINES]
    if len(lines) < 2:  # an array, or an object that may hold the records, is a document
        is_document = text.startswith(b"[") or (text.startswith(b"{") and b"[" in text)
        return is_named and not (is_document and (content.is_head_whole or text[:1] == b"["))
    first, *others = (json_record(None, line).value for line in lines)
    if isinstance(first, dict):
        return _goes_on_in_lines(lines, is_named or content.suffix == ".json")
    if first is not None:
        return is_named or (isinstance(first, str) and content.suffix == ".json")
    # The first line is broken, or it opens a document that goes on for many lines.
    objects = sum(isinstance(value, dict) for value in others)
    if lines[0].rstrip().endswith((b"[", b"{", b",")) and objects <= max(1, len(others) // 2):
        return False
    if _ARRAY.match(text):
        return False
    is_json = text.startswith(b"{") or content.suffix == ".json"
    return is_named or (is_json and objects > len(others) // 2)


def _goes_on_in_lines(lines: list[bytes], is_named_json: bool) -> bool:
    """Whether more records follow the first line's object, and not a document or sentences."""
    rest = [line.strip() for line in lines[1:]]
    is_pretty = any(line == b"{" and next.startswith(b'"') for line, next in pairwise(rest))
    if is_pretty or all(line.startswith(b",") for line in rest[:2]):
        return False
    return is_named_json or 2 * sum(line.startswith((b"{", b'"')) for line in rest) >= len(rest) - 1


def read(content: Content) -> Iterator[Record]:
    return chain.from_iterable(_batches(content.chunks(), line_end(content.head), 1, content))


def _batches(
    chunks: Iterable[bytes], end: bytes, first: int, content: Content | None = None
) -> Iterator[list[Record]]:
    for lines in split_lines(chunks, end):
        for start in range(0, len(lines), _BATCH_LINES):
            batch = lines[start : start + _BATCH_LINES]
            records = _parse(batch, first)
            if content:
                content.blank += len(batch) - len(records)
            first += len(batch)
            yield records


def _parse(lines: list[bytes], first: int) -> list[Record]:
    """The records of the lines that are not blank: all at once if they are valid objects."""
    longest = max(map(len, lines))
    if longest <= RECORD_BYTES:
        with suppress(*DECODE_ERRORS):
            values = list(map(decode_object, lines))
            if longest <= SHALLOW_BYTES or not is_too_deep(values):
                return list(map(Record, count(first), lines, values))
    records = []
    for line, raw in enumerate(lines, first):
        if len(raw) > RECORD_BYTES:
            records.append(json_record(line, raw))
        elif (unmarked := raw.removeprefix(codecs.BOM_UTF8)).strip():  # from concatenated files
            records.append(json_record(line, unmarked))
    return records


def split_file(source: Source, options: ReadOptions, size: int) -> list[FilePart] | None:
    """Parts of about `size` bytes, or None unless the file is UTF-8 with LF or CRLF line ends."""
    assert source.path is not None
    with ExitStack() as resources:
        content = Content(source, options, resources)
        if line_end(content.head) != b"\n":
            return None
        position = 0
        while content.start.startswith(codecs.BOM_UTF8, position):
            position += len(codecs.BOM_UTF8)
        parts = []
        start, first_line, line = position, 1, 1
        for chunk in content.chunks():
            if content.encoding != "utf-8":
                return None
            counted = 0
            while end := chunk.find(b"\n", max(start + size - position - 1, counted)) + 1:
                line += _count_lines(chunk[counted:end])
                span = (start, position + end, first_line, line - first_line)
                parts.append(FilePart(source.name, source.path, *span))
                start, first_line, counted = position + end, line, end
            line += _count_lines(chunk[counted:])
            position += len(chunk)
    if start < position:
        lines = line - first_line + (not chunk.endswith(b"\n"))
        parts.append(FilePart(source.name, source.path, start, position, first_line, lines))
    return parts


def _count_lines(text: bytes) -> int:
    return len(text) - len(text.replace(b"\n", b""))  # twice as fast as `count`


def read_part(part: FilePart) -> Iterator[Record]:
    return chain.from_iterable(_batches(_part_chunks(part), b"\n", part.first_line))


def _part_chunks(part: FilePart) -> Iterator[bytes]:
    try:
        with part.path.open("rb") as file:
            file.seek(part.start)
            while left := part.end - file.tell():
                chunk = file.read(min(left, CHUNK_BYTES))
                if not chunk:
                    cause = "the file changed while it was being read"
                    raise UnusableFileError.at(part.name, cause, part.first_line)
                yield chunk
    except OSError as error:
        raise UnusableFileError.at(part.name, str(error.strerror), part.first_line) from error
