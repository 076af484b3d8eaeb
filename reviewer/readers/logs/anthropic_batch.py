"""The results of an Anthropic message batch."""

from reviewer.model.jsonvalue import JsonObject, as_text
from reviewer.readers.logs.entry import LogEntry, dig, message_of, text_of

_ENDINGS = ("succeeded", "errored", "canceled", "expired")


def recognises(row: JsonObject) -> bool:
    return "custom_id" in row and dig(row, "result", "type") in _ENDINGS


def entry(row: JsonObject) -> LogEntry:
    id, result = row.get("custom_id"), row.get("result")
    if error := dig(result, "error"):
        return LogEntry(id, failure=message_of(error))
    if (ending := dig(result, "type")) not in ("succeeded", None):
        return LogEntry(id, failure=f"The provider gives the request as {as_text(ending)}.")
    message = dig(result, "message")
    return LogEntry(id, text_of(dig(message, "content")), model=dig(message, "model"))
