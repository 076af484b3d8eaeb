"""Bytes in, a stream of records out: generous about the container, exact about the values."""

from reviewer.readers.folders import expand
from reviewer.readers.parts import FilePart, read_part
from reviewer.readers.registry import FORMATS, SUFFIXES
from reviewer.readers.stream import RecordStream, open_records

__all__ = ["FORMATS", "SUFFIXES", "FilePart", "RecordStream", "expand", "open_records", "read_part"]
