"""One record from its JSON text, or what is wrong with that text."""

from json import JSONDecodeError

import msgspec

from reviewer.model.jsonvalue import Json, Number, TooDeepError, kind_of, loads
from reviewer.model.limits import NESTING_LEVELS, RECORD_BYTES
from reviewer.model.record import Record
from reviewer.model.result import Cause
from reviewer.readers import faults

SURELY_SHALLOW = 2 * NESTING_LEVELS  # a shorter text cannot be nested past the limit
_SHOWN = 24

decode_object = msgspec.json.Decoder(dict, float_hook=Number).decode
"""The quick way. Whatever makes it raise one of UNUSUAL is left to `json_record`."""
UNUSUAL = (msgspec.MsgspecError, ValueError, RecursionError)


def json_record(line: int | None, raw: bytes) -> Record:
    if len(raw) > RECORD_BYTES:
        return faults.oversized(line, raw)
    try:
        value = loads(raw)
    except TooDeepError:
        return faults.too_deep(line, raw)
    except UnicodeDecodeError as error:
        return faults.undecodable(line, raw, error)
    except JSONDecodeError as error:
        place = f"Line {line + error.lineno - 1}" if line else f"Line {error.lineno} of the record"
        return faults.broken("broken-json", line, raw, f"{place}: {describe(error)}.")
    return Record(line, raw, value, fault=unless_record(value))


def unless_record(value: Json) -> Cause | None:
    if isinstance(value, dict | list | str):
        return None
    return faults.cause("not-a-record", f"Expected an object or a text; found {kind_of(value)}.")


def ends_early(error: JSONDecodeError) -> bool:
    """Whether more text could have mended it: all that is left is part of one token."""
    rest = error.doc[error.pos :].strip()
    return error.msg.startswith("Unterminated") or (
        len(rest) < _SHOWN and not any(mark in rest for mark in '{}[],:"')
    )


def describe(error: JSONDecodeError) -> str:
    found = error.doc[error.pos : error.pos + _SHOWN].partition("\n")[0].strip()
    if error.msg.startswith("Unterminated") or not error.doc[error.pos :].strip():
        return "the JSON ends before the record is complete"
    what = error.msg.removesuffix(" at").replace("Expecting", "expected")
    return f"{what[0].lower()}{what[1:]} at " + (f"“{found}”" if found else "the end of the line")
