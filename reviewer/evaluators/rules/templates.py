"""Any built-in evaluator or rule as the keys and values of a rule file."""

from copy import deepcopy

from reviewer.evaluators.base import Evaluator
from reviewer.model.jsonvalue import JsonObject

# Each holds exactly the cases that its built-in evaluator holds, with another form of output.
_CHECKS: dict[str, JsonObject] = {
    "reported-speech": {
        "name": "report",
        "kind": "grammar",
        "field": "line",
        "pattern": r"(?P<reporter>[A-Za-z]+) reports "
        r"\[(?P<quotedSpeaker>[A-Za-z]+): (?P<quotedText>[^\[\]]+)\]",
    },
    "required-phrase": {"name": "term", "kind": "phrase", "field": "draft", "phrases-from": "term"},
    "csv-fence": {"name": "wrapper", "kind": "fence", "labels": ["csv"]},
    "status-channel": {
        "name": "status",
        "kind": "status",
        "field": "status",
        "values": ["pending", "complete", "rejected"],
    },
}


def nearest_table(evaluator: Evaluator) -> JsonObject | None:
    """None for a plug-in, whose rule is code."""
    if options := evaluator.definition()["options"]:
        return {"name": evaluator.name, **options}
    if evaluator.name not in _CHECKS:
        return None
    return {"name": f"my-{evaluator.name}", "check": [deepcopy(_CHECKS[evaluator.name])]}
