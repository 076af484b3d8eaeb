"""Finding the edits by which an export contradicts itself, or an event that is already known."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from reviewer.evaluators import BUILT_IN
from reviewer.model.case import TIME_LIMIT, Case
from reviewer.model.display import one_line
from reviewer.model.history import (
    FLAG_HASH,
    RESULT_BYTES,
    DecisionHistory,
    Event,
    State,
    comments_on,
)
from reviewer.model.jsonvalue import Json, JsonObject, canonical, dumps_text, same
from reviewer.model.result import Outcome

# JSON writes these as null, and they equal nothing, not even themselves.
_NOT_A_NUMBER = re.compile(rb"NaN|Infinity|\.(?i:nan|inf)")
_STOP_CODES = "answer-"  # how the code of a provider's abnormal stop begins


class ContradictionError(Exception):
    """The message says what disagrees with what."""


def check_item(
    item: JsonObject, case: Case, history: Sequence[Event], definition: JsonObject
) -> None:
    """`item` is the JSON that the others were read from. Raises ContradictionError."""
    for found in (_in_results(item, case, history, definition), _in_review(item, case, history)):
        for contradiction in found:
            raise ContradictionError(contradiction)


def fuller(known: Event, other: Event) -> Event | None:
    """The known event with the keys that only its other copy has; None if there are none.

    An older release drops the keys that it does not know. Raises ContradictionError.
    """
    ours, theirs = known.to_json(), other.to_json()
    if same(ours, theirs):
        return None
    for name in ours:
        if name in theirs and not _fits(name, ours[name], theirs[name]):
            values = f"{_shown(theirs[name])} here and {_shown(ours[name])} there"
            raise ContradictionError(f"“{name}” is {values}")
    whole = ours | {name: value for name, value in theirs.items() if ours.get(name) is None}
    return None if same(ours, whole) else Event.from_json(known.key, whole)


def _fits(name: str, one: Json, other: Json) -> bool:
    return same(one, other) or (name == "origin" and None in (one, other))  # null does not say


def _shown(value: Json) -> str:
    return one_line(dumps_text(value), 60)


def _in_results(
    item: JsonObject, case: Case, history: Sequence[Event], definition: JsonObject
) -> Iterator[str]:
    result = case.result
    if not _is_agreement_right(item) and not (
        case.agrees is False and _NOT_A_NUMBER.search(case.record.raw)
    ):
        yield "“agrees” does not follow from its “output” and “expected”"
    codes = [finding.code for finding in result.findings[:1]]
    if codes and codes != [result.cause and result.cause.code]:
        yield "its first finding is not its “cause”"
    if result.outcome is not Outcome.INVALID:
        yield from _against_evaluator("its", item, definition)
    for fix in filter(None, (event.fix for event in history)):
        if (fix["cause"] is None) != (fix["outcome"] == Outcome.CLEAR):
            yield "a fix has a cause exactly when it is not clear"
        if fix.get("agrees", False) is not False and not _is_agreement_right(fix):
            yield "its fix’s “agrees” does not follow from its “output” and “expected”"
        yield from _against_evaluator("its fix’s", fix, definition)


def _is_agreement_right(stated: JsonObject) -> bool:
    expected = stated["expected"]
    return stated["agrees"] is (None if expected is None else same(stated["output"], expected))


def _against_evaluator(whose: str, stated: JsonObject, definition: JsonObject) -> Iterator[str]:
    """Only a built-in evaluator gives the same result in every release and on every machine."""
    evaluator = BUILT_IN.get(definition["name"])
    code = stated["cause"]["code"] if stated["cause"] else ""
    if evaluator is None or definition != evaluator.definition() or code == TIME_LIMIT:
        return
    result = evaluator.evaluate(stated["input"])
    if canonical(result.output) != canonical(stated["output"]):
        yield f"{whose} “output” is not what {evaluator.name} gives for that input"
    if result.outcome != stated["outcome"] and not code.startswith(_STOP_CODES):
        yield f"{whose} “outcome” is not what {evaluator.name} gives for that input"


def _in_review(item: JsonObject, case: Case, history: Sequence[Event]) -> Iterator[str]:
    """All that an item says of its review follows from its history. A script may drop keys."""
    flagged = DecisionHistory(history, FLAG_HASH).flagged
    is_queued = bool(case.reason) or (flagged and item.get("state", "") is not None)
    result_hash = case.result_hash if history else FLAG_HASH
    if "answer" not in (case.record.context or ()):  # its workspace bound no decision to one
        result_hash = result_hash[:RESULT_BYTES]
    current = DecisionHistory(history if is_queued else (), result_hash)
    state, decision = current.state, current.decision
    stated = item.get("decision")
    if stated and not decision and any(_is_decision(stated, event) for event in history):
        yield "its decision is not in force for its “output”, “outcome” and “expected”"
    if stated and not (decision and _differ_nowhere(stated, decision.to_json())):
        yield "its decision is not in its history"
    if "decision" in item and decision and not stated:
        yield "its history has a decision, but “decision” is null"
    sides = [side.to_json() for side in current.decisions] if state is State.CONFLICT else []
    listed = item.get("conflict", sides)
    if len(listed) != len(sides) or not all(map(_differ_nowhere, listed, sides)):
        yield "“conflict” does not follow from its history"
    derived = {"state": state if is_queued else None, "flagged": flagged, "note": current.note}
    for name, value in derived.items():
        if item.get(name, value) != value:
            values = f"{_shown(item[name])}, but its result and history give {_shown(value)}"
            yield f"“{name}” is {values}"
    if "comments" in item and (history or item["comments"]):
        made = Counter((each.text, each.reviewer) for each in comments_on(history, result_hash))
        if made != Counter((each["text"], each["reviewer"]) for each in item["comments"]):
            yield "its comments are not those of its history"


def _is_decision(stated: JsonObject, event: Event) -> bool:
    return bool(event.decision and _differ_nowhere(stated, event.decision.to_json()))


def _differ_nowhere(stated: JsonObject, derived: JsonObject) -> bool:
    return all(_fits(name, stated[name], derived[name]) for name in stated.keys() & derived.keys())
