"""Conversations, as `messages` or as ShareGPT's `conversations`."""

from reviewer.model.jsonvalue import JsonObject
from reviewer.model.turns import ASSISTANT, CHAT_KEYS, USER, messages_of, turn_of, turns_of
from reviewer.readers.logs.entry import Answer, LogEntry
from reviewer.readers.table import MAIN_FIELDS

_ANSWER_KEYS = {"output", "response", "answer", "completion"}


def is_chat(row: JsonObject) -> bool:
    if row.keys().isdisjoint(CHAT_KEYS) or row.keys() & MAIN_FIELDS or "evaluator" in row:
        return False
    roles = [turn.role for turn in turns_of(row)]
    # Messages that wait for a reply, beside a field that holds one, are only the prompt.
    return ASSISTANT in roles and (roles[-1] == ASSISTANT or not row.keys() & _ANSWER_KEYS)


def chat_entry(row: JsonObject) -> LogEntry:
    """The answer is the last assistant turn, and the prompt the user's turn before it."""
    said = [(turn, message) for message in messages_of(row) if (turn := turn_of(message))]
    turns = [turn for turn, _ in said]
    last = max((at for at, turn in enumerate(turns) if turn.role == ASSISTANT), default=None)
    answers = []
    if last is not None:
        turn, message = said[last]
        reason = message.get("finish_reason") or message.get("stop_reason")
        refusal = message.get("refusal")
        answers = [Answer(turn.text, "refusal" if refusal else reason, refusal, turn.tool_calls)]
    asked = next((turn.text for turn in reversed(turns[:last]) if turn.role == USER), None)
    return LogEntry(None, answers, row.get("prompt") or asked, row.get("model"), turns=turns)
