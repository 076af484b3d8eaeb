"""Reading files as streams of records. Formats are recognised; values are never altered."""

from reviewer.readers.folders import expand
from reviewer.readers.jsonl import FilePart, read_part
from reviewer.readers.registry import FORMATS, SUFFIXES
from reviewer.readers.stream import RecordStream, open_records

__all__ = ["FORMATS", "SUFFIXES", "FilePart", "RecordStream", "expand", "open_records", "read_part"]
