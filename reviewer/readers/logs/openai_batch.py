"""The output of an OpenAI batch."""

from reviewer.model.jsonvalue import Json, JsonObject, as_text
from reviewer.readers.logs.entry import LogEntry, dig, message_of, text_of


def recognises(row: JsonObject) -> bool:
    if "custom_id" not in row:
        return False
    response = row.get("response")
    if isinstance(response, dict):
        return "body" in response or "status_code" in response
    return response is None and "error" in row


def entry(row: JsonObject) -> LogEntry:
    body = dig(row, "response", "body")
    found = LogEntry(row.get("custom_id"), _answer(body), model=dig(body, "model"))
    if error := row.get("error") or dig(body, "error"):
        return found._replace(failure=message_of(error))
    status = dig(row, "response", "status_code")
    if status not in (None, 200, "200"):
        return found._replace(failure=f"The provider answered with status {as_text(status)}.")
    if refusal := dig(body, "choices", 0, "message", "refusal"):
        return found._replace(why_no_answer=f"The model refused: {as_text(refusal)}")
    return found


def _answer(body: Json) -> str | None:
    output = dig(body, "output")
    if isinstance(output, list):  # the Responses endpoint
        contents = [dig(item, "content") for item in output if dig(item, "type") == "message"]
        return text_of([part for each in contents if isinstance(each, list) for part in each])
    choice = dig(body, "choices", 0)
    return text_of(
        dig(choice, "message", "content") if dig(choice, "message") else dig(choice, "text")
    )
