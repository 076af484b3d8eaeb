import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewer.evaluators import find
from reviewer.evaluators.ifeval.instructions import INSTRUCTIONS
from tests.support import cli

IDS = {id.partition(":")[2]: id for id in INSTRUCTIONS}
ARGUMENTS = {
    **dict.fromkeys(("keywords", "forbidden_words"), ("cat", "C++")),
    **dict.fromkeys(("relation", "let_relation"), "less than"),
    **dict.fromkeys(("frequency", "let_frequency", "num_words", "num_paragraphs"), 2),
    **dict.fromkeys(("nth_paragraph", "num_bullets", "num_highlights", "num_sections"), 2.0),
    **dict.fromkeys(("keyword", "first_word", "prompt_to_repeat", "end_phrase"), " Cat "),
    "letter": "i",
    "num_placeholders": 2,
    "postscript_marker": "P.S.",
    "section_spliter": "Day",
}
ARGUMENTS = json.loads(json.dumps(ARGUMENTS))


def evaluate(response, *ids, arguments=ARGUMENTS):
    input = {"response": response, "instruction_id_list": [*ids], "kwargs": [arguments] * len(ids)}
    return find("ifeval").evaluate(input)


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def test_every_reproducible_verdict(shared):
    work = shared / "work" / "ifeval"
    join = ("--join", work / "prompts.jsonl", "--on", "prompt")
    items = lines(cli("check", work / "answers", "-e", "ifeval", *join, "--format", "jsonl").data)
    keys = {row["prompt"]: row["key"] for row in lines((work / "prompts.jsonl").read_bytes())}
    published = lines((work / "published.jsonl").read_bytes())
    passed = {(row["model"], row["key"]): row["passed"] for row in published}
    agreements = []
    for item in items:
        model = item["source"]["file"].rpartition("/")[2].removesuffix(".jsonl")
        key = keys[json.loads(item["raw"])["prompt"]]
        for check, verdict in zip(item["checks"], passed[model, key], strict=True):
            is_wrong = key in (1122, 1129) and check["name"].endswith("letter_frequency")
            if check["result"] != "not-run" and not is_wrong:
                agreements.append((check["result"] == "pass") == verdict)
    assert agreements == [True] * 1320


@pytest.mark.parametrize(
    ("kind", "passing", "failing", "marked"),
    [
        ("existence", "CATS c++", "dog", None),
        ("forbidden_words", "cats _cat_", "a Cat.", "Cat"),
        ("frequency", "cat", "cat CATS", "CAT"),
        ("letter_frequency", "iı", "iI", "I"),
        ("number_words", "a_b!", "it's", "s"),
        ("number_paragraphs", "*** a *** b ***", "a *** *** b", "***"),
        ("two_responses", "a******b", "a ****** a", "a"),
        ("nth_paragraph_first_word", 'a\n\n"CAT, b', "a\n\nCats b", "Cats"),
        ("number_placeholders", "[a] [[]", "[a] [b\n]", ""),
        ("postscript", "p. s. a", "none", None),
        ("number_bullet_lists", " * a\n**b**\n---", "- a\n- b\n* c", "* c"),
        ("number_highlighted_sections", "*a* **b**", "*a* * *", ""),
        ("multiple_sections", "Day 1 Day2", "Day 1 day 2", ""),
        ("constrained_response", "So. My answer is no.", "Certainly", None),
        ("json_format", ' ```JSON\n{"a": NaN}', "```json\n[1,]\n```", ","),
        ("title", "a <<b>>", "<< >>", "<<"),
        ("quotation", ' "a" ', '"a".', "."),
        ("no_comma", "a，b", "a, b,", ","),
    ],
)
def test_a_failure_is_placed(kind, passing, failing, marked):
    assert evaluate(passing, IDS[kind]).outcome == "clear"
    [finding] = evaluate(failing, IDS[kind]).findings
    assert (None if finding.start is None else failing[finding.start : finding.end]) == marked


def test_the_edges_are_trimmed_and_in_any_case():
    edges = IDS["repeat_prompt"], IDS["end_checker"]
    assert evaluate(' CAT and cat" ', *edges).outcome == "clear"
    assert len(evaluate("a cat.", *edges).findings) == 2


PIECES = [
    "*",
    "***",
    "\n",
    "\n\n",
    " ",
    "- ",
    "<<",
    ">>",
    '"',
    "İ",
    "cat",
    "😀",
    "```",
    "[",
    "p.s.",
]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_every_span_lies_in_the_response(response):
    result = evaluate(response, *INSTRUCTIONS)
    assert len(result.checks) == 20
    for finding in result.findings:
        assert finding.group
        assert finding.start is None or 0 <= finding.start <= finding.end <= len(response)


@pytest.mark.parametrize("response", [None, " \n"])
def test_a_blank_response_fails_all_that_is_run(response):
    ids = "en:punctuation:no_comma", "ja:punctuation:no_comma", "change_case:english_capital"
    checks = evaluate(response, *ids).checks
    assert [(each.name, each.status) for each in checks] == list(
        zip(ids, ["fail", "not-run", "not-run"], strict=True)
    )


def test_a_record_that_lacks_something_is_never_clear():
    ifeval = find("ifeval")
    assert evaluate("a", IDS["number_words"], arguments={}).cause.code in ifeval.needs_repair
    ids = {"instruction_id_list": [IDS["no_comma"]]}
    for input in ({"response": "a"}, ids, {"response": "a", "kwargs": [], **ids}):
        assert ifeval.evaluate(input).outcome == "invalid"
