"""The queue: a row for each case to review, with the state that follows from its events.

`tally` and `zones` follow from its rows and are kept here too. Triggers could keep them, but would
make each change several times as slow.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from reviewer.model.case import FLAGGED, QUEUE_REASONS, Case
from reviewer.model.history import FLAG_HASH, Action, DecisionHistory, Event, State
from reviewer.model.progress import ProgressCallback, in_parts, no_progress, stages
from reviewer.model.query import CauseCount, Counts
from reviewer.store import events, files, items, key_search
from reviewer.store.database import Database, decoding, marks
from reviewer.store.encoding import IDS, IN_ANY_ZONE, KEYS, blob, chunks, id_list, key_list, text
from reviewer.store.row_ids import id_range, run_of, run_sql, zone_of

COLUMNS = 8
_TABLE = "queue (id, key, track, case_id, input_hash, reason, outcome, differs)"
_KIND = "reason, outcome, differs, state, verdict"
_DECIDED, _REOPEN = State.DECIDED, Action.REOPEN  # Python 3.11 is slow to look up an enum member

QueueRow = tuple[int, bytes, bytes]
"""A row's id, key and result hash."""
_Status = tuple[str, str, bytes | None, bytes | None, str | None, str | None]
"""A row's state, verdict and note, and its decision's reviewer, origin and standing decision."""


def row(id: int, key: bytes, case: Case) -> tuple[Any, ...]:
    case_id = None if case.id is None else blob(case.id)
    reason, differs = blob(case.reason or FLAGGED), case.agrees is False
    return id, key, case.result_hash, case_id, case.input_hash, reason, case.result.outcome, differs


def add(db: Database, rows: Sequence[Any]) -> None:
    """Insert open rows. `rows` is the values of `row`, end to end."""
    columns = [rows[at::COLUMNS] for at in range(COLUMNS)]
    # One to a statement. Several would copy each page of the index that they touch to a journal.
    db.run_each(f"INSERT INTO {_TABLE} VALUES ({marks(COLUMNS)})", zip(*columns, strict=True))
    ids, _, _, _, _, *kind = columns
    kinds = Counter(zip(map(run_of, ids), *kind, strict=True))
    _add_to_tally(db, (((*kind, "open", ""), number) for kind, number in kinds.items()))
    db.run_each("INSERT OR IGNORE INTO zones VALUES (?)", zip(set(map(zone_of, ids))))


def where(db: Database, condition: str, *values: object) -> list[QueueRow]:
    return db.rows(f"SELECT id, key, track FROM queue q WHERE {condition}", *values)


def with_ids(db: Database, ids: Iterable[int]) -> list[QueueRow]:
    return where(db, f"id IN {IDS}", id_list(ids))


def ids_with(db: Database, keys: Collection[bytes]) -> list[int]:
    """The rows with these keys, in order: by a search of each zone, or one pass if that is less."""
    [(zones, rows)] = db.rows("SELECT (SELECT count(*) FROM zones), total(cases) FROM tally")
    has_key = f"{IN_ANY_ZONE} AND key" if len(keys) * zones <= rows else "+key"
    sql = f"SELECT id FROM queue INDEXED BY queue_by_key WHERE {has_key} IN {KEYS}"
    return sorted(db.column(sql, key_list(keys)))


def _update(db: Database, changes: Mapping[_Status, Sequence[int]]) -> None:
    """Give each status to its rows."""
    kinds = f"""SELECT count(*), {run_sql("id")} AS run, {_KIND} FROM queue WHERE id IN {IDS}
        GROUP BY run, {_KIND}"""
    columns = "state, verdict, note, reviewer, origin, standing"
    sql = f"UPDATE queue SET ({columns}) = ({marks(6)}) WHERE id IN {IDS}"
    moves: Counter[tuple[Any, ...]] = Counter()
    for (state, verdict, *rest), ids in changes.items():
        listed = id_list(ids)
        for number, *kind in db.rows(kinds, listed):
            moves[*kind] -= number
            moves[*kind[:-2], state, verdict] += number
        db.run(sql, state, verdict, *rest, listed)
    _add_to_tally(db, moves.items())


def tally_run(db: Database, run: int) -> None:
    """Tally a new run whose rows were copied from another."""
    db.run(
        f"INSERT INTO tally SELECT ?, {_KIND}, count(*) FROM queue WHERE id BETWEEN ? AND ?"
        f" GROUP BY {_KIND}",
        *(run, *id_range(run)),
    )


def _add_to_tally(db: Database, changes: Iterable[tuple[tuple[Any, ...], int]]) -> None:
    db.run_each(
        f"INSERT INTO tally VALUES ({marks(7)})"
        " ON CONFLICT DO UPDATE SET cases = cases + excluded.cases",
        [(*kind, number) for kind, number in changes],
    )


class StepRecorder:
    """Stores the events of one step. The queue shows them once `finish` has been called.

    Keys are looked up once, at the end. Part by part, the work would grow with the size of the
    step times that of the workspace.
    """

    def __init__(self, db: Database, step: int) -> None:
        self._db, self._step = db, step
        self._statuses: dict[tuple[bytes, bytes], _Status] = {}
        self._flags: set[bytes] = set()

    def add(
        self, new: Sequence[Event], before: Mapping[bytes, Sequence[Event]], step: int | None = None
    ) -> None:
        """At most one event for each key and result hash, with the history of their keys."""
        events.insert(self._db, step or self._step, new)
        for event in new:
            key, result_hash = event.key, event.result_hash
            if result_hash == FLAG_HASH:
                self._flags.add(key)
                continue
            if event.verdict and key not in before:  # as nearly always
                signed = blob(event.reviewer), event.origin or None, event.standing or None
                status: _Status = "decided", event.verdict, blob(event.note) or None, *signed
            else:
                status = _status(DecisionHistory([*before.get(key, ()), event], result_hash))
            self._statuses[key, result_hash] = status

    def finish(self, on_progress: ProgressCallback) -> None:
        db, statuses = self._db, self._statuses
        deciding, flagging = stages(on_progress, len(statuses) + 1, len(self._flags))
        for ids in in_parts(ids_with(db, {key for key, _ in statuses}), deciding):
            changes, others = defaultdict(list), []
            for id, key, result_hash in with_ids(db, ids):
                if status := statuses.get((key, result_hash)):
                    changes[status].append(id)
                else:  # an event that names no answer bears on every row of its result
                    others.append((id, key, result_hash))
            _update(db, changes)
            if others:
                _refresh_rows(db, others)
        if self._flags:
            refresh(db, self._flags, flagging)


def append(
    db: Database, step: int, new: Sequence[Event], on_progress: ProgressCallback = no_progress
) -> None:
    """Store any events, in any order, and bring the queue in line with them."""
    storing, refreshing = stages(on_progress, 1, 3)
    for some in in_parts(new, storing):
        events.insert(db, step, some)
    refresh(db, {event.key for event in new}, refreshing)


def append_carried(db: Database, new: Sequence[Event]) -> None:
    """Store carry events. Each joins the step of its source, so that one undo takes both back."""
    steps = events.own_steps(db, {event.carried for event in new if event.carried})
    by_step, reopened = defaultdict(list), {event.key for event in new if event.action is _REOPEN}
    for event in new:
        is_repeat = event.key not in reopened and event.carried not in event.supersedes
        by_step[steps.get(event.carried or "") if is_repeat else None].append(event)
    for step, some in by_step.items():
        # A step with no reviewer is on nobody's undo stack.
        events.insert(db, step or events.begin_step(db, "", "Carried decisions"), some)
    refresh(db, {event.key for event in new})


def refresh(
    db: Database, keys: Collection[bytes], on_progress: ProgressCallback = no_progress
) -> None:
    """Queue the cases with these keys that are flagged, and give each row its state."""
    reading, adding, refreshing = stages(on_progress, 1, 3, 3)
    flagged = set()
    for some in in_parts(events.ever_flagged(db, keys), reading):
        history = events.histories(db, some)
        flagged |= {key for key in some if DecisionHistory(history[key], FLAG_HASH).flagged}
    for ids in in_parts([id for id, _ in key_search.rows_with(db, flagged)], adding):
        _enqueue(db, ids)
    for ids in in_parts(ids_with(db, keys), refreshing):
        _refresh_rows(db, with_ids(db, ids))


def refresh_new_rows(db: Database, first: int, last: int) -> None:
    """Give rows that were just added the flags and decisions that their keys already have."""
    if db.value("SELECT 1 FROM events WHERE track = x'' LIMIT 1"):
        was_flagged = "EXISTS (SELECT 1 FROM events WHERE key = r.key AND track = x'')"
        sql = f"SELECT id FROM results r WHERE id BETWEEN ? AND ? AND {was_flagged}"
        _enqueue(db, db.column(sql, first, last))
    has_history = "EXISTS (SELECT 1 FROM events WHERE key = q.key)"
    _refresh_rows(db, where(db, f"id BETWEEN ? AND ? AND {has_history}", first, last))


def _status(history: DecisionHistory) -> _Status:
    state, note = history.state, blob(history.note) or None
    if state is not _DECIDED:
        return state, "", note, None, None, None
    last = [event for event in history.in_force if event.verdict][-1]
    signed = blob(last.reviewer), last.origin or None, last.standing or None
    return state, last.verdict or "", note, *signed


def _refresh_rows(db: Database, rows: Sequence[QueueRow]) -> None:
    history = events.histories(db, (key for _, key, _ in rows))
    changes = defaultdict(list)
    for id, key, result_hash in rows:
        changes[_status(DecisionHistory(history.get(key, ()), result_hash))].append(id)
    _update(db, changes)
    listed = id_list(id for id, _, _ in rows)
    here_by_flag = where(db, f"id IN {IDS} AND reason = ?", listed, blob(FLAGGED))
    unflagged = [
        id
        for id, key, _ in here_by_flag
        if not DecisionHistory(history.get(key, ()), FLAG_HASH).flagged
    ]
    db.run(f"DELETE FROM queue WHERE id IN {IDS}", id_list(unflagged))


def _enqueue(db: Database, ids: Sequence[int]) -> None:
    for some in chunks(ids):
        found = items.read_cases(db, some).items()
        rows = [row(id, key, case) for id, (case, key, queued) in found if queued is None]
        add(db, [value for row in rows for value in row])


@decoding
def counts(db: Database, file: int | None = None) -> Counts:
    """How many cases there are of each kind, read from `tally`."""
    with db.reading():
        runs = {run.id: run for run in files.shown_runs(db) if file in (None, run.file)}
        gone = {run.id: run for run in files.gone_runs(db) if file in (None, run.file)}
        rows = db.rows(
            "SELECT reason, title, outcome, differs, state, verdict, sum(cases)"
            f" FROM tally LEFT JOIN causes ON code = reason WHERE cases > 0 AND +run IN {IDS}"
            " GROUP BY reason, outcome, differs, state, verdict",
            id_list(runs),
        )
        sql = f"SELECT total(cases) FROM tally WHERE state <> 'open' AND run IN {IDS}"
        gone_decided = int(db.value(sql, id_list(gone)))
    kinds: Counter[str] = Counter()
    verdicts: Counter[str] = Counter()
    causes: Counter[tuple[str, str]] = Counter()
    open_causes: Counter[tuple[str, str]] = Counter()
    for reason, title, outcome, differs, state, verdict, number in rows:
        cause = text(reason), QUEUE_REASONS.get(text(reason)) or text(title or reason)
        kinds.update({outcome: number, state: number, "differs": differs * number})
        causes[cause] += number
        if verdict:
            verdicts[verdict] += number
        if state == "open":
            open_causes[cause] += number
    return Counts(
        cases=sum(run.total for run in runs.values()),
        held=kinds["held"],
        invalid=kinds["invalid"],
        differs=kinds["differs"],
        queued=causes.total(),
        decided=kinds["decided"],
        conflicts=kinds["conflict"],
        gone=sum(run.total for run in gone.values()),
        gone_decided=gone_decided,
        verdicts=dict(sorted(verdicts.items())),
        open_causes=_largest_first(open_causes),
        causes=_largest_first(causes),
    )


def _largest_first(causes: Counter[tuple[str, str]]) -> list[CauseCount]:
    listed = [CauseCount(code, title, number) for (code, title), number in causes.items()]
    return sorted(listed, key=lambda cause: (-cause.cases, cause.code))
