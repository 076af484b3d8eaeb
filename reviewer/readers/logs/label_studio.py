"""Label Studio's tasks. The keys of their `data` are the user's own."""

import re

from reviewer.model.jsonvalue import JsonObject
from reviewer.readers.logs.entry import Answer, LogEntry

_PROMPT = re.compile(r"prompt|question|instruction|query|^(input|request|system|model)$", re.I)
_ANSWER = re.compile(r"answer|reply|response|output|completion|draft|generat", re.I)


def is_task(task: JsonObject) -> bool:
    own_keys = {"annotations", "predictions", "completions", "total_annotations"}
    return isinstance(task.get("data"), dict) and bool(own_keys & task.keys())


def task_entry(task: JsonObject) -> LogEntry:
    data = task["data"] if isinstance(task.get("data"), dict) else {}
    answers = [Answer(_only_text(data))]
    return LogEntry(
        task.get("id"), answers, data.get("prompt"), data.get("model"), needs_answer=False
    )


def _only_text(data: JsonObject) -> str | None:
    """None where the user has to name the field: there are several, or the answer is missing."""
    texts = {key: value for key, value in data.items() if isinstance(value, str)}
    if len(texts) != 1:
        return None
    [(key, text)] = texts.items()
    is_missing = any(value is None and _ANSWER.search(name) for name, value in data.items())
    return text if _ANSWER.search(key) or not (is_missing or _PROMPT.search(key)) else None
