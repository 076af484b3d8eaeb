"""The tasks that Label Studio exports."""

from reviewer.model.jsonvalue import JsonObject
from reviewer.readers.logs.entry import LogEntry, dig

_OWN_KEYS = {"annotations", "predictions", "completions", "total_annotations"}


def recognises(task: JsonObject) -> bool:
    return isinstance(task.get("data"), dict) and bool(_OWN_KEYS & task.keys())


def entry(task: JsonObject) -> LogEntry:
    """Where `data` holds several texts, the user has to name the one to check."""
    data = task.get("data")
    values = data.values() if isinstance(data, dict) else ()
    texts = [value for value in values if isinstance(value, str)]
    return LogEntry(
        task.get("id"),
        texts[0] if len(texts) == 1 else None,
        dig(data, "prompt"),
        dig(data, "model"),
        why_no_answer=None,
    )
