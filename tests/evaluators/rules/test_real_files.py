"""The example rules, through the command line, on files that other tools wrote."""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


def check(file, rule, *options):
    rule_file = ROOT / f"resources/rules/{rule}.toml"
    command = ["-m", "reviewer", "check", file, "-e", rule_file, "--format", "jsonl", *options]
    done = subprocess.run([sys.executable, *command], cwd=ROOT, capture_output=True)
    assert done.returncode < 2, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize(
    ("rule", "published_as", "cases"),
    [
        ("no-comma", "punctuation:no_comma", 132),
        ("keywords", "keywords:existence", 78),
        ("forbidden-words", "keywords:forbidden_words", 98),
        ("json-answer", "detectable_format:json_format", 34),
    ],
)
def test_all_published_ifeval_verdicts_are_reproduced(shared, rule, published_as, cases):
    items = check(shared / "real/ifeval/verdicts.jsonl", rule)
    pairs = [
        (item["outcome"], "clear" if record["published_pass"] else "held")
        for item in items
        if (record := json.loads(item["raw"]))["check"] == published_as
    ]
    assert (len(items), len(pairs)) == (342, cases)
    assert [ours for ours, _ in pairs] == [published for _, published in pairs]


@pytest.mark.parametrize(
    ("maker", "key"), [("openai", "status"), ("anthropic", "processing_status")]
)
def test_one_status_rule_interprets_both_providers(shared, maker, key):
    items = check(shared / f"real/curator/{maker}_status_responses.jsonl", "batch-status")
    assert [item["outcome"] for item in items] == ["clear"] * 10
    for item in items:
        assert item["output"]["status"]["state"] == json.loads(item["raw"])[key]


def test_a_status_that_the_rule_does_not_list_is_unresolved(tmp_path):
    (tmp_path / "s.jsonl").write_text('{"status": "paused", "note": "completed"}\n')
    [item] = check(tmp_path / "s.jsonl", "batch-status")
    assert (item["outcome"], item["output"]["status"]["state"]) == ("held", "unresolved")


@pytest.mark.parametrize(
    ("model", "held_by_wrapper", "held_by_payload", "clear"),
    [("gemini-pro", 42, 5, 9), ("gpt4", 53, 0, 0)],
)
def test_wrapper_and_payload_are_reported_separately(
    shared, model, held_by_wrapper, held_by_payload, clear
):
    items = check(shared / f"real/fofo/{model}_fenced.json", "csv-answer", "--map", "text=output")
    found = Counter(tuple(part["ok"] for part in item["output"].values()) for item in items)
    assert found == Counter(
        {(False, None): held_by_wrapper, (True, False): held_by_payload, (True, True): clear}
    )
