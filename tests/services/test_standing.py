import json
import subprocess
import sys

import pytest

import reviewer
from reviewer import ReviewerError
from reviewer.model.errors import CancelledError
from reviewer.model.read_options import ReadOptions, Source
from reviewer.services import imports
from tests.support import (
    CLEAR,
    NESTED,
    OTHER_VERB,
    assert_sound,
    by_id,
    cli,
    exported,
    verdicts,
    write_lines,
    write_records,
)

VERB, NESTING = (
    reviewer.evaluate("reported-speech", {"line": line}).cause.code for line in (OTHER_VERB, NESTED)
)
WRITES = "Ada writes [Bo: go]"
RULE = """name = "r"
[[check]]
name = "wrapper"
kind = "fence"
labels = ["json"]
[[check]]
name = "payload"
kind = "json"
after = "wrapper"
[[check]]
name = "short"
kind = "count"
unit = "words"
max = {most}
"""
PLANTED_STATUS = {"id": "planted", "input": {"status": "pending"}, "expected": {}}
FENCED = "```json\n{}\n```"


@pytest.fixture
def day(tmp_path):
    return lambda name, **lines: write_lines(tmp_path / f"{name}.jsonl", **lines)


@pytest.fixture
def ada(workspace, day):
    ada = workspace()
    ada.load(day("monday", v1=OTHER_VERB, w1=WRITES, n1=NESTED, ok=CLEAR))
    return ada


@pytest.fixture
def ruled(workspace, tmp_path):
    """Loads texts under a rule whose `short` check takes at most so many words."""
    ada = workspace()

    def load(name, most=4, rule=RULE, **texts):
        (tmp_path / "r.toml").write_text(rule.format(most=most))
        records = [{"id": id, "text": text} for id, text in texts.items()]
        return ada.load(write_records(tmp_path / f"{name}.jsonl", records), tmp_path / "r.toml")[0]

    return ada, load


def test_it_decides_now_and_as_cases_arrive_under_its_authors_name(ada, day):
    said = cli(
        "decide", "reject", "-w", ada.path, "--cause", VERB, "--standing", "--reviewer", "cy"
    )
    assert said.out == "Rejected 2 cases; it stands as decision 1.\n"
    tuesday = day("tuesday", v2=OTHER_VERB, n2=NESTED, u2="Ada reports [Bo: go")
    out = cli("import", tuesday, "-w", ada.path).out
    cases = by_id(ada)
    assert (cases["v2"].decision.reviewer, cases["v2"].decision.origin) == ("cy", "standing")
    assert "Standing decision 1 decided 1 case: Another verb than “reports” → Reject." in out
    assert out.count("New cause") == 1
    assert f"({cases['u2'].reason}), 1 case" in out
    [listed] = cli("standing", "-w", ada.path, "--format", "jsonl").lines
    assert (listed["reviewer"], listed["cases"], listed["suspended"]) == ("cy", 3, False)
    assert listed["at"][:10] in cli("standing", "-w", ada.path).out
    [report] = ada.load(day("tuesday", v2=OTHER_VERB, v3=WRITES))
    assert (report.standing.decided, report.standing.open) == (1, 0)
    assert_sound(ada.path)


def test_it_keeps_its_group_and_filters_in_a_workspace_and_as_a_baseline(workspace, tmp_path):
    def file(name, *rows):
        records = [{"id": id, "line": line, "Agent": by, "n": n} for id, line, by, n in rows]
        return write_records(tmp_path / f"{name}.jsonl", records)

    ada = workspace()
    ada.load(file("a", ("a", OTHER_VERB, "Dana", 1)))
    filters = ["Agent=Dana", "n<5", "n!=3", "file~.jsonl", 'output.error="grammar"', "id!=x"]
    ada.decide("accept", cause=VERB, group="says", filter=filters, standing=True)
    later = file(
        "b",
        *[("fits", OTHER_VERB, "Dana", 2.0), ("group", WRITES, "Dana", 2)],
        *[("agent", OTHER_VERB, "Eli", 2), ("n", OTHER_VERB, "Dana", 10)],
        *[("three", OTHER_VERB, "Dana", 3.0), ("x", OTHER_VERB, "Dana", 1)],
    )
    assert [i.id for i in reviewer.check(later, baseline=ada.path) if i.decision] == ["fits"]
    ada.load(later)
    assert [id for id, verdict in verdicts(ada).items() if verdict != "open"] == ["a", "fits"]


def test_a_repair_stands_only_where_the_case_becomes_clear(ada, day):
    repair = "repair", "-w", ada.path, "--replace", " says ", "--with", " reports ", "--standing"
    assert "--cause" in cli(*repair, status=2).err
    cli(*repair, "--cause", VERB, "--dry-run")
    assert ada.standing() == []
    cli(*repair, "--cause", VERB)
    ada.load(day("tuesday", v2="Cy says [Di: stop]", both="Cy says [Di: stop"))
    cases = by_id(ada)
    assert cases["v2"].decision.fix["input"] == {"line": "Cy reports [Di: stop]"}
    assert cases["v2"].input == {"line": "Cy says [Di: stop]"}
    assert (cases["both"].state, cases["w1"].state) == ("open", "open")


def test_a_verdict_needs_every_finding_and_an_accept_every_check(ruled):
    ada, load = ruled
    long = FENCED.replace("{}", "[1, 2, 3, 4]")
    load("a", wrapped=f"Hi\n{FENCED}", long=long)
    wrapped, too_long = (by_id(ada)[id].reason for id in ("wrapped", "long"))
    assert "Accepted 0 cases" in ada.decide("accept", cause=wrapped, standing=True)
    ada.withdraw_standing(1)
    ada.decide("reject", cause=wrapped, standing=True)
    ada.decide("accept", cause=too_long, standing=True)
    load("b", wrapped2=f"So\n{FENCED}", long2=long, both=f"a b c\n{FENCED}")
    assert verdicts(ada) == {
        "wrapped": "reject",
        "long": "accept",
        "wrapped2": "reject",
        "long2": "accept",
        "both": "open",
    }


@pytest.mark.parametrize(
    ("one", "two"),
    [
        (OTHER_VERB, "Cy says [Di: stop"),
        ("Cy [Di: go]", "Cy [Di: [go]]"),
        ("Zoë reports [Di: go]", "Zoë says [Di: go]"),
        ("Cy  reports [Di: go]", "Cy  reports [Di: go] now"),
        ("Cy reports (Di: go)", "Cy reports (Di:go)"),
        ("Cy reports [Di go]", "Cy reports [Di go"),
        ("Cy reports [Di: ]", "Cy reports [Di: ]."),
        (NESTED, f"{NESTED} now"),
    ],
)
def test_an_accept_leaves_a_further_fault_open(workspace, day, one, two):
    ada = workspace()
    ada.load(day("monday", one=one, two=two))
    [cause] = {item.reason for item in ada.items()}
    assert "left 1 open" in ada.decide("accept", cause=cause, standing=True)
    assert verdicts(ada) == {"one": "accept", "two": "open"}


def test_it_is_suspended_while_its_own_check_is_edited(ruled):
    ada, load = ruled
    long = FENCED.replace("{}", "[1, 2, 3, 4, 5]")
    load("a", wrapped=f"Hi\n{FENCED}", long=long)
    for id in ("wrapped", "long"):
        ada.decide("reject", cause=by_id(ada)[id].reason, standing=True)
    report = load("b", most=5, wrapped2=f"So\n{FENCED}", long2=long)
    assert (verdicts(ada)["wrapped2"], verdicts(ada)["long2"]) == ("reject", "open")
    assert "2 is suspended" in report.standing.lines[1]
    assert [each.is_suspended for each in ada.standing()] == [False, True]
    ada.restore_rule("r")
    assert verdicts(ada)["long2"] == "reject"
    load("c", rule=RULE + 'title = "Brief"', long3=long)
    assert verdicts(ada)["long3"] == "reject"


def test_it_never_replaces_a_person_or_returns_to_a_reopened_case(ada, day):
    ada.decide("accept", id="w1")
    ada.decide("reject", cause=VERB, standing=True)
    ada.reopen(id="v1")
    ada.load(day("monday", v1=OTHER_VERB, w1=WRITES, v2=OTHER_VERB))
    assert "already stands as decision 1" in ada.decide("reject", cause=VERB, standing=True)
    assert verdicts(ada) == {"v1": "open", "w1": "accept", "v2": "reject"}


def test_two_that_disagree_leave_the_case_open_until_one_is_withdrawn(ada, day):
    ada.decide("reject", cause=VERB, standing=True)
    ada.decide("accept", cause=VERB, group="says", standing=True)
    tuesday = day("tuesday", v2=OTHER_VERB, w2=WRITES)
    assert [i.id for i in reviewer.check(tuesday, baseline=ada.path) if i.decision] == ["w2"]
    [report] = ada.load(tuesday)
    assert (verdicts(ada)["v2"], verdicts(ada)["w2"]) == ("open", "reject")
    assert report.standing.disputed == 1
    ada.withdraw_standing(2)
    assert verdicts(ada)["v2"] == "reject"
    ada.undo()
    assert verdicts(ada)["v2"] == "open"


def test_withdrawing_keeps_or_reopens_what_it_decided(ada, day):
    ada.decide("reject", cause=VERB, standing=True)
    ada.decide("accept", id="w1")
    cli("standing", "-w", ada.path, "--remove", 1, "--reviewer", "ada")
    ada.load(day("tuesday", v2=OTHER_VERB))
    assert verdicts(ada) == {"v1": "reject", "w1": "accept", "n1": "open", "v2": "open"}
    ada.undo()
    assert verdicts(ada)["v2"] == "reject"
    assert "reopened 2 cases" in cli("standing", "-w", ada.path, "--remove", 1, "--reopen").out
    assert verdicts(ada) == {"v1": "open", "w1": "accept", "n1": "open", "v2": "open"}
    assert "no standing decision 1" in cli("standing", "-w", ada.path, "--remove", 1, status=2).err
    assert "Escalated 2 cases" in ada.decide("escalate", cause=VERB, standing=True)
    assert_sound(ada.path)


def test_undo_takes_back_it_and_all_that_it_decided(ada, day):
    ada.decide("reject", cause=VERB, standing=True)
    ada.load(day("tuesday", v2=OTHER_VERB))
    ada.undo()
    ada.load(day("wednesday", v3=OTHER_VERB))
    assert (ada.standing(), set(verdicts(ada).values())) == ([], {"open"})
    ada.redo()
    assert [id for id, verdict in verdicts(ada).items() if verdict != "reject"] == ["n1"]
    assert ada.standing()[0].cases == 4


@pytest.mark.parametrize(
    ("how", "said"),
    [
        ({"id": "v1"}, "needs a cause"),
        ({"filter": "id=v1"}, "needs a cause"),
        ({"cause": "nested"}, "The open causes are"),
        ({"cause": VERB, "group": "shouts"}, "Its open groups are"),
        ({"cause": VERB, "filter": "verdict=accept"}, "no review yet"),
    ],
)
def test_what_cannot_stand_is_refused(ada, how, said):
    with pytest.raises(ReviewerError, match=said):
        ada.decide("reject", standing=True, **how)
    assert ada.standing() == []


def test_cancelling_while_they_are_applied_cancels_the_import(ada, day):
    ada.decide("reject", cause=VERB, standing=True)
    path, before = day("tuesday", v2=OTHER_VERB), verdicts(ada)

    def cancel(progress):
        if progress.doing == "Applying standing decisions" and progress.fraction == 1:
            raise CancelledError("Cancelled.")

    with pytest.raises(CancelledError):
        imports.load(ada.ws, Source(str(path), path), ReadOptions(), cancel)
    assert (verdicts(ada), ada.standing()[0].cases) == (before, 2)


def test_backups_keep_those_in_force(ada, workspace, day):
    ada.decide("escalate", cause=NESTING, standing=True)
    ada.repair(replace="says", with_="reports", cause=VERB, standing=True)
    ada.withdraw_standing(1)
    kept = ada.standing()
    bo = workspace("bo")
    assert "and 1 standing decision." in bo.restore(ada.path)
    assert bo.standing() == kept
    assert "already has everything" in bo.restore(ada.path)
    bo.load(day("tuesday", v2=OTHER_VERB, n2=NESTED))
    assert (verdicts(bo)["v2"], verdicts(bo)["n2"]) == ("fix", "open")


def test_exports_list_it_but_it_acts_only_in_its_own_workspace(ada, workspace, day, tmp_path):
    assert "standing" not in exported(ada)
    ada.decide("reject", cause=VERB, standing=True)
    export = exported(ada)
    assert (export["version"], [each["cause"] for each in export["standing"]]) == (1, [VERB])
    assert export["items"][0]["decision"]["origin"] == "standing"
    ada.export(tmp_path / "a.json")
    bo = workspace("bo")
    bo.merge(tmp_path / "a.json")
    bo.load(day("tuesday", v2=OTHER_VERB))
    assert (bo.standing(), verdicts(bo)["v1"], verdicts(bo)["v2"]) == ([], "reject", "open")


@pytest.mark.parametrize("name", ["ada.review", "a.json", "a.jsonl"])
def test_a_baseline_fails_only_what_it_has_not_settled(ada, day, tmp_path, name):
    ada.load(day("more", e=NESTED, f=NESTED, r=OTHER_VERB))
    ada.decide("accept", id="n1")
    ada.decide("escalate", id="e")
    ada.decide("fix", id="f", input={"line": CLEAR})
    ada.repair(replace="says", with_="reports", cause=VERB, standing=True)
    ada.reopen(id="r")
    if name != "ada.review":
        ada.export(tmp_path / name)
    baseline = "--baseline", tmp_path / name
    settled = {"n1": NESTED, "f": NESTED, "v9": "Cy says [Di: stop]", "ok": CLEAR}
    assert "settles 3; 0 new" in cli("check", day("good", **settled), *baseline).out
    bad = day("bad", **settled, e=NESTED, r=OTHER_VERB, w1=WRITES, n9=NESTED)
    assert "First 4 of 4 failed" in cli("check", bad, *baseline, status=1).out
    assert cli("check", bad, *baseline, "--format", "junit", status=1).out.count("<failure") == 4
    lines = cli("check", bad, *baseline, "--format", "jsonl", status=1).lines
    assert [line["id"] for line in lines if line["decision"]] == ["n1", "f", "v9", "e"]


def test_an_unusable_baseline_is_an_error(ada, day, tmp_path):
    ada.decide("reject", cause=VERB, standing=True)
    export = exported(ada)
    export["standing"][0]["verdict"] = "fix"
    (tmp_path / "a.json").write_text(json.dumps(export))
    for name in ("a.json", "missing.review", "missing.json", "monday.jsonl"):
        ran = cli("check", day("t", v=OTHER_VERB), "--baseline", tmp_path / name, status=2)
        assert name in ran.err
    assert not (tmp_path / "missing.review").exists()


@pytest.mark.parametrize(
    "evaluator", ["reported-speech", "required-phrase", "csv-fence", "status-channel"]
)
def test_another_days_file_leaves_only_a_new_kind_of_fault(workspace, shared, tmp_path, evaluator):
    def make(seed):
        command = [shared / "tools" / "make_cases.py", evaluator, "1000", "--seed", str(seed)]
        made = subprocess.run([sys.executable, *command], capture_output=True, check=True).stdout
        records = map(json.loads, made.splitlines())
        return [{**each, "id": f"{seed}-{each['id']}"} for each in records]

    ada = workspace()
    ada.load(write_records(tmp_path / "a.jsonl", make(1)), evaluator)
    for cause in {item.reason for item in ada.items("open")}:
        ada.decide("reject", cause=cause, standing=True)
    input = {
        "reported-speech": {"line": ""},
        "required-phrase": {"term": "Gate B", "draft": "Gаte B"},
        "csv-fence": {"text": "```csv\na\n```\n```csv\nb\n```"},
        "status-channel": None,  # its generator makes every kind of held case
    }[evaluator]
    later = [*make(2), {"id": "planted", "input": input} if input else PLANTED_STATUS]
    [report] = ada.load(write_records(tmp_path / "b.jsonl", later), evaluator)
    [left] = ada.items("open")
    assert left.id == "planted"
    assert [each.code for each in report.standing.new_causes] == [left.reason]


@pytest.mark.parametrize("after_repairs", [True, False])
def test_a_verdict_disputes_a_repair_unless_it_comes_after(workspace, tmp_path, after_repairs):
    ada = workspace()
    ada.load(write_lines(tmp_path / "a.jsonl", a=OTHER_VERB, b=WRITES))
    ada.repair(replace="says", with_="reports", cause=VERB, standing=True)
    said = ada.decide("reject", cause=VERB, standing=True, after_repairs=after_repairs)
    assert ("also fits decision 1 will stay open" in said) is not after_repairs
    ada.export(tmp_path / "base.json")
    later = write_lines(tmp_path / "b.jsonl", c=OTHER_VERB, d=WRITES)
    checked = reviewer.check(later, baseline=tmp_path / "base.json")
    foreseen = {item.id: item.decision.verdict for item in checked if item.decision}
    assert foreseen == {"d": "reject"} | ({"c": "fix"} if after_repairs else {})
    ada.load(later)
    assert verdicts(ada) == {"a": "fix", "b": "reject", "c": "open"} | foreseen


def test_copies_of_a_case_are_counted_as_the_list_counts_them(workspace, tmp_path):
    ada = workspace()
    ada.load(write_records(tmp_path / "a.jsonl", [{"line": OTHER_VERB}] * 3))
    assert ada.decide("reject", cause=VERB, standing=True).startswith("Rejected 3 cases;")
    ada.decide("accept", cause=VERB, standing=True)
    [report] = ada.load(write_records(tmp_path / "b.jsonl", [{"line": WRITES}] * 2))
    assert (report.standing.disputed, report.standing.open) == (2, 2)
    assert "the others decided 2 cases" in ada.withdraw_standing(2)
