"""Values as the tables hold them, and back."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from msgspec.structs import astuple

from reviewer.model.jsonvalue import Json, dumps, dumps_text, loads_own
from reviewer.model.result import Cause, Finding, Result

T = TypeVar("T")

_BYTES_AT_ONCE = 4 << 20
_CAUSE_VALUES = len(Cause.__struct_fields__)
# The queue is indexed by zone and then by key, so every search by key has to name the zones.
IN_ANY_ZONE = "zone IN zones"
# Any number of values for IN, bound as one: see `id_list` and `key_list`.
IDS = "(SELECT value FROM json_each(?))"
KEYS = "(SELECT unhex(value) FROM json_each(?))"


def encode_cause(result: Result) -> bytes | None:
    """The cause, and then the findings. A lone finding starts with its cause, so it is enough."""
    cause, findings = result.cause, result.findings
    if cause is None:
        return None
    stored = astuple(cause)[:_CAUSE_VALUES]
    if len(findings) == 1 and (lone := astuple(findings[0]))[:_CAUSE_VALUES] == stored:
        return dumps(lone)
    return dumps((*stored, list(map(astuple, findings))))


def decode_cause(stored: bytes | None) -> Cause | None:
    return None if stored is None else Cause(*loads_own(stored)[:_CAUSE_VALUES])


def decode_findings(stored: bytes | None) -> tuple[Cause | None, tuple[Finding, ...]]:
    if stored is None:
        return None, ()
    values = loads_own(stored)
    findings, *_ = values[_CAUSE_VALUES:] or [[]]  # format version 1 kept none
    listed = [values] if isinstance(findings, str) else findings
    return Cause(*values[:_CAUSE_VALUES]), tuple(Finding(*each) for each in listed)


def decode_json(stored: bytes | None) -> Json:
    return None if stored is None else loads_own(stored)


def blob(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def text(stored: bytes) -> str:
    return stored.decode("utf-8", "surrogatepass")


def id_list(ids: Iterable[int]) -> str:
    return dumps_text(list(ids))


def key_list(keys: Iterable[bytes]) -> str:
    return dumps_text(sorted(map(bytes.hex, keys)))  # in order, SQLite indexes them more quickly


def chunks(values: Sequence[T], size: int = 500) -> Iterator[Sequence[T]]:
    return (values[at : at + size] for at in range(0, len(values), size))


def next_size(size: int, bytes_read: int) -> int:
    """How many rows to read next, so that large ones do not fill the memory."""
    return max(1, min(2 * size, 1000, size * _BYTES_AT_ONCE // max(bytes_read, 1)))
