"""Values as the tables hold them, and back."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar

from msgspec import Struct, msgpack

from reviewer.model.case import FLAGGED, QUEUE_REASONS, Case
from reviewer.model.jsonvalue import Json, dumps, loads_own
from reviewer.model.record import Record, Shape, raw_text
from reviewer.model.result import Cause

T = TypeVar("T")

RUN_SHIFT = 40
LAST_POSITION = (1 << RUN_SHIFT) - 1
CASE_COLUMNS, RESULT_COLUMNS, QUEUE_COLUMNS = 4, 10, 8
QUEUE_TABLE = "queue (id, key, track, case_id, input_hash, reason, outcome, differs)"
_TEXT_DETAIL = dumps({"shape": Shape.TEXT.value})


class Batch(Struct):
    """Rows end to end, without their ids, so that another process can make them."""

    cases: list[Any]
    results: list[Any]
    queue: list[Any]  # in place of its id, a row has its index in the batch
    titles: dict[bytes, bytes]
    evaluators: list[int]

    def __len__(self) -> int:
        return len(self.results) // RESULT_COLUMNS

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (msgpack.encode(self),)  # several times quicker than pickle's own way


def _unpack(packed: bytes) -> Batch:
    return msgpack.decode(packed, type=Batch)


def encode_cases(evaluators: Mapping[str, int], cases: Sequence[Case]) -> Batch:
    records: list[Any] = []
    results: list[Any] = []
    queue: list[Any] = []
    titles = {}
    for index, case in enumerate(cases):
        record, result, key = case.record, case.result, case.key
        cause, expected = result.cause, case.expected
        id = None if case.id is None else case.id.encode("utf-8", "surrogatepass")
        records += (0, record.line, record.raw, _detail(record))
        results += (
            0,
            evaluators[case.evaluator],
            id,
            key,
            dumps(case.input),
            dumps(result.output),
            None if expected is None else dumps(expected),
            result.outcome,
            case.agrees,
            cause and _encode_cause(cause),
        )
        if cause or case.agrees is False:
            queue += queue_row(index, case)
            if cause:
                titles[blob(cause.code)] = blob(cause.title)
    return Batch(records, results, queue, titles, list(set(results[1::RESULT_COLUMNS])))


def queue_row(id: int, case: Case) -> tuple[Any, ...]:
    case_id = None if case.id is None else blob(case.id)
    reason, differs = blob(case.reason or FLAGGED), case.agrees is False
    return id, case.key, case.track, case_id, case.input_hash, reason, case.result.outcome, differs


def _detail(record: Record) -> bytes | None:
    """What cannot be derived from a record's raw text."""
    shape, fault = record.shape, record.fault
    extras = (fault, record.id, record.answer, record.context, record.typed)
    if extras == (None, None, None, None, None):
        if shape is Shape.JSON:
            return None
        if shape is Shape.TEXT:
            return _TEXT_DETAIL
    detail = {
        "shape": shape.value,
        "value": record.value if fault or shape in (Shape.ROW, Shape.OTHER) else None,
        "fault": fault and fault.to_json(),
        "id": record.id,
        "answer": record.answer,
        "context": record.context,
        "typed": record.typed,
    }
    return dumps({name: value for name, value in detail.items() if value is not None})


def decode_record(line: int | None, raw: bytes, detail: bytes | None, *, parse: bool) -> Record:
    """Without `parse`, the value of a JSON record is left out, which saves time."""
    if detail is None:
        return Record(line, raw, loads_own(raw) if parse else None)
    known = loads_own(detail)
    known["shape"] = shape = Shape(known["shape"])
    if "fault" in known:
        known["fault"] = Cause(**known["fault"])
    elif shape is Shape.TEXT:
        known["value"] = raw_text(raw)
    elif shape is Shape.JSON and parse:
        known["value"] = loads_own(raw)
    return Record(line, raw, **known)


def _encode_cause(cause: Cause) -> bytes:
    return dumps((cause.code, cause.title, cause.message, cause.field, cause.start, cause.end))


def decode_cause(stored: bytes | None) -> Cause | None:
    return None if stored is None else Cause(*loads_own(stored))


def decode_json(stored: bytes | None) -> Json:
    return None if stored is None else loads_own(stored)


def reason_title(code: str, cause: Cause | None) -> str:
    return cause.title if cause else QUEUE_REASONS.get(code, "")


def blob(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def text(stored: bytes) -> str:
    return stored.decode("utf-8", "surrogatepass")


def id_range(run: int) -> tuple[int, int]:
    return run << RUN_SHIFT, run << RUN_SHIFT | LAST_POSITION


def chunks(values: Sequence[T], size: int = 500) -> Iterator[Sequence[T]]:
    return (values[at : at + size] for at in range(0, len(values), size))
