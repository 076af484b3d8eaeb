"""What is compared with what, and how the new side fared against the old."""

from collections.abc import Mapping, Sequence
from enum import Enum, StrEnum
from typing import NamedTuple

from reviewer.model.read_options import ReadOptions, Source
from reviewer.model.statistics import paired_test
from reviewer.model.words import count, listed

BY_ID = "id"
BY_CAUSE = ""
_CLEAR_EVIDENCE = 0.05


class Side(NamedTuple):
    """A file of the workspace, or one on disk. With neither, all of the workspace's files."""

    file: int | Source | None = None
    field: str | None = None  # then only the cases in which it has `value`
    value: str = ""


class ComparisonRequest(NamedTuple):
    old: Side
    new: Side
    pair_by: str | None = BY_ID  # or a field, or BY_CAUSE; None takes what is proposed
    reading: ReadOptions = ReadOptions()  # for files on disk
    recalls: bool = False  # a file on disk may take the fields that the user saved for its shape


class CaseRef(NamedTuple):
    """Names a case across reloads. The position only tells apart cases with one key."""

    file: int
    position: int
    key: bytes


class PairChange(StrEnum):
    """The command line's words."""

    REGRESSED = "regressed"
    FIXED = "fixed"
    CHANGED = "changed"
    UNCHANGED = "unchanged"
    ADDED = "added"
    REMOVED = "removed"
    # These cannot be paired, and are listed one by one.
    REPEATED_ID = "repeated-id"
    MISSING_ID = "missing-id"

    @property
    def words(self) -> str:
        return self.value.replace("-", " ")


class PairKind(Enum):
    """Each change, divided as the window and the paired test need it."""

    NOW_HELD = PairChange.REGRESSED, "Now held"
    NOW_UNCHECKED = PairChange.REGRESSED, "Was clear, now not run"
    WORSE = PairChange.REGRESSED, "Was held, now worse"
    NOW_CLEAR = PairChange.FIXED, "Now clear"
    NOW_CHECKED = PairChange.FIXED, "Was not run, now clear"
    NOW_AGREES = PairChange.FIXED, "Still held, now as expected"
    STILL_HELD = PairChange.CHANGED, "Changed, still held"
    STILL_CLEAR = PairChange.CHANGED, "Changed, still clear"
    UNCHANGED = PairChange.UNCHANGED, "Unchanged"
    ADDED = PairChange.ADDED, "Only in the new"
    REMOVED = PairChange.REMOVED, "Only in the old"
    REPEATED = PairChange.REPEATED_ID, "Not paired: repeated"
    MISSING = PairChange.MISSING_ID, "Not paired: empty"

    def __init__(self, change: PairChange, title: str) -> None:
        self.change, self.title = change, title


_PAIRED = (PairChange.REGRESSED, PairChange.FIXED, PairChange.CHANGED, PairChange.UNCHANGED)


class Trend(StrEnum):
    NEW = "new"
    MORE = "more"
    FEWER = "fewer"
    UNCLEAR = "no clear change"


class Share(NamedTuple):
    places: range  # of its cases in the comparison's list
    total: int

    @property
    def cases(self) -> int:
        return len(self.places)

    @property
    def rate(self) -> float:
        return self.cases / self.total

    def __str__(self) -> str:
        percent = "<0.1%" if 0 < self.rate < 0.0005 else f"{self.rate:.1%}"
        return f"{self.cases:,} of {self.total:,} ({percent})"


class CauseChange(NamedTuple):
    code: str | None  # None for all causes together
    title: str
    old: Share
    new: Share
    p: float  # Fisher's exact test

    @property
    def is_rise(self) -> bool:
        return self.p < _CLEAR_EVIDENCE and self.new.rate > self.old.rate

    @property
    def trend(self) -> Trend:
        if self.code and not self.old.cases:
            return Trend.NEW
        if self.p >= _CLEAR_EVIDENCE:
            return Trend.UNCLEAR
        return Trend.MORE if self.is_rise else Trend.FEWER


class ComparedSide(NamedTuple):
    label: str
    is_on_disk: bool
    cases: int
    places: range = range(0)  # only where causes were compared


class Comparison(NamedTuple):
    """Each figure is a range of places in one stored list of cases, so it opens what it counts."""

    old: ComparedSide
    new: ComparedSide
    pair_by: str
    proposed: Sequence[str]  # fields that would pair most cases, the best first
    kinds: Mapping[PairKind, range]
    causes: Sequence[CauseChange]  # all together come first; none where most cases were paired
    warnings: Sequence[str]

    def size(self, change: PairChange) -> int:
        return sum(len(places) for kind, places in self.kinds.items() if kind.change is change)

    @property
    def paired(self) -> int:
        return sum(map(self.size, _PAIRED))

    @property
    def p(self) -> float:
        """The exact paired test."""
        return paired_test(len(self.kinds[PairKind.NOW_HELD]), len(self.kinds[PairKind.NOW_CLEAR]))

    @property
    def has_regressed(self) -> bool:
        if self.pair_by == BY_CAUSE:
            return any(cause.is_rise for cause in self.causes)
        return self.size(PairChange.REGRESSED) > 0

    @property
    def paired_sentence(self) -> str:
        if not self.paired:
            return f"The two sides have no {self.pair_by} that occurs once in each."
        clear, held = (len(self.kinds[kind]) for kind in (PairKind.NOW_CLEAR, PairKind.NOW_HELD))
        counts = f"Of {count(self.paired, 'pair')}, {_are(clear)} now clear and {held:,} now held."
        if not clear + held:
            return counts
        more = "more" if held > clear else "less"
        found = f"{self.new.label} is held {more} often than {self.old.label}, beyond chance"
        return f"{counts} {_conclusion(self.p, found, 'exact paired test')}"

    @property
    def unpaired_sentence(self) -> str:
        words = {PairKind.REPEATED: "a repeated", PairKind.MISSING: "no"}
        parts = [
            f"{count(len(self.kinds[kind]), 'case')} with {word} {self.pair_by}"
            for kind, word in words.items()
            if self.kinds[kind]
        ]
        return f"{listed(parts)} cannot be paired." if parts else ""

    @property
    def cause_sentence(self) -> str:
        whole = self.causes[0]
        counts = (
            f"{whole.old} need review in {self.old.label}, and {whole.new} in {self.new.label}."
        )
        found = f"The rate has {'risen' if whole.is_rise else 'fallen'} beyond chance"
        test = "Fisher's exact test"
        return f"{counts} {_conclusion(whole.p, found, test)}"


def p_text(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def _are(number: int) -> str:
    return "1 is" if number == 1 else f"{number:,} are"


def _conclusion(p: float, found: str, test: str) -> str:
    said = found if p < _CLEAR_EVIDENCE else "That is no clear change: it could be chance"
    return f"{said} ({test}, p {'= ' * (p >= 0.001)}{p_text(p)})."
