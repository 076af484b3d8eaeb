"""Checks and findings for cases that came without them, from an older workspace or export.

No stored output or cause changes. Findings are taken from a fresh evaluation only where that
gives the stored result again; otherwise the stored cause is the one finding.
"""

from contextlib import suppress

from msgspec.structs import replace

from reviewer.evaluators import Evaluator, rebuild
from reviewer.model.case import TIME_LIMIT, Case
from reviewer.model.errors import ReviewerError
from reviewer.model.jsonvalue import JsonObject, same
from reviewer.model.result import CheckResult, CheckStatus, Finding, Outcome, Result
from reviewer.model.run import RunState
from reviewer.store import files, items, patterns, review_queue
from reviewer.store.database import Database
from reviewer.store.encoding import chunks
from reviewer.store.row_ids import id_range


def complete(db: Database) -> None:
    """In short transactions, so that it goes on where it stopped and holds up no decision."""
    for id in patterns.incomplete_runs(db):
        for run in files.runs_where(db, "runs.id = ? AND state <> ?", id, RunState.DISCARDED):
            definitions = files.definitions(db)
            for evaluator in run.evaluators:
                _complete_checks(db, id, evaluator, definitions[evaluator])
            unsigned = "id BETWEEN ? AND ? AND state = 'decided' AND reviewer ISNULL"
            if keys := {key for _, key, _ in review_queue.where(db, unsigned, *id_range(id))}:
                with db.writing(durable=False, derived=True):
                    review_queue.refresh(db, keys)
        with db.writing(durable=False, derived=True):
            patterns.mark_complete(db, id)


def _complete_checks(db: Database, run: int, id: int, definition: JsonObject) -> None:
    evaluator = None
    with suppress(ReviewerError):  # a plug-in that is not installed here
        evaluator = rebuild(definition)
    rule_checks = definition["options"].get("check", ())
    names = [check["name"] for check in rule_checks] or [definition["name"]]
    for some in chunks(patterns.faulty_without_checks(db, run, id)):
        cases = items.read_cases(db, some).items()
        results = [(row, _with_checks(case, evaluator, names)) for row, (case, _, _) in cases]
        with db.writing(durable=False, derived=True):
            patterns.complete_rows(db, results)
    with db.writing(durable=False, derived=True):
        patterns.complete_clear_rows(db, run, id, names)


def _with_checks(case: Case, evaluator: Evaluator | None, names: list[str]) -> Result:
    stored, cause = case.result, case.result.cause
    if cause is None:
        return stored
    if evaluator and case.record.fault is None and cause.code != TIME_LIMIT:
        fresh = evaluator.evaluate(case.input)
        if fresh.cause and fresh.cause.code == cause.code and same(fresh.output, stored.output):
            return replace(fresh, cause=replace(cause, group=fresh.cause.group))
    if stored.outcome is Outcome.INVALID:
        return stored
    checks = tuple(CheckResult(name, _stored_status(stored, name, names)) for name in names)
    failed = next((check.name for check in checks if check.status is CheckStatus.FAIL), "")
    return replace(stored, checks=checks, findings=(Finding.of(cause, failed),))


def _stored_status(held: Result, name: str, names: list[str]) -> CheckStatus:
    """A rule's output says how each of its checks went. Any other evaluator is one check."""
    if len(names) == 1:
        return CheckStatus.FAIL
    part = held.output.get(name) if isinstance(held.output, dict) else None
    is_ok = part.get("ok") if isinstance(part, dict) else None
    return CheckStatus.SKIPPED if is_ok is None else CheckStatus.PASS if is_ok else CheckStatus.FAIL
