"""The base of the bundled evaluators whose checks come from each record."""

from abc import abstractmethod
from collections.abc import Sequence
from time import monotonic
from typing import Any

from msgspec.structs import replace

from reviewer.evaluators.base import BATCH_SECONDS, Evaluator
from reviewer.evaluators.diagnosis import Subject
from reviewer.evaluators.rules.check import Check, NotRunError, UncheckableError
from reviewer.evaluators.rules.patterns import Budget
from reviewer.evaluators.rules.run import CheckRun
from reviewer.model.case import TIME_LIMIT
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.result import Result, ResultBatch, Span


class RecordChecks(Evaluator):
    """Outputs, cause codes and findings have the same form as a rule file's."""

    output_fields: tuple[str, ...] = ()

    @abstractmethod
    def checks_for(self, input: JsonObject) -> Sequence[Check[Any]]:
        """The record's checks in order. Names may repeat. May raise UncheckableError."""

    def definition(self) -> JsonObject:
        return {**super().definition(), "bundled": True}  # a plug-in may have the same name

    def evidence_of_check(self, input: JsonObject, number: int) -> list[Span]:
        return CheckRun(self.name, self.checks_for(input), [input]).evidence_of_check(number)

    def evaluate_batch(self, inputs: Sequence[JsonObject]) -> ResultBatch:
        unusable, deadline = self.unusable_inputs(inputs), monotonic() + BATCH_SECONDS
        results: list[Result] = []
        runs: dict[int, ResultBatch] = {}
        for index, input in enumerate(inputs):
            try:
                if index in unusable:
                    raise UncheckableError(unusable[index])
                runs[index] = CheckRun(self.name, self.checks_for(input), [input]).results()
                results += runs[index].results()
            except UncheckableError as error:
                code = f"{self.name}.{error.finding.code}"
                results.append(Result.invalid(replace(error.finding, code=code, check=self.name)))
            cause = results[-1].cause
            if monotonic() > deadline or (cause and cause.code == TIME_LIMIT):
                break
        return ResultBatch(
            len(results),
            [result.output for result in results].copy,
            {index: result for index, result in enumerate(results) if result.cause},
            evidence=lambda index: runs[index].evidence(0) if index in runs else [],
            other_clear={at: result for at, result in enumerate(results) if not result.cause},
        )


class NotRun(Check[None]):
    """A check that needs code, a model or a service. `reason` is a whole sentence."""

    needs_text = False

    def __init__(self, name: str, reason: str) -> None:
        super().__init__({"name": name})
        self._reason = reason

    def demand(self) -> str:
        return "is not checked"

    def run(self, subject: Subject, input: JsonObject, budget: Budget) -> None:
        raise NotRunError(self._reason)
