"""The base class of every kind of check. A new kind is a subclass, and an entry in `KINDS`."""

from abc import ABC, abstractmethod
from typing import ClassVar, Generic, TypeVar

from xxhash import xxh32_hexdigest

from reviewer.evaluators.base import Field
from reviewer.evaluators.diagnosis import Subject
from reviewer.evaluators.rules.condition import Condition
from reviewer.evaluators.rules.options import Option, is_name
from reviewer.evaluators.rules.patterns import Budget
from reviewer.model.jsonvalue import Json, JsonObject, TooDeepError, dumps
from reviewer.model.result import Finding, Span

MAIN_FIELD = "text"
OTHER_PAYLOAD = ""  # the input's key for the payload of `also_after`; no field has this name

_Match = TypeVar("_Match")


class FailedError(Exception):
    """The check fails, so the case is held. The rule prefixes the finding's code and title."""

    def __init__(self, finding: Finding, **details: Json) -> None:
        self.finding, self.details = finding, details


class UncheckableError(Exception):
    """The check has no answer, so the case is invalid."""

    def __init__(self, finding: Finding) -> None:
        self.finding = finding


class NotRunError(Exception):
    """The check needs code, a model or a service. The text says which, as a sentence."""


class Check(ABC, Generic[_Match]):
    kind: ClassVar[str]
    label: ClassVar[str]
    options: ClassVar[tuple[Option, ...]]
    needs_repair: ClassVar[tuple[str, ...]] = ()
    needs_text = True
    json_types: tuple[type, ...] = ()  # a field with such a value is read as its JSON text
    outputs: tuple[str, ...] = ()  # paths into its details that are worth a column
    other_fields: tuple[Field, ...] = ()
    topic: str | None = None  # heads its causes, where its title differs from record to record
    also_after: str | None = None  # a second check whose payload it needs

    def __init__(self, values: JsonObject) -> None:
        """Raises OptionError where values of the right types cannot be used."""
        self.values = values
        self.name: str = values["name"]
        self.after: str | None = values.get("after")
        self.field: str = values.get("field", MAIN_FIELD)
        self.title: str | None = values.get("title")
        self.when = Condition(values["when"]) if "when" in values else None

    def is_on(self, key: str) -> bool:
        return key in self.values

    def spelled(self, key: str, own: str) -> str:
        """An option's value for `demand`: `own`, unless each record supplies it."""
        path = self.values.get(f"{key}-from")
        return f"the record’s “{path}”" if path else own

    @abstractmethod
    def demand(self) -> str:
        """What it asks of its subject, as the end of a sentence that names the subject."""

    @abstractmethod
    def run(self, subject: Subject, input: JsonObject, budget: Budget) -> _Match:
        """Raises FailedError, or returns just enough for the methods below to use on request."""

    def quick_passes(self, subjects: dict[int, Subject]) -> dict[int, _Match]:
        """The matches that a kind can find faster for a whole batch. `run` gets the others."""
        return {}

    def details(self, match: _Match) -> JsonObject:
        """The output for a pass."""
        return {}

    def spans(self, subject: Subject, match: _Match) -> list[Span]:
        """The evidence for a pass."""
        return []

    def payload(self, subject: Subject, match: _Match) -> Subject:
        """What the checks that come `after` a pass will read."""
        return subject


def too_deep(subject: Subject, format: str) -> UncheckableError:
    message = f"The {format} is {TooDeepError()}."
    return UncheckableError(subject.finding("too-deep", "Nested too deeply", message))


def tag(text: str) -> str:
    """Text from a rule, in a form that can be part of a cause's code and typed in a shell."""
    return text if text.isascii() and is_name(text) else xxh32_hexdigest(dumps(text))
