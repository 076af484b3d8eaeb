"""How far two reviewers agree on the cases that both decided."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from reviewer.model.history import Decision, Verdict
from reviewer.model.jsonvalue import same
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


_Pairs = Counter[tuple[Verdict, Verdict, bool]]
"""How often each two verdicts met, and whether the decisions were the same."""


def agreements(cases: Iterable[Sequence[Decision]]) -> list[Agreement]:
    """One for each pair of reviewers, given the decisions in force on each case."""
    pairs: dict[tuple[str, str], _Pairs] = defaultdict(Counter)
    for decisions in cases:
        made = {decision.reviewer: decision for decision in decisions}
        for names in combinations(sorted(made), 2):
            one, other = made[names[0]], made[names[1]]
            is_same = one.verdict is other.verdict and same(one.fix, other.fix)
            pairs[names][one.verdict, other.verdict, is_same] += 1
    return [_agreement(reviewers, pairs[reviewers]) for reviewers in sorted(pairs)]


def _agreement(reviewers: tuple[str, str], pairs: _Pairs) -> Agreement:
    ones, others, alike = Counter[Verdict](), Counter[Verdict](), 0
    for (one, other, is_same), cases in pairs.items():
        ones[one] += cases
        others[other] += cases
        alike += cases * is_same
    cases, by_chance = pairs.total(), sum(ones[verdict] * others[verdict] for verdict in ones)
    # A fix that differs is a verdict of its own, which chance would not give twice.
    unlike = pairs[Verdict.FIX, Verdict.FIX, False]
    fixes = ones[Verdict.FIX], others[Verdict.FIX]
    by_chance += (fixes[0] - unlike) * (fixes[1] - unlike) - fixes[0] * fixes[1]
    room = cases * cases - by_chance
    return Agreement(reviewers, cases, alike, (alike * cases - by_chance) / room if room else None)
