"""From counts to a summary's tables, in which each figure has the query that lists its cases."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from reviewer.model.display import one_line
from reviewer.model.filter_text import EMPTY, ValueTitles, name_title
from reviewer.model.filters import Filter, Operator, field_of, sort_key
from reviewer.model.history import Origin, State, Verdict
from reviewer.model.query import Query
from reviewer.model.statistics import wilson_interval
from reviewer.model.summary import (
    NO_CAUSES,
    Bar,
    Cell,
    Figure,
    SummaryRow,
    SummaryTable,
    Word,
    percent,
)
from reviewer.store.counting import CHECK_RESULTS, CaseCounter

CHECK = "check"
Values: TypeAlias = dict[str, str | None]  # by name; None stands for all that were folded

# A clear rate says nothing under these names, so their cases are shown as a share.
# Each has its words for the cases without a value.
_SHARED_OUT = {
    "cause": "No cause",
    "group": "No group",
    "outcome": "",
    "state": "Not queued",
    "verdict": "No verdict",
    "reviewer": "Nobody",
    "origin": "None",
}
_TITLES: dict[tuple[str, str | int], str] = {
    **{("verdict", verdict.value): verdict.past for verdict in Verdict},
    ("origin", Origin.SINGLE): "One by one",
    ("origin", Origin.BULK): "In bulk",
    ("origin", Origin.STANDING): "Standing decision",
}
_DASH = Cell([Word("–", is_muted=True)])
_LONGEST_TITLE = 80


class SummaryTables:
    def __init__(
        self,
        query: Query,
        counter: CaseCounter,
        titles: ValueTitles,
        files: Mapping[int, str],
        hidden: Sequence[str],
    ) -> None:
        """`hidden` names get numbers."""
        self._query, self._counter, self._hidden = query, counter, hidden
        self._titles = {**_TITLES, **titles}
        self._files = {label: file for file, label in files.items()}
        self._totals: dict[tuple[str, ...], dict[tuple[str | None, ...], list[int]]] = {}

    def headline(self) -> list[Cell]:
        figures = self._figures({})
        clear, checked = figures["clear"], figures["checked"]
        first = [_number(clear), Word("of"), _number(checked), Word("clear")]
        rest = [figures[name] for name in ("held", "invalid", "not run", "decided")]
        rest += [figures["cases"]] * bool(figures["not run"].number)
        return [
            Cell(first, [clear, checked]),
            *(Cell([Word(str(each), each)], [each]) for each in rest if each.number),
        ]

    def main(self, by: Sequence[str]) -> SummaryTable:
        down, across = (by[:-1], by[-1]) if len(by) > 1 else (by, None)
        rows, columns = self._ordered(down), self._ordered([across]) if across else []
        counted = [self._figures(row) for row in rows]
        is_of_checks = CHECK in down
        is_share = not is_of_checks and not _SHARED_OUT.keys().isdisjoint(down)
        further = {"held": "Failed" if is_of_checks else "Held", "invalid": "Invalid"}
        further |= {"not run": "Not run", "decided": "Decided"}
        telling = [each for each in counted if each["checked"].number or not is_of_checks]
        shown = [name for name in further if any(each[name].number for each in telling)]
        rate = "Passed" if is_of_checks else "Share" if is_share else "Clear"
        sizes = [] if is_of_checks else ["cases"]
        totals = [*map(str.capitalize, sizes), f"{rate}, with 95% interval"]
        totals += [further[name] for name in shown]
        whole = self._figures({})["cases"]
        cells = [
            [
                *(self._label(name, row[name], figures["cases"]) for name in down),
                *(_count(figures[name]) for name in sizes),
                _share(figures["cases"], whole, bar=True) if is_share else _rate(figures, bar=True),
                *(_count(figures[name]) for name in shown),
                *(self._crossing(row, column) for column in columns),
            ]
            for row, figures in zip(rows, counted, strict=True)
        ]
        headings = [*map(_heading, down), *totals]
        headings += [self._title(*next(iter(column.items()))) for column in columns]
        title = f"By {' and '.join(field_of(name) or name for name in by)}"
        return SummaryTable(
            one_line(title, 200), headings, cells, len(down), len(totals), _note(down, across)
        )

    def causes(self) -> SummaryTable:
        rows = [row for row in self._ordered(["cause"]) if row["cause"] not in NO_CAUSES]
        counted = [self._figures(row) for row in rows]
        largest = max((each["cases"].number for each in counted), default=1)
        names = ["decided"] * any(each["decided"].number for each in counted)
        cells = [
            [
                self._label("cause", row["cause"], each["cases"]),
                _count(each["cases"])._replace(bar=Bar(each["cases"].number / largest)),
                *(_count(each[name]) for name in names),
            ]
            for row, each in zip(rows, counted, strict=True)
        ]
        return SummaryTable("Causes", ["Cause", "Cases", *map(str.capitalize, names)], cells)

    def review(self, decided: CaseCounter | None) -> SummaryTable:
        """The verdicts in force, by person and origin."""
        totals = decided.totals(["reviewer", "origin", "verdict"]) if decided else {}
        rows = []
        for person, origin in sorted({values[:2] for values in totals}):
            who: Values = {"reviewer": person, "origin": origin, "state": State.DECIDED}
            figures = []
            for verdict in Verdict:
                cases = sum(totals.get((person, origin, verdict), ()))
                query = self._narrowed(who | {"verdict": verdict.value})
                figures.append(Figure(cases, verdict.past.lower(), query, cases))
            cases = sum(each.number for each in figures)
            whole = Figure(cases, "decided", self._narrowed(who), cases)
            how = self._title("origin", origin) if origin else "Not recorded"
            labels = self._label("reviewer", person, whole), Cell([Word(how)], [whole])
            rows.append([*labels, *map(_count, figures)])
        return SummaryTable("Review", ["By", "How", *(each.past for each in Verdict)], rows, 2)

    def _crossing(self, row: Values, column: Values) -> Cell:
        both = row | column
        if not self._row(both).cases:
            return _DASH
        figures = self._figures(both)
        if CHECK in both or _SHARED_OUT.keys().isdisjoint(both):
            return _rate(figures)
        # The share is of the side that is a kind of case, such as a file, and not of a cause.
        whole = column if _SHARED_OUT.keys().isdisjoint(column) else row
        cell = _share(figures["cases"], self._figures(whole)["cases"])
        is_none = any(both[name] == "" for name in both.keys() & _SHARED_OUT.keys())
        return cell._replace(shade=0) if is_none else cell

    def _figures(self, values: Values) -> dict[str, Figure]:
        row, rest = self._row(values), {n: v for n, v in values.items() if n != CHECK}
        if CHECK in values:
            return self._check_figures(row, rest, values[CHECK])

        def figure(cases: int, words: str, **more: str) -> Figure:
            query = self._narrowed(values).narrowed(*map(_equals, more, more.values()))
            return Figure(cases, words, query, cases)

        checked = {"checked": "true"} if row.not_run else {}
        is_other_state = values.get("state", State.DECIDED) != State.DECIDED
        decided = 0 if is_other_state else self._row(values | {"state": State.DECIDED}).cases
        return {
            "cases": figure(row.cases, "in all"),
            "checked": figure(row.checked, "checked", **checked),
            "clear": figure(row.clear, "clear", outcome="clear"),
            "held": figure(row.held, "held", outcome="held", **checked),
            "invalid": figure(row.invalid, "invalid", outcome="invalid"),
            "not run": figure(row.not_run, "not run", checked="false"),
            "decided": figure(decided, "decided", state=State.DECIDED.value),
        }

    def _check_figures(self, row: SummaryRow, rest: Values, check: str | None) -> dict[str, Figure]:
        def figure(results: int, words: str, name: str) -> Figure:
            cases = sum(self._counts(rest | {name: check}))
            return Figure(results, words, self._narrowed(rest | {name: check}), cases)

        ran = figure(row.checked, "checked", "ran")
        return {
            "cases": ran if row.checked else figure(row.not_run, "not run", "not-run"),
            "checked": ran,
            "clear": figure(row.clear, "passed", "passed"),
            "held": figure(row.held, "failed", CHECK),
            "not run": figure(row.not_run, "not run", "not-run"),
            **dict.fromkeys(("invalid", "decided"), Figure(0, "", self._query, 0)),
        }

    def _row(self, values: Values) -> SummaryRow:
        return SummaryRow({}, *self._counts({_counted_as(n): v for n, v in values.items()}))

    def _counts(self, values: Values) -> list[int]:
        return self._by(*values).get(tuple(values.values()), [])

    def _by(self, *names: str) -> dict[tuple[str | None, ...], list[int]]:
        if names not in self._totals:
            self._totals[names] = self._counter.totals(names)
        return self._totals[names]

    def _ordered(self, names: Sequence[str]) -> list[Values]:
        """The combinations that some case has."""
        places = [{value: at for at, value in enumerate(self._values(name))} for name in names]
        found = sorted(
            self._by(*map(_counted_as, names)),
            key=lambda values: [each[value] for each, value in zip(places, values, strict=True)],
        )
        return [dict(zip(names, values, strict=True)) for values in found]

    def _values(self, name: str) -> list[str | None]:
        """Kinds of case in their own order, and the rest largest first. Other and none end it."""
        sizes = {value: sum(counts) for (value,), counts in self._by(_counted_as(name)).items()}
        named = [value for value in sizes if value]
        if name == "file":
            named.sort(key=self._files.__getitem__)
        elif name == CHECK:
            ruled = {v: at for at, (n, v) in enumerate(self._titles) if n == CHECK}
            named.sort(key=lambda check: (ruled.get(check, len(ruled)), sort_key(check)))
            named.sort(key=lambda check: not self._row({CHECK: check}).checked)
        else:
            named.sort(key=lambda value: (sort_key(value), value))
            if name in _SHARED_OUT or self._counter.folded.get(name):
                named.sort(key=sizes.__getitem__, reverse=True)
        return [*named, *(value for value in (None, "") if value in sizes)]

    def _narrowed(self, values: Values) -> Query:
        filters = []
        for name, value in values.items():
            kept = [value] if value is not None else [v for (v,) in self._by(name) if v is not None]
            operator = Operator.DIFFERS if value is None else Operator.EQUALS
            stored = (self._files[each] if name == "file" else str(each) for each in kept)
            filters += [Filter(name, operator, each) for each in stored]
        return self._query.narrowed(*filters)

    def _title(self, name: str, value: str | None) -> str:
        if value is None:
            return f"Other ({self._counter.folded[name]:,} values)"
        if not value:
            return _SHARED_OUT.get(name) or EMPTY
        if name in self._hidden:
            return f"{'Value' if field_of(name) else 'Group'} {self._values(name).index(value) + 1}"
        return one_line(self._titles.get((name, value), value), _LONGEST_TITLE)

    def _label(self, name: str, value: str | None, cases: Figure) -> Cell:
        return Cell([Word(self._title(name, value), is_muted=not value)], [cases])


def _counted_as(name: str) -> str:
    return CHECK_RESULTS if name == CHECK else name


def _equals(name: str, value: str) -> Filter:
    return Filter(name, Operator.EQUALS, value)


def _heading(name: str) -> str:
    return "Check" if name == CHECK else one_line(name_title(name), _LONGEST_TITLE)


def _note(down: Sequence[str], across: str | None) -> str:
    """What the cells under the name across mean."""
    if across is None:
        return ""
    if CHECK in (*down, across):
        what = "the results that passed"
    elif _SHARED_OUT.keys().isdisjoint([*down, across]):
        what = "the cases that are clear"
    else:
        what = f"a share of the {'row' if across in _SHARED_OUT else 'column'}’s cases"
    return f"Under each {_heading(across).lower()}: {what}, with the 95% interval."


def _number(figure: Figure, *, is_muted: bool = False) -> Word:
    return Word(f"{figure.number:,}", figure if figure.number else None, is_muted)


def _count(figure: Figure) -> Cell:
    return Cell([_number(figure, is_muted=not figure.number)], [figure] * bool(figure.number))


def _rate(figures: Mapping[str, Figure], *, bar: bool = False) -> Cell:
    clear, checked = figures["clear"], figures["checked"]
    behind = [figures[name] for name in ("held", "invalid", "clear", "checked", "not run")]
    behind = [each for each in behind if each.number]
    if not checked.number:
        not_run = figures["not run"]
        return Cell([Word(f"{not_run.number:,} not run", not_run, is_muted=True)], behind)
    rate, words, interval = _proportion(clear, checked)
    if bar:
        return Cell(words, behind, Bar(rate, interval, is_rate=True))
    return Cell(words, behind, shade=1 - rate)


def _share(part: Figure, whole: Figure, *, bar: bool = False) -> Cell:
    share, words, interval = _proportion(part, whole)
    return Cell(words, [part], Bar(share, interval)) if bar else Cell(words, [part], shade=share)


def _proportion(part: Figure, whole: Figure) -> tuple[float, list[Word], tuple[float, float]]:
    share, interval = part.number / whole.number, wilson_interval(part.number, whole.number)
    low, high = (percent(each, whole.number) for each in interval)
    words = [
        Word(f"{percent(share, whole.number)}%"),
        *(_number(part, is_muted=True), Word("of", is_muted=True), _number(whole, is_muted=True)),
        Word(f"({low}–{high})", is_muted=True),
    ]
    return share, words, interval
