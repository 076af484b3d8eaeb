"""Counts of a query's cases by any of their values: for facets, groups and summaries.

Names are those of a `Query`; `filters.resolve_name` gives them for what a person typed.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from heapq import nsmallest
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.model.filters import Filter, Operator, field_of
from reviewer.model.progress import ProgressCallback, no_progress
from reviewer.model.query import CountRow, Query
from reviewer.services import filters
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import counting, files, queries

_OPEN_ENDED = ("cause", "group", "check", "reviewer", "finding", "finding-group", "passed")
_MOST_COMPARED, _LONGEST_NAMED = 1000, 120


class FacetValue(NamedTuple):
    text: str  # empty for the cases without a value
    cases: int
    filter: Filter  # lists exactly these cases, among those that were counted


class Facet(NamedTuple):
    values: list[FacetValue]  # largest first
    other_values: int
    other_cases: int


class GroupCount(NamedTuple):
    group: str  # empty for the cases without one
    cases: int
    with_other_faults: int


def count_by(
    ws: OpenWorkspace,
    query: Query,
    names: Sequence[str],
    on_progress: ProgressCallback = no_progress,
) -> list[CountRow]:
    """A row for each combination, largest first. By `check` it counts that check's results."""
    names = [counting.CHECK_RESULTS if name == "check" else name for name in names]
    return _count_cases(ws, query, names, on_progress)


def total(ws: OpenWorkspace, query: Query, on_progress: ProgressCallback = no_progress) -> int:
    return sum(row.cases for row in _count_cases(ws, query, [], on_progress))


def facet(
    ws: OpenWorkspace,
    query: Query,
    name: str,
    most: int | None = 50,
    on_progress: ProgressCallback = no_progress,
    containing: str = "",
) -> Facet:
    """Cases by one name, under every filter but the choice of one of its values."""
    others = [f for f in query.filters if (f.name, f.operator) != (name, Operator.EQUALS)]
    query = replace(query, filters=tuple(others), sort=None)
    queries.index_fields(ws.db, query, [name], on_progress)
    with ws.db.reading():
        sizes = counting.sizes(ws.db, query, name, on_progress)
    if name == "check":
        sizes.pop("", None)  # those failed none
    if wanted := containing.casefold():
        sizes = {text: cases for text, cases in sizes.items() if wanted in text.casefold()}
    # One sort of every value would keep the window's thread waiting.
    largest = nsmallest(len(sizes) if most is None else most, sizes, key=lambda t: (-sizes[t], t))
    shown = [FacetValue(text, sizes[text], filter_for(ws, name, text)) for text in largest]
    other_cases = sum(sizes.values()) - sum(each.cases for each in shown)
    return Facet(shown, len(sizes) - len(shown), other_cases)


def count_values(
    ws: OpenWorkspace,
    query: Query,
    name: str,
    typed: Sequence[Filter],
    on_progress: ProgressCallback = no_progress,
) -> dict[str, int]:
    """The cases with each value, largest first, for a name and filters as a person typed them."""
    names = [filters.resolve_name(ws, name, on_progress)]
    query = filters.narrowed(ws, query, typed, on_progress=on_progress)
    return {row.values[0]: row.cases for row in _count_cases(ws, query, names, on_progress)}


def unfit_filters(
    ws: OpenWorkspace, query: Query, on_progress: ProgressCallback = no_progress
) -> list[str]:
    """A sentence for each value that a filter asks for and no case has, with those that exist."""
    sentences = []
    for each in query.filters:
        is_open_ended = field_of(each.name) or each.name in _OPEN_ENDED
        if not (is_open_ended and each.operator is Operator.EQUALS):
            continue
        if not total(ws, Query(filters=(each,)), on_progress):
            values = facet(ws, Query(), each.name, _MOST_COMPARED, on_progress).values
            known = [value.text for value in values if 0 < len(value.text) <= _LONGEST_NAMED]
            written = f"{field_of(each.name) or each.name}={each.value}"
            advice = filters.nearest_advice(str(each.value), known)
            sentences.append(f"No case has “{written}”. {advice}".strip())
    return sentences


def groups_by_cause(
    ws: OpenWorkspace, query: Query, on_progress: ProgressCallback = no_progress
) -> dict[str, list[GroupCount]]:
    """Each cause's groups, both largest first, under every filter but those on cause and group."""
    query = query.where(cause=None, group=None)
    cases: dict[str, Counter[str]] = defaultdict(Counter)
    with_others: Counter[tuple[str, str]] = Counter()
    for row in _count_cases(ws, query, ["cause", "group", "other-faults"], on_progress):
        cause, group, has_others = row.values
        if cause:
            cases[cause][group] += row.cases
            with_others[cause, group] += row.cases * (has_others == "true")
    return {
        cause: [GroupCount(g, n, with_others[cause, g]) for g, n in groups.most_common()]
        for cause, groups in sorted(cases.items(), key=lambda each: (-each[1].total(), each[0]))
    }


def filter_for(ws: OpenWorkspace, name: str, text: str) -> Filter:
    """The filter that lists the cases that were counted under this value."""
    if name == "file":
        file = next(id for id, label in files.labels(ws.db).items() if label == text)
        return Filter(name, Operator.EQUALS, file)
    return Filter(name, Operator.EQUALS, text)


def _count_cases(
    ws: OpenWorkspace, query: Query, names: Sequence[str], on_progress: ProgressCallback
) -> list[CountRow]:
    query = replace(query, sort=None)
    queries.index_fields(ws.db, query, names, on_progress)
    with ws.db.reading():
        return counting.count_by(ws.db, query, names, on_progress)
