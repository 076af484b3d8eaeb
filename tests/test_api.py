import inspect

import pytest

import reviewer
from reviewer import ReviewerError, Workspace
from reviewer.services import imports, workspaces
from tests.support import CLEAR, NESTED, WORKED, Site, exported, python, write_held, write_lines


def test_importing_loads_neither_qt_nor_the_store():
    done = python("import sys, reviewer; print({'apsw', 'PySide6'} & set(sys.modules))")
    assert done.stdout == "set()\n"


def test_public_names_exist_and_others_do_not():
    assert all(hasattr(reviewer, name) for name in reviewer.__all__)
    assert not hasattr(reviewer, "deciding")
    methods = [m for n, m in inspect.getmembers(Workspace, inspect.isfunction) if n[0] != "_"]
    assert all("return" in method.__annotations__ for method in methods)


def test_evaluate():
    assert reviewer.evaluate("reported-speech", {"line": CLEAR}).output["quotedText"] == "go"
    assert reviewer.evaluate("reported-speech", {}).outcome == "invalid"
    with pytest.raises(ReviewerError, match="reported-speech"):
        reviewer.evaluate("reported", {})


def test_check_gives_the_items_of_a_workspace(workspace):
    (ada := workspace()).load(WORKED)
    assert list(reviewer.check(WORKED)) == list(ada.items())
    assert [item.to_json() for item in ada.items("queue")] == exported(ada)["items"]


def test_a_format_can_be_named(workspace, tmp_path):
    (file := tmp_path / "a.csv").write_text(f"line\n{CLEAR}\n")
    as_text = {"evaluator": "reported-speech", "read_as": "text"}
    assert [item.input["line"] for item in reviewer.check(file, **as_text)] == ["line", CLEAR]
    assert workspace().load(file, **as_text)[0].records == 2
    with pytest.raises(ReviewerError, match="found “word”"):
        workspace().load(file, read_as="word")


def test_cases_can_be_decided_while_going_through_them(workspace, tmp_path):
    (ada := workspace()).load(write_held(tmp_path / "a.jsonl", 40))
    for item in ada.items("open"):
        ada.decide("reject", case=item.case)
    assert len(list(ada.items(state="decided"))) == 40


def test_a_listing_that_a_reload_cuts_short_says_so(workspace, tmp_path):
    (ada := workspace()).load(file := write_held(tmp_path / "a.jsonl", 40))
    next(items := ada.items())
    workspace().load(file)
    with pytest.raises(ReviewerError, match="reloaded or removed meanwhile"):
        list(items)


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda w: w.decide("approve", case=1), "accept, reject, fix or escalate"),
        (lambda w: w.items("everything"), "found “everything”"),
        (lambda w: w.items(state="done"), "open, decided or conflict"),
        (lambda w: w.export("a.xml", format="xml"), "json, jsonl, csv, xlsx, cases"),
        (lambda w: w.export("a.json", parts=0), "at least one part"),
        (lambda w: w.load("missing.jsonl"), "missing.jsonl"),
        (lambda w: w.merge("missing.json"), "missing.json"),
        (lambda w: w.merge("bo.review"), "this is a workspace"),
        (lambda w: Workspace("missing.review", create=False), "no such workspace"),
        (lambda w: Workspace("missing/a.review"), "check that its folder exists"),
    ],
)
def test_a_wrong_call_raises_the_one_error(workspace, tmp_path, monkeypatch, call, said):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ReviewerError, match=said):
        call(workspace())


def test_any_of_its_files_finds_a_default_workspace_again(tmp_path):
    one, other = (write_lines(tmp_path / f"{name}.jsonl", a=NESTED) for name in "ab")
    path = workspaces.default_for([one], "a")
    with Site(path) as workspace:
        for file in (one, other):
            workspace.load(file)
            workspaces.remember(workspace.path, file)
        assert workspaces.default_for([other], "b") == path
        imports.remove_file(workspace.ws, 2)
        imports.tidy(workspace.ws)
    assert workspaces.default_for([other], "a") == path.with_stem("a (2)")
