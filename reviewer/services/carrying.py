"""Carrying reviews into a new run, where an edit or a new reading changed keys or results."""

from collections.abc import Container, Iterable, Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from reviewer.evaluators import Evaluator
from reviewer.model import carry
from reviewer.model.carry import Version
from reviewer.model.case import Case
from reviewer.model.changes import Author
from reviewer.model.history import RESULT_BYTES, Action, Event, State
from reviewer.model.jsonvalue import JsonObject, same
from reviewer.model.progress import ProgressCallback, in_parts
from reviewer.model.result import Outcome
from reviewer.model.run import Run
from reviewer.model.words import count
from reviewer.pipeline.evaluation import agreement
from reviewer.services import browse
from reviewer.services.review import evaluated_fix
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import case_pairs, events, files, items
from reviewer.store.case_pairs import Pair
from reviewer.store.encoding import chunks
from reviewer.store.reloading import Carried
from reviewer.store.row_ids import run_of

Evaluators = tuple[Evaluator | None, Evaluator | None]
"""The earlier one and the new one. None is a plug-in that is not installed here."""


def plan(
    ws: OpenWorkspace, stamp: str | None, on_progress: ProgressCallback, old: Run | None, new: Run
) -> Carried:
    """What the new run needs, so that each review that still holds is in force there."""
    db, author = ws.db, ws.author()
    is_unchanged = bool(old and stamp and stamp == old.stamp)
    is_reread = bool(old and old.records != new.records and _is_read_alike(ws, old, new))
    misread = case_pairs.changed_keys(db, old, new) if old and is_reread and is_unchanged else 0
    if not events.latest(db):
        return Carried([], set(), _warnings(misread, 0))
    pairs = case_pairs.in_same_file(db, old, new, is_unchanged=is_unchanged) if old else []
    pairs += case_pairs.same_tests(db, new)
    is_rule = any(
        each.is_editable for each in browse.stored_evaluators(ws, new.evaluators).values()
    )
    if is_rule:
        pairs += case_pairs.under_other_rules(db, old, new) + case_pairs.with_fixes(db, new)
    made: list[Event] = []
    moved: set[int] = set()
    done: set[tuple[bytes, bytes]] = set()
    corrected = unfixed = 0
    for row, before, after, evaluators in _versions(ws, pairs, on_progress):
        is_own = old is not None and run_of(row) == old.id
        is_first = (after.key, after.result_hash) not in done
        if not (is_own or run_of(row) == new.id) and after.history.events:
            continue
        if (needed := events_for(before, after, evaluators, author)) is not None:
            moved.add(row)
            unfixed += is_first and _is_reopened(before, after, needed)
        elif is_own and before.key == after.key and len(after.result_hash) > RESULT_BYTES:
            is_rewritten = before.case.answer not in (None, after.case.answer)
            needed = carry.reopened_for_answer(after, author) if is_rewritten else []
        elif is_own and is_reread and before.key != after.key and not after.events:
            is_misread = is_unchanged or before.case.record.raw == after.case.record.raw
            needed = carry.as_earlier(before, after) if is_misread else []
            corrected += is_misread
        if is_own and is_rule and needed is None and _is_only_rekeyed(before, after):
            made += carry.remarks_for(before, after)
        if is_first and (needed or row in moved):
            done.add((after.key, after.result_hash))
            made += needed or ()
    for before, after, evaluators in _past_results(ws, new, done) if is_rule else ():
        made += events_for(before, after, evaluators, author) or ()
    unique = {
        (e.key, (e.note, e.reviewer, e.at) if e.action is Action.COMMENT else e.id): e for e in made
    }
    return Carried(list(unique.values()), moved, _warnings(max(misread, corrected), unfixed))


def _is_only_rekeyed(before: Version, after: Version) -> bool:
    """Comments and flags then stay with the case, although its faults have changed."""
    return before.key != after.key and carry.has_same_text(before.case, after.case)


def _is_read_alike(ws: OpenWorkspace, old: Run, new: Run) -> bool:
    before, after = (files.plan_of(ws.db, run.id) for run in (old, new))
    if before is None or after is None or old.evaluators != new.evaluators:
        return False
    if after.reading.join:  # the joined file may have changed
        return False
    return replace(before.reading, evaluator=None) == replace(after.reading, evaluator=None)


def _warnings(misread: int, unfixed: int) -> list[str]:
    corrected = (
        f"This version of Reviewer reads {count(misread, 'unchanged record')} differently. "
        "Where that changes a case, it is open again and shows its earlier decision."
    )
    fixes = "1 fix" if unfixed == 1 else f"{unfixed:,} fixes"
    reopened = f"Reopened {fixes} that the rule does not pass."
    return [corrected] * bool(misread) + [reopened] * bool(unfixed)


def _versions(
    ws: OpenWorkspace, pairs: Sequence[Pair], on_progress: ProgressCallback
) -> Iterator[tuple[int, Version, Version, Evaluators]]:
    """The earlier row of each pair, both versions of its case, and their evaluators."""
    known = browse.stored_evaluators(ws) if pairs else {}
    for some in in_parts(pairs, on_progress, "Matching decisions"):
        rows = sorted({row for pair in some for row in pair})
        used = case_pairs.evaluator_ids(ws.db, rows)
        found = versions_at(ws, rows)
        for old, new in some:
            if old in found and new in found:
                yield old, found[old], found[new], (known.get(used[old]), known.get(used[new]))


def _past_results(
    ws: OpenWorkspace, new: Run, done: Container[tuple[bytes, bytes]]
) -> Iterator[tuple[Version, Version, Evaluators]]:
    """Reviews that no row has: made some edits ago, or under a colleague's version of the rule."""
    known = browse.stored_evaluators(ws)
    for rows in chunks(case_pairs.reviewed_under_other_results(ws.db, new), 500):
        used = case_pairs.evaluator_ids(ws.db, rows)
        for row, now in versions_at(ws, rows).items():
            rule = known.get(used[row])
            if rule is None or (now.key, now.result_hash) in done or now.history.events:
                continue
            if past := _past_result(now, rule, known.values()):
                yield past[0], now, (past[1], rule)


def _past_result(
    now: Version, rule: Evaluator, known: Iterable[Evaluator]
) -> tuple[Version, Evaluator] | None:
    """The case under the version of its rule that last had a review and the same faults."""
    last_seen = {event.result_hash: at for at, event in enumerate(now.events)}
    alike = []
    for other in (each for each in known if each.name == rule.name and each is not rule):
        result = other.evaluate(now.case.input)
        agrees = agreement(result, now.case.expected)
        case = replace(now.case, result=result, agrees=agrees, is_editable=True)
        if case.result_hash in last_seen and carry.has_same_faults(case, now.case):
            alike.append((now._replace(case=case, result_hash=case.result_hash), other))
    return max(alike, key=lambda each: last_seen[each[0].result_hash], default=None)


def versions_at(ws: OpenWorkspace, rows: Sequence[int]) -> dict[int, Version]:
    found = items.read_cases(ws.db, rows)
    histories = events.histories(ws.db, (key for _, key, _ in found.values()))
    return {
        row: Version(case, key, queued or case.result_hash, histories.get(key, ()))
        for row, (case, key, queued) in found.items()
    }


def events_for(
    old: Version, new: Version, evaluators: Evaluators, author: Author
) -> list[Event] | None:
    """The events that carry a review, or None where the text or the faults differ."""
    before, after = evaluators
    if before is None or after is None:
        return None
    if (old.key, old.result_hash) != (new.key, new.result_hash):
        if before.name != after.name and not (before.is_editable and after.is_editable):
            return None
        if not carry.has_same_text(old.case, new.case):
            return None
        if not carry.has_same_faults(_with_findings(old.case, before), new.case):
            return None
    return carry.moved(old, new, partial(_refit, old.case, before, new.case, after), author)


def _with_findings(case: Case, evaluator: Evaluator) -> Case:
    """The first release stored only the cause."""
    if case.result.checks or case.result.outcome is not Outcome.HELD:
        return case
    return replace(case, result=evaluator.evaluate(case.input))


def _refit(
    old: Case, before: Evaluator, new: Case, after: Evaluator, fix: JsonObject
) -> JsonObject | None:
    def corrected(name: str) -> object:
        renamed = (each for each, value in old.input.items() if same(value, new.input[name]))
        source = name if name in fix["input"] else next(renamed, None)
        is_renamed = source == name or source not in new.input
        return fix["input"].get(source, new.input[name]) if is_renamed else new.input[name]

    read = {field.name for field in after.fields}
    input = {name: value for name, value in fix["input"].items() if name in read}
    input |= {name: corrected(name) for name in new.input}
    result = after.evaluate(input)
    if same(input, fix["input"]) and same(result.output, fix["output"]):
        return fix
    refitted = evaluated_fix(input, fix["expected"], result)
    if refitted["agrees"] is False and fix.get("agrees") is not False:
        return None
    if result.cause is None:
        return refitted
    # A fix that was kept although it was held stands, as long as it has no further fault.
    earlier = before.evaluate(fix["input"])
    if not same(earlier.output, fix["output"]):
        return None
    allowed = carry.faults(before.name, fix["input"], earlier)
    return refitted if carry.faults(after.name, input, result) <= allowed else None


def _is_reopened(old: Version, new: Version, needed: Sequence[Event]) -> bool:
    if not needed or old.history.state is State.OPEN:
        return False
    return new._replace(events=[*new.events, *needed]).history.state is State.OPEN


def would_reopen(
    ws: OpenWorkspace, old: Version, case: Case, evaluators: Evaluators, author: Author
) -> bool:
    """Whether a decided case would need a decision again, as this case."""
    if old.history.state is State.OPEN or not case.reason:
        return False
    key = case.key
    history = old.events if key == old.key else events.histories(ws.db, [key]).get(key, ())
    new = Version(case, key, case.result_hash, history)
    needed = events_for(old, new, evaluators, author)
    if needed is None and (rule := evaluators[1]) and not new.history.events:
        tried = (events_for(v, new, (e, rule), author) for v, e in _others(ws, old, new, rule))
        needed = next(filter(None, tried), None)
    return new._replace(events=[*history, *(needed or ())]).history.state is State.OPEN


def _others(
    ws: OpenWorkspace, old: Version, new: Version, rule: Evaluator
) -> Iterator[tuple[Version, Evaluator | None]]:
    """Where else `plan` would find a review for a case: in other rows, then in its own past."""
    rows = case_pairs.decided_under_other_keys(ws.db, old.key)
    if not rows and all(event.result_hash == old.result_hash for event in new.events):
        return
    known, used = browse.stored_evaluators(ws), case_pairs.evaluator_ids(ws.db, rows)
    for row, version in sorted(versions_at(ws, rows).items(), reverse=True):
        yield version, known.get(used[row])
    if past := _past_result(new, rule, known.values()):
        yield past
