"""Reviewed cases as a fixture file: JSON Lines with expected values."""

from collections import Counter
from collections.abc import Iterable
from typing import BinaryIO

from reviewer.model.history import State, Verdict
from reviewer.model.item import Item
from reviewer.model.jsonvalue import dumps
from reviewer.model.result import Outcome
from reviewer.writers.json_export import Heading


def write_fixtures(file: BinaryIO, heading: Heading, items: Iterable[Item]) -> Counter[str]:
    left_out: Counter[str] = Counter()
    for item in items:
        if reason := _why_left_out(item):
            left_out[reason] += 1
            continue
        input, expected, output = item.input, item.expected, item.output
        if item.decision and (fix := item.decision.fix):
            input, expected, output = fix["input"], fix["expected"], fix["output"]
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
