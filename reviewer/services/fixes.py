"""A correction of a case, which is kept beside the original with a result of its own."""

from reviewer.evaluators import Evaluator, rebuild
from reviewer.model.errors import RefusedError, StillHeldError
from reviewer.model.item import Item
from reviewer.model.jsonvalue import Json, JsonObject, same
from reviewer.model.result import Outcome
from reviewer.model.words import listed
from reviewer.pipeline.evaluation import agreement
from reviewer.store import files
from reviewer.store.database import Database


def evaluator_of(db: Database, id: int) -> Evaluator:
    definition = files.definition_of_row(db, id)
    if definition is None:
        raise RefusedError("That case is no longer in the workspace.")
    return rebuild(definition)


def correction(
    item: Item, evaluator: Evaluator, input: JsonObject, expected: Json, *, confirmed: bool
) -> JsonObject:
    """`input` is the whole corrected input. `expected` is None unless it was corrected."""
    names = [field.name for field in evaluator.fields]
    if unknown := [name for name in input if name not in names]:
        raise RefusedError(
            f"{evaluator.name} has no field “{unknown[0]}”. Use {listed(names, 'or')}."
        )
    if same(input, item.input) and (expected is None or same(expected, item.expected)):
        raise RefusedError("A fix must change the input or the expected value.")
    result = evaluator.evaluate(input)
    if result.cause and result.outcome is Outcome.INVALID:
        raise RefusedError(f"The corrected input cannot be evaluated. {result.cause.message}")
    if result.cause and not confirmed:
        raise StillHeldError(f"The corrected input is still held. {result.cause.message}")
    return {
        "input": input,
        "expected": expected,
        "output": result.output,
        "outcome": result.outcome.value,
        "cause": result.cause and result.cause.to_json(),
        "agrees": agreement(result, expected),
    }
