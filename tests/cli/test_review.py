"""The commands that work on a workspace."""

import json
from pathlib import Path

import pytest

from reviewer import Workspace
from reviewer.services.user_data import folders, settings
from tests.support import (
    CLEAR,
    EXPORT,
    NESTED,
    OTHER_VERB,
    WORKED,
    cli,
    verdicts,
    write_held,
    write_lines,
    write_records,
)


def listed(*arguments):
    return {item["id"]: item for item in cli("list", *arguments, "--format", "jsonl").lines}


def test_import_reports_and_queues_five():
    assert cli("import", WORKED, "-w", "a.review").out.splitlines() == [
        "worked-cases.jsonl: 12 records read, 0 invalid, 0 skipped as blank",
        "a.review: 12 cases, 5 queued, 5 of them open",
    ]
    assert list(listed("-w", "a.review", "--queue")) == [
        *("nested-unrecognised", "case-variant", "synonym-only", "trailing-note", "no-status")
    ]
    assert [path.name for path in Path().iterdir()] == ["a.review"]


def test_list_gives_what_check_gives(week):
    as_lines = "--format", "jsonl"
    assert cli("list", *week, *as_lines).data == cli("check", WORKED, *as_lines).data


def test_list_filters(week):
    cli("decide", "reject", *week, "--id", "no-status", "--note", "Ask the vendor")
    assert list(listed(*week, "--state", "decided")) == ["no-status"]
    assert list(listed(*week, "--cause", "nested-brackets")) == ["nested-unrecognised"]
    assert list(listed(*week, "--search", "VENDOR")) == ["no-status"]
    assert list(listed(*week, "--queue", "--search", "folder")) == ["case-variant"]
    ran = cli("list", *week, "--state", "decided")
    heading, row = (line.split() for line in ran.out.splitlines())
    assert heading == ["case", "id", "outcome", "cause", "decision", "input"]
    assert (row[:3], row[4], ran.err) == (["12", "no-status", "held"], "rejected", "1 case\n")


def test_an_unusable_file_changes_nothing(tmp_path, week):
    (tmp_path / "picture.csv").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    before = listed(*week)
    for workspace in (week, ("-w", "new.review")):
        ran = cli("import", "picture.csv", *workspace, status=2)
        assert (ran.out, "picture.csv" in ran.err) == ("", True)
    assert listed(*week) == before
    assert not Path("new.review").exists()


def test_a_workspace_is_not_read_as_cases(week):
    assert "the workspace itself" in cli("import", week[1], *week, status=2).err


def test_a_case_file_is_not_taken_for_a_workspace(tmp_path):
    before = write_held(tmp_path / "a.jsonl", 200).read_bytes()
    assert "not a Reviewer workspace" in cli("import", WORKED, "-w", "a.jsonl", status=2).err
    assert Path("a.jsonl").read_bytes() == before


def test_decide_undo_redo_reopen(week):
    as_bo = *week, "--reviewer", "Bo"
    said = cli("decide", "reject", *as_bo, "--case", 3, "--note", "Two levels").out
    assert said == "Rejected nested-unrecognised.\n"
    decision = listed(*week)["nested-unrecognised"]["decision"]
    assert [decision[key] for key in ("verdict", "note", "reviewer")] == [
        *("reject", "Two levels", "Bo")
    ]
    assert "Cal has nothing to undo" in cli("undo", *week, "--reviewer", "Cal", status=2).err
    assert cli("undo", *as_bo).out == "Undid “Rejected nested-unrecognised”.\n"
    assert not listed(*week, "--state", "decided")
    assert cli("redo", *as_bo).out == "Redid “Rejected nested-unrecognised”.\n"
    assert listed(*week)["nested-unrecognised"]["decision"] == decision
    assert "nothing to redo" in cli("redo", *as_bo, status=2).err
    assert cli("reopen", *week, "--case", 3).out == "Reopened nested-unrecognised.\n"
    assert not listed(*week, "--state", "decided")


def test_the_reviewer_is_the_account_unless_set(week):
    cli("decide", "accept", *week, "--case", 3)
    settings.put(reviewer="Dee")
    cli("decide", "accept", *week, "--case", 5)
    names = [item["decision"]["reviewer"] for item in listed(*week, "--state", "decided").values()]
    assert names == [folders.account_name(), "Dee"]


def test_a_cause_decides_its_open_cases_as_one_step(tmp_path):
    workspace = "-w", "a.review"
    cli("import", write_held(tmp_path / "a.jsonl", 4), WORKED, *workspace)
    cli("decide", "escalate", *workspace, "--id", "c1")
    assert cli("decide", "reject", *workspace, "--cause", "other-verb").out == "Rejected 3 cases.\n"
    assert listed(*workspace)["c1"]["decision"]["verdict"] == "escalate"
    cli("undo", *workspace)
    assert list(listed(*workspace, "--state", "decided")) == ["c1"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["accept"], "exactly one way"),
        (["accept", "--id", "no-status", "--case", 3], "exactly one way"),
        (["accept", "--id", "nobody"], "no case with the id “nobody”"),
        (["accept", "--case", 13], "no case number 13"),
        (["accept", "--case", 10**30], "no case number"),
        (["accept", "--cause", "nested"], "nested-brackets"),
        (["accept", "--id", "literal-name"], "Flag a clear case"),
        (["approve", "--case", 3], "'approve' is not one of"),
        (["fix", "--case", 3], "A fix needs"),
        (["fix", "--case", 3, "--input", "{line"], "not JSON"),
        (["fix", "--case", 3, "--input", '"text"'], "JSON object"),
        (["fix", "--case", 3, "--input", '{"lien": "a"}'], "no field “lien”"),
        (["fix", "--case", 3, "--input", '{"line": 1}'], "cannot be evaluated"),
        (["fix", "--case", 3, "--input", '{"line": "a"}'], "Add --yes"),
        (["fix", "--case", 3, "--input", "{}"], "must change"),
        (["fix", "--cause", "nested-brackets", "--input", "{}"], "one case"),
        (["reject", "--case", 3, "--expected", "{}"], "Only a fix"),
    ],
)
def test_a_refused_decision_changes_nothing(week, arguments, said):
    ran = cli("decide", *arguments, *week, status=2)
    assert (said in ran.err, ran.out) == (True, ""), ran.err
    assert not any(item["history"] for item in listed(*week).values())


def test_an_id_of_different_cases_is_refused_with_their_numbers(tmp_path):
    records = [{"id": "a", "line": line} for line in (NESTED, OTHER_VERB)]
    cli("import", write_records(tmp_path / "a.jsonl", records), "-w", "a.review")
    said = cli("decide", "reject", "-w", "a.review", "--id", "a", status=2).err
    assert "1 (a.jsonl, line 1) and 2 (a.jsonl, line 2)" in said


def test_fix_keeps_both(week):
    cli("decide", "fix", *week, "--case", 3, "--input", json.dumps({"line": CLEAR}))
    cli("decide", "fix", *week, "--case", 5, "--input", '{"draft": "no"}', "--yes")
    fixed, still_held = listed(*week, "--state", "decided").values()
    assert (fixed["outcome"], fixed["output"]) == ("held", {"error": "grammar"})
    assert fixed["decision"]["fix"]["output"]["quotedText"] == "go"
    assert still_held["decision"]["fix"]["input"] == {"term": "North Desk", "draft": "no"}


def test_flag(week):
    assert cli("flag", *week, "--id", "literal-name").out == "Flagged literal-name.\n"
    assert list(listed(*week, "--cause", "flagged")) == ["literal-name"]
    assert "already flagged" in cli("flag", *week, "--id", "literal-name", status=2).err
    cli("flag", *week, "--id", "literal-name", "--remove")
    assert len(listed(*week, "--queue")) == 5


def test_export_goes_to_standard_output_and_says_what_it_holds(week):
    cli("decide", "reject", *week, "--case", 3)
    ran = cli("export", *week)
    EXPORT.validate(json.loads(ran.data))
    assert ran.err == "Exported 5 cases (4 open, 1 decided).\n"
    ran = cli("export", *week, "--scope", "open", "-o", "open.jsonl")
    assert ran.out == ""
    assert "to open.jsonl. It leaves out 1 decision on other cases." in ran.err
    assert len(Path("open.jsonl").read_text("utf-8").splitlines()) == 4
    assert "needs a file name" in cli("export", *week, "--parts", 2, status=2).err


def test_files_and_remove(tmp_path, week):
    records = [{"id": "a", "line": NESTED}] * 2 + [{"id": "b", "line": OTHER_VERB}]
    cli("import", write_records(tmp_path / "a.jsonl", records), *week)
    cli("decide", "reject", *week, "--id", "b")
    assert cli("files", *week).out.splitlines()[2:] == [
        "a.jsonl: 3 records read, 0 invalid, 0 skipped as blank",
        "  evaluated by reported-speech",
        "  1 repeated id: “a” on lines 1 and 2.",
    ]
    assert "worked-cases.jsonl and a.jsonl" in cli("remove", "b.jsonl", *week, status=2).err
    assert cli("remove", "a.jsonl", *week).out == "Removed a.jsonl; kept 1 reviewed case as gone.\n"
    assert (len(listed(*week)), list(listed(*week, "--gone"))) == (12, ["b"])
    assert Path("a.jsonl").exists()


def test_merge_reports_and_a_bad_export_makes_no_workspace(week):
    cli("decide", "reject", *week, "--case", 3)
    cli("export", *week, "-o", "a.json")
    cli("merge", "a.json", WORKED, "-w", "team.review", status=2)
    assert not Path("team.review").exists()
    said = cli("merge", "a.json", "-w", "team.review").out
    assert said == "Merged 1 decision and 5 new cases from a.json; 0 conflicts.\n"
    assert "5 cases from exports" in cli("files", "-w", "team.review").out


@pytest.mark.parametrize(
    "command",
    ["list", "export", "files", "undo", "redo", "remove a", "decide accept --case 1", "restore"],
)
def test_a_missing_workspace_is_not_created(command):
    assert "typo.review" in cli(*command.split(), "-w", "typo.review", status=2).err
    assert list(Path().iterdir()) == []


def test_commands_work_while_the_workspace_is_open_elsewhere(tmp_path, week):
    with Workspace(week[1], reviewer="window") as window:
        window.decide("accept", id="no-status")
        cli("decide", "reject", *week, "--id", "trailing-note")
        cli("import", write_lines(tmp_path / "a.jsonl", late=NESTED), *week)
        cli("undo", *week)
        cli("redo", *week)
        cli("export", *week, "-o", "a.json")
        assert list(listed(*week, "--state", "decided")) == ["trailing-note", "no-status"]
        assert verdicts(window).items() >= {"trailing-note": "reject", "late": "open"}.items()
