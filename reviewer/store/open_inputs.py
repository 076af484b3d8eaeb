"""What a repair needs of open cases, without their records or histories."""

from collections.abc import Sequence
from typing import NamedTuple

from reviewer.model.jsonvalue import JsonObject, loads_own
from reviewer.model.result import Finding, Outcome
from reviewer.store.database import Database, decoding
from reviewer.store.encoding import IDS, decode_findings, id_list


class OpenInput(NamedTuple):
    row: int
    evaluator: int
    input: JsonObject
    findings: Sequence[Finding]
    is_invalid: bool


@decoding
def read(db: Database, ids: Sequence[int], *, only_open: bool = True) -> list[OpenInput]:
    """Those of the rows that are open, or else queued, in file order."""
    sql = f"""SELECT id, evaluator, input, cause, results.outcome FROM queue JOIN results USING (id)
        WHERE id IN {IDS} AND (state = 'open' OR NOT ?) ORDER BY id"""
    found, invalid = [], Outcome.INVALID.value
    for row, evaluator, input, stored, outcome in db.rows(sql, id_list(ids), only_open):
        cause, findings = decode_findings(stored)
        findings = findings or ((Finding.of(cause),) if cause else ())
        found.append(OpenInput(row, evaluator, loads_own(input), findings, outcome == invalid))
    return found
