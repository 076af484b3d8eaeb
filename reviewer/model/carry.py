"""When a review moves to another key or result, and the events that move it."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec import UNSET
from msgspec.structs import replace
from xxhash import xxh3_128_digest

from reviewer.model.case import Case
from reviewer.model.changes import Author, event_id
from reviewer.model.history import (
    EARLIER_HASH,
    FLAG_HASH,
    Action,
    DecisionHistory,
    Event,
    State,
    comment_hash,
)
from reviewer.model.jsonvalue import JsonObject, canonical, same
from reviewer.model.result import Outcome, Result

Refit = Callable[[JsonObject], JsonObject | None]
"""A fix as the new evaluator sees it, or None if the fix does not pass any more."""


class Version(NamedTuple):
    """A case under one reading and evaluator, with all the events of its key."""

    case: Case
    key: bytes
    result_hash: bytes
    events: Sequence[Event]

    @property
    def history(self) -> DecisionHistory:
        return DecisionHistory(self.events, self.result_hash)


def faults(name: str, input: JsonObject, result: Result) -> Counter[bytes]:
    """What an evaluator found, without the names of its rule and checks."""
    return Counter(
        canonical(
            [
                each.code.removeprefix(f"{name}.{each.check}."),
                each.message.replace(f"“{each.check}”", ""),
                input.get(each.field or ""),
                each.start,
                each.end,
            ]
        )
        for each in result.all_findings()
    )


def has_same_text(old: Case, new: Case) -> bool:
    """One may read more fields than the other, or know a field by another name."""
    if old.answer is not None and new.answer is not None and old.answer != new.answer:
        return False
    if not (old.input and new.input) or new.result.outcome is Outcome.INVALID:
        return old.record.raw == new.record.raw
    if shared := old.input.keys() & new.input.keys():
        return all(same(old.input[name], new.input[name]) for name in shared)
    before, after = (set(map(canonical, case.input.values())) for case in (old, new))
    return before <= after or after <= before


def has_same_faults(old: Case, new: Case) -> bool:
    if old.result.outcome is not new.result.outcome or not same(old.expected, new.expected):
        return False
    if new.result.outcome is Outcome.CLEAR:  # its only fault can be to differ from expected
        is_same_output = same(old.result.output, new.result.output)
        return is_same_output or False not in (old.agrees, new.agrees)
    before, after = (faults(case.evaluator, case.input, case.result) for case in (old, new))
    return before == after


def moved(old: Version, new: Version, refit: Refit, author: Author) -> list[Event]:
    """The events that give a case the review of its earlier version."""
    wanted, source = [], old.history
    for event in source.in_force:
        if (set_aside := source.set_aside_by(event)) and set_aside.fix:
            event = set_aside
        if event.fix is None or (fix := refit(event.fix)):
            wanted.append(event if event.fix is None else replace(event, fix=fix))
        else:
            wanted.append(_reopening(event, new, author))
    return remarks_for(old, new) + _in_place_of(new, wanted, old)


def _in_place_of(new: Version, wanted: Sequence[Event], old: Version) -> list[Event]:
    history = new.history
    present = set(map(_content, history.in_force))
    if not wanted or present >= set(map(_content, wanted)):
        return []
    heads = history.heads
    if new.result_hash != old.result_hash or new.key != old.key:
        # The case has been here before. What was decided here later, or unknown to the authors
        # of the other version, is never replaced.
        latest = max(event.at for event in wanted)
        if any(event.at > latest and not history.set_aside_by(event) for event in history.in_force):
            return []
        known = {event.reviewer for event in old.events if event.result_hash == old.result_hash}
        known |= {event.carried or event.id for event in old.history.events}
        if any(
            event.verdict and known.isdisjoint([event.reviewer, event.carried or event.id])
            for event in history.in_force
        ):
            heads = []
    made = []
    for event in wanted:
        if event.id:
            made.append(_copy(event, new, new.result_hash, heads))
            continue
        # The fix itself comes along, so that it can be shown, and return with a looser rule.
        fix = next(each for each in old.events if each.id == event.carried)
        replaced = heads
        if fix not in history.events:
            made.append(fix := _copy(fix, new, new.result_hash, heads))
            replaced = [fix.id]
        id = _derived_id(fix.id, new.key, new.result_hash, [*replaced, event.reviewer, event.at])
        made.append(replace(event, id=id, supersedes=replaced, carried=fix.id))
    return made


def _reopening(event: Event, new: Version, author: Author) -> Event:
    """It gets its id once it is known to be needed."""
    return replace(author.event(new.key, new.result_hash, Action.REOPEN, carried=event.id), id="")


def _content(event: Event) -> bytes:
    if event.action is Action.REOPEN and event.carried:  # whoever caused it, and whenever
        return b""
    return canonical([event.action, event.verdict, event.fix, event.note, event.reviewer, event.at])


def remarks_for(old: Version, new: Version) -> list[Event]:
    """Flags and comments belong to the key. Notes that others replaced become comments."""
    hashed, made = comment_hash(new.result_hash), []
    if (old.key, old.result_hash) == (new.key, new.result_hash):
        return []
    remarks = DecisionHistory(old.events, comment_hash(old.result_hash)).in_force
    source = old.history
    remarks += [event for event in source.other_notes() if event not in source.in_force]
    present = {(e.note, e.reviewer, e.at) for e in DecisionHistory(new.events, hashed).events}
    for event in remarks:
        if (event.note, event.reviewer, event.at) not in present:
            comment = replace(event, action=Action.COMMENT, verdict=None, fix=None, origin=UNSET)
            comment = replace(comment, standing=UNSET)
            made.append(_copy(comment, new, hashed, ()))
    flags = DecisionHistory(new.events, FLAG_HASH)
    for event in DecisionHistory(old.events, FLAG_HASH).in_force:
        is_newer = all(other.at <= event.at for other in flags.in_force)
        if is_newer and (event.action is Action.FLAG) != flags.flagged:
            made.append(_copy(event, new, FLAG_HASH, flags.heads))
    return made


def reopened_for_answer(new: Version, author: Author) -> list[Event]:
    """An event that names no answer would hold for a rewritten one too."""
    history = new.history
    is_unbound = all(event.result_hash != new.result_hash for event in history.events)
    if history.state is State.OPEN or not is_unbound:
        return []
    fields = {"supersedes": history.heads, "carried": history.in_force[-1].id}
    return [author.event(new.key, new.result_hash, Action.REOPEN, **fields)]


def as_earlier(old: Version, new: Version) -> list[Event]:
    """The decisions on a misread case, to be shown beside the corrected one."""
    decided = [event for event in old.history.in_force if event.verdict]
    return [_copy(event, new, EARLIER_HASH, ()) for event in decided]


def _copy(event: Event, to: Version, result_hash: bytes, heads: Sequence[str]) -> Event:
    """It keeps its author and time, and is the same event in every workspace that makes it."""
    case = to.case
    judged = {"output": case.result.output, "expected": case.expected, "cause": case.reason}
    is_judged = event.verdict and result_hash != EARLIER_HASH
    return replace(
        event,
        id=_derived_id(event.id, to.key, result_hash, [*heads, canonical(event.fix).hex()]),
        supersedes=heads,
        judged=judged if is_judged else event.judged if event.verdict else None,
        carried=event.id,
        result_hash=result_hash,
        key=to.key,
    )


def _derived_id(source: str, key: bytes, result_hash: bytes, more: Sequence[str]) -> str:
    return event_id(xxh3_128_digest(canonical([source, *more]) + key + result_hash))
