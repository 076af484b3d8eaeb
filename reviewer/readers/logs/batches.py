"""The batch results of OpenAI, Anthropic and Gemini."""

from reviewer.model.jsonvalue import Json, JsonObject, as_text
from reviewer.model.record import Fact
from reviewer.model.turns import USER, list_at, text_of, tool_calls_of, turns_of, value_at
from reviewer.readers.logs.entry import Answer, LogEntry, error_message

_GEMINI_RESPONSE_KEYS = {"candidates", "promptFeedback", "prompt_feedback"}
_GEMINI_ERROR_KEYS = {"key", "error", "response", "metadata"}


def is_openai(row: JsonObject) -> bool:
    if "custom_id" not in row:
        return False
    response = row.get("response")
    if isinstance(response, dict):
        return "body" in response or "status_code" in response
    return response is None and "error" in row


def openai_entry(row: JsonObject) -> LogEntry:
    body = value_at(row, "response", "body")
    if isinstance(value_at(body, "output"), list):
        answers = [_openai_response(body)]
    else:
        answers = list(map(_openai_choice, list_at(body, "choices")))
    failure, status = None, value_at(row, "response", "status_code")
    if error := row.get("error") or value_at(body, "error"):
        failure = error_message(error)
    elif status not in (None, 200, "200"):
        failure = f"The provider answered with status {as_text(status)}."
    return LogEntry(
        row.get("custom_id"),
        answers,
        model=value_at(body, "model"),
        failure=failure,
        facts={Fact.TOOLS: list_at(body, "tools") or None},
        choices_at=("response", "body", "choices"),
    )


def _openai_choice(choice: Json) -> Answer:
    message = value_at(choice, "message")
    text = text_of(value_at(message, "content") if message else value_at(choice, "text"))
    refusal = value_at(message, "refusal")
    reason = "refusal" if refusal else value_at(choice, "finish_reason")
    return Answer(text, reason, refusal, tool_calls_of(message))


def _openai_response(body: JsonObject) -> Answer:
    """From the Responses endpoint, where commentary may come before the final answer."""
    parts = [
        part
        for item in body["output"]
        if value_at(item, "type") == "message" and item.get("phase") != "commentary"
        for part in list_at(item, "content")
    ]
    refusal = next(filter(None, (value_at(part, "refusal") for part in parts)), None)
    reason = value_at(body, "incomplete_details", "reason") or body.get("status")
    calls = tool_calls_of({"content": body["output"]})
    return Answer(text_of(parts), "refusal" if refusal else reason, refusal, calls)


def is_anthropic(row: JsonObject) -> bool:
    endings = ("succeeded", "errored", "canceled", "expired")
    return "custom_id" in row and value_at(row, "result", "type") in endings


def anthropic_entry(row: JsonObject) -> LogEntry:
    id, result = row.get("custom_id"), row.get("result")
    if error := value_at(result, "error"):
        return LogEntry(id, failure=error_message(error))
    if (ending := value_at(result, "type")) not in ("succeeded", None):
        return LogEntry(id, failure=f"The provider gives the request as {as_text(ending)}.")
    message = value_at(result, "message")
    answer = Answer(
        text_of(value_at(message, "content")),
        value_at(message, "stop_reason"),
        value_at(message, "stop_details", "explanation"),
        tool_calls_of(message),
    )
    return LogEntry(id, [answer], model=value_at(message, "model"))


def is_gemini(row: JsonObject) -> bool:
    response = row.get("response")
    if isinstance(response, dict) and _GEMINI_RESPONSE_KEYS & response.keys():
        return True
    if "processed_time" in row and list_at(row, "request", "contents"):  # from Vertex AI
        return True
    has_error = value_at(row, "error", "message") is not None
    return has_error and "key" in row and row.keys() <= _GEMINI_ERROR_KEYS


def gemini_entry(row: JsonObject) -> LogEntry:
    response, turns = row.get("response"), turns_of(row)
    answers = list(map(_gemini_candidate, list_at(response, "candidates")))
    # Vertex AI gives a failed request's message as its `status`.
    error = row.get("error") or value_at(response, "error") or (not answers and row.get("status"))
    feedback = _either(response, "promptFeedback", "prompt_feedback")
    if not answers and (blocked := _either(feedback, "blockReason", "block_reason")):
        answers = [Answer(None, blocked, "The prompt was blocked.")]
    ids = row.get("key"), row.get("custom_id"), value_at(row, "metadata", "key"), row.get("id")
    return LogEntry(
        next((id for id in ids if id is not None), None),
        answers,
        next((turn.text for turn in reversed(turns) if turn.role == USER), None),
        _either(response, "modelVersion", "model_version"),
        failure=error_message(error) if error else None,
        turns=turns if len(turns) > 1 else (),
        facts={Fact.TOOLS: list_at(row, "request", "tools") or None},
        choices_at=("response", "candidates"),
    )


def _gemini_candidate(candidate: Json) -> Answer:
    content = value_at(candidate, "content")
    return Answer(
        text_of(list_at(content, "parts")),
        _either(candidate, "finishReason", "finish_reason"),
        _either(candidate, "finishMessage", "finish_message"),
        tool_calls_of(content),
    )


def _either(value: Json, key: str, python_key: str) -> Json:
    """Google's Python library saves the same keys in another spelling."""
    return value_at(value, key) or value_at(value, python_key)
