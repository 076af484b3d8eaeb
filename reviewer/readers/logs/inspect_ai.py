"""The samples of an Inspect AI log."""

from reviewer.model.jsonvalue import Json, JsonObject, as_text
from reviewer.readers.logs.entry import LogEntry, dig, message_of, text_of

_ATTACHED = "attachment://"


def recognises(sample: JsonObject) -> bool:
    return {"id", "epoch", "input", "target"} <= sample.keys() and isinstance(
        sample.get("output"), dict
    )


def entry(sample: JsonObject) -> LogEntry:
    output = sample.get("output")
    # A sample that has no output at all still has an empty `completion`.
    completion = text_of(dig(output, "completion")) or None
    answer = completion or _text(dig(output, "choices", 0, "message", "content"), sample)
    error = sample.get("error") or dig(output, "error")
    return LogEntry(
        f"{as_text(sample.get('id'))}_epoch_{as_text(sample.get('epoch', 1))}",
        _attached(answer, sample),
        _prompt(sample),
        dig(output, "model"),
        message_of(error) if error else None,
    )


def _prompt(sample: JsonObject) -> str | None:
    given = sample.get("input")
    if not isinstance(given, list):
        return _text(given, sample)
    return "\n\n".join(
        f"{as_text(dig(message, 'role'))}: {_text(dig(message, 'content'), sample) or ''}"
        for message in given
    )


def _text(content: Json, sample: JsonObject) -> str | None:
    if not isinstance(content, list):
        return text_of(_attached(content, sample))
    parts = (part for part in content if isinstance(part, dict))
    return text_of([{**part, "text": _attached(part.get("text"), sample)} for part in parts])


def _attached(text: Json, sample: JsonObject) -> Json:
    """A long text is stored once in the sample, and named wherever it occurs."""
    if not (isinstance(text, str) and text.startswith(_ATTACHED)):
        return text
    key = text.removeprefix(_ATTACHED)
    return text_of(dig(sample, "attachments", key) or dig(sample, "transcript", "content", key))
