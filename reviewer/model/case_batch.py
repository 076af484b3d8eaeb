"""Consecutive cases, column by column. Most are simply clear, and need no object each."""

from collections.abc import Callable, Iterator, Sequence
from typing import Self, cast

from msgspec import Struct
from xxhash import xxh3_128_digest

from reviewer.model.case import Case
from reviewer.model.jsonvalue import Json, JsonObject, canonical_lines, each_line
from reviewer.model.record import Record
from reviewer.model.result import Outcome, Result

_CLEAR = Outcome.CLEAR  # Python 3.11 is slow to look up a member


class CaseBatch(Struct, gc=False):
    first: int  # the position of the first case
    records: list[Record]
    evaluators: list[str]
    ids: list[str | None]
    inputs: list[JsonObject]
    outputs: Callable[[], list[Json]]  # made when asked for, since a summary needs none
    # By index, in order. A case that is not here is clear, and has no expected value.
    whole: dict[int, Case]

    @classmethod
    def of(cls, cases: Sequence[Case]) -> Self:
        return cls(
            cases[0].position,
            [case.record for case in cases],
            [case.evaluator for case in cases],
            [case.id for case in cases],
            [case.input for case in cases],
            [case.result.output for case in cases].copy,
            dict(enumerate(cases)),
        )

    def __len__(self) -> int:
        return len(self.records)

    def __iter__(self) -> Iterator[Case]:
        columns = self.records, self.evaluators, self.ids, self.inputs, self.outputs()
        for index, (record, evaluator, id, input, output) in enumerate(zip(*columns, strict=True)):
            yield self.whole.get(index) or Case(
                record, self.first + index, evaluator, id, input, None, Result(output, _CLEAR), None
            )

    def extend(self, more: "CaseBatch") -> None:
        self.whole |= {len(self) + index: case for index, case in more.whole.items()}
        self.records += more.records
        self.evaluators += more.evaluators
        self.ids += more.ids
        self.inputs += more.inputs
        self.outputs = (self.outputs() + more.outputs()).copy

    def encoded_ids(self) -> Sequence[bytes | None]:
        try:
            return list(map(str.encode, cast(list[str], self.ids)))
        except (TypeError, UnicodeEncodeError):  # a case has no id, or half an emoji in it
            return [None if id is None else id.encode("utf-8", "surrogatepass") for id in self.ids]

    def case_keys(self) -> list[bytes]:
        """The same as `Case.key` for each."""
        named = canonical_lines(list(zip(self.evaluators, self.ids, self.inputs, strict=True)))
        keys = list(map(xxh3_128_digest, each_line(named)))
        for index, case in self.whole.items() if all(self.inputs) else enumerate(self):
            if case.is_known_by_raw_text:
                keys[index] = case.key
        return keys
