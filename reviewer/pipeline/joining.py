"""--join: the fields of another file's record with the same key.

That file waits in a temporary one. Memory holds only an index of about 40 bytes for each record.
"""

from array import array
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile

from msgspec.structs import replace
from xxhash import xxh3_128_intdigest

from reviewer.model.display import one_line
from reviewer.model.errors import UnusableFileError
from reviewer.model.fields import (
    ABSENT,
    JOINED,
    VALUE,
    FieldPath,
    field_path,
    key_for,
    with_fields,
)
from reviewer.model.jsonvalue import Json, JsonObject, canonical, dumps, loads_own
from reviewer.model.progress import Progress, ProgressCallback
from reviewer.model.read_options import ReadOptions, Source
from reviewer.model.record import Fact, Record, Shape
from reviewer.model.result import Cause
from reviewer.pipeline.field_hints import sample_fields
from reviewer.pipeline.source_watch import SourceWatch
from reviewer.readers import open_records

NO_PARTNER, SEVERAL_PARTNERS = "no-partner", "several-partners"
_SAMPLED, _BETWEEN_REPORTS = 100, 4096
_LOW = (1 << 64) - 1


def keys_of(on: str) -> tuple[str, str]:
    """The record's key and the joined file's, from KEY or KEY=FILE_KEY."""
    own, _, other = on.partition("=")
    return own, other or own


def is_supplied_only_when_mapped(name: str) -> bool:
    """These would change a case's identity or verdict without anyone having asked."""
    folded = name.strip().casefold()
    return folded in ("id", "evaluator", "expected") or folded.startswith("expected.")


class Joiner:
    def __init__(
        self, path: str, on: str, resources: ExitStack, on_progress: ProgressCallback
    ) -> None:
        self.name = Path(path).name
        self._key, self._other_key = map(field_path, keys_of(on))
        self._spool = resources.enter_context(TemporaryFile())  # noqa: SIM115
        self._offsets, self._high, self._low = array("Q", [0]), array("Q"), array("Q")
        self.sample: list[Record] = []
        self.keyed = self.keyless = self.matched = 0  # of the records that look for a partner
        self.notices: dict[str, None] = {}
        try:
            self._read(Source(path, Path(path)), on_progress)
            self._spool.flush()
        except OSError as error:
            cause = f"it cannot be copied to the temporary folder ({error.strerror})"
            raise UnusableFileError.at(path, cause) from error
        # A hash table of record numbers from 1, negated where several records have the key.
        self._slots = array("i", bytes(4 << (2 * len(self._low)).bit_length()))
        for number, (high, low) in enumerate(zip(self._high, self._low, strict=True), 1):
            slot = self._slot(high, low)
            self._slots[slot] = -abs(self._slots[slot]) or number
            if number % (16 * _BETWEEN_REPORTS) == 0:
                on_progress(Progress(f"Indexing {self.name}", number, number / len(self._low)))

    @property
    def has_keys(self) -> bool:
        return bool(self._low)

    def _read(self, source: Source, on_progress: ProgressCallback) -> None:
        named = ReadOptions(paths={"id": self._other_key.path})  # helps to find a table's header
        with SourceWatch(source) as watch, open_records(source, named) as reader:
            for number, record in enumerate(reader, 1):
                # A log's failed request has an id, and is whole.
                if record.fault and (record.id is None or not isinstance(record.value, dict)):
                    why = record.fault.message.removesuffix(".")
                    cause = f"this file cannot be joined, because a record is broken. {why}"
                    raise UnusableFileError.at(source.name, cause, record.line)
                if number <= _SAMPLED:
                    self.sample.append(record)
                if (key := key_text(self._other_key, record)) is not None:
                    digest = _digest(key)
                    self._high.append(digest >> 64)
                    self._low.append(digest & _LOW)
                    size = self._spool.write(dumps(_supplied(record)))
                    self._offsets.append(self._offsets[-1] + size)
                if number % _BETWEEN_REPORTS == 0:
                    on_progress(Progress(f"Reading {self.name}", number, reader.fraction()))
            watch.verify()
            self.notices.update(dict.fromkeys(f"{self.name}: {each}" for each in reader.notices))
        if not self.sample:
            raise UnusableFileError.at(source.name, "it holds no records to join")

    def _slot(self, high: int, low: int) -> int:
        """Where this key is, or else the free place for it."""
        slots, mask = self._slots, len(self._slots) - 1
        slot = low & mask
        while (at := abs(slots[slot])) and (self._low[at - 1] != low or self._high[at - 1] != high):
            slot = (slot + 1) & mask
        return slot

    def records(self, records: Iterator[Record]) -> Iterator[Record]:
        for record in records:
            yield record if record.fault and record.id is None else self._joined(record)

    def _joined(self, record: Record) -> Record:
        key, number = key_text(self._key, record), 0
        if key is None:
            self.keyless += 1
        else:
            self.keyed += 1
            digest = _digest(key)
            number = self._slots[self._slot(digest >> 64, digest & _LOW)]
        self.matched += number != 0
        if number <= 0:
            return replace(record, fault=record.fault or self._unmatched(key, number < 0))
        start = self._offsets[number - 1]
        self._spool.seek(start)
        value, typed = loads_own(self._spool.read(self._offsets[number] - start))
        is_row, all_typed = record.shape is Shape.ROW, None
        if typed is not None or record.typed is not None:
            own = record.value if record.typed is None else record.typed
            all_typed = self._merged(own, value if typed is None else typed, is_row)
        return replace(
            record,
            value=self._merged(record.value, value, is_row),
            shape=Shape.ROW if is_row else Shape.OTHER,
            answer=record.value if isinstance(record.value, str) else record.answer,
            typed=all_typed,
        )

    def _merged(self, own: Json, partner: Json, is_row: bool) -> JsonObject:
        """The record's own fields, then `joined`, and then the fields that it lacked."""
        own = own if isinstance(own, dict) else {VALUE: own}
        merged = with_fields(own, {JOINED: partner}, self.notices)
        headers = tuple(own) if is_row else None
        for name in partner if isinstance(partner, dict) else ():
            if key_for(name, headers) not in merged and not is_supplied_only_when_mapped(name):
                merged[name] = partner[name]
        return merged

    def _unmatched(self, key: str | None, has_several: bool) -> Cause:
        if key is None:
            message = f"Expected a key in “{self._key.path}” to join {self.name} on; found none."
            return Cause(NO_PARTNER, "No record to join", message)
        wanted = f"one record of {self.name} with “{one_line(key, 60)}” in “{self._other_key.path}”"
        if has_several:
            message = f"Expected {wanted}; found several."
            return Cause(SEVERAL_PARTNERS, "Several records to join", message)
        return Cause(NO_PARTNER, "No record to join", f"Expected {wanted}; found none.")


def _supplied(partner: Record) -> list[Json]:
    """Its value and typed value. A promptfoo test is not whole without its file's defaults."""
    values = [partner.value, partner.typed]
    if default := (partner.facts or {}).get(Fact.DEFAULT_TEST):
        shared = {Fact.DEFAULT_TEST.value: default}
        return [shared | each if isinstance(each, dict) else each for each in values]
    return values


def key_text(path: FieldPath, record: Record) -> str | None:
    """Keys are compared as text, so that a cell's 7 finds JSON's. An empty key finds nothing."""
    key = path.of(record)
    if key is ABSENT and path.path == "id":
        key = record.id
    if key is ABSENT or key is None:
        return None
    return (key if isinstance(key, str) else canonical(key).decode()) or None


def _digest(key: str) -> int:
    return xxh3_128_intdigest(key.encode("utf-8", "surrogatepass"))


def likely_keys(own: Sequence[Record], other: Sequence[Record]) -> list[str]:
    """What --on could name, with the pair of fields that pairs most of the samples first."""

    def keys(sample: Sequence[Record]) -> dict[str, set[str]]:
        found = {
            path: {str(value) for value in values if isinstance(value, str | int) and value != ""}
            for path, values in sample_fields(sample).items()
        }
        return {path: values for path, values in found.items() if values and "=" not in path}

    theirs = keys(other)
    ranks = {
        name if name == other_name else f"{name}={other_name}": (
            len(values & other_values),
            name == other_name,
            len(other_values),
        )
        for name, values in keys(own).items()
        for other_name, other_values in theirs.items()
        if name == other_name or not values.isdisjoint(other_values)
    }
    return sorted(ranks, key=ranks.__getitem__, reverse=True)
