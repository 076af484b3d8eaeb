import subprocess
import sys
import uuid

import pytest

from reviewer import ReviewerError
from reviewer.model import progress
from reviewer.model.errors import CancelledError, StillHeldError
from reviewer.model.history import Verdict
from reviewer.model.query import Query
from reviewer.services import review
from reviewer.services.review import new_ids
from reviewer.store import queries
from reviewer.store.counts import counts
from tests.support import (
    CLEAR,
    NESTED,
    OTHER_VERB,
    assert_sound,
    by_id,
    verdicts,
    write_held,
    write_lines,
    write_records,
)


@pytest.fixture
def ada(workspace, tmp_path):
    opened = workspace()
    opened.load(write_lines(tmp_path / "a.jsonl", a=NESTED, b=OTHER_VERB, clear=CLEAR))
    return opened


def rows(workspace):
    return queries.select(workspace._db, Query())


@pytest.mark.parametrize("verdict", ["accept", "reject", "escalate"])
def test_a_decision_changes_no_result(ada, verdict):
    before = by_id(ada)["a"]
    ada.decide(verdict, id="a", note="\x00\ud83d\r\n")
    after = by_id(ada)["a"]
    assert (after.output, after.outcome, after.cause) == (before.output, "held", before.cause)
    assert (after.decision.verdict, after.note) == (verdict, "\x00\ud83d\r\n")


def test_cases_with_one_key_share_a_decision(workspace, tmp_path):
    ada = workspace()
    records = [{"line": NESTED}, {"input": {"line": NESTED}}, {"id": "a", "line": NESTED}]
    ada.load(write_records(tmp_path / "a.jsonl", records))
    ada.decide("reject", case=2)
    assert [item.state for item in ada.items()] == ["decided", "decided", "open"]
    assert len(queries.with_key(ada._db, bytes.fromhex(next(ada.items()).key))) == 2


def test_invalid_cases_are_decided_one_by_one(workspace, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"line": "a"}\n{broken\n{broken too\n{"x": 1}\n{"x": 2}\n')
    ada = workspace()
    ada.load(tmp_path / "a.jsonl")
    ada.decide("reject", case=2)
    ada.decide("reject", case=4)
    assert [item.case for item in ada.items(state="decided")] == [2, 4]


def test_a_note_stays_with_its_case_and_is_a_step(ada):
    review.set_note(ada._db, rows(ada)[0], "first", "ada")
    assert (by_id(ada)["a"].note, verdicts(ada)["a"]) == ("first", "open")
    ada.decide("reject", id="a")
    assert by_id(ada)["a"].decision.note == "first"
    review.set_note(ada._db, rows(ada)[0], "second", "ada")
    assert (by_id(ada)["a"].decision.note, verdicts(ada)["a"]) == ("second", "reject")
    ada.undo()
    ada.reopen(id="a")
    assert (by_id(ada)["a"].note, verdicts(ada)["a"]) == ("first", "open")


def test_a_flagged_case_can_be_decided_and_each_step_undone(ada):
    ada.flag(id="clear")
    ada.decide("reject", id="clear")
    ada.flag(id="clear", flagged=False)
    states = [verdicts(ada).get("clear")]
    for step in [ada.undo] * 3 + [ada.redo] * 2:
        step()
        states.append(verdicts(ada).get("clear"))
    assert states == [None, "reject", "open", None, "open", "reject"]
    assert_sound(ada._db.path)


def test_undo_skips_what_someone_has_decided_since(ada, workspace):
    review.decide(ada._db, rows(ada), Verdict.REJECT, "ada")
    workspace("ada", reviewer="bo").decide("accept", id="b")
    assert ada.undo() == "Undid “Rejected 2 cases”, but for 1 case that someone has decided since."
    assert verdicts(ada) == {"a": "open", "b": "accept"}


def test_undo_survives_a_restart_and_a_new_step_ends_redo(ada, workspace):
    ada.decide("reject", id="a")
    ada.decide("accept", id="a")
    ada.close()
    ada = workspace()
    ada.undo()
    assert verdicts(ada)["a"] == "reject"
    ada.decide("escalate", id="b")
    with pytest.raises(ReviewerError, match="nothing to redo"):
        ada.redo()
    assert [event.action for event in by_id(ada)["a"].history] == ["decide", "decide", "undo"]


def test_a_verdict_that_was_not_on_screen_is_not_replaced(ada, workspace):
    workspace("ada", reviewer="bo").decide("accept", id="a")
    review.decide(ada._db, rows(ada)[:1], Verdict.REJECT, "ada", seen=[])
    assert {decision.reviewer for decision in by_id(ada)["a"].conflict} == {"ada", "bo"}
    assert counts(ada._db).conflicts == 1


def test_a_cancelled_bulk_decision_leaves_nothing(workspace, tmp_path, monkeypatch):
    def cancel_late(progress):
        if progress.fraction > 0.7:
            raise CancelledError

    monkeypatch.setattr(progress, "_AT_ONCE", 2)
    ada = workspace()
    ada.load(write_held(tmp_path / "a.jsonl", 5))
    with pytest.raises(CancelledError):
        review.decide(ada._db, rows(ada), Verdict.REJECT, "ada", on_progress=cancel_late)
    assert set(verdicts(ada).values()) == {"open"}
    with pytest.raises(ReviewerError, match="nothing to undo"):
        ada.undo()


def test_an_empty_term_cannot_be_accepted(workspace, tmp_path):
    ada = workspace()
    records = [{"id": id, "term": term, "draft": "x"} for id, term in (("a", ""), ("b", "y"))]
    ada.load(write_records(tmp_path / "a.jsonl", records))
    with pytest.raises(ReviewerError, match="answer key needs repair"):
        ada.decide("accept", id="a")
    change = review.decide(ada._db, rows(ada), Verdict.ACCEPT, "ada")
    assert change.summary == "Accepted b; left 1 whose answer key needs repair"
    assert verdicts(ada) == {"a": "open", "b": "accept"}


def test_a_fix_that_is_still_held_needs_confirming(ada):
    with pytest.raises(StillHeldError):
        ada.decide("fix", id="a", input={"line": OTHER_VERB})
    ada.decide("fix", id="a", input={"line": OTHER_VERB}, confirm=True)
    item = by_id(ada)["a"]
    assert (item.input, item.decision.fix["cause"]["code"]) == ({"line": NESTED}, "other-verb")


def test_a_new_expected_value_leaves_the_original_differing(workspace, tmp_path):
    ada = workspace()
    ada.load(write_records(tmp_path / "a.jsonl", [{"id": "a", "line": CLEAR, "expected": {}}]))
    ada.decide("fix", id="a", expected=by_id(ada)["a"].output)
    item = by_id(ada)["a"]
    assert (item.expected, item.agrees, item.decision.fix["agrees"]) == ({}, False, True)


def test_at_most_24_bulk_decisions_clear_four_large_queues(shared, workspace, tmp_path):
    ada = workspace()
    for name in ("reported-speech", "required-phrase", "csv-fence", "status-channel"):
        with (tmp_path / f"{name}.jsonl").open("wb") as file:
            command = [sys.executable, shared / "tools" / "make_cases.py", name, "10000"]
            subprocess.run(command, stdout=file, check=True)
        ada.load(file.name, name)
    before = counts(ada._db)
    assert (before.cases, before.open > 3000) == (40_000, True)
    assert len(before.open_causes) <= 24
    for cause in before.open_causes:
        ada.decide("reject", cause=cause.code)
    assert list(ada.items("open")) == []
    ada.undo()
    assert counts(ada._db).open_causes == before.open_causes[-1:]


def test_event_ids_are_distinct_random_uuids():
    ids = new_ids(500)
    assert len(set(ids)) == 500
    assert [str(uuid.UUID(id, version=4)) for id in ids] == ids
