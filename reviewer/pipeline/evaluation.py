"""From record to case: mapped, evaluated, and compared with what was expected."""

from itertools import count

from reviewer.evaluators import BUILT_IN, Evaluator
from reviewer.model.case import Case
from reviewer.model.case_batch import CaseBatch
from reviewer.model.jsonvalue import Json, same
from reviewer.model.read_options import Plan
from reviewer.model.record import Record
from reviewer.model.result import Outcome, Result
from reviewer.pipeline.mapping import Mapper
from reviewer.pipeline.plain import Columns, shortcut_for

_CLEAR = Outcome.CLEAR  # Python 3.11 is slow to look up a member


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

    def cases(self, records: list[Record], first: int = 1) -> CaseBatch:
        """The same as `case` for each, with a shorter way for stretches of plain records."""
        is_plain = self._mapper.is_plain and not self.evaluator.is_editable
        shortcut = shortcut_for(records[0], self.evaluator) if is_plain else None
        if shortcut is None:
            return CaseBatch.of(list(map(self.case, records, count(first))))
        others = shortcut.others(records)
        if not others:
            return self._plain_cases(records, first, shortcut.columns(records))
        cases = CaseBatch(first, [], [], [], [], list, {})
        for other in [*others, len(records)]:
            if plain := records[len(cases) : other]:
                cases.extend(self._plain_cases(plain, first + len(cases), shortcut.columns(plain)))
            if other < len(records):
                cases.extend(CaseBatch.of([self.case(records[other], first + other)]))
        return cases

    def _plain_cases(self, records: list[Record], first: int, columns: Columns) -> CaseBatch:
        ids, inputs, expected = columns
        batch = self.evaluator.evaluate_batch(inputs)
        outputs, results = batch.outputs, batch.not_clear
        if expected.count(None) < len(expected):
            made = outputs()
            results = {at: results.get(at) or Result(each, _CLEAR) for at, each in enumerate(made)}
            outputs = made.copy  # or storing them would make them again
        name = self.evaluator.name
        whole = {
            at: Case(records[at], first + at, name, ids[at], inputs[at], wanted, result, agrees)
            for at, result in results.items()
            for wanted in [expected[at]]
            for agrees in [agreement(result, wanted)]
        }
        return CaseBatch(first, records, [name] * len(records), ids, inputs, outputs, whole)


def agreement(result: Result, expected: Json) -> bool | None:
    return None if expected is None else same(result.output, expected)
