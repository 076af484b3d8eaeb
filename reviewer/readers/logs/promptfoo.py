"""promptfoo's results: a row for each test, prompt and provider."""

from xxhash import xxh3_128_hexdigest

from reviewer.model.jsonvalue import Json, JsonObject, as_text, canonical
from reviewer.model.record import Fact
from reviewer.model.turns import list_at, tool_calls_of, value_at
from reviewer.readers.logs.entry import Answer, LogEntry, error_message, scorer


def is_row(row: JsonObject) -> bool:
    return "success" in row and "vars" in row and value_at(row, "prompt", "raw") is not None


def row_entry(row: JsonObject) -> LogEntry:
    provider = (
        value_at(row, "provider", "label") or value_at(row, "provider", "id") or row.get("provider")
    )
    id = ""  # never the row's own, which changes with every run
    if "testIdx" in row and "promptIdx" in row:
        id = f"test-{as_text(row['testIdx'])}/prompt-{as_text(row['promptIdx'])}"
        id += f"/{as_text(provider)}" if provider else ""
    response, prompt = row.get("response"), value_at(row, "prompt", "raw")
    output = value_at(response, "output")
    # The row's `error` is also set when an assertion fails, which leaves the answer usable.
    error = value_at(response, "error") or (row.get("error") if output is None else None)
    answer = Answer(
        None if output is None else as_text(output),
        value_at(response, "finishReason"),
        tool_calls=_tool_calls(output),
    )
    if value_at(response, "isRefusal") is True and not answer.stop():
        answer = answer._replace(stop_reason="refusal")
    variables = row.get("vars", value_at(row, "testCase", "vars"))
    facts: JsonObject = {
        Fact.SCORERS: _scorers(row) or None,
        Fact.ASSERT: value_at(row, "testCase", "assert"),
        Fact.VARS: variables,
        Fact.TEST: xxh3_128_hexdigest(canonical([variables, prompt, provider])),
    }
    failure = error_message(error) if error else None
    return LogEntry(id, [answer], prompt, provider, failure=failure, facts=facts)


def _tool_calls(output: Json) -> list[JsonObject]:
    """The output is the provider's message, or just its list of calls."""
    if not isinstance(output, list):
        return tool_calls_of(output)
    calls = [call for call in output if value_at(call, "type") == "function"]
    return tool_calls_of({"tool_calls": calls, "content": output})


def _scorers(row: JsonObject) -> list[JsonObject]:
    """Each assertion's verdict. Weights and thresholds can overrule those, and then the test's."""
    grading = row.get("gradingResult")
    scorers = [
        scorer(
            value_at(part, "assertion", "type") or "assertion",
            value_at(part, "pass"),
            target=value_at(part, "metadata", "renderedAssertionValue")
            or value_at(part, "assertion", "value"),
            explanation=value_at(part, "reason"),
        )
        for part in list_at(grading, "componentResults")
    ]
    success = row.get("success", value_at(grading, "pass"))
    whole = scorer("test", success, explanation=value_at(grading, "reason") or row.get("error"))
    has_failure = any(each["value"] is False for each in scorers)
    if success is False:
        return scorers if has_failure else [*scorers, whole]
    if success is True and has_failure:
        return [whole]
    # A test without assertions succeeds too, although nothing judged it.
    is_judged = grading and ("testCase" not in row or list_at(row, "testCase", "assert"))
    return scorers or ([whole] if is_judged else [])
