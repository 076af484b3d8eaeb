"""Each quicker way gives what the plain way gives."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewer.evaluators import BUILT_IN, find, reported_speech
from reviewer.model.case import TIME_LIMIT
from reviewer.model.jsonvalue import canonical, canonical_lines, dumps, dumps_lines, each_line
from reviewer.model.read_options import Plan, ReadOptions
from reviewer.model.record import Record, Shape
from reviewer.model.result import Cause, Outcome, Result
from reviewer.pipeline import case_stream, worker_pool
from reviewer.pipeline.evaluation import Evaluation
from tests.support import CLEAR, ROOT, cli, write_records

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
NAMES = ["id", "ID", "line", " Line", "input", "input.line", "expected", "status", "data", "text"]
TEXTS = st.sampled_from(["", CLEAR, "pending", "a\nb", "\ud83d", '{"line": "x"}', "é"])
VALUES = st.recursive(
    TEXTS | st.sampled_from([None, True, 0, 3]),
    lambda inner: st.dictionaries(st.sampled_from(NAMES), inner, max_size=4),
    max_leaves=6,
)


def assert_alike(name, records):
    evaluation = Evaluation(Plan(ReadOptions(), BUILT_IN[name].definition(), False, name, False))
    singly = [evaluation.case(record, at) for at, record in enumerate(records, 7)]
    together = evaluation.cases(records, 7)
    assert repr(list(together)) == repr(singly)
    assert together.case_keys() == [case.key for case in singly]


@seeded
@given(st.sampled_from(list(BUILT_IN)), st.lists(VALUES, min_size=1, max_size=6))
def test_objects_together_are_evaluated_as_each_alone(name, values):
    assert_alike(name, [Record(1, dumps(value), value) for value in values])
    assert each_line(dumps_lines(values)) == list(map(dumps, values))
    assert each_line(canonical_lines(values)) == list(map(canonical, values))


@seeded
@given(
    st.sampled_from(list(BUILT_IN)),
    st.lists(st.sampled_from(NAMES), min_size=1, unique=True),
    st.lists(st.lists(TEXTS, min_size=2, max_size=10), min_size=1, max_size=4),
)
def test_rows_together_are_evaluated_as_each_alone(name, headers, rows):
    tables = [dict(zip(headers, row, strict=False)) for row in rows]
    assert_alike(name, [Record(1, b"", cells, Shape.ROW) for cells in tables])


def test_a_summary_makes_no_output_for_a_clear_line(tmp_path, monkeypatch):
    made, output = [], reported_speech._output
    monkeypatch.setattr(reported_speech, "_output", lambda m: made.append(m) or output(m))
    file = write_records(tmp_path / "a.jsonl", [{"line": CLEAR}] * 2000 + [{"line": "held"}])
    assert "2,001 cases" in cli("check", file).out
    assert made == [None]


def test_shared_work_keeps_its_order_and_its_errors(monkeypatch):
    monkeypatch.setattr(worker_pool, "spare_cores", lambda: 2)
    monkeypatch.setattr(worker_pool._Worker, "has_answered", lambda self: self._pipe.poll(60))
    answers = worker_pool.shared_map(json.loads, [*map(str, range(40)), "{"])
    assert [next(answers) for _ in range(40)] == list(range(40))
    with pytest.raises(json.JSONDecodeError):
        next(answers)


@pytest.fixture
def in_parts(monkeypatch):
    monkeypatch.setattr(case_stream, "_PART_BYTES", 500)
    monkeypatch.setattr(worker_pool, "spare_cores", lambda: 1)
    monkeypatch.setattr(worker_pool, "shared_map", lambda work, parts: (work(p) for p in parts))
    return ROOT / "resources" / "rules" / "no-comma.toml"


@pytest.mark.parametrize("seconds", [60, -1])
def test_a_rule_gives_the_same_answers_in_parts_however_slow(
    tmp_path, monkeypatch, request, seconds
):
    records = [{"id": n % 690, "response": "a," if n % 97 == 96 else "a"} for n in range(700)]
    (tmp_path / "a.jsonl").write_text("\n\n".join(map(json.dumps, records)) + "\n\n")
    arguments = "check", tmp_path / "a.jsonl", "-e", ROOT / "resources" / "rules" / "no-comma.toml"
    alone = cli(*arguments)
    request.getfixturevalue("in_parts")
    monkeypatch.setattr(case_stream, "_PART_SECONDS", seconds)
    assert cli(*arguments) == alone


def test_a_rule_that_turns_slow_in_a_later_part_stops_the_run(tmp_path, monkeypatch, in_parts):
    def evaluate(self, input):
        if input["response"] == "a":
            return Result({}, Outcome.CLEAR)
        return Result(None, Outcome.INVALID, Cause(TIME_LIMIT, "Too slow", "It took too long."))

    monkeypatch.setattr(type(find(str(in_parts))), "evaluate", evaluate)
    records = [{"response": "a"}] * 600 + [{"response": "b"}] * 50
    file = write_records(tmp_path / "a.jsonl", records)
    assert "record 610: stopped" in cli("check", file, "-e", in_parts, status=2).err
