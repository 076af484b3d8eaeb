"""Finding an evaluator by its name, or by the definition that a workspace kept."""

from reviewer.evaluators.base import Evaluator
from reviewer.evaluators.csv_fence import CsvFence
from reviewer.evaluators.reported_speech import ReportedSpeech
from reviewer.evaluators.required_phrase import RequiredPhrase
from reviewer.evaluators.status_channel import StatusChannel
from reviewer.model.errors import RefusedError
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.words import listed

BUILT_IN: dict[str, Evaluator] = {
    evaluator.name: evaluator
    for evaluator in (ReportedSpeech(), RequiredPhrase(), CsvFence(), StatusChannel())
}


def installed() -> tuple[dict[str, Evaluator], list[str]]:
    """Every evaluator that a name alone selects, and a sentence for each that failed to load."""
    return BUILT_IN, []


def find(name: str) -> Evaluator:
    """What `-e` selects."""
    if name not in BUILT_IN:
        raise RefusedError(f"There is no evaluator “{name}”. Choose {listed(BUILT_IN, 'or')}.")
    return BUILT_IN[name]


def rebuild(definition: JsonObject) -> Evaluator:
    return find(definition["name"])
