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
    rows: Mapping[
        PairChange, tuple[Sequence[int], Sequence[int]]
    ]  # old and new; 0 where there is none

    def size(self, shift: PairChange) -> int:
        return len(self.rows[shift][0])
