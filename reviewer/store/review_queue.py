"""Keeping the queue's copy of each case's state in line with the history.

Keys are looked up once for a whole step. Part by part, the work would grow with the step's size
times the workspace's.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from reviewer.model.case import FLAGGED
from reviewer.model.history import FLAG_HASH, DecisionHistory, Event, State
from reviewer.model.progress import ProgressCallback, ignore_progress, in_parts, stages
from reviewer.store import cases, events, key_search, queueing
from reviewer.store.database import Database
from reviewer.store.encoding import IDS, blob, chunks, id_list
from reviewer.store.queueing import Queued, Standing

_DECIDED = State.DECIDED  # Python 3.11 is slow to look up a member


class StepRecorder:
    """The events of one step. The queue shows them once `finish` has been called."""

    def __init__(self, db: Database, step: int) -> None:
        self._db, self._step = db, step
        self._standings: dict[tuple[bytes, bytes], Standing] = {}
        self._flags: set[bytes] = set()

    def add(self, new: Sequence[Event], before: Mapping[bytes, Sequence[Event]]) -> None:
        """At most one event for each key and track, with the history of their keys."""
        events.insert(self._db, self._step, new)
        for event in new:
            key, track = event.key, event.result_hash
            if track == FLAG_HASH:
                self._flags.add(key)
            elif event.verdict and key not in before:  # as nearly always
                self._standings[key, track] = "decided", event.verdict, blob(event.note) or None
            else:
                self._standings[key, track] = _standing(
                    DecisionHistory([*before.get(key, ()), event], track)
                )

    def finish(self, on_progress: ProgressCallback) -> None:
        db, standings = self._db, self._standings
        deciding, flagging = stages(on_progress, len(standings) + 1, len(self._flags))
        for ids in in_parts(queueing.ids_with(db, {key for key, _ in standings}), deciding):
            changes = defaultdict(list)
            for id, key, track in queueing.with_ids(db, ids):
                if standing := standings.get((key, track)):
                    changes[standing].append(id)
            queueing.update(db, changes)
        if self._flags:
            settle(db, self._flags, flagging)


def append(
    db: Database, step: int, new: Sequence[Event], on_progress: ProgressCallback = ignore_progress
) -> None:
    """Any events, in any order."""
    storing, settling = stages(on_progress, 1, 3)
    for some in in_parts(new, storing):
        events.insert(db, step, some)
    settle(db, {event.key for event in new}, settling)


def settle(
    db: Database, keys: Collection[bytes], on_progress: ProgressCallback = ignore_progress
) -> None:
    """Queue the cases with these keys that are flagged, and give each row its state."""
    reading, adding, settling = stages(on_progress, 1, 3, 3)
    flagged = set()
    for some in in_parts(events.ever_flagged(db, keys), reading):
        history = events.histories(db, some)
        flagged |= {key for key in some if DecisionHistory(history[key], FLAG_HASH).flagged}
    for ids in in_parts([id for id, _ in key_search.rows_with(db, flagged)], adding):
        _enqueue(db, ids)
    for ids in in_parts(queueing.ids_with(db, keys), settling):
        _settle_rows(db, queueing.with_ids(db, ids))


def settle_new_rows(db: Database, first: int, last: int) -> None:
    """Give rows that were just added the flags and decisions that their keys already have."""
    if db.value("SELECT 1 FROM events WHERE track = x'' LIMIT 1"):
        was_flagged = "EXISTS (SELECT 1 FROM events WHERE key = r.key AND track = x'')"
        sql = f"SELECT id FROM results r WHERE id BETWEEN ? AND ? AND {was_flagged}"
        _enqueue(db, db.column(sql, first, last))
    has_history = "EXISTS (SELECT 1 FROM events WHERE key = q.key)"
    _settle_rows(db, queueing.where(db, f"id BETWEEN ? AND ? AND {has_history}", first, last))


def _standing(track: DecisionHistory) -> Standing:
    state = track.state
    verdict = track.decisions[-1].verdict if state is _DECIDED else ""
    return state, verdict, blob(track.note) or None


def _settle_rows(db: Database, rows: Sequence[Queued]) -> None:
    history = events.histories(db, (key for _, key, _ in rows))
    changes = defaultdict(list)
    for id, key, track in rows:
        changes[_standing(DecisionHistory(history.get(key, ()), track))].append(id)
    queueing.update(db, changes)
    listed = id_list(id for id, _, _ in rows)
    here_by_flag = queueing.where(db, f"id IN {IDS} AND reason = ?", listed, blob(FLAGGED))
    gone = [
        id
        for id, key, _ in here_by_flag
        if not DecisionHistory(history.get(key, ()), FLAG_HASH).flagged
    ]
    db.run(f"DELETE FROM queue WHERE id IN {IDS}", id_list(gone))


def _enqueue(db: Database, ids: Sequence[int]) -> None:
    for some in chunks(ids):
        found = cases.read(db, some).items()
        rows = [queueing.row(id, key, case) for id, (case, key, track) in found if track is None]
        queueing.add(db, [value for row in rows for value in row])
