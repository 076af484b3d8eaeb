"""--each: a list's elements, an object's values or a text's lines as records of their own."""

from collections.abc import Iterator
from itertools import chain, islice

from reviewer.model.fields import (
    ABSENT,
    ELEMENT,
    PARENT,
    VALUE,
    field_path,
    member,
    opened,
    with_fields,
)
from reviewer.model.jsonvalue import Json, JsonObject, as_text, dumps, kind_of
from reviewer.model.record import NO_ANSWER, Record, Shape
from reviewer.model.result import Cause
from reviewer.model.turns import turn_of

NOTHING_TO_SPLIT = "nothing-to-split"
# Each element is stored with its outer record, so a large one would be stored many times over.
_ALL_PARENTS_BYTES, _PARENT_BYTES = 8 << 20, 2 << 10


class Splitter:
    def __init__(self, path: str) -> None:
        self._path = field_path(path)
        self.split = self.unsplit = self.blank = 0
        self.notices: dict[str, None] = {}

    def records(self, outer: Iterator[Record]) -> Iterator[Record]:
        first = list(islice(outer, 2))
        for record in chain(first, outer):
            if record.fault and record.fault.code != NO_ANSWER:
                yield record
            else:
                yield from self._elements(record, is_alone=len(first) == 1)

    def _elements(self, outer: Record, is_alone: bool) -> Iterator[Record]:
        found, outer_id = self._path.of(outer), _id_of(outer)
        members = _members(found)
        kept = [(key, each) for key, each in members if each is not ABSENT]
        if not kept:
            self.unsplit += found is ABSENT or not isinstance(found, list | dict | str)
            value = {PARENT: outer.value, ELEMENT: None}
            fault = self._nothing_to_split(found)
            yield Record(outer.line, outer.raw, value, Shape.OTHER, fault, outer_id)
            return
        self.split += 1
        self.blank += len(members) - len(kept)
        typed = {}
        if outer.typed is not None:
            typed = dict(_members(self._path.of(Record(None, b"", outer.typed))))
        parent = self._parent(outer, len(kept))
        typed_parent = outer.typed if parent is outer.value else parent
        for key, element in kept:
            if outer_id:
                id = f"{outer_id}/{key}"
            else:  # an empty id keeps the element's own from being taken
                id = (_id_of(Record(None, b"", element)) or str(key)) if is_alone else ""
            turn = turn_of(element)
            is_text = isinstance(element, str)
            yield Record(
                outer.line,
                _raw(element),
                self._fields(element, parent, key),
                Shape.OTHER,
                id=id,
                answer=element if is_text else turn and turn.text,
                context=outer.context,
                typed=self._fields(typed[key], typed_parent, key) if key in typed else None,
                stop=outer.stop,
            )

    def _fields(self, element: Json, parent: Json, key: str | int) -> JsonObject:
        own = element if isinstance(element, dict) else {VALUE: element}
        return with_fields(own, {PARENT: parent, ELEMENT: key}, self.notices)

    def _parent(self, outer: Record, elements: int) -> Json:
        """The outer record, without its largest fields where copies of it would be too large."""
        room = max(_PARENT_BYTES, _ALL_PARENTS_BYTES // elements)
        if len(outer.raw) <= room:
            return outer.value
        notice = f"A record is too large to keep whole with each element, so “{PARENT}” lacks "
        self.notices[notice + "its largest fields."] = None
        if self._path.path == "@" or not isinstance(outer.value, dict):
            return {}
        sizes = {key: len(key) + len(dumps(value)) for key, value in outer.value.items()}
        fitting = set()
        for key in sorted(sizes, key=sizes.__getitem__):
            room -= sizes[key]
            if room >= 0:
                fitting.add(key)
        return {key: value for key, value in outer.value.items() if key in fitting}

    def _nothing_to_split(self, found: Json) -> Cause:
        is_empty = isinstance(found, list | dict | str)
        what = "an empty one" if is_empty else "nothing" if found is ABSENT else kind_of(found)
        message = f"Expected a list, an object or a text in “{self._path.path}”; found {what}."
        return Cause(NOTHING_TO_SPLIT, "Nothing to split", message)


def _members(value: Json) -> list[tuple[str | int, Json]]:
    """Each element with its key or number. A blank line is `ABSENT`, and keeps its number."""
    value = opened(value)
    if isinstance(value, dict):
        return list(value.items())
    if isinstance(value, str):
        end = "\n" if "\n" in value else "\r"
        lines = (line.removesuffix("\r") for line in value.removesuffix(end).split(end))
        value = [line if line.strip(" \t") else ABSENT for line in lines]
    return list(enumerate(value, 1)) if isinstance(value, list) else []


def _id_of(record: Record) -> str | None:
    id = member(record, "id") if record.id is None else record.id
    return None if id is ABSENT or id is None else as_text(id) or None


def _raw(element: Json) -> bytes:
    """A text as it is. Any other value is JSON, as is a text that UTF-8 cannot spell."""
    try:
        return element.encode() if isinstance(element, str) else dumps(element)
    except UnicodeEncodeError:
        return dumps(element)
