"""Finding ids that occur more than once, without holding every id in memory."""

from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, compress
from tempfile import SpooledTemporaryFile
from typing import Any
from zlib import crc32

from msgspec import msgpack

from reviewer.model.case_batch import CaseBatch
from reviewer.model.display import one_line
from reviewer.model.words import count, listed

_BUCKETS = 64
_IN_ORDER = _BUCKETS  # after a batch's buckets come all its ids again, with their places
_NAMED = 3


class Ids:
    """The ids of one batch."""

    def __init__(self) -> None:
        self._ids: list[bytes] = []
        self._places: list[int] = []

    def add(self, cases: CaseBatch) -> None:
        ids, places = cases.encoded_ids(), [record.line or 0 for record in cases.records]
        if not all(places):
            places = [line or -position for position, line in enumerate(places, cases.first)]
        self._ids += filter(None, ids)
        self._places += compress(places, ids)

    def packed(self) -> list[bytes]:
        """So divided that equal ones always land in the same bucket."""
        buckets: list[list[bytes]] = [[] for _ in range(_BUCKETS)]
        for id in self._ids:
            buckets[crc32(id) % _BUCKETS].append(id)
        return list(map(msgpack.encode, [*buckets, (self._ids, self._places)]))


class Repeats:
    def __init__(self, spool: "SpooledTemporaryFile[bytes]") -> None:
        self._spool = spool
        self._edges = array("q", [0])

    def add(self, buckets: Sequence[bytes]) -> None:
        self._spool.write(b"".join(buckets))
        self._edges.extend(accumulate(map(len, buckets), initial=self._edges.pop()))

    def warning(self) -> str | None:
        total = 0
        earliest: set[bytes] = set()
        for bucket in range(_BUCKETS):
            ids = list(chain.from_iterable(self._pieces(bucket)))
            if len(set(ids)) < len(ids):
                repeated = [id for id, uses in Counter(ids).items() if uses > 1]
                total += len(repeated)
                earliest.update(repeated[:_NAMED])
        if not total:
            return None
        named = "; ".join(_describe(at, id) for id, at in self._first_places(earliest).items())
        more = f"; and {total - _NAMED:,} more" if total > _NAMED else ""
        return f"{count(total, 'repeated id')}: {named}{more}."

    def _first_places(self, among: set[bytes]) -> dict[bytes, list[int]]:
        """Every place of those few ids that occur first."""
        found: dict[bytes, list[int]] = {}
        for ids, places in self._pieces(_IN_ORDER):
            for id, place in zip(ids, places, strict=True):
                if id in among and (id in found or len(found) < _NAMED):
                    found.setdefault(id, []).append(place)
        return found

    def _pieces(self, bucket: int) -> Iterator[Any]:
        for at in range(bucket, len(self._edges) - 1, _BUCKETS + 1):
            self._spool.seek(self._edges[at])
            yield msgpack.decode(self._spool.read(self._edges[at + 1] - self._edges[at]))


def _describe(places: list[int], id: bytes) -> str:
    """A negative place is a record's number, in a file that has no lines."""
    where = listed((f"{abs(place)}" for place in places), most=5)
    unit = "on lines" if places[0] > 0 else "in records"
    return f"“{one_line(id.decode('utf-8', 'surrogatepass'), 40)}” {unit} {where}"
