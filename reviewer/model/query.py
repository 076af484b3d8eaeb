"""Which cases are wanted, in which order, and how many there are."""

import re
from enum import StrEnum
from typing import Any, NamedTuple, Self

from msgspec import Struct, convert, to_builtins
from msgspec.structs import replace

from reviewer.model.filters import FILTER_NAMES, OUTPUT_PREFIX, Filter, Operator, field_of
from reviewer.model.jsonvalue import JsonObject

_KEYED_NAMES = ("file", "cause", "outcome", "state", "verdict", "evaluator", "id")
_DECISION_NAMES = ("state", "verdict", "reviewer", "origin")


class View(StrEnum):
    QUEUE = "queue"
    OPEN = "open"  # still needs a decision: open or in conflict
    DECIDED = "decided"
    SETTLED = "settled"  # decided, and not escalated
    ESCALATED = "escalated"
    DIFFERS = "differs"
    ALL = "all"
    GONE = "gone"  # kept from the queue of an earlier reading of its file


class Query(Struct, frozen=True, omit_defaults=True):
    view: View = View.ALL
    filters: tuple[Filter, ...] = ()  # all must hold
    search: str = ""
    # One of the store's SORT_NAMES, output.PATH or record.PATH; None is file order
    sort: str | None = None
    descending: bool = False
    search_fields: tuple[str, ...] = ()  # the paths of fields that `search` looks in too

    def value(self, name: str) -> Any:
        """What this name must equal, or None."""
        equal = (f.value for f in self.filters if (f.name, f.operator) == (name, Operator.EQUALS))
        return next(equal, None)

    def where(self, **values: str | int | None) -> Self:
        """Each name must equal its value in place of any earlier filter. None only drops that."""
        kept = tuple(each for each in self.filters if each.name not in values)
        new = [Filter(name, Operator.EQUALS, v) for name, v in values.items() if v is not None]
        return replace(self, filters=kept).narrowed(*new)

    def narrowed(self, *filters: Filter) -> Self:
        """These must hold as well as the earlier ones."""
        distinct = dict.fromkeys([*self.filters, *filters])
        return replace(self, filters=tuple(sorted(distinct, key=_filter_order)))

    def switched_to(self, filter: Filter) -> Self:
        """With this in place of any filter that has the same name and operator."""
        kept = (f for f in self.filters if (f.name, f.operator) != (filter.name, filter.operator))
        return replace(self, filters=tuple(kept)).narrowed(filter)

    def without(self, *dropped: Filter) -> Self:
        return replace(self, filters=tuple(each for each in self.filters if each not in dropped))

    def unfiltered(self) -> Self:
        return replace(self, filters=(), search="")

    @property
    def is_filtered(self) -> bool:
        """Beyond its view and its file."""
        return self.where(file=None) != self.unfiltered()

    @property
    def covers_whole_causes(self) -> bool:
        """Whether every open case of a cause is listed if one is."""
        is_queue = self.view in (View.QUEUE, View.OPEN, View.ALL)
        return is_queue and not self.where(cause=None).is_filtered

    @property
    def reads_decisions(self) -> bool:
        """Whether a decision or a note can change which cases it lists."""
        return self.names_decisions or bool(self.search) or self.view not in (View.ALL, View.QUEUE)

    @property
    def names_decisions(self) -> bool:
        """Whether it chooses cases by how they were decided."""
        is_filtered_so = any(each.name in _DECISION_NAMES for each in self.filters)
        return is_filtered_so or self.view in (View.DECIDED, View.SETTLED, View.ESCALATED)

    @property
    def fields(self) -> list[str]:
        """The paths of the fields that it reads."""
        names = [*(each.name for each in self.filters), self.sort or ""]
        paths = [*map(field_of, names), *(self.search_fields if self.search else ())]
        return list(dict.fromkeys(filter(None, paths)))

    def to_json(self) -> JsonObject:
        """As settings and exports keep it. A filter that format 1 knew is a key of its own."""
        stored: JsonObject = to_builtins(replace(self, filters=()))
        stored.pop("filters", None)
        for each in self.filters:
            is_keyed = each.operator is Operator.EQUALS and self.value(each.name) == each.value
            if is_keyed and each.name.startswith(OUTPUT_PREFIX):
                stored.setdefault("outputs", {})[each.name.removeprefix(OUTPUT_PREFIX)] = each.value
            elif is_keyed and each.name in _KEYED_NAMES:
                stored[each.name] = to_builtins(each.value)
            else:
                stored.setdefault("filters", []).append(to_builtins(each))
        return stored

    @classmethod
    def from_json(cls, stored: JsonObject) -> Self:
        """Raises ValidationError."""
        outputs = convert(stored.get("outputs", {}), dict[str, str])
        values = {name: stored.get(name) for name in _KEYED_NAMES}
        values |= {OUTPUT_PREFIX + name: value for name, value in outputs.items()}
        query = convert(stored, cls)
        keyed = replace(query, filters=()).where(**convert(values, dict[str, str | int | None]))
        return keyed.narrowed(*query.filters)


def _filter_order(filter: Filter) -> tuple[int, str, bool]:
    place = FILTER_NAMES.index(filter.name) if filter.name in FILTER_NAMES else len(FILTER_NAMES)
    return place, filter.name, filter.operator is not Operator.EQUALS


class CountRow(NamedTuple):
    """The cases that share some values. The last four add up to `cases`."""

    values: tuple[str, ...]  # one for each name; empty where they have none
    cases: int
    clear: int
    held: int
    invalid: int
    not_run: int  # held only because a check did not run, or none applied


class CauseCount(NamedTuple):
    code: str
    title: str
    cases: int


class Counts(Struct, frozen=True):
    cases: int = 0
    held: int = 0
    invalid: int = 0
    differs: int = 0
    queued: int = 0
    decided: int = 0
    conflicts: int = 0
    gone: int = 0
    gone_decided: int = 0
    verdicts: dict[str, int] = {}
    open_causes: list[CauseCount] = []  # largest first
    causes: list[CauseCount] = []

    @property
    def clear(self) -> int:
        return self.cases - self.held - self.invalid

    @property
    def open(self) -> int:
        return self.queued - self.decided - self.conflicts

    @property
    def escalated(self) -> int:
        return self.verdicts.get("escalate", 0)

    @property
    def settled(self) -> int:
        return self.decided - self.escalated

    def of(self, view: View) -> int:
        return {
            View.QUEUE: self.queued,
            View.OPEN: self.queued - self.decided,
            View.DECIDED: self.decided,
            View.SETTLED: self.settled,
            View.ESCALATED: self.escalated,
            View.DIFFERS: self.differs,
            View.ALL: self.cases,
            View.GONE: self.gone,
        }[view]


def pattern_for(wanted: str) -> re.Pattern[str]:
    def either_case(char: str) -> str:
        return f"[{re.escape(letter_cases(char))}]"

    return re.compile("".join(map(either_case, wanted)))


def letter_cases(char: str) -> str:
    return "".join(sorted({form for form in (char, char.lower(), char.upper()) if len(form) == 1}))
