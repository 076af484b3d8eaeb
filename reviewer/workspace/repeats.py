"""Finding ids that occur more than once, without holding every id in memory."""

from collections import defaultdict
from collections.abc import Iterable
from tempfile import SpooledTemporaryFile
from typing import Any
from zlib import crc32

from msgspec import msgpack

from reviewer.model.case import Case
from reviewer.model.display import one_line
from reviewer.model.words import count, listed

_BUCKETS = 64
_NAMED = 3


def bucket_ids(cases: Iterable[Case]) -> list[bytes]:
    """Ids and their lines, so divided that equal ids always land in the same bucket."""
    buckets: list[list[Any]] = [[] for _ in range(_BUCKETS)]
    for case in cases:
        if case.id is not None:
            id = case.id.encode("utf-8", "surrogatepass")
            buckets[crc32(id) % _BUCKETS] += id, case.record.line or -case.position
    return [msgpack.encode(bucket) for bucket in buckets]


class Repeats:
    def __init__(self, spool: "SpooledTemporaryFile[bytes]") -> None:
        self._spool = spool
        self._edges = [0]

    def add(self, buckets: Iterable[bytes]) -> None:
        for bucket in buckets:
            self._edges.append(self._edges[-1] + self._spool.write(bucket))

    def warning(self) -> str | None:
        total = 0
        first: list[tuple[list[int], bytes]] = []
        for bucket in range(_BUCKETS):
            repeated = self._repeated_in(bucket)
            total += len(repeated)
            first = sorted(first + repeated, key=lambda repeat: abs(repeat[0][0]))[:_NAMED]
        if not total:
            return None
        named = "; ".join(_describe(places, id) for places, id in first)
        more = f"; and {total - _NAMED:,} more" if total > _NAMED else ""
        return f"{count(total, 'repeated id')}: {named}{more}."

    def _repeated_in(self, bucket: int) -> list[tuple[list[int], bytes]]:
        entries = []
        for at in range(bucket, len(self._edges) - 1, _BUCKETS):
            self._spool.seek(self._edges[at])
            entries += msgpack.decode(self._spool.read(self._edges[at + 1] - self._edges[at]))
        ids = entries[::2]
        if len(set(ids)) == len(ids):
            return []
        places = defaultdict(list)
        for id, place in zip(ids, entries[1::2], strict=True):
            places[id].append(place)
        return [(at, id) for id, at in places.items() if len(at) > 1]


def _describe(places: list[int], id: bytes) -> str:
    """A negative place is a record's number, in a file that has no lines."""
    where = listed((f"{abs(place)}" for place in places), most=5)
    unit = "on lines" if places[0] > 0 else "in records"
    return f"“{one_line(id.decode('utf-8', 'surrogatepass'), 40)}” {unit} {where}"
