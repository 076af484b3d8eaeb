"""Undo and redo: new events that put earlier ones back in force."""

from collections.abc import Sequence

from reviewer.model.errors import RefusedError
from reviewer.model.history import Action, DecisionHistory, Event
from reviewer.model.progress import Progress, ProgressCallback, in_parts, no_progress, stages
from reviewer.model.words import count
from reviewer.services import merges, standing_rulings
from reviewer.services.review import StepResult
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import audits, events, standing
from reviewer.store.events import StepState, UndoStep
from reviewer.store.review_queue import StepRecorder

# The heads to supersede and the events to restore, or None where someone has decided since.
Reversal = tuple[Sequence[str], Sequence[str]] | None


def undo(ws: OpenWorkspace, on_progress: ProgressCallback = no_progress) -> StepResult:
    """Take back this reviewer's latest step."""
    return _reverse_step(ws, Action.UNDO, on_progress)


def redo(ws: OpenWorkspace, on_progress: ProgressCallback = no_progress) -> StepResult:
    """Bring back the step that this reviewer undid last."""
    return _reverse_step(ws, Action.REDO, on_progress)


def _reverse_step(ws: OpenWorkspace, action: Action, on_progress: ProgressCallback) -> StepResult:
    db, is_undo = ws.db, action is Action.UNDO
    with db.writing():
        step = events.next_step(db, ws.reviewer, StepState.DONE if is_undo else StepState.UNDONE)
        if step is None:
            raise RefusedError(f"{ws.reviewer} has nothing to {action}.")
        stood = standing.in_force(db) if standing.is_about_one(db, step.id) else None
        is_more_than_events = stood is not None or audits.is_about_one(db, step.id)
        events.mark_step(db, step, StepState.UNDONE if is_undo else StepState.DONE)
        if not step.is_merge:
            keys, skipped = _reverse_events(ws, step, action, on_progress)
        elif is_undo:
            keys, skipped = merges.undo(db, step.id, on_progress)
        else:
            keys, skipped = merges.redo(db, step.id, on_progress), 0
        if stood is not None:  # one that is back in force decides what has arrived meanwhile
            back = {each.cause for each in standing.in_force(db) if each not in stood}
            standing_rulings.apply(ws, back, lambda _: on_progress(Progress("Saving", 0, 1.0)))
        on_progress(Progress("Saving", 0, 1.0))  # the last chance to cancel
    ws.after_step(len(keys) or int(is_more_than_events), on_progress)
    verb = "Undid" if is_undo else "Redid"
    if is_more_than_events and not keys:
        return StepResult(f"{verb} “{step.summary}”", 0)
    return _result(verb, step, keys, skipped)


def _undo_links(event: Event, history: DecisionHistory) -> Reversal:
    if event.id not in _ids(history.in_force):
        return None
    heads = [head for head in history.heads if event.id in history.carried_by(head)]
    concurrent = _ids(history.resolve(heads)) - {event.id}
    # Naming the event itself says which one was taken back, whatever lies between.
    return sorted({event.id, *heads}), sorted(concurrent | history.replaced_by(event))


def _redo_links(event: Event, history: DecisionHistory) -> Reversal:
    undos = history.undos_of(event.id)
    if not undos or event.id in history.ancestors(_ids(history.in_force)):
        return None
    heads = [head for head in history.heads if event.id in history.ancestors([head])]
    concurrent = _ids(history.resolve(heads)) - history.replaced_by(event)
    return sorted({*undos, *heads}), sorted({event.id, *concurrent})


def _ids(some: Sequence[Event]) -> set[str]:
    return {event.id for event in some}


def _reverse_events(
    ws: OpenWorkspace, step: UndoStep, action: Action, on_progress: ProgressCallback
) -> tuple[list[bytes], int]:
    """Returns the keys that were changed, and how many were skipped."""
    db, author = ws.db, ws.author()
    reversal = _undo_links if action is Action.UNDO else _redo_links
    reading, writing, updating = stages(on_progress, 1, 5, 2)
    own = [event for event in events.of_step(db, step.id, reading) if not event.is_reversal]
    recorder, keys = StepRecorder(db, step.id), list[bytes]()
    for some in in_parts(own, writing):
        histories = events.histories(db, (event.key for event in some))
        new = [
            author.event(e.key, e.result_hash, action, supersedes=links[0], restores=links[1])
            for e in some
            if (links := reversal(e, DecisionHistory(histories[e.key], e.result_hash)))
        ]
        recorder.add(new, histories)
        keys += (event.key for event in new)
    recorder.finish(updating)
    return keys, len(own) - len(keys)


def _result(verb: str, step: UndoStep, keys: Sequence[bytes], skipped: int) -> StepResult:
    summary = f"{verb} “{step.summary}”"
    if skipped and not keys:
        summary = f"Skipped “{step.summary}”, which someone has decided since"
    elif not keys:
        summary = f"Skipped “{step.summary}”, of which nothing is left to change"
    elif skipped:
        summary += f", but for {count(skipped, 'case')} that someone has decided since"
    return StepResult(summary, len(keys), keys[0] if keys else None)
