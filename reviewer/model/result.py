"""What an evaluator says about one input."""

from enum import StrEnum

from msgspec import Struct

from reviewer.model.jsonvalue import Json, JsonObject


class Outcome(StrEnum):
    CLEAR = "clear"
    HELD = "held"
    INVALID = "invalid"


class Cause(Struct, frozen=True, gc=False):
    """Why a case is not clear. The span counts code points of the input field that it names."""

    code: str
    title: str  # the same few words for every case with this code
    message: str
    field: str | None = None
    start: int | None = None
    end: int | None = None

    def to_json(self) -> JsonObject:
        return {
            "code": self.code,
            "title": self.title,
            "message": self.message,
            "field": self.field,
            "start": self.start,
            "end": self.end,
        }


class Result(Struct, frozen=True, gc=False):
    output: Json
    outcome: Outcome
    cause: Cause | None = None


class Role(StrEnum):
    """What a marked stretch of text is, which decides how it is drawn."""

    FAULT = "fault"
    EVIDENCE = "evidence"
    WRAPPER = "wrapper"
    FOUND = "found"  # by a search


class Span(Struct, frozen=True, gc=False):
    """A stretch of an input field, in code points. An empty one marks a place between them."""

    field: str
    start: int
    end: int
    role: Role
    label: str = ""
