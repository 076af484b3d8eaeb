"""A summary as a file: a report to send, or its tables for a spreadsheet."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import BinaryIO

from reviewer.model.changes import utc_now
from reviewer.model.errors import RefusedError
from reviewer.model.filter_text import describe_filters, name_title
from reviewer.model.filters import Filter, Operator, field_of
from reviewer.model.item import Item
from reviewer.model.jsonvalue import Json, dumps
from reviewer.model.progress import ProgressCallback, no_progress
from reviewer.model.query import Query
from reviewer.model.summary import NO_CAUSES, Summary, SummaryRow, SummaryTable
from reviewer.model.words import listed
from reviewer.services import audits, browse, counts, exports, summary
from reviewer.services.workspaces import SUFFIX, OpenWorkspace
from reviewer.store import files, queries
from reviewer.writers.atomic import replacing
from reviewer.writers.report import (
    CauseExamples,
    ReportContents,
    Rule,
    Section,
    Source,
    write_report,
)
from reviewer.writers.tables import TABLE_WRITERS, Table, write_workbook

FORMATS = ("html", "xlsx", "csv", "jsonl")
_EXAMPLES_OF_A_CAUSE, _CANDIDATES, _MOST_CAUSES = 3, 40, 100
_DIGITS = 4
_ABOUT_AUDITS = (
    "Each sample was drawn at random, and speaks only for the cases that it was drawn from, "
    "whatever the rest of this report shows. The bound is Clopper and Pearson’s, one-sided."
)


def format_for(format: str | None, path: Path | None, default: str = "html") -> str:
    """Without a format, the ending of the file decides."""
    ending = path.suffix.lower().removeprefix(".") if path else ""
    ending = "html" if ending == "htm" else ending
    if format is None and ending and ending not in FORMATS:
        endings = listed([f".{each}" for each in FORMATS], "or")
        raise RefusedError(f"{path}: end the name in {endings}, to say what the file is to be.")
    format = format or ending or default
    if format not in (*FORMATS, default):
        raise RefusedError(f"There is no format “{format}”. Choose {listed(FORMATS, 'or')}.")
    if ending in FORMATS and ending != format:
        raise RefusedError(f"{path}: the format “{format}” cannot have a name that ends so.")
    return format


def export(
    ws: OpenWorkspace,
    query: Query,
    by: Sequence[str],
    format: str | None,
    target: Path | BinaryIO,
    examples: bool = True,
    on_progress: ProgressCallback = no_progress,
) -> list[str]:
    """`by` is as a person types it. Returns sentences on what was not written as it is."""
    if not isinstance(target, Path):
        notices = _write(ws, query, by, format_for(format, None), target, examples, on_progress)
        target.flush()
        return notices
    format = format_for(format, target)
    with replacing_file(ws, target) as file:
        return _write(ws, query, by, format, file, examples, on_progress)


def replacing_file(ws: OpenWorkspace, path: Path) -> AbstractContextManager[BinaryIO]:
    exports.refuse_to_overwrite(ws, path)
    return replacing(path)


def _write(
    ws: OpenWorkspace,
    query: Query,
    by: Sequence[str],
    format: str,
    file: BinaryIO,
    examples: bool,
    on_progress: ProgressCallback,
) -> list[str]:
    if format != "html" and not examples:
        raise RefusedError("Only a report has examples to leave out. Tables hold every value.")
    names = summary.resolve_names(ws, by, on_progress)
    if format == "html":
        names = names or summary.default_names(ws, query)
    queries.index_fields(ws.db, query, names, on_progress)
    with ws.snapshot():
        if format == "html":
            found = summary.summarise(ws, query, names, on_progress, hides_text=not examples)
            write_report(file, _contents(ws, found, examples, on_progress))
            return []
        rows = summary.count_rows(ws, query, by, on_progress)
        if format == "jsonl":
            file.writelines(dumps(row.to_json()) + b"\n" for row in rows)
            return []
        table = _count_table("Summary", by or ["file"], rows)
        if format == "csv":
            return TABLE_WRITERS[format](file, table)
        counted = summary.count_rows(ws, query, ["cause"], on_progress)
        causes = [row for row in counted if (row.by["cause"] or "") not in NO_CAUSES]
        review = summary.summarise(ws, query, ["file"], on_progress).review
        titles = summary.value_titles(ws)
        titled = [
            [titles.get(("cause", r.by["cause"] or "")), r.by["cause"], r.cases] for r in causes
        ]
        sheets = table, Table("Causes", ["Cause", "Code", "Cases"], titled), _review_table(review)
        return write_workbook(file, *sheets)


def _count_table(title: str, by: Sequence[str], rows: Sequence[SummaryRow]) -> Table:
    def cells(row: SummaryRow) -> list[Json]:
        shares = (row.rate, *(row.interval or (None, None)))
        rounded = [each and round(each, _DIGITS) for each in shares]
        return [
            *row.by.values(),
            *(row.cases, row.clear, row.held, row.invalid, row.not_run),
            *(int(each) if each in (0, 1) else each for each in rounded),
        ]

    counted = "cases", "clear", "held", "invalid", "not_run", "rate", "low", "high"
    return Table(title, [*(field_of(name) or name for name in by), *counted], map(cells, rows))


def _review_table(review: SummaryTable) -> Table:
    rows: list[list[Json]] = [
        [
            *map(str, row[: review.labels]),
            *(sum(each.number for each in cell.figures) for cell in row[review.labels :]),
        ]
        for row in review.rows
    ]
    return Table(review.title, review.headings, rows)


def _contents(
    ws: OpenWorkspace, found: Summary, examples: bool, on_progress: ProgressCallback
) -> ReportContents:
    db, runs = ws.db, queries.runs_of(ws.db, found.query)
    labels = files.labels(db)
    used = browse.stored_evaluators(ws, {id for run in runs for id in run.evaluators})
    names = {id: definition["name"] for id, definition in files.definitions(db).items()}
    sources = []
    for run in runs:
        report = files.report_of(db, run.id)
        evaluators = listed(used[id].title if id in used else names[id] for id in run.evaluators)
        kind = report.format if report else "merged exports"
        kind += ", a run that did not finish" * bool(report and report.is_unfinished)
        if (plan := files.plan_of(db, run.id)) and plan.reading.join:
            kind += f", joined with {Path(plan.reading.join).name}"
        left_out = report.left_out if report else 0
        sources.append(Source(labels[run.file], kind, run.total, left_out, evaluators))
    audited = audits.paragraphs(ws, may_quote=examples)
    # A workspace that is called after one of its files would misname a report on the others.
    stems = {Path(run.name).stem for run in files.shown_runs(db)}
    is_named = ws.path.suffix == SUFFIX and ws.path.stem not in stems
    return ReportContents(
        ws.path.stem if is_named else listed((each.name for each in sources), most=3),
        utc_now(),
        list(_filter_words(ws, found.query, examples)),
        found,
        [Rule(each.title, each.rule, each.caveat) for each in used.values()],
        sources,
        list(_examples(ws, found.query, on_progress)) if examples else None,
        [Section("Audits", [*audited, _ABOUT_AUDITS])] if audited else [],
    )


def _filter_words(ws: OpenWorkspace, query: Query, may_quote: bool) -> Iterator[str]:
    for words, some in describe_filters(query.filters, summary.value_titles(ws)):
        is_hidden = not may_quote and summary.may_quote_cases(ws, some[0].name)
        yield f"A filter on {name_title(some[0].name)}" if is_hidden else words
    if query.search:
        yield f"Search: “{query.search}”" if may_quote else "A search"


def _examples(
    ws: OpenWorkspace, query: Query, on_progress: ProgressCallback
) -> Iterator[CauseExamples]:
    """For each cause, cases from all over its list: of other groups and files where it has them."""
    counted = counts.count_by(ws, query, ["cause"], on_progress)
    causes = [row for row in counted if row.values[0] not in NO_CAUSES]
    for row in causes[:_MOST_CAUSES]:
        own = query.narrowed(Filter("cause", Operator.EQUALS, row.values[0]))
        ids = browse.select_rows(ws, own)
        items = list(browse.items_at(ws, ids[:: -(-len(ids) // _CANDIDATES)], on_progress))
        yield CauseExamples(items[0].reason_title, row.cases, _most_varied(items))


def _most_varied(items: Sequence[Item]) -> list[Item]:
    def traits(item: Item) -> set[object]:
        return {("group", item.cause and item.cause.group), ("file", item.source.file)}

    left, chosen, seen = list(items), list[Item](), set[object]()
    while left and len(chosen) < _EXAMPLES_OF_A_CAUSE:
        chosen.append(max(left, key=lambda item: len(traits(item) - seen)))
        left.remove(chosen[-1])
        seen |= traits(chosen[-1])
    return chosen
