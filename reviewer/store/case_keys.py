"""From rows to the case keys that changes name, and back."""

from collections.abc import Collection, Sequence

from reviewer.model.case import FLAGGED, hash_result
from reviewer.model.changes import CaseKey
from reviewer.model.item import label_of
from reviewer.model.jsonvalue import JsonObject, loads_own
from reviewer.model.run import RunState
from reviewer.store import files, review_queue
from reviewer.store.database import Database, decoding
from reviewer.store.encoding import IDS, chunks, decode_json, id_list, text
from reviewer.store.row_ids import position_of, run_of


@decoding
def of_rows(db: Database, ids: Sequence[int]) -> dict[int, CaseKey]:
    """In file order. Queued cases are read from the queue, which is much smaller."""
    sql = f"SELECT id, case_id, key, track, reason FROM queue WHERE id IN {IDS}"
    queued = db.rows(sql, id_list(ids))
    examples = {(hashed, reason): id for id, _, _, hashed, reason in queued}  # there are few
    sql = f"""SELECT track, reason, output, expected, evaluator
        FROM results JOIN queue USING (id) WHERE id IN {IDS}"""
    shared = {
        (hashed, reason): (text(reason), _judged(output, expected, text(reason)), evaluator)
        for hashed, reason, output, expected, evaluator in db.rows(sql, id_list(examples.values()))
    }
    found = {
        id: CaseKey(key, hashed, _label(id, name), *shared[hashed, reason])
        for id, name, key, hashed, reason in queued
    }
    if not (clear := set(ids) - found.keys()):
        return found
    sql = f"SELECT id, case_id, key, output, expected, evaluator FROM results WHERE id IN {IDS}"
    for id, name, key, output, expected, evaluator in db.rows(sql, id_list(clear)):
        judged = _judged(output, expected, FLAGGED)
        hashed = hash_result(judged["output"], judged["expected"])
        found[id] = CaseKey(key, hashed, _label(id, name), None, judged, evaluator)
    return dict(sorted(found.items()))


def queued(db: Database, keys: Collection[bytes]) -> set[tuple[bytes, bytes]]:
    """The key and result hash of each case in the queue that has one of these keys."""
    discarded = {run.id for run in files.all_runs(db) if run.state is RunState.DISCARDED}
    return {
        (key, hashed)
        for ids in chunks(review_queue.ids_with(db, keys), 10_000)
        for id, key, hashed in review_queue.with_ids(db, ids)
        if run_of(id) not in discarded
    }


def _judged(output: bytes, expected: bytes | None, cause: str) -> JsonObject:
    return {"output": loads_own(output), "expected": decode_json(expected), "cause": cause}


def _label(id: int, case_id: bytes | None) -> str:
    return label_of(None if case_id is None else text(case_id), position_of(id))
