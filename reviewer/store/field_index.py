"""One field's value for every record of a run, worked out when the field is first used.

It is kept in blocks of consecutive records: the distinct texts, and for each record which of them
it has. A file's records never change, so a block stays right until they are deleted, and then a
trigger drops it. Merged and gone runs gain records in between, so their blocks carry a stamp.
"""

import threading
from array import array
from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat
from operator import itemgetter
from typing import NamedTuple, TypeVar, cast

from reviewer.model.errors import StorageError
from reviewer.model.fields import ABSENT
from reviewer.model.filters import Filter, in_order_of_size, number_text
from reviewer.model.jsonvalue import Json, as_text, dumps, loads_own
from reviewer.model.progress import Progress, ProgressCallback, no_progress
from reviewer.model.run import Run, RunState
from reviewer.store import records
from reviewer.store.database import Database, decoding
from reviewer.store.encoding import blob
from reviewer.store.field_reader import FieldReader
from reviewer.store.row_ids import position_of, row_id

T = TypeVar("T")

_BLOCK_RECORDS = 50_000  # a code has 16 bits
_BLOCK_CHARACTERS = 4 << 20
_UNSAVED_BYTES = 128 << 20


class Block(NamedTuple):
    texts: list[str]
    codes: "array[int]"  # for each record, an index into `texts`
    has_numbers: bool
    is_present: bool  # some record has the field
    is_by_size: bool  # the texts are the empty one, and then numbers in order of size

    def spread(self, values: Sequence[T]) -> Sequence[T]:
        """From a value for each text, one for each record."""
        # The quickest look-up. With the 0 it gives a tuple even for one code.
        return cast(Sequence[T], itemgetter(0, *self.codes)(values)[1:])


class _UnsavedBlocks:
    """Blocks that a read-only workspace could not keep, shared by this program's threads."""

    def __init__(self) -> None:
        self._blocks: dict[object, bytes] = {}
        self._size = 0
        self._lock = threading.Lock()

    def get(self, key: object) -> bytes | None:
        return self._blocks.get(key)

    def add(self, key: object, packed: bytes) -> None:
        with self._lock:
            if key not in self._blocks:
                self._blocks[key] = packed
                self._size += len(packed)
            while self._size > _UNSAVED_BYTES:
                self._size -= len(self._blocks.pop(next(iter(self._blocks))))


_unsaved = _UnsavedBlocks()


class FieldIndex:
    """A field of one run."""

    def __init__(self, db: Database, run: Run, field: str) -> None:
        self._db, self._run, self._field = db, run, field
        self._reader = FieldReader(db, run, field)
        self._has_gaps = run.merged or run.state is RunState.GONE
        self._name = run.records, blob(self._reader.identity)
        self._stamp = str(run.total) if self._has_gaps else ""

    def blocks(self, on_progress: ProgressCallback = no_progress) -> Iterator[Block]:
        """In file order. Those that are missing are made, and kept even if it is cancelled."""
        for packed in self._packed_blocks(on_progress):
            yield _unpack(self._db, packed)

    def build(self, on_progress: ProgressCallback) -> None:
        for _ in self._packed_blocks(on_progress):
            pass

    def mask(self, filter: Filter) -> bytearray:
        """By position: 1 where the filter holds."""
        mask = bytearray(1)
        for block in self.blocks():
            holds = filter.holds_by_size(block.texts) if block.is_by_size else None
            holds = holds or filter.holds_each(block.texts)
            if all(holds) or not any(holds):
                mask += bytes(holds[:1]) * len(block.codes)
            else:
                mask += bytes(block.spread(holds))
        return mask

    def codes(self, known: dict[str, int]) -> "array[int]":
        """By position: the number that `known` gives the text. New texts are added to it."""
        codes = array("I", [0])
        for block in self.blocks():
            numbers = [known.setdefault(text, len(known)) for text in block.texts]
            codes += array("I", block.spread(numbers))
        return codes

    def codes_among(self, kept: Mapping[str, int]) -> "array[int]":
        """As `codes`, but all texts that are not kept share the next number."""
        codes = array("I", [0])
        for block in self.blocks():
            codes += array("I", block.spread([*map(kept.get, block.texts, repeat(len(kept)))]))
        return codes

    def _packed_blocks(self, on_progress: ProgressCallback) -> Iterator[bytes]:
        db, first = self._db, 1
        sql = "SELECT block FROM field_index WHERE (run, field, first, stamp) = (?, ?, ?, ?)"
        while first <= self._run.span:
            packed = db.value(sql, *self._name, first, self._stamp)
            if packed is None:
                workspace = db.path, db.value("SELECT uuid FROM workspace")
                key = workspace, self._name, self._run.stamp, self._stamp, first
                packed = _unsaved.get(key) or self._make(first, on_progress)
                if not self._save(first, packed) and (db.is_read_only or not self._has_gaps):
                    _unsaved.add(key, packed)
            yield packed
            first += _size_of(db, packed)

    def _make(self, first: int, on_progress: ProgressCallback) -> bytes:
        run, doing = self._run, f"Indexing {self._field}"
        end = min(first + _BLOCK_RECORDS, run.span + 1)
        texts: list[str] = []
        characters, has_numbers, is_present = 0, False, False
        for id, values in self._reader.between(
            *(row_id(run.records, at) for at in (first, end - 1))
        ):
            on_progress(Progress(doing, position_of(id), position_of(id) / run.span))
            kinds = set(map(type, values))
            some = values if kinds == {str} else list(map(text_of, values))
            texts += [""] * (position_of(id) - first - len(texts))
            texts += some
            has_numbers |= any(kind is int or issubclass(kind, float) for kind in kinds)
            is_present |= kinds != {type(ABSENT)}
            if (characters := characters + sum(map(len, some))) > _BLOCK_CHARACTERS:
                break
        else:
            texts += [""] * (end - first - len(texts))
        return _pack(texts, has_numbers, is_present)

    def _save(self, first: int, packed: bytes) -> bool:
        db = self._db
        if db.is_read_only or db.connection.in_transaction:  # a snapshot cannot write
            return False
        try:
            with db.writing(durable=False, derived=True):
                db.run(
                    "INSERT OR REPLACE INTO field_index SELECT ?, ?, ?, ?, ? FROM runs"
                    " WHERE id = ? AND state <> 'discarded'",
                    *(*self._name, first, self._stamp, packed, self._run.id),
                )
        except StorageError:  # as on a full disk, which need not keep anyone from reading
            return False
        return True


def text_of(value: Json) -> str:
    if isinstance(value, float) or type(value) is int:
        return number_text(value)
    return "" if value is ABSENT or value is None else as_text(value)


def _pack(texts: Sequence[str], has_numbers: bool, is_present: bool) -> bytes:
    """The number of records in two bytes, and then a frame of their codes and the rest as JSON."""
    distinct = list(dict.fromkeys(texts))
    if by_size := in_order_of_size(list(filter(None, distinct))):
        distinct = ["", *by_size]
    numbers = dict(zip(distinct, range(len(distinct)), strict=True))
    codes = array("H", map(numbers.__getitem__, texts))
    rest = dumps([distinct, has_numbers, is_present, bool(by_size)])
    return len(texts).to_bytes(2) + records.compress(codes.tobytes() + rest)


def _size_of(db: Database, packed: bytes) -> int:
    if size := int.from_bytes(packed[:2]):
        return size
    raise db.damaged()


@decoding
def _unpack(db: Database, packed: bytes) -> Block:
    plain, end = records.decompress(db, packed[2:]), 2 * _size_of(db, packed)
    texts, *facts = loads_own(plain[end:])
    return Block(texts, array("H", plain[:end]), *facts)
