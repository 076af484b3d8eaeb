"""`-e none`: nothing is checked, so that a file can be read and decided by hand."""

from collections.abc import Sequence

from reviewer.evaluators.base import Evaluator, Field
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.result import NOTHING_CHECKED, Finding, Outcome, Result, ResultBatch

_FINDING = Finding(
    NOTHING_CHECKED,
    "Nothing was checked",
    "No rule was applied to this case.",
    group="nothing was checked",
)
_HELD = Result(None, Outcome.HELD, _FINDING.as_cause(), (), (_FINDING,))


class NoChecks(Evaluator):
    name = "none"
    title = "Just browse"
    rule = "Nothing is checked. Every case is held, so that it can be read and decided."
    when_held = "Read the case, and decide it."
    caveat = "That a case is held says nothing about its text."
    fields = (Field("text", "The text to read. Without it, the record is shown.", is_text=False),)
    main_field = "text"
    output_fields = ()
    is_checking = False

    def definition(self) -> JsonObject:
        return super().definition() | {"bundled": True}

    def evaluate_batch(self, inputs: Sequence[JsonObject]) -> ResultBatch:
        size = len(inputs)
        return ResultBatch(size, lambda: [None] * size, dict.fromkeys(range(size), _HELD))
