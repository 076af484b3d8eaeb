"""As much of a case as a decision about it needs, read from the queue alone where it can be."""

from collections.abc import Sequence

from msgspec import Struct

from reviewer.model.history import FLAG_HASH
from reviewer.model.item import label_of
from reviewer.model.jsonvalue import Json, loads_own
from reviewer.store.database import Database, decoding
from reviewer.store.encoding import IDS, LAST_POSITION, decode_json, id_list, text


class Target(Struct, frozen=True, gc=False):
    id: int
    case_id: bytes | None
    key: bytes
    result_hash: bytes = FLAG_HASH
    # The rest is None outside the queue.
    reason: str | None = None
    judged: Json = None
    evaluator: int | None = None  # of some case with this track and reason

    @property
    def label(self) -> str:
        return label_of(
            None if self.case_id is None else text(self.case_id), self.id & LAST_POSITION
        )


@decoding
def read(db: Database, ids: Sequence[int]) -> list[Target]:
    """In file order."""
    sql = f"SELECT id, case_id, key, track, reason FROM queue WHERE id IN {IDS}"
    queued = db.rows(sql, id_list(ids))
    kinds = {(track, reason): id for id, _, _, track, reason in queued}  # a bulk decision has few
    sql = f"""SELECT track, reason, output, expected, evaluator
        FROM results JOIN queue USING (id) WHERE id IN {IDS}"""
    shared = {}
    for track, reason, output, expected, evaluator in db.rows(sql, id_list(kinds.values())):
        code = text(reason)
        judged = {"output": loads_own(output), "expected": decode_json(expected), "cause": code}
        shared[track, reason] = track, code, judged, evaluator
    found = [Target(id, name, key, *shared[track, why]) for id, name, key, track, why in queued]
    if others := set(ids).difference([target.id for target in found]):
        sql = f"SELECT id, case_id, key FROM results WHERE id IN {IDS}"
        found += [Target(*row) for row in db.rows(sql, id_list(others))]
        found.sort(key=lambda target: target.id)
    return found
