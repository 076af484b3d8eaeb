import json

from tests.support import CLEAR, NESTED, ROOT, WORKED, cli, write_records

GO = {"reporter": "Ada", "quotedSpeaker": "Bo", "quotedText": "go", "reporterRequest": False}


def reviewed(tmp_path, records, decisions, *reading):
    workspace = "-w", tmp_path / "a.review"
    cli("import", write_records(tmp_path / "a.jsonl", records), *workspace, *reading)
    for id, (verdict, *more) in decisions.items():
        cli("decide", verdict, *workspace, "--id", id, *more)
    file = tmp_path / "fixtures.jsonl"
    said = cli("export", *workspace, "--format", "cases", "-o", file).err
    return file, [json.loads(line) for line in file.read_bytes().splitlines()], said


def test_each_verdict_gives_its_fixture_and_check_passes(tmp_path):
    ids = "rejected", "fixed", "accepted", "escalated", "open"
    records = [{"id": id, "line": NESTED, "expected": {"error": "grammar"}} for id in ids]
    records += [{"id": "stale", "line": CLEAR, "expected": {}}, {"id": "invalid"}, {"id": "mended"}]
    fix = "fix", "--input", json.dumps({"line": CLEAR})
    decisions = {
        "rejected": ["reject"],
        "accepted": ["accept"],
        "escalated": ["escalate"],
        "fixed": fix,
        "mended": fix,
        "invalid": ["reject"],
        "stale": ["fix", "--expected", json.dumps(GO)],
    }
    file, fixtures, said = reviewed(tmp_path, records, decisions)
    assert [(each["id"], each["input"]["line"], each["expected"]) for each in fixtures] == [
        ("rejected", NESTED, {"error": "grammar"}),
        *((id, CLEAR, GO) for id in ("fixed", "stale", "mended")),
    ]
    assert (
        "4 cases to fixtures.jsonl, without 1 accepted, 1 escalated, 1 open and 1 invalid" in said
    )
    assert "4 agree, 0 differ" in cli("check", file).out


def test_a_rejected_case_that_differs_keeps_failing(tmp_path):
    records = [{"id": "a", "line": NESTED, "expected": GO}]
    file, _, _ = reviewed(tmp_path, records, {"a": ["reject"]})
    assert "0 agree, 1 differ" in cli("check", file, status=1).out


def test_evaluators_can_be_mixed(tmp_path):
    records = [json.loads(line) for line in WORKED.read_bytes().splitlines()]
    records.append({"id": "empty", "evaluator": "required-phrase", "term": "", "draft": "\ud83d"})
    held = "nested-unrecognised", "case-variant", "trailing-note", "no-status", "empty"
    file, _, _ = reviewed(tmp_path, records, {id: ["reject"] for id in held})
    assert "5 agree, 0 differ" in cli("check", file).out


def test_fixtures_of_a_rule_with_paths_need_only_the_rule(tmp_path):
    rule = ROOT / "tests/samples/v1/rule.toml"
    fields = {"key": {"terms": ["ink"]}, "ticket": "OPS-4", "status": "open", "table": "a"}
    records = [{"id": "a", "reply": "[]", **fields}]
    reading = "-e", rule, "--map", "text=reply"
    file, _, _ = reviewed(tmp_path, records, {"a": ["reject"]}, *reading)
    assert "1 agree, 0 differ" in cli("check", file, "-e", rule).out
