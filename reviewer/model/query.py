"""Which cases are wanted, in which order, and how many there are."""

import re
from enum import StrEnum
from typing import Any, NamedTuple, Self

from msgspec import Struct, convert, to_builtins
from msgspec.structs import replace

from reviewer.model.jsonvalue import JsonObject


class View(StrEnum):
    QUEUE = "queue"
    OPEN = "open"  # still needs a decision: open or in conflict
    DECIDED = "decided"
    DIFFERS = "differs"
    ALL = "all"
    GONE = "gone"  # kept from the queue of an earlier reading of its file


class Operator(StrEnum):
    EQUALS = "="


class Filter(Struct, frozen=True):
    """One condition on a case. SQL, the window's chips and the command line all read this."""

    name: str  # one of FILTER_NAMES, or OUTPUT_PREFIX and a path into the output
    operator: Operator
    value: str | int  # a file by its id; the value of an output as JSON text


FILTER_NAMES = ("file", "cause", "outcome", "state", "verdict", "evaluator", "id")
OUTPUT_PREFIX = "output."


class Query(Struct, frozen=True, omit_defaults=True):
    view: View = View.ALL
    filters: tuple[Filter, ...] = ()  # all must hold
    search: str = ""
    # id, outcome, input, cause, agrees, decision, file or output.FIELD; None is file order
    sort: str | None = None
    descending: bool = False

    def value(self, name: str) -> Any:
        """What this name must equal, or None."""
        equal = (f.value for f in self.filters if (f.name, f.operator) == (name, Operator.EQUALS))
        return next(equal, None)

    def where(self, **values: str | int | None) -> Self:
        """Each name must equal its value in place of any earlier filter. None only drops that."""
        kept = [each for each in self.filters if each.name not in values]
        new = [Filter(name, Operator.EQUALS, v) for name, v in values.items() if v is not None]
        return replace(self, filters=tuple(sorted(kept + new, key=_filter_order)))

    def without(self, dropped: Filter) -> Self:
        return replace(self, filters=tuple(each for each in self.filters if each != dropped))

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

    def to_json(self) -> JsonObject:
        """As settings and exports keep it: each filter is a key, and outputs have their own."""
        stored: JsonObject = to_builtins(replace(self, filters=()))
        stored.pop("filters", None)
        for each in self.filters:
            if each.name.startswith(OUTPUT_PREFIX):
                stored.setdefault("outputs", {})[each.name.removeprefix(OUTPUT_PREFIX)] = each.value
            else:
                stored[each.name] = to_builtins(each.value)
        return stored

    @classmethod
    def from_json(cls, stored: JsonObject) -> Self:
        """Raises ValidationError."""
        outputs = convert(stored.get("outputs", {}), dict[str, str])
        values = {name: stored.get(name) for name in FILTER_NAMES}
        values |= {OUTPUT_PREFIX + name: value for name, value in outputs.items()}
        return convert(stored, cls).where(**convert(values, dict[str, str | int | None]))


def _filter_order(filter: Filter) -> int:
    return FILTER_NAMES.index(filter.name) if filter.name in FILTER_NAMES else len(FILTER_NAMES)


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

    def of(self, view: View) -> int:
        return {
            View.QUEUE: self.queued,
            View.OPEN: self.queued - self.decided,
            View.DECIDED: self.decided,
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
