"""A record once an evaluator has read it, and the hashes that tie decisions to it."""

from msgspec import Struct
from xxhash import xxh3_64_digest, xxh3_128_digest

from reviewer.model.jsonvalue import Json, JsonObject, canonical
from reviewer.model.record import Record
from reviewer.model.result import Outcome, Result

# The queue groups clear cases under these, as it groups the others under their cause.
DIFFERS = "differs-from-expected"
FLAGGED = "flagged"
QUEUE_REASONS = {DIFFERS: "Differs from expected", FLAGGED: "Flagged"}
TIME_LIMIT = "time-limit"
_INVALID = Outcome.INVALID  # Python 3.11 is slow to look up a member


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
        """What a decision is stored under. Stored data depends on it, so it can never change."""
        if self.is_known_by_raw_text:
            return xxh3_128_digest(canonical([self.evaluator, self.id]) + self.record.raw)
        return xxh3_128_digest(canonical([self.evaluator, self.id, self.input]))

    @property
    def is_known_by_raw_text(self) -> bool:
        return not self.input or self.result.outcome is _INVALID

    @property
    def result_hash(self) -> bytes:
        cause = self.result.cause if self.is_editable else None
        return hash_result(self.result.output, self.expected, cause.code if cause else None)

    @property
    def input_hash(self) -> bytes | None:
        """The same for the same input under any id."""
        return xxh3_64_digest(canonical([self.evaluator, self.input])) if self.input else None


def hash_result(output: Json, expected: Json, cause_code: str | None = None) -> bytes:
    """What a decision judged: it holds only where this is unchanged."""
    return xxh3_64_digest(canonical([output, expected, cause_code]))
