"""The changes that a person can make to a case, and the events that each one adds."""

import os
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import Any, ClassVar, NamedTuple, TypeAlias

from msgspec import Struct

from reviewer.model.errors import RefusedError
from reviewer.model.history import (
    FLAG_HASH,
    Action,
    DecisionHistory,
    Event,
    Origin,
    State,
    Verdict,
    comment_hash,
)
from reviewer.model.jsonvalue import Json, JsonObject

_NOTHING_LEFT = "There is no such case left to decide."
_DECIDE = Action.DECIDE  # Python 3.11 is slow to look up an enum member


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
        fields |= {"id": event_id(os.urandom(16)), "reviewer": self.reviewer, "at": self.at}
        return Event(key=key, result_hash=result_hash, action=action, **fields)


def event_id(random: bytes) -> str:
    """A version 4 UUID from 16 bytes. `uuid.uuid4` took a fifth of a bulk decision's time."""
    digits = random.hex()
    return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-a{digits[17:20]}-{digits[20:]}"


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

    def joining_queue(self, author: Author) -> list[Event]:
        """Only the queue keeps notes and comments, so either flags a clear case."""
        return [] if self.is_queued else Flag().events(self, author)


class Decide(Struct, frozen=True):
    verdict: Verdict
    note: str | None = None  # None keeps the author's own note on the case
    fix: JsonObject | None = None
    only_open: bool = False
    # The events that were on screen. A later verdict is not replaced unread: the two conflict.
    seen: Collection[str] | None = None
    origin: Origin = Origin.SINGLE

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
            heads, note = history.heads, history.note_of(author.reviewer)
        case = now.case
        event = Event(  # not through `Author.event`, since a bulk decision makes very many
            id=event_id(os.urandom(16)),
            supersedes=heads,
            action=_DECIDE,
            verdict=self.verdict,
            fix=self.fix,
            note=note if self.note is None else self.note,
            reviewer=author.reviewer,
            at=author.at,
            result_hash=case.result_hash,
            judged=case.judged,
            origin=self.origin,
            key=case.key,
        )
        return [event]


class Reopen(Struct, frozen=True):
    verb: ClassVar[str] = "Reopened"
    refusal: ClassVar[str] = "Only a decided case can be reopened."

    def events(self, now: CaseState, author: Author) -> list[Event]:
        history = now.history
        if not now.is_queued or history.state is State.OPEN:
            return []
        note = history.note_of(author.reviewer)
        return [now.event(author, Action.REOPEN, supersedes=history.heads, note=note)]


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


class AddComment(Struct, frozen=True):
    text: str

    verb: ClassVar[str] = "Commented on"
    refusal: ClassVar[str] = _NOTHING_LEFT

    def __post_init__(self) -> None:
        if not self.text.strip():
            raise RefusedError("A comment needs some text.")

    def events(self, now: CaseState, author: Author) -> list[Event]:
        case = now.case
        if case.reason and not now.is_queued:
            return []
        hashed = comment_hash(case.result_hash)
        comment = author.event(case.key, hashed, Action.COMMENT, note=self.text)
        return [*now.joining_queue(author), comment]


class SetNote(Struct, frozen=True):
    """On a colleague's decision it becomes a comment, so that their verdict stays their own."""

    note: str

    verb: ClassVar[str] = "Noted"
    refusal: ClassVar[str] = _NOTHING_LEFT

    def events(self, now: CaseState, author: Author) -> list[Event]:
        if now.case.reason and not now.is_queued:
            return []
        flags, history = now.joining_queue(author), now.history
        if history.is_decided_by_other(author.reviewer):
            return AddComment(self.note).events(now, author) if self.note.strip() else []
        if decision := history.decision:  # the note is part of it, so it is made again
            origin = decision.origin or Origin.SINGLE
            again = Decide(decision.verdict, self.note, decision.fix, origin=origin)
            return flags + again.events(now._replace(is_queued=True), author)
        replaced = [] if history.state is State.CONFLICT else history.heads
        return [*flags, now.event(author, Action.NOTE, supersedes=replaced, note=self.note)]


Change: TypeAlias = Decide | Reopen | Flag | SetNote | AddComment
"""Each gives the events for one case, or none where it does not apply to that case."""
