"""Handing a file back: its own records, each with what the review made of it."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import BinaryIO, NamedTuple

from reviewer.model.errors import RefusedError
from reviewer.model.item import Item
from reviewer.model.progress import Progress, ProgressCallback, in_parts, stages
from reviewer.model.query import Query, View
from reviewer.model.read_options import ReadOptions
from reviewer.model.record import Record, Shape
from reviewer.model.run import Run
from reviewer.model.words import count, listed
from reviewer.services import browse
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import files, items, queries, records
from reviewer.store.database import Database
from reviewer.store.encoding import chunks
from reviewer.store.row_ids import position_of, row_id, run_of
from reviewer.writers.source_table import SourceColumns
from reviewer.writers.tables import TABLE_WRITERS, Table

_RECORDS_AT_ONCE = 256


class ReturnableFile(NamedTuple):
    file: int
    label: str
    table_suffix: str | None  # the ending that suits it, if it is a table


class SourceFile:
    """The one file that some cases come from."""

    def __init__(self, ws: OpenWorkspace, query: Query, ids: Sequence[int]) -> None:
        self._ws, db = ws, ws.db
        runs, used = queries.runs_of(db, query), set(map(run_of, ids))
        if query.view is View.GONE or len({run.file for run in runs}) > 1:
            runs = [run for run in runs if run.id in used] or runs
        self._runs = {run.id: run for run in runs}
        labels = sorted({f"“{files.labels(db)[run.file]}”" for run in runs})
        if len(labels) != 1:
            choices = f" Choose {listed(labels, 'or')} with --filter file=NAME." * bool(labels)
            raise RefusedError(
                f"The format “source” hands back one file, and these cases are from "
                f"{count(len(labels), 'file')}.{choices}"
            )
        if runs[0].merged:
            raise RefusedError(
                f"{runs[0].name} came from an export, which has results but not the whole file. "
                "Open the file itself to hand it back, or export its cases as xlsx."
            )
        plan = files.plan_of(db, runs[-1].id)
        self._reading = plan.reading if plan else ReadOptions()
        self._report = files.report_of(db, runs[-1].id)
        self._name, self.file = runs[-1].name, runs[-1].file

    def write(
        self, file: BinaryIO, kind: str, ids: Sequence[int], on_progress: ProgressCallback
    ) -> list[str]:
        """Returns what its reader should know of how it differs from the file."""
        reading, writing = stages(on_progress, 1, 6, doing="Exporting")
        columns = SourceColumns(self._records(reading), self._reading)
        used = {id for run in self._runs.values() for id in run.evaluators}
        main = {e.name: e.main_field for e in browse.stored_evaluators(self._ws, used).values()}
        title = (self._report and self._report.sheet) or PurePath(self._name).stem
        rows = columns.rows(self._cases(ids, writing), main.get, for_workbook=kind == "xlsx")
        notices = TABLE_WRITERS[kind](file, Table(title, columns.names, rows))
        if self._reading.each:
            notices.append(f"Each element of “{self._reading.each}” has a row of its own.")
        if self._report and (left_out := self._report.left_out):
            notices.append(f"It lacks {count(left_out, 'record')} that the reading left out.")
        return columns.notices() + notices

    def _records(self, on_progress: ProgressCallback) -> Iterator[Record]:
        """All of them, so that every part and every choice of cases has the same columns."""
        for run in self._runs.values():
            for done, record in enumerate(records.of_run(self._ws.db, run)):
                if done % 2000 == 0:
                    on_progress(Progress("", done, done / run.span))
                yield record

    def _cases(
        self, ids: Sequence[int], on_progress: ProgressCallback
    ) -> Iterator[tuple[Record, Item]]:
        db = self._ws.db
        for part in in_parts(ids, on_progress):
            for some in chunks(part, _RECORDS_AT_ONCE):
                places = {
                    id: row_id(self._runs[run_of(id)].records, position_of(id)) for id in some
                }
                stored = records.read(db, places.values(), parse=True)
                yield from ((stored[places[id]], item) for id, item in items.items(db, some))


def returnable_files(ws: OpenWorkspace) -> list[ReturnableFile]:
    db, labels = ws.db, files.labels(ws.db)
    runs = [run for run in files.shown_runs(db) if not run.merged]
    return [ReturnableFile(run.file, labels[run.file], _table_suffix(db, run)) for run in runs]


def _table_suffix(db: Database, run: Run) -> str | None:
    first = row_id(run.records, 1)
    some = records.read(db, range(first, first + min(run.span, 5)), parse=False).values()
    suffix = PurePath(run.name).suffix.lower()
    if suffix in (".csv", ".tsv"):
        return ".csv"
    is_sheet = suffix in (".xlsx", ".xlsm", ".xls", ".ods")
    return ".xlsx" if is_sheet or any(record.shape is Shape.ROW for record in some) else None
