"""What stands beside an answer: its prompt, model and target, and its conversation."""

import re
from collections.abc import Container

from msgspec.structs import replace

from reviewer.model.fields import ABSENT, ELEMENT, PARENT, field_path, member, opened
from reviewer.model.jsonvalue import Json, JsonObject, as_text, loads_own
from reviewer.model.read_options import ReadOptions
from reviewer.model.record import Fact, Record, Shape
from reviewer.model.turns import CHAT_KEYS, USER, Turn, turn_of, turns_of

CONTEXT_NAMES = ("prompt", "model", "target")
_REQUEST_MODELS = ("body.model", "params.model")
_MAY_HAVE_CONTEXT = re.compile(rb'"(?:prompt|model|target)"')
_JSON = Shape.JSON  # Python 3.11 is slow to look up a member


def _turns_in(value: Json) -> list[Turn]:
    messages = opened(value)
    turns = list(map(turn_of, messages)) if isinstance(messages, list) else []
    return list(filter(None, turns)) if all(turns) else []


def conversation_of(record: Record, reading: ReadOptions) -> list[Turn]:
    """The record's conversation. For one turn of a split one, the turns up to and including it."""
    own = record.value if isinstance(record.value, dict) else {}
    if reading.each and turn_of(own) and isinstance(own.get(ELEMENT), int):
        parent = Record(None, b"", own.get(PARENT))
        return _turns_in(field_path(reading.each).of(parent))[: own[ELEMENT]]
    if record.facts and (turns := _turns_in(record.facts.get(Fact.TURNS))):
        return turns
    paths = filter(None, (reading.paths.get("prompt"), *CHAT_KEYS, "prompt", "input"))
    elsewhere = (_turns_in(field_path(path).of(record)) for path in paths)
    return turns_of(own) or next(filter(None, elsewhere), [])


def context_of(record: Record, reading: ReadOptions, read: Container[str]) -> JsonObject | None:
    """Prompt, model and target as text: as mapped, as the log says, or from fields so named.

    `read` has the names that the evaluator reads, which are its input and not context.
    """
    is_mapped = any(name in reading.paths or name in reading.constants for name in CONTEXT_NAMES)
    if record.shape is _JSON:
        if not (is_mapped or _MAY_HAVE_CONTEXT.search(record.raw)):
            return record.context
        if record.value is None and record.fault is None:
            record = replace(record, value=loads_own(record.raw))
    context = dict(record.context or {})
    for name in CONTEXT_NAMES:
        if name in read:
            continue
        if name in reading.constants:
            value = reading.constants[name]
        elif name in reading.paths:
            value = field_path(reading.paths[name]).of(record)
        else:
            value = context.get(name) or _unasked(record, reading, name)
        if value is ABSENT or value is None or value == "":
            context.pop(name, None)
        else:
            context[name] = _readable(value)
    return context or None


def _unasked(record: Record, reading: ReadOptions, name: str) -> Json:
    value = member(record, name)
    if value is not ABSENT or not (reading.each or reading.join):
        return value
    if name == "prompt":
        asked = [turn.text for turn in conversation_of(record, reading)[::-1] if turn.role == USER]
        if asked:
            return asked[0]
    paths = [f"{PARENT}.{name}", *(_REQUEST_MODELS if name == "model" else ())]
    return next((v for path in paths if (v := field_path(path).of(record)) is not ABSENT), None)


def _readable(value: Json) -> str:
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], str):
        return value[0]
    turns = _turns_in(value)
    if len(turns) == 1 and turns[0].text:
        return turns[0].text
    return "\n\n".join(f"{turn.role}: {turn.text or ''}" for turn in turns) or as_text(value)
