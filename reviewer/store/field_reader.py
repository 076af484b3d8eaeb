"""One field's values, from the stored records of a run."""

from collections.abc import Iterator, Sequence
from typing import Any, TypedDict, cast

import msgspec

from reviewer.model.context import CONTEXT_NAMES, context_of
from reviewer.model.fields import ABSENT, field_path, fields_of, member
from reviewer.model.jsonvalue import Json, JsonObject, Number, dumps_text
from reviewer.model.read_options import Plan, ReadOptions
from reviewer.model.record import Record
from reviewer.model.run import Run
from reviewer.store import files, records
from reviewer.store.database import Database

_NO_RECORD = Record(None, b"")


class FieldValues:
    """Prompt, model and target are fields too, wherever the file's plan finds them."""

    def __init__(self, field: str, plan: Plan | None) -> None:
        self._field = field
        self._reading = reading = plan.reading if plan and field in CONTEXT_NAMES else ReadOptions()
        self._constant = reading.constants.get(field)
        self._path = field_path(reading.paths.get(field, field))
        self._is_derived = bool(reading.each or reading.join) and field not in reading.paths

    @property
    def identity(self) -> str:
        """The same wherever the same records give the same values."""
        return dumps_text([self._path.path, self._constant, self._is_derived])

    @staticmethod
    def all_of(record: Record, plan: Plan | None) -> JsonObject:
        fields = fields_of(record)
        context = context_of(record, plan.reading, ()) if plan else record.context
        return fields | {name: text for name, text in (context or {}).items() if name not in fields}

    def of(self, some: Sequence[Record]) -> list[Json]:
        """Each record's value, or `ABSENT`."""
        if self._constant is not None:
            return [self._constant] * len(some)
        name = self._path.path
        values = [member(record, name) for record in some]
        if ABSENT in values:
            followed = self._path.follow(some)
            values = [far if v is ABSENT else v for v, far in zip(values, followed, strict=True)]
        if self._is_derived:
            pairs = zip(values, some, strict=True)
            values = [self._from_context(record) if v is ABSENT else v for v, record in pairs]
        return values

    def _from_context(self, record: Record) -> Json:
        return (context_of(record, self._reading, ()) or {}).get(self._field, ABSENT)


class FieldReader(FieldValues):
    def __init__(self, db: Database, run: Run, field: str) -> None:
        super().__init__(field, files.plan_of(db, run.id) if field in CONTEXT_NAMES else None)
        self._db = db

    def between(self, first: int, last: int) -> Iterator[tuple[int, list[Json]]]:
        """Stretches of consecutive records: the id of the first, and their values."""
        for id, some in records.between(self._db, first, last, self._decoder()):
            yield id, self.of([record or _NO_RECORD for record in some])

    def _decoder(self) -> msgspec.json.Decoder[Any] | None:
        """For a list of records, of which it builds only the keys that the path reads."""
        path = self._path
        if self._is_derived or "@" in path.path or "*" in path.path or not path.path.isprintable():
            return None
        keys = dict.fromkeys([path.path, *path.roots], Any)
        wanted = cast(Any, TypedDict)("Wanted", keys, total=False)
        return msgspec.json.Decoder(cast(Any, list)[wanted], float_hook=Number)
