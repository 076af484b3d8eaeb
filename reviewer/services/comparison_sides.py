"""The cases on each side of a comparison: from a workspace, or from a file on disk."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from reviewer.model.comparison import BY_ID, ComparisonRequest, Side
from reviewer.model.errors import RefusedError
from reviewer.model.filters import Filter, Operator
from reviewer.model.progress import ProgressCallback
from reviewer.model.query import Query
from reviewer.model.read_options import Plan, ReadOptions, Source
from reviewer.model.run import Run
from reviewer.pipeline import sources
from reviewer.pipeline.field_hints import shape_of
from reviewer.services import filters, imports
from reviewer.services.user_data import saved_mappings
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import files, pairs, queries
from reviewer.store.encoding import chunks
from reviewer.store.row_ids import run_of

_AT_ONCE = 2000


class SideCases(NamedTuple):
    ws: OpenWorkspace
    label: str
    runs: dict[int, Run]
    rows: Sequence[int]

    def parts(self) -> Iterator[tuple[Run, Sequence[int]]]:
        for some in chunks(self.rows, _AT_ONCE):
            for run, rows in groupby(some, run_of):
                yield self.runs[run], list(rows)

    def tests(self) -> dict[str, int]:
        """Where a log's ids are only positions, the row of each of its tests."""
        found = (pairs.unique_tests(self.ws.db, run) for run in self.runs.values())
        return {test: row for some in found for test, row in some.items()}

    def names(self, field: str, tests: dict[int, str]) -> Iterator[list[str | None]]:
        """Part by part, what each case pairs on."""
        db = self.ws.db
        for run, rows in self.parts():
            if field == BY_ID:
                found = dict(pairs.ids_of(db, rows))
                yield [tests.get(row) or found.get(row) for row in rows]
            else:
                yield list(map(dict(pairs.values_of(db, run, rows, field)).get, rows))


def side_named(ws: OpenWorkspace | None, name: str, reading: ReadOptions) -> Side:
    """A file of the workspace by its path or name, or else one on disk."""
    if ws and (run := _run_named(ws, name)):
        return Side(run.file)
    found, _ = sources.sources_of([name], reading)
    if len(found) != 1:
        raise RefusedError("Compare takes two files, not folders of them.")
    return Side(found[0])


def _run_named(ws: OpenWorkspace, name: str) -> Run | None:
    try:
        return imports.files_named(ws, name)[0]
    except RefusedError:
        return None


def sides_named(
    ws: OpenWorkspace | None,
    names: tuple[str, str],
    reading: ReadOptions,
    field: str | None = None,
    file: str | None = None,
) -> tuple[Side, Side]:
    """Two files, or with `field` two of its values, in one `file` or in the whole workspace."""
    if field is not None:
        if ws is None and file is None:
            raise RefusedError("To compare two values of a field, name a file or a workspace.")
        within = Side() if file is None else side_named(ws, file, reading)
        return Side(within.file, field, names[0]), Side(within.file, field, names[1])
    if file is not None:
        raise RefusedError("Name the field whose two values are to be compared in that file.")
    old, new = (side_named(ws, name, reading) for name in names)
    # One file twice: as the workspace has it, and as it is now.
    return old, side_named(None, names[1], reading) if old == new else new


def read_from_disk(
    scratch: OpenWorkspace,
    ws: OpenWorkspace | None,
    request: ComparisonRequest,
    on_progress: ProgressCallback,
) -> tuple[list[int | None], list[str]]:
    """The id of each side's file, in the workspace that has it, and the warnings of reading."""
    ids: list[int | None] = []
    warnings: dict[str, None] = {}
    for side, other in ((request.old, request.new), (request.new, request.old)):
        source = side.file
        if not isinstance(source, Source):
            ids.append(source)
        elif ids and source == other.file:
            ids.append(ids[0])
        else:
            plan = _plan_for(ws, source, other, request)
            run = _load(scratch, ws, source, request.reading, plan, on_progress)
            report = files.report_of(scratch.db, run.id)
            warnings |= {f"{run.name}: {each}": None for each in report.warnings} if report else {}
            ids.append(run.file)
    return ids, list(warnings)


def _load(
    scratch: OpenWorkspace,
    ws: OpenWorkspace | None,
    source: Source,
    reading: ReadOptions,
    plan: Plan | None,
    on_progress: ProgressCallback,
) -> Run:
    path = sources.lasting_path(source)
    if ws and path == ws.path:  # reading it would also drop SQLite's locks on it
        raise RefusedError(f"{source.name}: this is the workspace itself, not a case file.")
    run = path and files.run_of_path(scratch.db, path)
    if run and run.stamp == sources.stamp_of(path) and (own := files.plan_of(scratch.db, run.id)):
        is_alike = plan is None or (plan.reading, plan.evaluator) == (own.reading, own.evaluator)
        if is_alike and not own.reading.join:
            return run
    report = imports.load(scratch, source, reading, on_progress, parallel=True, plan=plan)
    loaded = files.run_named(scratch.db, report.file)
    if loaded is None:
        raise RefusedError(f"{source.name} has no cases to compare.")
    return loaded


def _plan_for(
    ws: OpenWorkspace | None, source: Source, other: Side, request: ComparisonRequest
) -> Plan | None:
    """That of the other side's file, or else the one that opening this file would take."""
    run = files.current_run(ws.db, other.file) if ws and isinstance(other.file, int) else None
    plan = imports.plan_of(ws.db, run) if ws and run else None
    if plan is None and (ws or request.recalls) and sources.lasting_path(source):
        sample = sources.sample_of(source, request.reading).records
        last = imports.last_of_shape(ws.db, shape_of(sample) or "") if ws else None
        plan = last[1] if last else saved_mappings.recall(sample) if request.recalls else None
    if plan is None:
        return None
    if not (run and run.path and source.path and run.path.suffix == source.path.suffix):
        plan = replace(plan, reading=replace(plan.reading, format=None, encoding=None, sheet=None))
    return replace(plan, within=None)


def cases_of(
    ws: OpenWorkspace, file: int | None, side: Side, on_progress: ProgressCallback
) -> SideCases:
    """Call it inside a snapshot, which keeps it from saving an index."""
    runs = {run.id: run for run in files.shown_runs(ws.db) if file in (None, run.file)}
    if not runs:
        raise RefusedError("That file is not in the workspace." if file else "It has no cases.")
    query, label = Query().where(file=file), files.labels(ws.db).get(file or 0, "")
    if side.field is not None:
        wanted = Filter(side.field, Operator.EQUALS, side.value)
        query = query.narrowed(filters.resolve_filter(ws, wanted, on_progress))
        label = side.value or "(empty)"
    if not (rows := queries.select(ws.db, query, on_progress)):
        raise RefusedError(f"No case has the value “{side.value}” in {side.field}.")
    used = set(map(run_of, rows))
    return SideCases(ws, label, {id: run for id, run in runs.items() if id in used}, rows)
