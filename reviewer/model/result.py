"""What an evaluator says about one input, and about a batch of them."""

from collections.abc import Callable
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import asdict, replace

from reviewer.model.jsonvalue import Json, JsonObject


class Outcome(StrEnum):
    CLEAR = "clear"
    HELD = "held"
    INVALID = "invalid"


class Cause(Struct, frozen=True, gc=False):
    """Why a case is not clear. The span counts code points of the input field that it names."""

    code: str
    title: str  # the same few words for every case with this code
    message: str
    field: str | None = None
    start: int | None = None
    end: int | None = None
    group: str | None = None  # what was found, in a few words that many cases share

    def to_json(self) -> JsonObject:
        return asdict(self)


class Finding(Cause, frozen=True, gc=False):
    """One fault of a case, and the check that found it."""

    check: str = ""
    has_more: bool = False  # its check found further faults, which only the message names

    @classmethod
    def of(cls, cause: Cause, check: str = "") -> "Finding":
        return cls(**{**asdict(cause), "check": check})

    def as_cause(self) -> Cause:
        place = self.field, self.start, self.end
        return Cause(self.code, self.title, self.message, *place, self.group)


class CheckStatus(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    SKIPPED = "skipped"  # it does not apply
    NOT_RUN = "not-run"  # it needs code, a model or a service


NOT_RUN = "not-run"  # the codes of the findings that hold a case in which nothing failed
SCORE_UNDECIDED = "score-undecided"
NOTHING_CHECKED = "nothing-checked"


class CheckResult(Struct, frozen=True, gc=False):
    name: str
    status: CheckStatus
    title: str | None = None  # the user's own wording

    @property
    def result(self) -> CheckStatus:
        """The status, under the name that JSON gives it."""
        return self.status

    def to_json(self) -> JsonObject:
        check = {"name": self.name, "result": str(self.status)}
        return {**check, "title": self.title} if self.title else check


class Result(Struct, frozen=True, gc=False):
    output: Json
    outcome: Outcome
    cause: Cause | None = None  # the first finding
    # Both are empty in a broken record's result. An invalid case has no checks.
    checks: tuple[CheckResult, ...] = ()
    findings: tuple[Finding, ...] = ()

    @classmethod
    def invalid(cls, finding: Finding) -> "Result":
        return cls(None, Outcome.INVALID, finding.as_cause(), (), (finding,))

    def with_stop(self, stop: Finding) -> "Result":
        """Held by a provider's abnormal stop too. It follows the faults, and no output changes."""
        if self.outcome is Outcome.INVALID and self.cause:
            own = self.findings or (Finding(**self.cause.to_json()),)
            return replace(self, findings=(*own, stop))
        findings = sorted((*self.findings, stop), key=lambda finding: finding.code == NOT_RUN)
        cause = stop.as_cause() if findings[0] is stop else self.cause
        return replace(self, outcome=Outcome.HELD, cause=cause, findings=tuple(findings))

    def all_findings(self) -> tuple[Finding, ...]:
        """With the fault of a broken record, which no check found."""
        if self.findings or self.cause is None:
            return self.findings
        return (Finding.of(self.cause),)


class Role(StrEnum):
    """What a marked span of text is, which decides how it is drawn."""

    FAULT = "fault"
    EVIDENCE = "evidence"
    WRAPPER = "wrapper"
    FOUND = "found"  # by a search


class Span(Struct, frozen=True, gc=False):
    """A range of an input field, in code points. An empty one marks a position between two."""

    field: str
    start: int
    end: int
    role: Role
    label: str = ""


class ResultBatch(Struct, gc=False):
    """The results of consecutive inputs. Most are clear, and need no object each."""

    size: int  # how many of the inputs were evaluated, counted from the first
    outputs: Callable[[], list[Json]]  # made on request, since a summary needs none
    not_clear: dict[int, Result]  # by index, in order
    clear_checks: tuple[CheckResult, ...] = ()  # the checks of each clear case
    evidence: Callable[[int], list[Span]] = lambda index: []  # the spans behind an output
    other_clear: dict[int, Result] = {}  # the clear cases whose checks are not `clear_checks`

    def results(self) -> list[Result]:
        clear, made = Outcome.CLEAR, self.not_clear | self.other_clear
        return [
            made.get(index) or Result(output, clear, None, self.clear_checks)
            for index, output in enumerate(self.outputs())
        ]
