"""What a workspace has that is worth showing unasked, and the counts of the window's sidebar."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from reviewer.evaluators.repairs import NO_SUGGESTION
from reviewer.model.audit import AuditResult
from reviewer.model.filters import AFTER_REPAIR, UNDER_A_CAUSE, Filter, Operator
from reviewer.model.history import Origin, State
from reviewer.model.progress import ProgressCallback, no_progress
from reviewer.model.query import Query, View
from reviewer.services import audits, counts, repairs
from reviewer.services.counts import Facet
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import after_repair, patterns, queries

FACET_VALUES = 8
_MOST_REPAIRS_TRIED = 100_000  # cases of a cause; with more, its groups would be kept waiting


class Deciders(NamedTuple):
    """Who made the decisions in force, and how."""

    reviewers: tuple[str, ...] = ()
    origins: tuple[str, ...] = ()

    @property
    def telling_names(self) -> list[str]:
        """Of `reviewer` and `origin`, those that say more than “one person, case by case”."""
        has_other_origin = bool(set(self.origins) - {Origin.SINGLE})
        return ["reviewer"] * (len(self.reviewers) > 1) + ["origin"] * has_other_origin


class Branch(NamedTuple):
    """Some of a cause's open cases."""

    title: str
    cases: int
    filters: tuple[Filter, ...]  # they list exactly these; each name is in UNDER_A_CAUSE


class Outline(Struct, frozen=True):
    causes: dict[str, int] | None = None  # open cases; None where the running counts have them
    branches: dict[str, list[Branch]] = {}
    facets: dict[str, Facet] = {}
    deciders: Deciders = Deciders()
    views: dict[str, int] = {}  # cases, for the views that the running counts cannot give
    audit: AuditResult | None = None  # of the audit whose cases are listed


def check_titles(ws: OpenWorkspace) -> dict[str, str]:
    """The words for each check, by name. Empty where there is only one check.

    A check that each record words in its own way goes by its name.
    """
    titles: dict[str, str] = {}
    for pattern in ws.db.cached(patterns.by_id).values():
        for check in pattern.checks:
            title = check.title or check.name
            if titles.setdefault(check.name, title) != title:
                titles[check.name] = check.name
    return titles if len(titles) > 1 else {}


def open_cases(query: Query) -> Query:
    """What the chart of causes counts: the open cases, under every filter but its own."""
    own = dict.fromkeys(("cause", "verdict", *UNDER_A_CAUSE))
    wanted = Query(View.OPEN, query.filters, query.search, search_fields=query.search_fields)
    kept = wanted.where(**own, state=State.OPEN)
    return kept.narrowed(*(each for each in query.filters if _excludes_a_cause(each)))


def _excludes_a_cause(filter: Filter) -> bool:
    return filter.name == "cause" and filter.operator is not Operator.EQUALS


def narrows_causes(query: Query) -> bool:
    """Whether the running counts of causes, which know only of files, would be wrong."""
    return is_narrowed(open_cases(query).where(state=None))


def is_narrowed(query: Query) -> bool:
    """Whether it has a search, or any filter but the choice of a file."""
    return bool(query.search) or any(
        (each.name, each.operator) != ("file", Operator.EQUALS) for each in query.filters
    )


def _after_repair(ws: OpenWorkspace, query: Query, on_progress: ProgressCallback) -> list[Branch]:
    """Nothing, unless a repair is suggested for some case."""
    rows = repairs.open_rows(ws, query, on_progress)
    if len(rows) > _MOST_REPAIRS_TRIED:
        return []
    left = after_repair.count(ws.db, rows, on_progress).most_common()
    if all(words == NO_SUGGESTION for words, _ in left):
        return []
    return [
        Branch(words, cases, (Filter(AFTER_REPAIR, Operator.EQUALS, words),))
        for words, cases in sorted(left, key=lambda each: each[0] != after_repair.CLEAR)
    ]


def _groups(ws: OpenWorkspace, query: Query, on_progress: ProgressCallback) -> list[Branch]:
    groups = counts.facet(ws, query, "group", None, on_progress).values
    return [Branch(each.text or "No group", each.cases, (each.filter,)) for each in groups]


BRANCHES: list[Callable[[OpenWorkspace, Query, ProgressCallback], list[Branch]]] = [
    _after_repair,
    _groups,
]
"""The ways in which a cause opens. Each gets the query of that cause's open cases."""


def outline(
    ws: OpenWorkspace,
    query: Query,
    opened: Sequence[str],
    facets: Sequence[str],
    on_progress: ProgressCallback = no_progress,
    views: Mapping[str, Query] | None = None,
) -> Outline:
    """With the `opened` causes' branches, each facet's largest values and each view's size."""
    still_open, causes = open_cases(query), None
    if narrows_causes(query):
        rows = counts.count_by(ws, still_open, ["cause"], on_progress)
        causes = {row.values[0]: row.cases for row in rows}
    branches = {
        code: [
            b for split in BRANCHES for b in split(ws, still_open.where(cause=code), on_progress)
        ]
        for code in opened
    }
    counted = {name: counts.facet(ws, query, name, FACET_VALUES, on_progress) for name in facets}
    sizes = {name: counts.total(ws, each, on_progress) for name, each in (views or {}).items()}
    listed = (each for each in audits.listing(ws) if each.number == query.value("audit"))
    audit = next((audits.result(ws, each) for each in listed), None)
    return Outline(causes, branches, counted, deciders(ws), sizes, audit)


def deciders(ws: OpenWorkspace) -> Deciders:
    pairs = queries.reviewers_and_origins(ws.db)
    return Deciders(*(tuple(sorted({pair[at] for pair in pairs} - {""})) for at in (0, 1)))
