"""Intervals, bounds and exact tests for counts. The tests hold them equal to SciPy's."""

from __future__ import annotations

import math
from bisect import bisect_left

CONFIDENCE = 0.95

# A term this small, beside the sum so far, no longer changes a float.
_NEGLIGIBLE = 1e-17
# Tables that are equally likely can differ by rounding.
_SAME_WEIGHT = 1 + 1e-10


def wilson_interval(
    successes: int, trials: int, confidence: float = CONFIDENCE
) -> tuple[float, float]:
    """Wilson's two-sided interval for a rate, without continuity correction."""
    from statistics import NormalDist  # slow to import, and every command loads this module

    _require_share(successes, trials)
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    centre = successes + z * z / 2
    spread = z * math.sqrt(successes * (trials - successes) / trials + z * z / 4)
    low = (centre - spread) / (trials + z * z) if successes else 0.0
    high = (centre + spread) / (trials + z * z) if successes < trials else 1.0
    return low, high


def upper_bound(wrong: int, sampled: int, confidence: float = CONFIDENCE) -> float:
    """The one-sided Clopper–Pearson bound on the share that is wrong."""
    _require_share(wrong, sampled)
    low, high = wrong / sampled, 1.0
    while high - low > high * 1e-13:
        middle = (low + high) / 2
        if _binomial_cdf(wrong, sampled, middle) > 1 - confidence:
            low = middle
        else:
            high = middle
    return high


def sample_size(bound: float, wrong: int = 0, confidence: float = CONFIDENCE) -> int:
    """The smallest sample whose `upper_bound` is at most `bound` if `wrong` of it are wrong."""
    if not 0 < bound < 1:
        raise ValueError(f"A bound lies between 0 and 1, and {bound} does not")

    def is_enough(size: int) -> bool:
        return _binomial_cdf(wrong, size, bound) <= 1 - confidence

    most = wrong + 1
    while not is_enough(most):
        most *= 2
    return bisect_left(range(most + 1), True, key=is_enough)


def paired_test(only_first: int, only_second: int) -> float:
    """McNemar's exact two-sided p-value, from the pairs in which only one side passed."""
    fewer = min(only_first, only_second)
    return min(1.0, 2 * _binomial_cdf(fewer, only_first + only_second, 0.5))


def fisher_test(first: int, first_total: int, second: int, second_total: int) -> float:
    """Fisher's exact two-sided p-value for `first` of `first_total` against the second share."""
    if not (0 <= first <= first_total and 0 <= second <= second_total):
        raise ValueError("A count lies between 0 and its total")
    weights = _hypergeometric_weights(first + second, first_total, second_total)
    seen = weights.get(first, 0.0) * _SAME_WEIGHT
    as_rare = math.fsum(weight for weight in weights.values() if weight <= seen)
    return as_rare / math.fsum(weights.values())


def _require_share(part: int, whole: int) -> None:
    if whole <= 0 or not 0 <= part <= whole:
        raise ValueError(f"{part} of {whole} is not a share")


def _binomial_cdf(most: int, trials: int, chance: float) -> float:
    """The chance of at most `most` successes. It sums the tail whose terms fall."""
    if most >= trials:
        return 1.0
    if most > trials * chance:
        return 1 - _lower_tail(trials - most - 1, trials, 1 - chance)
    return _lower_tail(most, trials, chance)


def _lower_tail(most: int, trials: int, chance: float) -> float:
    ways = math.lgamma(trials + 1) - math.lgamma(most + 1) - math.lgamma(trials - most + 1)
    largest = ways + most * math.log(chance) + (trials - most) * math.log1p(-chance)
    odds = (1 - chance) / chance
    total = term = 1.0
    for count in range(most, 0, -1):
        term *= count * odds / (trials - count + 1)
        total += term
        if term < total * _NEGLIGIBLE:
            break
    return math.exp(largest + math.log(total))


def _hypergeometric_weights(drawn: int, first: int, second: int) -> dict[int, float]:
    """How likely each count on the first side is, relative to the likeliest, until that is nil."""
    mode = (drawn + 1) * (first + 1) // (first + second + 2)
    weights = {mode: 1.0}
    count = mode
    while weights[count] > 1e-300 and count < min(drawn, first):
        step = (first - count) * (drawn - count) / ((count + 1) * (second - drawn + count + 1))
        weights[count + 1] = weights[count] * step
        count += 1
    count = mode
    while weights[count] > 1e-300 and count > max(0, drawn - second):
        step = count * (second - drawn + count) / ((first - count + 1) * (drawn - count + 1))
        weights[count - 1] = weights[count] * step
        count -= 1
    return weights
