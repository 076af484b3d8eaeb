"""What a tool's log says of one request."""

from typing import NamedTuple

from msgspec.structs import replace

from reviewer.model.jsonvalue import Json, as_text
from reviewer.model.record import Record
from reviewer.readers import faults


class LogEntry(NamedTuple):
    id: Json
    answer: str | None = None
    prompt: Json = None
    model: Json = None
    failure: str | None = None  # the provider's message
    why_no_answer: str | None = "The log holds no text from the model for this request."

    def onto(self, record: Record) -> Record:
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


def dig(value: Json, *path: str | int) -> Json:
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
    texts = [dig(part, "text") for part in content if dig(part, "type") in ("text", "output_text")]
    return "".join(texts) if texts and all(isinstance(text, str) for text in texts) else None


def message_of(error: Json) -> str:
    return as_text(dig(error, "error", "message") or dig(error, "message") or error)
