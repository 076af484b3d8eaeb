"""What a repair may edit: the texts that are checked, and never what they are checked against."""

from collections.abc import Sequence
from typing import Any

from reviewer.evaluators.base import Evaluator
from reviewer.evaluators.diagnosis import Subject
from reviewer.evaluators.rules.check import Check
from reviewer.evaluators.rules.patterns import Budget
from reviewer.evaluators.rules.rule import Rule
from reviewer.evaluators.status_channel import StatusChannel
from reviewer.model.jsonvalue import JsonObject


def checked_fields(evaluator: Evaluator, input: JsonObject) -> list[str]:
    if isinstance(evaluator, Rule):
        names = _rule_fields(evaluator.checks)
    else:
        names = ["status" if isinstance(evaluator, StatusChannel) else evaluator.main_field or ""]
    return [name for name in names if isinstance(input.get(name), str)]


def _rule_fields(checks: Sequence[Check[Any]]) -> list[str]:
    roots: dict[str, str] = {}
    keys: set[str] = set()
    for check in checks:
        root = roots[check.name] = roots[check.after] if check.after else check.field
        read = {field.name for field in check.other_fields}
        keys |= (read | {roots[check.also_after]} if check.also_after else read) - {root}
    return [name for name in dict.fromkeys(roots.values()) if name not in keys]


def subject_of(check: Check[Any], rule: Rule, input: JsonObject) -> Subject | None:
    """The text that a check read. The checks that it comes after are known to pass."""
    if not check.after:
        text = input.get(check.field)
        return Subject(check.field, text, text) if isinstance(text, str) else None
    source = next(each for each in rule.checks if each.name == check.after)
    if source.also_after or (outer := subject_of(source, rule, input)) is None:
        return None
    return source.payload(outer, source.run(outer, input, Budget()))
