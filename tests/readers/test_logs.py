import json

import pytest

from tests.readers import saving
from tests.readers.opening import cases, read, refusal


def said(found):
    return [(r.id, r.answer, r.fault and (r.fault.code, r.fault.message)) for r in found.records]


def sample(id, content, **more):
    output = {"model": "m", "choices": [{"message": {"content": content}}]}
    return {"id": id, "epoch": 1, "input": "Ask", "target": "", "output": output, **more}


def completion(**message):
    return {"status_code": 200, "body": {"model": "m", "choices": [{"message": message}]}}


def test_openai_batch():
    text = {"type": "output_text", "text": "new"}
    responses = [
        completion(content=""),
        None,
        {"status_code": 429, "body": {"error": {"message": "Slow down"}}},
        completion(content=None, refusal="No"),
        {"body": {"output": [{"type": "reasoning"}, {"type": "message", "content": [text]}]}},
    ]
    rows = [
        {
            "id": "x",
            "custom_id": id,
            "response": each,
            "error": None if each else {"message": "Late"},
        }
        for id, each in zip("abcde", responses, strict=True)
    ]
    found = read("a.jsonl", saving.jsonl(rows))
    assert (found.format, found.records[0].context) == ("openai-batch", {"model": "m"})
    assert said(found) == [
        ("a", "", None),
        ("b", None, ("request-failed", "Late")),
        ("c", None, ("request-failed", "Slow down")),
        ("d", None, ("no-answer", "The model refused: No")),
        ("e", "new", None),
    ]
    plain = read("a.jsonl", saving.jsonl(rows), format="jsonl")
    assert said(plain) == [(None, None, None)] * 5


def test_anthropic_batch_after_a_broken_line():
    blocks = [{"type": "thinking", "thinking": "hm"}, *({"type": "text", "text": t} for t in "ab")]
    results = [
        {"type": "succeeded", "message": {"content": blocks}},
        {"type": "errored", "error": {"type": "error", "error": {"message": "Overloaded"}}},
        {"type": "expired"},
    ]
    rows = [{"custom_id": id, "result": each} for id, each in enumerate(results)]
    found = read("a.jsonl", '{"cus\n' + saving.jsonl(rows))
    assert found.format == "anthropic-batch"
    assert said(found)[1:] == [
        ("0", "ab", None),
        ("1", None, ("request-failed", "Overloaded")),
        ("2", None, ("request-failed", "The provider gives the request as expired.")),
    ]


@pytest.mark.parametrize(("name", "save"), [("a.json", json.dumps), ("a.yaml", saving.yaml_text)])
def test_promptfoo(name, save):
    rows = [
        {"testIdx": 1, "response": {"output": "hi"}, "error": "Expected output to contain x"},
        {"testIdx": 0, "response": {"output": {"a": 1}}},
        {"testIdx": 2, "error": "API error"},
    ]
    common = {
        "id": "new-each-run",
        "promptIdx": 0,
        "provider": {"id": "p"},
        "prompt": {"raw": "Ask"},
    }
    found = read(name, save({"results": {"version": 3, "results": [common | r for r in rows]}}))
    assert (found.format, found.records[0].context) == (
        "promptfoo",
        {"prompt": "Ask", "model": "p"},
    )
    assert said(found) == [
        ("test-1/prompt-0/p", "hi", None),
        ("test-0/prompt-0/p", '{"a":1}', None),
        ("test-2/prompt-0/p", None, ("request-failed", "API error")),
    ]


def test_inspect_json():
    samples = [
        sample(1, [{"type": "reasoning", "reasoning": "hm"}, {"type": "text", "text": "a"}]),
        sample(2, "attachment://k", attachments={"k": "long"}, score=float("nan")),
        sample(3, None, output={"choices": [], "completion": ""}, error={"message": "Timeout"}),
    ]
    found = read(
        "a.json", json.dumps({"status": "error", "eval": {"task": "t"}, "samples": samples})
    )
    assert (found.format, found.records[0].context) == ("inspect", {"prompt": "Ask", "model": "m"})
    assert said(found) == [
        ("1_epoch_1", "a", None),
        ("2_epoch_1", "long", None),
        ("3_epoch_1", None, ("request-failed", "Timeout")),
    ]
    assert read("a.json", '{"status": "error", "eval": {"task": "t"}}').records == []


@pytest.mark.parametrize("pack", [saving.zstd_zipped, lambda pairs: saving.zipped(dict(pairs))])
def test_inspect_eval_in_order_and_with_the_last_of_a_repeated_member(pack):
    written = [(10, "ten"), (2, "first try"), (2, "second try")]
    members = [(f"samples/{id}_epoch_1.json", json.dumps(sample(id, text))) for id, text in written]
    found = cases("a.eval", pack([("header.json", "{}"), *members]), "csv-fence")
    assert [(case.id, case.input["text"]) for case in found] == [
        ("2_epoch_1", "second try"),
        ("10_epoch_1", "ten"),
    ]


def test_a_damaged_zstandard_member_is_refused():
    data = saving.zstd_zipped([("header.json", "{}"), ("samples/1.json", '{"id": "abcdefgh"}')])
    assert "samples/1.json is damaged" in refusal("a.eval", data.replace(b"efgh", b"EFGH"))


def test_label_studio_does_not_guess_between_texts():
    tasks = [
        {"id": 1, "annotations": [], "data": {"reply": "a"}},
        {"id": 2, "data": {"question": "q", "reply": "b"}},
    ]
    found = read("a.json", json.dumps(tasks))
    assert (found.format, said(found)) == ("label-studio", [("1", "a", None), ("2", None, None)])
    named = cases("a.json", json.dumps(tasks), "csv-fence", paths={"text": "data.reply"})
    assert [case.input["text"] for case in named] == ["a", "b"]


def test_a_status_code_saved_as_text_is_no_failure():
    response = {"status_code": "200", "body": {"choices": [{"message": {"content": "hi"}}]}}
    found = read("a.jsonl", json.dumps({"custom_id": "a", "response": response}))
    assert said(found) == [("a", "hi", None)]
