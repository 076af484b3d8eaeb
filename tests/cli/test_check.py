import json
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from reviewer.pipeline import case_stream, worker_pool
from tests.support import (
    CLEAR,
    ITEM,
    NESTED,
    OTHER_VERB,
    PROGRAM,
    ROOT,
    WORKED,
    cli,
    write_lines,
    write_records,
)


def test_the_worked_cases_agree_and_five_are_held():
    items = cli("check", WORKED, "--format", "jsonl").lines
    assert [item["agrees"] for item in items] == [True] * 12
    assert [item["id"] for item in items if item["state"]] == [
        *("nested-unrecognised", "case-variant", "synonym-only", "trailing-note", "no-status")
    ]
    assert [item["raw"] for item in items] == WORKED.read_text("utf-8").splitlines()
    for item in items:
        ITEM.validate(item)


def test_text_gives_counts_causes_and_first_cases():
    ran = cli("check", WORKED)
    assert "12 cases: 7 clear, 5 held, 0 invalid" in ran.out
    assert "12 with an expected value: 12 agree, 0 differ" in ran.out
    assert "1  nested-brackets" in ran.out
    assert "nested-unrecognised (worked-cases.jsonl, line 3)" in ran.out
    assert ran.err == ""
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize("format", ["text", "jsonl", "junit"])
@pytest.mark.parametrize(
    ("record", "status", "when_held_fails"),
    [
        ({"line": CLEAR}, 0, 0),
        ({"line": NESTED}, 0, 1),
        ({"line": NESTED, "expected": {"error": "grammar"}}, 0, 1),
        ({"line": CLEAR, "expected": {"error": "grammar"}}, 1, 1),
        ({"line": 7}, 1, 1),
        ({"term": "a", "draft": "a", "expected": {"matched": 1}}, 1, 1),
        ({"term": "", "draft": "a"}, 1, 1),
        ({"term": "", "draft": "a", "expected": {"error": "empty-term"}}, 0, 1),
    ],
)
def test_exit_status(tmp_path, format, record, status, when_held_fails):
    file = write_records(tmp_path / "a.jsonl", [record])
    for flags, wanted in (([], status), (["--fail-on-held"], when_held_fails)):
        ran = cli("check", file, "--format", format, *flags, status=wanted)
        if format == "junit":
            suites = ElementTree.fromstring(ran.data)
            assert int(suites.get("failures")) + int(suites.get("errors")) == wanted


def test_a_broken_record_is_invalid_and_the_rest_is_checked(tmp_path):
    (tmp_path / "a.jsonl").write_text(f'{{"line": "{CLEAR}"}}\n{{"line": \n\n{{"line": "?"}}\n')
    items = cli("check", "a.jsonl", "--format", "jsonl", status=1).lines
    found = [(item["source"]["line"], item["outcome"]) for item in items]
    assert found == [(1, "clear"), (2, "invalid"), (4, "held")]
    assert items[1]["raw"] == '{"line": '
    assert "3 records read, 1 invalid, 1 skipped as blank" in cli("check", "a.jsonl", status=1).out


def test_warnings_stay_out_of_the_data(tmp_path):
    write_records(tmp_path / "a.jsonl", [{"id": 3, "line": CLEAR}, {"id": "3", "line": NESTED}])
    ran = cli("check", "a.jsonl", "--format", "jsonl")
    assert [item["id"] for item in ran.lines] == ["3", "3"]
    assert ran.err == "Warning: a.jsonl: 1 repeated id: “3” on lines 1 and 2.\n"


def test_an_unusable_file_does_not_stop_the_others(tmp_path):
    write_records(tmp_path / "a.jsonl", [{"question": "?", "reply": "!"}])
    ran = cli("check", "a.jsonl", WORKED, "--format", "jsonl", status=2)
    assert len(ran.lines) == 12
    assert "a.jsonl: no evaluator fits" in ran.err
    assert "Its fields are question and reply." in ran.err
    assert "--map" in ran.err


def test_map_and_set(tmp_path):
    write_records(tmp_path / "a.jsonl", [{"n": 1.10, "choices": [{"text": "At North Desk"}]}])
    reading = "--map", "draft=choices[0].text", "--map", "id=n", "--set", "term=North Desk"
    [item] = cli("check", "a.jsonl", *reading, "--format", "jsonl").lines
    assert (item["id"], item["evaluator"]) == ("1.1", "required-phrase")
    assert item["input"] == {"term": "North Desk", "draft": "At North Desk"}


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["missing.jsonl"], "missing.jsonl"),
        (["a.jsonl"], "Choose reported-speech or csv-fence."),
        (["a.jsonl", "-e", "reported"], "reported-speech"),
        (["a.jsonl", "-e", "required-phrase"], "Its fields are line and text."),
        (["a.jsonl", "-e", "csv-fence", "--map", "txet=line"], "no field “txet”"),
        (["a.jsonl", "--map", "text"], "expected NAME=PATH"),
        (["a.jsonl", "--set", "text=a", "--set", "text=b"], "given twice"),
        (["a.jsonl", "--set", "text=a", "--map", "text=line"], "both mapped and set"),
        (["a.jsonl", "--encoding", "klingon"], "klingon"),
        (["empty.jsonl"], "empty.jsonl"),
        ([], "Missing argument"),
    ],
)
def test_a_wrong_call_says_why(tmp_path, arguments, said):
    write_records(tmp_path / "a.jsonl", [{"line": CLEAR, "text": "a,b"}])
    (tmp_path / "empty.jsonl").touch()
    ran = cli("check", *arguments, status=2)
    assert (said in ran.err, ran.out) == (True, ""), ran.err


def test_a_folder_is_numbered_through(tmp_path):
    for name in ("a", "b"):
        write_lines(tmp_path / f"{name}.jsonl", x=CLEAR, y=NESTED)
    items = cli("check", tmp_path, "--format", "jsonl").lines
    found = [(item["case"], item["source"]["file"]) for item in items]
    assert found == [(1, "a.jsonl"), (2, "a.jsonl"), (3, "b.jsonl"), (4, "b.jsonl")]


def test_standard_input():
    command = [*PROGRAM, "check", "-", "-e", "reported-speech", "--format", "jsonl"]
    text = f"{CLEAR}\r\n{OTHER_VERB} 😀\r\n".encode()
    done = subprocess.run(command, input=text, capture_output=True, cwd=ROOT, check=True)
    lines = [json.loads(line)["input"]["line"] for line in done.stdout.splitlines()]
    assert lines == [CLEAR, f"{OTHER_VERB} 😀"]


def test_a_file_cannot_steer_the_terminal(tmp_path):
    write_records(tmp_path / "a.jsonl", [{"id": "\x1b[2J", "line": "\x1b]0;x\x07\ud83d"}] * 2)
    cli("import", "a.jsonl", "-w", "a.review")
    for arguments in (["check", "a.jsonl"], ["list", "-w", "a.review"]):
        ran = cli(*arguments)
        assert "[2J" in ran.out
        assert not {"\x1b", "\x07"} & set(ran.out + ran.err)


def test_worker_processes_give_the_same_answers(tmp_path, monkeypatch):
    lines = [json.dumps({"id": n % 590, "line": CLEAR if n % 97 else n}) for n in range(1, 600)]
    (tmp_path / "a.jsonl").write_text("\n\n".join(lines))

    def answers(workspace):
        cli("import", "a.jsonl", "-w", workspace)
        listed = cli("list", "-w", workspace, "--format", "jsonl")
        return cli("check", "a.jsonl", status=1), listed, cli("files", "-w", workspace)

    alone, shared, share = answers("alone.review"), [], worker_pool.parallel_map
    monkeypatch.setattr(case_stream, "_PART_BYTES", 1000)
    monkeypatch.setattr(worker_pool, "spare_cores", lambda: 2)
    monkeypatch.setattr(worker_pool, "parallel_map", lambda *job: shared.append(job) or share(*job))
    assert answers("shared.review") == alone
    assert len(shared) == 2
