"""What every evaluator provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

from reviewer.model.jsonvalue import Json, JsonObject, kind_of
from reviewer.model.result import Cause, Outcome, Result, ResultBatch, Span

_CLEAR, _HELD = Outcome.CLEAR, Outcome.HELD  # Python 3.11 is slow to look up a member

Evaluated = tuple[Callable[[], list[Json]], dict[int, Result]]
"""The outputs of several inputs when they are asked for, and by index what is not clear."""


class Field(NamedTuple):
    name: str
    meaning: str
    is_text: bool = True  # must be present and text; otherwise any JSON value, or absent
    is_path: bool = False  # the name is a path as for --map, not only a key


class Evaluator(ABC):
    name: str
    title: str
    version: int = 1  # rises when an output or a cause's code changes
    rule: str
    when_held: str  # what to do with a held case
    caveat: str  # what a result does not mean
    fields: tuple[Field, ...]
    main_field: str | None  # filled by a bare string, a line of text or a model's answer
    output_fields: tuple[str, ...]
    text_outputs: frozenset[str] = frozenset()  # always text, even where it looks like a number
    # Causes that are faults of the answer key: they cannot be accepted, and they fail `check`.
    needs_repair: frozenset[str] = frozenset()
    # Set where a user can edit the rule: a decision then holds only while the cause is the same.
    is_editable: bool = False

    def definition(self) -> JsonObject:
        """What workspaces and exports keep of it, and `rebuild` makes it again from."""
        return {"name": self.name, "version": self.version, "options": {}}

    @abstractmethod
    def interpret(self, input: JsonObject) -> Json:
        """The rule itself."""

    @abstractmethod
    def diagnose(self, input: JsonObject, output: Json) -> Cause | None:
        """Why this output holds the case, or None when it is clear."""

    @abstractmethod
    def evidence(self, input: JsonObject, output: Json) -> list[Span]:
        """The labelled parts of a clear case's input that its output rests on."""

    def evaluate(self, input: JsonObject) -> Result:
        for name, _, is_text, _ in self.fields:
            if is_text and not isinstance(input.get(name), str):
                return Result(None, Outcome.INVALID, unusable_field(name, input))
        output = self.interpret(input)
        cause = self.diagnose(input, output)
        return Result(output, _CLEAR if cause is None else _HELD, cause)

    def evaluate_batch(self, inputs: Sequence[JsonObject]) -> ResultBatch:
        """Evaluate the first inputs: at least one, and all of them unless that is slow."""
        return ResultBatch(len(inputs), *self.evaluate_each(inputs))

    def evaluate_each(self, inputs: Sequence[JsonObject]) -> Evaluated:
        """What `evaluate` says, with fewer calls."""
        texts = [field.name for field in self.fields if field.is_text]
        is_sound = {type(input.get(name)) for name in texts for input in inputs} <= {str}
        if is_sound and type(self).evaluate is Evaluator.evaluate:
            return self._evaluate_sound(inputs)
        results = list(map(self.evaluate, inputs))
        return [r.output for r in results].copy, {i: r for i, r in enumerate(results) if r.cause}

    def _evaluate_sound(self, inputs: Sequence[JsonObject]) -> Evaluated:
        interpret, diagnose = self.interpret, self.diagnose
        outputs = [interpret(input) for input in inputs]
        return outputs.copy, {
            index: Result(output, _HELD, cause)
            for index, output in enumerate(outputs)
            if (cause := diagnose(inputs[index], output)) is not None
        }


def unusable_field(name: str, input: JsonObject) -> Cause:
    if name not in input:
        message = f"Expected text in “{name}”; the record has no such field."
        return Cause(f"{name}-missing", f"No “{name}” field", message, name)
    message = f"Expected text in “{name}”; found {kind_of(input[name])}."
    return Cause(f"{name}-not-text", f"“{name}” is not text", message, name)
