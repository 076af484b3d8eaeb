"""Reading exports and backups, which come from elsewhere and so are checked throughout."""

import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from reviewer.evaluators import BUILT_IN, rebuild
from reviewer.model.case import Case
from reviewer.model.display import one_line
from reviewer.model.errors import ReviewerError, StorageError, UnusableFileError
from reviewer.model.history import Action, Comment, Decision, Event, Verdict
from reviewer.model.jsonvalue import Json, JsonObject, dumps, dumps_text, loads_own
from reviewer.model.progress import Progress, ProgressCallback, no_progress
from reviewer.model.read_options import ReadOptions, Source
from reviewer.model.record import Record, Shape
from reviewer.model.result import Cause, CheckResult, CheckStatus, Finding, Outcome, Result
from reviewer.readers.content import Content
from reviewer.readers.json_stream import BrokenJsonError, JsonStream
from reviewer.services.export_edits import ContradictionError, check_item
from reviewer.writers.json_export import FORMAT, VERSION

_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_CSV_HEADER = re.compile(rb'"?case"?[,;\t]"?id\b')
_Number = Annotated[int, Meta(ge=1, lt=1 << 39)]
_Name = Annotated[str, Meta(pattern=r"^[^\x00-\x1f\ud800-\udfff]+$")]


class _Source(Struct):
    file: str
    line: Annotated[int, Meta(ge=0, lt=1 << 60)] | None
    record: Annotated[int, Meta(ge=1, lt=1 << 31)]


class _Fix(Struct):
    input: dict[str, Any]
    expected: Any
    output: Any
    outcome: Outcome
    cause: Cause | None


class _Definition(Struct):
    name: _Name
    version: Any
    options: dict[str, Any]


class _Check(Struct):
    name: str
    result: CheckStatus
    title: str | None = None


class _Review(Struct):
    """The keys of an `Item` that follow from its history."""

    decision: Decision | None = None
    conflict: list[Decision] = []
    comments: list[Comment] = []


class _Item(Struct):
    """The keys of an `Item` that a merge reads, with the limits that the store sets."""

    case: _Number
    key: str
    id: str | None
    source: _Source
    raw: str
    columns: dict[str, Any] | None
    context: dict[str, str] | None
    evaluator: _Name
    input: dict[str, Any]
    output: Any
    outcome: Outcome
    cause: Cause | None
    expected: Any
    agrees: bool | None
    history: list[dict[str, Any]]  # see `_parse_event`
    checks: list[_Check] = []
    findings: tuple[Finding, ...] = ()
    gone: bool = False
    definition: _Definition | None = None


class ExportedItem(NamedTuple):
    """An item of an export or a backup, checked and ready to merge."""

    case: Case
    key: bytes
    number: int
    file: str
    gone: bool
    definition: JsonObject
    history: list[Event]
    json: JsonObject  # as it was read


def read_export(
    path: Path, on_progress: ProgressCallback = no_progress, standing: list[Json] | None = None
) -> Iterator[ExportedItem]:
    """A JSON or JSON Lines export, or a list of items that a script has picked from one.

    The standing decisions that it lists are added to `standing`, unchecked.
    """
    doing = f"Reading {path.name}"
    on_progress(Progress(doing, 0))
    if path.suffix == ".review":
        raise UnusableFileError(f"{path}: this is a workspace. Export it, and merge the export.")
    with ExitStack() as resources:
        # It may have been gzipped, or turned into UTF-16 by PowerShell's `>`.
        content = Content(Source(str(path), path), ReadOptions(), resources)
        _refuse_table(content)

        def chunks() -> Iterator[bytes]:
            for chunk in content.chunks():
                if content.notices:
                    cause = "it was saved in an old encoding, which loses text. Export it again"
                    raise content.error(cause)
                on_progress(Progress(doing, 0, content.fraction()))
                yield chunk

        try:
            heading: JsonObject = {}
            yield from _read_items(path, JsonStream(chunks()), heading, resources)
            if standing is not None and (listed := heading.get("standing")):
                standing += listed if isinstance(listed, list) else [listed]
        except BrokenJsonError as error:
            cause = f"this is not a whole JSON or JSON Lines export ({error})"
            raise content.error(cause, error.line) from error


def _refuse_table(content: Content) -> None:
    is_named = content.suffix in _TABLE_SUFFIXES
    if content.start.startswith(_WORKBOOK_STARTS) or (
        not content.head.lstrip().startswith((b"{", b"["))
        and (is_named or _CSV_HEADER.match(content.head))
    ):
        raise content.error(
            "this is not JSON. A CSV file, a workbook or an archive cannot be merged, since only "
            "the JSON export has each case’s history. Ask for the JSON export"
        )


def _read_items(
    path: Path, stream: JsonStream, heading: JsonObject, resources: ExitStack
) -> Iterator[ExportedItem]:
    """Fills `heading` with the export's own keys, or with those of its first line."""
    parse = partial(parse_items, str(path), find_edits=True)
    if not (first := stream.peek()):
        if path.suffix.lower() != ".jsonl":  # that may be an empty queue
            raise UnusableFileError(f"{path}: this file is empty. Export it again.")
        return
    if first not in "[{":
        raise stream.error("it begins with neither “{” nor “[”")
    if first == "[":
        yield from parse(stream.elements())
    else:
        waiting: Iterable[Json] | None = None
        for name in stream.keys():  # noqa: SIM118
            if name != "items" or stream.peek() != "[":
                heading[name] = stream.value()
            elif waiting is not None:
                raise stream.error("it has two lists of items")
            elif heading.keys() >= {"format", "version", "evaluators"}:
                _check_heading(path, heading)
                yield from parse(stream.elements(), heading["evaluators"])
                waiting = ()
            else:  # a JSON tool has sorted the keys, so what the items need comes after them
                waiting = _set_aside(path, stream.elements(), resources)
        if "key" in heading:  # it was no heading, but the first line of JSON Lines
            yield from parse(chain([heading], (stream.value() for _ in iter(stream.peek, ""))))
            return
        _check_heading(path, heading)
        if waiting is None:
            raise UnusableFileError(f"{path}: this export has no list of items.")
        yield from parse(waiting, heading.get("evaluators"))
    if stream.peek():
        raise stream.error("more follows its end")


def _set_aside(path: Path, items: Iterable[Json], resources: ExitStack) -> Iterator[Json]:
    import tempfile

    try:
        file = resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        file.writelines(dumps(item) + b"\n" for item in items)
        file.seek(0)
    except OSError as error:
        raise StorageError(f"{path}: no temporary copy could be made: {error.strerror}.") from error
    except RecursionError as error:
        raise UnusableFileError(f"{path}: an item is nested too deeply.") from error
    return map(loads_own, file)


def _check_heading(path: Path, heading: JsonObject) -> None:
    if heading.get("format") != FORMAT:
        raise UnusableFileError(f"{path}: this is not a Reviewer export.")
    _check_version(str(path), heading.get("version"))


def _check_version(name: str, version: Json) -> None:
    if type(version) is not int or version < 1:
        found = dumps_text(version)[:40]
        raise UnusableFileError(f"{name}: expected a whole number in “version”; found {found}.")
    if version > VERSION:
        raise StorageError(
            f"{name}: a newer Reviewer wrote this export (format {version}; this one reads up to "
            f"{VERSION}). Update Reviewer."
        )


def parse_items(
    name: str, items: Iterable[Json], evaluators: Json = None, *, find_edits: bool = False
) -> Iterator[ExportedItem]:
    definitions = {name: evaluator.definition() for name, evaluator in BUILT_IN.items()}
    place = "evaluators"
    try:
        msgspec.convert(evaluators or [], list[_Definition])
        definitions |= {definition["name"]: definition for definition in evaluators or []}
        for number, item in enumerate(items, 1):
            place = _place(number, item)
            if isinstance(item, dict) and "key" in item:  # JSON Lines has no heading to say it
                _check_version(name, item.get("version", 1))
            parsed = _parse(item, definitions)
            if find_edits:
                _check_review(parsed)
            yield parsed
    except ContradictionError as error:
        raise edited(name, number, item, str(error)) from error
    except (ValueError, RecursionError) as error:
        raise UnusableFileError(
            f"{name}, {place}: this is not as Reviewer exports it ({error})."
        ) from error


def edited(
    name: str, number: int, item: JsonObject, problem: str, advice: str = ""
) -> UnusableFileError:
    return UnusableFileError(
        f"{name}, {_place(number, item)}: {problem}, so one of them was edited. Nothing was merged."
        f" Make the change in Reviewer, and export again.{advice}"
    )


def _place(number: int, item: Json) -> str:
    id, case = map(item.get, ("id", "case")) if isinstance(item, dict) else (None, None)
    if id and isinstance(id, str):
        return f"item {number:,} (“{one_line(id, 60)}”)"
    return f"item {number:,} (case {case})" if isinstance(case, int) else f"item {number:,}"


def _check_review(parsed: ExportedItem) -> None:
    item = parsed.json
    msgspec.convert(item, _Review)
    for decision in filter(None, [item.get("decision"), *item.get("conflict", ())]):
        decision["at"] = _in_utc(decision["at"])
    check_item(item, parsed.case, parsed.history, parsed.definition)


def _parse(item: JsonObject, definitions: dict[str, JsonObject]) -> ExportedItem:
    known = msgspec.convert(item, _Item)
    if known.definition:
        definitions[known.evaluator] = item["definition"]
    definition = definitions.get(known.evaluator)
    if definition is None or definition["name"] != known.evaluator:
        raise ValueError(f"the definition of “{known.evaluator}” is missing")
    if (known.cause is None) != (known.outcome is Outcome.CLEAR):
        raise ContradictionError("its “outcome” does not fit its “cause”")
    if known.id == "":
        raise ValueError("a missing id is null, not empty")
    shape = Shape.OTHER if known.columns is None else Shape.ROW
    raw = known.raw.encode("utf-8", "surrogateescape")
    checks = tuple(CheckResult(check.name, check.result, check.title) for check in known.checks)
    case = Case(
        Record(known.source.line, raw, known.columns, shape, context=known.context),
        known.source.record,
        known.evaluator,
        known.id,
        known.input,
        known.expected,
        Result(known.output, known.outcome, known.cause, checks, known.findings),
        known.agrees,
        _is_editable(definition),
    )
    key = case.key
    if key.hex() != known.key:
        raise ContradictionError("its key does not belong to its id and input")
    history = [_parse_event(key, *numbered) for numbered in enumerate(known.history, 1)]
    return ExportedItem(
        case, key, known.case, known.source.file, known.gone, definition, history, item
    )


def _parse_event(key: bytes, number: int, written: JsonObject) -> Event:
    try:
        event = Event.from_json(key, written)
        msgspec.convert(event.fix, _Fix | None)
        if not re.fullmatch("([0-9a-f]{16})?", written["track"]):
            raise ValueError("expected 16 hexadecimal digits, or none, in “track”")
        if (event.action is Action.DECIDE) != (event.verdict is not None):
            raise ValueError("only a decision has a verdict, and it must")
        if (event.verdict is Verdict.FIX) != (event.fix is not None):
            raise ValueError("only a fix has a correction, and it must")
        return replace(event, at=_in_utc(event.at))
    except ValueError as error:
        raise ValueError(f"entry {number} of its history: {error}") from error


def _in_utc(time: str) -> str:
    """Events are ordered by this text, and JSON tools may have spelled it another way."""
    try:
        at = datetime.fromisoformat(time)
        if at.tzinfo:
            return at.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")
    except (ValueError, OverflowError):
        pass
    raise ValueError(f"expected a time with its zone in “at”; found “{time[:40]}”")


def _is_editable(definition: JsonObject) -> bool:
    """Only a rule has options."""
    return bool(definition["options"]) or _is_plugin_editable(definition["name"])


@cache
def _is_plugin_editable(name: str) -> bool:
    try:
        return rebuild({"name": name}).is_editable
    except ReviewerError:  # it is not installed here
        return False
