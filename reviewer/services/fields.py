"""The fields of a workspace's records: which there are, and their values for some rows."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reviewer.evaluators import rebuild
from reviewer.model import fields
from reviewer.model.fields import ABSENT, key_for, quoted
from reviewer.model.filters import sort_key
from reviewer.model.jsonvalue import as_text
from reviewer.model.record import Record, Shape
from reviewer.model.run import Run
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import files, items, records
from reviewer.store.database import Database
from reviewer.store.field_reader import FieldReader
from reviewer.store.row_ids import position_of, row_id, run_of

SMALL_SPREADSHEET_COLUMNS = 12
_SAMPLED_RECORDS, _SAMPLED_BYTES, _SAMPLED_PLACES = 1000, 2 << 20, 8
_MOST_FIELDS = 2000  # an object that is keyed by id would give one for each record
_SHOWN_CHARACTERS = 400
_COMMON_VALUES = 50
_FILES_WITH_COLUMNS = 24  # the latest, so that a folder of thousands opens as quickly


class FieldInfo(NamedTuple):
    """What a sample of the records says of a field."""

    path: str
    example: str
    filled: int  # how many sampled records have a value
    distinct: int
    common: list[str]  # its most frequent values

    @property
    def suits_a_facet(self) -> bool:
        """Whether its values are short and repeat, so that their counts say something."""
        return 1 < self.distinct <= min(50, self.filled // 2) and len(self.example) <= 80


def list_fields(ws: OpenWorkspace, file: int | None = None) -> list[FieldInfo]:
    """In the order of the records. It reads a sample; a field outside that can still be used."""
    if file is None:
        return ws.db.cached(_all_fields)
    return _fields_in(ws.db, [run for run in files.live_runs(ws.db) if run.file == file])


def _all_fields(db: Database) -> list[FieldInfo]:
    return _fields_in(db, [*files.shown_runs(db), *files.gone_runs(db)])


def _fields_in(db: Database, runs: Sequence[Run]) -> list[FieldInfo]:
    values: dict[str, list[str]] = {}
    for run in runs:
        plan = files.plan_of(db, run.id)
        for record in _sample(db, run, len(runs)):
            for path, value in FieldReader.all_of(record, plan).items():
                if path in values or len(values) < _MOST_FIELDS:
                    values.setdefault(path, []).append(_shown(value))
    filled = {path: list(filter(None, texts)) for path, texts in values.items()}
    return [
        FieldInfo(path, next(iter(texts), ""), len(texts), len(set(texts)), _common(texts))
        for path, texts in filled.items()
    ]


def _common(texts: Sequence[str]) -> list[str]:
    whole = Counter(text for text in texts if len(text) < _SHOWN_CHARACTERS)
    return sorted((text for text, _ in whole.most_common(_COMMON_VALUES)), key=sort_key)


def _sample(db: Database, run: Run, among: int) -> Iterator[Record]:
    """Records from several places of a run, within its share of the whole sample."""
    wanted = max(1, _SAMPLED_RECORDS // among)
    places = 1 if run.span <= wanted or run.total < run.span else min(_SAMPLED_PLACES, wanted)
    for place in range(places):
        first = row_id(run.records, 1 + place * run.span // places)
        left, bytes_left = wanted // places, _SAMPLED_BYTES // among // places
        blocks = records.between(db, first, row_id(run.records, run.span))
        for record in (record for _, some in blocks for record in some if record):
            yield record
            left, bytes_left = left - 1, bytes_left - len(record.raw)
            if left <= 0 or bytes_left <= 0:
                break


def own_columns(ws: OpenWorkspace, file: int | None = None) -> list[str]:
    """The columns to show unasked: those of small spreadsheets that are not already the case."""
    db = ws.db
    columns: dict[str, None] = {}
    runs = [run for run in files.shown_runs(db) if file in (None, run.file)]
    for run in runs[-_FILES_WITH_COLUMNS:]:
        sample = _sample(db, run, _SAMPLED_RECORDS // _SAMPLED_PLACES)
        row = next((r.value for r in sample if r.shape is Shape.ROW and r.value), None)
        headers = tuple(fields.own_columns(row or {}))
        if 0 < len(headers) <= SMALL_SPREADSHEET_COLUMNS:
            plan = files.plan_of(db, run.id)
            paths = plan.reading.paths if plan else {}
            inputs = list(files.field_names(db, run.evaluators))
            if plan and plan.evaluator.get("options") and not plan.per_record:
                # What a rule only compares with, such as a ticket, is still worth sorting by.
                inputs = [each.name for each in rebuild(plan.evaluator).fields if each.is_text]
            read = [paths.get(name, name) for name in ("id", "expected", "evaluator", *inputs)]
            used = {key_for(path, headers) for path in read}
            if plan is None:
                used |= _repeating_inputs(db, run, headers)
            columns |= {h: None for h in headers if h not in used and quoted(h) not in read}
    return list(columns)[:SMALL_SPREADSHEET_COLUMNS]


def _repeating_inputs(db: Database, run: Run, headers: Sequence[str]) -> set[str]:
    """An export does not say which columns were read, but their cells are its cases' inputs."""
    some = [item for _, item in items.items(db, items.spread_rows(db, [run], _SAMPLED_PLACES))]
    repeating = set(headers) if some else set()
    for item in some:
        read = [value for value in (item.id, *item.input.values()) if value is not None]
        repeating &= {header for header, cell in (item.columns or {}).items() if cell in read}
    return repeating


def field_values(
    ws: OpenWorkspace,
    rows: Sequence[int],
    paths: Sequence[str],
    most: int | None = _SHOWN_CHARACTERS,
) -> dict[int, list[str]]:
    """The start of each field's text, for the rows in view. It needs no index."""
    db, found = ws.db, {}
    by_run = defaultdict(list)
    for row in rows:
        by_run[run_of(row)].append(row)
    with db.reading():
        for run in files.all_runs(db):
            if own := {row_id(run.records, position_of(row)): row for row in by_run[run.id]}:
                stored = records.read(db, own, parse=True)
                columns = [FieldReader(db, run, path).of(list(stored.values())) for path in paths]
                for at, id in enumerate(stored):
                    found[own[id]] = [_shown(column[at], most) for column in columns]
    return found


def file_labels(ws: OpenWorkspace) -> dict[int, str]:
    """By file id, a name that tells the file from the workspace's others."""
    return files.labels(ws.db)


def _shown(value: object, most: int | None = _SHOWN_CHARACTERS) -> str:
    return "" if value is ABSENT or value is None else as_text(value)[:most]
