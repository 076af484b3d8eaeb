"""The changes that a person can make to a case, and the events that each one adds."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import Any, ClassVar, NamedTuple, TypeAlias
from uuid import uuid4

from msgspec import Struct

from reviewer.model.errors import RefusedError
from reviewer.model.history import FLAG_HASH, Action, DecisionHistory, Event, State, Verdict
from reviewer.model.jsonvalue import Json, JsonObject

_NOTHING_LEFT = "There is no such case left to decide."


class CaseKey(Struct, frozen=True, gc=False):
    """Names a case under one result, whichever rows hold it now. It stays valid over a reload."""

    key: bytes
    result_hash: bytes
    label: str
    reason: str | None  # the code under which it was queued, if it was
    judged: Json  # its output, expected value and cause code, which a decision records
    evaluator: int  # the id of the workspace's copy


class Author(NamedTuple):
    reviewer: str
    at: str

    def event(self, key: bytes, result_hash: bytes, action: Action, **fields: Any) -> Event:
        fields |= {"id": str(uuid4()), "reviewer": self.reviewer, "at": self.at}
        return Event(key=key, result_hash=result_hash, action=action, **fields)


def utc_now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class CaseState(NamedTuple):
    """A case as the workspace has it at the moment of a change."""

    case: CaseKey
    is_queued: bool
    events: Sequence[Event]

    @property
    def history(self) -> DecisionHistory:
        return DecisionHistory(self.events, self.case.result_hash)

    def event(self, author: Author, action: Action, **fields: Any) -> Event:
        return author.event(self.case.key, self.case.result_hash, action, **fields)


class Decide(Struct, frozen=True):
    verdict: Verdict
    note: str | None = None  # None keeps the case's note
    fix: JsonObject | None = None
    only_open: bool = False
    # The events that were on screen. A later verdict is not replaced unread: the two conflict.
    seen: Collection[str] | None = None

    refusal: ClassVar[str] = _NOTHING_LEFT

    def __post_init__(self) -> None:
        if (self.verdict is Verdict.FIX) != (self.fix is not None):
            raise RefusedError(
                "A fix needs a corrected input or expected value, and only a fix has one."
            )

    @property
    def verb(self) -> str:
        return self.verdict.past

    def events(self, now: CaseState, author: Author) -> list[Event]:
        if not now.is_queued:
            return []
        heads: Sequence[str] = ()
        note = ""
        if now.events:
            if self.only_open and now.history.state is not State.OPEN:
                return []
            read = [event for event in now.events if self.seen is None or event.id in self.seen]
            history = DecisionHistory(read, now.case.result_hash)
            heads, note = history.heads, history.note
        note = note if self.note is None else self.note
        decision = {"verdict": self.verdict, "fix": self.fix, "judged": now.case.judged}
        return [now.event(author, Action.DECIDE, supersedes=heads, note=note, **decision)]


class Reopen(Struct, frozen=True):
    verb: ClassVar[str] = "Reopened"
    refusal: ClassVar[str] = "Only a decided case can be reopened."

    def events(self, now: CaseState, author: Author) -> list[Event]:
        history = now.history
        if not now.is_queued or history.state is State.OPEN:
            return []
        return [now.event(author, Action.REOPEN, supersedes=history.heads, note=history.note)]


class Flag(Struct, frozen=True):
    flagged: bool = True

    @property
    def verb(self) -> str:
        return "Flagged" if self.flagged else "Unflagged"

    @property
    def refusal(self) -> str:
        return "It is already flagged." if self.flagged else "It is not flagged."

    def events(self, now: CaseState, author: Author) -> list[Event]:
        flags = DecisionHistory(now.events, FLAG_HASH)
        if flags.flagged == self.flagged:
            return []
        action = Action.FLAG if self.flagged else Action.UNFLAG
        return [author.event(now.case.key, FLAG_HASH, action, supersedes=flags.heads)]


class SetNote(Struct, frozen=True):
    """Only the queue keeps notes, so a note on a clear case flags it."""

    note: str

    verb: ClassVar[str] = "Noted"
    refusal: ClassVar[str] = _NOTHING_LEFT

    def events(self, now: CaseState, author: Author) -> list[Event]:
        if now.case.reason and not now.is_queued:
            return []
        flags = [] if now.is_queued else Flag().events(now, author)
        history = now.history
        if decision := history.decision:  # the note is part of it, so it is made again
            again = Decide(decision.verdict, self.note, decision.fix)
            return flags + again.events(now._replace(is_queued=True), author)
        replaced = [] if history.state is State.CONFLICT else history.heads
        return [*flags, now.event(author, Action.NOTE, supersedes=replaced, note=self.note)]


Change: TypeAlias = Decide | Reopen | Flag | SetNote
"""Each gives the events for one case, or none where it does not apply to that case."""
