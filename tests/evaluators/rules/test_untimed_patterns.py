"""Only a match that cannot be slow goes without a time limit."""

import pytest

from reviewer.evaluators.rules.build import build
from reviewer.evaluators.rules.patterns import compile_pattern, longest_untimed


def untimed(pattern):
    return longest_untimed(compile_pattern(pattern))


@pytest.mark.parametrize(
    "pattern",
    [
        *("(a+)+b", "(a|aa)*b", "(?:a|a){40}b", "(a|a)" * 40, r"(a*)\1", "(?=(a+)+b)a", "(a(?1)?)"),
        *("(?:abc){e<=2}", "(?fi)[sß]*x", "(?V1i)[sß]*x", r"\X*x", "(?x) ( a + ) + b # a*"),
    ],
)
def test_a_pattern_that_can_run_away_always_has_a_time_limit(pattern):
    assert untimed(pattern) == -1


def test_each_further_repeat_shortens_the_texts_that_need_no_time_limit():
    lengths = [untimed(".*" * repeats + "x") for repeats in (1, 2, 3, 10, 30)]
    assert lengths == sorted(set(lengths), reverse=True)
    assert lengths[-1] < 5 < 50 < lengths[2] < 100


@pytest.mark.parametrize("end", ["]", "", "] now", "[x]]"])
def test_a_text_has_the_same_cause_on_both_sides_of_that_length(end):
    pattern = r"(?P<who>\w+) told (?P<whom>\w+) \[(?P<what>[^\[\]]+)\]"
    rule = build({"name": "r", "check": [{"name": "g", "kind": "grammar", "pattern": pattern}]}, "")
    short, long = (f"A told B [{'x' * size}{end}" for size in (3, 2000))
    assert len(short) <= untimed(pattern) < len(long)
    first, second = (rule.evaluate({"text": text}).cause for text in (short, long))
    assert (first and first.code) == (second and second.code)
    assert (first is None) == (end == "]")
