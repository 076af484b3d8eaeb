"""The payload of an answer that is bare text or exactly one csv code fence."""

from reviewer.evaluators import fence_faults
from reviewer.evaluators.base import Evaluator, Field
from reviewer.model.jsonvalue import Json, JsonObject
from reviewer.model.result import Cause, Role, Span

_FENCE = "```"
_OPENING = "```csv\n"
_CLOSING = "\n```"


class CsvFence(Evaluator):
    name = "csv-fence"
    title = "CSV fence"
    rule = (
        "Text with no ``` is the payload as it stands. Otherwise the first line must be exactly "
        "```csv, the last line exactly ```, and the lines between them, which hold no ```, are "
        "the payload. Only a line feed ends a line."
    )
    when_held = "Read the raw answer. Where the payload starts or ends is never guessed."
    caveat = "A payload is not shown to be valid CSV. A note outside any fence stays in it."
    fields = (Field("text", "The whole answer, with its fence if it has one."),)
    main_field = "text"
    output_fields = ("payload", "lines", "error")
    text_outputs = frozenset({"payload"})

    def interpret(self, input: JsonObject) -> Json:
        payload = input["text"]
        if payload.startswith(_OPENING) and payload.endswith(_CLOSING):
            payload = payload[len(_OPENING) : -len(_CLOSING)]
        if _FENCE in payload:
            return {"error": "wrapper"}
        return {"payload": payload, "lines": payload.count("\n") + 1 if payload else 0}

    def diagnose(self, input: JsonObject, output: Json) -> Cause | None:
        return fence_faults.main_fault(input["text"]) if "error" in output else None

    def evidence(self, input: JsonObject, output: Json) -> list[Span]:
        if "error" in output:
            return []
        length = len(input["text"])
        if length == len(output["payload"]):
            return [Span("text", 0, length, Role.EVIDENCE, "payload")]
        start, end = len(_OPENING), len(_OPENING) + len(output["payload"])
        return [
            Span("text", 0, start, Role.WRAPPER, "opening fence"),
            Span("text", start, end, Role.EVIDENCE, "payload"),
            Span("text", end, length, Role.WRAPPER, "closing fence"),
        ]
