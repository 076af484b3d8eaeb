"""Parquet tables. They are read some rows at a time, and each row becomes a JSON object."""

import io
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from typing import IO

from reviewer.model.jsonvalue import JsonObject, dumps
from reviewer.model.record import Record
from reviewer.readers import parquet_decoder as decoder
from reviewer.readers.content import Content
from reviewer.readers.json_parser import json_record

SUFFIXES = (".parquet", ".pq")


def recognises(content: Content) -> bool:
    return content.start.startswith(b"PAR1") and (
        content.start[4:5] in (b"\x15", b"\0") or content.suffix in SUFFIXES
    )


def read(content: Content) -> Iterator[Record]:
    done, binary, cause = 0, list[str](), "its reader stopped"
    with _seekable(content) as file, _decoding(file) as lines:
        size = os.fstat(file.fileno()).st_size
        for line in takewhile(lambda line: line.endswith(b"\n"), lines):
            if line.startswith(b"{"):
                record, done = json_record(None, line[:-1]), done + 1
                if binary and record.fault is None:
                    value = _with_texts(record.value, binary)
                    record = Record(None, dumps(value), value)
                yield record
                continue
            match json.loads(line):
                case [decoder.COLUMNS, names, binary]:
                    if len(set(names)) < len(names):
                        raise content.error("two columns have the same name. Rename one")
                case [decoder.POSITION, position]:
                    content.progress = position / size
                case [decoder.ERROR, said]:
                    cause = " ".join(said.split())[:200]
                case [decoder.END]:
                    return
    place = f" after row {done:,}" if done else ""
    raise content.error(
        f"this Parquet file is damaged, cut off or of an unsupported kind{place} ({cause})"
    )


@contextmanager
def _seekable(content: Content) -> Iterator[IO[bytes]]:
    """A file that another process can read, also for bytes that are only in memory."""
    from tempfile import TemporaryFile

    if isinstance(file := content.file(), io.BytesIO):
        with TemporaryFile() as copy:
            copy.write(file.getvalue())
            copy.flush()
            yield copy
    else:
        yield file


@contextmanager
def _decoding(file: IO[bytes]) -> Iterator[IO[bytes]]:
    import subprocess

    arguments = [decoder.ARGUMENT] if getattr(sys, "frozen", False) else ["-P", decoder.__file__]
    with subprocess.Popen(
        [sys.executable, *arguments],
        stdin=file,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ) as process:
        assert process.stdout
        try:
            yield process.stdout
        finally:
            process.kill()


def _with_texts(row: JsonObject, binary: list[str]) -> JsonObject:
    """Some programs save text as bytes, which arrive as hexadecimal. Other bytes stay so."""
    for name in binary:
        with suppress(UnicodeDecodeError):
            row[name] = row[name] and bytes.fromhex(row[name]).decode()
    return row
