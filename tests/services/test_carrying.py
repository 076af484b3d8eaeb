"""What becomes of decisions when a rule is edited, or an answer is read or written anew."""

import json
import shutil

import pytest

from reviewer import ReviewerError
from reviewer.pipeline.mapping import Mapper
from reviewer.services import browse
from tests.support import SAMPLES, Site, assert_sound, by_id, cli, exported, verdicts, write_records

COMMA = {"name": "comma", "kind": "phrase", "phrases": [","], "require": "none"}
RENAMED = {**COMMA, "name": "no-commas"}
PASSING = {**COMMA, "name": "tilde", "phrases": ["~"]}
OTHER_FIELD = {**PASSING, "name": "title", "field": "title"}
BANG = {**COMMA, "name": "bang", "phrases": ["!"]}
TEXTS = {"a": "one, two", "b": "three, four!", "c": "five, six", "d": "clear"}
DECIDED = {"a": "accept", "b": "reject", "c": "fix"}


def write_rule(path, *checks, name="house"):
    tables = ("\n".join(f"{k} = {json.dumps(v)}" for k, v in each.items()) for each in checks)
    path.write_text(f'name = "{name}"\n' + "".join(f"[[check]]\n{each}\n" for each in tables))
    return path


class Desk(Site):
    def edit(self, *checks, **options):
        [report] = self.load(self.source, write_rule(self.rule, *checks, **options))
        return report

    def preview(self, *checks):
        [impact] = self.preview_rule(write_rule(self.rule, *checks)).values()
        return impact


def open_desk(folder, name):
    (folder := folder / name).mkdir()
    desk = Desk(folder / "a.review", name)
    records = [{"id": id, "text": text, "title": "T"} for id, text in TEXTS.items()]
    desk.source, desk.rule = write_records(folder / "a.jsonl", records), folder / "house.toml"
    return desk


@pytest.fixture
def ada(tmp_path):
    with open_desk(tmp_path, "ada") as ada:
        ada.edit(COMMA)
        ada.decide("reject", id="b", note="two things")
        ada.decide("fix", id="c", input={"text": "five! six"})
        ada.comment("asked", id="a")
        ada.decide("accept", id="a")
        yield ada
    assert_sound(ada.path)


def fixtures_pass(desk):
    path = desk.path.with_name("fixtures.jsonl")
    desk.export(path, format="cases")
    cli("check", path, "-e", desk.rule)
    return [json.loads(line)["id"] for line in path.read_text("utf-8").splitlines()]


@pytest.mark.parametrize("checks", [[RENAMED], [PASSING, COMMA], [RENAMED, OTHER_FIELD]])
def test_decisions_carry_where_the_faults_are_the_same(ada, tmp_path, checks):
    before = by_id(ada)
    assert (ada.preview(*checks).decided, ada.preview(*checks).reopened) == (3, 0)
    assert str(ada.edit(*checks).reload) == "3 decisions carried, 0 new, 0 changed, 0 gone"
    after = by_id(ada)
    assert (verdicts(ada), verdicts(ada, "gone")) == (DECIDED, {})
    assert [after[id].decision for id in "ab"] == [before[id].decision for id in "ab"]
    assert after["a"].comments == before["a"].comments != []
    assert fixtures_pass(ada) == ["b", "c"]
    assert exported(ada)["items"][0]["history"]
    ada.export(tmp_path / "ada.json")
    with Site(tmp_path / "bo.review") as bo:
        bo.merge(tmp_path / "ada.json")
        assert verdicts(bo) == DECIDED
    ada.undo()
    assert verdicts(ada)["a"] == "open"


def test_a_tightened_rule_reopens_what_the_preview_said_until_it_is_taken_back(ada):
    assert "2 of 3 decisions would reopen" in str(ada.preview(COMMA, BANG))
    assert ada.edit(COMMA, BANG).warnings == ["Reopened 1 fix that the rule does not pass."]
    assert verdicts(ada) == {"a": "accept", "b": "open", "c": "open"}
    assert [by_id(ada)[id].earlier.verdict for id in "bc"] == ["reject", "fix"]
    assert "Exported 0 cases" in ada.export(ada.path.with_name("none.jsonl"), format="cases")
    ada.decide("escalate", id="a")
    ada.restore_rule("house", save_as=ada.rule)
    assert verdicts(ada) == {**DECIDED, "a": "escalate"}
    assert fixtures_pass(ada) == ["b", "c"]
    assert [(each.number, each.files) for each in ada.rules()] == [(1, ["a.jsonl"]), (2, [])]


@pytest.mark.parametrize("checks", [[COMMA, BANG], [COMMA, BANG, OTHER_FIELD]])
def test_the_preview_knows_the_decisions_that_an_edit_brings_back(ada, checks):
    ada.edit(*checks)
    ada.decide("accept", id="b")
    assert ada.preview(RENAMED).reopened == 0
    ada.edit(RENAMED)
    assert verdicts(ada) == DECIDED


def test_a_comment_stays_when_its_case_gains_a_fault_and_a_field(ada):
    ada.comment("look", id="b")
    ada.edit(COMMA, BANG, OTHER_FIELD)
    case = by_id(ada)["b"]
    assert (case.state, [comment.text for comment in case.comments]) == ("open", ["look"])


def test_a_carried_decision_is_backed_up_with_the_rules_before_it(ada, tmp_path):
    ada.edit(RENAMED)
    with open_desk(tmp_path, "bo") as bo:
        bo.edit(RENAMED)
        bo.restore(ada.path)
        assert (verdicts(bo), len(bo.rules())) == (DECIDED, 2)


def test_a_fix_reopens_although_its_case_has_the_same_result(ada):
    tighter = {**COMMA, "phrases": [",", "! "]}
    assert ada.preview(tighter).reopened == 1
    ada.edit(tighter)
    assert (verdicts(ada)["c"], by_id(ada)["c"].earlier.verdict) == ("open", "fix")
    listed = cli("rules", "-w", ada.path, "--restore", "house").out
    assert "Brought back version 1" in listed
    assert verdicts(ada) == DECIDED


def test_another_fault_or_text_carries_nothing(ada):
    ada.edit({**RENAMED, "phrases": ["e"]})
    assert set(verdicts(ada).values()) == {"open"}
    ada.source.write_text(ada.source.read_text("utf-8").replace("two", "too"))
    ada.edit(RENAMED)
    assert verdicts(ada) == {**DECIDED, "a": "open"}


def test_a_name_means_our_own_rule_and_a_reload_mentions_its_file(ada, tmp_path):
    with open_desk(tmp_path, "bo") as bo:
        bo.edit(BANG)
        bo.export(tmp_path / "bo.json")
    ada.merge(tmp_path / "bo.json")
    [report] = ada.load(ada.source, "house")
    assert (by_id(ada)["a"].decision.verdict, report.warnings) == ("accept", [])
    write_rule(ada.rule, BANG)
    assert "house.toml has changed" in ada.load(ada.source)[0].warnings[0]
    with open_desk(tmp_path, "cy") as cy:
        cy.merge(tmp_path / "bo.json")
        assert "came with a merged export" in cy.load(cy.source, "house")[0].warnings[0]
        with pytest.raises(ReviewerError, match="no earlier version"):
            cy.restore_rule("house")


def test_a_merged_fix_that_our_rule_holds_is_no_fixture(ada, tmp_path):
    ada.export(tmp_path / "ada.json")
    with open_desk(tmp_path, "bo") as bo:
        bo.edit({**COMMA, "phrases": [",", "! "]})
        bo.merge(tmp_path / "ada.json")
        assert "c" not in fixtures_pass(bo)


def write_log(path, model="m", **answers):
    rows = [
        {
            "testIdx": at,
            "promptIdx": 0,
            "provider": {"id": model},
            "prompt": {"raw": test},
            "vars": {"q": test},
            "response": {"output": answer},
            "success": False,
        }
        for at, (test, answer) in enumerate(answers.items())
    ]
    path.write_text(json.dumps({"evalId": "e", "results": {"version": 3, "results": rows}}))
    return path


def test_a_decision_on_a_score_holds_only_for_the_answer_that_was_shown(tmp_path):
    check = {"name": "score", "kind": "phrase", "field": "vars.q", "phrases": ["zzz"]}
    rule = write_rule(tmp_path / "score.toml", check)
    with Site(tmp_path / "a.review", "ada") as ada:
        ada.load(write_log(tmp_path / "m.json", fruit="pear", town="Oslo"), rule)
        ada.decide("accept", cause=next(ada.items()).reason)
        ada.load(write_log(tmp_path / "m.json", fruit="plum", town="Oslo"))
        fruit, town = ada.items()
        assert (fruit.state, fruit.earlier.verdict, town.state) == ("open", "accept", "decided")
        ada.load(write_log(tmp_path / "n.json", fruit="fig", town="Rome"), rule)
        other = list(ada.items())[-1]
        assert (other.key, other.state, other.earlier) == (town.key, "open", None)
        ada.decide("reject", case=other.case)
        ada.export(tmp_path / "ada.json")
        states = [item.decision and item.decision.verdict for item in ada.items()]
    assert states == [None, "accept", None, "reject"]
    with Site(tmp_path / "bo.review") as bo:
        assert "0 conflicts" in bo.merge(tmp_path / "ada.json")
        assert [item.decision and item.decision.verdict for item in bo.items()] == states


def test_a_test_that_has_moved_in_its_log_keeps_its_decision(tmp_path):
    with Site(tmp_path / "a.review", "ada") as ada:
        ada.load(write_log(tmp_path / "monday.json", fruit="pear", town="Oslo"), "reported-speech")
        ada.decide("reject", cause=next(ada.items()).reason)
        tuesday = write_log(tmp_path / "tuesday.json", town="Rome", fruit="pear", new="pear")
        assert ada.load(tuesday, "reported-speech")[0].reload.carried == 1
        assert [item.state for item in ada.items()][2:] == ["open", "decided", "open"]


def test_another_models_answer_is_not_a_cases_past(tmp_path):
    def past():
        row = browse.rows_with_key(ada.ws, bytes.fromhex(list(ada.items())[-1].key))[0]
        return browse.related_cases(ada.ws, browse.case_at(ada.ws, row)).earlier_version

    with Site(tmp_path / "a.review", "ada") as ada:
        ada.load(write_log(tmp_path / "m.json", fruit="pear"), "reported-speech")
        ada.decide("reject", case=1)
        [report] = ada.load(write_log(tmp_path / "n.json", "n", fruit="fig"), "reported-speech")
        assert (past(), report.reload) == (None, None)
        [report] = ada.load(write_log(tmp_path / "m2.json", fruit="plum"), "reported-speech")
        assert (past().input, report.reload.changed) == ({"line": "pear"}, 1)
        ada.load(write_records(tmp_path / "x.jsonl", [{"id": "1", "line": "x"}]), "reported-speech")
        ada.decide("reject", id="1")
        ada.load(write_records(tmp_path / "y.jsonl", [{"id": "1", "line": "y"}]), "reported-speech")
        assert past() is None


def test_a_corrected_misreading_says_so_and_shows_the_earlier_decision(tmp_path, monkeypatch):
    source, read = write_records(tmp_path / "a.jsonl", [{"id": "a", "line": "x"}]), Mapper.map

    def misread(self, records):
        mapped = read(self, records)
        mapped.inputs[:] = [{"line": "wrong"} for _ in mapped.inputs]
        return mapped

    with Site(tmp_path / "a.review", "ada") as ada:
        with monkeypatch.context() as patch:
            patch.setattr(Mapper, "map", misread)
            ada.load(source, "reported-speech")
        ada.decide("reject", id="a")
        assert "reads 1 unchanged record differently" in ada.load(source)[0].warnings[0]
        [item] = ada.items()
        assert (item.state, item.earlier.verdict) == ("open", "reject")
        assert ada.load(source)[0].warnings == []


def test_a_migrated_workspace_knows_its_own_rules(tmp_path):
    with Site(shutil.copy(SAMPLES / "v1" / "workspace.review", tmp_path)) as old:
        assert [each.is_merged for each in old.rules()] == [False]
