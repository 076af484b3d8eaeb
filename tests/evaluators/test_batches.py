"""What every evaluator's batch promises: order, checks, findings and an early end."""

from types import SimpleNamespace

import pytest

from reviewer.evaluators import BUILT_IN, plugins
from reviewer.evaluators.rules import run as rule_module
from reviewer.evaluators.rules.build import build
from reviewer.evaluators.rules.grammar import Grammar
from reviewer.evaluators.rules.patterns import Budget, compile_pattern

CHAIN = [
    {"name": "wrapper", "kind": "fence", "labels": ["json"]},
    {"name": "payload", "kind": "json", "after": "wrapper"},
    {"name": "polite", "kind": "phrase", "phrases": ["no"], "require": "none"},
]
RUNAWAY = {"name": "form", "kind": "grammar", "pattern": "(a|a)+"}
BAIT = "a" * 60 + "!"
VALUES = ["Ada reports [Bo: x]", "```json\n[1]\n```", 7, "pending", "```\nno", "", "[", None]


def rule(*checks):
    return build({"name": "r", "check": list(checks)}, "r.toml")


def texts(*values):
    return [{"text": value} for value in values]


def statuses(result):
    return {check.name: check.status for check in result.checks}


@pytest.mark.parametrize("evaluator", [*BUILT_IN.values(), rule(*CHAIN)], ids=lambda e: e.name)
def test_a_case_has_the_same_result_among_others_as_alone(evaluator, monkeypatch):
    monkeypatch.setattr(rule_module, "BATCH_SECONDS", 60)
    inputs = [{field.name: value for field in evaluator.fields} for value in VALUES] + [{}]
    batch = evaluator.evaluate_batch(inputs)
    alone = [evaluator.evaluate(input) for input in inputs]
    assert batch.results() == alone
    assert batch.outputs() == [result.output for result in alone]
    assert list(batch.not_clear) == [at for at, each in enumerate(alone) if each.outcome != "clear"]
    assert [batch.evidence(at) for at in range(batch.size)] == list(map(evaluator.evidence, inputs))
    assert evaluator.evaluate_batch([]).results() == []


def test_a_rule_lists_every_check_and_every_finding():
    held, clear = (rule(*CHAIN).evaluate({"text": text}) for text in ("```\nno\n```", "[1]"))
    assert statuses(held) == {"wrapper": "fail", "payload": "skipped", "polite": "fail"}
    assert [(each.check, each.code, each.start, each.end) for each in held.findings] == [
        ("wrapper", "r.wrapper.unlabelled-fence", 3, 3),
        ("polite", "r.polite.forbidden.no", 4, 6),
    ]
    assert held.cause.message == f"{held.findings[0].message} Also held by “polite”."
    assert (list(statuses(clear).values()), clear.findings) == (["pass"] * 3, ())


def test_a_built_in_evaluator_is_one_check():
    clear, held, invalid = BUILT_IN["csv-fence"].evaluate_batch(texts("a", "```", 7)).results()
    assert (statuses(clear), statuses(held)) == ({"csv-fence": "pass"}, {"csv-fence": "fail"})
    assert invalid.checks == ()
    for result in (held, invalid):
        [finding] = result.findings
        assert (finding.check, finding.as_cause()) == ("csv-fence", result.cause)


def test_a_batch_ends_with_the_case_that_meets_the_time_limit(monkeypatch):
    monkeypatch.setattr(rule_module, "BATCH_SECONDS", 60)
    monkeypatch.setattr(rule_module, "Budget", lambda: Budget(0.02))
    batch = rule(CHAIN[2], RUNAWAY, CHAIN[0]).evaluate_batch(texts("a", BAIT, BAIT, "no", 7))
    assert [result.outcome for result in batch.results()] == ["clear", "invalid"]
    assert {at: result.cause.code for at, result in batch.not_clear.items()} == {1: "time-limit"}


def test_slow_rules_and_plugins_end_their_batch_after_at_least_one_case(monkeypatch):
    monkeypatch.setattr(rule_module, "BATCH_SECONDS", -1)
    monkeypatch.setattr(plugins, "BATCH_SECONDS", -1)
    target = SimpleNamespace(fields=["text"], evaluate=lambda _: {"output": 1})
    for evaluator in (rule(*CHAIN), plugins.Plugin("any", target)):
        batch = evaluator.evaluate_batch(texts("1", "2", "3"))
        assert [result.outcome for result in batch.results()] == ["clear"]


def test_a_rule_makes_no_output_or_span_for_a_clear_case_unasked(monkeypatch):
    for method in ("details", "spans"):
        monkeypatch.setattr(Grammar, method, lambda *_: pytest.fail("made unasked"))
    assert list(rule(RUNAWAY).evaluate_batch(texts("b", "a")).not_clear) == [0]


def test_a_long_match_within_the_limit_still_answers():
    assert rule(RUNAWAY | {"pattern": "(?:a|b,)+"}).evaluate({"text": "ab," * 50_000}).cause is None


def test_many_quick_matches_add_up_to_the_limit():
    budget, search = Budget(0.001), compile_pattern("a").search
    with pytest.raises(TimeoutError):
        all(budget.run(search, "a") for _ in range(100_000))
