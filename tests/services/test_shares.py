import json

import pytest

from reviewer import ReviewerError
from tests.support import EXPORT, Site, cli, verdicts, write_held


@pytest.fixture
def lead(tmp_path):
    with Site(tmp_path / "week.review", "ada") as lead:
        lead.load(write_held(tmp_path / "cases.jsonl", 6))
        yield lead


def returned(share, name, **verdicts):
    with Site(share.with_suffix(".review"), name) as own:
        own.merge(share)
        for id, verdict in verdicts.items():
            own.decide(verdict, id=id)
        own.export(share)
    return share


def test_each_name_gets_a_part_in_a_file_of_its_own(lead, tmp_path):
    (tmp_path / "week-for-Bo.json").write_text("came back")
    names = ["Bo", "../Cy", "..:Cy"]
    paths = lead.share(names, tmp_path)
    assert [path.relative_to(tmp_path).stem[9:] for path in paths] == ["Bo-2", "Cy", "Cy-2"]
    assert (tmp_path / "week-for-Bo.json").read_text("utf-8") == "came back"
    exports = [json.loads(path.read_bytes()) for path in paths]
    for export in exports:
        EXPORT.validate(export)
    assert [each["part"]["name"] for each in exports] == names
    assert [item["id"] for each in exports for item in each["items"]] == list(verdicts(lead))


def test_the_lead_sees_how_far_a_share_is_once_it_is_back(lead, tmp_path):
    bo, _ = lead.share(["Bo", "Cy"], tmp_path)
    lead.decide("accept", id="c5")
    said = lead.merge(returned(bo, "bo", c0="reject", c1="escalate"))
    assert said.splitlines()[1:] == ["Bo: 1 of 3 cases settled, 1 escalated."]
    rows = cli("share", "-w", lead.path, "--format", "jsonl").lines
    assert [(row["back"], row["settled"], row["open"]) for row in rows] == [
        (True, 1, 1),
        (False, 1, 2),
    ]
    assert [item.id for item in lead.items(filter="share=2")] == ["c3", "c4", "c5"]
    lead.undo()
    lead.load(write_held(tmp_path / "cases.jsonl", 4))
    assert [(each.is_back, each.gone) for each in lead.shares()] == [(False, 0), (False, 2)]


@pytest.mark.parametrize(
    ("names", "folder", "cause"),
    [
        ([" "], "", "at least one"),
        (["Bo", "bo"], "", "twice"),
        (list("abcdefg"), "", "6 cases cannot be shared among 7"),
        (["Bo"], "nowhere", "no folder"),
    ],
)
def test_a_refusal_leaves_no_file_and_no_share(lead, tmp_path, names, folder, cause):
    with pytest.raises(ReviewerError, match=cause):
        lead.share(names, tmp_path / folder)
    assert (list(tmp_path.glob("*-for-*")), lead.shares()) == ([], [])


def test_a_script_settles_a_conflict_by_name(lead, tmp_path):
    [bo] = lead.share("Bo", tmp_path)
    lead.decide("accept", id="c0")
    lead.merge(returned(bo, "bo", c0="reject"))
    with pytest.raises(ReviewerError, match="“cy” has no decision"):
        lead.settle("cy", id="c0")
    lead.settle("bo", id="c0")
    assert verdicts(lead)["c0"] == "reject"
    with pytest.raises(ReviewerError, match="not in conflict"):
        lead.settle("bo", id="c0")


@pytest.mark.parametrize(
    ("signed", "decided", "said"),
    [
        ("Cy", ["c0"], ["Bo Berg: 1 of 3 cases settled, not back yet."]),
        ("bo.berg", ["c0"], ["Bo Berg: 1 of 3 cases settled."]),
        ("Di", ["c0"], ["Bo Berg: 1 of 3 cases settled, back from Di."]),
        (
            "Cy Young",
            ["c0", "c3"],
            ["Bo Berg: 1 of 3 cases settled, not back yet.", "Cy: 1 of 3 cases settled."],
        ),
        (
            "Di",
            ["c0", "c3"],
            [f"{name}: 1 of 3 cases settled, not back yet." for name in ("Bo Berg", "Cy")],
        ),
    ],
)
def test_help_with_a_share_does_not_bring_it_back(lead, tmp_path, signed, decided, said):
    lead.share(["Bo Berg", "Cy"], tmp_path)
    lead.export(whole := tmp_path / "whole.json")
    merged = lead.merge(returned(whole, signed, **dict.fromkeys(decided, "reject")))
    assert merged.splitlines()[1:] == said


@pytest.mark.parametrize("is_any_back", [False, True])
def test_a_backup_brings_the_shares_back(tmp_path, is_any_back):
    path, cases = tmp_path / "week.review", write_held(tmp_path / "cases.jsonl", 6)
    with Site(path, "ada") as lead:
        lead.load(cases)
        bo, _ = lead.share(["Bo", "Cy"], tmp_path)
        if is_any_back:
            lead.decide("accept", id="c5")
            lead.merge(returned(bo, "bo", c0="reject"))
        before = lead.shares()
    path.unlink()
    with Site(path, "ada") as lead:
        assert "2 shares" in lead.restore()
        assert "already has everything" in lead.restore()
        lead.load(cases)
        assert lead.shares() == before
