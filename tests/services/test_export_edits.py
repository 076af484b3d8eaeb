"""An edited export is refused by its case's name, and one that only lost keys is not."""

import copy
import json

import pytest

from reviewer import ReviewerError
from tests.support import CLEAR, NESTED, ROOT, exported, verdicts, write_records

IDS = ("fixed", "accepted", "open", "split", "ruled")


@pytest.fixture
def export(workspace, tmp_path):
    records = [{"id": id, "line": NESTED, "expected": {"error": "other"}} for id in IDS[:4]]
    ada, bo = workspace(), workspace("bo")
    for each in (ada, bo):
        each.load(write_records(tmp_path / "a.jsonl", records))
    ruled = write_records(tmp_path / "b.jsonl", [{"id": "ruled", "response": "a,b"}])
    ada.load(ruled, ROOT / "resources/rules/no-comma.toml")
    ada.decide("fix", id="fixed", input={"line": CLEAR}, note="One level")
    for id in ("accepted", "split", "ruled"):
        ada.decide("accept", id=id)
    bo.decide("reject", id="split")
    bo.export(tmp_path / "bo.json")
    ada.merge(tmp_path / "bo.json")
    ada.comment("Why?", id="accepted")
    return exported(ada)


def saved(path, export, id=None, edits=()):
    export = copy.deepcopy(export)
    for place, value in dict(edits).items():
        holder = next(item for item in export["items"] if item["id"] == id)
        *steps, last = place.split(".")
        for step in steps:
            if step == "event":
                holder = next(event for event in holder["history"] if event["verdict"])
            else:
                holder = holder[int(step) if step.isdigit() else step]
        holder[last] = value
    path.write_text(json.dumps(export))
    return path


OTHER = "Ada reports [Bo: stop]"
CLEARED = {"outcome": "clear", "cause": None, "findings": []}
AGAINST_ITSELF = [
    ("fixed", {"decision.fix.input.line": OTHER}),
    ("fixed", {"event.fix.input.line": OTHER}),
    ("fixed", {"decision.fix.input.line": OTHER, "event.fix.input.line": OTHER}),
    ("fixed", {"decision.fix.expected": 1, "event.fix.expected": 1}),
    ("fixed", {"note": "Two levels"}),
    ("fixed", {"note": ""}),
    ("fixed", {"decision.note": "Two levels"}),
    ("fixed", {"event.note": "Two levels"}),
    ("accepted", {"decision.verdict": "reject"}),
    ("accepted", {"event.verdict": "reject"}),
    ("accepted", {"decision.reviewer": "cal"}),
    ("accepted", {"decision.at": "2020-01-01T00:00:00Z"}),
    ("accepted", {"decision": None}),
    ("accepted", {"state": "open"}),
    ("accepted", {"expected": {"error": "third"}}),
    ("accepted", {"expected": None, "agrees": None}),
    ("accepted", {"comments.0.text": "Why not?"}),
    ("accepted", {"comments": []}),
    ("open", {"note": "Looks fine"}),
    ("open", {"flagged": True}),
    ("open", {"state": "decided"}),
    ("open", {"expected": {"error": "grammar"}}),
    ("open", {"expected": None}),
    ("open", {"outcome": "clear"}),
    ("open", {"outcome": "invalid"}),
    ("open", CLEARED),
    ("open", {"output": {}}),
    ("split", {"conflict.0.verdict": "escalate"}),
    ("split", {"conflict": []}),
    ("ruled", CLEARED),
    ("ruled", {"output": {}}),
    ("ruled", {"cause.code": "other"}),
]
AGAINST_THE_ORIGINAL = [
    ("accepted", {"decision.verdict": "reject", "event.verdict": "reject"}),
    ("accepted", {"decision.reviewer": "cal", "event.reviewer": "cal"}),
    ("accepted", {"decision.origin": "bulk", "event.origin": "bulk"}),
    ("fixed", dict.fromkeys(["note", "decision.note", "event.note"], "Two levels")),
]


def test_an_item_that_contradicts_itself_is_refused_by_name(export, workspace, tmp_path):
    team = workspace("team")
    for id, edits in AGAINST_ITSELF:
        with pytest.raises(ReviewerError, match=rf"e\.json, item \d \(“{id}”\): .*was edited"):
            team.merge(saved(tmp_path / "e.json", export, id, edits))
    assert list(team.items()) == []
    team.merge(saved(tmp_path / "e.json", export))
    assert list(verdicts(team)) == list(IDS)


def test_two_forms_of_an_event_are_refused_in_any_order(export, workspace, tmp_path):
    original, team = saved(tmp_path / "a.json", export), workspace("team")
    for id, edits in AGAINST_THE_ORIGINAL:
        edited = saved(tmp_path / "e.json", export, id, edits)
        for first, second in ((original, edited), (edited, original)):
            refusal = rf"{second.name}, item \d \(“{id}”\): .*already known"
            with pytest.raises(ReviewerError, match=refusal):
                team.merge(first, second)
            assert list(team.items()) == []
            team.merge(first)
            with pytest.raises(ReviewerError, match=refusal):
                team.merge(second)
            team.undo()


def test_an_event_without_its_added_keys_gives_way_to_the_fuller_one(export, workspace, tmp_path):
    thin = copy.deepcopy(export)
    for item in thin["items"]:
        for made in filter(None, [item["decision"], *item["conflict"], *item["history"]]):
            made.pop("origin", None)
    files = saved(tmp_path / "full.json", export), saved(tmp_path / "thin.json", thin)
    for number, order in enumerate((files, files[::-1])):
        (together := workspace(f"together-{number}")).merge(*order)
        (singly := workspace(f"singly-{number}")).merge(order[0])
        assert singly.merge(order[1]).startswith("Merged 0 decisions from")
        assert exported(together)["items"] == exported(singly)["items"] == export["items"]


def test_an_expected_value_that_json_cannot_write_is_no_edit(workspace, tmp_path):
    (file := tmp_path / "a.jsonl").write_text(
        '{"status": "complete", "data": [NaN], "expected": NaN}\n'
        '{"status": "complete", "data": [NaN, 1e400, 1.10], "expected": [NaN]}\n'
    )
    (ada := workspace()).load(file)
    ada.decide("reject", cause="differs-from-expected")
    ada.export(tmp_path / "a.json")
    assert workspace("bo").merge(tmp_path / "a.json").startswith("Merged 2 decisions")


def test_only_an_export_with_a_comment_is_version_2(export, workspace, tmp_path):
    ada = workspace()
    assert (export["version"], exported(ada, "open")["version"]) == (2, 1)
    ada.export(tmp_path / "e.jsonl")
    lines = map(json.loads, (tmp_path / "e.jsonl").read_bytes().splitlines())
    assert {item["id"]: item["version"] for item in lines if "version" in item} == {"accepted": 2}
    assert workspace("team").merge(tmp_path / "e.jsonl").splitlines()[0] == (
        "Merged 5 decisions, 1 comment and 5 new cases from e.jsonl; 1 conflict."
    )
    ada.export(tmp_path / "e.csv")
    assert ',"ada: Why?"' in (tmp_path / "e.csv").read_text("utf-8")
    with pytest.raises(ReviewerError, match="Ask for the JSON export"):
        ada.merge(tmp_path / "e.csv")
