import random

import pytest

import reviewer
from reviewer.model.errors import CancelledError
from reviewer.model.query import Query
from reviewer.model.repair import SUGGESTED, Repair
from reviewer.services import repairs
from reviewer.services.selection import Selector
from tests.support import (
    AWKWARD,
    CLEAR,
    NESTED,
    OTHER_VERB,
    Site,
    assert_sound,
    by_id,
    cli,
    exported,
    verdicts,
    write_held,
    write_lines,
    write_records,
)

CLEAR_INPUTS = {
    "reported-speech": {"line": CLEAR},
    "csv-fence": {"text": "```csv\na,b\n```"},
    "required-phrase": {"term": "Gate B", "draft": "Gate B"},
    "status-channel": {"status": "pending"},
}


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path / "a.review", "ada") as site:
        yield site


def facts(site):
    return [(i.raw, i.key, i.input, i.output, i.outcome, i.cause) for i in site.items()]


@pytest.mark.parametrize("evaluator", CLEAR_INPUTS)
@pytest.mark.parametrize("how", [{"suggested": True}, {"replace": "\t", "with_": ""}])
def test_a_repair_keeps_originals_makes_clear_settles_and_is_undone(site, tmp_path, evaluator, how):
    chance, records = random.Random(1), []
    for number in range(200):
        *_, (field, text) = (input := CLEAR_INPUTS[evaluator]).items()
        at = chance.choice([0, len(text), chance.randrange(len(text))])
        text = text[:at] + chance.choice([*AWKWARD, "\t", "\t"]) + text[at:]
        records.append({"id": f"c{number}", "input": {**input, field: text}})
    site.load(write_records(tmp_path / "in.jsonl", records), evaluator)
    before, states = facts(site), verdicts(site)

    assert (planned := site.repair(**how, dry_run=True).clear) > 0
    assert verdicts(site) == states
    assert site.repair(**how).clear == planned
    fixed = [item for item in site.items() if item.decision]
    assert len(fixed) == planned
    for item in fixed:
        result = reviewer.evaluate(evaluator, item.decision.fix["input"])
        assert (result.outcome, result.output) == ("clear", item.decision.fix["output"])
        assert (item.decision.verdict, item.decision.origin) == ("fix", "bulk")
    assert facts(site) == before

    items = exported(site)["items"]
    assert site.repair(**how).clear == 0
    assert exported(site)["items"] == items
    site.undo()
    assert (facts(site), verdicts(site)) == (before, states)
    assert_sound(site.path)


def test_a_decision_made_before_or_during_the_preview_is_kept(site, tmp_path):
    site.load(write_lines(tmp_path / "in.jsonl", a=f"{CLEAR} ", b=f"{CLEAR}\n", c=f"{CLEAR}\t"))
    site.decide("reject", id="a")
    found = repairs.preview(site.ws, repairs.open_rows(site.ws, Query()), SUGGESTED)
    site.decide("escalate", id="b")
    assert repairs.apply(site.ws, found).cases == 1
    assert verdicts(site) == {"a": "reject", "b": "escalate", "c": "fix"}


@pytest.mark.parametrize("reason", ["length", "content_filter"])
def test_no_repair_clears_an_answer_that_its_provider_stopped(site, tmp_path, reason):
    def answer(id, finish_reason):
        choice = {"message": {"role": "assistant", "content": f"{CLEAR}\n"}}
        body = {"choices": [{**choice, "finish_reason": finish_reason}]}
        return {"custom_id": id, "response": {"status_code": 200, "body": body}}

    log = write_records(tmp_path / "log.jsonl", [answer("cut", reason), answer("whole", "stop")])
    site.load(log, "reported-speech")
    site.repair(suggested=True)
    site.repair(replace="\n", with_="")
    assert verdicts(site) == {"cut": "open", "whole": "fix"}


@pytest.mark.parametrize("at", [0.2, 0.7, 0.95])
def test_a_cancelled_repair_changes_nothing(site, tmp_path, at):
    site.load(write_held(tmp_path / "in.jsonl", 1200))
    fractions = []

    def cancel(progress):
        fractions.append(progress.fraction)
        if progress.fraction >= at:
            raise CancelledError("Cancelled.")

    with pytest.raises(CancelledError):
        repairs.repair_named(site.ws, Selector(), Repair("says", "reports"), on_progress=cancel)
    assert fractions == sorted(fractions)
    assert set(verdicts(site).values()) == {"open"}


def test_the_command_previews_and_repairs_within_its_cause_and_filters(site, tmp_path):
    lines = {"a": OTHER_VERB, "b": "Al says [Bo: [go]]", "c": NESTED, "d": "Cy says [Bo: go]"}
    site.load(write_lines(tmp_path / "in.jsonl", **lines))
    command = "repair", "-w", site.path, "--cause", "other-verb"
    command += "--filter", "line!=Cy says [Bo: go]", "--replace", "says", "--with", "reports"
    preview = cli(*command, "--dry-run").out
    assert preview.startswith("1 of 2 open cases would become clear. 1 would still be held.")
    assert "1  Nested brackets" in preview
    assert f"a: clear\n  before  {OTHER_VERB}\n  after   {CLEAR}" in preview
    assert cli(*command, "--note", "A verb").out.startswith("Fixed a. 1 still held")
    assert verdicts(site) == {"a": "fix", "b": "open", "c": "open", "d": "open"}
    assert by_id(site)["a"].note == "A verb"
    assert cli(*command).out.startswith("Fixed 0 cases.")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ((), "Give either"),
        (("--replace", "a"), "Give either"),
        (("--suggested", "--replace", "a", "--with", "b"), "Give either"),
        (("--suggested", "--regex"), "needs the text to replace"),
        (("--replace", "", "--with", "b"), "Give the text to replace"),
        (("--replace", "(", "--with", "", "--regex"), "cannot be used"),
        (("--suggested", "--cause", "verb"), "The open causes are other-verb"),
    ],
)
def test_a_wrong_call_says_why(site, tmp_path, arguments, said):
    site.load(write_lines(tmp_path / "in.jsonl", a=OTHER_VERB))
    assert said in cli("repair", "-w", site.path, *arguments, status=2).err
