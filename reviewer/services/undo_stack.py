"""Undo and redo: new events that put earlier ones back in force."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from reviewer.model.errors import RefusedError
from reviewer.model.history import Action, DecisionHistory, Event
from reviewer.model.progress import Progress, ProgressCallback, ignore_progress, in_parts, stages
from reviewer.model.words import count
from reviewer.services import merges
from reviewer.services.review import StepResult, new_ids, now
from reviewer.store import events
from reviewer.store.database import Database
from reviewer.store.events import Step, StepState
from reviewer.store.review_queue import StepRecorder

# The heads to supersede and the events to restore, or None where someone has decided since.
Reversal = tuple[Sequence[str], Sequence[str]] | None


def undo(
    db: Database, reviewer: str, on_progress: ProgressCallback = ignore_progress
) -> StepResult:
    with _turning(db, reviewer, Action.UNDO, StepState.DONE, StepState.UNDONE, on_progress) as step:
        if step.is_merge:
            return _change("Undid", step, *merges.take_back(db, step.id, on_progress))
        return _change(
            "Undid", step, *_reverse(db, step, Action.UNDO, reviewer, _undoing, on_progress)
        )


def redo(
    db: Database, reviewer: str, on_progress: ProgressCallback = ignore_progress
) -> StepResult:
    with _turning(db, reviewer, Action.REDO, StepState.UNDONE, StepState.DONE, on_progress) as step:
        if step.is_merge:
            return _change("Redid", step, merges.bring_again(db, step.id, on_progress), 0)
        return _change(
            "Redid", step, *_reverse(db, step, Action.REDO, reviewer, _redoing, on_progress)
        )


@contextmanager
def _turning(
    db: Database,
    reviewer: str,
    action: Action,
    was: StepState,
    becomes: StepState,
    on_progress: ProgressCallback,
) -> Iterator[Step]:
    """The step whose turn it is, in a transaction that can be cancelled until it commits."""
    with db.writing():
        step = events.next_step(db, reviewer, was)
        if step is None:
            raise RefusedError(f"{reviewer} has nothing to {action}.")
        events.mark_step(db, step, becomes)
        yield step
        on_progress(Progress("Saving", 0, 1.0))


def _undoing(event: Event, track: DecisionHistory) -> Reversal:
    if event.id not in _ids(track.in_force):
        return None
    heads = [head for head in track.heads if event.id in track.carried_by(head)]
    beside = _ids(track.resolve(heads)) - {event.id}
    # Naming the event itself says which one was taken back, whatever lies between.
    return sorted({event.id, *heads}), sorted(beside | track.replaced_by(event))


def _redoing(event: Event, track: DecisionHistory) -> Reversal:
    undos = track.undos_of(event.id)
    if not undos or event.id in track.ancestors(_ids(track.in_force)):
        return None
    heads = [head for head in track.heads if event.id in track.ancestors([head])]
    beside = _ids(track.resolve(heads)) - track.replaced_by(event)
    return sorted({*undos, *heads}), sorted({event.id, *beside})


def _ids(some: Sequence[Event]) -> set[str]:
    return {event.id for event in some}


def _reverse(
    db: Database,
    step: Step,
    action: Action,
    reviewer: str,
    reversal: Callable[[Event, DecisionHistory], Reversal],
    on_progress: ProgressCallback,
) -> tuple[list[bytes], int]:
    """Returns the keys that were changed, and how many were skipped."""
    reading, writing, settling = stages(on_progress, 1, 5, 2)
    own = [event for event in events.of_step(db, step.id, reading) if not event.is_reversal]
    recording, keys, at = StepRecorder(db, step.id), list[bytes](), now()
    for some in in_parts(own, writing):
        history = events.histories(db, (event.key for event in some))
        new = [
            Event(id, event.key, event.result_hash, action, reviewer, at, *links)
            for id, event in zip(new_ids(len(some)), some, strict=True)
            if (links := reversal(event, DecisionHistory(history[event.key], event.result_hash)))
        ]
        recording.add(new, history)
        keys += (event.key for event in new)
    recording.finish(settling)
    return keys, len(own) - len(keys)


def _change(verb: str, step: Step, keys: Sequence[bytes], skipped: int) -> StepResult:
    summary = f"{verb} “{step.summary}”"
    if skipped and not keys:
        summary = f"Skipped “{step.summary}”, which someone has decided since"
    elif not keys:
        summary = f"Skipped “{step.summary}”, of which nothing is left to change"
    elif skipped:
        summary += f", but for {count(skipped, 'case')} that someone has decided since"
    return StepResult(summary, len(keys), keys[0] if keys else None)
