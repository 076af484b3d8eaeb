"""How far two reviewers agree on the cases that both decided."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from reviewer.model.history import Decision, Verdict
from reviewer.model.words import count


class Agreement(NamedTuple):
    reviewers: tuple[str, str]
    cases: int
    same: int
    kappa: float | None  # Cohen's; undefined where both always gave one and the same verdict

    def __str__(self) -> str:
        kappa = "undefined" if self.kappa is None else f"{self.kappa:.2f}"
        return (
            f"{' and '.join(self.reviewers)} agree on {self.same:,} of {count(self.cases, 'case')}"
            f" that both decided ({self.same / self.cases:.0%}); Cohen's kappa {kappa}"
        )


def agreements(cases: Iterable[Sequence[Decision]]) -> list[Agreement]:
    """One for each pair of reviewers, given the decisions in force on each case."""
    pairs = defaultdict(list)
    for decisions in cases:
        verdicts = {decision.reviewer: decision.verdict for decision in decisions}
        for one, other in combinations(sorted(verdicts), 2):
            pairs[one, other].append((verdicts[one], verdicts[other]))
    return [_agreement(reviewers, pairs[reviewers]) for reviewers in sorted(pairs)]


def _agreement(reviewers: tuple[str, str], pairs: Sequence[tuple[Verdict, Verdict]]) -> Agreement:
    cases, same = len(pairs), sum(one is other for one, other in pairs)
    ones, others = Counter(pair[0] for pair in pairs), Counter(pair[1] for pair in pairs)
    by_chance = sum(ones[verdict] * others[verdict] for verdict in ones)
    room = cases * cases - by_chance
    return Agreement(reviewers, cases, same, (same * cases - by_chance) / room if room else None)
