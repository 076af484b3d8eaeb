"""The evaluators, and the registry of those that are built in."""

from reviewer.evaluators.base import Evaluator, Field
from reviewer.evaluators.csv_fence import CsvFence
from reviewer.evaluators.reported_speech import ReportedSpeech
from reviewer.evaluators.required_phrase import RequiredPhrase
from reviewer.evaluators.status_channel import StatusChannel

__all__ = ["BUILT_IN", "Evaluator", "Field"]

BUILT_IN: dict[str, Evaluator] = {
    evaluator.name: evaluator
    for evaluator in (ReportedSpeech(), RequiredPhrase(), CsvFence(), StatusChannel())
}
