"""An audit: a random sample that a person checks, and what its verdicts allow one to say."""

from decimal import ROUND_CEILING, Context
from typing import NamedTuple, Self

from msgspec import Struct, convert, to_builtins

from reviewer.model.history import Event, Origin
from reviewer.model.jsonvalue import JsonObject, same
from reviewer.model.statistics import CONFIDENCE, upper_bound
from reviewer.model.words import count

UNREAD_ORIGINS = (Origin.BULK, Origin.STANDING)  # nobody read the case for such a verdict


class Audit(Struct, frozen=True):
    id: str
    number: int
    kind: str  # what it was drawn from, as in “1,200 clear cases”
    conditions: str  # the further filters in words, which may quote cases
    population: int
    sampled: int
    seed: int
    reviewer: str
    at: str

    @property
    def subject(self) -> str:
        return describe_subject(self.kind, self.conditions)

    def to_json(self) -> JsonObject:
        return dict(to_builtins(self))

    @classmethod
    def from_json(cls, stored: JsonObject) -> Self:
        """Raises ValueError."""
        return convert(stored, cls)


class SampledCase(NamedTuple):
    key: bytes
    result_hash: bytes
    audited: Event | None  # the decision under test. With none, Accept means right

    def to_json(self) -> JsonObject:
        audited = self.audited and self.audited.to_json()
        return {"key": self.key.hex(), "track": self.result_hash.hex(), "audited": audited}

    @classmethod
    def from_json(cls, stored: JsonObject) -> Self:
        key, audited = bytes.fromhex(stored["key"]), stored["audited"]
        return cls(key, bytes.fromhex(stored["track"]), audited and Event.from_json(key, audited))


def describe_subject(kind: str, conditions: str) -> str:
    return f"{kind} with {conditions}" if conditions else kind


def confirms(verdict: Event, audited: Event) -> bool:
    """A fix is confirmed only by the same correction."""
    new, old = verdict.fix or {}, audited.fix or {}
    is_same_fix = all(same(new.get(name), old.get(name)) for name in ("input", "expected"))
    return verdict.verdict is audited.verdict and is_same_fix


class AuditResult(NamedTuple):
    audit: Audit
    reviewed: int
    wrong: int
    gone: int  # removed, or changed by a reload or another rule
    copies: int = 0  # further cases in its list, which share a verdict with a sampled one

    @property
    def number(self) -> int:
        return self.audit.number

    @property
    def sampled(self) -> int:
        return self.audit.sampled

    @property
    def upper(self) -> float | None:
        """The cases that were left out may be the hard ones, so only a whole sample has a bound."""
        return upper_bound(self.wrong, self.sampled) if self.reviewed == self.sampled else None

    @property
    def title(self) -> str:
        return f"Audit {self.number}, of {self.audit.subject}"

    @property
    def sentence(self) -> str:
        if (upper := self.upper) is not None:
            return describe_bound(self.wrong, self.sampled, upper)
        so_far = f"{self.reviewed:,} of {self.sampled:,} reviewed, {self.wrong:,} wrong"
        if self.gone:
            have = "has" if self.gone == 1 else "have"
            return f"{so_far}; there is no bound, since {self.gone:,} {have} gone or changed"
        return f"{so_far}; there is no bound until all are reviewed"

    @property
    def about_copies(self) -> str:
        also = f"Also listed: {count(self.copies, 'identical case')}, decided with the sample."
        return also if self.copies else ""

    def __str__(self) -> str:
        return f"{self.title}: {self.sentence}."

    def to_json(self) -> JsonObject:
        result = {"sampled": self.sampled, "reviewed": self.reviewed, "wrong": self.wrong}
        about = {name: value for name, value in self.audit.to_json().items() if name != "id"}
        return result | {"upper": self.upper, "gone": self.gone} | about


def describe_bound(wrong: int, sampled: int, upper: float) -> str:
    bound = f"with {CONFIDENCE:.0%} confidence at most {rounded_up(upper)} are wrong"
    return f"{wrong:,} wrong in {sampled:,}; {bound}"


def rounded_up(upper: float) -> str:
    """As a percentage that never claims more than the sample shows."""
    exact = f"{100 * upper:.10g}"  # without the search's last digits, which would make 95% 96%
    percent = Context(prec=2, rounding=ROUND_CEILING).create_decimal(exact)
    return f"{percent.normalize():f}%"
