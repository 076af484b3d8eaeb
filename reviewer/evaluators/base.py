"""What every evaluator provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

from msgspec.structs import replace

from reviewer.evaluators import groups
from reviewer.model.jsonvalue import Json, JsonObject, kind_of
from reviewer.model.result import (
    CheckResult,
    CheckStatus,
    Finding,
    Outcome,
    Result,
    ResultBatch,
    Span,
)

BATCH_SECONDS = 0.25  # slow work ends its batch after this, so that the caller can cancel

_Match = TypeVar("_Match")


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
    list_fields: frozenset[str] = frozenset()  # in a table, their cells may hold JSON lists
    is_checking: bool = True  # False where any record will do, and no output is expected
    stops_at_first_fault: bool = False  # then `hides_a_fault` must be asked about the others

    def definition(self) -> JsonObject:
        """What workspaces and exports keep of it, and `rebuild` makes it again from."""
        return {"name": self.name, "version": self.version, "options": {}}

    def complete_inputs(self, inputs: list[JsonObject], records: Sequence[JsonObject]) -> None:  # noqa: B027
        """Add to each input what no single field of its record supplies."""

    @abstractmethod
    def evaluate_batch(self, inputs: Sequence[JsonObject]) -> ResultBatch:
        """Evaluate the first inputs: at least one, and all of them unless that is slow.

        A case that meets the time limit is the last of its batch.
        """

    def evaluate(self, input: JsonObject) -> Result:
        return self.evaluate_batch([input]).results()[0]

    def evidence(self, input: JsonObject) -> list[Span]:
        return self.evaluate_batch([input]).evidence(0)

    def has_further_fault(self, input: JsonObject, findings: Sequence[Finding]) -> bool:
        """Whether there is more wrong with the input than the first finding's cause."""
        return any(
            each.code != findings[0].code or each.has_more or self.hides_a_fault(input, each)
            for each in findings
        )

    def evidence_of_check(self, input: JsonObject, number: int) -> list[Span]:
        """What made one of the input's checks pass. They are numbered from 0."""
        return []

    def hides_a_fault(self, input: JsonObject, finding: Finding) -> bool:
        """Whether the input has a further fault, of which the finding says nothing."""
        return False

    def unusable_inputs(self, inputs: Sequence[JsonObject]) -> dict[int, Finding]:
        """By index, the fault of each input that lacks one of the texts."""
        return {
            index: replace(unusable_field(name, input), check=self.name)
            for name, _, is_text, _ in reversed(self.fields)  # the first field's fault wins
            if is_text
            for index, input in enumerate(inputs)
            if not isinstance(input.get(name), str)
        }


class BuiltIn(Evaluator, Generic[_Match]):
    """One fixed check. Only its matching runs for every case; the rest is made when needed."""

    @abstractmethod
    def matches(self, inputs: Sequence[JsonObject]) -> list[_Match | None]:
        """What the rule matches in each input, or None where it holds the case."""

    @abstractmethod
    def output(self, input: JsonObject, match: _Match | None) -> Json: ...

    @abstractmethod
    def explain(self, input: JsonObject) -> Finding:
        """Why an input has no match."""

    @abstractmethod
    def group(self, input: JsonObject, finding: Finding) -> str | None:
        """What the finding found. None where its title says it all."""

    @abstractmethod
    def spans(self, input: JsonObject, match: _Match) -> list[Span]:
        """The labelled parts of the input that a match rests on."""

    def evaluate_batch(self, inputs: Sequence[JsonObject]) -> ResultBatch:
        if invalid := self.unusable_inputs(inputs):
            empty = {field.name: "" for field in self.fields}  # keeps the indexes in step
            inputs = [empty if index in invalid else input for index, input in enumerate(inputs)]
        matches = self.matches(inputs)
        held, failed = Outcome.HELD, (CheckResult(self.name, CheckStatus.FAIL),)
        not_clear = {index: Result.invalid(finding) for index, finding in invalid.items()}
        for index in [at for at, match in enumerate(matches) if match is None]:
            if index not in invalid:
                finding = self.explain(inputs[index])
                group = self.group(inputs[index], finding) or groups.of_title(finding.title)
                finding = replace(finding, check=self.name, group=group)
                output = self.output(inputs[index], None)
                not_clear[index] = Result(output, held, finding.as_cause(), failed, (finding,))

        def outputs() -> list[Json]:
            made = list(map(self.output, inputs, matches))
            for index in invalid:
                made[index] = None
            return made

        def evidence(index: int) -> list[Span]:
            match = matches[index]
            return [] if match is None or index in invalid else self.spans(inputs[index], match)

        passed = (CheckResult(self.name, CheckStatus.PASS),)
        return ResultBatch(len(inputs), outputs, dict(sorted(not_clear.items())), passed, evidence)


def unusable_field(name: str, input: JsonObject) -> Finding:
    if name not in input:
        message = f"Expected text in “{name}”; the record has no such field."
        return Finding(f"{name}-missing", f"No “{name}” field", message, name)
    message = f"Expected text in “{name}”; found {kind_of(input[name])}."
    return Finding(f"{name}-not-text", f"“{name}” is not text", message, name)
