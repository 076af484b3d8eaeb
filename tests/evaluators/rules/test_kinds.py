import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewer.evaluators import BUILT_IN
from reviewer.evaluators.rules.build import build
from reviewer.evaluators.rules.json_spans import json_nodes
from reviewer.model.result import Outcome
from reviewer.services.rule_drafts import nearest_table

TICKET = {"kind": "grammar", "pattern": r"(?P<key>[A-Z]+)-(?P<n>[0-9]+): (?P<payload>\w+)\."}
FENCE = {"kind": "fence", "labels": ["json", ""]}
JSON = {"kind": "json"}
CSV = {"kind": "csv"}


def texts(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=9).map("".join)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("OPS-4: go.", None),
        ("", ("empty", "")),
        ("ops-4: go.", ("wrong-start", "ops-4:")),
        ("OPS-x: go.", ("mismatch-after-key", "x:")),
        ("OPS-4:\xa0go.", ("mismatch-after-n", "\xa0")),
        ("OPS-4: ", ("ends-early-after-n", "")),
        ("OPS-4: go.\n", ("extra-text", "\n")),
    ],
)
def test_grammar_says_how_far_it_matched(fault, text, expected):
    assert fault(text, TICKET) == expected


def test_grammar_outputs_its_groups(rule):
    grammar, input = rule({**TICKET, "ignore-case": True}), {"text": "ops-4: go."}
    output = grammar.evaluate(input).output
    assert output == {"a": {"ok": True, "groups": {"key": "ops", "n": "4", "payload": "go"}}}
    assert [(s.label, s.start) for s in grammar.evidence(input)][1] == ("n", 4)
    assert grammar.output_fields == ("a.ok", "a.groups.key", "a.groups.n", "a.groups.payload")


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("a cat, a dog", {}, None),
        ("a cat", {}, ("phrase-absent.dog", None)),
        ("a cat, a DOG", {}, ("phrase-letter-case.dog", "DOG")),
        ("a cat, a DOG", {"ignore-case": True}, None),
        ("a dog", {"require": "any"}, None),
        ("a bird", {"require": "any"}, ("phrase-absent", None)),
        ("a bird", {"require": "none"}, None),
        ("Maße DOG", {"require": "none", "ignore-case": True}, ("forbidden.dog", "DOG")),
        ("cats dog", {"whole-word": True}, ("inside-word.cat", "cat")),
        ("cats cat dog", {"whole-word": True}, None),
        ("cat\u0301 dogs", {"whole-word": True, "require": "none"}, None),
        ("dog", {"whole-field": True, "require": "any"}, None),
        ("dog\n", {"whole-field": True, "require": "any"}, ("extra-text.dog", "\n")),
    ],
)
def test_phrase(fault, text, options, expected):
    assert fault(text, {"kind": "phrase", "phrases": ["cat", "dog"], **options}) == expected


@pytest.mark.parametrize(
    ("given", "outcome", "code"),
    [
        ({"a.b": "cat"}, "clear", None),
        ({"a.b": ["cat", "dog"]}, "held", "r.a.phrase-absent"),
        ({"a.b": [""]}, "held", "r.a.empty-phrase"),
        ({"a.b": []}, "held", "r.a.empty-phrase"),
        ({"a.b": [1]}, "invalid", "r.a.phrases-not-text"),
        ({}, "invalid", "r.a.no-phrases"),
    ],
)
def test_phrases_from_the_record(rule, given, outcome, code):
    phrase = rule({"kind": "phrase", "phrases-from": "a.b"})
    result = phrase.evaluate({"text": "a cat", **given})
    assert (result.outcome, result.cause and result.cause.code) == (outcome, code)
    assert phrase.needs_repair == {"r.a.empty-phrase"}


@pytest.mark.parametrize(
    ("text", "tolerance", "code"),
    [
        ("```JSON\n1\n```", "ignore-case", "label-case-or-padding"),
        ("```json\n1\n```\n", "trim", "final-newline"),
        (" ```\n1\n```", "trim", "blanks-around-fence"),
        ("```json\r\n1\r\n```", "crlf", "carriage-returns"),
    ],
)
def test_each_fence_tolerance_is_off_unless_set(rule, fault, text, tolerance, code):
    others = dict.fromkeys({"ignore-case", "trim", "crlf"} - {tolerance}, True)
    assert fault(text, FENCE | others)[0] == code
    assert rule(FENCE | {tolerance: True}).evaluate({"text": text}).output["a"]["payload"] == "1"


def test_fence_can_be_required(fault):
    assert fault("1", FENCE) is None
    assert fault("1", FENCE | {"required": True}) == ("no-fence", "1")
    assert fault("```csv\n1\n```", FENCE) == ("other-fence-label", "csv")


FENCY = texts("```", "```csv\n", "\n```", "`", "csv", "CSV", "\n", "\r", "\r\n", " ", "a", "😀")


@settings(max_examples=400)
@given(FENCY)
def test_fence_agrees_with_the_built_in_evaluator(rule, text):
    ours = rule({"kind": "fence", "labels": ["csv"]}).evaluate({"text": text})
    theirs = BUILT_IN["csv-fence"].evaluate({"text": text})
    assert ours.output["a"].get("payload") == theirs.output.get("payload")
    assert (ours.cause and ours.cause.code) == (theirs.cause and f"r.a.{theirs.cause.code}")


@settings(max_examples=400)
@given(FENCY, st.sets(st.sampled_from(["ignore-case", "trim", "crlf", "required"])))
def test_every_span_lies_in_the_raw_text(rule, text, switches):
    fence = {"kind": "fence", "labels": ["csv", ""], **dict.fromkeys(switches, True)}
    chain = rule(fence, CSV | {"after": "a"}, JSON | {"after": "a"})
    result = chain.evaluate({"text": text})
    for span in [result.cause, *chain.evidence({"text": text})]:
        assert span is None or 0 <= span.start <= span.end <= len(text)


@given(
    texts("Ada reports [", "Bo: ", "]", "[", "go", "\n", "pending", "\ud83d", "😀"),
    texts("go", "\ud83d"),
)
def test_the_nearest_rule_holds_what_its_built_in_holds(text, term):
    input = {"line": text, "draft": text, "text": text, "status": text, "term": term}
    for evaluator in BUILT_IN.values():
        nearest = build(nearest_table(evaluator), "")
        assert nearest.evaluate(input).outcome == evaluator.evaluate(input).outcome


@pytest.mark.parametrize(
    ("input", "code"),
    [
        ({}, "absent-status"),
        ({"s": ["done"]}, "non-text-status"),
        ({"s": "Done "}, "status-case-or-padding"),
        ({"s": "failed"}, "unknown-status"),
    ],
)
def test_status_is_unresolved_unless_listed(rule, input, code):
    status = rule({"kind": "status", "field": "s", "values": ["done", ""]})
    assert status.evaluate({"s": "done"}).output == {"a": {"ok": True, "state": "done"}}
    assert status.evaluate(input).output == {
        "a": {"ok": False, "error": code, "state": "unresolved"}
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (' {"a": [1.10, "\\ud83d"], "b": {"a": "NaN"}}\n', None),
        ("9" * 5000, None),
        (" ", ("empty", " ")),
        ("Here: {}", ("wrong-start", "Here")),
        ("\ufeff{}", ("wrong-start", "\ufeff")),
        ('{"a": True}', ("no-value", "True")),
        ("{'a': 1}", ("no-key", "'")),
        ('{"a": 1, }', ("trailing-comma", ",")),
        ("[1 2]", ("no-comma", "2")),
        ('{"a": [1', ("ends-early", "")),
        ('["a\nb"]', ("control-character", "\n")),
        ("{} Done.", ("extra-text", "Done.")),
        ('["NaN", -Infinity]', ("not-a-number", "-Infinity")),
        ('[{"a": 1}, {"a": 1, "\\u0061": 2}]', ("repeated-key", '"\\u0061"')),
        ("[" * 300 + "]" * 300, ("too-deep", None)),
        ("[" * 100_000, ("too-deep", None)),
    ],
    ids=lambda value: str(value)[:20],
)
def test_json_is_strict(fault, text, expected):
    assert fault(text, JSON) == expected


@settings(max_examples=300)
@given(texts("[", "]", "{", "}", '"a":', ",", "NaN", "1", '"', "\\", " ", '{"a":1,"a":1}'))
def test_any_text_gets_a_json_verdict(fault, text):
    if fault(text, JSON) is None:
        json.loads(text, parse_constant=pytest.fail)


@given(
    st.recursive(
        st.none() | st.integers() | texts('"', "\\", "]", ",", "é"),
        lambda inner: st.lists(inner) | st.dictionaries(texts('"', "{", ":"), inner),
        max_leaves=8,
    )
)
def test_json_spans_are_where_the_values_stand(value):
    text = json.dumps(value, indent=1)
    for path, (start, end), is_key in json_nodes(text):
        part = value
        for step in path:
            part = part[step]
        assert json.loads(text[start:end]) == (path[-1] if is_key else part)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('a,b\r\n"1,\n""",2\r\n', None),
        ("", ("empty", "")),
        ("a,b\n1,2\n3\n4,5", ("short-row", "3")),
        ("a,b\n1,2,", ("long-row", "1,2,")),
        ("a,b\n\n1,2", ("blank-row", "\n")),
        ('a,b\n1,"2', ("unclosed-quote", '"')),
        ('a,b\n"1"x,2', ("text-after-quote", "x")),
        ("a, b", ("other-column", " b")),
        ("a", ("missing-column", "")),
        ("a,b,c", ("extra-column", "c")),
    ],
)
def test_csv(fault, text, expected):
    assert fault(text, CSV | {"columns": ["a", "b"]}) == expected


@settings(max_examples=400)
@given(texts("a", ",", '"', "\n", "\r\n", "\r", " ", "a,a\n"))
def test_csv_agrees_with_the_standard_library(fault, text):
    try:
        rows = list(csv.reader(io.StringIO(text, newline=""), strict=True))
    except csv.Error:
        rows = []
    sound = bool(rows and rows[0]) and len({len(row) or 1 for row in rows}) == 1
    assert (fault(text, CSV) is None) == sound


@pytest.mark.parametrize(
    ("check", "marked", "place"),
    [
        (JSON, "Cat", "line 3, character 7"),
        ({"kind": "phrase", "phrases": ["cat"]}, "Cat", "line 3, character 7"),
        ({"kind": "grammar", "pattern": r'\["😀", \d+\]'}, "Cat]", "line 3, character 7"),
        (CSV | {"columns": ['["😀"']}, " Cat]", "line 3, character 6"),
    ],
)
def test_a_fault_in_a_payload_is_placed_in_the_raw_text(rule, check, marked, place):
    text = '\n```json\n["😀", Cat]\n```'
    cause = rule(FENCE | {"trim": True}, check | {"after": "a"}).evaluate({"text": text}).cause
    assert text[cause.start : cause.end] == marked
    assert place in cause.message


def test_checks_are_reported_separately_and_skipped_after_a_hold(rule):
    commas = {"kind": "phrase", "phrases": [","], "require": "none"}
    chain = rule(FENCE, JSON | {"after": "a"}, CSV | {"after": "b"}, commas)
    input = {"text": "Hi, ```json\n1\n```"}
    result = chain.evaluate(input)
    assert [each["ok"] for each in result.output.values()] == [False, None, None, False]
    assert result.cause.code == "r.a.text-before-fence"
    assert result.cause.message.endswith("Also held by “d”.")
    assert [(s.label, s.start) for s in chain.evidence(input)] == [("d", 2)]


def test_a_grammar_hands_on_its_payload_group(fault):
    status = {"kind": "status", "after": "a", "values": ["go"]}
    assert fault("OPS-4: go.", TICKET, status) is None
    assert fault("OPS-4: stop.", TICKET, status) == ("unknown-status", "stop")


def test_fields_are_the_paths_that_checks_name(rule):
    named = rule(JSON | {"field": "x.y"}, {"kind": "phrase", "after": "a", "phrases-from": "p"})
    assert [(f.name, f.is_text, f.is_path) for f in named.fields] == [
        ("x.y", True, True),
        ("p", False, True),
    ]
    assert (named.main_field, rule(JSON).main_field) == (None, "text")
    result = named.evaluate({"x.y": 3})
    assert (result.outcome, result.output) == (Outcome.INVALID, None)
    assert (result.cause.code, result.cause.field) == ("r.a.field-not-text", "x.y")
