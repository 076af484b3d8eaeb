"""Words stay under their author's name, and a decision says how it was made."""

import csv

import pytest

from reviewer import ReviewerError
from reviewer.model.changes import Decide, SetNote
from reviewer.model.history import Verdict
from reviewer.model.query import Query
from reviewer.services import browse, review, selection
from tests.support import CLEAR, OTHER_VERB, Site, by_id, cli, exported, verdicts, write_lines


@pytest.fixture
def source(tmp_path):
    return write_lines(tmp_path / "a.jsonl", a=OTHER_VERB, b=OTHER_VERB, c=CLEAR)


@pytest.fixture
def team(tmp_path, source):
    with Site(tmp_path / "a.review", "ada") as ada, Site(tmp_path / "a.review", "bo") as bo:
        ada.load(source)
        yield ada, bo


def said(item):
    return [(comment.reviewer, comment.text) for comment in item.comments]


def found(site, text):
    return [item.id for item in site.items(search=text)]


def test_a_note_on_a_colleagues_decision_is_a_comment(team):
    ada, bo = team
    ada.decide("reject", id="a", note="wrong verb")
    before = by_id(ada)["a"].decision
    review.apply_to_all(bo.ws, bo.keys(id="a"), SetNote("Ça va\nthen"))
    cli("comment", "-w", ada.path, "--id", "a", "--reviewer", "cy", "seconded")
    item = by_id(ada)["a"]
    assert (item.decision, said(item)) == (before, [("bo", "Ça va\nthen"), ("cy", "seconded")])
    assert found(ada, "ça VA\n") == found(ada, "second") == ["a"]
    assert exported(ada)["items"][0]["comments"][0]["reviewer"] == "bo"
    bo.undo()
    assert (said(by_id(ada)["a"]), found(ada, "va\n")) == ([("cy", "seconded")], [])


def test_a_verdict_does_not_take_over_a_colleagues_note(team):
    ada, bo = team
    ada.decide("reject", id="a", note="wrong verb")
    bo.decide("accept", id="a")
    item = by_id(ada)["a"]
    assert (item.decision.note, said(item)) == ("", [("ada", "wrong verb")])


def test_both_notes_of_one_verdict_are_shown_found_and_exported(team, tmp_path, source):
    ada, _ = team
    ada.decide("reject", id="a", note="first")
    with Site(tmp_path / "b.review", "bo") as bo:
        bo.load(source)
        bo.decide("reject", id="a", note="second")
        bo.comment("looks odd", id="c")
        bo.export(tmp_path / "bo.json")
    ada.merge(tmp_path / "bo.json")
    item = by_id(ada)["a"]
    notes = {*said(item), (item.decision.reviewer, item.decision.note)}
    assert notes == {("ada", "first"), ("bo", "second")}
    assert [found(ada, text) for text in ("first", "second", "odd")] == [["a"], ["a"], ["c"]]
    ada.export(tmp_path / "all.csv")
    with (tmp_path / "all.csv").open(encoding="utf-8-sig", newline="") as file:
        row = next(csv.DictReader(file))
    assert {row["comments"], f"{row['reviewer']}: {row['note']}"} == {"ada: first", "bo: second"}
    with pytest.raises(ReviewerError, match="needs some text"):
        ada.comment(" ", id="a")


def test_a_decision_has_its_origin(team):
    ada, _ = team
    ada.decide("reject", id="a")
    ada.decide("reject", cause="other-verb")
    assert [item.decision.origin for item in ada.items("queue")] == ["single", "bulk"]


def test_selected_rows_that_a_colleague_has_decided_since_are_left(team):
    ada, bo = team
    chosen = selection.queued_among(ada.ws, browse.select_rows(ada.ws, Query()))
    bo.decide("reject", id="a")
    done = review.apply_to_all(ada.ws, chosen.cases, Decide(Verdict.ACCEPT), as_of=chosen.as_of)
    assert "left 1 that someone has decided meanwhile" in done.summary
    assert verdicts(ada) == {"a": "reject", "b": "accept"}
