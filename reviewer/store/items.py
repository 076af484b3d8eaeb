"""Cases with their decisions, as they are shown and exported."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reviewer.model.case import Case
from reviewer.model.history import (
    FLAG_HASH,
    DecisionHistory,
    Event,
    State,
    Verdict,
    in_causal_order,
)
from reviewer.model.item import Item, Row, label_of
from reviewer.model.jsonvalue import loads_own
from reviewer.model.record import raw_text
from reviewer.model.result import Outcome
from reviewer.model.run import Run, RunState
from reviewer.store import cases, events, records
from reviewer.store.database import Database, decoding, marks
from reviewer.store.encoding import (
    LAST_POSITION,
    RUN_SHIFT,
    decode_cause,
    reason_title,
    text,
)
from reviewer.store.files import all_runs

_GONE = RunState.GONE  # Python 3.11 is slow to look up a member


def item(db: Database, id: int) -> Item | None:
    with db.reading():
        return next((item for _, item in items(db, [id])), None)


def items(db: Database, ids: Sequence[int]) -> Iterator[tuple[int, Item]]:
    """Each id that still exists, with its item."""
    runs = {run.id: run for run in all_runs(db)}
    done, size = 0, 16
    while some := ids[done : done + size]:
        found = cases.read(db, some)
        history = events.histories(db, (key for _, key, _ in found.values()))
        for id in filter(found.__contains__, some):
            case, key, track = found[id]
            yield id, _item(case, key, track, runs[id >> RUN_SHIFT], history.get(key))
        done += size
        size = cases.next_size(size, sum(len(case.record.raw) for case, _, _ in found.values()))


def _item(
    case: Case, key: bytes, fingerprint: bytes | None, run: Run, history: list[Event] | None
) -> Item:
    item = Item.of(case, run.base + case.position, run.name, key, run.state is _GONE)
    if not history:
        return item
    history = in_causal_order(history)
    # Outside the queue no decision is in force, whatever it judged.
    track = DecisionHistory(history if fingerprint else (), fingerprint or FLAG_HASH)
    has_flags = FLAG_HASH in [event.result_hash for event in history]
    state, earlier = track.state, None
    if state is State.OPEN:
        others = dict.fromkeys(
            event.result_hash for event in history if event.result_hash != fingerprint
        )
        decided = [
            decision for other in others for decision in DecisionHistory(history, other).decisions
        ]
        earlier = max(reversed(decided), key=lambda decision: decision.at, default=None)
    return replace(
        item,
        state=state if fingerprint else None,
        flagged=has_flags and DecisionHistory(history, FLAG_HASH).flagged,
        note=track.note,
        decision=track.decision,
        conflict=track.decisions if state is State.CONFLICT else (),
        earlier=earlier,
        history=history,
    )


@decoding
def table_rows(db: Database, ids: Sequence[int]) -> dict[int, Row]:
    rows = db.rows(
        "SELECT r.id, r.case_id, (SELECT name FROM files WHERE id = runs.file), e.name, input,"
        f" iif(length(input) > 2, NULL, {cases.RECORD_ID}), output, r.outcome, cause, reason,"
        f" agrees, q.state, verdict, note FROM {cases.JOINED} WHERE r.id IN ({marks(len(ids))})",
        *ids,
    )
    without_input = records.read(db, filter(None, (row[5] for row in rows)), parse=False)
    found = {}
    for id, case_id, file, evaluator, input, record, output, outcome, stored_cause, *rest in rows:
        reason, agrees, state, verdict, note = rest
        cause = decode_cause(stored_cause)
        found[id] = Row(
            label_of(case_id and text(case_id), id & LAST_POSITION),
            text(file),
            evaluator,
            loads_own(input),
            raw_text(without_input[record].raw[:400]) if record in without_input else "",
            loads_own(output),
            Outcome(outcome),
            cause,
            reason_title(text(reason or b""), cause),
            None if agrees is None else bool(agrees),
            state and State(state),
            Verdict(verdict) if verdict else None,
            text(note or b""),
        )
    return found
