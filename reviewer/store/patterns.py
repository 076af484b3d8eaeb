"""What a case's checks gave, without its own words and places. Many cases share one pattern.

A row of `results` holds only the pattern's id, so counting and filtering never decode a finding.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from reviewer.model.jsonvalue import dumps, loads_own
from reviewer.model.result import (
    NOT_RUN,
    NOTHING_CHECKED,
    CheckResult,
    CheckStatus,
    Outcome,
    Result,
)
from reviewer.store.database import Database, decoding
from reviewer.store.encoding import IDS, chunks, encode_cause, id_list
from reviewer.store.row_ids import id_range

_INVALID = Outcome.INVALID  # Python 3.11 is slow to look up a member


class FindingKind(NamedTuple):
    check: str
    code: str
    group: str | None
    has_more: bool


_kind_of = attrgetter(*FindingKind._fields)


class Pattern(NamedTuple):
    checks: tuple[CheckResult, ...] = ()
    findings: tuple[FindingKind, ...] = ()

    @property
    def group(self) -> str | None:
        return self.findings[0].group if self.findings else None

    @property
    def has_other_faults(self) -> bool:
        return any(each.has_more or each.code != self.findings[0].code for each in self.findings)

    @property
    def is_checked(self) -> bool:
        """False where it is held only because a check did not run, or none applied."""
        return not self.findings or self.findings[0].code not in (NOT_RUN, NOTHING_CHECKED)

    def checks_that(self, *statuses: CheckStatus) -> list[str]:
        return [check.name for check in self.checks if check.status in statuses]


VALUES: dict[str, Callable[[Pattern], list[str]]] = {
    "group": lambda pattern: [pattern.group or ""],
    "check": lambda pattern: pattern.checks_that(CheckStatus.FAIL),
    "passed": lambda pattern: pattern.checks_that(CheckStatus.PASS),
    "ran": lambda pattern: pattern.checks_that(CheckStatus.PASS, CheckStatus.FAIL),
    "checked": lambda pattern: ["true" if pattern.is_checked else "false"],
    "not-run": lambda pattern: pattern.checks_that(CheckStatus.NOT_RUN),
    "finding": lambda pattern: [each.code for each in pattern.findings],
    "finding-group": lambda pattern: [each.group for each in pattern.findings if each.group],
    "other-faults": lambda pattern: ["true" if pattern.has_other_faults else "false"],
}
"""What a pattern has under each name that cases are filtered and counted by."""


def encode(result: Result) -> bytes | None:
    """None where the checks are not known, as in an item of an export that lists none."""
    if not (result.checks or result.findings or result.outcome is _INVALID):
        return None
    return _encoded(result.checks, *map(_kind_of, result.all_findings()))


@lru_cache(maxsize=4096)
def _encoded(checks: tuple[CheckResult, ...], *findings: tuple[object, ...]) -> bytes:
    return dumps([[(each.name, each.status.value, each.title) for each in checks], findings])


@lru_cache(maxsize=4096)
def decode(body: bytes | None) -> Pattern:
    checks, findings = loads_own(body) if body else ((), ())
    return Pattern(
        tuple(CheckResult(name, CheckStatus(status), title) for name, status, title in checks),
        tuple(FindingKind(*finding) for finding in findings),
    )


def id_of(db: Database, body: bytes) -> int:
    known = db.value("SELECT id FROM patterns WHERE body = ?", body)
    return int(known or db.value("INSERT INTO patterns (body) VALUES (?) RETURNING id", body))


@decoding
def by_id(db: Database) -> dict[int | None, Pattern]:
    rows = [(None, None), *db.rows("SELECT id, body FROM patterns")]
    return {id: decode(body) for id, body in rows}


def split(db: Database, ids: Sequence[int]) -> Iterator[tuple[Pattern, list[int]]]:
    """The rows by their pattern, which may come several times."""
    known = db.cached(by_id)
    sql = f"SELECT pattern, json_group_array(id) FROM results WHERE id IN {IDS} GROUP BY pattern"
    for some in chunks(ids, 50_000):
        for pattern, rows in db.rows(sql, id_list(some)):
            yield known[pattern], loads_own(rows.encode())


def mark_incomplete(db: Database, run: int) -> None:
    db.run("INSERT OR IGNORE INTO incomplete_runs VALUES (?)", run)


def incomplete_runs(db: Database) -> list[int]:
    return db.column("SELECT run FROM incomplete_runs")


def mark_complete(db: Database, run: int) -> None:
    db.run("DELETE FROM incomplete_runs WHERE run = ?", run)


def faulty_without_checks(db: Database, run: int, evaluator: int) -> list[int]:
    sql = """SELECT id FROM results WHERE id BETWEEN ? AND ? AND evaluator = ?
        AND pattern ISNULL AND cause NOTNULL"""
    return db.column(sql, *id_range(run), evaluator)


def complete_rows(db: Database, results: Sequence[tuple[int, Result]]) -> None:
    db.run_each(
        "UPDATE results SET cause = ?, pattern = ? WHERE id = ?",
        [(encode_cause(each), id_of(db, encode(each) or b""), id) for id, each in results],
    )


def complete_clear_rows(db: Database, run: int, evaluator: int, checks: Sequence[str]) -> None:
    passed = tuple(CheckResult(name, CheckStatus.PASS) for name in checks)
    db.run(
        "UPDATE results SET pattern = ? WHERE id BETWEEN ? AND ? AND evaluator = ?"
        " AND pattern ISNULL AND cause ISNULL",
        *(id_of(db, _encoded(passed)), *id_range(run), evaluator),
    )
