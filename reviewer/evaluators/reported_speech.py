"""Who reports, who is quoted, and what was said."""

import re

from reviewer.evaluators import speech_faults
from reviewer.evaluators.base import Evaluator, Field
from reviewer.model.jsonvalue import Json, JsonObject
from reviewer.model.result import Cause, Role, Span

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
        report = _match_report(input["line"])
        if report is None:
            return {"error": "grammar"}
        reporter, speaker, quote = report.groups()
        return {
            "reporter": reporter,
            "quotedSpeaker": speaker,
            "quotedText": quote,
            "reporterRequest": False,
        }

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
