"""What every kind of check provides, and what it reads and returns."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from xxhash import xxh32_hexdigest

from reviewer.evaluators import wording
from reviewer.evaluators.base import Field
from reviewer.evaluators.rules.budget import Budget
from reviewer.evaluators.rules.options import Option, is_name
from reviewer.model.jsonvalue import JsonObject, dumps
from reviewer.model.result import Cause, Role

MAIN_FIELD = "text"


class Subject(NamedTuple):
    """The text that a check reads: a whole field, or a payload that lies within one."""

    field: str
    text: str = ""
    raw: str = ""  # the whole field
    offset: int = 0

    def part(self, start: int, end: int) -> "Subject":
        return Subject(self.field, self.text[start:end], self.raw, self.offset + start)

    def place(self, index: int) -> str:
        return wording.place(self.raw, self.offset + index)

    def found(self, start: int, end: int) -> str:
        """The second half of a cause's sentence, with the place as the raw text counts it."""
        if start < len(self.text):
            what = wording.describe(self.text[start : max(end, start + 1)])
        else:
            what = f"the end of the {'text' if len(self.text) == len(self.raw) else 'payload'}"
        return f"found {what} at {self.place(start)}"

    def expected(self, code: str, title: str, what: str, start: int, end: int) -> "Finding":
        return Finding(code, title, f"Expected {what}; {self.found(start, end)}.", (start, end))


class Finding(NamedTuple):
    """A cause as a check sees it: the code is its own, and the span lies in its subject."""

    code: str
    title: str
    message: str
    span: tuple[int, int] | None = None
    field: str | None = None  # where it is not the subject's

    @classmethod
    def of(cls, cause: Cause) -> "Finding":
        span = None if cause.start is None or cause.end is None else (cause.start, cause.end)
        return cls(cause.code, cause.title, cause.message, span)


class Mark(NamedTuple):
    start: int
    end: int
    label: str
    role: Role = Role.EVIDENCE


class Verdict(NamedTuple):
    details: JsonObject
    finding: Finding | None = None
    marks: Sequence[Mark] = ()
    payload: Subject | None = None  # what later checks read, where it is not the subject


class UncheckableError(Exception):
    """The check has no answer, so the case is invalid."""

    def __init__(self, finding: Finding) -> None:
        self.finding = finding


class Check(ABC):
    kind: ClassVar[str]
    label: ClassVar[str]
    options: ClassVar[tuple[Option, ...]]
    needs_text: ClassVar[bool] = True
    needs_repair: ClassVar[tuple[str, ...]] = ()
    outputs: tuple[str, ...] = ()  # paths into its details that are worth a column
    other_fields: tuple[Field, ...] = ()

    def __init__(self, values: JsonObject) -> None:
        """Raises OptionError where values that are sound by themselves make no sense."""
        self.values = values
        self.name: str = values["name"]
        self.after: str | None = values.get("after")
        self.field: str = values.get("field", MAIN_FIELD)

    def is_on(self, key: str) -> bool:
        return key in self.values

    @abstractmethod
    def demand(self) -> str:
        """What it asks of its subject, as the end of a sentence that names the subject."""

    @abstractmethod
    def run(self, subject: Subject, input: JsonObject, budget: Budget) -> Verdict: ...


def tag(text: str) -> str:
    """Text from a rule, in a form that can be part of a cause's code and typed in a shell."""
    return text if text.isascii() and is_name(text) else xxh32_hexdigest(dumps(text))
