"""Deciding, reopening, noting and flagging. Each call is one transaction and one undo step."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import UTC, datetime
from struct import iter_unpack
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.evaluators import rebuild
from reviewer.model.display import one_line
from reviewer.model.errors import RefusedError, ReviewerError
from reviewer.model.history import FLAG_HASH, Action, DecisionHistory, Event, State, Verdict
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.progress import ProgressCallback, ignore_progress, in_parts, stages
from reviewer.model.words import count
from reviewer.store import events, files, queries
from reviewer.store.database import Database
from reviewer.store.review_queue import StepRecorder
from reviewer.store.targets import Target
from reviewer.store.targets import read as read_targets

_DECIDE = Action.DECIDE  # Python 3.11 is slow to look up a member
_NO_HEADS: Sequence[str] = ()
_VERSION_4 = bytes(byte & 0x0F | 0x40 for byte in range(256))
_VARIANT = bytes(byte & 0x3F | 0x80 for byte in range(256))


class StepResult(NamedTuple):
    """What a step did, in a sentence without its full stop."""

    summary: str
    cases: int
    key: bytes | None = None  # of the first case, so that an undo can return to it


def decide(
    db: Database,
    ids: Sequence[int],
    verdict: Verdict,
    reviewer: str,
    *,
    note: str | None = None,
    fix: JsonObject | None = None,
    only_open: bool = False,
    seen: Collection[str] | None = None,
    on_progress: ProgressCallback = ignore_progress,
) -> StepResult:
    """A case keeps its note unless one is given.

    `seen` names the events that were on screen. A verdict that arrived since then is not
    replaced unread, and so stands beside this one.
    """
    if (verdict is Verdict.FIX) != (fix is not None):
        raise RefusedError(
            "A fix needs a corrected input or expected value, and only a fix has one."
        )
    reading, writing, settling = stages(on_progress, 1, 2, 2)
    with db.writing():
        chosen = queries.in_state(db, ids, State.OPEN) if only_open else ids
        targets = _queued(_targets(db, chosen, reading))
        acceptable = _acceptable(db, targets) if verdict is Verdict.ACCEPT else targets
        summary = _summary(verdict.past, acceptable)
        recording, at = StepRecorder(db, events.begin_step(db, reviewer, summary)), now()
        for some in in_parts(_distinct(acceptable), writing):
            history = events.histories(db, (target.key for target in some))
            new = []
            for id, target in zip(new_ids(len(some)), some, strict=True):
                key, fingerprint, judged = target.key, target.result_hash, target.judged
                heads, kept_note = _NO_HEADS, ""
                if key in history:
                    read = [event for event in history[key] if seen is None or event.id in seen]
                    track = DecisionHistory(read, fingerprint)
                    heads, kept_note = track.heads, track.note
                about = id, key, fingerprint, _DECIDE, reviewer, at, heads, ()
                new.append(Event(*about, verdict, fix, kept_note if note is None else note, judged))
            recording.add(new, history)
        recording.finish(settling)
    if left := len(targets) - len(acceptable):
        summary += f"; left {left:,} whose answer key needs repair"
    return StepResult(summary, len(acceptable), acceptable[0].key)


def reopen(
    db: Database,
    ids: Sequence[int],
    reviewer: str,
    *,
    on_progress: ProgressCallback = ignore_progress,
) -> StepResult:
    def event(target: Target, track: DecisionHistory) -> Event:
        return _event(target, Action.REOPEN, reviewer, track.heads, track.note)

    reading, saving = stages(on_progress, 1, 6)
    with db.writing():
        targets = _targets(db, queries.in_state(db, ids, State.DECIDED, State.CONFLICT), reading)
        if not targets:
            raise RefusedError("Only a decided case can be reopened.")
        return _step(db, reviewer, "Reopened", targets, event, saving)


def set_note(
    db: Database,
    id: int,
    note: str,
    reviewer: str,
    *,
    on_progress: ProgressCallback = ignore_progress,
) -> StepResult:
    """The note of a decided case belongs to its decision, so that is made again with it."""

    def event(target: Target, track: DecisionHistory) -> Event:
        if decision := track.decision:
            about = (
                new_id(),
                target.key,
                target.result_hash,
                Action.DECIDE,
                reviewer,
                now(),
                track.heads,
            )
            return Event(*about, (), decision.verdict, decision.fix, note, target.judged)
        replaced = [] if track.state is State.CONFLICT else track.heads
        return _event(target, Action.NOTE, reviewer, replaced, note)

    with db.writing():
        return _step(db, reviewer, "Noted", _queued(read_targets(db, [id])), event, on_progress)


def flag(
    db: Database,
    ids: Sequence[int],
    reviewer: str,
    *,
    flagged: bool = True,
    on_progress: ProgressCallback = ignore_progress,
) -> StepResult:
    action = Action.FLAG if flagged else Action.UNFLAG

    def event(target: Target, track: DecisionHistory) -> Event:
        return _event(target, action, reviewer, track.heads)

    reading, saving = stages(on_progress, 1, 6)
    with db.writing():
        targets = []
        for some in in_parts(ids, reading):
            found = [replace(target, result_hash=FLAG_HASH) for target in read_targets(db, some)]
            history = events.histories(db, (target.key for target in found))
            targets += [
                t
                for t in found
                if DecisionHistory(history.get(t.key, ()), t.result_hash).flagged != flagged
            ]
        if not targets:
            raise RefusedError("It is already flagged." if flagged else "It is not flagged.")
        return _step(db, reviewer, "Flagged" if flagged else "Unflagged", targets, event, saving)


def _step(
    db: Database,
    reviewer: str,
    verb: str,
    targets: Sequence[Target],
    event: Callable[[Target, DecisionHistory], Event],
    on_progress: ProgressCallback,
) -> StepResult:
    summary = _summary(verb, targets)
    writing, settling = stages(on_progress, 1, 1)
    recording = StepRecorder(db, events.begin_step(db, reviewer, summary))
    for some in in_parts(_distinct(targets), writing):
        history = events.histories(db, (target.key for target in some))
        recording.add(
            [event(t, DecisionHistory(history.get(t.key, ()), t.result_hash)) for t in some],
            history,
        )
    recording.finish(settling)
    return StepResult(summary, len(targets), targets[0].key)


def _event(target: Target, action: Action, by: str, heads: Sequence[str], note: str = "") -> Event:
    return Event(new_id(), target.key, target.result_hash, action, by, now(), heads, note=note)


def _targets(db: Database, ids: Sequence[int], on_progress: ProgressCallback) -> list[Target]:
    return [target for some in in_parts(ids, on_progress) for target in read_targets(db, some)]


def _queued(targets: Sequence[Target]) -> list[Target]:
    queued = [target for target in targets if target.reason]
    if not targets:
        raise RefusedError("There is no such case left to decide.")
    if not queued:
        what = _summary("", targets).strip()
        raise RefusedError(f"The queue does not hold {what}. Flag a clear case to review it.")
    return queued


def _acceptable(db: Database, targets: Sequence[Target]) -> list[Target]:
    used = {target.evaluator for target in targets}
    repairs = {
        (id, code)
        for id, definition in files.definitions(db).items()
        if id in used
        for code in _repairs(definition)
    }
    acceptable = [target for target in targets if (target.evaluator, target.reason) not in repairs]
    if not acceptable:
        raise RefusedError(
            "An empty term cannot be accepted: the answer key needs repair. "
            "Fix, reject or escalate it."
        )
    return acceptable


def _repairs(definition: JsonObject) -> frozenset[str]:
    try:
        return rebuild(definition).needs_repair
    except ReviewerError:  # a plug-in that is not installed here
        return frozenset()


def _distinct(targets: Iterable[Target]) -> list[Target]:
    return list({(target.key, target.result_hash): target for target in targets}.values())


def _summary(verb: str, targets: Sequence[Target]) -> str:
    what = one_line(targets[0].label, 60) if len(targets) == 1 else count(len(targets), "case")
    return f"{verb} {what}"


def new_id() -> str:
    return new_ids(1)[0]


def new_ids(number: int) -> list[str]:
    """Random UUIDs. `uuid.uuid4` asks the system for each, a fifth of a bulk decision's time."""
    raw = bytearray(os.urandom(16 * number))
    raw[6::16], raw[8::16] = raw[6::16].translate(_VERSION_4), raw[8::16].translate(_VARIANT)
    groups = iter_unpack("8s4s4s4s12s", raw.hex().encode())
    return list(map(bytes.decode, map(b"-".join, groups)))


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
