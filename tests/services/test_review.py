import subprocess
import sys
import uuid

import pytest

from reviewer import ReviewerError
from reviewer.model import progress
from reviewer.model.changes import Decide, Flag, SetNote
from reviewer.model.errors import CancelledError, StillHeldError
from reviewer.model.history import Verdict
from reviewer.model.progress import no_progress
from reviewer.services import browse, imports, review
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


def change(site, change, on_progress=no_progress, **filters):
    return review.apply_to_all(site.ws, site.keys(**filters), change, on_progress)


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
    assert len(browse.rows_with_key(ada.ws, bytes.fromhex(next(ada.items()).key))) == 2


def test_invalid_cases_are_decided_one_by_one(workspace, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"line": "a"}\n{broken\n{broken too\n{"x": 1}\n{"x": 2}\n')
    ada = workspace()
    ada.load(tmp_path / "a.jsonl")
    ada.decide("reject", case=2)
    ada.decide("reject", case=4)
    assert [item.case for item in ada.items(state="decided")] == [2, 4]


def test_a_note_stays_with_its_case_and_is_a_step(ada):
    change(ada, SetNote("first"), id="a")
    assert (by_id(ada)["a"].note, verdicts(ada)["a"]) == ("first", "open")
    ada.decide("reject", id="a")
    assert by_id(ada)["a"].decision.note == "first"
    change(ada, SetNote("second"), id="a")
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
    assert_sound(ada.path)


def test_undo_skips_what_someone_has_decided_since(ada, workspace):
    change(ada, Decide(Verdict.REJECT))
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
    change(ada, Decide(Verdict.REJECT, seen=[]), id="a")
    assert {decision.reviewer for decision in by_id(ada)["a"].conflict} == {"ada", "bo"}
    assert browse.count_cases(ada.ws).conflicts == 1


def test_a_cancelled_bulk_decision_leaves_nothing(workspace, tmp_path, monkeypatch):
    def cancel_late(progress):
        if progress.fraction > 0.7:
            raise CancelledError

    monkeypatch.setattr(progress, "_AT_ONCE", 2)
    ada = workspace()
    ada.load(write_held(tmp_path / "a.jsonl", 5))
    with pytest.raises(CancelledError):
        change(ada, Decide(Verdict.REJECT), cancel_late)
    assert set(verdicts(ada).values()) == {"open"}
    with pytest.raises(ReviewerError, match="nothing to undo"):
        ada.undo()


def test_an_empty_term_cannot_be_accepted(workspace, tmp_path):
    ada = workspace()
    records = [{"id": id, "term": term, "draft": "x"} for id, term in (("a", ""), ("b", "y"))]
    ada.load(write_records(tmp_path / "a.jsonl", records))
    with pytest.raises(ReviewerError, match="answer key needs repair"):
        ada.decide("accept", id="a")
    done = change(ada, Decide(Verdict.ACCEPT))
    assert done.summary == "Accepted b; left 1 whose answer key needs repair"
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
    before = browse.count_cases(ada.ws)
    assert (before.cases, before.open > 3000) == (40_000, True)
    assert len(before.open_causes) <= 24
    for cause in before.open_causes:
        ada.decide("reject", cause=cause.code)
    assert list(ada.items("open")) == []
    ada.undo()
    assert browse.count_cases(ada.ws).open_causes == before.open_causes[-1:]


def test_event_ids_are_distinct_random_uuids(workspace, tmp_path):
    (ada := workspace()).load(write_held(tmp_path / "a.jsonl", 50))
    ada.decide("reject", cause="other-verb")
    ids = [item.history[0].id for item in ada.items()]
    assert len(set(ids)) == 50
    assert [str(uuid.UUID(id, version=4)) for id in ids] == ids


def test_a_note_on_a_clear_case_flags_it_in_the_same_step(ada):
    change(ada, SetNote("Look again"), id="clear")
    item = by_id(ada)["clear"]
    assert (item.flagged, item.state, item.note) == (True, "open", "Look again")
    assert ada.undo() == "Undid “Noted clear”."
    assert "clear" not in verdicts(ada)


def test_one_step_can_change_each_case_differently(ada):
    a, b, clear = ada.keys()
    changes = [(a, Decide(Verdict.REJECT)), (b, Decide(Verdict.ACCEPT)), (clear, Flag())]
    assert review.apply(ada.ws, changes).cases == 3
    assert verdicts(ada) == {"a": "reject", "b": "accept", "clear": "open"}
    ada.undo()
    assert verdicts(ada) == {"a": "open", "b": "open"}


def test_a_case_key_outlasts_a_reload_but_not_its_case(ada, tmp_path):
    a, _, _ = ada.keys()
    ada.load(write_lines(tmp_path / "a.jsonl", new=OTHER_VERB, a=NESTED))
    review.apply_to_all(ada.ws, [a], Decide(Verdict.REJECT))
    assert verdicts(ada) == {"new": "open", "a": "reject"}
    new, _ = ada.keys()
    imports.remove_file(ada.ws, 1)
    with pytest.raises(ReviewerError, match="no such case left"):
        review.apply_to_all(ada.ws, [new], Decide(Verdict.REJECT))
