"""A case with everything known about it: what is shown, listed and exported."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from msgspec import Struct
from msgspec.structs import asdict

from reviewer.model.case import DIFFERS, FLAGGED, QUEUE_REASONS, Case
from reviewer.model.fields import own_columns
from reviewer.model.history import Comment, Decision, Event, Origin, State, Verdict
from reviewer.model.jsonvalue import Json, JsonObject
from reviewer.model.record import Record, Shape, raw_text
from reviewer.model.result import Cause, CheckResult, Finding, Outcome

_OPEN, _ROW = State.OPEN, Shape.ROW  # Python 3.11 is slow to look up a member


class SourceLocation(NamedTuple):
    file: str
    line: int | None
    record: int

    def __str__(self) -> str:
        where = f"record {self.record:,}" if self.line is None else f"line {self.line:,}"
        return f"{self.file}, {where}"


class Item(Struct, frozen=True, gc=False):
    """The attributes are the keys of an exported item."""

    case: int
    key: str
    id: str | None
    source: SourceLocation
    raw: str
    columns: JsonObject | None
    context: JsonObject | None
    evaluator: str
    input: JsonObject
    output: Json
    outcome: Outcome
    cause: Cause | None
    expected: Json
    agrees: bool | None
    state: State | None
    checks: Sequence[CheckResult] = ()
    findings: Sequence[Finding] = ()  # the first is the cause
    flagged: bool = False
    gone: bool = False  # kept from an earlier reading of its file
    note: str = ""
    decision: Decision | None = None
    conflict: Sequence[Decision] = ()
    earlier: Decision | None = None  # made when the output or expected value was different
    history: Sequence[Event] = ()
    definition: JsonObject | None = None  # of its evaluator, where an export has to say which
    comments: Sequence[Comment] = ()

    @classmethod
    def of(
        cls, case: Case, number: int, file: str, key: bytes | None = None, gone: bool = False
    ) -> Self:
        """The item of a case without a review. Pass its `key`, if known, to save hashing."""
        record, result = case.record, case.result
        return cls(
            number,
            (key or case.key).hex(),
            case.id,
            SourceLocation(file, record.line, case.position),
            raw_text(record.raw),
            columns_of(record),
            record.context if record.answer is None else with_answer(record.context, case),
            case.evaluator,
            case.input,
            result.output,
            result.outcome,
            result.cause,
            case.expected,
            case.agrees,
            _OPEN if case.reason else None,
            result.checks,
            result.all_findings(),
            gone=gone,
        )

    @property
    def label(self) -> str:
        return label_of(self.id, self.source.record)

    @property
    def reason(self) -> str | None:
        """The code under which it is queued."""
        if self.cause is not None:
            return self.cause.code
        return DIFFERS if self.agrees is False else FLAGGED if self.flagged else None

    @property
    def reason_title(self) -> str:
        return self.cause.title if self.cause else QUEUE_REASONS.get(self.reason or "", "")

    @property
    def has_other_faults(self) -> bool:
        """Whether a finding has another code than the cause, or names further faults."""
        return any(each.code != self.reason or each.has_more for each in self.findings)

    def to_json(self) -> JsonObject:
        item = asdict(self)
        item["source"] = self.source._asdict()
        item["outcome"] = str(self.outcome)
        item["cause"] = self.cause and self.cause.to_json()
        item["checks"] = list(map(CheckResult.to_json, self.checks))
        item["findings"] = list(map(Finding.to_json, self.findings))
        item["state"] = self.state and str(self.state)
        item["decision"] = self.decision and self.decision.to_json()
        item["conflict"] = list(map(Decision.to_json, self.conflict))
        item["earlier"] = self.earlier and self.earlier.to_json()
        item["comments"] = list(map(Comment.to_json, self.comments))
        item["history"] = list(map(Event.to_json, self.history))
        if not self.definition:
            del item["definition"]
        return item


class TableRow(Struct, frozen=True, gc=False):
    """The part of an item that the table of cases shows."""

    label: str
    file: str
    evaluator: str
    input: JsonObject
    raw: str  # the start of the record, where there is no input
    output: Json
    outcome: Outcome
    cause: Cause | None
    reason_title: str
    agrees: bool | None
    state: State | None
    verdict: Verdict | None
    note: str
    reviewer: str = ""  # of the decision in force
    origin: Origin | None = None
    has_other_faults: bool = False
    corrected: JsonObject | None = None  # the input of its fix
    has_comments: bool = False
    fields: dict[str, str] = {}  # by path, those that were asked for


def with_answer(
    context: JsonObject | None, case: Case, is_bound: bool = False
) -> JsonObject | None:
    """An unread answer is context if it is a log's, or if decisions are bound to it."""
    if case.record.answer is None and not is_bound:
        return context
    answer = case.answer
    is_read = answer is None or answer in case.input.values()
    return context if is_read else {**(context or {}), "answer": answer}


def label_of(id: str | None, position: int) -> str:
    return f"#{position}" if id is None else id


def columns_of(record: Record) -> JsonObject | None:
    return record.value and own_columns(record.value) if record.shape is _ROW else None
