"""From records to cases: mapped, evaluated, and compared with what was expected."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile

from reviewer.model.case import Case, CaseBatch
from reviewer.model.jsonvalue import Json, same
from reviewer.model.read_options import Plan
from reviewer.model.record import Record, size_of
from reviewer.model.result import Outcome, Result
from reviewer.pipeline.mapping import MappedBatch, Mapper, indexes_by

# Small enough to be read, evaluated and dropped while it is in the processor's cache.
_BATCH_RECORDS, _BATCH_BYTES = 512, 128 << 10


class Evaluation:
    def __init__(self, plan: Plan) -> None:
        self._mapper = Mapper(plan)
        self.evaluator, self.evaluators = self._mapper.evaluator, self._mapper.evaluators

    def cases(self, records: Iterable[Record]) -> Iterator[Case]:
        return chain.from_iterable(self.batches(records))

    def batches(self, records: Iterable[Record], first: int = 1) -> Iterator[CaseBatch]:
        """A slow evaluator gives short batches, so that the caller can cancel between them."""
        records, step = iter(records), 4
        while pending := list(islice(records, step)):
            fitting = step * _BATCH_BYTES // (size_of(pending) + 1)
            step = max(1, min(4 * step, fitting, _BATCH_RECORDS))
            while pending:
                yield (batch := self._evaluate(pending, first))
                pending, first = pending[len(batch) :], first + len(batch)

    def _evaluate(self, records: list[Record], first: int) -> CaseBatch:
        """The cases of as many records as the evaluator gets through in one call."""
        names, ids, inputs, expected, faults, has_stops = mapped = self._mapper.map(records)

        def case(at: int, result: Result) -> Case:
            if has_stops and (stop := records[at].stop):
                result = result.with_stop(stop)
            name, agrees = names[at], agreement(result, expected[at])
            fields = ids[at], inputs[at], expected[at], result, agrees
            return Case(records[at], first + at, name, *fields, self.evaluators[name].is_editable)

        if faults or names.count(names[0]) < len(names):
            results = self._mixed_results(mapped)
        else:
            evaluator = self.evaluators[names[0]]
            batch = evaluator.evaluate_batch(inputs)
            if expected.count(None) == len(expected) and not has_stops:  # no `Case` if clear
                made = sorted((batch.not_clear | batch.other_clear).items())
                notable = {at: case(at, result) for at, result in made}
                size, common = batch.size, (batch.clear_checks, evaluator.is_editable)
                columns = records[:size], names[:size], ids[:size], inputs[:size]
                return CaseBatch(first, *columns, batch.outputs, notable, *common)
            results = batch.results()
        return CaseBatch.of([case(at, result) for at, result in enumerate(results)])

    def _mixed_results(self, mapped: MappedBatch) -> Sequence[Result]:
        """Each evaluator gets its own inputs, and none gets a broken record's."""
        results = {at: Result(None, Outcome.INVALID, fault) for at, fault in mapped.faults.items()}
        for name, indexes in indexes_by(mapped.evaluators).items():
            if usable := [at for at in indexes if at not in mapped.faults]:
                batch = self.evaluators[name].evaluate_batch([mapped.inputs[at] for at in usable])
                results.update(zip(usable, batch.results(), strict=False))
        return [results[at] for at in takewhile(results.__contains__, range(len(mapped.ids)))]


def agreement(result: Result, expected: Json) -> bool | None:
    return None if expected is None else same(result.output, expected)
