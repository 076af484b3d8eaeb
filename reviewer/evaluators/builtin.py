"""The built-in evaluators, by name."""

from reviewer.evaluators.base import Evaluator
from reviewer.evaluators.csv_fence import CsvFence
from reviewer.evaluators.reported_speech import ReportedSpeech
from reviewer.evaluators.required_phrase import RequiredPhrase
from reviewer.evaluators.status_channel import StatusChannel

BUILT_IN: dict[str, Evaluator] = {
    evaluator.name: evaluator
    for evaluator in (ReportedSpeech(), RequiredPhrase(), CsvFence(), StatusChannel())
}
