"""What a new rule can start from: the example rules, and the built-in evaluators."""

from collections.abc import Callable
from contextlib import suppress

from reviewer.evaluators import BUILT_IN, Evaluator
from reviewer.evaluators.rules.build import build
from reviewer.evaluators.rules.options import RuleError
from reviewer.evaluators.rules.templates import nearest_table
from reviewer.gui.rules.draft import Draft
from reviewer.model.jsonvalue import JsonObject
from reviewer.services.user_data.folders import resource

InputFor = Callable[[Evaluator], JsonObject | None]

_DEFAULT_TEMPLATE = "no-comma"


def templates() -> dict[str, JsonObject]:
    paths = sorted(resource("rules").glob("*.toml"))
    return {path.stem: Draft.read(path).table() for path in paths}


def built_in() -> dict[str, JsonObject]:
    tables = {each.title: nearest_table(each) for each in BUILT_IN.values()}
    return {title: table for title, table in tables.items() if table}


def first_draft(start: Evaluator | None, input_for: InputFor) -> Draft:
    table = nearest_table(start) if start else None
    if start and table and start.is_editable:
        return Draft(table)
    return fitted_draft(table or templates()[_DEFAULT_TEMPLATE], start, input_for)


def fitted_draft(table: JsonObject, start: Evaluator | None, input_for: InputFor) -> Draft:
    """Where the current case lacks the field that the table reads, it reads one that is there."""
    draft = Draft(table)
    first = draft.checks[0].values
    own = first.get("field", "")
    # A built-in evaluator's main field comes before its others, such as the term.
    theirs = [start.main_field, *(field.name for field in start.fields)] if start else []
    for field in dict.fromkeys([own, "", *filter(None, theirs)]):
        first["field"] = field
        with suppress(RuleError):
            rule = build(draft.table(), "")
            if isinstance((input_for(rule) or {}).get(rule.fields[0].name), str):
                return draft
    first["field"] = own
    return draft
