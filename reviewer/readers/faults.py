"""Why a record cannot be evaluated. The codes are stable: decisions and scripts name them."""

from reviewer.model.limits import KEPT_OF_OVERSIZED_RECORD, NESTING_LEVELS, RECORD_BYTES
from reviewer.model.record import Record, Shape
from reviewer.model.result import Cause

TITLES = {
    "broken-json": "Broken JSON",
    "broken-quotes": "Broken quoting",
    "cut-off": "File is cut off",
    "extra-cells": "More cells than headers",
    "no-answer": "No answer in the log",
    "not-a-record": "Not a record",
    "oversized-record": "Record too large",
    "request-failed": "Request failed",
    "too-deep": "Nested too deeply",
    "undecodable-bytes": "Bytes that are not text",
}
RECORD_LIMIT = f"the limit of {RECORD_BYTES >> 20} MiB for one record"
NESTING_LIMIT = f"the limit of {NESTING_LEVELS} levels"


def cause(code: str, message: str) -> Cause:
    return Cause(code, TITLES[code], message)


def broken(code: str, line: int | None, raw: bytes, message: str) -> Record:
    return Record(line, raw, None, Shape.OTHER, cause(code, message))


def oversized(line: int | None, raw: bytes) -> Record:
    kept = KEPT_OF_OVERSIZED_RECORD
    message = f"The record is past {RECORD_LIMIT}; at most its first {kept >> 10} KiB are kept."
    return broken("oversized-record", line, raw[:kept], message)


def too_deep(line: int | None, raw: bytes) -> Record:
    return broken("too-deep", line, raw, f"The record is nested past {NESTING_LIMIT}.")


def undecodable(line: int | None, raw: bytes, error: UnicodeDecodeError) -> Record:
    message = (
        f"Byte {error.start + 1:,} of the record is not text in the file's encoding. "
        "The file may be damaged or mix encodings."
    )
    return broken("undecodable-bytes", line, raw, message)
