"""What a log says of one request, and the records that follow from it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.model.jsonvalue import Json, JsonObject, as_text
from reviewer.model.record import NO_ANSWER, Fact, Record, Shape
from reviewer.model.result import Cause, Finding
from reviewer.model.turns import Turn, list_at, value_at
from reviewer.readers import faults

_NORMAL_STOPS = {
    *("stop", "end_turn", "stop_sequence", "eos", "eos_token", "completed", "complete"),
    *("tool_calls", "tool_use", "function_call"),
    *("", "unknown", "finish_reason_unspecified"),  # the log does not say
}
_CUT_OFF = "answer-cut-off", "cut off", "The provider cut the answer off"
_FILTERED = "answer-filtered", "filtered", "The provider's filter stopped the answer"
_REFUSED = "answer-refused", "refused", "The model refused"
_INCOMPLETE = "answer-incomplete", "incomplete", "The answer did not end normally"
_ABNORMAL_STOPS = {
    **dict.fromkeys(("length", "max_tokens", "max_output_tokens", "model_length"), _CUT_OFF),
    **dict.fromkeys(("content_filter", "safety", "recitation", "blocklist", "spii"), _FILTERED),
    **dict.fromkeys(("prohibited_content", "image_safety", "model_armor"), _FILTERED),
    "model_context_window_exceeded": _CUT_OFF,
    "refusal": _REFUSED,
}


class Answer(NamedTuple):
    """One of the answers to a request. Most requests have one."""

    text: str | None = None
    stop_reason: Json = None
    stop_detail: Json = None  # the provider's own sentence
    tool_calls: Sequence[JsonObject] = ()

    def stop(self) -> Finding | None:
        reason = as_text(self.stop_reason or "")
        word = reason.lower().replace("-", "_")
        if word in _NORMAL_STOPS:
            return None
        code, group, what = _ABNORMAL_STOPS.get(word, _INCOMPLETE)
        detail = f": {as_text(self.stop_detail)}" if self.stop_detail else "."
        message = f"{what} (stop reason “{reason}”){detail}"
        return Finding(code, f"Answer {group}", message, check="provider", group=group)

    def why_no_text(self) -> str:
        if self.stop_reason == "refusal" and self.stop_detail:
            return f"The model refused: {as_text(self.stop_detail)}"
        if self.tool_calls:
            return (
                f"The model called the tool “{self.tool_calls[0]['name']}” and wrote no text. "
                "To check the call, map the text to tool_calls[0].arguments."
            )
        stop = self.stop()
        return "The log holds no text from the model for this request." + (
            f" {stop.message}" if stop else ""
        )


class LogEntry(NamedTuple):
    id: Json
    answers: Sequence[Answer] = ()
    prompt: Json = None
    model: Json = None
    target: Json = None
    failure: str | None = None  # the provider's message
    turns: Sequence[Turn] = ()
    facts: JsonObject | None = None
    choices_at: tuple[str, ...] = ()  # the list in the record that has an element for each answer
    needs_answer: bool = True  # otherwise the user names the field
    notice: str | None = None

    def records(self, record: Record, *, is_fallback: bool, every_choice: bool) -> Iterator[Record]:
        """A record for each answer. A further one holds only its own choice, so paths fit all."""
        first, *others = self.answers or [Answer()]
        id = None if self.id is None else as_text(self.id)
        given = {"prompt": self.prompt, "model": self.model, "target": self.target}
        context = {key: as_text(value) for key, value in given.items() if value not in (None, "")}
        record = replace(record, context=context or None, is_fallback=is_fallback)
        yield self._with_answer(record, id, first, self.facts or {})
        if self.failure is not None or not every_choice:
            return
        # A scorer judged only the first choice.
        facts = {key: value for key, value in (self.facts or {}).items() if key != Fact.SCORERS}
        for index, answer in enumerate(others, 1):
            value = _with_only(record.value, self.choices_at, index)
            typed = record.typed and _with_only(record.typed, self.choices_at, index)
            further = replace(record, value=value, typed=typed, shape=Shape.OTHER)
            yield self._with_answer(further, id and f"{id}/{index + 1}", answer, facts)

    def _with_answer(
        self, record: Record, id: str | None, answer: Answer, own_facts: JsonObject
    ) -> Record:
        if not self.needs_answer:
            return replace(record, id=id, answer=answer.text)
        facts = {
            Fact.TOOL_CALLS: list(answer.tool_calls),
            Fact.STOP_REASON: answer.stop_reason,
            Fact.TURNS: [turn.to_json() for turn in self.turns] or None,
            **own_facts,
        }
        fault = self._fault(answer)
        return replace(
            record,
            fault=fault,
            id=id,
            answer=None if fault else answer.text,
            stop=answer.stop(),
            facts={str(key): value for key, value in facts.items() if value is not None},
        )

    def _fault(self, answer: Answer) -> Cause | None:
        if self.failure is not None:
            return faults.cause("request-failed", self.failure)
        return faults.cause(NO_ANSWER, answer.why_no_text()) if answer.text is None else None


def _with_only(value: Json, path: tuple[str, ...], index: int) -> Json:
    if not path:
        return list_at(value)[index : index + 1]
    return {**value, path[0]: _with_only(value.get(path[0]), path[1:], index)}


def error_message(error: Json) -> str:
    return as_text(value_at(error, "error", "message") or value_at(error, "message") or error)


def scorer(name: Json, value: Json, **more: Json) -> JsonObject:
    """An element of `Fact.SCORERS`."""
    said = {key: as_text(each) for key, each in more.items() if each not in (None, "")}
    return {"name": as_text(name), "value": value, **said}
