"""The events of a review, and the state of a case that follows from them."""

from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from operator import attrgetter
from typing import Self

import msgspec
from msgspec import UNSET, Struct, UnsetType, field
from msgspec.structs import asdict, fields, replace

from reviewer.model.jsonvalue import Json, JsonObject, Number, canonical, dumps

FLAG_HASH = b""  # the result hash of a flag, which applies whatever the result is
COMMENT_HASH = bytes(8)  # and of a comment, which no decision replaces
EARLIER_HASH = b"\xff" * 8  # and of a decision from another key, which is shown but not in force
RESULT_BYTES = 8  # the rest of a longer result hash stands for an answer that no check read


class Verdict(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    FIX = "fix"
    ESCALATE = "escalate"

    @property
    def past(self) -> str:
        return f"{self.value.removesuffix('e')}ed".capitalize()


class Action(StrEnum):
    DECIDE = "decide"
    REOPEN = "reopen"
    NOTE = "note"
    COMMENT = "comment"
    FLAG = "flag"
    UNFLAG = "unflag"
    UNDO = "undo"
    REDO = "redo"


class Origin(StrEnum):
    """How a decision was made."""

    SINGLE = "single"
    BULK = "bulk"
    STANDING = "standing"


class State(StrEnum):
    OPEN = "open"
    DECIDED = "decided"
    CONFLICT = "conflict"


_BY_TIME = attrgetter("at", "id")
_REVERSALS = (Action.UNDO, Action.REDO)
# Python 3.11 is slow to look up an enum member.
_FLAG, _OPEN, _DECIDED = Action.FLAG, State.OPEN, State.DECIDED


class Decision(Struct, frozen=True, gc=False):
    verdict: Verdict
    fix: JsonObject | None  # the corrected input and expected value, with their own result
    note: str
    reviewer: str
    at: str
    origin: Origin | None = None  # None where its event does not say

    def to_json(self) -> JsonObject:
        origin = self.origin and str(self.origin)
        return {**asdict(self), "verdict": str(self.verdict), "origin": origin}


class Comment(Struct, frozen=True, gc=False):
    text: str
    reviewer: str
    at: str

    def to_json(self) -> JsonObject:
        return asdict(self)


class Event(Struct, frozen=True, gc=False, kw_only=True):
    """One change to the review of one case, as the store, exports and backups all hold it.

    The fields are its JSON keys, in order. Give a field that is added the default UNSET: older
    events are then read without it, and it is written only where it is set.
    """

    id: str = field(name="event")  # a UUID
    supersedes: Sequence[str] = ()  # the latest events that its author had seen
    restores: Sequence[str] = ()  # the events that an undo or redo puts back in force
    action: Action
    verdict: Verdict | None = None  # only of a decision
    fix: JsonObject | None = None  # only with the verdict FIX
    note: str = ""
    reviewer: str
    at: str  # UTC, to the second, so that it sorts as text
    result_hash: bytes = field(name="track")  # events affect each other only if this is equal
    judged: Json = None  # the output, expected value and cause code that its author saw
    origin: Origin | UnsetType | None = UNSET  # only of a decision
    carried: str | UnsetType = UNSET  # the event that this repeats, or reopens, after a new reading
    standing: str | UnsetType = UNSET  # the standing decision that made it, or whose withdrawal did
    shown: str | UnsetType = UNSET  # in JSON only: the end of a long result hash

    # These two are not JSON keys.
    key: bytes  # of its case
    unknown: JsonObject | None = None  # the keys that a later release or another tool added

    @property
    def is_reversal(self) -> bool:
        return self.action in _REVERSALS

    @property
    def decision(self) -> Decision | None:
        if self.verdict is None:
            return None
        origin = self.origin or None
        return Decision(self.verdict, self.fix, self.note, self.reviewer, self.at, origin)

    @classmethod
    def from_json(cls, key: bytes, event: JsonObject) -> Self:
        """Raises ValueError if a key is missing or has the wrong type."""
        unknown = None
        if not _REQUIRED_KEYS <= event.keys() <= _KNOWN_KEYS:
            if missing := _REQUIRED_KEYS - event.keys():
                raise ValueError(f"“{min(missing)}” is missing")
            unknown = {name: value for name, value in event.items() if name not in _KNOWN_KEYS}
        track, shown = event["track"], event.get("shown", "")
        if not isinstance(track, str) or not isinstance(shown, str):
            raise ValueError("expected text in “track” and “shown”")
        own = {"track": bytes.fromhex(track + shown), "key": key, "unknown": unknown or None}
        read = msgspec.convert(event | own, cls)
        return read if read.shown is UNSET else replace(read, shown=UNSET)

    def to_json(self) -> JsonObject:
        event: JsonObject = msgspec.to_builtins(self._json_fields(), builtin_types=(Number,))
        return event | self.unknown if self.unknown else event

    def encode(self) -> bytes:
        """`to_json` as text. Building no dictionary keeps a bulk decision fast."""
        return dumps(self.to_json() if self.unknown else self._json_fields())

    def _json_fields(self) -> object:
        whole, end = self.result_hash.hex(), 2 * RESULT_BYTES
        shown = whole[end:] or UNSET
        return replace(self, result_hash=whole[:end], shown=shown, key=UNSET, unknown=UNSET)


_JSON_FIELDS = [each for each in fields(Event) if each.name not in ("key", "unknown")]
_KNOWN_KEYS = {each.encode_name for each in _JSON_FIELDS}
_REQUIRED_KEYS = {each.encode_name for each in _JSON_FIELDS if each.default is not UNSET}


def is_same_result(one: bytes, other: bytes) -> bool:
    """A result hash that names no answer fits any, as the first release wrote none."""
    return one == other[:RESULT_BYTES] or other == one[:RESULT_BYTES] or one == other


class DecisionHistory:
    """The events about one key and one result hash, in any order."""

    def __init__(self, events: Iterable[Event], result_hash: bytes) -> None:
        # `heads` are the ids that no event supersedes; `in_force` are the events that count.
        self._events = {
            event.id: event
            for event in events
            if event.result_hash == result_hash or is_same_result(event.result_hash, result_hash)
        }
        if len(self._events) < 2:  # as nearly always
            only = list(self._events.values())
            if not (only and (only[0].supersedes or only[0].action in _REVERSALS)):
                self.heads, self.in_force = list(self._events), only
                return
        superseded = {id for event in self._events.values() for id in event.supersedes}
        self.heads = sorted(self._events.keys() - superseded)
        self.in_force = self.resolve(self.heads)

    @property
    def events(self) -> list[Event]:
        return list(self._events.values())

    def set_aside_by(self, event: Event) -> Event | None:
        """The decision that an event reopened because it had stopped holding."""
        earlier = self._events.get(event.carried or "") if event.action is Action.REOPEN else None
        return earlier if earlier and earlier.verdict else None

    def resolve(self, heads: Sequence[str]) -> list[Event]:
        """The events in force when these are the latest, oldest first."""
        ids = self._carried(heads)
        if len(heads) > 1:
            ids = {id for id in ids if not self.undos_of(id, heads)}
        if len(ids) > 1:
            # An undo on one copy must not revive what another copy has since replaced.
            ids -= _reached(ids, lambda id: self._carried(self._events[id].supersedes))
        return sorted([self._events[id] for id in ids], key=_BY_TIME)

    def carried_by(self, head: str) -> Sequence[str]:
        """The events that a head puts in force: itself, or what an undo or redo restores."""
        event = self._events[head]
        return event.restores if event.is_reversal else (head,)

    def _carried(self, heads: Iterable[str]) -> set[str]:
        known = self._events
        return {
            id for head in heads if head in known for id in self.carried_by(head) if id in known
        }

    def undos_of(self, id: str, heads: Sequence[str] | None = None) -> list[str]:
        """The undos that took an event back, unless a redo has followed them."""
        among = self._events if heads is None else {*heads, *self.ancestors(heads)}
        undos, redos = [], []
        for event in filter(None, map(self._events.get, among)):
            if event.action is Action.UNDO and id in event.supersedes and id not in event.restores:
                undos.append(event.id)
            elif event.action is Action.REDO and id in event.restores:
                redos.append(event.id)
        return sorted(set(undos) - self.ancestors(redos))

    def ancestors(self, ids: Iterable[str]) -> set[str]:
        """Every event that the authors of these knew of."""
        return _reached(ids, lambda id: self._events[id].supersedes if id in self._events else ())

    def replaced_by(self, event: Event) -> set[str]:
        """What would be in force in its place, had it never been made."""
        found, seen, waiting = set(), {event.id}, [event]
        while waiting:
            for earlier in self.resolve(waiting.pop().supersedes):
                if earlier.id in seen:
                    continue
                seen.add(earlier.id)
                if self.undos_of(earlier.id):
                    waiting.append(earlier)
                else:
                    found.add(earlier.id)
        return found

    @property
    def independent_decisions(self) -> list[Decision]:
        """Decisions made without sight of each other, even if replaced since. Oldest last."""
        found: list[Decision] = []
        seen: set[str] = set()
        groups = [self.in_force]
        for group in groups:
            decisions = [decision for event in group if (decision := event.decision)]
            found += decisions if len(decisions) > 1 else []
            groups += [self.resolve(event.supersedes) for event in group if event.id not in seen]
            seen.update(event.id for event in group)
        return found

    @property
    def decisions(self) -> list[Decision]:
        return [decision for event in self.in_force if (decision := event.decision)]

    @property
    def state(self) -> State:
        decided = [event for event in self.in_force if event.verdict]
        if len(decided) > 1 and len({canonical([e.verdict, e.fix]) for e in decided}) > 1:
            return State.CONFLICT
        return _DECIDED if decided else _OPEN

    @property
    def decision(self) -> Decision | None:
        return self.decisions[-1] if self.state is _DECIDED else None

    @property
    def note(self) -> str:
        """The latest note. Those of conflicting verdicts are left out, so nobody inherits one."""
        is_split = len(self.in_force) > 1 and self.state is State.CONFLICT
        notes = (e.note for e in reversed(self.in_force) if not (is_split and e.verdict))
        return next(filter(None, notes), "")

    def note_of(self, reviewer: str) -> str:
        """The note that this reviewer may edit, and that their next verdict keeps."""
        notes = (event.note for event in reversed(self.in_force) if event.reviewer == reviewer)
        return next(filter(None, notes), "")

    def is_decided_by_other(self, reviewer: str) -> bool:
        return any(event.verdict and event.reviewer != reviewer for event in self.in_force)

    def other_notes(self) -> list[Event]:
        """Each person's last note, unless the decision, a conflict or an open case shows it."""
        if len(self._events) < 2:
            return []
        made = [e for e in in_causal_order(self._events.values()) if not e.is_reversal]
        last = {event.reviewer: event for event in made if not self.undos_of(event.id)}
        shown = self.decisions[-1:] if self.state is _DECIDED else self.decisions
        own = {(decision.reviewer, decision.note) for decision in shown}
        if not shown:
            own = {(e.reviewer, e.note) for e in self.in_force if e.note == self.note}
        return [e for e in last.values() if e.note and (e.reviewer, e.note) not in own]

    @property
    def flagged(self) -> bool:
        return any(event.action is _FLAG for event in self.in_force)


def comment_hash(result_hash: bytes) -> bytes:
    """Cases that share a key but show different answers do not share comments."""
    return COMMENT_HASH + result_hash[RESULT_BYTES:]


def comments_on(events: Sequence[Event], result_hash: bytes) -> list[Comment]:
    """The comments of a case, oldest first, with the notes that someone else's would hide."""
    made = DecisionHistory(events, comment_hash(result_hash)).in_force
    made += DecisionHistory(events, result_hash).other_notes()
    if len(made) > 1:  # those of one second stay in the order of `events`
        places = {event.id: place for place, event in enumerate(events)}
        made.sort(key=lambda event: (event.at, places[event.id]))
    # A note that was carried as a comment is there twice once its rule is brought back.
    notes = {(event.note, event.reviewer, event.at) for event in made if not event.carried}
    return [
        Comment(*said)
        for event in made
        if (said := (event.note, event.reviewer, event.at)) not in notes or not event.carried
    ]


def _reached(starts: Iterable[str], earlier: Callable[[str], Iterable[str]]) -> set[str]:
    seen: set[str] = set()
    waiting = list(starts)
    while waiting:
        new = set(earlier(waiting.pop())) - seen
        seen |= new
        waiting += new
    return seen


def in_causal_order(events: Iterable[Event]) -> list[Event]:
    """Each event after those it supersedes, otherwise by time: the same order on every copy."""
    waiting = list(events)
    if len(waiting) < 2:
        return waiting
    waiting.sort(key=_BY_TIME)
    unplaced = {event.id for event in waiting}
    ordered = []
    while waiting:
        ready = (n for n, event in enumerate(waiting) if unplaced.isdisjoint(event.supersedes))
        ordered.append(waiting.pop(next(ready, 0)))
        unplaced.discard(ordered[-1].id)
    return ordered
