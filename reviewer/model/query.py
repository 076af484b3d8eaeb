"""Which cases are wanted, in which order, and how many there are."""

import re
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct

from reviewer.model.history import State, Verdict
from reviewer.model.result import Outcome


class View(StrEnum):
    QUEUE = "queue"
    OPEN = "open"  # still needs a decision: open or in conflict
    DECIDED = "decided"
    DIFFERS = "differs"
    ALL = "all"
    GONE = "gone"  # kept from the queue of an earlier reading of its file


class Query(Struct, frozen=True, omit_defaults=True):
    """Every filter that is set must hold."""

    view: View = View.ALL
    outcome: Outcome | None = None
    cause: str | None = None
    state: State | None = None
    verdict: Verdict | None = None
    file: int | None = None
    evaluator: str | None = None
    outputs: dict[str, str] = {}  # output field -> its value as JSON text
    search: str = ""
    id: str | None = None
    # id, outcome, input, cause, agrees, decision, file or output.FIELD; None is file order
    sort: str | None = None
    descending: bool = False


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
