"""Whether a draft contains an exact phrase."""

from reviewer.evaluators import phrase_faults, utf16
from reviewer.evaluators.base import Evaluator, Field
from reviewer.model.jsonvalue import Json, JsonObject
from reviewer.model.result import Cause, Role, Span


class RequiredPhrase(Evaluator):
    name = "required-phrase"
    title = "Required phrase"
    rule = (
        "The draft must contain the whole term, character for character, in the same letter "
        "case. Any text may surround it. The term must not be empty."
    )
    when_held = (
        "Compare the draft with the term: a near miss or a synonym is not a match. "
        "Repair an empty term in the answer key."
    )
    caveat = "A match does not approve the draft. Facts, style and word boundaries are not checked."
    fields = (
        Field("term", "The phrase that the answer key requires."),
        Field("draft", "The text that must contain it."),
    )
    main_field = "draft"
    output_fields = ("matched", "error")
    needs_repair = frozenset({"empty-term"})

    def interpret(self, input: JsonObject) -> Json:
        term = input["term"]
        if not term:
            return {"error": "empty-term"}
        return {"matched": utf16.includes(input["draft"], term)}

    def diagnose(self, input: JsonObject, output: Json) -> Cause | None:
        if output.get("matched"):
            return None
        return phrase_faults.closest_fault(input["term"], input["draft"])

    def evidence(self, input: JsonObject, output: Json) -> list[Span]:
        match = utf16.find(input["draft"], input["term"]) if output.get("matched") else None
        return [Span("draft", *match, Role.EVIDENCE, "matched phrase")] if match else []
