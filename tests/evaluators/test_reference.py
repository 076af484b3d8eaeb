"""The built-in evaluators against their worked cases, references and planted faults."""

import json
import shutil
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from reviewer.evaluators import BUILT_IN
from reviewer.model.jsonvalue import same

EXAMPLES = Path(__file__).resolve().parents[2] / "resources" / "examples"


def records(data):
    return [json.loads(line) for line in data.splitlines()]


def example(name):
    return records((EXAMPLES / f"{name}.jsonl").read_bytes())


def make_cases(shared, *arguments):
    return subprocess.check_output([sys.executable, shared / "tools/make_cases.py", *arguments])


def test_the_worked_cases_agree_and_five_are_held():
    cases, queued = example("worked-cases"), {}
    for case in cases:
        result = BUILT_IN[case["evaluator"]].evaluate(case["input"])
        assert same(result.output, case["expected"]), case["id"]
        if result.outcome != "clear":
            queued[case["id"]] = (result.outcome, result.cause.code)
    assert len(cases) == 12
    assert queued == {
        "nested-unrecognised": ("held", "nested-brackets"),
        "case-variant": ("held", "phrase-letter-case"),
        "synonym-only": ("held", "phrase-absent"),
        "trailing-note": ("held", "text-after-fence"),
        "no-status": ("held", "absent-status"),
    }


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_worked_cases_are_those_of_the_rule_sheet(shared, name):
    sheet = (shared / "rules" / f"{name}.txt").read_text(encoding="utf-8")
    cases, _ = json.JSONDecoder().raw_decode(sheet.partition("const cases = ")[2])
    bundled = [case for case in example("worked-cases") if case["evaluator"] == name]
    assert bundled == [case | {"evaluator": name} for case in cases]


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_bundled_batch_has_a_varied_queue(name):
    cases = example(name)
    results = [BUILT_IN[name].evaluate(case["input"]) for case in cases]
    causes = Counter(result.cause.code for result in results if result.outcome == "held")
    agrees = Counter(
        same(case["expected"], result.output)
        for case, result in zip(cases, results, strict=True)
        if "expected" in case
    )
    assert 0.15 <= causes.total() / len(cases) <= 0.25
    assert len(causes) >= 4
    assert 0 < agrees[False] < agrees[True] / 10


@pytest.mark.parametrize("name", BUILT_IN)
def test_outputs_equal_the_reference_at_the_edges(shared, tmp_path, name):
    if not shutil.which("node"):
        pytest.skip("needs Node.js")
    path = tmp_path / "edges.jsonl"
    path.write_bytes(make_cases(shared, name, "5000", "--edges", "--seed", "7"))
    answers = records(subprocess.check_output(["node", shared / "tools/oracle.mjs", name, path]))
    assert len(answers) == 5000
    for case, answer in zip(records(path.read_bytes()), answers, strict=True):
        assert same(BUILT_IN[name].evaluate(case["input"]).output, answer["output"]), case


def test_no_cause_mixes_planted_faults_and_few_decisions_clear_the_queues(shared):
    planted = defaultdict(set)
    for name, evaluator in BUILT_IN.items():
        for case in records(make_cases(shared, name, "10000")):
            cause = evaluator.evaluate(case["input"]).cause
            assert (cause is None) == (case["planted"] is None), case
            if cause:
                planted[cause.code].add((name, case["planted"]))
    assert {code: faults for code, faults in planted.items() if len(faults) > 1} == {}
    assert len(planted) <= 24


@pytest.mark.parametrize(
    ("file", "counts"),
    [
        (
            "gemini-pro_fenced.json",
            {None: 14, "other-fence-label": 38, "unclosed-fence": 3, "text-after-fence": 1},
        ),
        ("gpt4_fenced.json", {"other-fence-label": 45, "text-before-fence": 8}),
    ],
)
def test_causes_of_real_answers(shared, file, counts):
    answers = json.loads((shared / "real/fofo" / file).read_bytes())
    results = [BUILT_IN["csv-fence"].evaluate({"text": answer["output"]}) for answer in answers]
    assert Counter(result.cause and result.cause.code for result in results) == counts
