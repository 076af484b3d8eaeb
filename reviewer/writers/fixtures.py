"""Reviewed cases as a fixture file: JSON Lines with expected values."""

from collections import Counter
from collections.abc import Iterable
from typing import BinaryIO

from reviewer.evaluators import rebuild
from reviewer.model.history import State, Verdict
from reviewer.model.item import Item
from reviewer.model.jsonvalue import dumps, same
from reviewer.model.result import Outcome
from reviewer.writers.json_export import Heading


def write_fixtures(file: BinaryIO, heading: Heading, items: Iterable[Item]) -> Counter[str]:
    left_out: Counter[str] = Counter()
    rules = {each["name"]: each for each in heading.evaluators}
    for item in items:
        if item.definition:
            rules[item.evaluator] = item.definition
        if reason := _why_left_out(item):
            left_out[reason] += 1
            continue
        input, expected, output = item.input, item.expected, item.output
        if item.decision and (fix := item.decision.fix):
            input, expected, output = fix["input"], fix["expected"], fix["output"]
            if (rule := rules[item.evaluator]).get("options"):
                # A merged fix may have been made under another version of the rule.
                result = rebuild(rule).evaluate(input)
                is_right = expected is None and not result.cause
                if not (same(result.output, output) or is_right):
                    left_out["fixed under another version of the rule"] += 1
                    continue
                output = result.output
        record = {"id": item.id, "evaluator": item.evaluator, "input": input}
        file.write(dumps({**record, "expected": output if expected is None else expected}) + b"\n")
    return left_out


def _why_left_out(item: Item) -> str | None:
    """A case is left out where its right output is not known."""
    verdict = item.decision and item.decision.verdict
    if verdict is Verdict.FIX:
        return None
    if item.outcome is Outcome.INVALID:
        return "invalid"
    if verdict in (Verdict.ACCEPT, Verdict.ESCALATE):
        return verdict.past.lower()
    return {State.OPEN: "open", State.CONFLICT: "in conflict"}.get(item.state or State.DECIDED)
