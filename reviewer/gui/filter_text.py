"""The window's words for the names and values that cases are filtered and counted by."""

from collections.abc import Mapping

from reviewer.model.filters import OUTPUT_PREFIX, Filter, Operator, field_of

ValueTitles = Mapping[tuple[str, str | int], str]
"""By name and value, the words for a code or an id."""

EMPTY = "(empty)"
OPERATOR_WORDS = {
    Operator.EQUALS: "is",
    Operator.DIFFERS: "is not",
    Operator.CONTAINS: "contains",
    Operator.LESS: "is less than",
    Operator.GREATER: "is more than",
}
_NAME_TITLES = {"check": "Failed check", "id": "Case"}


def name_title(name: str) -> str:
    if name.startswith(OUTPUT_PREFIX):
        return name.removeprefix(OUTPUT_PREFIX)
    return field_of(name) or _NAME_TITLES.get(name) or name.replace("-", " ").capitalize()


def value_title(filter: Filter, titles: ValueTitles) -> str:
    return titles.get((filter.name, filter.value)) or str(filter.value) or EMPTY


def describe_filter(filter: Filter, titles: ValueTitles) -> str:
    name, value = name_title(filter.name), value_title(filter, titles)
    if filter.operator is not Operator.EQUALS:
        return f"{name} {OPERATOR_WORDS[filter.operator]} {value}"
    return f"{name} = {value}" if filter.name.startswith(OUTPUT_PREFIX) else f"{name}: {value}"
