"""The words for the names and values that cases are filtered and counted by."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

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
_NAME_TITLES = {
    "check": "Failed check",
    "passed": "Passed check",
    "ran": "Checked for",
    "id": "Case",
}
_CHECK_NAMES = ("passed", "ran", "not-run")
_MOST_EXCLUSIONS_NAMED = 3


def name_title(name: str) -> str:
    if name.startswith(OUTPUT_PREFIX):
        return name.removeprefix(OUTPUT_PREFIX)
    return field_of(name) or _NAME_TITLES.get(name) or name.replace("-", " ").capitalize()


def value_title(filter: Filter, titles: ValueTitles) -> str:
    name = "check" if filter.name in _CHECK_NAMES else filter.name
    return titles.get((name, filter.value)) or str(filter.value) or EMPTY


def describe_filters(
    filters: Sequence[Filter], titles: ValueTitles
) -> Iterator[tuple[str, list[Filter]]]:
    """Words, and the filters that they stand for. Many excluded values of a name count as one."""
    alike = defaultdict[object, list[Filter]](list)
    for each in filters:
        alike[each.name if each.operator is Operator.DIFFERS else each].append(each)
    for some in alike.values():
        if len(some) > _MOST_EXCLUSIONS_NAMED:
            yield f"{name_title(some[0].name)} is none of {len(some):,} values", some
        else:
            yield from ((describe_filter(each, titles), [each]) for each in some)


def describe_filter(filter: Filter, titles: ValueTitles) -> str:
    name, value = name_title(filter.name), value_title(filter, titles)
    if filter.operator is not Operator.EQUALS:
        return f"{name} {OPERATOR_WORDS[filter.operator]} {value}"
    return f"{name} = {value}" if filter.name.startswith(OUTPUT_PREFIX) else f"{name}: {value}"
