"""From record to case: mapped, evaluated, and compared with what was expected."""

from collections.abc import Sequence
from itertools import count, repeat

from reviewer.evaluators import BUILT_IN, Evaluator
from reviewer.model.case import Case
from reviewer.model.jsonvalue import Json, same
from reviewer.model.reading import Plan
from reviewer.model.record import Record
from reviewer.model.result import Outcome, Result
from reviewer.workspace.intake.mapping import Mapper
from reviewer.workspace.intake.plain import Columns, shortcut_for


class Evaluation:
    def __init__(self, plan: Plan) -> None:
        self._mapper = Mapper(plan)
        self.evaluator = self._mapper.evaluator
        self.evaluators: dict[str, Evaluator] = {self.evaluator.name: self.evaluator}
        if plan.per_record:
            self.evaluators |= BUILT_IN

    def case(self, record: Record, position: int) -> Case:
        evaluator, id, input, expected, fault = self._mapper(record)
        result = Result(None, Outcome.INVALID, fault) if fault else evaluator.evaluate(input)
        agrees = agreement(result, expected)
        name, is_editable = evaluator.name, evaluator.is_editable
        return Case(record, position, name, id, input, expected, result, agrees, is_editable)

    def cases(self, records: Sequence[Record], first: int = 1) -> list[Case]:
        """The same as `case` for each, with a shorter way for stretches of plain records."""
        is_plain = records and self._mapper.is_plain
        shortcut = shortcut_for(records[0], self.evaluator) if is_plain else None
        if shortcut is None:
            return list(map(self.case, records, count(first)))
        cases: list[Case] = []
        for other in [*shortcut.others(records), len(records)]:
            if plain := records[len(cases) : other]:
                cases += self._plain_cases(plain, first + len(cases), shortcut.columns(plain))
            if other < len(records):
                cases.append(self.case(records[other], first + other))
        return cases

    def _plain_cases(self, records: Sequence[Record], first: int, columns: Columns) -> list[Case]:
        ids, inputs, expected = columns
        results = self.evaluator.evaluate_each(inputs)
        has_expected = expected.count(None) < len(expected)
        agrees = map(agreement, results, expected) if has_expected else repeat(None)
        name, is_editable = repeat(self.evaluator.name), repeat(self.evaluator.is_editable)
        parts = records, count(first), name, ids, inputs, expected, results, agrees, is_editable
        return list(map(Case, *parts))


def agreement(result: Result, expected: Json) -> bool | None:
    return None if expected is None else same(result.output, expected)
