"""A verdict or repair for a cause, which also decides the cases that arrive later."""

from typing import NamedTuple, Self

import msgspec
from msgspec import Struct

from reviewer.model.display import one_line
from reviewer.model.errors import RefusedError
from reviewer.model.filters import FIELD_PREFIX, Filter, Operator
from reviewer.model.history import Action, DecisionHistory, Event, Verdict
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.repair import Repair
from reviewer.model.words import count, listed


class StandingDecision(Struct, frozen=True, kw_only=True):
    """The fields are its JSON keys, in the store, exports and backups."""

    id: str  # a UUID, which its events name
    number: int  # in its own workspace
    verdict: Verdict
    repair: Repair | None = None  # only with the verdict FIX
    cause: str
    title: str
    group: str | None = None
    filters: tuple[Filter, ...] = ()
    after_repairs: bool = False  # a verdict only for the cases that no standing repair clears
    checks: dict[str, list[str]]  # by evaluator, hashes of the check as it was judged
    note: str = ""
    reviewer: str
    at: str

    @property
    def all_filters(self) -> tuple[Filter, ...]:
        named = {"cause": self.cause, "group": self.group}
        own = (Filter(name, Operator.EQUALS, v) for name, v in named.items() if v is not None)
        return *own, *self.filters

    @property
    def scope(self) -> str:
        """The cases that it is for, in words."""
        limits = [f"group “{self.group}”"] * (self.group is not None)
        limits += [str(each).removeprefix(FIELD_PREFIX) for each in self.filters]
        limits += ["where no standing repair clears it"] * self.after_repairs
        return one_line(self.title + (f" ({', '.join(limits)})" if limits else ""), 200)

    def to_json(self) -> JsonObject:
        return msgspec.to_builtins(self) | {"repair": self.repair and self.repair.to_json()}  # type: ignore[no-any-return]

    @classmethod
    def from_json(cls, value: JsonObject) -> Self:
        """Raises ValueError."""
        stored = msgspec.convert(value, JsonObject).get("repair")
        try:
            repair = None if stored is None else Repair.from_json(msgspec.convert(stored, dict))
        except RefusedError as error:
            raise ValueError(str(error)) from error
        read = msgspec.convert(value | {"repair": repair}, cls)
        if (read.verdict is Verdict.FIX) != (repair is not None):
            raise ValueError("only a fix has a repair, and it must")
        return read


def was_reopened(events: list[Event]) -> bool:
    """Whether a person reopened the case, under any result, and has not undone that."""
    for event in events:
        if event.action is Action.REOPEN and not event.standing:
            history = DecisionHistory(events, event.result_hash)
            if not history.set_aside_by(event) and not history.undos_of(event.id):
                return True
    return False


class Applied(NamedTuple):
    number: int
    description: str
    cases: int
    is_suspended: bool = False
    verdict: Verdict | None = None
    title: str = ""  # of its cause, or its group


class NewCause(NamedTuple):
    code: str
    title: str
    cases: int


class StandingReport(Struct, frozen=True):
    """What the standing decisions did with one file."""

    applied: list[Applied]
    new_causes: list[NewCause]  # open here, and met in no file before
    open: int  # with those of the new causes
    disputed: int = 0  # left open because standing decisions disagree

    @property
    def decided(self) -> int:
        return sum(each.cases for each in self.applied)

    @property
    def lines(self) -> list[str]:
        lines = [
            f"Standing decision {each.number} "
            + (
                "is suspended, because its check was edited"
                if each.is_suspended
                else f"decided {count(each.cases, 'case')}"
            )
            + f": {each.description}."
            for each in self.applied
        ]
        if self.disputed:
            lines.append(f"Standing decisions disagree on {count(self.disputed, 'case')}.")
        return lines + [
            f"New cause: {one_line(title, 200)} ({code}), {count(cases, 'case')}."
            for code, title, cases in self.new_causes
        ]

    def overview(self, file: str) -> str:
        """For a notice: a line on what is left to do, and one on what each decision did."""
        new = [f"{one_line(each.title, 60)} ({each.cases:,})" for each in self.new_causes]
        cases = count(self.open, "case") if self.open else "nothing"
        left = f"Reading {file} left {cases} to decide"
        left += f". New: {listed(new, most=4)}." if new else ", and no new cause."
        if self.disputed:
            left += f" Standing decisions disagree on {self.disputed:,}."
        if suspended := [str(each.number) for each in self.applied if each.is_suspended]:
            left += f" Suspended since its check was edited: decision {listed(suspended, most=4)}."
        largest = sorted(self.applied, key=lambda each: -each.cases)
        done = [
            f"{each.verdict.past.lower()} {each.cases:,} “{one_line(each.title, 50)}”"
            for each in largest
            if each.cases and each.verdict
        ]
        return f"{left}\nStanding decisions {listed(done, most=6) or 'decided none'}."

    def __str__(self) -> str:
        new = listed((one_line(each.title, 60) for each in self.new_causes), most=4)
        causes = f"{count(len(self.new_causes), 'new cause')}: {new}" if new else "no new cause"
        return f"{self.decided:,} decided by standing decisions, {self.open:,} open, {causes}"
