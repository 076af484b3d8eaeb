"""How the cases of one run fared in another."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple


class PairChange(StrEnum):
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


class Comparison(NamedTuple):
    # The old and the new row of each pair; 0 where a side has none.
    rows: Mapping[PairChange, tuple[Sequence[int], Sequence[int]]]

    def size(self, change: PairChange) -> int:
        return len(self.rows[change][0])
