"""Writing the cases of a query to a file, as they were at one moment."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

from msgspec.structs import replace

from reviewer.model.changes import utc_now
from reviewer.model.errors import RefusedError
from reviewer.model.history import State
from reviewer.model.item import Item
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.progress import Progress, ProgressCallback, no_progress
from reviewer.model.query import Query, View
from reviewer.model.words import count, listed
from reviewer.services.source_exports import SourceFile
from reviewer.services.workspaces import OpenWorkspace
from reviewer.store import case_keys, events, files, items, queries, standing
from reviewer.store.database import Database
from reviewer.store.encoding import chunks
from reviewer.store.review_queue import counts
from reviewer.writers import WRITERS, Heading
from reviewer.writers.atomic import drafting
from reviewer.writers.json_export import VERSION
from reviewer.writers.spreadsheet import case_table
from reviewer.writers.tables import TABLE_WRITERS

SCOPES = ("queue", "open", "all", "gone")
FORMATS = ("json", "jsonl", "csv", "xlsx", "cases", "source", "outputs")
_UNWRITTEN_SHEETS = ("xls", "xlsm", "ods")


class ExportContents(NamedTuple):
    items: int
    open: int
    decided: int
    conflict: int
    decisions_left_out: int

    def __str__(self) -> str:
        states = {"open": self.open, "decided": self.decided, "in conflict": self.conflict}
        parts = ", ".join(f"{cases:,} {state}" for state, cases in states.items() if cases)
        return count(self.items, "case") + (f" ({parts})" if parts else "")


class ExportResult(NamedTuple):
    contents: ExportContents
    left_out: Counter[str]  # cases that the format has no place for, by reason
    paths: list[Path]
    notices: Sequence[str] = ()  # what was not written as it is in the workspace

    def __str__(self) -> str:
        what = str(self.contents)
        where = f" to {listed((path.name for path in self.paths), most=3)}" if self.paths else ""
        if self.left_out:
            what = count(self.contents.items - self.left_out.total(), "case")
            reasons = listed(f"{cases:,} {reason}" for reason, cases in self.left_out.items())
            where += f", without {reasons}"
        others = self.contents.decisions_left_out
        rest = f" It leaves out {count(others, 'decision')} on other cases." if others else ""
        return " ".join([f"Exported {what}{where}.{rest}", *self.notices])


def default_scope(format: str | None) -> str:
    return "all" if format in ("source", "outputs") else "queue"


def format_and_kind(format: str | None, path: Path | None) -> tuple[str, str]:
    """The format, which a name's ending may choose, and the kind of file that it is written as."""
    ending = path.suffix.lower().removeprefix(".") if path else ""
    format = format or (ending if ending in TABLE_WRITERS else "json")
    if format not in FORMATS:
        raise RefusedError(f"There is no format “{format}”. Choose {listed(FORMATS, 'or')}.")
    if ending in _UNWRITTEN_SHEETS:
        raise RefusedError(f"Reviewer does not write .{ending}. For a workbook, end it in .xlsx.")
    kind = (ending or "jsonl") if format == "source" else format
    if format == "source" and kind not in TABLE_WRITERS:
        raise RefusedError("End the name in .xlsx, .csv or .jsonl, to say what the file is to be.")
    if ending and (ending == "xlsx") != (kind == "xlsx"):
        what = (
            "is a workbook, so its name ends" if kind == "xlsx" else "cannot have a name that ends"
        )
        raise RefusedError(f"An export in the format “{format}” {what} in .xlsx.")
    return format, kind


def contents(ws: OpenWorkspace, query: Query, file: int | None = None) -> ExportContents:
    """With a `file`, only its own decisions count as left out."""
    db = ws.db
    with db.reading():
        return _contents(db, queries.select(db, replace(query, sort=None)), file)


def _contents(db: Database, ids: Sequence[int], file: int | None = None) -> ExportContents:
    states, whole = queries.count_states(db, ids), counts(db, file)
    decided, conflict = states[State.DECIDED], states[State.CONFLICT]
    left_out = whole.decided + whole.conflicts + whole.gone_decided - decided - conflict
    return ExportContents(len(ids), states[State.OPEN], decided, conflict, left_out)


def export(
    ws: OpenWorkspace,
    query: Query,
    format: str | None,
    target: Path | BinaryIO,
    parts: int = 1,
    on_progress: ProgressCallback = no_progress,
) -> ExportResult:
    """Without a `format`, the ending of the file decides."""
    db = ws.db
    format, kind = format_and_kind(format, target if isinstance(target, Path) else None)
    query = replace(query, sort=None, descending=False)
    left_out: Counter[str] = Counter()
    notices: list[str] = []
    with db.reading():
        ids = queries.select(db, query)
        whole = _contents(db, ids)
        source = SourceFile(ws, query, ids) if format == "source" else None
        if source:  # decisions on other files do not belong in it
            whole = _contents(db, ids, source.file)

        def write(file: BinaryIO, some: Sequence[int], part: JsonObject | None) -> None:
            if source:
                said = source.write(file, kind, some, on_progress)
            else:
                heading = _heading(db, query, some, _contents(db, some) if part else whole, part)
                cases = _items_with_definitions(db, heading, some, on_progress)
                if format in WRITERS:
                    left_out.update(WRITERS[format](file, heading, cases))
                    return
                said = TABLE_WRITERS[kind](file, case_table(heading, cases))
            notices.extend(f"Part {part['number']}: {each}" if part else each for each in said)

        if not isinstance(target, Path):
            if parts != 1:
                raise RefusedError("An export in parts needs a file name.")
            write(target, ids, None)
            target.flush()  # a full disk must show before anyone is told "exported"
            return ExportResult(whole, left_out, [], notices)
        shares = split(db, ids, parts)
        paths = part_paths(target, parts)
        for path in paths:
            refuse_to_overwrite(ws, path)
        with drafting() as drafts:
            for number, (path, some) in enumerate(zip(paths, shares, strict=True), 1):
                with drafts.of(path) as file:
                    write(file, some, {"number": number, "of": parts} if parts > 1 else None)
    return ExportResult(whole, left_out, paths, notices)


def write_part(
    db: Database,
    query: Query,
    ids: Sequence[int],
    part: JsonObject,
    file: BinaryIO,
    on_progress: ProgressCallback,
) -> None:
    """Some of a query's rows, as a JSON export that a colleague can merge."""
    heading = _heading(db, query, ids, _contents(db, ids), part)
    WRITERS["json"](file, heading, _items_with_definitions(db, heading, ids, on_progress))


def part_paths(path: Path, parts: int) -> list[Path]:
    if parts == 1:
        return [path]
    return [path.with_stem(f"{path.stem}-{n}-of-{parts}") for n in range(1, parts + 1)]


def split(db: Database, ids: Sequence[int], parts: int) -> list[Sequence[int]]:
    """Consecutive parts of equal size. Cases that share a decision go to the same person."""
    if parts == 1:
        return [ids]
    if parts < 1:
        raise RefusedError("An export has at least one part.")
    parts_of_ids = (case_keys.of_rows(db, some).items() for some in chunks(ids, 10_000))
    rows = {id: case.key for some in parts_of_ids for id, case in some}
    order = {key: n for n, key in enumerate(dict.fromkeys(rows.values()))}
    shares: list[list[int]] = [[] for _ in range(parts)]
    for id in ids:
        shares[order[rows[id]] * parts // len(order)].append(id)
    return list(shares)


def _items_with_definitions(
    db: Database, heading: Heading, ids: Sequence[int], on_progress: ProgressCallback
) -> Iterator[Item]:
    """Where versions of a rule share a name, an item says which one holds from there on."""
    versions = Counter(definition["name"] for definition in heading.evaluators)
    stated: dict[str, JsonObject | None] = {}
    for done, (id, item) in enumerate(items.items(db, ids)):
        if done % 1000 == 0:
            on_progress(Progress("Exporting", done, done / len(ids)))
        if versions[item.evaluator] > 1:
            definition = files.definition_of_row(db, id)
            if stated.get(item.evaluator) != definition:
                stated[item.evaluator] = definition
                item = replace(item, definition=definition)
        yield item


def _heading(
    db: Database,
    query: Query,
    ids: Sequence[int],
    included: ExportContents,
    part: JsonObject | None,
) -> Heading:
    runs = queries.runs_of(db, query)
    used = {id for run in runs for id in run.evaluators}
    filters = replace(query, view=View.ALL).to_json()
    labels = files.labels(db)  # a file's id means nothing elsewhere
    if "file" in filters:
        filters["file"] = labels.get(filters["file"], filters["file"])
    for each in filters.get("filters", ()):
        if each["name"] == "file":
            each["value"] = labels.get(each["value"], each["value"])
    scope = query.view.value
    if scope not in SCOPES:
        scope, filters["view"] = "queue", scope
    definitions = [definition for id, definition in files.definitions(db).items() if id in used]
    fields = files.field_names(db, used)
    return Heading(
        VERSION if events.has_comments(db, ids) else 1,
        utc_now(),
        db.path.name,
        scope,
        filters or None,
        part,
        included._asdict(),
        definitions,
        fields,
        [each.to_json() for each in standing.in_force(db)],
    )


def refuse_to_overwrite(ws: OpenWorkspace, path: Path) -> None:
    """An export never replaces a source file or a workspace."""
    db = ws.db
    real = Path(os.path.realpath(path))
    if any(_is_same(real, source) for source in files.source_paths(db)):
        raise RefusedError(f"{path} is a source of these cases, and is never written over.")
    # Compare our own file by name: opening and closing it would drop SQLite's locks.
    is_ours = _is_same(real, db.path) or str(real).startswith(f"{db.path}-")
    if is_ours or real.suffix.lower() == ".review" or is_database(real):
        raise RefusedError(f"{path} is the name of a workspace, and is never written over.")


def _is_same(one: Path, other: Path) -> bool:
    try:
        return one == other or one.samefile(other)
    except OSError:
        return False


def is_database(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(16) == b"SQLite format 3\0"
    except OSError:
        return False
