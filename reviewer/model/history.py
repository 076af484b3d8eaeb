"""Decisions as a list of events that only grows, and the state that follows from it."""

from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from operator import attrgetter
from typing import Self

from msgspec import Struct

from reviewer.model.jsonvalue import Json, JsonObject, canonical

FLAG_HASH = b""  # stands in for a fingerprint: a flag holds whatever the output is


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
    FLAG = "flag"
    UNFLAG = "unflag"
    UNDO = "undo"
    REDO = "redo"


class State(StrEnum):
    OPEN = "open"
    DECIDED = "decided"
    CONFLICT = "conflict"


# Calling an enum, or looking up a member, is slow enough in Python 3.11 to show in a bulk step.
_ACTIONS = {action.value: action for action in Action}
_VERDICTS = {verdict.value: verdict for verdict in Verdict}
_BY_TIME = attrgetter("at", "id")
_REVERSALS = (Action.UNDO, Action.REDO)
_FLAG, _OPEN, _DECIDED = Action.FLAG, State.OPEN, State.DECIDED


class Decision(Struct, frozen=True, gc=False):
    verdict: Verdict
    fix: JsonObject | None  # the corrected input and expected value, with their own result
    note: str
    reviewer: str
    at: str

    def to_json(self) -> JsonObject:
        return {
            "verdict": str(self.verdict),
            "fix": self.fix,
            "note": self.note,
            "reviewer": self.reviewer,
            "at": self.at,
        }


class Event(Struct, frozen=True, gc=False):
    id: str
    key: bytes
    result_hash: (
        bytes  # the fingerprint of what it judged; only events of one track affect each other
    )
    action: Action
    reviewer: str
    at: str
    supersedes: Sequence[str] = ()
    restores: Sequence[str] = ()  # the events that an undo or redo puts back in force
    verdict: Verdict | None = None
    fix: JsonObject | None = None
    note: str = ""
    judged: Json = None  # the output, expected value and cause code that its author saw

    @property
    def is_reversal(self) -> bool:
        return self.action in _REVERSALS

    @property
    def decision(self) -> Decision | None:
        if self.verdict is None:
            return None
        return Decision(self.verdict, self.fix, self.note, self.reviewer, self.at)

    @classmethod
    def from_json(cls, key: bytes, event: JsonObject) -> Self:
        return cls(
            event["event"],
            key,
            bytes.fromhex(event["track"]),
            _ACTIONS[event["action"]],
            event["reviewer"],
            event["at"],
            event["supersedes"],
            event["restores"],
            event["verdict"] and _VERDICTS[event["verdict"]],
            event["fix"],
            event["note"],
            event["judged"],
        )

    def to_json(self) -> JsonObject:
        return {
            "event": self.id,
            "supersedes": list(self.supersedes),
            "restores": list(self.restores),
            "action": str(self.action),
            "verdict": self.verdict and str(self.verdict),
            "fix": self.fix,
            "note": self.note,
            "reviewer": self.reviewer,
            "at": self.at,
            "track": self.result_hash.hex(),
            "judged": self.judged,
        }


class DecisionHistory:
    """The events about one key and one judged output, in any order."""

    def __init__(self, events: Iterable[Event], track: bytes) -> None:
        self._events = {event.id: event for event in events if event.result_hash == track}
        if len(self._events) < 2:  # as nearly always
            only = list(self._events.values())
            if not any(event.supersedes or event.is_reversal for event in only):
                self.heads, self.in_force = list(self._events), only
                return
        superseded = {id for event in self._events.values() for id in event.supersedes}
        self.heads = sorted(self._events.keys() - superseded)
        self.in_force = self.resolve(self.heads)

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
    def side_by_side(self) -> list[Decision]:
        """Decisions made without sight of each other, even if settled since. The oldest last."""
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
        """In a conflict each verdict keeps its own, so that whoever settles it signs neither."""
        is_split = len(self.in_force) > 1 and self.state is State.CONFLICT
        notes = (e.note for e in reversed(self.in_force) if not (is_split and e.verdict))
        return next(filter(None, notes), "")

    @property
    def flagged(self) -> bool:
        return any(event.action is _FLAG for event in self.in_force)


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
    waiting = sorted(events, key=_BY_TIME)
    if len(waiting) < 2:
        return waiting
    unplaced = {event.id for event in waiting}
    ordered = []
    while waiting:
        ready = (n for n, event in enumerate(waiting) if unplaced.isdisjoint(event.supersedes))
        ordered.append(waiting.pop(next(ready, 0)))
        unplaced.discard(ordered[-1].id)
    return ordered
