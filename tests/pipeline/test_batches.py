"""Cases are the same however their records are batched, and in whichever process."""

import json

import jmespath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from reviewer.evaluators import BUILT_IN, find
from reviewer.model.case import TIME_LIMIT
from reviewer.model.jsonvalue import canonical, canonical_lines, dumps, dumps_lines, each_line
from reviewer.model.read_options import Plan, ReadOptions
from reviewer.model.record import Record, Shape
from reviewer.model.result import Cause, Outcome, Result, ResultBatch
from reviewer.pipeline import case_stream, worker_pool
from reviewer.pipeline.evaluation import Evaluation
from tests.support import CLEAR, ROOT, cli, write_records

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
NAMES = ["id", "ID", "line", " Line", "input", "input.line", "expected", "status", "data", "text"]
NAMES += ["evaluator", "expected.error"]
TEXTS = st.sampled_from(["", CLEAR, "pending", "a\nb", "\ud83d", '{"line": "x"}', "é", "csv-fence"])
VALUES = st.recursive(
    TEXTS | st.sampled_from([None, True, 0, 3]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(NAMES), inner, max_size=4)
    ),
    max_leaves=6,
)


PATHS = ["line", "input.line", "data[0]", "data[-2].line", "[0]", "@", "data.data || text"]
PLANS = st.builds(
    lambda name, paths, constants, per_record: Plan(
        ReadOptions(None, paths, constants), BUILT_IN[name].definition(), per_record, name
    ),
    st.sampled_from(list(BUILT_IN)),
    st.dictionaries(st.sampled_from(NAMES), st.sampled_from(PATHS), max_size=2),
    st.dictionaries(st.sampled_from(NAMES), TEXTS, max_size=1),
    st.booleans(),
)


def assert_alike(plan, records):
    evaluation = Evaluation(plan)
    singly = [case for at, r in enumerate(records, 7) for case in next(evaluation.batches([r], at))]
    together = list(evaluation.batches(records, 7))
    assert repr([case for batch in together for case in batch]) == repr(singly)
    assert [key for batch in together for key in batch.case_keys()] == [c.key for c in singly]


@settings(seeded, max_examples=200)
@given(VALUES, st.sampled_from([*PATHS, 'input."input.line"', "data[0][-1]", "data[:1]", "@.id"]))
def test_a_path_finds_what_jmespath_finds(inner, path):
    values = [inner, {"data": inner}, {"data": [inner, [inner]]}, {"input": inner}]
    plan = Plan(ReadOptions(paths={"status": path}), BUILT_IN["status-channel"].definition())
    cases = Evaluation(plan).cases(Record(1, b"", value) for value in values)
    assert [case.input.get("status") for case in cases] == [
        jmespath.search(path, value) for value in values
    ]


@seeded
@given(PLANS, st.lists(VALUES, min_size=1, max_size=6))
def test_objects_together_are_evaluated_as_each_alone(plan, values):
    assert_alike(plan, [Record(1, dumps(value), value) for value in values])
    assert each_line(dumps_lines(values)) == list(map(dumps, values))
    assert each_line(canonical_lines(values)) == list(map(canonical, values))


@seeded
@given(
    PLANS,
    st.lists(st.sampled_from(NAMES), min_size=1, unique=True),
    st.lists(st.lists(TEXTS, min_size=2, max_size=10), min_size=1, max_size=4),
)
def test_rows_together_are_evaluated_as_each_alone(plan, headers, rows):
    tables = [dict(zip(headers, row, strict=False)) for row in rows]
    assert_alike(plan, [Record(1, b"", cells, Shape.ROW) for cells in tables])


def test_a_summary_makes_no_output_for_a_clear_line(tmp_path, monkeypatch):
    def evaluate_batch(self, inputs):
        return replace(evaluate(self, inputs), outputs=lambda: pytest.fail("made the outputs"))

    kind = type(BUILT_IN["reported-speech"])
    evaluate = kind.evaluate_batch
    monkeypatch.setattr(kind, "evaluate_batch", evaluate_batch)
    file = write_records(tmp_path / "a.jsonl", [{"line": CLEAR}] * 2000 + [{"line": "held"}])
    assert "2,001 cases" in cli("check", file).out


def test_shared_work_keeps_its_order_and_its_errors(monkeypatch):
    monkeypatch.setattr(worker_pool, "spare_cores", lambda: 2)
    monkeypatch.setattr(worker_pool._Worker, "has_result", lambda self: self._pipe.poll(60))
    answers = worker_pool.parallel_map(json.loads, [*map(str, range(40)), "{"])
    assert [next(answers) for _ in range(40)] == list(range(40))
    with pytest.raises(json.JSONDecodeError):
        next(answers)


@pytest.fixture
def in_parts(monkeypatch):
    monkeypatch.setattr(case_stream, "_PART_BYTES", 500)
    monkeypatch.setattr(worker_pool, "spare_cores", lambda: 1)
    monkeypatch.setattr(worker_pool, "parallel_map", lambda work, parts: (work(p) for p in parts))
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
    def evaluate_batch(self, inputs):
        if inputs[0]["response"] == "a":
            return ResultBatch(1, [{}].copy, {})
        cause = Cause(TIME_LIMIT, "Too slow", "It took too long.")
        return ResultBatch(1, [None].copy, {0: Result(None, Outcome.INVALID, cause)})

    monkeypatch.setattr(type(find(str(in_parts))), "evaluate_batch", evaluate_batch)
    records = [{"response": "a"}] * 600 + [{"response": "b"}] * 50
    file = write_records(tmp_path / "a.jsonl", records)
    assert "record 610: stopped" in cli("check", file, "-e", in_parts, status=2).err


def test_a_batch_that_ends_early_loses_no_case(tmp_path, monkeypatch):
    rule = ROOT / "resources" / "rules" / "no-comma.toml"
    lines = [json.dumps({"response": "a," * (n % 3)}) if n % 11 else "{" for n in range(1, 60)]
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    arguments = "check", tmp_path / "a.jsonl", "-e", rule, "--format", "jsonl"
    complete = cli(*arguments, status=1).lines
    kind = type(find(str(rule)))
    evaluate = kind.evaluate_batch
    monkeypatch.setattr(kind, "evaluate_batch", lambda self, inputs: evaluate(self, inputs[:2]))
    assert cli(*arguments, status=1).lines == complete
    assert len(complete) == 59
