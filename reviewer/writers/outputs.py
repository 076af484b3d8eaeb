"""What may go on to the next job: JSON Lines of each usable case's id, input and output."""

from collections import Counter
from collections.abc import Iterable
from typing import BinaryIO

from reviewer.evaluators import Evaluator, rebuild
from reviewer.model.history import State, Verdict
from reviewer.model.item import Item
from reviewer.model.jsonvalue import dumps
from reviewer.model.result import Outcome
from reviewer.writers.json_export import Heading


def write_outputs(file: BinaryIO, heading: Heading, items: Iterable[Item]) -> Counter[str]:
    left_out: Counter[str] = Counter()
    definitions = {each["name"]: each for each in heading.evaluators}
    rules: dict[str, Evaluator] = {}
    for item in items:
        if item.definition:
            definitions[item.evaluator] = item.definition
            rules.pop(item.evaluator, None)
        input, output, reason = item.input, item.output, _why_left_out(item)
        if not reason and item.decision and (fix := item.decision.fix):
            input, output, outcome = fix["input"], fix["output"], fix["outcome"]
            if (definition := definitions[item.evaluator]).get("options"):
                # A merged fix may have been made under another version of the rule.
                if item.evaluator not in rules:
                    rules[item.evaluator] = rebuild(definition)
                result = rules[item.evaluator].evaluate(input)
                output, outcome = result.output, result.outcome
            reason = None if outcome == Outcome.CLEAR else "fixed but still held"
        if reason:
            left_out[reason] += 1
        else:
            file.write(dumps({"id": item.id, "input": input, "output": output}) + b"\n")
    return left_out


def _why_left_out(item: Item) -> str | None:
    if item.state is None:
        return None if item.outcome is Outcome.CLEAR else str(item.outcome)
    if item.decision is None:
        return "in conflict" if item.state is State.CONFLICT else "open"
    verdict = item.decision.verdict
    if verdict is Verdict.ACCEPT:
        return None if item.outcome is Outcome.CLEAR else f"accepted but {item.outcome}"
    return None if verdict is Verdict.FIX else verdict.past.lower()
