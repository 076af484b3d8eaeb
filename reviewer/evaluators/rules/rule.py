"""The evaluator of a rule file: the same checks for every record."""

from collections.abc import Sequence
from typing import Any

from reviewer.evaluators.base import Evaluator, Field
from reviewer.evaluators.rules.check import MAIN_FIELD, Check
from reviewer.evaluators.rules.run import CheckRun
from reviewer.model.jsonvalue import JsonObject, dumps, loads_own
from reviewer.model.result import ResultBatch, Span

FORMAT_VERSION = 1
_RESPONSE = "response"


class Rule(Evaluator):
    version = FORMAT_VERSION
    when_held = "Read the raw text. Where the rule is what is wrong, edit the rule."
    caveat = "A clear case has passed these checks. Nothing else about it was checked."
    is_editable = True

    def __init__(self, name: str, description: str | None, checks: Sequence[Check[Any]]) -> None:
        self.name = self.title = name
        self.checks = checks
        self.rule = " ".join(filter(None, [description, *map(_sentence, checks)]))
        self.fields = _fields(checks)
        self.main_field = _main_field(self.fields)
        self.output_fields = tuple(
            f"{check.name}.{path}"
            for check in checks
            if "." not in check.name  # a path cannot spell such a name
            for path in ("ok", *check.outputs)
        )
        sources = (check.values.get("phrases-from") for check in checks)
        self.list_fields = frozenset(filter(None, sources))
        self.needs_repair = frozenset(
            f"{name}.{check.name}.{code}" for check in checks for code in check.needs_repair
        )
        described = {"description": description} if description else {}
        self._options = dumps({**described, "check": [check.values for check in checks]})

    def definition(self) -> JsonObject:
        return {"name": self.name, "version": self.version, "options": loads_own(self._options)}

    def evaluate_batch(self, inputs: Sequence[JsonObject]) -> ResultBatch:
        return CheckRun(self.name, self.checks, inputs).results()

    def evidence_of_check(self, input: JsonObject, number: int) -> list[Span]:
        return CheckRun(self.name, self.checks, [input]).evidence_of_check(number)


def _sentence(check: Check[Any]) -> str:
    if check.after:
        subject = f"what “{check.after}” passes on"
    else:
        subject = f"“{check.field}”" if "field" in check.values else "the text"
    when = f"when {check.when.expression}, " if check.when else ""
    return f"{check.title or check.name}: {when}{subject} {check.demand()}."


def _main_field(fields: Sequence[Field]) -> str | None:
    """A log's answer fills the main text or, in a rule that has none, `response`."""
    if any(field.name == MAIN_FIELD and not field.is_path for field in fields):
        return MAIN_FIELD
    return _RESPONSE if any(each.name == _RESPONSE and each.is_text for each in fields) else None


def _fields(checks: Sequence[Check[Any]]) -> tuple[Field, ...]:
    fields: dict[str, Field] = {}
    for check in checks:
        own = Field(check.field, "What the rule checks.", check.needs_text, "field" in check.values)
        read = [*([] if check.after else [own]), *check.other_fields]
        for path in check.when.paths if check.when else ():
            read.append(Field(path, f"Whether the check “{check.name}” applies.", False, True))
        for field in read:
            known = fields.get(field.name, field)
            fields[field.name] = known._replace(
                is_text=known.is_text or field.is_text, is_path=known.is_path and field.is_path
            )
    return tuple(fields.values())
