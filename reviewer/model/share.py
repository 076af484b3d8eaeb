"""A part of the queue that was handed to one colleague, and how far it is."""

from typing import NamedTuple

from reviewer.model.jsonvalue import JsonObject
from reviewer.model.words import count


class Share(NamedTuple):
    number: int
    name: str  # of the colleague
    file: str
    at: str


class ShareProgress(NamedTuple):
    """The five counts add up to `cases`, whoever made the decisions."""

    share: Share
    is_back: bool  # a merge has since brought something on its cases
    settled: int
    escalated: int
    conflicts: int
    open: int
    gone: int

    @property
    def name(self) -> str:
        return self.share.name

    @property
    def cases(self) -> int:
        return self.settled + self.escalated + self.conflicts + self.open + self.gone

    def __str__(self) -> str:
        rest = {"escalated": self.escalated, "in conflict": self.conflicts, "gone": self.gone}
        parts = [f"{self.settled:,} of {count(self.cases, 'case')} settled"]
        parts += [f"{cases:,} {words}" for words, cases in rest.items() if cases]
        return f"{self.name}: {', '.join(parts)}{'' if self.is_back else ', not back yet'}"

    def to_json(self) -> JsonObject:
        counts = self._asdict()
        del counts["share"], counts["is_back"]
        return self.share._asdict() | {"back": self.is_back, "cases": self.cases} | counts
