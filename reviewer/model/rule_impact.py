"""What another evaluator would do to the loaded cases."""

from msgspec import Struct

from reviewer.model.result import Outcome

MOST_CHANGES = 1000


class OutcomeChange(Struct, frozen=True):
    label: str  # the case's id or number
    text: str
    before: Outcome
    after: Outcome
    cause: str  # empty where the case becomes clear


class RuleImpact(Struct, frozen=True):
    """Of all the cases, how many become clear, held and invalid, and the first that change."""

    cases: int
    cleared: int
    held: int
    invalid: int
    changes: list[OutcomeChange]
