"""A repair as data, and what trying it on one case gives."""

from typing import Self

from msgspec import Struct

from reviewer.model.errors import RefusedError
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.result import Result


class Repair(Struct, frozen=True):
    """The edits that each case's faults settle or, where `old` is given, a replacement."""

    old: str | None = None
    new: str = ""
    regex: bool = False  # `old` is a pattern, and `new` may name its groups
    at_fault: bool = False  # only where a match touches a finding, not all through the text

    def __post_init__(self) -> None:
        if self.old == "":
            raise RefusedError("Give the text to replace.")
        if self.old is None and (self.new or self.regex or self.at_fault):
            raise RefusedError("A replacement needs the text to replace.")

    def to_json(self) -> JsonObject:
        if self.old is None:
            return {"suggested": True}
        how = {"regex": self.regex, "at_fault": self.at_fault}
        return {"replace": self.old, "with": self.new, **how}

    @classmethod
    def from_json(cls, value: JsonObject) -> Self:
        if value.get("suggested") is True:
            return cls()
        old, new = value.get("replace"), value.get("with")
        if not (isinstance(old, str) and isinstance(new, str)):
            raise RefusedError("A repair is “suggested”, or has the texts “replace” and “with”.")
        return cls(old, new, value.get("regex") is True, value.get("at_fault") is True)


SUGGESTED = Repair()


class RepairAttempt(Struct, frozen=True, gc=False):
    """Only one that `is_clear` may be stored, as a fix."""

    input: JsonObject  # the whole input after the edits
    steps: tuple[str, ...] = ()  # each edit in words; none where nothing was changed
    result: Result | None = None  # of the edited input
    obstacle: str | None = None  # what would still hold the case, in words that cases share

    @property
    def is_clear(self) -> bool:
        return self.obstacle is None
