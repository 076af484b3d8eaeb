"""The bundled rules by name, and rule files on published verdicts."""

import json
from pathlib import Path

import reviewer
from reviewer.evaluators import find, installed, plugins
from reviewer.evaluators.rules.build import build

FAULTS = Path(__file__).parent / "faults"


def records(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def groups(path, rule):
    """By id, the group of each case's first finding, or None for a clear one."""
    evaluator = find(rule) if isinstance(rule, str) else rule
    found = {}
    for record in records(path):
        input = record | {f"args.{key}": each for key, each in record.get("args", {}).items()}
        found[record["id"]] = next(
            (each.group for each in evaluator.evaluate(input).findings), None
        )
    return found


def test_backticks_in_a_json_string_are_text():
    assert set(groups(FAULTS / "backticks-in-json.jsonl", "json-answer").values()) == {None}


def test_what_is_not_json_is_told_apart():
    assert list(groups(FAULTS / "not-json.jsonl", "json-answer").values()) == [
        *["reasoning block"] * 3,
        *("prose before the data", "prose alone", "markup"),
    ]


def test_what_is_not_csv_is_held():
    assert groups(FAULTS / "not-csv.jsonl", "csv-answer") == {
        "space-quote": "space before a quote",
        "all-quoted": None,
        "refusal": "prose alone",
        "semicolon": "semicolons between cells",
        "mdtable": "Markdown table",
        "json": "JSON",
        "empty": "empty",
    }
    assert find("csv-answer").evaluate({"text": "Sorry, I cannot."}).outcome == "held"


def test_sentences_with_a_comma_each_are_no_table():
    rule = find("csv-answer")
    refusal = rule.evaluate({"text": "Sorry, I cannot do that.\nHowever, I can explain it."})
    assert (refusal.outcome, refusal.cause.group) == ("held", "prose alone")
    assert rule.evaluate({"text": "id,remark\n1,It came late."}).outcome == "clear"
    assert rule.evaluate({"text": "name,Order no.\nAda,7"}).outcome == "clear"


def test_forbidden_words_are_found_in_unspaced_scripts_and_as_look_alikes():
    assert all(groups(FAULTS / "unspaced-scripts.jsonl", "forbidden-words").values())
    [check] = find("forbidden-words").definition()["options"]["check"]
    loose = build({"name": "r", "check": [check | {"look-alikes": True}]}, "r")
    assert all(groups(FAULTS / "look-alikes.jsonl", loose).values())


def test_every_published_japanese_violation_is_held(shared):
    path = shared / "work/ifeval/ja-forbidden.jsonl"
    held = {id for id, group in groups(path, "forbidden-words").items() if group}
    published = {record["id"] for record in records(path) if not record["published_pass"]}
    assert (len(published), len(published - held), len(held - published)) == (48, 0, 4)


def test_extract_and_equals_give_every_gsm8k_verdict(shared, rule):
    last = {"kind": "extract", "pattern": "A:(.*)", "which": "last"}
    same = {"kind": "equals", "after": "a", "value-after": "b", "as": "number"}
    made = rule(last, last | {"field": "key"}, same)
    verdicts = [
        (made.evaluate({"text": each["solution"], "key": record["ground_truth"]}), each)
        for record in records(shared / "work/gsm8k/solutions.jsonl")
        for each in record.values()
        if isinstance(each, dict)
    ]
    assert len(verdicts) == 600
    assert all((result.outcome == "clear") == each["is_correct"] for result, each in verdicts)


def test_the_final_number_is_taken_whole():
    texts = ["3 and 2 make $1,005.", "So 10-1005", "-1005", "-$1005", "1/1005", "1005 or 7", "None"]
    outcomes = [find("final-number").evaluate({"text": t, "target": 1005}).outcome for t in texts]
    assert outcomes == ["clear", "clear", *["held"] * 5]
    cause = find("final-number").evaluate({"text": "None", "target": 1}).cause
    assert cause.title.startswith("Has a number")
    assert "(?" not in cause.message


def test_a_logs_answer_fills_the_field_that_each_rule_reads(tmp_path):
    path = tmp_path / "batch.jsonl"
    for name, answer in {"json": "[1]", "csv": "a,b\n1,2", "yaml": "a: 1", "xml": "<a/>"}.items():
        bodies = ({"choices": [{"message": {"content": each}}]} for each in (answer, "No."))
        rows = ({"custom_id": str(n), "response": {"body": each}} for n, each in enumerate(bodies))
        path.write_text("\n".join(map(json.dumps, rows)))
        items = list(reviewer.check(path, evaluator=f"{name}-answer"))
        assert [item.outcome for item in items] == ["clear", "held"]
        assert items[0].input == {"response" if name == "json" else "text": answer}


def test_a_plug_in_comes_before_a_bundled_rule_of_its_name(monkeypatch):
    assert installed()[0]["json-answer"] is find("json-answer")
    own = object()
    monkeypatch.setattr(plugins, "names", lambda: ["json-answer"])
    monkeypatch.setattr(plugins, "load", lambda *_, **__: own)
    assert installed()[0]["json-answer"] is find("json-answer") is own
