"""What a stream reports, and when it stops."""

import pytest
from msgspec.structs import replace

from reviewer.evaluators import BUILT_IN, find
from reviewer.model.case import TIME_LIMIT
from reviewer.model.errors import CancelledError
from reviewer.model.read_options import ReadOptions, Source
from reviewer.model.result import Cause, Outcome, Result, ResultBatch
from reviewer.pipeline import case_stream
from reviewer.pipeline.sources import open_cases
from reviewer.services.file_check import FileCheck
from tests.support import CLEAR, ROOT, cli, write_records

RULE = ROOT / "resources" / "rules" / "no-comma.toml"


def test_another_evaluator_drops_only_the_warning_about_the_earlier_one(tmp_path):
    def evaluate_again(name, report, earlier):
        plan = replace(earlier, evaluator=BUILT_IN[name].definition())
        stream = case_stream.CaseStream("a", plan, records, iter([]))
        list(stream.chunks(list))
        return stream.updated_report(report, earlier), plan

    file = write_records(tmp_path / "a.jsonl", [{"id": 1, "line": CLEAR}] * 2)
    with open_cases(Source("a", file), ReadOptions()) as first:
        records = [r for chunk in first.chunks(list) for batch in chunk for r in batch.records]
    original = first.report("a")
    unfit, plan = evaluate_again("csv-fence", original, first.plan)
    assert unfit.warnings == [
        "1 repeated id: “1” on lines 1 and 2.",
        "No record has what csv-fence reads: “text”. Its fields are id and line.",
    ]
    assert evaluate_again("reported-speech", unfit, plan)[0] == original


@pytest.fixture
def evaluated(monkeypatch):
    """The rule ends a batch after each case, and meets the time limit on the response “slow”."""

    def evaluate_batch(self, inputs):
        responses.append(inputs[0]["response"])
        result = Result(None, Outcome.INVALID, Cause(TIME_LIMIT, "Too slow", "It took too long."))
        return ResultBatch(1, [None].copy, {0: result} if responses[-1] == "slow" else {})

    responses = []
    monkeypatch.setattr(type(find(str(RULE))), "evaluate_batch", evaluate_batch)
    return responses


def test_nine_time_limits_in_a_row_do_not_stop_the_run(tmp_path, evaluated):
    responses = (["slow"] * 9 + ["quick"]) * 3
    file = write_records(tmp_path / "a.jsonl", [{"response": each} for each in responses])
    assert "30 cases" in cli("check", file, "-e", RULE, status=1).out
    assert evaluated == responses


def test_a_slow_rule_can_be_cancelled_after_one_case(tmp_path, evaluated, monkeypatch):
    def cancel(_progress):
        raise CancelledError

    monkeypatch.setattr(case_stream, "_CHUNK_SECONDS", -1)
    file = write_records(tmp_path / "a.jsonl", [{"response": "slow"}] * 50)
    with pytest.raises(CancelledError):
        FileCheck(ReadOptions(str(RULE)), cancel).count(Source("a", file), "a")
    assert evaluated == ["slow"]
