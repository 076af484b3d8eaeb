"""Who reports, who is quoted, and what was said."""

import re
from collections.abc import Sequence

from reviewer.evaluators import speech_faults
from reviewer.evaluators.base import Evaluated, Evaluator, Field
from reviewer.model.jsonvalue import Json, JsonObject
from reviewer.model.result import Cause, Outcome, Result, Role, Span

_match_report = re.compile(r"([A-Za-z]++) reports \[([A-Za-z]++): ([^\[\]]++)\]").fullmatch


class ReportedSpeech(Evaluator):
    name = "reported-speech"
    title = "Reported speech"
    rule = (
        "The whole line must read “Reporter reports [Speaker: text]”. Both names are ASCII "
        "letters. The quoted text is not empty and has no square brackets."
    )
    when_held = "Read the line as it was written. No roles are guessed from other wording."
    caveat = "A report is not a request by the reporter, and it authorises nothing."
    fields = (Field("line", "The line in which one person quotes another."),)
    main_field = "line"
    output_fields = ("reporter", "quotedSpeaker", "quotedText", "reporterRequest", "error")
    text_outputs = frozenset({"reporter", "quotedSpeaker", "quotedText"})

    def interpret(self, input: JsonObject) -> Json:
        return _output(_match_report(input["line"]))

    def diagnose(self, input: JsonObject, output: Json) -> Cause | None:
        return speech_faults.first_fault(input["line"]) if "error" in output else None

    def evidence(self, input: JsonObject, output: Json) -> list[Span]:
        report = _match_report(input["line"])
        if report is None:
            return []
        return [
            Span("line", *report.span(group), Role.EVIDENCE, label)
            for group, label in enumerate(("reporter", "quoted speaker", "quote"), 1)
        ]

    def _evaluate_sound(self, inputs: Sequence[JsonObject]) -> Evaluated:
        """The match alone tells that a line is clear."""
        reports, held = [_match_report(input["line"]) for input in inputs], Outcome.HELD
        return lambda: [_output(report) for report in reports], {
            index: Result(_output(None), held, speech_faults.first_fault(inputs[index]["line"]))
            for index, report in enumerate(reports)
            if report is None
        }


def _output(report: re.Match[str] | None) -> Json:
    if report is None:
        return {"error": "grammar"}
    reporter, speaker, quote = report.groups()
    return {
        "reporter": reporter,
        "quotedSpeaker": speaker,
        "quotedText": quote,
        "reporterRequest": False,
    }
