"""Chat messages, in the forms that providers and data sets write them."""

from typing import NamedTuple

from reviewer.model.jsonvalue import Json, JsonObject, as_text

ASSISTANT, USER = "assistant", "user"
CHAT_KEYS = ("messages", "conversations", "conversation")

_ROLES = {
    **dict.fromkeys(("gpt", "chatgpt", "model", "bot", "ai", "bard", "bing"), ASSISTANT),
    **dict.fromkeys(("function", "observation", "ipython"), "tool"),
    "human": USER,
    "developer": "system",
}
_TEXT_PARTS = ("text", "output_text", "input_text")


class Turn(NamedTuple):
    role: str  # system, user, assistant or tool; any other as it was written, in lower case
    text: str | None  # None where it has only a tool call or a picture
    tool_calls: list[JsonObject]  # each has a `name`, and `arguments` as JSON text

    def to_json(self) -> JsonObject:
        calls = (f"{call['name']}({call['arguments']})" for call in self.tool_calls)
        return {"role": self.role, "content": "\n".join(filter(None, [self.text, *calls]))}


def value_at(value: Json, *path: str | int) -> Json:
    """The value at the path, or None where the value has another shape."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and value:
            value = value[step]
        else:
            return None
    return value


def list_at(value: Json, *path: str | int) -> list[Json]:
    found = value_at(value, *path)
    return found if isinstance(found, list) else []


def text_of(content: Json) -> str | None:
    """A message's content, which is a text or a list of parts. Thinking is not part of it."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else None
    texts = [part.get("text") for part in content if _is_text_part(part)]
    return "".join(texts) if texts and all(isinstance(text, str) for text in texts) else None


def _is_text_part(part: Json) -> bool:
    if not isinstance(part, dict) or part.get("thought"):
        return False
    kind = part.get("type")  # Gemini's parts have none
    return kind in _TEXT_PARTS if kind else part.get("text") is not None


def tool_calls_of(message: Json) -> list[JsonObject]:
    calls = [
        function if isinstance(function := value_at(call, "function"), dict) else call
        for call in list_at(message, "tool_calls")
    ]
    calls.append(value_at(message, "function_call"))
    for part in list_at(message, "content") + list_at(message, "parts"):
        if value_at(part, "type") in ("tool_use", "function_call"):
            calls.append(part)
        calls.append(value_at(part, "functionCall") or value_at(part, "function_call"))
    return [_tool_call(call) for call in calls if isinstance(call, dict)]


def _tool_call(call: JsonObject) -> JsonObject:
    given = (call[key] for key in ("arguments", "input", "args") if call.get(key) is not None)
    name = call.get("name") or call.get("function") or value_at(call, "custom", "name")
    arguments = next(given, value_at(call, "custom", "input") or {})
    return {"name": as_text(name or ""), "arguments": as_text(arguments)}


def turn_of(message: Json) -> Turn | None:
    """None for a value that is not a chat message."""
    if not isinstance(message, dict):
        return None
    role, calls = message.get("role") or message.get("from"), tool_calls_of(message)
    contents = [message[key] for key in ("content", "value", "parts") if key in message]
    if not isinstance(role, str) or not (contents or calls):
        return None
    role = role.strip().lower()
    text = text_of(next((each for each in contents if each is not None), None))
    return Turn(_ROLES.get(role, role), text, calls)


def messages_of(record: Json) -> list[Json]:
    """The messages of a chat record, or of the request that a batch record holds."""
    places = (*((key,) for key in CHAT_KEYS), ("body", "messages"), ("params", "messages"))
    lists = (list_at(record, *place) for place in (*places, ("request", "contents")))
    return next((messages for messages in lists if any(map(turn_of, messages))), [])


def turns_of(record: Json) -> list[Turn]:
    return list(filter(None, map(turn_of, messages_of(record))))
