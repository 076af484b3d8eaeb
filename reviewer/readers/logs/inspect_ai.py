"""Inspect AI logs: the `.eval` zip file with a JSON member for each sample, and the samples."""

from collections.abc import Iterator

from reviewer.model.jsonvalue import Json, JsonObject, as_text
from reviewer.model.limits import RECORD_BYTES
from reviewer.model.record import Fact, Record
from reviewer.model.turns import list_at, text_of, tool_calls_of, turn_of, value_at
from reviewer.model.words import count, natural_order
from reviewer.readers import archive
from reviewer.readers.content import Content
from reviewer.readers.json_parser import json_record
from reviewer.readers.logs.entry import Answer, LogEntry, error_message, scorer

_ATTACHED = "attachment://"
_HEADER, _START = "header.json", "_journal/start.json"
_ENDINGS = {"error": "ended in an error", "cancelled": "was cancelled", "started": "did not finish"}


def recognises(content: Content) -> bool:
    names = archive.members(content)
    return _HEADER in names or _START in names


def read(content: Content) -> Iterator[Record]:
    content.log = "inspect"
    log = archive.Archive(content)
    # The header is written last, so a run that was killed has only what it wrote at its start.
    if _HEADER in log.members:
        content.header = _object(log, _HEADER, content)
    elif _START in log.members:
        content.header = _object(log, _START, content) | {"status": "started"}
    # Samples are stored in the order they finished, which differs from run to run.
    names = sorted(
        (name for name in log.members if name.startswith("samples/") and name.endswith(".json")),
        key=natural_order,
    )
    for number, name in enumerate(names, 1):
        content.progress = number / len(names)
        yield _member(log, name)


def _member(log: archive.Archive, name: str) -> Record:
    raw = bytearray()
    for chunk in log.chunks(name):
        raw += chunk
        if len(raw) > RECORD_BYTES:
            break
    return json_record(None, bytes(raw))


def _object(log: archive.Archive, name: str, content: Content) -> JsonObject:
    value = _member(log, name).value
    if isinstance(value, dict):
        return value
    content.notices.append(f"The inner file {name} is damaged, so how the run ended is unknown.")
    return {}


def is_sample(sample: JsonObject) -> bool:
    return {"id", "epoch", "input", "target"} <= sample.keys() and isinstance(
        sample.get("output"), dict
    )


def sample_entry(sample: JsonObject) -> LogEntry:
    output = sample.get("output")
    answers = [_answer(choice, sample) for choice in list_at(output, "choices")] or [Answer()]
    # A sample that has no output at all still has an empty `completion`.
    if completion := text_of(value_at(output, "completion")):
        answers[0] = answers[0]._replace(text=_attached(completion, sample))
    error = sample.get("error") or value_at(output, "error")
    target = sample.get("target")
    return LogEntry(
        f"{as_text(sample.get('id'))}_epoch_{as_text(sample.get('epoch', 1))}",
        answers,
        _prompt(sample),
        value_at(output, "model"),
        target[0] if isinstance(target, list) and len(target) == 1 else target or None,
        error_message(error) if error else None,
        [
            turn._replace(text=_text(message.get("content"), sample))
            for message in list_at(sample, "messages")
            if (turn := turn_of(message))
        ],
        {Fact.SCORERS: _scorers(sample) or None},
        choices_at=("output", "choices"),
    )


def why_unfinished(header: JsonObject, samples: int) -> str | None:
    """A sentence for a run that did not reach its end."""
    ending = _ENDINGS.get(as_text(header.get("status")))
    if ending is None:
        return None
    dataset, config = (value_at(header, "eval", key) for key in ("dataset", "config"))
    planned = len(list_at(dataset, "sample_ids")) or value_at(dataset, "samples")
    epochs = value_at(config, "epochs") or 1
    done = count(samples, "sample")
    if type(planned) is type(epochs) is int and samples <= planned * epochs < 1 << 63:
        done = f"{samples:,} of {count(planned * epochs, 'sample')}"
    error = f": {error_message(header['error'])}" if header.get("error") else "."
    return f"The run {ending}, after {done}{error}"


def _answer(choice: Json, sample: JsonObject) -> Answer:
    message = value_at(choice, "message")
    text = _attached(_text(value_at(message, "content"), sample), sample)
    return Answer(text, value_at(choice, "stop_reason"), tool_calls=tool_calls_of(message))


def _scorers(sample: JsonObject) -> list[JsonObject]:
    scores = sample.get("scores") or {"score": sample.get("score")}  # early logs have one scorer
    return [
        scorer(
            name,
            score.get("value"),
            answer=_attached(score.get("answer"), sample),
            explanation=_attached(score.get("explanation"), sample),
        )
        for name, score in (scores.items() if isinstance(scores, dict) else ())
        if isinstance(score, dict)
    ]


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
