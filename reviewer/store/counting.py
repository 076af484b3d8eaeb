"""How many of a query's cases have each combination of values."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import nlargest
from itertools import product
from operator import attrgetter
from typing import Any, NamedTuple

from reviewer.model.errors import RefusedError
from reviewer.model.filters import field_of
from reviewer.model.progress import Progress, ProgressCallback
from reviewer.model.query import CountRow, Query
from reviewer.model.result import NOT_RUN, NOTHING_CHECKED, CheckStatus
from reviewer.model.run import Run
from reviewer.store import field_sizes, files, patterns
from reviewer.store.database import Database
from reviewer.store.encoding import text
from reviewer.store.field_index import FieldIndex
from reviewer.store.row_ids import position_of
from reviewer.store.row_selection import (
    QUEUE_COLUMNS,
    TALLIED,
    Ids,
    Selection,
    decode_ids,
    positions,
    runs_of,
    stretches,
)

CHECK_RESULTS = "check-results"
"""To count by this name counts each result of a check, where `check` counts cases that fail it."""

_COLUMNS = ("clear", "held", "invalid", "not_run")
_COLUMN_OF_STATUS = {
    CheckStatus.PASS: "clear",
    CheckStatus.FAIL: "held",
    CheckStatus.NOT_RUN: "not_run",
}
_OF_CLEAR_CASES_TOO = {CHECK_RESULTS, "passed", "ran", "evaluator"}
_VALUES_AT_ONCE = 2000
_Codes = tuple[int, ...]


class _Kind(NamedTuple):
    """What some cases have in common, apart from their fields."""

    file: int
    cause: bytes | None = None
    outcome: str | None = None
    state: str | None = None
    verdict: str | None = None
    reviewer: bytes | None = None
    origin: str | None = None
    pattern: int | None = None
    evaluator: int | None = None


def count_by(
    db: Database, query: Query, names: Sequence[str], on_progress: ProgressCallback
) -> list[CountRow]:
    """Largest first. A case with several values of a name is counted under each."""
    totals = CaseCounter(db, query, names, on_progress).totals(names)
    rows = [CountRow(values, sum(counts), *counts) for values, counts in totals.items()]
    rows.sort(key=attrgetter("values"))
    return sorted(rows, key=attrgetter("cases"), reverse=True)


def sizes(db: Database, query: Query, name: str, on_progress: ProgressCallback) -> dict[str, int]:
    """The cases with each value of one name."""
    if (field := field_of(name)) is not None:
        return field_sizes.sizes(db, Selection(db, query), runs_of(db, query), field, on_progress)
    totals = CaseCounter(db, query, [name], on_progress).totals([name])
    return {value: sum(counts) for (value,), counts in totals.items()}


class CaseCounter:
    """Reads the cases once, and then gives their totals by any of its names.

    All but the `most` largest values of a name count as one. `folded` says how many those are.
    """

    def __init__(
        self,
        db: Database,
        query: Query,
        names: Sequence[str],
        on_progress: ProgressCallback,
        most: Mapping[str, int] = {},
    ) -> None:
        known = {"file", *QUEUE_COLUMNS, *patterns.VALUES, *_OF_CLEAR_CASES_TOO}
        if unknown := [name for name in names if name not in known and field_of(name) is None]:
            raise RefusedError(f"Cases cannot be counted by “{unknown[0]}”.")
        self._db, self._selection, self._on_progress = db, Selection(db, query), on_progress
        used = {*names, *(each.name for each in query.filters)}
        self._is_tallied = used <= TALLIED and not query.search
        self._texts: dict[str, dict[str, int]] = {n: {} for n in names if field_of(n) is not None}
        self._counts: dict[_Kind, Counter[_Codes]] = defaultdict(Counter)
        self._reads_all = not _OF_CLEAR_CASES_TOO.isdisjoint(names)
        self._reads_results = self._reads_all or not patterns.VALUES.keys().isdisjoint(names)
        wanted = {"cause", "outcome", *names}
        columns = [sql if name in wanted else "NULL" for name, (sql, _) in QUEUE_COLUMNS.items()]
        self._columns = ", ".join(columns + ["r.pattern", "r.evaluator"] * self._reads_results)
        self._kept: dict[str, set[str]] = {}
        self.folded: dict[str, int] = {}
        runs = runs_of(db, query)
        for name in most.keys() & self._texts.keys():
            self._fold_field(runs, name, most[name])
        for done, run in enumerate(runs):
            for fraction in self._add(run):
                on_progress(Progress("Counting", 0, (done + fraction) / len(runs)))
        self._spelled = {name: [*known, None] for name, known in self._texts.items()}
        for name in most.keys() - self._texts.keys():
            self._fold(name, most[name])

    def _add(self, run: Run) -> Iterator[float]:
        """Count a run, and tell how much of it is done."""
        if self._is_tallied:
            self._add_tally(run)
            return
        db, selection = self._db, self._selection
        fields = [self._codes(run, name) for name in self._texts]
        # Most cases are outside the queue and alike, so they are counted as what is left over.
        has_rest = not (self._reads_all or selection.is_queued)
        id = "q.id" if has_rest else selection.id
        tables = selection.tables(with_results=self._reads_results, only_queued=has_rest)
        sql = f"""SELECT json_group_array({id}), {self._columns} FROM {tables}
            WHERE {selection.where(f"{id} BETWEEN ? AND ?")} GROUP BY {self._columns}"""
        for first, last in stretches(run):
            rest = self._counts[_Kind(run.file)] if has_rest else None
            if rest is not None and fields and selection.wants_all(run):
                stretch = slice(position_of(first), position_of(last) + 1)
                rest.update(_count_codes([field[stretch] for field in fields]))
            elif rest is not None:
                rest.update(_count(run, selection.ids(run, first, last), fields))
            for listed, *kind in db.rows(sql, first, last, *selection.values):
                some = _count(run, selection.masked(run, decode_ids(listed)), fields)
                self._counts[_Kind(run.file, *kind)].update(some)
                if rest is not None:
                    rest.subtract(some)
            yield position_of(last) / run.span

    def _add_tally(self, run: Run) -> None:
        db, selection = self._db, self._selection
        sql = f"SELECT cases, {self._columns} FROM tally q WHERE {selection.where('run = ?')}"
        for cases, *kind in db.rows(sql, run.id, *selection.values):
            self._counts[_Kind(run.file, *kind)][()] += cases
        if not selection.is_queued:
            queued = db.value("SELECT total(cases) FROM tally WHERE run = ?", run.id)
            self._counts[_Kind(run.file)][()] += run.total - int(queued)

    def totals(self, names: Sequence[str]) -> dict[tuple[Any, ...], list[int]]:
        """By their values: the clear, held, invalid and not run. A folded value is None."""
        fields = [(n, at, self._spelled[n]) for at, n in enumerate(self._texts) if n in names]
        totals: dict[tuple[Any, ...], list[int]] = {}
        for kind, counts in self._counts.items():
            for shared, column in self._values_of(kind, names):
                at = _COLUMNS.index(column)
                for codes, cases in self._each(counts):
                    own = {name: texts[codes[place]] for name, place, texts in fields}
                    values = tuple(map((shared | own).__getitem__, names))
                    totals.setdefault(values, [0] * len(_COLUMNS))[at] += cases
        return totals

    def _fold_field(self, runs: Sequence[Run], name: str, most: int) -> None:
        """Before the cases are counted, so that only a few codes are."""
        db, field = self._db, field_of(name) or ""
        if field_sizes.has_more_values(db, runs, field, most + 1):
            sizes = field_sizes.sizes(db, self._selection, runs, field, self._on_progress)
            kept = field_sizes.largest(sizes, most) if len(sizes) > most + 1 else sizes
            self._texts[name] = {text: code for code, text in enumerate(kept)}
            self.folded[name] = len(sizes) - len(kept)

    def _fold(self, name: str, most: int) -> None:
        sizes = {value: sum(counts) for (value,), counts in self.totals([name]).items() if value}
        if len(sizes) > most + 1:
            self._kept[name] = {"", *nlargest(most, sorted(sizes), key=sizes.__getitem__)}
            self.folded[name] = len(sizes) - most

    def _codes(self, run: Run, name: str) -> Ids:
        index, known = FieldIndex(self._db, run, field_of(name) or ""), self._texts[name]
        return index.codes_among(known) if name in self.folded else index.codes(known)

    def _each(self, counts: Counter[_Codes]) -> Iterator[tuple[_Codes, int]]:
        for number, (codes, cases) in enumerate(counts.items(), 1):
            if not number % _VALUES_AT_ONCE:  # so that it can be cancelled
                self._on_progress(Progress("Counting", 0, 1.0))
            if cases:
                yield codes, cases

    def _values_of(self, kind: _Kind, names: Sequence[str]) -> Iterator[tuple[dict[str, Any], str]]:
        """Each combination that these cases count under, with the column that they count in."""
        db = self._db
        pattern = db.cached(patterns.by_id)[kind.pattern] if kind.pattern else patterns.Pattern()
        choices: dict[str, Sequence[str | None]] = {}
        for name in names:
            if name in patterns.VALUES:
                choices[name] = list(dict.fromkeys(patterns.VALUES[name](pattern))) or [""]
            elif name in QUEUE_COLUMNS:
                choices[name] = [_as_text(getattr(kind, name)) or QUEUE_COLUMNS[name][1]]
            elif name == "file":
                choices[name] = [files.labels(db)[kind.file]]
            elif name == "evaluator":
                choices[name] = db.column(
                    "SELECT name FROM evaluators WHERE id = ?", kind.evaluator
                )
            if (kept := self._kept.get(name)) is not None:
                choices[name] = [*{value if value in kept else None for value in choices[name]}]
        is_unchecked = _as_text(kind.cause) in (NOT_RUN, NOTHING_CHECKED)
        for values in product(*choices.values()):
            shared = dict(zip(choices, values, strict=True))
            if CHECK_RESULTS not in names:
                yield shared, "not_run" if is_unchecked else kind.outcome or "clear"
                continue
            for check in pattern.checks:
                if column := _COLUMN_OF_STATUS.get(check.status):
                    yield shared | {CHECK_RESULTS: check.name}, column


def _count(run: Run, ids: Ids, fields: Sequence[Ids]) -> Counter[_Codes]:
    if not fields:
        return Counter({(): len(ids)})
    return _count_codes([map(field.__getitem__, positions(run, ids)) for field in fields])


def _count_codes(columns: Sequence[Iterable[int]]) -> Counter[_Codes]:
    if len(columns) > 1:
        return Counter(zip(*columns, strict=True))
    counted = Counter(columns[0])  # numbers hash more quickly than tuples
    return Counter(dict(zip(zip(counted), counted.values(), strict=True)))


def _as_text(stored: Any) -> str:
    return text(stored) if isinstance(stored, bytes) else stored or ""
