import json
import random

import pytest

from reviewer.evaluators import find
from tests.support import cli, write_records

CITY = {"required": ["city"], "properties": {"city": {"type": "string"}}}


def evaluate(output, *assertions, **variables):
    input = {"output": output, "assert": list(assertions), "vars": variables}
    return find("assertions").evaluate(input)


def checked(*arguments):
    ran = cli("check", *arguments, "-e", "assertions", "--format", "jsonl", status=None)
    return [json.loads(line) for line in ran.data.splitlines()]


def results(item):
    return [(check["name"], check["result"]) for check in item["checks"]]


def test_every_published_verdict(shared):
    items = checked(shared / "work/promptfoo/verdicts.jsonl")
    published = ["pass" if json.loads(item["raw"])["pass"] else "fail" for item in items]
    assert len(published) == 1022
    assert [item["checks"][0]["result"] for item in items] == published
    titles = {}
    for finding in (each for item in items for each in item["findings"]):
        assert finding["group"]
        assert titles.setdefault(finding["code"], finding["title"]) == finding["title"]


def test_a_results_file(shared):
    polite = ("not-icontains", "pass")
    assert list(map(results, checked(shared / "work/promptfoo/results.json"))) == [
        [polite, ("contains", "pass")],
        [polite, ("contains", "fail"), ("regex", "fail")],
        [polite, ("is-json", "fail")],
        [("not-icontains", "fail")],
        [polite, ("javascript", "not-run")],
    ]


@pytest.mark.parametrize(
    ("type", "value", "passing", "failing", "marked"),
    [
        ("contains", "Paris", "in Paris", "in paris", "paris"),
        ("contains", 1.50, "1.5", "", None),
        ("icontains", "straße", "STRAßE", "a Street", None),
        ("not-icontains", "sorry", "fine", "İİ Sorry!", "Sorry"),
        ("contains-all", '"a, \\"b""", c,', 'c a, "b"', "c", None),
        ("not-contains-any", ["x", 7], "a", "a 7 x", "7"),
        ("equals", "", "", " ", " "),
        ("equals", True, "true", "yes", "yes"),
        ("equals", {"a": [1]}, '{"a": 0, "a": [1.0]}', '{"a": [true]}', "true"),
        ("not-regex", r"\d+$", "a٣", "😀 12", "12"),
        ("regex", "^..$", "😀", "😀😀", None),
        ("is-json", None, '{"a": 1, "a": 2}', "[NaN]", "NaN"),
        ("is-json", "required: [a]", '{"a": 1}', "{}", "{"),
        (
            "is-json",
            {"items": [{"format": "date"}]},
            '["2024-02-29"]',
            '["2023-02-29"]',
            '"2023-02-29"',
        ),
        ("is-json", {"format": "email"}, '"a.b@c-d.org"', '"a@b"', '"a@b"'),
        ("contains-json", None, 'a {b} {"c": "}"}', 'so {"c": 1,}', ","),
        ("contains-json", CITY, '{} {"city": "x"}', 'so {"city": 1}', "1"),
        ("not-contains-json", CITY, "{}", 'so {"city": ""}.', '{"city": ""}'),
        ("word-count", {"max": 2}, "a\x85b c", "a\ufeffb c d", "c"),
        ("word-count", "2", "a b", "a", ""),
        ("levenshtein", "a-b", "a12345b", "a😀😀😀b", "😀😀😀"),
    ],
)
def test_a_failure_is_placed(type, value, passing, failing, marked):
    assertion = {"type": type, "value": value}
    assert evaluate(passing, assertion).outcome == "clear"
    [finding] = evaluate(failing, assertion).findings
    assert finding.code.startswith(f"assertions.{type}.")
    assert (None if finding.start is None else failing[finding.start : finding.end]) == marked


def test_distances_are_those_of_the_textbook_table():
    rng = random.Random(1)
    for _ in range(150):
        one, other = ("".join(rng.choices("abc", k=rng.randrange(9))) for _ in range(2))
        row = list(range(len(other) + 1))
        for char in one:
            above, row = row, [row[0] + 1]
            for at, each in enumerate(other):
                row.append(min(above[at] + (char != each), above[at + 1] + 1, row[at] + 1))
        near = [{"type": "levenshtein", "value": other, "threshold": most} for most in range(9)]
        assert len(evaluate(one, *near).findings) == row[-1]


@pytest.mark.parametrize(
    "assertion",
    [
        {"type": "javascript", "value": "true"},
        {"type": "not-llm-rubric", "value": "is kind"},
        {"type": "assert-set", "assert": []},
        {"$ref": "#/assertionTemplates/a"},
        {"type": "contains", "value": "a", "transform": "output.trim()"},
        {"type": "not-contains", "value": "file://words.txt"},
        {"type": "contains-any", "value": ["a", "{{ path }}"]},
        {"type": "not-contains", "value": "{{ path | upper }}"},
        {"type": "not-contains", "value": "{% if x %}b{% endif %}"},
        {"type": "not-equals", "value": "{{ unknown }}"},
        {"type": "not-is-json", "value": {"format": "iri"}},
    ],
)
def test_what_is_not_run_holds_the_case(assertion):
    result = evaluate("a", assertion, {"type": "contains", "value": "a"}, path="file://a.py")
    assert [check.status for check in result.checks] == ["not-run", "pass"]
    assert (result.outcome, result.cause.code) == ("held", "not-run")


@pytest.mark.parametrize(
    ("type", "value"),
    [
        ("not-regex", "(?i)b"),
        ("not-regex", "(?:a{3000}){3000}"),
        ("not-contains", {"a": 1}),
        ("contains", ""),
        ("contains-all", []),
        ("not-contains-any", '"b'),
        ("not-word-count", {"min": 3, "max": 2}),
        ("not-is-json", {"type": "text"}),
        ("not-is-json", {"$ref": "other.json"}),
    ],
)
def test_a_wrong_assertion_is_a_fault_of_the_key(type, value):
    assert (
        evaluate("a", {"type": type, "value": value}).cause.code in find("assertions").needs_repair
    )


def test_expected_columns(tmp_path):
    (tmp_path / "tests.csv").write_text(
        "city,output,__expected1,__expected2,__config:__expected2:threshold\n"
        '"Paris, TX",Paris,"contains-any: {{city}}, Lyon",Paris,\n'
        "Paris,Pariss,levenshtein: Paris,levenshtein: {{city}},1\n"
        "Paris,Note: a,Note: a,fn: true,\n"
        "Paris,{}, is-json ,not-word-count:1,\n"
        "Paris,a,,,\n"
    )
    items = checked(tmp_path / "tests.csv")
    assert list(map(results, items)) == [
        [("contains-any", "fail"), ("equals", "pass")],
        [("levenshtein", "fail"), ("levenshtein", "pass")],
        [("equals", "pass"), ("javascript", "not-run")],
        [("is-json", "pass"), ("not-word-count", "fail")],
        [],
    ]
    assert items[-1]["cause"]["code"] == "nothing-checked"


CONFIG = """
prompts: ["Name a city"]
defaultTest:
  vars: {word: sorry}
  assert: [{type: not-icontains, value: "{{word}}"}]
tests:
  - description: one
    providerOutput: Sorry, 2
    assert: [{type: word-count, value: 2}, {type: contains, value: x, weight: 0}]
  - description: two
    providerOutput: {a: 1}
    assert: [{type: equals, value: {a: 1}}]
  - description: three
    providerOutput: a
    options: {transform: output.trim()}
"""


def test_a_configuration_alone_and_joined_to_answers(tmp_path):
    (tmp_path / "tests.yaml").write_text(CONFIG)
    expected = [
        [("not-icontains", "fail"), ("word-count", "pass"), ("contains", "skipped")],
        [("not-icontains", "pass"), ("equals", "pass")],
        [("not-icontains", "not-run")],
    ]
    assert list(map(results, checked(tmp_path / "tests.yaml"))) == expected
    outputs = {"one": "so sorry", "two": '{"a":1}', "three": "a"}
    answers = [{"description": key, "output": text} for key, text in outputs.items()]
    file = write_records(tmp_path / "answers.jsonl", answers)
    joined = checked(file, "--join", tmp_path / "tests.yaml", "--on", "description")
    assert list(map(results, joined)) == expected
