"""Evaluated records, singly and in batches, and the hashes that tie decisions to them."""

from collections.abc import Callable, Iterator, Sequence
from typing import Self, cast

from msgspec import Struct
from xxhash import xxh3_64_digest, xxh3_128_digest

from reviewer.model.answers import own_answer
from reviewer.model.jsonvalue import Json, JsonObject, canonical, canonical_lines, each_line
from reviewer.model.record import Record
from reviewer.model.result import CheckResult, Outcome, Result

# The queue groups clear cases under these, as it groups the others under their cause.
DIFFERS = "differs-from-expected"
FLAGGED = "flagged"
QUEUE_REASONS = {DIFFERS: "Differs from expected", FLAGGED: "Flagged"}
TIME_LIMIT = "time-limit"
_CLEAR, _INVALID = Outcome.CLEAR, Outcome.INVALID  # Python 3.11 is slow to look up a member


class Case(Struct, gc=False):
    record: Record
    position: int  # among its file's records, from 1
    evaluator: str
    id: str | None
    input: JsonObject
    expected: Json
    result: Result
    agrees: bool | None
    is_editable: bool = False  # its evaluator is a user's rule

    @property
    def reason(self) -> str | None:
        """The code under which it is queued, or None if only a flag would queue it."""
        if self.result.cause is not None:
            return self.result.cause.code
        return DIFFERS if self.agrees is False else None

    @property
    def key(self) -> bytes:
        return CaseBatch.of([self]).case_keys()[0]

    @property
    def result_hash(self) -> bytes:
        cause = self.result.cause if self.is_editable else None
        hashed = hash_result(self.result.output, self.expected, cause.code if cause else None)
        answer = self.answer
        if answer is None or answer in self.input.values():  # then the key covers it
            return hashed
        return hashed + xxh3_64_digest(canonical(answer))

    @property
    def answer(self) -> str | None:
        """The answer that is shown: a log's, an export's, or else a field of the record."""
        record = self.record
        named = record.context.get("answer", record.answer) if record.context else record.answer
        return own_answer(record)[0] if named is None else named

    @property
    def input_hash(self) -> bytes | None:
        """The same for the same input under any id."""
        return xxh3_64_digest(canonical([self.evaluator, self.input])) if self.input else None


class CaseBatch(Struct, gc=False):
    """Consecutive cases, column by column. Most are clear, and need no `Case` each."""

    first: int  # the position of the first case
    records: list[Record]
    evaluators: list[str]
    ids: list[str | None]
    inputs: list[JsonObject]
    outputs: Callable[[], list[Json]]  # made on request, since a summary needs none
    # By index, in order. A case that is not here is clear, and has no expected value.
    notable: dict[int, Case]
    clear_checks: tuple[CheckResult, ...] = ()  # the checks of each case that is not notable
    is_editable: bool = False  # likewise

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
        for at, (record, name, id, input, output) in enumerate(zip(*columns, strict=True)):
            result = Result(output, _CLEAR, None, self.clear_checks)
            yield self.notable.get(at) or Case(
                record, self.first + at, name, id, input, None, result, None, self.is_editable
            )

    def invalid(self) -> list[int]:
        """The indexes of the invalid cases."""
        return [at for at, case in self.notable.items() if case.result.outcome is _INVALID]

    def encoded_ids(self) -> Sequence[bytes | None]:
        try:
            return list(map(str.encode, cast(list[str], self.ids)))
        except (TypeError, UnicodeEncodeError):  # an id is None, or has a lone surrogate
            return [None if id is None else id.encode("utf-8", "surrogatepass") for id in self.ids]

    def case_keys(self) -> list[bytes]:
        """What decisions are stored under. Stored data depends on it, so it can never change."""
        identities = list(zip(self.evaluators, self.ids, self.inputs, strict=True))
        hashed = each_line(canonical_lines(identities))
        # Without a usable input, only the raw text tells a case from the others.
        empty = [] if all(self.inputs) else [at for at, each in enumerate(self.inputs) if not each]
        for at in empty + self.invalid():
            hashed[at] = canonical(identities[at][:2]) + self.records[at].raw
        return list(map(xxh3_128_digest, hashed))


def hash_result(output: Json, expected: Json, cause_code: str | None = None) -> bytes:
    """What a decision judged: it holds only where this is unchanged."""
    return xxh3_64_digest(canonical([output, expected, cause_code]))
