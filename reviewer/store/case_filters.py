"""Whether one case that is not stored fits a filter, as `row_selection.py` would find it."""

from reviewer.model.case import Case
from reviewer.model.fields import ABSENT
from reviewer.model.filters import OUTPUT_PREFIX, Filter, Operator
from reviewer.model.jsonvalue import as_text, dumps_text
from reviewer.model.read_options import Plan
from reviewer.store import patterns
from reviewer.store.field_index import text_of
from reviewer.store.field_reader import FieldValues


def holds(filter: Filter, case: Case, file: str, plan: Plan) -> bool:
    """The case has no review, so a filter on that sees the empty text."""
    name = filter.name
    if filter.field is not None:
        [value] = FieldValues(filter.field, plan).of([case.record])
        return filter.holds(text_of(value))
    if name in patterns.VALUES:
        pattern = patterns.decode(patterns.encode(case.result))
        return filter.holds_among(patterns.VALUES[name](pattern))
    if name.startswith(OUTPUT_PREFIX):
        value = case.result.output
        for key in name.removeprefix(OUTPUT_PREFIX).split("."):
            value = value.get(key, ABSENT) if isinstance(value, dict) else ABSENT
        is_exact = filter.operator in (Operator.EQUALS, Operator.DIFFERS)
        return filter.holds("" if value is ABSENT else (dumps_text if is_exact else as_text)(value))
    own = {"cause": case.reason, "outcome": case.result.outcome, "id": case.id}
    return filter.holds((own | {"file": file, "evaluator": case.evaluator}).get(name) or "")
