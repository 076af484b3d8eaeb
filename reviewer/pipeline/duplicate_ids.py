"""Finding ids that occur more than once, without holding every id in memory."""

from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, compress
from tempfile import SpooledTemporaryFile
from typing import Any
from zlib import crc32

from msgspec import msgpack

from reviewer.model.case import CaseBatch
from reviewer.model.display import one_line
from reviewer.model.words import count, listed

_BUCKETS = 64
_IN_ORDER = _BUCKETS  # after a chunk's buckets come all its ids again, with their locations
_MAX_NAMED = 3


class ChunkIds:
    """The ids of one chunk, each with its line, or else with its record number negated."""

    def __init__(self) -> None:
        self._ids: list[bytes] = []
        self._locations: list[int] = []

    def add(self, batch: CaseBatch) -> None:
        ids, locations = batch.encoded_ids(), [record.line or 0 for record in batch.records]
        if not all(locations):
            locations = [line or -position for position, line in enumerate(locations, batch.first)]
        self._ids += filter(None, ids)
        self._locations += compress(locations, ids)

    def packed(self) -> list[bytes]:
        """The ids by hash bucket, so that one bucket of the file at a time is searched."""
        buckets: list[list[bytes]] = [[] for _ in range(_BUCKETS)]
        for id in self._ids:
            buckets[crc32(id) % _BUCKETS].append(id)
        return list(map(msgpack.encode, [*buckets, (self._ids, self._locations)]))


class DuplicateIds:
    """Collects the packed ids of each chunk in a temporary file."""

    def __init__(self, spool: "SpooledTemporaryFile[bytes]") -> None:
        self._spool = spool
        self._offsets = array("q", [0])

    def add(self, buckets: Sequence[bytes]) -> None:
        self._spool.write(b"".join(buckets))
        self._offsets.extend(accumulate(map(len, buckets), initial=self._offsets.pop()))

    def warning(self) -> str | None:
        total = 0
        earliest: set[bytes] = set()
        for bucket in range(_BUCKETS):
            ids = list(chain.from_iterable(self._read_bucket(bucket)))
            if len(set(ids)) < len(ids):
                repeated = [id for id, uses in Counter(ids).items() if uses > 1]
                total += len(repeated)
                earliest.update(repeated[:_MAX_NAMED])
        if not total:
            return None
        named = "; ".join(_describe(at, id) for id, at in self._first_locations(earliest).items())
        more = f"; and {total - _MAX_NAMED:,} more" if total > _MAX_NAMED else ""
        return f"{count(total, 'repeated id')}: {named}{more}."

    def _first_locations(self, among: set[bytes]) -> dict[bytes, list[int]]:
        """All locations of the first few of these ids."""
        found: dict[bytes, list[int]] = {}
        for ids, locations in self._read_bucket(_IN_ORDER):
            for id, location in zip(ids, locations, strict=True):
                if id in among and (id in found or len(found) < _MAX_NAMED):
                    found.setdefault(id, []).append(location)
        return found

    def _read_bucket(self, bucket: int) -> Iterator[Any]:
        for at in range(bucket, len(self._offsets) - 1, _BUCKETS + 1):
            self._spool.seek(self._offsets[at])
            yield msgpack.decode(self._spool.read(self._offsets[at + 1] - self._offsets[at]))


def _describe(locations: list[int], id: bytes) -> str:
    """A negative location is a record's number, in a file that has no lines."""
    where = listed((f"{abs(location)}" for location in locations), most=5)
    unit = "on lines" if locations[0] > 0 else "in records"
    return f"“{one_line(id.decode('utf-8', 'surrogatepass'), 40)}” {unit} {where}"
