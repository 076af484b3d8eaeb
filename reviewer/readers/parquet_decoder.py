"""A program that writes the Parquet file on its standard input as JSON Lines.

It runs apart, because the library aborts the process on some damaged files. Each row is an object,
and a list between the rows is a message. It imports nothing of Reviewer's, so that it starts fast.
"""

import io
import json
import sys

ARGUMENT = "--decode-parquet"  # how a frozen program is asked to be this one
COLUMNS, POSITION, ERROR, END = "columns", "position", "error", "end"
_BATCH_ROWS = 256


def main() -> None:
    try:
        _decode()
    except BaseException as error:  # a panic in the library's Rust code is not an Exception
        _send(ERROR, str(error))
    else:
        _send(END)


def _decode() -> None:
    from arro3.core import DataType
    from arro3.io import read_parquet, write_ndjson

    file = sys.stdin.buffer
    reader = read_parquet(file, batch_size=_BATCH_ROWS)
    is_bytes = DataType.is_binary, DataType.is_large_binary, DataType.is_binary_view
    types = zip(reader.schema.names, reader.schema.types, strict=True)
    binary = [name for name, type in types if any(test(type) for test in is_bytes)]
    _send(COLUMNS, reader.schema.names, binary)
    for batch in reader:
        write_ndjson(batch, lines := io.BytesIO(), explicit_nulls=True)
        _send(POSITION, file.tell())
        sys.stdout.buffer.write(lines.getvalue())
        sys.stdout.buffer.flush()


def _send(*message: object) -> None:
    sys.stdout.buffer.write(json.dumps(message).encode() + b"\n")
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
