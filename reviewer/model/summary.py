"""A summary's counts, and its tables as the window, the terminal and a report show them."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from reviewer.model.case import FLAGGED
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.query import Query
from reviewer.model.statistics import wilson_interval

NO_CAUSES = ("", FLAGGED)  # a flag, as on an audit's sample, is no fault of the text


class SummaryRow(Struct, frozen=True):
    """The cases that share some values. By `check` it counts that check's results."""

    by: dict[str, str | None]  # None where they have no value
    clear: int = 0
    held: int = 0
    invalid: int = 0
    not_run: int = 0  # held only because a check did not run, or none applied

    @property
    def checked(self) -> int:
        return self.clear + self.held + self.invalid

    @property
    def cases(self) -> int:
        return self.checked + self.not_run

    @property
    def rate(self) -> float | None:
        return self.clear / self.checked if self.checked else None

    @property
    def interval(self) -> tuple[float, float] | None:
        return wilson_interval(self.clear, self.checked) if self.checked else None

    def to_json(self) -> JsonObject:
        names = "by", "cases", "clear", "held", "invalid", "not_run", "rate"
        interval = self.interval
        return {n: getattr(self, n) for n in names} | {"interval": interval and list(interval)}


class Figure(NamedTuple):
    """A count, and the query that lists its cases."""

    number: int
    words: str  # what was counted, as in “passed”
    query: Query
    cases: int  # fewer than `number` only where that counts results, and a case has several

    def __str__(self) -> str:
        within = f", in {self.cases:,} of the cases" * (self.cases != self.number)
        return f"{self.number:,} {self.words}{within}"


class Word(NamedTuple):
    text: str
    figure: Figure | None = None
    is_muted: bool = False


class Bar(NamedTuple):
    length: float  # from 0 to 1, like the interval
    interval: tuple[float, float] | None = None
    is_rate: bool = False  # of what is clear or passed; otherwise a share of the cases


class Cell(NamedTuple):
    words: Sequence[Word] = ()
    figures: Sequence[Figure] = ()  # all that it opens, the likeliest to be wanted first
    bar: Bar | None = None
    shade: float = 0  # from 0 to 1: how much is amiss. The words always say it too

    def __str__(self) -> str:
        return " ".join(word.text for word in self.words)


class SummaryTable(NamedTuple):
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    labels: int = 1  # how many columns name the row
    totals: int = 0  # how many follow them, before those of the name across
    note: str = ""


class Summary(NamedTuple):
    query: Query
    by: tuple[str, ...]  # as a query spells them. With several, the last goes across
    headline: Sequence[Cell]
    table: SummaryTable
    causes: SummaryTable
    review: SummaryTable

    @property
    def tables(self) -> list[SummaryTable]:
        """Those that have rows."""
        return [each for each in (self.table, self.causes, self.review) if each.rows]


def percent(share: float, whole: int) -> str:
    """Without its sign. Only none reads as 0, and only all as 100."""
    digits = int(whole >= 10_000)
    while 0 < share < 1 and float(f"{100 * share:.{digits}f}") in (0, 100):
        digits += 1
    return f"{100 * share:.{digits * (0 < share < 1)}f}"
