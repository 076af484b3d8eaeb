"""The logs of other tools: for each, a test that recognises a record, and where its answer is."""

from typing import NamedTuple

from msgspec.structs import replace

from reviewer.model.jsonvalue import Json, JsonObject, as_text
from reviewer.model.record import Record
from reviewer.readers import faults


class LogEntry(NamedTuple):
    """What a log says of one request."""

    id: Json
    answer: str | None = None
    prompt: Json = None
    model: Json = None
    failure: str | None = None  # the provider's message
    why_no_answer: str | None = "The log holds no text from the model for this request."

    def apply_to(self, record: Record) -> Record:
        fault = None
        if self.failure is not None:
            fault = faults.cause("request-failed", self.failure)
        elif self.answer is None and self.why_no_answer:
            fault = faults.cause("no-answer", self.why_no_answer)
        given = {"prompt": self.prompt, "model": self.model}
        return replace(
            record,
            fault=fault,
            id=None if self.id is None else as_text(self.id),
            answer=None if fault else self.answer,
            context={key: as_text(value) for key, value in given.items() if value} or None,
        )


def value_at(value: Json, *path: str | int) -> Json:
    """The value at the path, or None where the log has another shape."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and value:
            value = value[step]
        else:
            return None
    return value


def text_of(content: Json) -> str | None:
    """A message's content, which is a text or a list of parts. Thinking is not the answer."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else None
    texts = [
        value_at(part, "text")
        for part in content
        if value_at(part, "type") in ("text", "output_text")
    ]
    return "".join(texts) if texts and all(isinstance(text, str) for text in texts) else None


def error_message(error: Json) -> str:
    return as_text(value_at(error, "error", "message") or value_at(error, "message") or error)


def is_openai_batch(row: JsonObject) -> bool:
    if "custom_id" not in row:
        return False
    response = row.get("response")
    if isinstance(response, dict):
        return "body" in response or "status_code" in response
    return response is None and "error" in row


def openai_batch_entry(row: JsonObject) -> LogEntry:
    body = value_at(row, "response", "body")
    found = LogEntry(row.get("custom_id"), _openai_answer(body), model=value_at(body, "model"))
    if error := row.get("error") or value_at(body, "error"):
        return found._replace(failure=error_message(error))
    status = value_at(row, "response", "status_code")
    if status not in (None, 200, "200"):
        return found._replace(failure=f"The provider answered with status {as_text(status)}.")
    if refusal := value_at(body, "choices", 0, "message", "refusal"):
        return found._replace(why_no_answer=f"The model refused: {as_text(refusal)}")
    return found


def _openai_answer(body: Json) -> str | None:
    output = value_at(body, "output")
    if isinstance(output, list):  # the Responses endpoint
        contents = [
            value_at(item, "content") for item in output if value_at(item, "type") == "message"
        ]
        return text_of([part for each in contents if isinstance(each, list) for part in each])
    choice = value_at(body, "choices", 0)
    return text_of(
        value_at(choice, "message", "content")
        if value_at(choice, "message")
        else value_at(choice, "text")
    )


def is_anthropic_batch(row: JsonObject) -> bool:
    endings = ("succeeded", "errored", "canceled", "expired")
    return "custom_id" in row and value_at(row, "result", "type") in endings


def anthropic_batch_entry(row: JsonObject) -> LogEntry:
    id, result = row.get("custom_id"), row.get("result")
    if error := value_at(result, "error"):
        return LogEntry(id, failure=error_message(error))
    if (ending := value_at(result, "type")) not in ("succeeded", None):
        return LogEntry(id, failure=f"The provider gives the request as {as_text(ending)}.")
    message = value_at(result, "message")
    return LogEntry(id, text_of(value_at(message, "content")), model=value_at(message, "model"))


def is_promptfoo(row: JsonObject) -> bool:
    return "success" in row and "vars" in row and value_at(row, "prompt", "raw") is not None


def promptfoo_entry(row: JsonObject) -> LogEntry:
    provider = (
        value_at(row, "provider", "label") or value_at(row, "provider", "id") or row.get("provider")
    )
    id = ""  # never the row's own, which changes with every run
    if "testIdx" in row and "promptIdx" in row:
        id = f"test-{as_text(row['testIdx'])}/prompt-{as_text(row['promptIdx'])}"
        id += f"/{as_text(provider)}" if provider else ""
    output = value_at(row, "response", "output")
    # The row's `error` is also set when an assertion fails, which leaves the answer usable.
    error = value_at(row, "response", "error") or (row.get("error") if output is None else None)
    return LogEntry(
        id,
        None if output is None else as_text(output),
        value_at(row, "prompt", "raw"),
        provider,
        error_message(error) if error else None,
    )


def is_label_studio(task: JsonObject) -> bool:
    own_keys = {"annotations", "predictions", "completions", "total_annotations"}
    return isinstance(task.get("data"), dict) and bool(own_keys & task.keys())


def label_studio_entry(task: JsonObject) -> LogEntry:
    """Where `data` holds several texts, the user has to name the one to check."""
    data = task.get("data")
    values = data.values() if isinstance(data, dict) else ()
    texts = [value for value in values if isinstance(value, str)]
    return LogEntry(
        task.get("id"),
        texts[0] if len(texts) == 1 else None,
        value_at(data, "prompt"),
        value_at(data, "model"),
        why_no_answer=None,
    )
