"""A decision holds for the answer that was shown, also where the rule reads only a score."""

import json
from pathlib import Path

import pytest

import reviewer
from reviewer.model.case import Case

RULE = """name = "score"
[[check]]
name = "passed"
kind = "equals"
field = "score"
value = "1"
"""
FORMS = {
    "a.jsonl": lambda answer: json.dumps({"id": "q", "score": "0", "output": answer}) + "\n",
    "a.csv": lambda answer: f"id,score,Output\nq,0,{answer}\n",
    "a.yaml": lambda answer: f"- {{id: q, score: '0', output: {answer}}}\n",
}


@pytest.fixture
def ws(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "score.toml").write_text(RULE)
    with reviewer.Workspace(tmp_path / "a.review") as workspace:
        yield workspace


def load(ws, name, answer, form=None):
    Path(name).write_text(FORMS[form or name](answer))
    ws.load(name, "score.toml")
    return list(ws.items())[-1]


@pytest.mark.parametrize("name", FORMS)
def test_a_rewritten_answer_is_open_again_under_the_same_key(ws, name):
    first = load(ws, name, "Paris")
    ws.decide("accept", id="q")
    assert load(ws, name, "Paris").state == "decided"
    rewritten = load(ws, name, "Lyon")
    assert (rewritten.key, rewritten.state) == (first.key, "open")
    assert rewritten.earlier.verdict == "accept"
    assert load(ws, name, "Paris").state == "decided"


@pytest.mark.parametrize("name", FORMS)
def test_another_files_answer_is_decided_apart_also_after_a_merge(ws, name):
    load(ws, name, "Paris")
    ws.decide("accept", id="q")
    assert load(ws, f"other-{name}", "Lyon", name).state == "open"
    ws.export("sent.json")
    with reviewer.Workspace("b.review") as other:
        other.merge("sent.json")
        assert [item.state for item in other.items()] == ["decided", "open"]


def test_a_decision_that_names_no_answer_stays_until_the_answer_is_rewritten(ws, monkeypatch):
    with monkeypatch.context() as released:
        released.setattr(Case, "answer", None)
        load(ws, "a.jsonl", "Paris")
        ws.decide("accept", id="q")
    assert load(ws, "a.jsonl", "Paris").state == "decided"
    assert load(ws, "a.jsonl", "Lyon").state == "open"
