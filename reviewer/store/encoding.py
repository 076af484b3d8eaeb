"""Values as the tables hold them, and back."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from reviewer.model.jsonvalue import Json, dumps, dumps_text, loads_own
from reviewer.model.result import Cause

T = TypeVar("T")

_BYTES_AT_ONCE = 4 << 20
# The queue is indexed by zone and then by key, so every search by key has to name the zones.
IN_ANY_ZONE = "zone IN zones"
# Any number of values for IN, bound as one: see `id_list` and `key_list`.
IDS = "(SELECT value FROM json_each(?))"
KEYS = "(SELECT unhex(value) FROM json_each(?))"


def encode_cause(cause: Cause) -> bytes:
    return dumps((cause.code, cause.title, cause.message, cause.field, cause.start, cause.end))


def decode_cause(stored: bytes | None) -> Cause | None:
    return None if stored is None else Cause(*loads_own(stored))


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
