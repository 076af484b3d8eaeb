"""Inspect AI logs: the `.eval` zip file with a JSON member for each sample, and the samples."""

from collections.abc import Iterator

from reviewer.model.jsonvalue import Json, JsonObject, as_text
from reviewer.model.limits import RECORD_BYTES
from reviewer.model.record import Record
from reviewer.model.words import natural_order
from reviewer.readers import archive
from reviewer.readers.content import Content
from reviewer.readers.json_parser import json_record
from reviewer.readers.logs import LogEntry, error_message, text_of, value_at

_ATTACHED = "attachment://"


def recognises(content: Content) -> bool:
    names = archive.members(content)
    return "header.json" in names or "_journal/start.json" in names


def read(content: Content) -> Iterator[Record]:
    content.log = "inspect"
    log = archive.Archive(content)
    # Samples are stored in the order they finished, which differs from run to run.
    names = sorted(
        (name for name in log.members if name.startswith("samples/") and name.endswith(".json")),
        key=natural_order,
    )
    for number, name in enumerate(names, 1):
        raw = bytearray()
        for chunk in log.chunks(name):
            raw += chunk
            if len(raw) > RECORD_BYTES:
                break
        content.progress = number / len(names)
        yield json_record(None, bytes(raw))


def is_sample(sample: JsonObject) -> bool:
    return {"id", "epoch", "input", "target"} <= sample.keys() and isinstance(
        sample.get("output"), dict
    )


def sample_entry(sample: JsonObject) -> LogEntry:
    output = sample.get("output")
    # A sample that has no output at all still has an empty `completion`.
    completion = text_of(value_at(output, "completion")) or None
    answer = completion or _text(value_at(output, "choices", 0, "message", "content"), sample)
    error = sample.get("error") or value_at(output, "error")
    return LogEntry(
        f"{as_text(sample.get('id'))}_epoch_{as_text(sample.get('epoch', 1))}",
        _attached(answer, sample),
        _prompt(sample),
        value_at(output, "model"),
        error_message(error) if error else None,
    )


def _prompt(sample: JsonObject) -> str | None:
    given = sample.get("input")
    if not isinstance(given, list):
        return _text(given, sample)
    return "\n\n".join(
        f"{as_text(value_at(message, 'role'))}: {_text(value_at(message, 'content'), sample) or ''}"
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
    return text_of(
        value_at(sample, "attachments", key) or value_at(sample, "transcript", "content", key)
    )
