"""The verdicts that an evaluation tool stored in its log. Nothing is scored again."""

from collections.abc import Sequence
from typing import Any

from reviewer.evaluators.base import Field
from reviewer.evaluators.diagnosis import Subject
from reviewer.evaluators.record_checks import RecordChecks
from reviewer.evaluators.rules.check import Check, FailedError
from reviewer.evaluators.rules.patterns import Budget
from reviewer.model.jsonvalue import Json, JsonObject, as_text
from reviewer.model.record import Fact
from reviewer.model.result import SCORE_UNDECIDED, Finding

_PASSING, _FAILING = ("C", 1), ("I", "N", 0)  # true equals 1, and false 0
_QUOTED_CHARACTERS = 2000


class Scores(RecordChecks):
    name = "scores"
    title = "Scores in the log"
    rule = (
        "Every scorer in an Inspect AI, promptfoo or lm-eval log passed the answer: "
        "its score is C, true or 1."
    )
    when_held = "Read the answer beside the target and the scorer's explanation, and judge it."
    caveat = "These are the log's own scores. A scorer can be wrong, and none is run again."
    fields = (
        Field("answer", "What the model answered", is_text=False),
        Field("target", "The answer that was wanted", is_text=False),
        Field(Fact.SCORERS.value, "Each scorer's name, value and explanation", is_text=False),
    )
    main_field = "answer"

    def checks_for(self, input: JsonObject) -> Sequence[Check[Any]]:
        scorers = input.get(Fact.SCORERS)
        listed = scorers if isinstance(scorers, list) and scorers else [{}]
        return [_Score(each if isinstance(each, dict) else {"value": each}) for each in listed]


class _Score(Check[None]):
    needs_text = False

    def __init__(self, scorer: JsonObject) -> None:
        super().__init__({"name": as_text(scorer.get("name") or "score"), "field": "answer"})
        self._scorer = scorer

    def demand(self) -> str:
        return "is passed by the scorer"

    def details(self, match: None) -> JsonObject:
        return {"score": self._scorer.get("value")}

    def run(self, subject: Subject, input: JsonObject, budget: Budget) -> None:
        value = self._scorer.get("value")
        if value in _PASSING:
            return
        gave = f"The scorer “{self.name}” gave {_quoted(value)}"
        code, title = SCORE_UNDECIDED, "No pass or fail in the log"
        verdict, group = f"{gave}, which is neither a pass nor a fail.", self.name
        if value in _FAILING:
            code, title, verdict, group = "failed", "Failed by the scorer", f"{gave}.", "failed"
        elif value is None:
            verdict, group = "The log has no score for this answer.", "no score"
        scored = self._scorer.get("answer")
        said = {
            "Answer as scored": None if scored == input.get("answer") else scored,
            "Target": self._scorer.get("target", input.get("target")),
            "Explanation": self._scorer.get("explanation"),
        }
        parts = [f"{label}: {_quoted(each)}." for label, each in said.items() if each is not None]
        finding = Finding(code, title, " ".join([verdict, *parts]), group=group)
        raise FailedError(finding, score=value)


def _quoted(value: Json) -> str:
    text = as_text(value)
    text = text if len(text) <= _QUOTED_CHARACTERS else f"{text[:_QUOTED_CHARACTERS]}…"
    return f"“{text}”" if isinstance(value, str) else text
