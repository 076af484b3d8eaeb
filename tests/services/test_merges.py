import json
import re
from itertools import permutations

import pytest

from reviewer import ReviewerError
from reviewer.model.agreement import agreements
from reviewer.model.history import Decision, Verdict
from tests.support import (
    AWKWARD,
    CLEAR,
    NESTED,
    ROOT,
    WORKED,
    assert_sound,
    by_id,
    exported,
    verdicts,
    write_held,
    write_lines,
    write_records,
)


@pytest.fixture
def colleague(workspace, tmp_path):
    """Decides the first cases of one file in a workspace of their own, and exports it."""
    file = write_held(tmp_path / "cases.jsonl", 10)

    def review(name, letters):
        own = workspace(name)
        own.load(file)
        for case, letter in enumerate(letters, 1):
            if verdict := {"a": "accept", "r": "reject"}.get(letter):
                own.decide(verdict, case=case)
        own.export(tmp_path / f"{name}.json")
        return tmp_path / f"{name}.json"

    return review


def test_any_order_and_any_repeat_give_the_same(colleague, workspace):
    exports = colleague("ada", "ar-a"), colleague("bo", "aa"), colleague("cal", "--r")
    results = []
    for number, order in enumerate(permutations(exports)):
        team = workspace(f"team-{number}")
        for export in order:
            team.merge(export)
        assert re.match(r"Merged 0 decisions from .*; 1 conflict\.", team.merge(*order))
        results.append(exported(team)["items"])
    assert results == results[:1] * 6
    assert list(verdicts(team).values())[:5] == ["accept", "conflict", "reject", "accept", "open"]


def test_a_conflict_shows_both_until_someone_settles_it(colleague, workspace, tmp_path):
    exports = colleague("ada", "a"), colleague("bo", "r")
    team = workspace("team")
    team.merge(*exports)
    item = by_id(team, "open")["c0"]
    assert item.decision is None
    assert {(d.reviewer, d.verdict) for d in item.conflict} == {("ada", "accept"), ("bo", "reject")}
    team.decide("escalate", id="c0")
    team.merge(*exports)
    team.export(tmp_path / "settled.json")
    workspace("bo").merge(tmp_path / "settled.json")
    assert verdicts(team)["c0"] == verdicts(workspace("bo"))["c0"] == "escalate"


def test_different_fixes_conflict(colleague, workspace, tmp_path):
    for name in ("ada", "bo"):
        colleague(name, "")
        workspace(name).decide("fix", id="c0", input={"line": f"Ada reports [Bo: {name}]"})
        workspace(name).decide("fix", id="c1", input={"line": CLEAR})
    workspace("bo").export(tmp_path / "bo.json")
    assert workspace("ada").merge(tmp_path / "bo.json").splitlines() == [
        "Merged 2 decisions from bo.json; 1 conflict.",
        "ada and bo agree on 1 of 2 cases that both decided (50%); Cohen's kappa 0.33.",
    ]
    assert verdicts(workspace("ada"))["c0"] == "conflict"


def test_agreement_counts_the_cases_that_both_decided(colleague, workspace):
    # Observed 6/8, by chance (5*5 + 3*3)/64, so kappa is (48 - 34) / (64 - 34).
    said = workspace("team").merge(colleague("ada", "aaaaarrra-"), colleague("bo", "aaaarrra-r"))
    assert said.splitlines() == [
        "Merged 18 decisions and 10 new cases from ada.json and bo.json; 2 conflicts.",
        "ada and bo agree on 6 of 8 cases that both decided (75%); Cohen's kappa 0.47.",
    ]


@pytest.mark.parametrize(
    ("pairs", "kappa"), [("aa rr", 1), ("ar ra", -1), ("aa ar", 0), ("aa aa", None)]
)
def test_kappa_at_its_extremes(pairs, kappa):
    def decision(name, letter):
        return Decision(Verdict.ACCEPT if letter == "a" else Verdict.REJECT, None, "", name, "")

    [agreement] = agreements([*map(decision, ("ada", "bo"), pair)] for pair in pairs.split())
    assert agreement.kappa == kappa


def test_a_merge_is_one_undo_step(colleague, workspace, tmp_path):
    exports = colleague("ada", "aa"), colleague("bo", "r-r")
    team = workspace("team")
    team.load(write_held(tmp_path / "first-two.jsonl", 2))
    team.decide("reject", id="c1")
    before = exported(team)["items"]
    team.merge(*exports)
    after = exported(team)["items"]
    assert (len(before), len(after)) == (2, 10)
    assert team.undo() == "Undid “Merged ada.json and bo.json”."
    assert exported(team)["items"] == before
    team.redo()
    # A case number is never given out twice.
    assert [i | {"case": 0} for i in exported(team)["items"]] == [i | {"case": 0} for i in after]
    assert_sound(team.path)


def test_an_old_export_does_not_revive_an_undone_verdict(colleague, workspace):
    old = colleague("ada", "a")
    workspace("ada").undo()
    workspace("ada").merge(old)
    assert verdicts(workspace("ada"))["c0"] == "open"


def test_opening_the_file_takes_the_place_of_merged_cases(colleague, workspace, tmp_path):
    team = workspace("team")
    team.merge(colleague("ada", "a"))
    team.load(tmp_path / "cases.jsonl")
    assert [item.state for item in team.items()] == ["decided"] + ["open"] * 9
    assert_sound(team.path)


def test_parts_share_out_the_queue_and_come_back_whole(colleague, workspace, tmp_path):
    colleague("lead", "")
    lead = workspace("lead")
    lead.load(write_lines(tmp_path / "twin.jsonl", c0="Ada says [Bo: go 0]"))
    lead.export(tmp_path / "share.json", parts=3)
    sizes = []
    for number, name in enumerate(("ada", "bo", "cal"), 1):
        part = tmp_path / f"share-{number}-of-3.json"
        assert json.loads(part.read_bytes())["part"] == {"number": number, "of": 3}
        own = workspace(name)
        own.merge(part)
        sizes.append(len(list(own.items())))
        own.decide("reject", cause="other-verb")
        own.export(part)
    said = lead.merge(*sorted(tmp_path.glob("share-*")))
    names = "share-1-of-3.json, share-2-of-3.json and share-3-of-3.json"
    assert (sizes, said) == ([5, 3, 3], f"Merged 10 decisions from {names}; 0 conflicts.")
    assert list(lead.items("open")) == []


@pytest.fixture
def varied(workspace, tmp_path):
    """A workspace with every kind of case and event."""
    ada = workspace()
    ada.load(WORKED)
    ada.load(write_records(tmp_path / "odd.jsonl", [{"id": t, "line": t} for t in AWKWARD]))
    numbers = b'{"status": 1.10, "data": [1e400, NaN, 123456789012345678901234567890, -0.0]}\n'
    (tmp_path / "broken.jsonl").write_bytes(
        numbers * 2 + '{"status": "éé"}\n'.encode() + b"{\xff\n{}\n"
    )
    ada.load(tmp_path / "broken.jsonl")
    (tmp_path / "table.csv").write_text('ID,response,Who\nrow,"a,\nb",Bo\n')
    ada.load(tmp_path / "table.csv", ROOT / "resources/rules/no-comma.toml")
    ada.load(write_lines(tmp_path / "again.jsonl", left=NESTED, also=NESTED))
    ada.decide("reject", id="left")
    ada.load(write_lines(tmp_path / "again.jsonl", came=NESTED))
    ada.flag(id="literal-name")
    ada.decide("fix", id="nested-unrecognised", input={"line": CLEAR}, note="".join(AWKWARD))
    for id in ("row", "no-status", "literal-name", "\ud83d"):
        ada.decide("escalate", id=id)
    ada.reopen(id="no-status")
    ada.undo()
    return ada


@pytest.mark.parametrize("format", ["json", "jsonl"])
@pytest.mark.parametrize("scope", ["queue", "all", "gone"])
def test_export_merge_export_loses_nothing(varied, workspace, tmp_path, scope, format):
    def items(path):
        return [line for line in path.read_bytes().split(b"\n") if b'"key"' in line]

    first, second = tmp_path / f"first.{format}", tmp_path / f"second.{format}"
    varied.export(first, scope=scope)
    copy = workspace("copy")
    copy.merge(first)
    copy.export(second, scope=scope)
    assert items(second) == items(first) != []
    assert exported(copy, scope)["items"] == exported(varied, scope)["items"]
    assert varied.merge(second).startswith("Merged 0 decisions from second")
    assert_sound(copy.path)


def test_a_merged_case_can_be_fixed_without_its_rule_file(varied, workspace, tmp_path):
    varied.export(tmp_path / "a.json")
    copy = workspace("copy")
    copy.merge(tmp_path / "a.json")
    with pytest.raises(ReviewerError, match="still held"):
        copy.decide("fix", id="row", input={"response": "c,d"})
    assert copy.decide("fix", id="row", input={"response": "c d"}) == "Fixed row."


def test_a_case_at_the_nesting_limit_survives_an_export(workspace, tmp_path):
    (tmp_path / "deep.jsonl").write_text('{"data": ' + "[" * 255 + r'"\ud83d"' + "]" * 255 + "}")
    ada, bo = workspace(), workspace("bo")
    ada.load(tmp_path / "deep.jsonl")
    ada.decide("reject", case=1)
    ada.export(tmp_path / "a.json")
    bo.merge(tmp_path / "a.json")
    assert [(item.outcome, item.state) for item in bo.items()] == [("held", "decided")]
