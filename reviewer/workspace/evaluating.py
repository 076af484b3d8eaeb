"""From record to case: mapped, evaluated, and compared with what was expected."""

from collections.abc import Iterable

from reviewer.evaluators import BUILT_IN, Evaluator
from reviewer.model.case import Case
from reviewer.model.jsonvalue import Json, as_text, same
from reviewer.model.reading import Plan
from reviewer.model.record import Record, Shape
from reviewer.model.result import Outcome, Result
from reviewer.workspace.mapping import Mapper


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

    def cases(self, records: Iterable[Record], first: int = 1) -> list[Case]:
        """The same as `case` for each, with a shorter way for plain JSON objects."""
        is_plain, evaluate = self._mapper.is_plain, self.evaluator.evaluate
        name, is_editable = self.evaluator.name, self.evaluator.is_editable
        names = [field.name for field in self.evaluator.fields]
        json = Shape.JSON
        cases = []
        for position, record in enumerate(records, first):
            value = record.value
            if not (
                is_plain
                and record.shape is json
                and type(value) is dict
                and record.fault is None
                and record.answer is None
                and record.id is None
            ):
                cases.append(self.case(record, position))
                continue
            fields = value.get("input")
            if type(fields) is not dict:
                fields = value
            input = {}
            for field in names:
                if field in fields:
                    input[field] = fields[field]
            id, expected, result = value.get("id"), value.get("expected"), evaluate(input)
            id = (id or None) if id is None or type(id) is str else as_text(id)
            agrees = None if expected is None else agreement(result, expected)
            cases.append(
                Case(record, position, name, id, input, expected, result, agrees, is_editable)
            )
        return cases


def agreement(result: Result, expected: Json) -> bool | None:
    return None if expected is None else same(result.output, expected)
