"""Every interval, bound and test equals SciPy's, from one case to a million."""

import random

import pytest

from reviewer.model import statistics

SMALL = [(part, whole) for whole in (1, 2, 3, 7, 12) for part in range(whole + 1)]
LARGE = [(0, 59), (5, 100), (59, 59), (0, 10**6), (3, 10**6), (499_000, 10**6), (999_999, 10**6)]


@pytest.fixture(scope="module")
def stats():
    # Imported here, so that collecting the tests does not wait for it.
    from scipy import stats

    return stats


def close_to(value):
    return pytest.approx(value, rel=1e-7, abs=1e-280)


def test_wilson_interval(stats):
    for part, whole in SMALL + LARGE:
        wanted = stats.binomtest(part, whole).proportion_ci(method="wilson")
        assert statistics.wilson_interval(part, whole) == close_to(tuple(wanted))


@pytest.mark.parametrize("confidence", [0.95, 0.99])
def test_upper_bound(stats, confidence):
    for wrong, sampled in SMALL + LARGE:
        wanted = stats.beta.ppf(confidence, wrong + 1, sampled - wrong) if wrong < sampled else 1
        assert statistics.upper_bound(wrong, sampled, confidence) == close_to(wanted)


@pytest.mark.parametrize("bound", [0.99, 0.5, 0.05, 0.01, 0.00001])
@pytest.mark.parametrize("wrong", [0, 1, 10])
def test_the_sample_size_is_the_smallest_that_reaches_the_bound(stats, bound, wrong):
    size = statistics.sample_size(bound, wrong)
    assert stats.binom.cdf(wrong, size, bound) <= 0.05 < stats.binom.cdf(wrong, size - 1, bound)


def test_paired_test(stats):
    for part, whole in SMALL + LARGE:
        wanted = stats.binomtest(part, whole).pvalue
        assert statistics.paired_test(part, whole - part) == close_to(wanted)
    assert statistics.paired_test(0, 0) == 1


def test_fisher_test(stats):
    chance = random.Random(1)
    tables = [(*chance.choice(SMALL), *chance.choice(SMALL)) for _ in range(150)]
    tables += [(31, 400, 76, 400), (0, 0, 3, 9), (0, 10**6, 9, 10**6), (1, 10**6, 9000, 10**6)]
    tables += [(500_000, 10**6, 501_500, 10**6), (40, 300, 100_000, 10**6)]
    for first, first_total, second, second_total in tables:
        table = [[first, first_total - first], [second, second_total - second]]
        found = statistics.fisher_test(first, first_total, second, second_total)
        assert found == close_to(stats.fisher_exact(table).pvalue)


@pytest.mark.parametrize(("part", "whole"), [(0, 0), (3, 2), (-1, 2)])
def test_what_is_not_a_share_is_refused(part, whole):
    for function in (statistics.wilson_interval, statistics.upper_bound):
        with pytest.raises(ValueError, match="not a share"):
            function(part, whole)
