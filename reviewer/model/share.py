"""A part of the queue that was handed to one colleague, and how far it is."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from reviewer.model.jsonvalue import JsonObject
from reviewer.model.words import count, listed

_WORD = re.compile(r"[^\W_]+")


class Share(NamedTuple):
    number: int
    name: str  # of the colleague
    file: str
    at: str  # the same for those that were handed out together

    @property
    def identity(self) -> tuple[str, str]:
        """Its number may be another after a restore."""
        return self.at, self.file

    def is_for(self, reviewer: str) -> bool:
        """“Bo” and “bo.berg” are both “Bo Berg”."""
        own, other = (set(_WORD.findall(n.casefold()) or [n]) for n in (self.name, reviewer))
        return own <= other or other <= own


def senders(share: Share, signers: Mapping[Share, Collection[str]]) -> list[str]:
    """Who sent it back, given who signed the merged changes on each share that went out with it.

    That is the person it was for, or one with no share who worked on this one alone.
    """

    def is_sender(name: str) -> bool:
        named = [each for each in signers if each.name.casefold() == name.casefold()]
        if named := named or [each for each in signers if each.is_for(name)]:
            return share in named
        return sum(name in some for some in signers.values()) == 1

    return sorted(filter(is_sender, signers[share]))


class ShareProgress(NamedTuple):
    """The five counts add up to `cases`, whoever made the decisions."""

    share: Share
    senders: list[str]  # as they signed; nobody until it is back
    settled: int
    escalated: int
    conflicts: int
    open: int
    gone: int

    @property
    def name(self) -> str:
        return self.share.name

    @property
    def is_back(self) -> bool:
        return bool(self.senders)

    @property
    def stand_ins(self) -> list[str]:
        """The senders, unless the person it was for is among them."""
        return [] if any(map(self.share.is_for, self.senders)) else self.senders

    @property
    def cases(self) -> int:
        return self.settled + self.escalated + self.conflicts + self.open + self.gone

    def __str__(self) -> str:
        rest = {"escalated": self.escalated, "in conflict": self.conflicts, "gone": self.gone}
        parts = [f"{self.settled:,} of {count(self.cases, 'case')} settled"]
        parts += [f"{cases:,} {words}" for words, cases in rest.items() if cases]
        parts += [f"back from {listed(self.stand_ins)}"] * bool(self.stand_ins)
        parts += ["not back yet"] * (not self.is_back)
        return f"{self.name}: {', '.join(parts)}"

    def to_json(self) -> JsonObject:
        counts = self._asdict()
        del counts["share"]
        return self.share._asdict() | {"back": self.is_back, "cases": self.cases} | counts
