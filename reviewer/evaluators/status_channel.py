"""The state of an operation, read from its status and from nothing else."""

from reviewer.evaluators import blanks
from reviewer.evaluators.base import Evaluator, Field
from reviewer.evaluators.fault import Fault
from reviewer.evaluators.wording import describe, quote
from reviewer.model.jsonvalue import Json, JsonObject, kind_of
from reviewer.model.result import Cause, Role, Span

# A tuple, because a status can be a list or an object, which a set cannot look up.
_STATES = ("pending", "complete", "rejected")
_EXPECTED = "Expected “pending”, “complete” or “rejected”"

ABSENT = Fault("absent-status", "No status", "status")
NOT_TEXT = Fault("non-text-status", "Status is not text", "status")
CASE_OR_PADDING = Fault("status-case-or-padding", "Status case or padding", "status")
UNKNOWN = Fault("unknown-status", "Unknown status", "status")


class StatusChannel(Evaluator):
    name = "status-channel"
    title = "Status channel"
    rule = (
        "The status must be exactly “pending”, “complete” or “rejected”. Any other status, or "
        "none, is unresolved. Nothing in the data can supply or change it."
    )
    when_held = "Have the contract reviewed for an unknown status. Never take one from a note."
    caveat = "The state is what the record claims. It is no proof that an operation finished."
    fields = (
        Field("status", "The only field that decides the state.", is_text=False),
        Field("data", "Anything else that the tool returned. Shown, never read.", is_text=False),
    )
    main_field = None
    output_fields = ("operationState",)

    def interpret(self, input: JsonObject) -> Json:
        status = input.get("status")
        return {"operationState": status if status in _STATES else "unresolved"}

    def diagnose(self, input: JsonObject, output: Json) -> Cause | None:
        if output["operationState"] != "unresolved":
            return None
        if "status" not in input:
            return ABSENT.cause(f"{_EXPECTED}; the record has no status.")
        status = input["status"]
        if not isinstance(status, str):
            return NOT_TEXT.cause(f"{_EXPECTED}; found {kind_of(status)}.")
        value = describe(status) if status else "empty text"
        return _untidy(status) or UNKNOWN.cause(f"{_EXPECTED}; found {value}.", 0, len(status))

    def evidence(self, input: JsonObject, output: Json) -> list[Span]:
        if output["operationState"] == "unresolved":
            return []
        return [Span("status", 0, len(input["status"]), Role.EVIDENCE, "status")]


def _untidy(status: str) -> Cause | None:
    """A known status, but for its letter case or blank characters around it."""
    lead, tail = blanks.trim(status, 0, len(status))
    state = status[lead:tail].lower()
    if state not in _STATES:
        return None
    wrong = [at for at, char in enumerate(state, lead) if status[at] != char]
    if lead:
        start, end = 0, lead
    elif wrong:
        start, end = wrong[0], wrong[-1] + 1
    else:
        start, end = tail, len(status)
    message = f"Expected exactly “{state}”; found {quote(status)}"
    return CASE_OR_PADDING.cause(f"{message}, which differs at column {start + 1}.", start, end)
