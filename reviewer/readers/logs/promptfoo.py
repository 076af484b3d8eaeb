"""The results that promptfoo writes."""

from reviewer.model.jsonvalue import JsonObject, as_text
from reviewer.readers.logs.entry import LogEntry, dig, message_of


def recognises(row: JsonObject) -> bool:
    return "success" in row and "vars" in row and dig(row, "prompt", "raw") is not None


def entry(row: JsonObject) -> LogEntry:
    provider = dig(row, "provider", "label") or dig(row, "provider", "id") or row.get("provider")
    id = ""  # never the row's own, which changes with every run
    if "testIdx" in row and "promptIdx" in row:
        id = f"test-{as_text(row['testIdx'])}/prompt-{as_text(row['promptIdx'])}"
        id += f"/{as_text(provider)}" if provider else ""
    output = dig(row, "response", "output")
    # The row's `error` is also set when an assertion fails, which leaves the answer sound.
    error = dig(row, "response", "error") or (row.get("error") if output is None else None)
    return LogEntry(
        id,
        None if output is None else as_text(output),
        dig(row, "prompt", "raw"),
        provider,
        message_of(error) if error else None,
    )
