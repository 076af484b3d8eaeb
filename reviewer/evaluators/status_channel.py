"""The state of an operation, read from its status and from nothing else."""

from collections.abc import Sequence

from reviewer.evaluators import groups
from reviewer.evaluators.base import BuiltIn, Field
from reviewer.evaluators.characters import trim_blanks
from reviewer.evaluators.diagnosis import Fault, describe, quote
from reviewer.model.jsonvalue import Json, JsonObject, as_text, kind_of
from reviewer.model.result import Finding, Role, Span

# A tuple, because a status can be a list or an object, which a set cannot look up.
STATES = ("pending", "complete", "rejected")
_EXPECTED = "Expected “pending”, “complete” or “rejected”"

ABSENT = Fault("absent-status", "No status", "status")
NOT_TEXT = Fault("non-text-status", "Status is not text", "status")
CASE_OR_PADDING = Fault("status-case-or-padding", "Status case or padding", "status")
UNKNOWN = Fault("unknown-status", "Unknown status", "status")


class StatusChannel(BuiltIn[str]):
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

    def matches(self, inputs: Sequence[JsonObject]) -> list[str | None]:
        return [status if (status := input.get("status")) in STATES else None for input in inputs]

    def output(self, input: JsonObject, match: str | None) -> Json:
        return {"operationState": match or "unresolved"}

    def spans(self, input: JsonObject, match: str) -> list[Span]:
        return [Span("status", 0, len(match), Role.EVIDENCE, "status")]

    def explain(self, input: JsonObject) -> Finding:
        status = input.get("status")
        if not isinstance(status, str):
            return explain_no_text(input, "status", _EXPECTED)
        value = describe(status) if status else "empty text"
        unknown = UNKNOWN.finding(f"{_EXPECTED}; found {value}.", 0, len(status))
        return _case_or_padding(status) or unknown

    def group(self, input: JsonObject, finding: Finding) -> str | None:
        if "status" not in input:
            return None
        status = input["status"]
        is_scalar = isinstance(status, str | int | float)
        return groups.found(as_text(status)) if is_scalar else kind_of(status)


def explain_no_text(input: JsonObject, field: str, expected: str) -> Finding:
    """The finding for a status that is missing, or is not text."""
    if field not in input:
        return Finding(ABSENT.code, ABSENT.title, f"{expected}; the record has no status.", field)
    message = f"{expected}; found {kind_of(input[field])}."
    return Finding(NOT_TEXT.code, NOT_TEXT.title, message, field)


def _case_or_padding(status: str) -> Finding | None:
    """A known status, but for its letter case or blank characters around it."""
    lead, tail = trim_blanks(status, 0, len(status))
    state = status[lead:tail].lower()
    if state not in STATES:
        return None
    wrong = [at for at, char in enumerate(state, lead) if status[at] != char]
    if lead:
        start, end = 0, lead
    elif wrong:
        start, end = wrong[0], wrong[-1] + 1
    else:
        start, end = tail, len(status)
    message = f"Expected exactly “{state}”; found {quote(status)}"
    message += f", which differs at character {start + 1}."
    return CASE_OR_PADDING.finding(message, start, end)
