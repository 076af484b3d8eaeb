"""What a case is: --each, --join, --where and --read-as whole, and what stands beside it."""

import json
import shlex
import shutil

import pytest

from reviewer import ReviewerError, check
from reviewer.model.query import Query
from reviewer.model.read_options import ReadOptions, Source
from reviewer.services import browse, case_context, imports, opening, previews
from tests.support import ROOT, SAMPLES, Site, cli, write_records

FAULTS, WORK = SAMPLES / "faults", ROOT.parent / "shared" / "work"
HELD = "Hi ```csv"
CHAT = [
    {"role": "user", "content": "One?"},
    {"role": "assistant", "content": "a,b"},
    {"role": "user", "content": "Two?"},
    {"role": "assistant", "content": [{"type": "text", "text": HELD}]},
]


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path / "a.review") as opened:
        yield opened


@pytest.fixture
def write(tmp_path):
    return lambda name, *records: write_records(tmp_path / name, records)


def outcomes(items):
    return [(i.id, i.cause.code if i.outcome == "invalid" else str(i.outcome)) for i in items]


def contexts(site):
    return [case_context.context_at(site.ws, row) for row in browse.select_rows(site.ws, Query())]


def test_the_misread_files_are_read_right():
    keyed = check(FAULTS / "keyed-by-id.json", "csv-fence", each="@", map={"text": "response"})
    assert outcomes(keyed) == [("q1", "clear"), ("q2", "held")]
    whole = check(FAULTS / "one-answer-a-file", "csv-fence", read_as="whole")
    assert outcomes(whole) == [("1.txt", "clear"), ("2.txt", "clear"), ("3.txt", "held")]
    assert "--read-as whole" in cli("check", FAULTS / "one-answer-a-file", "-e", "csv-fence").err
    cells = check(FAULTS / "json-in-cell.csv", "csv-fence", map={"text": "output.content"})
    assert outcomes(cells) == [("t1", "held"), ("t2", "clear")]
    chosen = "--where", "type=='sampling'", "--map", "text=data.sampled[0]"
    events = cli("check", FAULTS / "mixed-events.jsonl", "-e", "csv-fence", *chosen).out
    assert "3 left out" in events
    assert "1 case: 1 clear" in events


def test_a_cell_may_hold_a_list_of_phrases():
    ran = cli("check", FAULTS / "list-in-cell.csv", "-e", "forbidden-words", "--format", "jsonl")
    assert [item["outcome"] for item in ran.lines] == ["held", "clear", "held"]
    assert "['refund', 'free']" in ran.err


def test_a_reference_answer_is_noticed_and_can_be_the_target():
    call = "check", FAULTS / "reference-answer.jsonl", "-e", "csv-fence", "--map", "text=output"
    assert "--map target=expected" in cli(*call, status=1).err
    ran = cli(*call, "--map", "target=expected", "--format", "jsonl")
    assert (ran.lines[0]["context"], ran.lines[0]["agrees"], ran.err) == (
        {"target": "a,b"},
        None,
        "",
    )


def test_expected_columns_may_be_in_capitals_or_padded():
    assert [i.agrees for i in check(FAULTS / "expected-header-case.csv")] == [True] * 4
    padded = list(check(FAULTS / "expected-padded.csv", "required-phrase"))
    assert [item.expected["matched"] for item in padded] == [True, False, True, False]
    assert padded[0].input["term"] == " North Desk"


def test_each_names_elements_after_their_outer_record(write):
    file = write(
        "a.jsonl",
        {"id": 7, "parts": ["a,b", HELD]},
        {"id": "t", "parts": "a,b\r\n\r\n c \n"},
        {"id": "o", "parts": json.dumps({"x": {"text": "a"}})},
        {"parts": [{"id": "own", "text": "a"}]},
        {"id": "empty", "parts": []},
        {"id": "absent"},
    )
    items = list(check(file, "csv-fence", each="parts"))
    assert outcomes(items) == [
        *[("7/1", "clear"), ("7/2", "held"), ("t/1", "clear"), ("t/3", "clear"), ("o/x", "clear")],
        *[(None, "clear"), ("empty", "nothing-to-split"), ("absent", "nothing-to-split")],
    ]
    assert (items[3].input, items[3].source.line) == ({"text": " c "}, 2)
    second = check(file, "csv-fence", each="parts", where="element == `2`", map={"text": "@"})
    assert next(second).input == {"text": HELD}
    assert len(list(check(file, "csv-fence", each="parts", where="parent.id == 't'"))) == 2
    assert next(check(file, "csv-fence", each="parts", where="starts_with(@, 'Hi')")).id == "7/2"


def test_each_in_a_file_of_one_record(write):
    file = write("a.json", {"model": "m", "items": [{"id": "k", "text": "a"}, {"text": "b"}]})
    items = list(check(file, "csv-fence", each="items"))
    assert [(item.id, item.context) for item in items] == [
        ("k", {"model": "m"}),
        ("2", {"model": "m"}),
    ]


def test_a_large_outer_record_is_not_stored_with_every_element(write, site):
    lines = "\n".join(f"line {n} {n * 7919:x}" * 4 for n in range(2000))
    [report] = site.load(
        write("a.jsonl", {"id": "t", "by": "Bo", "log": lines}), "none", each="log"
    )
    row = browse.select_rows(site.ws, Query())[-1]
    assert previews.stored_record(site.ws, row).value["parent"] == {"id": "t", "by": "Bo"}
    assert (report.records, len(report.warnings)) == (2000, 1)


def test_every_turn_of_a_chat_has_the_turns_before_it(write, site):
    file = write("a.jsonl", {"id": "c", "messages": CHAT})
    site.load(file, "csv-fence", each="messages", where="role == 'assistant'")
    assert outcomes(site.items()) == [("c/2", "clear"), ("c/4", "held")]
    found = [(each.prompt, len(each.turns), each.answer) for each in contexts(site)]
    assert found == [("One?", 2, None), ("Two?", 4, None)]


def test_context_is_mapped_or_found_and_the_answer_stays_in_view(write, site):
    file = write("a.jsonl", {"q": "Why?", "model": "m", "response": "So.", "status": "complete"})
    site.load(file, "status-channel", map={"prompt": "q"}, set={"target": "T"})
    assert contexts(site) == [("Why?", "m", "T", [], "So.", "response", {})]
    site.load(file, "csv-fence", map={"text": "response"})
    assert contexts(site) == [("Why?", "m", "T", [], None, None, {"text": "response (text)"})]
    assert "“qq”, which is mapped to prompt" in cli("check", file, "--map", "prompt=qq").err


def test_join_adds_what_a_record_lacks(write, tmp_path):
    answers = write("a.jsonl", *({"k": k, "text": "a"} for k in (1, 2, 3, None)))
    other = tmp_path / "b.csv"
    other.write_text("Key,id,text,prompt,expected\n1,x,b,Why?,{}\n2,y,b,,\n2,z,b,,\n")
    items = list(check(answers, "csv-fence", join=other, on="k=key", where="prompt == 'Why?'"))
    causes = "clear", "several-partners", "no-partner", "no-partner"
    assert outcomes(items) == [(None, cause) for cause in causes]
    first = items[0]
    assert (first.input, first.context, first.expected) == ({"text": "a"}, {"prompt": "Why?"}, None)
    mapped = {"id": "id", "text": "joined.text", "expected": "expected"}
    first = next(check(answers, "csv-fence", join=other, on="k=Key", map=mapped))
    assert (first.id, first.input, first.expected) == ("x", {"text": "b"}, {})


def test_a_joined_row_keeps_its_own_columns(write, tmp_path):
    (rows := tmp_path / "a.csv").write_text("ID,Draft,joined\n1,Go to Gate B,2020\n")
    other = write("b.jsonl", {"id": 1, "term": "Gate B", "draft": "other"})
    [item] = check(rows, join=other, on="id")
    assert (item.input, item.outcome) == ({"term": "Gate B", "draft": "Go to Gate B"}, "clear")
    assert item.columns == {"ID": "1", "Draft": "Go to Gate B", "joined (2)": "2020"}


def test_options_are_kept_and_the_workspace_keeps_what_it_joined(write, site, monkeypatch):
    file = write("a.jsonl", {"id": "r", "all": [{"k": 1}, {"k": 2}]})
    other = write("b.jsonl", {"k": 1, "text": HELD, "line": "x"}, {"k": 2, "text": "a"})
    site.load(file, "csv-fence", each="all", join="b.jsonl", on="k", where="line")
    site.decide("accept", id="r/1")
    monkeypatch.chdir(ROOT)
    assert [(r.left_out, r.reload.carried) for r in site.load(file)] == [(1, 1)]
    before = list(site.items())
    with pytest.raises(ReviewerError, match="never written over"):
        site.export(other)
    with pytest.raises(ReviewerError, match="workspace itself"):
        site.load(file, join=site.path)
    for damage in ("", '{"k": 1}\n{"k": \n{"k": 2}\n', '{"key": 1}\n'):
        other.write_text(damage)
        with pytest.raises(ReviewerError, match=r"b\.jsonl"):
            site.load(file)
        assert list(site.items()) == before
    other.unlink()
    [report] = site.load(file, "reported-speech")
    assert ([item.input for item in site.items()], report.left_out) == ([{"line": "x"}], 1)
    assert site.load(file, "none", join="", where="")[0].records == 2


def test_a_whole_file_is_exact_and_keeps_its_id_on_reload(tmp_path, site):
    (inner := tmp_path / "answers" / "day 1").mkdir(parents=True)
    texts = {"a.md": '```json\r\n{"a": 1}\r\n```\r\n', "b.html": "<html>\n", "c.txt": ""}
    for name, text in texts.items():
        (inner / name).write_bytes(text.encode())
    site.load(inner.parent, "csv-fence", read_as="whole")
    site.load(inner / "a.md")
    assert {i.id: i.input["text"] for i in site.items()} == {
        f"day 1/{n}": t for n, t in texts.items()
    }


def test_where_never_leaves_out_a_broken_record(tmp_path):
    (file := tmp_path / "a.jsonl").write_text('{"n": 0, "text": "a"}\n{"n": \n{"text": "b"}\n')
    assert [item.outcome for item in check(file, where="n")] == ["clear", "invalid"]


def test_paths_of_any_kind_lead_into_text_that_holds_json(write):
    file = write("a.jsonl", {"6b": {"out": json.dumps([{"ok": False}, {"ok": True, "t": "a"}])}})
    for path in ('"6b".out[?ok].t | [0]', '"6b".out[].t | [0]', "6b.out[1].t"):
        assert next(check(file, "csv-fence", map={"text": path})).input == {"text": "a"}


def test_nothing_is_checked_under_none(write, site):
    site.load(write("a.jsonl", {"id": "a", "x": 1, "expected": {}}, {"id": "b", "x": 2}), "none")
    site.decide("reject", id="a")
    assert [(i.outcome, i.cause.code, i.agrees, i.state) for i in site.items()] == [
        ("held", "nothing-checked", None, "decided"),
        ("held", "nothing-checked", None, "open"),
    ]


def test_a_refusal_names_what_is_there_and_ends_with_a_command_that_works(write):
    shutil.copytree(FAULTS, ".", dirs_exist_ok=True)
    write("wide.jsonl", {f"c{n}": "x" for n in range(60)} | {"Model's Reply": "a b"})
    write("chat.jsonl", {"id": "c", "turns": CHAT})
    write("b.jsonl", {"chat": "c", "text": "a"})
    for call, named in {
        "check keyed-by-id.json -e csv-fence --map text=response": "--each @",
        "import json-in-cell.csv -w a.review -e csv-fence": "output.content",
        "compare wide.jsonl wide.jsonl": "Model's Reply",
        "check wide.jsonl -e required-phrase --format jsonl": "Model's Reply",
        "check chat.jsonl -e csv-fence --each turn": "turns",
        "check chat.jsonl -e csv-fence --join b.jsonl": "chat",
        "check chat.jsonl -e csv-fence --join b.jsonl --on chat": "turns",
        "check mixed-events.jsonl -e none --where type==sampling": "'sampling'",
    }.items():
        first, *_, last = cli(*call.split(), status=2).err.splitlines()
        assert named in first
        program, *arguments = shlex.split(last)
        assert (program, arguments[0]) == ("reviewer", call.split()[0])
        cli(*arguments)
    none = cli("check", "mixed-events.jsonl", "--where", "type=='x'", status=2).err
    assert "'sampling' and 'match'" in none
    assert "not a JMESPath" in cli("check", "b.jsonl", "--where", "a = 1", status=2).err


def test_what_the_opening_dialog_shows():
    source = Source("events", FAULTS / "mixed-events.jsonl")
    reading = ReadOptions(where="type")
    survey = opening.survey(source, reading)
    assert [row[survey.grid.paths.index(survey.answer)] for row in survey.grid.rows] == [
        "a,b",
        None,
    ]
    assert [unit.each for unit in survey.units if unit.each] == ["data.sampled"]
    assert opening.count_cases(source, reading)[:3] == (2, 0, 2)
    joined = opening.survey(source, ReadOptions(join=str(source.path)))
    assert joined.reading.on in ("event_id", "type")


def test_a_mapping_can_cover_all_files_of_its_shape(write, site):
    files = [write(f"{n}.jsonl", {"text": "a", "reply": HELD, "n": n}, {"n": 9}) for n in range(3)]
    for file in (*files, write("other.jsonl", {"text": "a"})):
        site.load(file)
    cli(
        "import",
        files[1],
        "-w",
        site.path,
        "--map",
        "text=reply",
        "--where",
        "reply",
        "--all-alike",
    )
    assert [item.outcome for item in site.items()] == ["held"] * 3 + ["clear"]
    assert site.apply_to_alike(files[0]) == []
    assert [run.name for run in imports.files_alike(site.ws, 1)] == ["1.jsonl", "2.jsonl"]


@pytest.mark.skipif(not WORK.exists(), reason="needs the shared files")
def test_real_answers_meet_their_prompts():
    prompts = WORK / "ifeval" / "prompts.jsonl"
    joined = check(WORK / "ifeval" / "answers", "none", join=prompts, on="prompt")
    assert [item.outcome for item in joined] == ["held"] * 1082
    turns = {"each": "conversations", "where": "from == 'gpt'"}
    assert len(list(check(WORK / "fastchat" / "conversations.json", "csv-fence", **turns))) == 39
    batch = WORK.parent / "real" / "langbatch" / "openai_batch_output.jsonl"
    requests = WORK / "langbatch" / "requests.jsonl"
    assert all(i.context["prompt"] for i in check(batch, "none", join=requests, on="custom_id"))


def test_a_joined_file_moves_with_its_folder(tmp_path):
    (old := tmp_path / "old").mkdir()
    (old / "answers.csv").write_text("n,draft\n1,Gate B\n")
    (old / "terms.csv").write_text("n,term\n1,Gate A\n")
    joined = "--join", old / "terms.csv", "--on", "n"
    cli("import", old / "answers.csv", "-w", old / "w.review", *joined)
    new = old.rename(tmp_path / "new")
    (new / "terms.csv").write_text("n,term\n1,Gate C\n")
    assert "is gone" not in cli("import", new / "answers.csv", "-w", new / "w.review").err
    [item] = cli("list", "-w", new / "w.review", "--format", "jsonl").lines
    assert item["input"]["term"] == "Gate C"
