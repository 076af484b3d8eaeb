import csv
import random

import pytest
from msgspec.structs import replace

from reviewer import ReviewerError
from reviewer.evaluators import find
from reviewer.model.case import TIME_LIMIT
from reviewer.model.errors import CancelledError
from reviewer.model.history import Verdict
from reviewer.model.query import Query
from reviewer.model.read_options import ReadOptions, Source
from reviewer.model.report import Reload
from reviewer.model.result import Cause, Outcome, Result, ResultBatch
from reviewer.pipeline import case_stream
from reviewer.services import browse, imports, review
from reviewer.services.selection import Selector
from reviewer.store import records
from tests.support import (
    CLEAR,
    NESTED,
    OTHER_VERB,
    ROOT,
    Site,
    assert_sound,
    by_id,
    exported,
    verdicts,
    write_held,
    write_lines,
    write_records,
)


@pytest.fixture
def ada(workspace):
    opened = workspace()
    yield opened
    assert_sound(opened.path)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "a.jsonl"


def related(workspace, id):
    row = browse.select_rows(workspace.ws, Query().where(id=id))[-1]
    return browse.related_cases(workspace.ws, browse.case_at(workspace.ws, row))[:2]


@pytest.mark.parametrize("name", ["a.jsonl", "resaved.csv"])
def test_shuffled_resaved_and_one_percent_changed(ada, file, name):
    lines = {f"c{n}": f'Ada says [Bo: "go", é {n} ]' for n in range(1000)}
    ada.load(write_lines(file, **lines))
    ada.decide("reject", cause="other-verb")
    chance = random.Random(1)
    changed = chance.sample(sorted(lines), 10)
    lines |= {id: lines[id].replace("go", "stop") for id in changed}
    with file.with_name(name).open("w", encoding="utf-8-sig", newline="") as resaved:
        rows = chance.sample(list(lines.items()), 1000)
        csv.writer(resaved, delimiter=";").writerows([("ID", "Line"), *rows])
    reading = ReadOptions(format="csv" if name == file.name else None)
    report = imports.load(ada.ws, Source(name, file.with_name(name)), reading)
    assert report.reload == Reload(carried=990, new=0, changed=10, gone=0)
    assert sorted(item.id for item in ada.items("open")) == sorted(changed)


def test_carried_new_changed_and_gone(ada, file):
    ids = ("same", "edited", "mended", "dropped", "never-decided")
    ada.load(write_lines(file, **dict.fromkeys(ids, NESTED), clear=CLEAR))
    for id in ids[:-1]:
        ada.decide("reject", id=id, note=id)
    [report] = ada.load(write_lines(file, new=NESTED, mended=CLEAR, edited=OTHER_VERB, same=NESTED))
    assert report.reload == Reload(carried=1, new=1, changed=2, gone=2)
    assert verdicts(ada) == {"new": "open", "edited": "open", "same": "reject"}
    gone = exported(ada, "gone")["items"]
    assert [(item["id"], item["state"]) for item in gone] == [
        *((id, "decided") for id in ids[1:-1]),
        ("never-decided", "open"),
    ]
    earlier = related(ada, "edited")[0]
    assert (earlier.input, earlier.decision.note) == ({"line": NESTED}, "edited")
    numbers = [item.case for scope in ("all", "gone") for item in ada.items(scope)]
    assert len(set(numbers)) == len(numbers)


def test_a_gone_case_can_be_decided_and_come_back(ada, file):
    ada.load(write_lines(file, a=NESTED, b=NESTED))
    ada.load(write_lines(file, a=NESTED))
    ada.decide("escalate", id="b")
    ada.load(write_lines(file, a=NESTED, b=NESTED))
    assert (verdicts(ada), verdicts(ada, "gone")) == ({"a": "open", "b": "escalate"}, {})


def test_a_decision_holds_only_for_the_expected_value_that_it_judged(ada, file):
    def load(expected):
        record = {"id": "a", "line": NESTED, "expected": expected}
        return ada.load(write_records(file, [record]))[0].reload

    load({"error": "grammar"})
    ada.decide("accept", id="a")
    assert load({"error": "other"}) == Reload(0, 0, 1, 0)
    assert (verdicts(ada), by_id(ada)["a"].earlier.verdict) == ({"a": "open"}, "accept")
    load({"error": "grammar"})
    assert verdicts(ada) == {"a": "accept"}


def test_an_edited_rule_keeps_only_the_decisions_that_it_does_not_touch(ada, file, tmp_path):
    def load(*phrases):
        rule = tmp_path / "rule.toml"
        check = f'name = "c"\nkind = "phrase"\nrequire = "none"\nphrases = {list(phrases)}'
        rule.write_text(f'name = "words"\n[[check]]\n{check}')
        ada.load(write_records(file, [{"id": text, "text": text} for text in ("x", "x y")]), rule)

    load("x")
    ada.decide("reject", id="x")
    ada.decide("reject", id="x y")
    load("x", "y")
    assert verdicts(ada) == {"x": "reject", "x y": "open"}


def test_a_flag_follows_its_case(ada, file):
    ada.load(write_lines(file, a=CLEAR))
    ada.flag(id="a")
    ada.load(write_lines(file, b=CLEAR, a=CLEAR))
    assert verdicts(ada) == {"a": "open"}


def test_a_precedent_is_shown_and_never_applied(ada, file, tmp_path):
    ada.load(write_lines(file, monday=NESTED))
    ada.decide("reject", id="monday")
    ada.load(write_lines(tmp_path / "b.jsonl", tuesday=NESTED, other=OTHER_VERB))
    assert verdicts(ada)["tuesday"] == "open"
    assert related(ada, "tuesday")[1].id == "monday"
    assert related(ada, "other") == (None, None)
    ada.undo()
    assert related(ada, "tuesday") == (None, None)


def test_a_file_is_read_again_as_it_was_before(ada, file):
    ada.load(write_records(file, [{"reply": "a"}]), map={"draft": "reply"}, set={"term": "b"})
    assert imports.changed_on_disk(ada.ws) == []
    write_records(file, [{"reply": "a b"}])
    assert [run.name for run in imports.changed_on_disk(ada.ws)] == ["a.jsonl"]
    ada.load(file)
    assert [item.input for item in ada.items()] == [{"term": "b", "draft": "a b"}]


def test_a_failed_reload_keeps_the_last_one(ada, file):
    ada.load(write_lines(file, a=NESTED))
    ada.decide("reject", id="a")
    with pytest.raises(ReviewerError, match="Its fields are other"):
        ada.load(write_records(file, [{"other": n} for n in range(700)]))
    assert verdicts(ada, "all") == {"a": "reject"}


def test_pasted_text_always_adds_and_names_stay_apart(ada, tmp_path):
    for _ in range(2):
        imports.load(ada.ws, Source("pasted", data=NESTED.encode()), ReadOptions("reported-speech"))
    for day in ("monday", "tuesday"):
        (tmp_path / day).mkdir()
        ada.load(write_lines(tmp_path / day / "a.jsonl", a=NESTED))
    names = [item.source.file for item in ada.items()]
    assert names == ["pasted", "pasted (2)", "a.jsonl", "tuesday/a.jsonl"]


def test_another_evaluator_and_back_loses_no_decision_and_needs_no_file(ada, file):
    ada.load(
        write_records(file, [{"id": "a", "line": NESTED, "text": "```", "expected": 1}]),
        "reported-speech",
    )
    ada.decide("reject", id="a")
    file.unlink()

    def switch(name):
        [run] = browse.overview(ada.ws)[0]
        plan = replace(imports.file_details(ada.ws, run).plan, evaluator=find(name).definition())
        imports.evaluate_again(ada.ws, run.file, plan)
        imports.tidy(ada.ws)
        item = by_id(ada)["a"]
        return item.case, item.evaluator, item.expected, item.state

    assert switch("csv-fence") == (1, "csv-fence", None, "open")
    assert switch("reported-speech") == (1, "reported-speech", 1, "decided")
    assert browse.count_cases(ada.ws).gone == 0


def test_a_cancelled_import_leaves_only_what_was_decided_meanwhile(ada, file, monkeypatch):
    def decide_and_cancel(progress):
        with Site(ada.path) as other:
            assert list(other.items()) == []
            other.ws.loading_run = progress.run
            review.decide(other.ws, Selector("c0"), Verdict.REJECT)
        raise CancelledError

    monkeypatch.setattr(case_stream, "_CHUNK_RECORDS", 10)
    with pytest.raises(CancelledError):
        imports.load(ada.ws, Source("a", write_held(file, 100)), ReadOptions(), decide_and_cancel)
    imports.tidy(ada.ws)
    assert (verdicts(ada, "all"), verdicts(ada, "gone")) == ({}, {"c0": "reject"})
    [first] = ada.ws.db.column("SELECT id FROM records")
    assert list(records.read(ada.ws.db, range(first, first + 100), parse=False)) == [first]
    ada.load(file)
    assert (verdicts(ada)["c0"], verdicts(ada, "gone")) == ("reject", {})


def test_a_rule_that_is_always_too_slow_stops_the_run(ada, file, tmp_path, monkeypatch):
    def too_slow(self, inputs):
        cause = Cause(TIME_LIMIT, "Too slow", "It took too long.")
        return ResultBatch(1, [None].copy, {0: Result(None, Outcome.INVALID, cause)})

    rule = ROOT / "resources" / "rules" / "no-comma.toml"
    monkeypatch.setattr(type(find(str(rule))), "evaluate_batch", too_slow)
    with pytest.raises(ReviewerError, match=r"record 10: stopped.*ten cases in a row"):
        ada.load(write_records(file, [{"response": "a"}] * 30), rule)
    assert list(ada.items()) == []


def test_a_bundled_rule_is_not_said_to_come_from_an_export(workspace, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"response": "{}"}')
    assert workspace().load(tmp_path / "a.jsonl", evaluator="json-answer")[0].warnings == []
