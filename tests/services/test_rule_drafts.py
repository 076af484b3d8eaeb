from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewer.evaluators.rules.build import KINDS, build, load
from reviewer.evaluators.rules.condition import Condition
from reviewer.evaluators.rules.options import RuleError
from reviewer.services.rule_conditions import OPERATORS, ColumnCondition, read_condition
from reviewer.services.rule_drafts import RuleDraft, new_draft, save_draft
from reviewer.services.rule_sentences import SENTENCES

ROOT = Path(__file__).parents[2]
BLANKS = {
    **dict.fromkeys(("phrases", "values", "labels"), ("a",)),
    **dict.fromkeys(("phrases-from", "value-from", "max-from"), "key"),
    "min": 2,
    "max": 2,
    "value": "a",
    "pattern": "a",
    "unit": "words",
    "tools-from": "tools",
}
CALL = '{"name": "a", "arguments": {}}'
# For each sentence but two that need more: a text that passes, and one that fails.
TEXTS = {
    "must contain …": ("bAb", "b"),
    "must contain one of …": ("a", "b"),
    "must contain the column …": ("b 2.", "b 22"),
    "must not contain …": ("b", "\u0410"),
    "must not contain the column …": ("3", "２"),
    "must start with …": (" ab", "ba"),
    "must end with …": ("ba\n", "ab"),
    "must have at most … words": ("a b", "a b c"),
    "must have at least … words": ("a b", "a"),
    "must have from … to … words": ("a b", "a"),
    "must equal …": ("a ", "A"),
    "must equal the column …": ("2", "2.0"),
    "must have a final number that equals the column …": ("1 + 1 is 2.0.", "2 or 3"),
    "must be one of …": ("a", "b"),
    "must be valid JSON": ("```json\n[]\n```", "[1,]"),
    "must be valid YAML": ("a: 1", "Sorry."),
    "must be valid XML": ("```\n<a/>\n```", "<a>"),
    "must be valid CSV": ("a,b\n1,2", "Sorry, no."),
    "must call a tool from the column …": (CALL, CALL.replace('"a"', '"b"')),
    "must have no more words than the column …": ("a b", "a b c"),
    "must be the number in …": ("2.0", "a 2"),
    "may be in a code fence labelled …": ("b", "```b\nb\n```"),
    "must be in a code fence labelled …": ("```a\nb\n```", "b"),
    "must match the pattern …": ("a", "ab"),
    "must contain a match of …": ("ab", "b"),
    "must have at most … matches of …": ("aa", "aaa"),
}


def drafted(sentence):
    draft = new_draft(None, lambda _: None, {})
    draft.add(sentence)
    [check] = draft.checks
    for key in sentence.blanks:
        check.set(key, list(value) if isinstance(value := BLANKS[key], tuple) else value)
    return draft


@pytest.mark.parametrize("title", TEXTS)
def test_a_sentence_means_what_it_says_and_reads_the_same_from_its_file(title, tmp_path):
    draft = drafted(next(each for each in SENTENCES if each.title == title))
    draft.checks[0].set("when", ColumnCondition("key", "is", "2").expression())
    rule, record = draft.builder()(), {"key": 2, "tools": [{"name": "a"}]}
    outcomes = [rule.evaluate(record | {"text": text}).outcome for text in TEXTS[title]]
    assert outcomes == ["clear", "held"]
    saved = save_draft(draft, tmp_path / "r.toml")
    assert list(map(str, saved.checks)) == list(map(str, draft.checks))
    assert load(tmp_path / "r.toml").definition() == rule.definition()


def test_every_kind_has_a_sentence():
    assert {each.kind for each in SENTENCES} == KINDS.keys()


@pytest.mark.parametrize(
    "path", [*ROOT.glob("resources/rules/*.toml"), *ROOT.glob("tests/samples/*/rule.toml")], ids=str
)
def test_a_rule_file_is_saved_without_loss(path, tmp_path):
    save_draft(RuleDraft.read(path), tmp_path / "r.toml")
    assert load(tmp_path / "r.toml").definition() == load(path).definition()


@pytest.mark.parametrize(
    "check",
    [
        *({"kind": "equals", "value": value} for value in ("", 0, False, [], {"a": [1]})),
        {"kind": "phrase", "phrases": ["a"], "require": "none", "at": "end", "title": "Mine"},
        {"kind": "count", "unit": "matches", "pattern-from": "p", "min": 0, "when": "a || b"},
        {"kind": "json", "schema-from": "s"},
    ],
)
def test_what_no_sentence_states_is_kept(check):
    table = {"name": "r", "check": [{"name": "c", **check}]}
    assert RuleDraft(table).builder()().definition() == build(table, "").definition()


def test_a_comparison_follows_a_renamed_check_and_another_sentence_loses_nothing():
    draft = RuleDraft.read(ROOT / "resources/rules/final-number.toml")
    before, own = draft.table(), draft.checks[2].sentence
    for sentence in (*SENTENCES, own):
        draft.reword(2, sentence)
    assert draft.table() == before
    draft.checks[1].set("name", "wanted")
    assert draft.table()["check"][2]["value-after"] == "wanted"
    assert not draft.can_swap(1)
    draft.remove(1)
    with pytest.raises(RuleError, match="Check 2: choose the earlier check"):
        draft.builder()()


def test_a_half_written_condition_is_not_applied():
    draft = drafted(SENTENCES[0])
    draft.checks[0].set("when", ColumnCondition("key", "is").expression())
    with pytest.raises(RuleError, match="Check 1: complete “Only when”"):
        draft.builder()()


def test_an_error_names_other_options_by_their_labels():
    draft = RuleDraft({"name": "r", "check": [{"name": "c", "kind": "count", "unit": "words"}]})
    with pytest.raises(RuleError, match="Check 1, At most: give “At least”, “At most” or both"):
        draft.builder()()


ODD = st.text("a .'\"`\\{é😀", max_size=5)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(ODD.filter(bool), st.sampled_from(list(OPERATORS)), ODD)
def test_any_column_and_value_make_a_condition(column, operator, value):
    made = ColumnCondition(column, operator, value * ("empty" not in operator))
    assert read_condition(made.expression()) == made
    expected = {"is not": False, "is empty": not value, "is not empty": bool(value)}
    assert Condition(made.expression()).holds({column: value}) == expected.get(operator, True)


def test_a_condition_takes_numbers_as_text_and_an_absent_value_as_empty():
    def holds(operator, value, **input):
        return Condition(ColumnCondition("a", operator, value).expression()).holds(input)

    assert holds("is", "3", a=3)
    assert holds("is", "true", a=True)
    assert holds("is empty", "")
    assert not holds("contains", "n")
