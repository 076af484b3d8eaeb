"""Counts, extraction, equality, YAML, XML and tool calls; conditions, and options from records."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewer.evaluators import find, rebuild
from reviewer.evaluators.rules import run
from reviewer.evaluators.rules.patterns import Budget
from reviewer.model.errors import ReviewerError

YAML, XML = {"kind": "yaml"}, {"kind": "xml"}
SCHEMA = {"properties": {"n": {"type": "integer"}}, "required": ["n"]}
TOOLS = [{"type": "function", "function": {"name": "add", "parameters": SCHEMA}}]
CALL = {"kind": "tool-call", "tools": "t.json", "tools-files": {"t.json": json.dumps(TOOLS)}}
FENCE = {"kind": "fence", "labels": ["json", ""], "commonmark": True}


def count(unit, **limits):
    return {"kind": "count", "unit": unit, **limits}


def equals(value, how="text", **options):
    return {"kind": "equals", "value": value, "as": how, **options}


def phrase(*phrases, **options):
    return {"kind": "phrase", "phrases": list(phrases)} | {
        key.replace("_", "-"): value for key, value in options.items()
    }


def told(rule, text):
    """The short code, the marked text and the group of the first finding."""
    for each in rule.evaluate({"text": text}).findings:
        marked = None if each.start is None else text[each.start : each.end]
        return each.code.split(".")[2], marked, each.group
    return None


NONE = {"require": "none", "whole_word": True}
CASES = [
    (count("words", max=2), "a\xa0b", None),
    (count("words", max=2), "a b\nc d", ("too-many", "c d", "more than 50% over")),
    (count("words", min=3), "a b", ("too-few", "", "one under")),
    (count("words", over=1, under=3), "a b", None),
    (count("words", under=3), "a b c", ("too-many", "c", "one over")),
    (count("words", over=2), "a b", ("too-few", "", "one under")),
    (count("characters", max=2), "a😀c", ("too-many", "c", "one over")),
    (count("lines", min=3, max=3), "a\r\n\rb\n", None),
    (count("paragraphs", max=1), "\na\r\nb\n \nc", ("too-many", "c", "one over")),
    (count("matches", max=0, pattern="!+"), "a!! b!", ("too-many", "!!", "!!")),
    ({"kind": "extract", "pattern": "A:"}, "B", ("no-match", "", "no match")),
    (equals(1250, "number"), " 1,250.0", None),
    (equals(0.2, "number"), "1/5", ("not-a-number", "1/5", "fraction")),
    (equals(125, "number"), "0,125", ("not-a-number", "0,125", "decimal comma")),
    (equals(2**60, "number"), str(2**60 + 1), ("other-number", str(2**60 + 1), "within 1%")),
    (equals("Yes"), "Yes.", ("other-text", ".", "final punctuation")),
    (equals("Yes", trim=True, **{"ignore-case": True}), " YES\n", None),
    (equals(False, "json"), "0", ("other-json", "0", "another type")),
    (equals({"a": [1, 2]}, "json"), '{"a": [1.0, 3]}', ("other-json", "3", "another value")),
    (YAML, "a: &x {b: 1}\nc:\n  <<: *x", None),
    (YAML, "Sorry.", ("not-a-collection", "Sorry.", "prose alone")),
    (YAML, "😀: 1\n😀: 2", ("repeated-key", "😀", "repeated key")),
    (YAML, "a: b: c", ("syntax", ":", "colon in an unquoted value")),
    (YAML, 'a: "b\n', ("syntax", '"b', "cut off")),
    (YAML, "a: !!python/name:x b", ("unknown-tag", "!!python/name:x b", "!!python/name:x")),
    (XML, '<?xml version="1.0" encoding="UTF-16"?><a>é</a>', None),
    (XML, '<!DOCTYPE a [<!ENTITY b "x"><!ENTITY c "&b;">]><a>&c;</a>', None),
    (XML, "<a>😀 & b</a>", ("syntax", "&", "unescaped &")),
    (XML, "<a><b></a>", ("other-end-tag", "</a>", "another end tag")),
    (XML, "<a><b>", ("ends-early", "", "cut off")),
    (XML, "Here: <a/>", ("wrong-start", "Here:", "prose before the data")),
    (XML, "<a>&nbsp;</a>", ("unknown-entity", "&nbsp;", "&nbsp;")),
    (CALL, '{"name": "add", "arguments": {"n": 1}}', None),
    (CALL, '{"name": "sum", "arguments": {}}', ("unknown-tool", '"sum"', "sum")),
    (CALL, "No.", ("no-call", "No.", "prose alone")),
    (phrase("bad", **NONE), "so _bad_", ("forbidden", "bad", "bad")),
    (phrase("bad", **NONE, look_alikes=True), "b\u200bаd™", ("forbidden", "b\u200bаd", "bad")),
    (phrase("no", "하", "ハ", require="none", look_alikes=True), "in order No 한 バ", None),
    (phrase("Bye", at="end", trim=True), "Bye Bye \n", None),
    (phrase("Hi", at="start"), "Oh. Hi", ("wrong-start", "Oh. ", "text before the phrase")),
    (phrase("a b"), "a\xa0b", ("phrase-white-space", "a\xa0b", "NBSP")),
    (FENCE, "~~~json\n```\n~~~", None),
    (FENCE, "```xml\n1\n```", ("other-fence-label", "xml", "xml")),
    (FENCE, "```json\n1```", ("fence-not-alone", "", "fence shares its line")),
    (FENCE, "````\n1\n```\n2", ("unclosed-fence", "", "cut off")),
    (FENCE | {"inside": True}, "1. Use ```x```:\n   ```json\n   1\n   ```\nDone.", None),
    (FENCE | {"inside": True, "commonmark": False}, "So:\n```\n1\n```\nDone.", None),
    ({"kind": "json"}, '{"a": 1 // one\n}', ("no-comma", "/", "comment")),
    ({"kind": "json"}, '{"a": "b', ("unclosed-string", '"', "cut off")),
    ({"kind": "json"}, 'So {"a": }', ("wrong-start", "So", "prose before broken data")),
    ({"kind": "csv", "delimiter": ";"}, "a;b\n1;2;3", ("long-row", "1;2;3", "one cell too many")),
    ({"kind": "csv"}, "Yes, here:\n\na,b", ("blank-row", "Yes, here:", "prose before the data")),
    ({"kind": "csv", "min-rows": 2}, "a\n1", ("too-few-rows", "", "too few rows")),
    ({"kind": "grammar", "pattern": "A reports"}, "A says", ("mismatch", "says", "says")),
    ({"kind": "status", "values": ["done"]}, "paused", ("unknown-status", "paused", "paused")),
]


def test_each_fault_has_its_code_span_and_group(rule):
    assert [told(rule(check), text) for check, text, _ in CASES] == [each for *_, each in CASES]


def test_messages_say_what_was_found_and_where(rule, with_schema):
    def message(check, text):
        return rule(check).evaluate({"text": text}).cause.message

    assert "found 4. The limit is passed at “cat”" in message(count("words", max=2), "a b cat d")
    assert message(equals(18, "number"), "26").startswith("Expected 18; found 26")
    assert "line 2" in message(YAML, "a: 1\nb: c: d")
    assert told(rule(with_schema(SCHEMA) | YAML), "a: é\nn: no")[1] == "no"
    wrong = '[{"name": "add", "input": {"n": 1}}, {"name": "add", "input": {"n": "x"}}]'
    assert message(CALL, wrong).startswith("Call 2, of “add”")
    assert "$.n" in message(CALL, wrong)
    assert told(rule(CALL), wrong)[1] == '"x"'


PIECES = st.sampled_from(
    [
        *(
            "```",
            "```json\n",
            "\n```",
            "~~~",
            "\n",
            "\r\n",
            "\r",
            " ",
            "  ",
            "\t",
            "> ",
            "- ",
            "---",
        ),
        *("a", "a: ", "1", ",", ";", ".", "😀", "\ud83d", "é", "e\u0301", "ß", "İ", "\ufeff", "\0"),
        *("<a>", "</a>", "<", "&", "&a;", "*a", "&a ", "<!--", "{", "}", "[", "]", '"', "\\", "//"),
        *('{"name": "add", "arguments": ', '{"n": 1}', '{"n": []}', "<think>", "n: ", "? "),
    ]
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(PIECES, max_size=8).map("".join))
def test_every_span_lies_in_the_payload_and_every_finding_has_a_group(every_kind, text):
    for each in every_kind:
        input = {"text": f"é😀\n{text}|"}
        batch = each.evaluate_batch([input])
        for finding in batch.results()[0].findings:
            assert finding.group
            assert finding.start is None or 3 <= finding.start <= finding.end <= 3 + len(text)
        assert all(3 <= span.start <= span.end <= 3 + len(text) for span in batch.evidence(0))


@pytest.fixture(scope="module")
def every_kind(rule, with_schema):
    checks = {json.dumps(check): check for check, *_ in CASES}.values()
    middle = {"kind": "extract", "pattern": r"(?s)\n(.*)\|"}
    return [rule(middle, check | {"after": "a"}) for check in (*checks, with_schema(SCHEMA) | YAML)]


def test_what_multiplies_or_is_fetched_is_held_and_what_is_too_deep_is_invalid(rule):
    aliases = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(40))
    assert told(rule(YAML), aliases)[0] == "aliases-multiply"
    assert told(rule(YAML), "&a [*a]")[0] == "unknown-alias"
    nested = [f'<!ENTITY e{n + 1} "{f"&e{n};" * 9}">' for n in range(40)]
    for declared, uses, code in [
        ('<!ENTITY e0 "x">' + "".join(nested), "&e40;", "entities-multiply"),
        ("".join(nested[::-1]) + '<!ENTITY e0 "x">', "&e40;", "entities-multiply"),
        (f'<!ENTITY e "{"x" * 50_000}">', "&e;" * 50_000, "entities-multiply"),
        ('<!ENTITY e SYSTEM "other.xml">', "&e;", "external-entity"),
    ]:
        assert told(rule(XML), f"<!DOCTYPE a [{declared}]><a>{uses}</a>")[0] == code
    for check, opener in ((YAML, "["), (XML, "<a>"), (CALL, "["), (equals([], "json"), "[")):
        assert rule(check).evaluate({"text": opener * 300 + "]" * 300}).cause.code == "r.a.too-deep"


def test_runaway_patterns_meet_the_time_limit(rule, monkeypatch):
    monkeypatch.setattr(run, "Budget", lambda: Budget(0.02))
    extract = {"kind": "extract", "pattern": "(a|a)+$"}
    for check in (extract, extract | {"which": "last"}, count("matches", max=1, pattern="(a|a)+$")):
        assert rule(check).evaluate({"text": "a" * 60 + "!"}).cause.code == "time-limit"


def test_when_skips_a_check_and_what_it_reads_is_input(rule):
    made = rule(
        {"kind": "json", "when": "meta.format == 'json'", "title": "Is JSON"},
        XML | {"when": "contains(tags || `[]`, 'xml')"},
    )
    assert [field.name for field in made.fields] == ["text", "meta.format", "tags"]
    inputs = [{"meta.format": "json"}, {"tags": ["xml"]}, {}, {"tags": 1}]
    results = made.evaluate_batch([each | {"text": "1"} for each in inputs]).results()
    assert [[check.status for check in each.checks] for each in results] == [
        ["pass", "skipped"],
        ["skipped", "fail"],
        ["skipped", "skipped"],
        [],
    ]
    codes = [each.cause and each.cause.code for each in results]
    assert codes == [None, "r.b.wrong-start", "nothing-checked", "r.b.when-unusable"]
    assert results[0].checks[0].title == "Is JSON"
    assert made.evaluate({"text": "", "meta.format": "json"}).cause.title == "Is JSON: Empty text"


def test_a_record_supplies_limits_schemas_and_values(rule):
    def codes(check, text, *values):
        made = rebuild(rule(check).definition())
        causes = (made.evaluate({"text": text, "x": value}).cause for value in values)
        return [cause and cause.code.split(".")[2] for cause in causes]

    limit = count("words", min=1, **{"max-from": "x"})
    assert codes(limit, "a b", 2, " 2.0", 1, None, "few") == [
        *(None, None, "too-many", "no-max", "bad-max")
    ]
    schema = {"kind": "json", "schema-from": "x"}
    assert codes(schema, "{}", {}, json.dumps(SCHEMA), {"$ref": "s.json"}) == [
        *(None, "schema", "bad-schema")
    ]
    number = {"kind": "equals", "value-from": "x", "as": "number"}
    assert codes(number, "5", 5, "6", "five") == [None, "other-number", "unusable-value"]
    assert "r.a.unusable-value" in rule(number).needs_repair


def test_calls_are_found_as_each_provider_writes_them():
    def messages(n):
        function = {"name": "add", "arguments": json.dumps({"n": n})}
        yield {"role": "assistant", "tool_calls": [{"type": "function", "function": function}]}
        yield {
            "role": "assistant",
            "content": [{"type": "tool_use", "name": "add", "input": {"n": n}}],
        }
        yield {"role": "model", "parts": [{"functionCall": {"name": "add", "args": {"n": n}}}]}
        yield [{"role": "user", "content": "Add"}, {"type": "function_call", **function}]

    for n, outcome in ((1, "clear"), ("one", "held")):
        for message in messages(n):
            result = find("tool-call").evaluate({"message": message, "tools": TOOLS})
            assert result.outcome == outcome, message


def test_a_boolean_status_is_told_from_its_text(rule):
    status = {"kind": "status", "values": ["true"]}
    assert "the boolean true, not text" in rule(status).evaluate({"text": True}).cause.message
    assert rule(status | {"as-text": True}).evaluate({"text": True}).outcome == "clear"


def test_a_pasted_rule_file_is_read_or_its_odd_character_is_named(tmp_path):
    path = tmp_path / "r.toml"
    clean = (
        'name = "Mr. Ö’s rule"\n[[check]]\nname = "No: a"\nkind = "phrase"\nphrases = ["\xa0"]\n'
    )
    path.write_text(clean, "utf-8")
    definition = find(str(path)).definition()
    for text in (clean.replace(" =", "\xa0="), f"```toml\n{clean}```\n", clean.replace("\n", "\r")):
        path.write_bytes(text.encode())
        assert find(str(path)).definition() == definition
    for text, words in (("name = “r”", "Line 1 .*U\\+201C"), (f"So:\n```\n{clean}", "code fence")):
        path.write_bytes(text.encode())
        with pytest.raises(ReviewerError, match=words):
            find(str(path))


def test_a_strict_limit_is_told_as_it_was_given(rule):
    for limit in ({"under": 2}, {"under-from": "n"}):
        cause = rule(count("words", **limit)).evaluate({"text": "a b", "n": "2"}).cause
        assert cause.message.startswith("Expected under 2 words; found 2.")
    for limits in ({"under": 0}, {"under": 3, "max": 2}, {"over": 2, "under": 3}):
        with pytest.raises(ReviewerError, match=r"under|over"):
            rule(count("words", **limits))


@pytest.mark.parametrize("rest", ["", "\na,b,c\n1,2,3", "\n\na,b\n1,2"])
@pytest.mark.parametrize("prose", ["Here is the data:", "Sure, here it is."])
def test_prose_is_not_called_a_csv_header(prose, rest):
    cause = find("csv-answer").evaluate({"text": prose + rest}).cause
    assert cause.message.startswith(f"Expected a header; found what reads as prose, “{prose}”")
    assert (cause.start, cause.end) == (0, len(prose))


def test_further_faults_are_named_by_their_titles(rule):
    cause = rule(XML, count("words", max=0, title="Silent")).evaluate({"text": "a"}).cause
    assert cause.message.endswith("Also held by “Silent”.")
